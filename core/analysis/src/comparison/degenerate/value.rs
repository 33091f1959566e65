//! Values that remember whether they depend on the added input.

use rustc_hash::FxHashMap;
use testaudit_ir::Node;

#[derive(Clone, Copy, Default)]
pub(super) enum Value<'w> {
    /// A boolean is 0 or 1.
    Number {
        value: f64,
        varies: bool,
    },
    /// Not known, but the same with and without the input.
    #[default]
    Steady,
    /// Not known, and dependent on the input.
    Varying,
    /// A position in the machine's objects.
    Object(usize),
    Function(Node<'w>),
}

#[derive(Default)]
pub(super) struct Object<'w> {
    pub class: Option<Node<'w>>,
    pub fields: FxHashMap<&'w str, Value<'w>>,
    /// For a list whose elements are all known.
    pub items: Option<Vec<Value<'w>>>,
    /// A field that was never set is zero.
    pub is_zeroed: bool,
}

impl Value<'_> {
    pub const ZERO: Self = Value::Number { value: 0.0, varies: false };

    pub fn constant(value: f64) -> Self {
        Value::Number { value, varies: false }
    }

    pub fn unknown(varies: bool) -> Self {
        if varies { Value::Varying } else { Value::Steady }
    }

    pub fn number(self) -> Option<f64> {
        if let Value::Number { value, .. } = self { Some(value) } else { None }
    }

    pub fn varies(self) -> bool {
        matches!(self, Value::Varying | Value::Number { varies: true, .. })
    }

    pub fn is_pinned_at_zero(self) -> bool {
        self.number() == Some(0.0) && !self.varies()
    }

    pub fn combine(self, operator: &str, other: Self) -> Self {
        let varies = self.varies() || other.varies();
        let Some((left, right)) = self.number().zip(other.number()) else { return Value::unknown(varies) };
        let value = match operator {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            // Whether a fraction is cut off depends on types that are not known here.
            "/" | "//" if right != 0.0 && (left / right).fract() == 0.0 => left / right,
            "max" => left.max(right),
            "min" => left.min(right),
            "==" | "===" => f64::from(left == right),
            "!=" | "!==" => f64::from(left != right),
            "<" => f64::from(left < right),
            "<=" => f64::from(left <= right),
            ">" => f64::from(left > right),
            ">=" => f64::from(left >= right),
            "&&" if left == 0.0 => left,
            "||" if left != 0.0 => left,
            "??" => left,
            "&&" | "||" => right,
            _ => return Value::unknown(varies),
        };
        Value::Number { value, varies }
    }
}

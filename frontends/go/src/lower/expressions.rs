//! Expressions and literals.

use std::borrow::Cow;

use testaudit_ir::{Declares, Draft, Kind, Role};
use testaudit_syntax::escapes::Escapes;
use testaudit_syntax::numbers::{self, LeadingZero};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowering, name, operator, tuple};

const ESCAPES: Escapes = Escapes {
    simple: &[('a', "\u{7}"), ('b', "\u{8}"), ('f', "\u{c}"), ('n', "\n"), ('r', "\r"), ('t', "\t"), ('v', "\u{b}")],
    hexadecimal: &[('x', 2), ('u', 4), ('U', 8)],
    octal: true,
    codes_are_bytes: true,
    keeps_unknown: false,
};

impl<'s> Lowering<'s> {
    pub(super) fn expression(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let span = syntax.span();
        Some(match syntax.kind() {
            // The blank name is a variable of its own scope, so that a write to it reaches nothing.
            "identifier" if syntax.text() == "_" => name(syntax, Declares::FromHere),
            "identifier" | "type_identifier" | "package_identifier" => self.leaf(syntax, Kind::Name),
            "selector_expression" => Draft::new(Kind::Member, span)
                .text(syntax.field("field")?.text())
                .child(Role::Object, self.lower_field(syntax, "operand")?),
            "call_expression" => self.call(syntax)?,
            "interpreted_string_literal" | "raw_string_literal" => {
                Draft::new(Kind::Text, span).text(string_value(syntax))
            }
            "rune_literal" => Draft::new(Kind::Text, span).tag("char").text(string_value(syntax)),
            "int_literal" => numbers::integer(syntax.text(), span, LeadingZero::Octal),
            "float_literal" => numbers::exact_float(syntax.text(), span),
            "true" | "false" => self.leaf(syntax, Kind::Boolean),
            "nil" => Draft::new(Kind::Null, span),
            "iota" => match self.iota {
                Some(position) => Draft::new(Kind::Integer, span).text(position.to_string()),
                None => self.leaf(syntax, Kind::Name),
            },
            "composite_literal" => self.composite(syntax)?,
            "func_literal" => self.function(syntax),
            "parenthesized_expression" => self.unwrap(syntax),
            "expression_list" => tuple(syntax.named_children().map(|value| self.lower(value)).collect(), span),
            "variadic_argument" => self.shaped_without(syntax, Kind::Spread, &[("*", Role::Value)], &["..."]),
            "unary_expression" => self.unary(syntax)?,
            "binary_expression" => {
                let text = syntax.field("operator")?.text();
                self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["operator"]).text(text)
            }
            "index_expression" => {
                self.shaped(syntax, Kind::Index, &[("operand", Role::Object), ("index", Role::Argument)])
            }
            "slice_expression" => self.slice(syntax)?,
            "type_assertion_expression" => self.cast(syntax).tag("assertion"),
            "type_conversion_expression" => self.conversion(syntax)?,
            _ => return None,
        })
    }

    fn call(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (function, arguments) = (syntax.field("function")?, syntax.field("arguments")?);
        if function.text() == "panic" && arguments.named_children().count() == 1 {
            return Some(Draft::new(Kind::Throw, syntax.span()).child(Role::Value, self.unwrap(arguments)));
        }
        let mut callee = self.lower(function);
        if let Some((object, method)) = function.field("operand").zip(function.field("field"))
            && let Some(plain) = self.aliases.plain_name(object.text(), method.text())
        {
            callee.text = plain.into();
        }
        if let Some(type_arguments) = syntax.field("type_arguments") {
            callee = self.instantiated(callee, type_arguments);
        }
        let mut call = Draft::new(Kind::Call, syntax.span()).child(Role::Callee, callee);
        self.add_children(&mut call, arguments, &[("*", Role::Argument)], &[]);
        Some(call)
    }

    /// The grammar takes `handlers[name](x)` and `Map[int](x)` for conversions to a generic type.
    fn conversion(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let may_be_function =
            matches!(syntax.field("type")?.kind(), "generic_type" | "type_identifier" | "qualified_type");
        Some(if may_be_function {
            self.shaped(syntax, Kind::Call, &[("type", Role::Callee), ("operand", Role::Argument)])
        } else {
            self.cast(syntax)
        })
    }

    fn cast(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        self.shaped(syntax, Kind::Operator, &[("operand", Role::Operand), ("type", Role::Type)]).text("as")
    }

    fn unary(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (text, operand) = (syntax.field("operator")?.text(), self.lower_field(syntax, "operand")?);
        Some(match text {
            "-" => numbers::negated(operand, syntax.span()),
            "^" => operator("~", syntax.span()).child(Role::Operand, operand),
            _ => operator(text, syntax.span()).child(Role::Operand, operand),
        })
    }

    fn slice(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let mut slice = Draft::new(Kind::Index, syntax.span()).tag("slice");
        slice.push(Role::Object, self.lower_field(syntax, "operand")?);
        for end in ["start", "end"] {
            let open = || Draft::new(Kind::Null, syntax.span()).tag("undefined");
            slice.push(Role::Argument, self.lower_field(syntax, end).unwrap_or_else(open));
        }
        Some(slice.children(Role::Extra, self.lower_field(syntax, "capacity")))
    }

    /// The right side of an assignment to `targets` variables. In `value, ok := m[key]` and its
    /// kin it is a pair, whose second half is spelt out where that runs nothing twice.
    pub(super) fn assigned_values(&mut self, values: Syntax<'s>, targets: usize) -> Draft<'s> {
        let value = self.lower(values);
        let span = value.span;
        if targets != 2 || !matches!(value.kind, Kind::Index | Kind::Operator) {
            return value;
        }
        let found = match (value.kind, value.text.as_ref(), value.children.as_slice()) {
            _ if !is_plain_read(&value) => None,
            (Kind::Index, _, [map, key]) => {
                Some(operator("in", span).children(Role::Operand, [key.clone(), map.clone()]))
            }
            (_, "as", operands) => Some(operator("instanceof", span).children(Role::Operand, operands.to_vec())),
            _ => None,
        };
        match found {
            Some(found) => tuple(vec![value, found], span),
            None => operator(",ok", span).child(Role::Operand, value),
        }
    }
}

fn is_plain_read(value: &Draft<'_>) -> bool {
    let is_plain = matches!(value.kind, Kind::Name | Kind::Member | Kind::Index | Kind::Operator) && value.text != "<-";
    value.kind.is_literal() || is_plain && value.children.iter().all(is_plain_read)
}

/// The value of a string or rune literal.
pub(super) fn string_value(literal: Syntax<'_>) -> Cow<'_, str> {
    let written = literal.text();
    let inside = written.get(1..written.len().saturating_sub(1)).unwrap_or_default();
    match written.as_bytes().first() {
        Some(b'`') if inside.contains('\r') => inside.replace('\r', "").into(),
        Some(b'`') => inside.into(),
        _ => ESCAPES.decode(inside),
    }
}

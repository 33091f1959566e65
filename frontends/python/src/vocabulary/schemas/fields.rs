//! What one field of a form, model, serializer or schema demands of its value.

use testaudit_analysis::evaluate::{Builtin, Constraint, Data, Form, JsonType, Machine, Strength, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::{Kind, Node, Role};

use super::{Extent, Family};
use crate::names::{argument, is_boolean};
use crate::vocabulary::validators::{self, Checked};
use crate::vocabulary::{markers, rechecks};

const LIMITS: &[&str] =
    &["min_value", "max_value", "min_length", "max_length", "step_size", "max_digits", "decimal_places"];

/// Fields that reject by a rule that is not modelled.
#[rustfmt::skip]
const CHECKED: &[&str] = &[
    "EmailField", "URLField", "SlugField", "GenericIPAddressField", "IPAddressField", "ImageField", "Email", "Url", "URL",
    "IP", "IPv4", "IPv6", "MultipleChoiceField", "TypedMultipleChoiceField",
];

/// Fields whose elements are fields in turn.
const COLLECTIONS: &[&str] = &["List", "Dict", "Mapping", "Tuple", "ListField", "DictField", "ComboField"];

pub(super) struct Field<'w> {
    pub name: &'w str,
    pub call: Node<'w>,
    /// The name of the library's class.
    pub kind: String,
    /// The family of the class that declares it.
    pub family: Family,
    /// The family of the class that validates with it, which may take it from a model.
    pub taker: Family,
    /// A record of options that replace its own.
    pub overrides: Option<Node<'w>>,
}

/// Which absent values a field refuses.
struct Refuses {
    missing: bool,
    null: bool,
    empty: bool,
}

impl<'w> Field<'w> {
    pub fn option(&self, keyword: &str) -> Option<Node<'w>> {
        self.overrides.and_then(|record| record.keyword(keyword)).or(self.call.keyword(keyword))
    }

    /// Declares its constraints on its value in `data`, and gives that value.
    pub fn constrain(&self, machine: &mut Machine<'_, 'w>, data: &Value<'w>, extent: Extent) -> Value<'w> {
        let input = machine.input_field(data, self.validated_name());
        let input = machine.declare_type(&input, self.call.child(Role::Callee));
        if !input.depends_on_input() {
            return input;
        }
        machine.declare_alias(&input, self.name);
        let key = self.option("data_key").map(|key| machine.evaluate(key));
        key.as_ref().and_then(Value::string).into_iter().for_each(|key| machine.declare_alias(&input, key));
        if let Some(default) = self.default().filter(|_| extent == Extent::Whole).map(|it| machine.evaluate(it)) {
            machine.declare_default(&input, &default);
        }
        let kind = self.call.child(Role::Callee).and_then(|class| machine.type_kind(class));
        self.forms(kind, extent).into_iter().for_each(|form| machine.declare_form(&input, form));
        // Django lets an empty text pass every validator, where it lets it pass at all.
        let skips_empty = kind == Some(TypeKind::Text) && self.taker != Family::Schema && !self.refuses(kind).empty;
        if skips_empty {
            super::when(machine, Builtin::IsNotBlank, &input, self.call, |machine| {
                self.constrain_value(machine, &input)
            });
        } else {
            self.constrain_value(machine, &input);
        }
        input
    }

    /// The key under which the class's own checks and the view find its value.
    fn validated_name(&self) -> &'w str {
        let given = self.option("source").or(self.option("attribute")).and_then(Node::string);
        given.filter(|name| !name.contains(['.', '*'])).unwrap_or(self.name)
    }

    fn default(&self) -> Option<Node<'w>> {
        match self.taker {
            Family::Form => None,
            Family::Schema => self.option("load_default").or(self.option("missing")),
            Family::Model | Family::Serializer => self.option("default"),
        }
    }

    fn is_set(&self, option: &str) -> Option<bool> {
        self.option(option).map(|value| !is_boolean(value, false))
    }

    fn refuses(&self, kind: Option<TypeKind>) -> Refuses {
        let is = |option| self.is_set(option) == Some(true);
        let (has_default, is_of_model) = (self.default().is_some(), self.family == Family::Model);
        let is_required = self.is_set("required").unwrap_or(!is("blank"));
        match self.taker {
            // A box that is not ticked sends nothing.
            Family::Form if is_of_model && kind == Some(TypeKind::Boolean) || self.kind == "NullBooleanField" => {
                Refuses { missing: false, null: false, empty: false }
            }
            Family::Form | Family::Model => {
                Refuses { missing: is_required && !has_default, null: is_required, empty: is_required }
            }
            Family::Serializer => Refuses {
                missing: is_required && !has_default && !is("null") && kind != Some(TypeKind::Boolean),
                null: !self.is_set("allow_null").unwrap_or(is("null")),
                empty: kind == Some(TypeKind::Text) && !self.is_set("allow_blank").unwrap_or(is("blank")),
            },
            Family::Schema => Refuses {
                missing: is("required"),
                null: !self.is_set("allow_none").unwrap_or(self.default().is_some_and(|it| it.is(Kind::Null))),
                empty: false,
            },
        }
    }

    fn forms(&self, kind: Option<TypeKind>, extent: Extent) -> Vec<Form> {
        let refuses = self.refuses(kind);
        let is_strict = self.is_set("strict") == Some(true);
        let is_number = matches!(kind, Some(TypeKind::Integer | TypeKind::Float));
        // The others convert a value as `int` and `str` do.
        let keeps_fractions = matches!(self.taker, Family::Form | Family::Serializer) || is_strict;
        let forms = [
            (refuses.missing && extent == Extent::Whole, Form::Present),
            (refuses.null, Form::NotNull),
            (refuses.empty, Form::NotEmpty),
            (is_number && (refuses.empty || self.taker == Family::Schema || self.taker == Family::Serializer), {
                Form::Of(if is_strict { JsonType::Number } else { JsonType::Numeric })
            }),
            (kind == Some(TypeKind::Integer) && keeps_fractions, Form::Whole),
            (kind == Some(TypeKind::Text) && self.taker == Family::Schema, Form::Of(JsonType::Text)),
        ];
        forms.into_iter().filter_map(|(applies, form)| applies.then_some(form)).collect()
    }

    fn constrain_value(&self, machine: &mut Machine<'_, 'w>, input: &Value<'w>) {
        for (constraint, stated) in self.constraints(machine) {
            machine.constrain(input, constraint, stated, Strength::Enforced);
        }
        // The database decides whether a value is taken.
        if let Some(unique) = self.option("unique").filter(|it| is_boolean(*it, true)).and_then(Node::parent) {
            machine.constrain(input, Constraint::Other, unique, Strength::PassedUp);
        }
        if let Some(validators) = self.option("validators").or(self.option("validate")) {
            let checked = Checked { input: input.clone(), leading: Vec::new() };
            super::when(machine, Builtin::IsNotNull, input, validators, |machine| checked.apply(machine, validators));
        }
        let holds_fields = COLLECTIONS.contains(&self.kind.as_str()) && self.call.subtree().skip(1).any(may_constrain);
        if holds_fields || self.kind == "Nested" && self.constrain_nested(machine, input).is_none() {
            rechecks::note_unread_holder(machine, self.call);
        }
    }

    fn constraints(&self, machine: &mut Machine<'_, 'w>) -> Vec<(Constraint<'w>, Node<'w>)> {
        let entry = |value: Node<'w>| value.parent().filter(|it| it.is(Kind::Entry)).unwrap_or(self.call);
        // The length of a model's long text is only a hint for its forms.
        let is_hint =
            |keyword: &str| keyword == "max_length" && self.kind == "TextField" && self.taker == Family::Model;
        let limit = |keyword: &&str| {
            let written = self.option(keyword).filter(|it| !it.is(Kind::Null) && !is_hint(keyword))?;
            Some((markers::limit(keyword, machine.evaluate(written))?, entry(written)))
        };
        let mut constraints: Vec<_> = LIMITS.iter().filter_map(limit).collect();
        let first = |keyword| argument(self.call, 0, keyword);
        let by_kind = match self.kind.as_str() {
            kind if CHECKED.contains(&kind) => Some(Constraint::Other),
            kind if kind.starts_with("Positive") && !self.call.subtree().any(|it| it.text() == "MinValueValidator") => {
                Some(Constraint::AtLeast(Data::Integer(0).into()))
            }
            _ if self.is_set("allow_empty") == Some(false) => Some(Constraint::Other),
            "RegexField" => first("regex").map(|pattern| Constraint::Matches(machine.evaluate(pattern))),
            "ChoiceField" | "TypedChoiceField" => first("choices").map(|it| validators::one_of(machine, it)),
            "Enum" => first("enum").map(|it| validators::one_of(machine, it)),
            _ => self.option("choices").map(|it| validators::one_of(machine, it)),
        };
        constraints.extend(by_kind.map(|constraint| (constraint, self.call)));
        constraints
    }

    fn constrain_nested(&self, machine: &mut Machine<'_, 'w>, input: &Value<'w>) -> Option<()> {
        let is_changed = ["many", "only", "exclude", "partial"].iter().any(|option| self.option(option).is_some());
        let named = if self.taker == Family::Schema { argument(self.call, 0, "nested")? } else { self.call };
        let class =
            machine.link().follow(named.child(Role::Callee).unwrap_or(named)).class().filter(|_| !is_changed)?;
        super::constrain(machine, class, input, Extent::Whole);
        Some(())
    }
}

/// Whether a part of a collection's field is a field with options or with a schema of its own.
fn may_constrain(part: Node<'_>) -> bool {
    let is_checked = part.name().is_some_and(|name| CHECKED.contains(&name) || name.ends_with("Serializer"));
    let is_validator = part.ancestors().take(3).any(|it| matches!(it.name(), Some("validate" | "validators")));
    part.is(Kind::Call) && !is_validator && (part.child(Role::Argument).is_some() || is_checked)
}

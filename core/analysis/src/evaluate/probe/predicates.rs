//! What a probe can say for sure of a value: its equality, nullness, truth and type.

use testaudit_ir::link::Definition;
use testaudit_ir::{Kind, Node};

use crate::evaluate::comparisons::equal;
use crate::evaluate::failures::is_error_value;
use crate::evaluate::{Data, Falsy, HOLE, Machine, Nature, Observed, Value, collections};

impl<'w> Machine<'_, 'w> {
    /// Whether two values are equal, with no conversion between types.
    pub(in crate::evaluate) fn probed_equality(&self, left: &Value<'w>, right: &Value<'w>) -> Option<bool> {
        let is_scalar =
            |value: &Value<'w>| value.plain().data.is_constant() && !matches!(value.plain().data, Data::Enumerator(_));
        let is_number = |value: &Value<'w>| value.number().is_some() || matches!(value.data, Data::Boolean(_));
        match (&left.data, &right.data) {
            (Data::Either(_), _) => left.for_all(|one| self.probed_equality(one, right)),
            (_, Data::Either(_)) => right.for_all(|one| self.probed_equality(left, one)),
            (Data::Null, Data::Missing) | (Data::Missing, Data::Null) => Some(!self.semantics.coerces),
            _ if left.is_null() || right.is_null() => self.probed_nullness(if left.is_null() { right } else { left }),
            _ if left.address().is_some() && left.address() == right.address() => Some(true),
            _ if let Some(known) = equal(left, right) => Some(known),
            _ if self.semantics.characters_are_numbers && is_scalar(left) && is_scalar(right) => {
                equal(&self.as_number(left)?, &self.as_number(right)?)
            }
            _ if is_number(left) && is_number(right) && !self.semantics.coerces => None,
            (Data::Sketch(sketch), Data::Text(text)) | (Data::Text(text), Data::Sketch(sketch)) => {
                sketch.split(HOLE).any(|part| !text.contains(part)).then_some(false)
            }
            _ => {
                let is_other =
                    |value: &Value<'w>| is_scalar(value) || self.is_plain_mock(value) || self.is_plain_data(value);
                (is_scalar(left) && is_other(right) || is_scalar(right) && is_other(left)).then_some(false)
            }
        }
    }

    fn is_plain_data(&self, value: &Value<'w>) -> bool {
        matches!(&value.data, Data::Object(object) if object.nature == Nature::Record && object.class.is_none())
            || matches!(value.data, Data::List(_) | Data::Function(_))
    }

    /// Whether a value is null or missing.
    pub(in crate::evaluate) fn probed_nullness(&self, value: &Value<'w>) -> Option<bool> {
        value.for_all(|one| match &one.data {
            Data::Null | Data::Missing => Some(true),
            Data::Library(library) => {
                let names_a_class = !self.semantics.capitals_export && matches!(Observed::of(one), Observed::Opaque(_));
                let is_built = library.node.is(Kind::Construct) || names_a_class;
                (is_built && library.arguments.is_some() || is_error_value(self.link, one)).then_some(false)
            }
            Data::Object(object) => (object.nature != Nature::Result).then_some(false),
            Data::Sketch(_) | Data::Interval(..) => Some(false),
            _ => one.is_known().then_some(false),
        })
    }

    /// The truth of a value that is no plain constant.
    pub(in crate::evaluate) fn probed_truth(&self, value: &Value<'w>) -> Option<bool> {
        let has_empty_objects = self.semantics.falsy == Falsy::ZeroAndAllEmpty;
        match &value.data {
            Data::Enumerator(member) if member.1.is_known() && self.semantics.falsy != Falsy::NoOthers => {
                Observed::of(&member.1).truth(self.semantics.falsy).filter(|holds| *holds || !has_empty_objects)
            }
            Data::Sketch(text) => text.contains(|character| character != HOLE).then_some(true),
            Data::Float(number) if number.is_nan() => Some(self.semantics.falsy != Falsy::ZeroAndEmptyText),
            Data::Object(object) if has_empty_objects && object.nature != Nature::Record => match object.class {
                Some(class) => self.is_always_true(class).then_some(true),
                None => (object.nature == Nature::Mock).then_some(true),
            },
            Data::Library(_) if has_empty_objects => is_error_value(self.link, value).then_some(true),
            Data::Library(_) | Data::Object(_) | Data::List(_) if !has_empty_objects => {
                self.probed_nullness(value).map(|is_null| !is_null)
            }
            Data::Library(_) | Data::Either(_) => None,
            _ => Observed::of(value).truth(self.semantics.falsy).or(value.is_known().then_some(true).filter(|_| {
                matches!(value.data, Data::Function(_) | Data::Class(_) | Data::Pattern(_) | Data::Namespace(_))
            })),
        }
    }

    fn is_always_true(&self, class: Node<'w>) -> bool {
        let is_collection = |base: &Definition<'w>| base.external_path().is_some_and(|path| self.is_listed_type(path));
        self.words.truth_methods.iter().all(|name| self.link.class_member(class, name).is_none())
            && !crate::calls::is_driven(self.link, class)
            && !self.link.lineage(class).iter().any(is_collection)
    }

    fn is_listed_type(&self, path: &str) -> bool {
        self.vocabulary.computations().types.iter().any(|(names, _)| names.contains(&path))
    }

    /// Whether a value is of one of these types, which may be lists of types.
    pub(in crate::evaluate) fn has_any_type(&self, value: &Value<'w>, types: &[Value<'w>]) -> Option<bool> {
        let answers = types.iter().map(|wanted| match &wanted.data {
            Data::List(_) => self.has_any_type(value, &collections::keys_or_elements(wanted)?),
            _ if matches!(value.data, Data::Either(_)) => value.for_all(|one| self.has_type(one, wanted)),
            _ => self.has_type(value, wanted),
        });
        let answers: Vec<_> = answers.collect();
        if answers.contains(&Some(true)) { Some(true) } else { answers.iter().all(Option::is_some).then_some(false) }
    }

    fn has_type(&self, value: &Value<'w>, wanted: &Value<'w>) -> Option<bool> {
        let is_builtin =
            value.data.is_constant() && !matches!(value.data, Data::Enumerator(_)) || self.is_plain_data(value);
        let is_classless = is_builtin && value.declared.is_none() || self.is_plain_mock(value) || value.is_null();
        let lineage = match &value.data {
            // A class that is thrown stands for an object of it.
            Data::Object(object) => object.class.map(|class| self.link.lineage(class)),
            Data::Class(class) if self.probe.throws.is_awaited() => Some(self.link.lineage(*class)),
            _ => None,
        };
        match (&wanted.data, lineage) {
            (Data::Class(class), Some(lineage)) => {
                let inherits = lineage.contains(&Definition::Node(*class));
                let is_structural =
                    matches!(class.tag(), "interface" | "alias") || crate::calls::is_driven(self.link, *class);
                (inherits || !is_structural).then_some(inherits)
            }
            (Data::Class(class), None) => {
                let is_foreign_error = value.library().is_some() && is_error_value(self.link, value);
                ((is_classless || is_foreign_error) && class.tag().is_empty()).then_some(false)
            }
            (Data::Library(wanted), lineage) if wanted.arguments.is_none() => {
                let rows = self.vocabulary.computations().types;
                let row = rows.iter().find(|(names, _)| names.contains(&&*wanted.path)).map(|(_, test)| test);
                match (lineage, value.library()) {
                    (Some(lineage), _) => {
                        let bases = lineage.iter().filter(|base| base.class().is_none());
                        let names = bases.map(|base| base.external_path().map(crate::evaluate::clues::last_name));
                        self.has_library_type(&names.collect::<Option<Vec<_>>>()?, wanted.name(), row.is_some())
                    }
                    (_, Some(error)) if is_error_value(self.link, value) => {
                        self.has_library_type(&[error.name()], wanted.name(), row.is_some())
                    }
                    _ if value.is_null() || self.is_plain_mock(value) => {
                        (row.is_some() || self.words.is_error_type(wanted.name())).then_some(false)
                    }
                    _ if is_builtin => row.and_then(|test| test(value)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether an object with these bases from libraries is of a library's type.
    fn has_library_type(&self, bases: &[&str], wanted: &str, is_listed: bool) -> Option<bool> {
        let answers: Vec<_> = bases.iter().map(|base| self.words.inherits(base, wanted)).collect();
        let is_decided = !answers.is_empty() && answers.iter().all(Option::is_some) || bases.is_empty() && is_listed;
        if answers.contains(&Some(true)) { Some(true) } else { is_decided.then_some(false) }
    }
}

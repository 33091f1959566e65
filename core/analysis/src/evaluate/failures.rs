//! Recognising values that are errors, or that spell out a failure.

use testaudit_ir::Node;
use testaudit_ir::link::{Definition, Link};

use super::value::Signal;
use super::{Data, Nature, Value, Words};
use crate::language::OutcomeMember;

pub(crate) const FAILURE_STATUSES: std::ops::Range<i128> = 400..600;

/// What a member, variable or key of this name says about whether a call failed.
pub(super) fn signal_of_name(words: &Words, name: &str) -> Signal {
    match words.outcome_of(name) {
        None => Signal::None,
        Some(OutcomeMember::Error) => Signal::Error,
        Some(OutcomeMember::Failed) => Signal::Failed(true),
        Some(OutcomeMember::Succeeded) => Signal::Failed(false),
        Some(OutcomeMember::Status) => Signal::Status,
        Some(OutcomeMember::ExitCode) => Signal::Exit,
    }
}

/// What the arguments of a call of this name say about whether its caller failed.
pub(super) fn signal_of_call(words: &Words, name: &str) -> Signal {
    match signal_of_name(words, name) {
        Signal::None if name == "exit" => Signal::Exit,
        Signal::Failed(_) => Signal::None,
        signal => signal,
    }
}

fn words(link: &Link<'_>) -> &'static Words {
    crate::language::of(link).words()
}

fn is_error_class<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_error_name = |name: &str| words(link).is_error_type(name);
    link.lineage(class).iter().any(|base| match base {
        Definition::Node(class) => class.name().is_some_and(is_error_name),
        Definition::External(path) => path.rsplit(['.', ':']).next().is_some_and(is_error_name),
        _ => false,
    })
}

pub(super) fn is_error_type<'w>(link: &Link<'w>, value: &Value<'w>) -> bool {
    match &value.data {
        Data::Class(class) => is_error_class(link, *class),
        Data::Library(library) => {
            words(link).is_error_type(library.name())
                || words(link).type_members.contains(&library.name())
                    && library.parent.as_ref().is_some_and(|parent| is_error_type(link, parent))
        }
        _ => false,
    }
}

pub(super) fn is_error_value<'w>(link: &Link<'w>, value: &Value<'w>) -> bool {
    match &value.data {
        Data::Object(object) => object.class.is_some_and(|class| is_error_class(link, class)),
        Data::Library(library) => {
            words(link).is_error_type(library.name())
                || library.arguments.is_none() && words(link).is_error_constant(library.name())
        }
        _ => false,
    }
}

/// Whether a value is an error, NaN, or a result that says it failed: `[:error, …]`, `{ ok: false }`.
pub(super) fn spells_failure<'w>(link: &Link<'w>, value: &Value<'w>) -> bool {
    let field_fails = |(key, field): &(Value<'w>, Value<'w>)| match (
        signal_of_name(words(link), key.string().unwrap_or_default()),
        &field.data,
    ) {
        (Signal::Error, _) => {
            !field.is_null()
                && field.number() != Some(0.0)
                && super::collections::length(field) != Some(0)
                && !matches!(
                    field.data,
                    Data::Boolean(false) | Data::Unknown(_) | Data::Either(_) | Data::Derived(_) | Data::Input(_)
                )
        }
        (Signal::Failed(when), Data::Boolean(value)) => when == *value,
        (Signal::Status, Data::Integer(status)) => FAILURE_STATUSES.contains(status),
        _ => false,
    };
    match &value.data {
        Data::Float(number) => number.is_nan(),
        Data::List(list) => {
            let items = list.items.borrow();
            items.first().is_some_and(|first| says_error(link, first))
                || items.first().into_iter().chain(items.last()).any(|end| is_error_value(link, end))
        }
        Data::Object(object) if object.nature == Nature::Record && object.fields.borrow().iter().any(field_fails) => {
            true
        }
        Data::Library(library) if library.argument(0).and_then(Value::number).is_some_and(f64::is_nan) => true,
        _ => says_error(link, value) || is_error_value(link, value),
    }
}

impl Value<'_> {
    /// Whether it is a truth value that says if a call failed.
    pub fn tells_of_failure(&self) -> bool {
        matches!(self.signal, Signal::Failed(_))
    }
}

fn says_error(link: &Link<'_>, value: &Value<'_>) -> bool {
    matches!(&value.data, Data::Symbol(name) if signal_of_name(words(link), name) == Signal::Error)
}

//! Recognising values that are errors, or that spell out a failure.

use super::value::Signal;
use super::{Data, Nature, Value};
use crate::ir::Node;
use crate::link::{Definition, Link};
use std::rc::Rc;

pub(super) fn is_error_name(name: &str) -> bool {
    ["Error", "Exception", "Throwable"].iter().any(|ending| name.ends_with(ending))
        && name.starts_with(char::is_uppercase)
}

fn is_error_class<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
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
            is_error_name(library.name())
                || library.name() == "class"
                    && library.parent.as_ref().is_some_and(|parent| is_error_type(link, parent))
        }
        _ => false,
    }
}

pub(super) fn is_error_value<'w>(link: &Link<'w>, value: &Value<'w>) -> bool {
    match &value.data {
        Data::Object(object) => object.class.is_some_and(|class| is_error_class(link, class)),
        Data::Library(library) => is_error_name(library.name()) || is_sentinel(library),
        _ => false,
    }
}

/// A library's error constant, such as `io.EOF` or `fs.ErrNotExist`.
fn is_sentinel(library: &Rc<super::Library<'_>>) -> bool {
    let name = library.name();
    library.arguments.is_none()
        && (name == "EOF" || name.strip_prefix("Err").is_some_and(|rest| rest.starts_with(char::is_uppercase)))
}

/// Whether a value is an error, NaN, or a result that says it failed: `[:error, …]`, `{ ok: false }`.
pub(super) fn spells_failure<'w>(link: &Link<'w>, value: &Value<'w>) -> bool {
    let field_fails = |(key, field): &(Value<'w>, Value<'w>)| match (
        super::members::signal_of_name(key.string().unwrap_or_default()),
        &field.data,
    ) {
        (Signal::Error, _) => {
            !field.is_null()
                && field.number() != Some(0.0)
                && super::collections::length(field) != Some(0)
                && !matches!(field.data, Data::Boolean(false) | Data::Unknown | Data::Derived(_) | Data::Input(_))
        }
        (Signal::Failed(when), Data::Boolean(value)) => when == *value,
        (Signal::Status, Data::Integer(status)) => (400..600).contains(status),
        _ => false,
    };
    match &value.data {
        Data::Float(number) => number.is_nan(),
        Data::List(list) => {
            list.items.borrow().first().is_some_and(|first| says_error(first) || is_error_value(link, first))
        }
        Data::Object(object) if object.nature == Nature::Record && object.fields.borrow().iter().any(field_fails) => {
            true
        }
        Data::Library(library) if library.argument(0).and_then(Value::number).is_some_and(f64::is_nan) => true,
        _ => says_error(value) || is_error_value(link, value),
    }
}

fn says_error(value: &Value<'_>) -> bool {
    matches!(&value.data, Data::Symbol(name) if super::members::signal_of_name(name) == Signal::Error)
}

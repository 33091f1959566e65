//! Values that are only partly known, and the ways in which settings combine them.

use serde_json::{Map, Value, json};

/// The key under which a regular expression keeps its source.
pub(in crate::settings) const PATTERN: &str = "regular expression";

/// The key of an object that may have further entries.
const UNREAD: &str = "unread entries";

/// The only key of a value that a third-party package supplies. It is taken to be the runner's default.
const LIBRARY: &str = "from a library";

/// Settings that are worth having even if they may not apply, since they only lead to more code.
const ALIAS_KEYS: &[&str] = &["alias", "moduleNameMapper"];

/// Settings that leave everything at its default.
pub(in crate::settings) fn nothing() -> Value {
    json!({})
}

pub(super) fn from_library() -> Value {
    json!({ LIBRARY: true })
}

pub(in crate::settings) fn is_from_library(value: &Value) -> bool {
    value.get(LIBRARY).is_some()
}

/// Whether settings are unknown, in whole or in part.
pub(in crate::settings) fn may_hold_more(settings: &Value) -> bool {
    !settings.is_object() || settings.get(UNREAD).is_some()
}

/// The entries that a value gives where it is spread.
fn entries(value: Value) -> Map<String, Value> {
    match value {
        library if is_from_library(&library) => Map::new(),
        Value::Object(entries) => entries,
        _ => Map::from_iter([(UNREAD.to_owned(), Value::Bool(true))]),
    }
}

/// Combines as a spread does: later keys replace earlier ones.
pub(in crate::settings) fn assigned(base: Value, overrides: Value) -> Value {
    let mut base = entries(base);
    base.extend(entries(overrides));
    Value::Object(base)
}

/// Merges as Vite does: objects by key, lists end to end.
pub(in crate::settings) fn merged(base: Value, overrides: Value) -> Value {
    match (base, overrides) {
        (Value::Array(base), Value::Array(more)) => base.into_iter().chain(more).collect(),
        (Value::Array(list), other) | (other, Value::Array(list)) => list.into_iter().chain([other]).collect(),
        (base, overrides) if base.is_object() || overrides.is_object() => {
            let (mut base, overrides) = (entries(base), entries(overrides));
            let has_unread = base.contains_key(UNREAD) || overrides.contains_key(UNREAD);
            for (key, value) in overrides {
                match base.get_mut(&key) {
                    Some(slot) => *slot = merged(slot.take(), value),
                    None => drop(base.insert(key, value)),
                }
            }
            // What was not read may add to any section.
            for section in base.values_mut().filter_map(Value::as_object_mut).filter(|_| has_unread) {
                section.insert(UNREAD.to_owned(), Value::Bool(true));
            }
            Value::Object(base)
        }
        (_, overrides) => overrides,
    }
}

/// What is known of a value that may be either of two.
pub(super) fn either(one: Value, other: Value) -> Value {
    if one == other {
        return one;
    }
    if !one.is_object() && !other.is_object() {
        return Value::Null;
    }
    let (mut one, mut other) = (entries(one), entries(other));
    let keys: Vec<String> = one.keys().chain(other.keys().filter(|key| !one.contains_key(*key))).cloned().collect();
    let entry = |key: String| {
        let value = match (one.remove(&key), other.remove(&key)) {
            (Some(one), Some(other)) if ALIAS_KEYS.contains(&key.as_str()) => merged(one, other),
            (Some(one), Some(other)) => either(one, other),
            (Some(only), _) | (_, Some(only)) if ALIAS_KEYS.contains(&key.as_str()) => only,
            (Some(only), _) | (_, Some(only)) if only.is_object() => either(only, nothing()),
            _ => Value::Null,
        };
        (key, value)
    };
    Value::Object(keys.into_iter().map(entry).collect())
}

/// Notes that the program changes what lies at the end of these keys.
pub(super) fn mark_changed(value: &mut Value, keys: &[&str]) {
    match (value, keys) {
        (Value::Array(list), _) => list.push(Value::Null),
        (Value::Object(entries), []) => drop(entries.insert(UNREAD.to_owned(), Value::Bool(true))),
        (Value::Object(entries), [key, rest @ ..]) => mark_changed(entries.entry(*key).or_insert(Value::Null), rest),
        (other, _) => *other = Value::Null,
    }
}

//! How Spring binds the named values of a query or form: lists, and the fields of nested objects.

use testaudit_analysis::evaluate::{Data, HOLE, Value};

/// A record of the values that are not bound as they are written. `lists` names those that a handler takes as a list.
pub(super) fn bound<'w>(given: &[(String, Value<'w>)], lists: &[String]) -> Value<'w> {
    let listed = lists.iter().filter_map(|name| {
        let values: Vec<_> = given.iter().filter(|(key, _)| key == name).map(|(_, value)| value).collect();
        (!values.is_empty()).then(|| (name.clone(), list_of(&values)))
    });
    let is_nested = |(key, _): &&(String, Value<'w>)| key.contains(['.', '[']);
    let nested: Vec<_> = given.iter().filter(is_nested).map(|(key, value)| (key.as_str(), value)).collect();
    Value::record(listed.chain(fields(&nested)))
}

/// A single value is split at its commas.
fn list_of<'w>(values: &[&Value<'w>]) -> Value<'w> {
    match values {
        [only] if matches!(only.data, Data::List(_)) => (*only).clone(),
        [only] => match only.sketch() {
            text if text.contains([HOLE, '%']) => Value::unknown(),
            text => Value::list(text.split(',').filter(|_| !text.is_empty()).map(Value::text).collect()),
        },
        _ if values.iter().any(|value| matches!(value.data, Data::List(_))) => Value::unknown(),
        _ => Value::list(values.iter().copied().cloned().collect()),
    }
}

/// `address.zip` is a field of `address`. What `lines[0]` makes of `lines` is not known.
fn fields<'w>(given: &[(&str, &Value<'w>)]) -> Vec<(String, Value<'w>)> {
    let mut found: Vec<(String, Value<'w>)> = Vec::new();
    for (key, value) in given {
        let (name, rest) = key.split_at(key.find(['.', '[']).unwrap_or(key.len()));
        if found.iter().any(|(known, _)| known == name) {
            continue;
        }
        let below = given.iter().filter_map(|(key, value)| Some((key.strip_prefix(name)?.strip_prefix('.')?, *value)));
        let value = match rest.chars().next() {
            None => (*value).clone(),
            Some('.') => Value::record(fields(&below.collect::<Vec<_>>())),
            Some(_) => Value::unknown(),
        };
        found.push((name.to_owned(), value));
    }
    found
}

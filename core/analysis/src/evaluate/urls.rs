//! The values that a request spells out in its path, its query or its body.

use std::cmp::Reverse;

use super::{HOLE, Value, Words};

/// Of the routes that fit a path, the one that is least loose serves it.
pub(super) fn looseness(words: &Words, pattern: &str) -> (bool, usize, Reverse<usize>) {
    let variables = || pattern.split('/').filter_map(words.path_variable);
    let takes_the_rest = variables().any(|variable| variable.takes_the_rest);
    let segments = if takes_the_rest { pattern.split('/').count() } else { 0 };
    (takes_the_rest, variables().count(), Reverse(segments))
}

pub(super) fn path_values<'w>(words: &Words, pattern: &str, path: &str) -> Option<Vec<(String, Value<'w>)>> {
    let mut segments = path.split('/').filter(|segment| !segment.is_empty());
    let mut values = Vec::new();
    for part in pattern.split('/').filter(|part| !part.is_empty() && !words.path_ends.contains(part)) {
        let is_format = |suffix: &str| suffix.is_empty() || words.path_formats.contains(&suffix);
        match ((words.path_variable)(part), segments.next()) {
            (Some(variable), Some(first)) if variable.takes_the_rest => {
                let rest: Vec<_> = [first].into_iter().chain(segments.by_ref()).collect();
                values.push((variable.name.to_owned(), Value::text(&rest.join("/"))));
            }
            (Some(variable), Some(segment)) => values.push((variable.name.to_owned(), Value::text(&decoded(segment)))),
            (Some(variable), None) if variable.takes_the_rest || variable.is_optional => {}
            (None, Some(segment)) if segment.strip_prefix(part).is_some_and(is_format) => {}
            _ => return None,
        }
    }
    values.retain(|(name, _)| !name.is_empty());
    segments.next().is_none().then_some(values)
}

/// JSON in which each unknown part outside a string is a string, so that the other values can still be read.
pub(super) fn with_quoted_holes(json: &str) -> String {
    let (mut is_in_a_string, mut is_escaped, mut quoted) = (false, false, String::new());
    for character in json.chars() {
        is_in_a_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        let quote = (character == HOLE && !is_in_a_string).then_some('"');
        quoted.extend(quote.into_iter().chain([character]).chain(quote));
    }
    quoted
}

pub(super) fn decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().replace('+', " ").into_bytes();
    for part in parts {
        let code = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'%'));
        bytes.extend(part[if code.is_some() { 2 } else { 0 }..].replace('+', " ").bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

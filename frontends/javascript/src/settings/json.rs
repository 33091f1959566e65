//! Settings as data: JSON with comments and trailing commas, and flat YAML.

use serde_json::{Map, Value};
use testaudit_core::link::Link;

/// Null if the file is missing or is no JSON.
pub(crate) fn read(link: &Link<'_>, file: &str) -> Value {
    link.text(file).and_then(|text| serde_json::from_str(&strict(&text)).ok()).unwrap_or_default()
}

/// The strings of a list, or a string on its own.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> + Clone {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn strict(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text.trim_start_matches('\u{feff}');
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else {
            if matches!(first, '}' | ']') {
                plain.truncate(plain.trim_end().trim_end_matches(',').len());
            }
            let length = if first == '"' { string_length(rest) } else { first.len_utf8() };
            plain.push_str(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    plain
}

fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let is_end = |byte: u8| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

/// Reads keys whose values are scalars or lists of scalars, which is all that a `.mocharc.yml` holds.
/// Every value becomes a list of strings.
pub(super) fn read_flat_yaml(link: &Link<'_>, file: &str) -> Value {
    let (text, mut map, mut key) = (link.text(file).unwrap_or_default(), Map::new(), "");
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        let written = match (line.strip_prefix("- "), line.split_once(':')) {
            (Some(item), _) => item,
            (None, Some((name, value))) => {
                key = name;
                value.trim()
            }
            _ => continue,
        };
        let items = written.strip_prefix('[').map_or(vec![written], |list| list.split(", ").collect());
        let items =
            items.into_iter().map(|item| item.trim_matches([' ', '\'', '"', ']'])).filter(|item| !item.is_empty());
        if let Value::Array(list) = map.entry(key).or_insert_with(|| Value::Array(Vec::new())) {
            list.extend(items.map(Value::from));
        }
    }
    Value::Object(map)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_go_but_strings_stay() {
        let written = "{ // note\n \"a\": [\"//x\\\",]\", /* b */ ], }";
        assert_eq!(serde_json::from_str::<Value>(&strict(written)).ok(), Some(serde_json::json!({"a": ["//x\",]"]})));
    }
}

//! Settings as data: JSON with comments and trailing commas, and YAML.

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;

use crate::damage::Damage;

/// Null if the file is missing or empty.
pub(crate) fn read(link: &Link<'_>, file: &str) -> Result<Value, Damage> {
    let Some(text) = link.text(file) else {
        return if link.exists(file) { Err(Damage::new(file, "it cannot be read as text")) } else { Ok(Value::Null) };
    };
    let parsed = match path::extension(file) {
        "yml" | "yaml" => serde_saphyr::from_str(&text).map_err(|error| error.to_string()),
        _ => testaudit_syntax::json::parse(&text),
    };
    // Further lines would quote the file.
    parsed.map_err(|cause| Damage::new(file, cause.lines().next().unwrap_or_default()))
}

/// The items of a list, or a value on its own.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> + Clone {
    items(value).iter().filter_map(Value::as_str)
}

/// The value of the key that matches `name` best, and the text that its `*` stands for.
pub(crate) fn best_match<'m, 'n>(map: &'m Value, name: &'n str) -> Option<(&'m Value, &'n str)> {
    if let Some(exact) = map.get(name) {
        return Some((exact, ""));
    }
    let matches = map.as_object()?.iter().filter_map(|(key, value)| {
        let (prefix, suffix) = key.split_once('*')?;
        Some((prefix.len(), value, name.strip_prefix(prefix)?.strip_suffix(suffix)?))
    });
    matches.max_by_key(|(length, ..)| *length).map(|(_, value, star)| (value, star))
}

//! Sections of the TOML and INI files that Python's tools share.

use rustc_hash::FxHashMap;

/// The words of each option of one section.
pub(crate) type Options = FxHashMap<String, Vec<String>>;

pub(crate) fn toml_value<'t>(table: &'t toml::Table, dotted: &str) -> Option<&'t toml::Value> {
    let mut keys = dotted.split('.');
    let first = table.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

pub(crate) fn toml_section(text: &str, section: &str) -> Option<Options> {
    let document: toml::Table = text.parse().ok()?;
    let words = |value: &toml::Value| match value {
        toml::Value::Array(items) => items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect(),
        other => split_words(other.as_str().unwrap_or_default()).collect(),
    };
    Some(toml_value(&document, section)?.as_table()?.iter().map(|(key, value)| (key.clone(), words(value))).collect())
}

pub(crate) fn ini_section(text: &str, section: &str) -> Option<Options> {
    let is_header = |line: &str| line.strip_prefix('[').and_then(|rest| rest.split(']').next()) == Some(section);
    let mut lines = text.lines().skip_while(|line| !is_header(line));
    lines.next()?;
    let (mut options, mut key) = (Options::default(), "");
    for line in
        lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.trim_start().starts_with(['#', ';']))
    {
        let value = match line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t'])) {
            Some((name, value)) => {
                key = name.trim();
                value
            }
            None => line,
        };
        options.entry(key.to_owned()).or_default().extend(split_words(value));
    }
    Some(options)
}

fn split_words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(|word| word.replace(['"', '\''], ""))
}

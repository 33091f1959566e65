//! Sections of the TOML and INI files that Python's tools share.
//!
//! The INI crates misread values that go on over several lines: `configparser` starts a section at an indented
//! `[`, and `rust-ini` loses the next option after a comment line. So INI is read here, as Python reads it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;

/// The words of each option of one section.
pub(crate) type Options = FxHashMap<String, Vec<String>>;

/// The text of a TOML or INI file. One that its tools would refuse is reported, and counts as absent.
pub(crate) fn sound_text(link: &Link<'_>, file: &str) -> Option<Arc<str>> {
    let text = link.text(file)?;
    let Some(cause) = (if file.ends_with(".toml") { toml_damage(&text) } else { ini_damage(&text) }) else {
        return Some(text);
    };
    // A template of a project becomes valid only when it is filled in.
    if !file.contains("{{") {
        link.report_damaged_settings(file, &cause);
    }
    None
}

fn toml_damage(text: &str) -> Option<String> {
    let error = text.parse::<toml::Table>().err()?;
    let line = 1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count();
    Some(format!("line {line}: {}", error.message().trim()))
}

fn ini_damage(text: &str) -> Option<String> {
    let mut is_in_section = false;
    let is_ignored = |line: &str| line.trim().is_empty() || line.starts_with([' ', '\t', '#', ';']);
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !is_ignored(line)) {
        let is_header = line.starts_with('[');
        is_in_section |= is_header;
        let is_sound = if is_header { line.contains(']') } else { line.find(['=', ':']).is_some_and(|at| at > 0) };
        if !is_sound {
            return Some(format!("line {number} is neither a section nor an option"));
        }
        if !is_in_section {
            return Some(format!("line {number} stands before the first section"));
        }
    }
    None
}

pub(crate) fn toml_value<'t>(table: &'t toml::Table, dotted: &str) -> Option<&'t toml::Value> {
    let mut keys = dotted.split('.');
    let first = table.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

pub(crate) fn toml_section(text: &str, section: &str) -> Option<Options> {
    let document: toml::Table = text.parse().ok()?;
    let words = |key: &str, value: &toml::Value| match value {
        toml::Value::Array(items) => items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect(),
        other => split_words(key, other.as_str().unwrap_or_default()),
    };
    let options = toml_value(&document, section)?.as_table()?;
    Some(options.iter().map(|(key, value)| (key.clone(), words(key, value))).collect())
}

pub(crate) fn ini_section(text: &str, section: &str) -> Option<Options> {
    let is_header = |line: &str| line.strip_prefix('[').and_then(|rest| rest.split(']').next()) == Some(section);
    let mut lines = text.lines().skip_while(|line| !is_header(line));
    lines.next()?;
    let (mut values, mut key) = (FxHashMap::<&str, Vec<&str>>::default(), "");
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
        values.entry(key).or_default().push(value);
    }
    Some(values.into_iter().map(|(key, lines)| (key.to_owned(), split_words(key, &lines.join("\n")))).collect())
}

/// Only the command line in `addopts` needs the shell's rules, which would drop the backslashes of a path.
fn split_words(key: &str, text: &str) -> Vec<String> {
    let arguments = (key == "addopts").then(|| shell_words::split(text).ok()).flatten();
    arguments.unwrap_or_else(|| text.split_whitespace().map(|word| word.replace(['"', '\''], "")).collect())
}

//! Entry points that `docs/test-conventions.md` declares happy-path-only.

use crate::path;
use crate::verdicts::EntryPoint;

/// Each name in backticks on a line that says so, with the folder that the file governs.
pub(super) fn read(conventions: &[(String, String)]) -> Vec<(&str, String)> {
    let says_so = |line: &&str| {
        line.to_lowercase()
            .split(['-', ' ', '\t'])
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
            .contains("happy path only")
    };
    let lines = conventions
        .iter()
        .flat_map(|(folder, text)| text.lines().filter(says_so).map(move |line| (folder.as_str(), line)));
    let names = |(folder, line): (_, &str)| {
        line.split('`').skip(1).step_by(2).map(|name| (folder, normalised(name))).collect::<Vec<_>>()
    };
    lines.flat_map(names).collect()
}

fn normalised(name: &str) -> String {
    name.trim().trim_end_matches("()").replace("::", ".").replace('#', ".")
}

pub(super) fn applies(exemptions: &[(&str, String)], entry: &EntryPoint) -> bool {
    let without_types = entry.name.split('(').next().unwrap_or_default();
    // A method may be named with its namespace; a function must not be taken for a method.
    let is_qualified = |name: &str| {
        without_types.contains('.') && name.strip_suffix(without_types).is_some_and(|prefix| prefix.ends_with('.'))
    };
    let is_named = |name: &str| name == entry.name || name == without_types || is_qualified(name);
    exemptions.iter().any(|(folder, name)| path::below(folder, &entry.place.file).is_some() && is_named(name))
}

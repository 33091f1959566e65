//! The functions and classes that a file seems to declare, where no frontend can parse it.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::languages::Language;
use crate::words::identifiers;

/// Statements that look like the head of a method.
const KEYWORDS: &[&str] = &["if", "for", "while", "switch", "catch", "return", "super"];

pub struct Declaration<'t> {
    pub name: &'t str,
    /// The text that defines it. `None` for the whole file.
    pub extent: Option<Range<usize>>,
}

/// What the file seems to declare. In a language with no pattern for that, any of its words may be declared.
pub fn declarations<'t>(file: &str, text: &'t str) -> Vec<Declaration<'t>> {
    let Some(pattern) = Language::of(file).and_then(|language| language.declares.as_ref()) else {
        let words: BTreeSet<_> = identifiers(text).collect();
        return words.into_iter().map(|name| Declaration { name, extent: None }).collect();
    };
    let declared = pattern.regex().captures_iter(text.as_bytes()).filter_map(|groups| {
        let found = groups.iter().skip(1).flatten().next()?;
        let name = text.get(found.range()).filter(|name| !KEYWORDS.contains(name))?;
        Some(Declaration { name, extent: Some(extent(text, found.start())) })
    });
    declared.collect()
}

/// The line around `start`, and those after it that are indented further or go on with it.
fn extent(text: &str, start: usize) -> Range<usize> {
    let start = text[..start].rfind('\n').map_or(0, |end| end + 1);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let goes_on = |line: &&str| {
        line.trim().is_empty() || indent(line) > indent(first) || line.trim_start().starts_with([')', '{', '}'])
    };
    start..start + first.len() + lines.take_while(goes_on).map(str::len).sum::<usize>()
}

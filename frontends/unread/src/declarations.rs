//! The functions and classes that a file seems to declare, found without parsing it.

use std::ops::Range;

use testaudit_ir::path;

use crate::languages::Language;
use crate::words::identifiers;

/// Statements that look like the head of a method.
const KEYWORDS: &[&str] = &["if", "for", "while", "switch", "catch", "return", "function", "async", "super"];

pub struct Declaration<'t> {
    pub name: &'t str,
    pub is_class: bool,
    /// Only a file of the same folder, or one that names that folder, can use it.
    pub is_packaged: bool,
    /// Where the name stands. `None` for the whole file.
    start: Option<usize>,
}

/// What the file declares. It also stands under its own name, by which it may be imported.
pub fn declarations<'t>(file: &'t str, text: &'t str) -> Vec<Declaration<'t>> {
    let whole = |name| Declaration { name, is_class: false, is_packaged: false, start: None };
    let Some(pattern) = Language::of(file).and_then(|language| language.declares.as_ref()) else {
        return identifiers(text).map(whole).collect();
    };
    let declared = pattern.regex().captures_iter(text.as_bytes()).filter_map(|groups| {
        let found = groups.iter().skip(1).flatten().next()?;
        let name = text.get(found.range()).filter(|name| !KEYWORDS.contains(name))?;
        let is_class = groups[0].trim_ascii_start().starts_with(b"class ");
        Some(Declaration { name, is_class, is_packaged: groups.name("packaged").is_some(), start: Some(found.start()) })
    });
    declared.chain([whole(path::stem(file))]).collect()
}

impl Declaration<'_> {
    pub fn is_whole_file(&self) -> bool {
        self.start.is_none()
    }

    /// Its line, and those after it that are indented further or go on with it.
    pub fn extent(&self, text: &str) -> Range<usize> {
        let Some(start) = self.start else { return 0..text.len() };
        let start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut lines = text[start..].split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let goes_on = |line: &&str| {
            line.trim().is_empty() || indent(line) > indent(first) || line.trim_start().starts_with([')', '{', '}'])
        };
        start..start + first.len() + lines.take_while(goes_on).map(str::len).sum::<usize>()
    }
}

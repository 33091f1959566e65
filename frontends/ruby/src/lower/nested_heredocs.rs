//! Heredocs that are opened in an interpolation of another, which the grammar's scanner cannot follow.
//!
//! They are found in the text. The parser sees the opener as a name, and the lines as a part of the outermost body.

use std::borrow::Cow;
use std::iter::Peekable;

use rustc_hash::FxHashMap;
use testaudit_ir::Span;

use super::patch::{Opener, lines, overwrite};

/// Heredocs opened inside the interpolations of others.
pub(super) const NESTING: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Nested {
    pub opener: Span,
    /// The lines before the terminator.
    pub content: Span,
    /// Where the line after the terminator starts.
    pub end: u32,
}

/// The nested heredocs, in the order of their openers.
pub(super) fn find(source: &str) -> Vec<Nested> {
    if !source.contains("<<") {
        return Vec::new();
    }
    let last_lines = lines(source).map(|(offset, line)| (line.trim_ascii(), offset)).collect();
    let mut search = Search { lines: lines(source).peekable(), last_lines, found: Vec::new() };
    while let Some((start, line)) = search.lines.next() {
        if !line.trim_ascii_start().starts_with('#') {
            search.read_bodies(start, line, 0, |_| true);
        }
    }
    search.found.sort_by_key(|nested| nested.opener);
    search.found
}

/// The source as the parser is to see it.
pub(super) fn hidden<'s>(source: &'s str, all: &[Nested]) -> Cow<'s, str> {
    let mut patched = Cow::Borrowed(source);
    for nested in all {
        let opener = nested.opener.range();
        overwrite(&mut patched, opener.start, &"_".repeat(opener.len()));
        // The terminator may be spelt like the outer one, and a raw body interpolates nothing.
        let first = if source[opener].ends_with('\'') { nested.content.start } else { nested.content.end } as usize;
        let blank: String =
            source[first..nested.end as usize - 1].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        overwrite(&mut patched, first, &blank);
    }
    patched
}

struct Search<'s, Lines: Iterator> {
    lines: Peekable<Lines>,
    /// Where each line last occurs, without its indentation.
    last_lines: FxHashMap<&'s str, usize>,
    found: Vec<Nested>,
}

impl<'s, Lines: Iterator<Item = (usize, &'s str)>> Search<'s, Lines> {
    /// Reads the body of each heredoc that this line opens, in a column that `is_code` accepts.
    fn read_bodies(&mut self, start: usize, line: &'s str, depth: usize, is_code: impl Fn(usize) -> bool) {
        for (column, _) in line.match_indices("<<") {
            let is_closed = |opener: &Opener<'_>| {
                !opener.delimiter.is_empty() && self.last_lines.get(opener.delimiter).is_some_and(|&last| last > start)
            };
            let Some(opener) = Opener::at(line, column).filter(is_closed).filter(|_| is_code(column)) else { continue };
            let Some((content, end)) = self.read_body(&opener, depth) else { return };
            let opener = Span { start: (start + column) as u32, end: (start + opener.end()) as u32 };
            self.found.extend((depth > 0).then_some(Nested { opener, content, end }));
        }
    }

    fn read_body(&mut self, opener: &Opener<'_>, depth: usize) -> Option<(Span, u32)> {
        let first = self.lines.peek()?.0 as u32;
        let mut open = 0;
        loop {
            let (start, line) = self.lines.next()?;
            if line.trim_ascii() == opener.delimiter {
                return Some((Span { start: first, end: start as u32 }, (start + line.len() + 1) as u32));
            }
            if opener.quote != "'" && depth < NESTING && (open > 0 || line.contains("#{")) {
                let is_code = interpolated_columns(line, &mut open);
                self.read_bodies(start, line, depth + 1, |column| is_code[column]);
            }
        }
    }
}

/// For each byte of a body's line, whether it lies in an interpolation. `open` counts the braces that are not closed.
fn interpolated_columns(line: &str, open: &mut usize) -> Vec<bool> {
    let is_interpolated = |(column, byte)| {
        let starts = || line[..column].ends_with('#') && !line[..column].ends_with("\\#");
        match byte {
            b'{' if *open > 0 || starts() => *open += 1,
            b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        *open > 0
    };
    line.bytes().enumerate().map(is_interpolated).collect()
}

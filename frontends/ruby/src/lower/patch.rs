//! Replaces, byte for byte, what the grammar cannot read or would crash on.
//!
//! The grammar's scanner stores each open heredoc in a small buffer, with one byte for the length
//! of its delimiter, and aborts the process when either overflows.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

const LONGEST_DELIMITER: usize = 100;
/// Half of the scanner's buffer; the rest is left to nested string literals.
const OPEN_HEREDOC_BYTES: usize = 512;
const BYTES_PER_HEREDOC: usize = 4;
/// String literals within each other's interpolations that fit in the other half.
const NESTED_LITERALS: usize = 100;

pub(super) fn readable(source: &str) -> Cow<'_, str> {
    let mut patched = Cow::Borrowed(source);
    for (offset, prefix) in source.match_indices(":$") {
        // The grammar does not know the symbols of these globals.
        if source[offset + prefix.len()..].starts_with([':', ';', ',', '@', '?', '.', '=', '$']) {
            overwrite(&mut patched, offset, ":$0");
        }
    }
    for (offset, opening) in source.match_indices("->(") {
        // The grammar knows the locals of a block, but not those of a lambda.
        let rest = source[offset + opening.len()..]
            .trim_start_matches(|next: char| next.is_alphanumeric() || "_, ".contains(next));
        if rest.starts_with(';') {
            overwrite(&mut patched, source.len() - rest.len(), ",");
        }
    }
    if source.contains("<<") {
        tame_heredocs(source, &mut patched);
    }
    patched
}

/// Also replaces `:$'` and its kin. These may as well end a string, so this is only worth trying
/// on a file that has an error.
pub(super) fn without_quote_symbols(source: &str) -> Option<String> {
    let mut patched = Cow::Borrowed(source);
    for (offset, prefix) in source.match_indices(":$") {
        if source[..offset].ends_with([' ', '(', '[']) && source[offset + prefix.len()..].starts_with(['\'', '"', '\\'])
        {
            overwrite(&mut patched, offset, ":$0");
        }
    }
    // A replaced quote may have been the one that closed a heredoc's delimiter.
    if let Cow::Owned(patched) = patched { Some(readable(&patched).into_owned()) } else { None }
}

fn tame_heredocs(source: &str, patched: &mut Cow<'_, str>) {
    let last_lines: FxHashMap<&str, usize> = lines(source).map(|(offset, line)| (line.trim_ascii(), offset)).collect();
    let mut open: Vec<&str> = Vec::new();
    let mut shortened = FxHashSet::default();
    let mut interpolations = 0;
    for (start, line) in lines(source) {
        let trimmed = line.trim_ascii();
        open.retain(|delimiter| *delimiter != trimmed);
        if trimmed.len() > LONGEST_DELIMITER && shortened.contains(trimmed) {
            shorten(patched, start + line.len() - line.trim_ascii_start().len(), trimmed, "");
        }
        let deepest = follow_interpolations(line, &mut interpolations);
        let shifts = line.as_bytes().windows(2).enumerate().filter(|(_, pair)| pair == b"<<");
        for (column, _) in shifts.filter(|(column, _)| !line[..*column].trim_ascii_end().ends_with("class")) {
            let Some(opener) = Opener::at(line, column) else { continue };
            let is_closed = last_lines.get(opener.delimiter).is_some_and(|&last| last > start);
            let stored = |delimiter: &&str| delimiter.len().min(LONGEST_DELIMITER) + BYTES_PER_HEREDOC;
            let fits = open.iter().chain([&opener.delimiter]).map(stored).sum::<usize>() <= OPEN_HEREDOC_BYTES;
            if opener.delimiter.is_empty() || !is_closed || !fits || deepest > NESTED_LITERALS {
                // This binds as tightly as a shift, changes nothing inside a string, and opens no heredoc.
                overwrite(patched, start + column, ">>");
                continue;
            }
            open.push(opener.delimiter);
            if opener.delimiter.len() > LONGEST_DELIMITER {
                shorten(patched, start + opener.column, opener.delimiter, opener.quote);
                shortened.insert(opener.delimiter);
            }
        }
    }
}

/// Updates the number of open interpolations, and gives the most that the line has.
fn follow_interpolations(line: &str, open: &mut usize) -> usize {
    let (mut deepest, mut previous) = (*open, 0);
    for byte in line.bytes() {
        *open = (*open + usize::from(previous == b'#' && byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        (deepest, previous) = (deepest.max(*open), byte);
    }
    deepest
}

/// What may open a heredoc. It may as well be a shift, or lie in a string or comment.
pub(super) struct Opener<'s> {
    /// Empty where a quote is not closed on its line.
    pub delimiter: &'s str,
    column: usize,
    pub quote: &'s str,
}

impl<'s> Opener<'s> {
    /// The column after its last character.
    pub fn end(&self) -> usize {
        self.column + self.delimiter.len() + self.quote.len()
    }

    pub fn at(line: &'s str, shift: usize) -> Option<Self> {
        let after = &line[shift + 2..];
        let rest = after.strip_prefix(['-', '~']).unwrap_or(after);
        let column = line.len() - rest.len();
        if rest.starts_with(['\'', '"', '`']) {
            let (quote, quoted) = rest.split_at(1);
            let delimiter = quoted.split_once(quote).map_or("", |(delimiter, _)| delimiter);
            return Some(Opener { delimiter, column: column + 1, quote });
        }
        let delimiter = rest.split(|character: char| !character.is_alphanumeric() && character != '_').next()?;
        (!delimiter.is_empty()).then_some(Opener { delimiter, column, quote: "" })
    }
}

/// Blanks the tail of a delimiter, and moves its closing quote up.
fn shorten(patched: &mut Cow<'_, str>, offset: usize, delimiter: &str, quote: &str) {
    let kept = delimiter.floor_char_boundary(LONGEST_DELIMITER);
    overwrite(patched, offset + kept, &[quote, &" ".repeat(delimiter.len() - kept)].concat());
}

pub(super) fn overwrite(patched: &mut Cow<'_, str>, offset: usize, replacement: &str) {
    patched.to_mut().replace_range(offset..offset + replacement.len(), replacement);
}

pub(super) fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    source.split('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

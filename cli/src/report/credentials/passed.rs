//! A value that is known to be a credential, and where else it stands.

use std::ops::Range;

use testaudit_analysis::credentials::{self, Found};

const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone, PartialEq)]
pub(super) struct Passed {
    /// As evidence prints it: `1234`, `"hunter2"`, or `"its start"… (40 characters)`.
    pub printed: String,
    /// The value, or its start, without the quotes.
    start: String,
    is_whole: bool,
    length: usize,
}

impl Passed {
    pub fn new(printed: String, length: usize) -> Passed {
        let quoted = printed.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
        let (start, rest) = quoted.unwrap_or((&printed, ""));
        Passed { start: start.to_owned(), is_whole: rest.is_empty(), length, printed }
    }

    pub fn whole(value: &str) -> Passed {
        Passed { printed: format!("{value:?}"), start: value.to_owned(), is_whole: true, length: value.chars().count() }
    }

    /// Whether it is this credential wherever it stands. A plain word is that only as a literal of its own.
    pub fn is_distinctive(&self) -> bool {
        let is_number = self.length >= 4 && self.start.bytes().all(|byte| byte.is_ascii_digit());
        !self.is_whole || is_number || credentials::is_distinctive(&self.start)
    }

    pub fn find(&self, text: &str, found: &mut Vec<Found>) {
        let starts = text.match_indices(&self.start).filter(|_| !self.start.is_empty());
        let ranges = starts.filter_map(|(start, _)| self.range_at(text, start));
        found.extend(ranges.map(|range| Found { range, length: self.length }));
    }

    /// The value with its quotes, if it is what starts here.
    fn range_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let before = &text[..start];
        if !self.is_whole && before.ends_with('"') && text[start - 1..].starts_with(&self.printed) {
            return Some(start - 1..start - 1 + self.printed.len());
        }
        let end = if self.is_whole { start + self.start.len() } else { self.end_of_long_value(text, start)? };
        let after = &text[end..];
        let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(&before[start - 1..]);
        if is_quoted && (self.is_distinctive() || !after[1..].starts_with(':')) {
            return Some(start - 1..end + 1);
        }
        let is_apart = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        let is_unmistakable = self.is_whole && self.length >= 8;
        (self.is_distinctive() && (is_apart || is_unmistakable) && !self.is_a_line(before)).then_some(start..end)
    }

    /// Only the start of a long value is known, and a text that was shortened holds only a part of it.
    fn end_of_long_value(&self, text: &str, start: usize) -> Option<usize> {
        // Many addresses and documents start alike, and their form shows where the credential is.
        if self.start.contains(['/', '{', '[', '<']) {
            return None;
        }
        let known = start + self.start.len();
        let mut ends = text[start..].char_indices().map(|(offset, _)| start + offset).chain([text.len()]);
        let full = ends.nth(self.length).filter(|full| *full >= known);
        let rest = &text[known..full.unwrap_or(text.len())];
        let cut = rest.find('…').map(|offset| known + offset + '…'.len_utf8());
        cut.or(full).filter(|end| !text[known..*end].contains(QUOTES))
    }

    /// A short number after a colon or `line` is a place.
    fn is_a_line(&self, before: &str) -> bool {
        let is_short_number = self.length < 6 && self.start.bytes().all(|byte| byte.is_ascii_digit());
        is_short_number && (before.ends_with(':') || before.ends_with("line "))
    }
}

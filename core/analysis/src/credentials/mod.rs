//! Recognises passwords, tokens and keys, by what they are called or by their form, so that reports can hide them.
//!
//! Invariant: nothing here bears on a verdict, a fingerprint or an id. Only text for people is changed.

mod assigned;
mod calls;
mod forms;
mod literals;
mod names;
pub mod observed;
mod quotation;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use self::literals::Literals;
use self::names::Hint;
pub use self::names::{is_distinctive, mentions_credential};
pub use self::observed::printed;
pub use self::quotation::Quotation;

const MASK_START: &str = "<hidden, ";

/// What stands for a credential of this many characters.
pub fn mask(length: usize) -> String {
    format!("{MASK_START}{length} character{}>", if length == 1 { "" } else { "s" })
}

/// The length that a [`mask`] gives, if the text starts with one.
pub fn masked_length(text: &str) -> Option<usize> {
    text.strip_prefix(MASK_START)?.split(' ').next()?.parse().ok()
}

/// Whether a text that goes by this name is a credential or holds one. The name may be dotted, or empty.
pub fn is_credential(name: &str, text: &str) -> bool {
    let hint = Hint::of(name);
    let is_digest = hint == Hint::Public && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    hint.fits(text) || !is_digest && !find(text).is_empty()
}

/// Whether a whole number that goes by this name is a credential, such as a PIN. Short ones are counts and flags.
pub fn is_numeric_credential(name: &str, digits: &str) -> bool {
    digits.len() >= 4 && !digits.starts_with('-') && Hint::of(name) == Hint::Strong
}

/// A credential's place in a text, and how many characters its value has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub range: Range<usize>,
    pub length: usize,
}

impl Found {
    pub fn at(text: &str, range: Range<usize>) -> Found {
        Found { length: text[range.clone()].chars().count(), range }
    }

    /// The same place, counted from the start of a part of the text that holds it.
    pub fn within(self, part: Range<usize>) -> Option<Found> {
        let start = self.range.start.checked_sub(part.start).filter(|_| self.range.end <= part.end)?;
        Some(Found { range: start..self.range.end - part.start, ..self })
    }
}

/// The credentials in any text: a value, a title, a message or source code. They may overlap.
pub fn find(text: &str) -> Vec<Found> {
    let ranges = forms::find(text).into_iter().chain(assigned::find(text));
    ranges.filter(|range| masked_length(&text[range.start..]).is_none()).map(|range| Found::at(text, range)).collect()
}

/// A part of a text, with a mask for each credential that reaches into it.
pub fn hide<'t>(text: &'t str, part: Range<usize>, found: &[Found]) -> Cow<'t, str> {
    let mut inside: Vec<_> =
        found.iter().filter(|found| found.range.start < part.end && found.range.end > part.start).collect();
    if inside.is_empty() {
        return Cow::Borrowed(&text[part]);
    }
    inside.sort_by_key(|found| (found.range.start, std::cmp::Reverse(found.range.end)));
    let (mut shown, mut done) = (String::new(), part.start);
    for (position, found) in inside.into_iter().enumerate() {
        if position == 0 || found.range.start >= done {
            shown.push_str(&text[done..found.range.start.max(done)]);
            shown.push_str(&mask(found.length));
        }
        done = done.max(found.range.end.min(part.end));
    }
    Cow::Owned(shown + &text[done..part.end])
}

//! The words of titles and names, and what part each plays in a title.

use std::sync::LazyLock;

/// Words that join a sentence, whatever method shares their name.
const FILLERS: &str = "a an and are as at be been being by can check context correct correctly describe do does each \
    ensure every expect from give handle has have in into is it its just must of on or properly return should spec still \
    successfully test than that the their then there this to too value verify was were will work";

static FILLER_STEMS: LazyLock<Vec<u64>> = LazyLock::new(|| FILLERS.split(' ').map(stem).collect());

/// Words after which a title says which case it covers.
const CONDITIONS: &str =
    "after before despite even except for given if unless using when where while whose with without";

const NEGATIONS: &str = "cannot didn doesn don isn neither never no non not without won";

/// Words that only tell one title from another.
const SERIALS: &str = "also another copy dup duplicate first one other same second three two";

const NUMBERS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Splits prose, snake case and camel case alike.
pub(in crate::comparison) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character: char| !character.is_alphanumeric());
        let mut characters = rest.char_indices();
        let (_, mut previous) = characters.next()?;
        let end = characters.find(|&(offset, next)| {
            let last = std::mem::replace(&mut previous, next);
            let starts_word = || rest[offset..].chars().nth(1).is_some_and(char::is_lowercase);
            !next.is_alphanumeric()
                || (next.is_uppercase() && (last.is_lowercase() || starts_word()))
                || last.is_numeric() != next.is_numeric()
        });
        let (word, after) = rest.split_at(end.map_or(rest.len(), |(offset, _)| offset));
        rest = after;
        Some(word)
    })
}

/// A hash that the forms of one word share: `Parses`, `parsed` and `parsing`, or `three` and `3`.
pub(in crate::comparison) fn stem(word: &str) -> u64 {
    match NUMBERS.iter().position(|number| number.eq_ignore_ascii_case(word)) {
        Some(number) => joined([number.to_string().as_str()]),
        None => joined([["s", "ing", "ed", "e", "imum"].into_iter().fold(word, without_ending)]),
    }
}

fn without_ending<'t>(word: &'t str, ending: &str) -> &'t str {
    const MIN_STEM_BYTES: usize = 3;
    let split = word.len().checked_sub(ending.len()).filter(|&length| length >= MIN_STEM_BYTES);
    let parts = split.and_then(|length| word.split_at_checked(length));
    parts.filter(|(_, end)| end.eq_ignore_ascii_case(ending)).map_or(word, |(start, _)| start)
}

/// A hash of the words run together, whatever their case.
pub(in crate::comparison) fn joined<'t>(words: impl IntoIterator<Item = &'t str>) -> u64 {
    let bytes = words.into_iter().flat_map(str::bytes);
    bytes.fold(0, |hash, byte| testaudit_ir::hash::mix(hash, byte.to_ascii_lowercase().into()))
}

/// One word of a title.
pub(super) struct Word<'t> {
    pub text: &'t str,
    pub stem: u64,
    /// Its place among all the words of the title and its groups.
    pub position: usize,
    pub is_in_group: bool,
    /// It is part of a name such as `test_max_size`, and not of a sentence.
    pub is_in_name: bool,
    /// It follows a word such as `when` or `with`.
    pub is_in_condition: bool,
    /// It is the first word of substance after a word such as `no`.
    pub is_negated: bool,
    /// It may only tell one title from another, as in `test_sort_2`.
    pub is_serial: bool,
}

impl Word<'_> {
    /// Whether it can name a case or a behaviour.
    pub fn has_substance(&self) -> bool {
        let is_letter = self.text.len() == 1 && self.number().is_none();
        let is_filler = FILLER_STEMS.contains(&self.stem);
        !(is_letter || is_filler || is_among(CONDITIONS, self.text) || is_among(NEGATIONS, self.text))
    }

    pub fn number(&self) -> Option<u64> {
        self.text.parse().ok()
    }
}

/// The words of a title, then those of its groups from the innermost outwards, as far as a `u64` has bits.
pub(super) fn of_title<'t>(title: &'t str, groups: impl DoubleEndedIterator<Item = &'t str>) -> Vec<Word<'t>> {
    let mut all: Vec<Word<'t>> = Vec::new();
    for (depth, phrase) in [title].into_iter().chain(groups.rev()).enumerate() {
        let (is_in_group, is_in_name) = (depth > 0, !phrase.contains(' '));
        let (mut is_in_condition, mut is_negated) = (false, false);
        for text in words(phrase).take(u64::BITS as usize - all.len()) {
            let (stem, position) = (stem(text), all.len());
            let is_suffix = text.parse::<u8>().is_ok_and(|number| number < 20) && phrase.ends_with(text);
            let is_serial = match is_in_condition {
                true => is_suffix && all.last().is_some_and(Word::has_substance),
                false => is_suffix || is_among(SERIALS, text),
            };
            let word = Word { text, stem, position, is_in_group, is_in_name, is_in_condition, is_negated, is_serial };
            is_in_condition |= is_among(CONDITIONS, text);
            is_negated = is_among(NEGATIONS, text) || is_negated && !word.has_substance();
            all.push(word);
        }
    }
    all
}

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_capitals_and_digits() {
        let split: Vec<_> = words("testHTTPServer_v2 isOK").collect();
        assert_eq!(split, ["test", "HTTP", "Server", "v", "2", "is", "OK"]);
    }

    #[test]
    fn the_forms_of_a_word_share_a_stem() {
        for (one, other) in [("Parses", "parsing"), ("parsed", "parse"), ("three", "3"), ("maximum", "Max")] {
            assert_eq!(stem(one), stem(other), "{one} and {other}");
        }
        assert_ne!(stem("min"), stem("max"));
    }
}

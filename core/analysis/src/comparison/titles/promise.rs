//! Holds the titles of two identical tests against each other.
//!
//! Two titles that merely say the same thing in other words promise nothing. One promises a case of its own where it
//! is a variant of the other, or states a condition, in words that the code does not show.

use super::Title;
use super::words::{self, Word};

/// A title, the titles of its groups from the outermost inwards, and what is known of their words.
#[derive(Clone, Copy)]
pub struct Titled<'t> {
    pub title: &'t str,
    pub groups: &'t [String],
    pub known: Title,
}

/// What a title promises beyond the other test's. The weaker one comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise<'t> {
    /// The titles differ in substance, and the code does not tell which case it covers.
    Unsure,
    /// The code visibly lacks what this word names.
    Broken(&'t str),
}

pub fn promise<'t>(copy: Titled<'t>, other: Titled<'_>) -> Option<Promise<'t>> {
    let (own, others) = (Side::of(copy), Side::of(other));
    let pair = Pair::of(&own, &others);
    let broken = pair.absent_value().or_else(|| pair.other_call()).or_else(|| pair.swapped_word());
    // The words that a `Title` has no bits for may promise anything.
    let is_cut_short =
        own.words.len() == u64::BITS as usize && (copy.title, copy.groups) != (other.title, other.groups);
    let is_unsure = || is_cut_short || pair.states_a_case() || pair.is_variant() || pair.contradicts();
    broken.map(|word| Promise::Broken(word.text)).or_else(|| is_unsure().then_some(Promise::Unsure))
}

struct Side<'t> {
    words: Vec<Word<'t>>,
    known: Title,
}

impl<'t> Side<'t> {
    fn of(titled: Titled<'t>) -> Self {
        Side { words: words::of_title(titled.title, titled.groups.iter().map(String::as_str)), known: titled.known }
    }

    fn shows(&self, word: &Word<'_>) -> bool {
        self.known.shown >> word.position & 1 == 1
    }

    fn names_call(&self, word: &Word<'_>) -> bool {
        self.known.names_call >> word.position & 1 == 1
    }

    fn has(&self, word: &Word<'_>) -> bool {
        self.words.iter().any(|own| own.stem == word.stem)
    }

    /// The words of the test's own title that say something.
    fn substance(&self) -> impl DoubleEndedIterator<Item = &Word<'t>> {
        self.words.iter().filter(|word| !word.is_in_group && word.has_substance())
    }

    fn is_denied(&self, word: &Word<'_>) -> bool {
        self.words.iter().any(|own| own.is_negated && own.stem == word.stem)
    }
}

struct Pair<'s, 't, 'o> {
    own: &'s Side<'t>,
    other: &'s Side<'o>,
    /// The words of substance, those of groups too, that neither the other title nor the code has.
    unshown: Vec<&'s Word<'t>>,
    /// The words of substance that only the other test's own title has.
    replaced: Vec<&'s Word<'o>>,
    /// How many words of substance the test's own title has in common with the other.
    shared: usize,
}

impl<'s, 't, 'o> Pair<'s, 't, 'o> {
    fn of(own: &'s Side<'t>, other: &'s Side<'o>) -> Self {
        let replaced: Vec<_> = other.substance().filter(|word| !own.has(word)).collect();
        // `retries_5` beside `retries_3` names a value, where `retries_2` beside `retries_1` only counts the tests.
        let is_a_value = |word: &Word<'_>| {
            let is_far = |rival: &&Word<'_>| word.number().zip(rival.number()).is_some_and(|(a, b)| a.abs_diff(b) > 1);
            replaced.iter().filter(|rival| other.shows(rival)).any(is_far)
        };
        let says_something =
            |word: &&Word<'_>| word.has_substance() && (!word.is_serial || own.names_call(word) || is_a_value(word));
        let unshown = own.words.iter().filter(|word| !own.shows(word) && !other.has(word)).filter(says_something);
        let shared = own.substance().filter(|word| other.has(word)).count();
        Pair { own, other, unshown: unshown.collect(), replaced, shared }
    }

    fn in_title(&self) -> impl Iterator<Item = &'s Word<'t>> {
        self.unshown.iter().copied().filter(|word| !word.is_in_group)
    }

    /// As in `trims_with_leading_whitespace`, where no text starts with a space.
    fn absent_value(&self) -> Option<&'s Word<'t>> {
        let is_input = |word: &Word<'_>| word.is_in_condition || self.is_variant();
        let is_absent = |word: &Word<'_>| self.own.known.absent >> word.position & 1 == 1 && !word.is_negated;
        self.in_title().find(|word| is_absent(word) && is_input(word))
    }

    /// The title names a call that the code does not make, where the other title names one that it does.
    fn other_call(&self) -> Option<&'s Word<'t>> {
        let other = self.other;
        let is_made = |word: &Word<'_>| !word.is_in_group && other.names_call(word) && other.shows(word);
        let call = self.unshown.iter().copied().find(|word| self.own.names_call(word));
        call.filter(|call| !call.is_in_group && other.words.iter().any(|word| is_made(word) && !self.own.has(word)))
    }

    /// The titles differ in one word, and the code has the other's: `extra_forbid` beside `extra_ignore`. A first word
    /// does not count, because two verbs are often two ways to say one thing.
    fn swapped_word(&self) -> Option<&'s Word<'t>> {
        let [replaced] = self.replaced[..] else { return None };
        let mut own = self.own.substance().enumerate().filter(|(_, word)| !self.other.has(word));
        let (place, word) = own.next().filter(|_| own.next().is_none())?;
        let is_in_same_place =
            self.other.substance().nth(place).is_some_and(|other| other.position == replaced.position);
        let is_unshown = self.in_title().any(|unshown| unshown.position == word.position);
        (place > 0 && is_in_same_place && is_unshown && self.other.shows(replaced)).then_some(word)
    }

    /// The title or a group names a condition or a call.
    fn states_a_case(&self) -> bool {
        self.unshown.iter().any(|word| word.is_in_condition || self.own.names_call(word))
    }

    /// The title is the other one with words added, or with no more of them changed than kept. So is a title of one
    /// word, beside one that does describe the code.
    fn is_variant(&self) -> bool {
        let changed = self.in_title().count();
        let is_extension = self.replaced.is_empty() && self.shared > 0;
        let is_one_word = self.own.substance().count() == 1 && self.replaced.iter().any(|word| self.other.shows(word));
        changed > 0 && (is_extension || is_one_word || changed <= self.shared)
    }

    /// One title denies a word that the other affirms.
    fn contradicts(&self) -> bool {
        let (own, other) = (self.own, self.other);
        let mut words = own.words.iter().filter(|word| word.has_substance() && other.has(word));
        words.any(|word| own.is_denied(word) != other.is_denied(word))
    }
}

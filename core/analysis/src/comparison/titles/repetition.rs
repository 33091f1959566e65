//! Titles which say that their test repeats another on purpose, to see what a second run does.

use serde::{Deserialize, Serialize};

use super::words::words;

const REPEATS: [&str; 9] =
    ["again", "cached", "idempotence", "idempotency", "idempotent", "repeat", "repeated", "repeatedly", "twice"];

/// The words for a repeat that a title and its groups have, a bit a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Repetition {
    /// Those that can only be about the test itself.
    claimed: u16,
    /// Those that may be about something else: a group has them, or they name a part of the code. Two tests that have
    /// the same ones do not say that either repeats the other.
    mentioned: u16,
}

impl Repetition {
    pub(super) fn of<'t>(
        title: &str,
        groups: impl Iterator<Item = &'t str>,
        is_in_code: impl Fn(&str) -> bool,
    ) -> Self {
        let claimed = bits(words(title), |word| !is_in_code(word));
        Repetition { claimed, mentioned: bits(words(title), |_| true) | bits(groups.flat_map(words), |_| true) }
    }

    /// Whether the test is no proven copy of any other.
    pub fn is_claimed(self) -> bool {
        self.claimed != 0
    }

    /// The word by which this title says that it is a repeat of the other one's test.
    pub fn word_beside(self, other: Repetition) -> Option<&'static str> {
        REPEATS.get((self.claimed | self.mentioned & !other.mentioned).trailing_zeros() as usize).copied()
    }
}

fn bits<'t>(words: impl Iterator<Item = &'t str>, counts: impl Fn(&str) -> bool) -> u16 {
    let positions = words.filter_map(|word| REPEATS.iter().position(|repeat| repeat.eq_ignore_ascii_case(word)));
    positions.filter(|&position| counts(REPEATS[position])).fold(0, |bits, position| bits | 1 << position)
}

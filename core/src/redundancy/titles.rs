//! Whether a title promises something that its test does not do: the mark of a copy that someone
//! forgot to change.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::compare::Body;
use super::library::Library;
use super::mix_text;
use crate::ir::{Kind, Node, Role};

/// Words that join a sentence, whatever method shares their name.
const FILLERS: &[&str] = &[
    "a", "all", "an", "and", "any", "as", "at", "be", "by", "call", "can", "check", "context", "describe", "do",
    "does", "each", "error", "expect", "for", "from", "get", "has", "have", "if", "in", "is", "it", "new", "no", "not",
    "of", "on", "or", "return", "run", "set", "should", "test", "that", "the", "then", "to", "use", "value", "when",
    "with",
];

/// Values that a title can name and that a body would have to spell.
const VALUES: &[&str] = &["true", "false", "null", "nil", "none", "undefined", "nan"];

/// What is known of each word of a title, a bit a word.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Title {
    /// The body has the word, in a name or a literal.
    in_body: u64,
    /// The word, alone or with its neighbours, names a call of the file's [`Vocabulary`].
    names_call: u64,
}

/// The calls that a test file makes, and the methods of the classes that it builds.
pub(super) struct Vocabulary<'r, 'l, 'w> {
    library: &'r Library<'l, 'w>,
    calls: OnceCell<FxHashSet<u64>>,
}

impl<'r, 'l, 'w> Vocabulary<'r, 'l, 'w> {
    pub fn of(library: &'r Library<'l, 'w>) -> Self {
        Vocabulary { library, calls: OnceCell::new() }
    }

    pub fn title(&self, title: &str, body: &Body<'_, '_, 'w>) -> Title {
        let calls = self.calls.get_or_init(|| {
            let (link, modules) = (self.library.link, &self.library.test_modules);
            let callees =
                || modules.iter().flat_map(|module| module.root().subtree()).filter(|node| node.role() == Role::Callee);
            let built =
                callees().filter(|callee| callee.is(Kind::Name)).filter_map(|callee| link.resolve(callee).class());
            let classes: FxHashSet<_> = built.collect();
            let methods = classes
                .into_iter()
                .flat_map(|class| class.all(Role::Member))
                .filter(|member| member.is(Kind::Function));
            let names: FxHashSet<_> = callees().chain(methods).filter_map(Node::name).collect();
            names.into_iter().map(|name| joined(&words(name).collect::<Vec<_>>())).collect()
        });
        let title: Vec<_> = words(title).take(u64::BITS as usize).collect();
        let mut known = Title::default();
        let mut texts: Vec<_> = body
            .function
            .child(Role::Body)
            .into_iter()
            .flat_map(|block| block.subtree())
            .map(|node| if node.is(Kind::Null) { "null nil none undefined" } else { node.text() })
            .filter(|text| !text.is_empty())
            .collect();
        texts.sort_unstable_by_key(|text| text.as_ptr());
        texts.dedup_by_key(|text| text.as_ptr());
        for word in texts.iter().flat_map(|text| words(text).take(u64::BITS as usize)) {
            for (position, _) in
                title.iter().enumerate().filter(|(_, wanted)| is_same_word(wanted, word) || is_short_for(wanted, word))
            {
                known.in_body |= 1 << position;
            }
        }
        for length in 1..=3 {
            for (position, phrase) in
                title.windows(length).enumerate().filter(|(_, phrase)| calls.contains(&joined(phrase)))
            {
                let bits = ((1 << length) - 1) << position;
                known.names_call |= bits;
                // The words of `model_copy` do not make that call where they stand apart.
                let spells_it = |text: &&str| {
                    text.replace('_', "").to_ascii_lowercase().contains(&phrase.concat().to_ascii_lowercase())
                };
                if length > 1 && !texts.iter().any(spells_it) {
                    known.in_body &= !bits;
                }
            }
        }
        known
    }
}

/// The word that `title` promises and its body lacks, given a test with the same body.
pub(super) fn broken_promise<'t>(
    (title, known): (&'t str, Title),
    (other, other_known): (&str, Title),
) -> Option<&'t str> {
    let own = only_in(title, other);
    let others = only_in(other, title);
    let is_set = |bits: u64, position: usize| bits >> position & 1 == 1;
    // Titles that differ in a word or two, where the other's word is in the body, name a variant each.
    let is_variant = own.len() <= 2
        && (1..=2).contains(&others.len())
        && others.iter().all(|(position, _)| is_set(other_known.in_body, *position));
    let is_value = |word: &str| VALUES.contains(&word.to_lowercase().as_str());
    let is_serial = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let is_promise = |&&(position, word): &&(usize, &str)| {
        let is_specific = is_set(known.names_call, position) || is_value(word);
        let is_lacking = !is_set(known.in_body, position) && (word.len() > 1 || is_serial(word));
        let is_variant = is_variant && others.iter().any(|(_, other)| is_serial(other) == is_serial(word));
        // A name of several words is no chance, however much else the titles differ in.
        let is_compound = (known.names_call & !known.in_body) >> position & 0b11 == 0b11;
        is_lacking && (is_variant || is_compound || (is_specific && !is_serial(word) && own.len() <= 3))
    };
    own.iter().find(is_promise).map(|(_, word)| *word)
}

/// The words of `title` that say something and that `other` lacks, with their positions.
fn only_in<'t>(title: &'t str, other: &str) -> Vec<(usize, &'t str)> {
    let says_more = |word: &str| {
        !FILLERS.iter().any(|filler| is_same_word(filler, word)) && !words(other).any(|known| is_same_word(known, word))
    };
    words(title).take(u64::BITS as usize).enumerate().filter(|(_, word)| says_more(word)).collect()
}

/// Equal but for case and a plural or verb's `s`.
fn is_same_word(first: &str, second: &str) -> bool {
    first.trim_end_matches('s').eq_ignore_ascii_case(second.trim_end_matches('s'))
}

/// As `max` is for `maximum`.
fn is_short_for(short: &str, word: &str) -> bool {
    short.len() >= 3 && word.get(..short.len()).is_some_and(|start| start.eq_ignore_ascii_case(short))
}

fn joined(words: &[&str]) -> u64 {
    mix_text(0, &words.concat().to_ascii_lowercase())
}

/// Splits prose, snake case and camel case alike.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character: char| !character.is_alphanumeric());
        let mut characters = rest.char_indices();
        let (_, mut previous) = characters.next()?;
        let end = characters.find(|&(_, next)| {
            let last = std::mem::replace(&mut previous, next);
            !next.is_alphanumeric()
                || (last.is_lowercase() && next.is_uppercase())
                || last.is_numeric() != next.is_numeric()
        });
        let (word, after) = rest.split_at(end.map_or(rest.len(), |(offset, _)| offset));
        rest = after;
        Some(word)
    })
}

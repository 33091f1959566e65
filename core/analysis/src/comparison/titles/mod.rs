//! Whether a title promises something that its test does not do: the mark of a copy that someone
//! forgot to change.
//!
//! A [`Title`] is made while the test's code is at hand. Two are held against each other at judgement.

mod promise;
mod repetition;
mod traits;
mod words;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::promise::{Promise, Titled, promise};
pub use self::repetition::Repetition;
use self::traits::Answer;
pub(super) use self::traits::Traits;
pub(super) use self::words::{joined, stem, words};
use super::suite_index::SuiteIndex;
use super::survey::Surveys;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Role};

/// What is known of each word of a title and its groups, a bit a word.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Title {
    /// The test or its context has the word in a name or a literal, or has a value of the kind that it names.
    shown: u64,
    /// The word names a kind of value that none of the literals is.
    absent: u64,
    /// The word, alone or with its neighbours, names one of the [`KnownCalls`].
    names_call: u64,
    pub repetition: Repetition,
}

/// The calls that a test file makes, the names that it imports, and the methods of the classes that it builds.
pub struct KnownCalls<'r, 'l, 'w> {
    library: &'r SuiteIndex<'l, 'w>,
    names: OnceCell<FxHashSet<u64>>,
}

impl<'r, 'l, 'w> KnownCalls<'r, 'l, 'w> {
    pub fn of(library: &'r SuiteIndex<'l, 'w>) -> Self {
        KnownCalls { library, names: OnceCell::new() }
    }

    fn has(&self, name: u64) -> bool {
        self.names.get_or_init(|| self.gather()).contains(&name)
    }

    fn gather(&self) -> FxHashSet<u64> {
        let (link, modules) = (self.library.link, &self.library.test_modules);
        let nodes = || modules.iter().flat_map(|module| module.root().subtree());
        let callees: Vec<_> = nodes().filter(|node| node.role() == Role::Callee).collect();
        let named = callees.iter().filter(|callee| callee.is(Kind::Name));
        let classes: FxHashSet<_> = named.filter_map(|&callee| link.resolve(callee).class()).collect();
        let members = classes.into_iter().flat_map(|class| class.all(Role::Member));
        let methods = members.filter(|member| member.is(Kind::Function));
        let imported = nodes().filter(|node| node.is(Kind::Imported)).map(Node::text);
        let names: FxHashSet<_> =
            callees.iter().copied().chain(methods).filter_map(Node::name).chain(imported).collect();
        names.into_iter().map(|name| joined(words(name))).collect()
    }
}

impl Title {
    pub fn of(run: &TestRun<'_>, code: &Surveys<'_>, calls: &KnownCalls<'_, '_, '_>) -> Title {
        let groups = run.groups();
        let words = words::of_title(&run.title, groups.iter().filter_map(|group| group.title.as_deref()));
        let (mut title, inputs, all) = (Title::default(), code.traits_of_inputs(), code.traits_of_all());
        for word in &words {
            let next = words.get(word.position + 1).map_or("", |next| next.text);
            let is_shown = code.has_word(word.stem) || inputs.answer(word.text, next) == Answer::Shown;
            title.shown |= u64::from(is_shown) << word.position;
            title.absent |= u64::from(!is_shown && all.answer(word.text, next) == Answer::Absent) << word.position;
        }
        let mut made = 0;
        let phrases = (1..=words.len()).flat_map(|length| words.windows(length));
        for phrase in phrases.filter(|phrase| phrase[0].is_in_name) {
            let name = joined(phrase.iter().map(|word| word.text));
            if calls.has(name) {
                let bits = (u64::MAX >> (u64::BITS as usize - phrase.len())) << phrase[0].position;
                title.names_call |= bits;
                if code.has_word(name) {
                    made |= bits;
                } else if phrase.len() > 1 {
                    // The words of `model_copy` do not make that call where they stand apart.
                    title.shown &= !bits;
                }
            }
        }
        title.shown |= made;
        let groups = groups.iter().filter_map(|group| group.title.as_deref());
        title.repetition = Repetition::of(&run.title, groups, |word| code.has_word(stem(word)));
        title
    }
}

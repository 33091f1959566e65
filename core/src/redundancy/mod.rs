//! The redundancy audit: which tests repeat each other.
//!
//! [`compare`] turns each run into a small [`Comparison`] while its IR is at hand. [`judge`] sees
//! only those, and groups them by hash.

mod callee;
mod checks;
mod compare;
mod degenerate;
mod entry;
pub mod explain;
mod exports;
mod library;
mod mutability;
mod outside;
mod prints;
mod reach;
mod read;
mod rows;
mod rules;
mod selectors;
mod setting;
mod slots;
mod state;
mod steps;
mod survey;
mod titles;

use serde::{Deserialize, Serialize};

pub(crate) use compare::compare;
pub(crate) use exports::Export;
pub(crate) use rules::{RULES, judge};

use crate::hash::{Digest, mix, mix_text};

/// What the rules need to know of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    prints: prints::Prints,
    /// None for a run that is not compared with others.
    profile: Option<Box<Profile>>,
    repeated_rows: Vec<rows::Repeat>,
    idle_input: Option<Box<degenerate::IdleInput>>,
}

impl Comparison {
    /// Every key by which a rule may look for this run's partners. Files that share none are judged apart, so a rule
    /// that groups by something new must add it here.
    pub(crate) fn keys(&self) -> impl Iterator<Item = u64> {
        self.within_context(|profile| {
            // A test that subsumes this one takes all its steps, so any one of them finds it.
            let steps =
                profile.steps.iter().flat_map(|steps| steps.chain.last().copied().into_iter().chain([steps.loose]));
            steps.chain(profile.shape.as_ref().map(|shape| shape.hash)).chain([short(profile.body)])
        })
    }

    /// The further keys by which another run may find this one.
    pub(crate) fn answers(&self) -> impl Iterator<Item = u64> {
        self.within_context(|profile| profile.steps.iter().flat_map(|steps| steps.chain.iter().rev().skip(1).copied()))
    }

    fn within_context<'a, I: Iterator<Item = u64>>(
        &'a self,
        keys: impl Fn(&'a Profile) -> I,
    ) -> impl Iterator<Item = u64> {
        self.profile.iter().flat_map(move |profile| {
            let context = short(profile.context);
            keys(profile).map(move |key| mix(context, key))
        })
    }

    pub(crate) fn exports(&self) -> impl Iterator<Item = Export> {
        self.profile.iter().flat_map(|profile| &profile.exports).copied()
    }

    /// The files that hold its repeated rows and its base case.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        let rows = self.repeated_rows.iter().map(|repeat| &repeat.rows.repeat);
        rows.chain(self.idle_input.as_ref().map(|idle| &idle.base)).map(|place| place.file.as_str())
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Profile {
    /// All that shapes the run from outside its body.
    context: Digest,
    body: Digest,
    shape: Option<slots::Shape>,
    steps: Option<steps::Steps>,
    title: titles::Title,
    exports: Box<[Export]>,
    /// How near its file stands to the code that it tests; higher is nearer.
    nearness: u8,
    /// A settings file that cannot be read, and so may keep any test from running.
    damaged_settings: Option<Box<str>>,
    shared_state: Option<Box<str>>,
    reads_title: Option<Box<str>>,
    /// Where an earlier test makes the last change that is still in force, as `file:line`.
    left_behind: Option<Box<str>>,
    /// Deleting it would do more than remove a test: other code calls it, or it overrides another.
    is_relied_on: bool,
    holds_tests: bool,
}

pub(crate) struct Compared {
    pub comparison: Comparison,
    pub unresolved: Option<String>,
}

/// Enough of a digest for findings that only ask for a look.
fn short(digest: Digest) -> u64 {
    u128::from_le_bytes(digest.0) as u64
}

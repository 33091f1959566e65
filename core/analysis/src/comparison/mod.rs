//! The canonical form of tests, by which the redundancy rules find those that repeat each other.
//!
//! [`compare`] turns each run into a small [`Comparison`] while its IR is at hand. The rules see
//! only those, and group them by hash.

mod checks;
mod compare;
pub mod degenerate;
mod entry;
pub mod explain;
pub mod exports;
mod inert;
pub mod lasting;
pub mod prints;
mod reach;
mod read;
pub mod reflection;
pub mod rows;
mod selectors;
pub mod slots;
mod state;
pub mod steps;
mod suite_index;
mod survey;
mod test_scope;
pub mod titles;
mod twins;

use serde::{Deserialize, Serialize};

pub(crate) use compare::compare;
pub use exports::Export;

use testaudit_ir::hash::{Digest, mix, mix_text};

/// What the rules need to know of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub prints: prints::Fingerprints,
    /// None for a run that is not compared with others.
    pub profile: Option<Box<Profile>>,
    pub repeated_rows: Vec<rows::Repeat>,
    pub idle_input: Option<Box<degenerate::IdleInput>>,
}

impl Comparison {
    /// What identical runs share, unless something already keeps them from being proven copies.
    pub fn twin_key(&self) -> Option<u64> {
        let profile = self.profile.as_ref().filter(|it| it.shared_state.is_none() && it.reads_title.is_none())?;
        Some(mix(short(profile.context), short(profile.body)))
    }

    pub fn exports(&self) -> impl Iterator<Item = Export> {
        self.profile.iter().flat_map(|profile| &profile.exports).copied()
    }

    /// The files that hold its repeated rows and its base case.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let rows = self.repeated_rows.iter().map(|repeat| &repeat.rows.repeat);
        rows.chain(self.idle_input.as_ref().map(|idle| &idle.base)).map(|place| place.file.as_str())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    /// All that shapes the run from outside its body.
    pub context: Digest,
    pub body: Digest,
    pub shape: Option<slots::Shape>,
    pub steps: Option<steps::Steps>,
    pub title: titles::Title,
    pub read_names: Option<Box<reflection::ReadNames>>,
    pub exports: Box<[Export]>,
    /// How near its file stands to the code that it tests; higher is nearer.
    pub nearness: u8,
    /// A settings file that cannot be read, and so may keep any test from running.
    pub damaged_settings: Option<Box<str>>,
    pub shared_state: Option<Box<str>>,
    pub reads_title: Option<Box<str>>,
    /// Only for a run that has a twin.
    pub lasting: Option<Box<lasting::Lasting>>,
    /// Deleting it would do more than remove a test: other code calls it, or it overrides another.
    pub is_relied_on: bool,
    pub holds_tests: bool,
}

pub struct Compared {
    pub comparison: Comparison,
    pub unresolved: Option<String>,
}

impl Compared {
    /// A run in a file where some name was not resolved, which may hide state or a difference.
    pub(crate) fn past_the_limit() -> Compared {
        let reason = "a chain of imports or aliases in its file is too long to follow".to_owned();
        Compared { comparison: Comparison::default(), unresolved: Some(reason) }
    }
}

/// Enough of a digest for findings that only ask for a look.
pub fn short(digest: Digest) -> u64 {
    u128::from_le_bytes(digest.0) as u64
}

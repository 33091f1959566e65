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
mod library;
mod mutability;
mod prints;
mod reach;
mod read;
mod rows;
mod rules;
mod setting;
mod slots;
mod state;
mod steps;
mod titles;

use serde::{Deserialize, Serialize};

pub(crate) use compare::compare;
pub(crate) use rules::{RULES, judge};

use crate::hash::Digest;

/// What the rules need to know of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    prints: prints::Prints,
    /// None for a run that is not compared with others.
    profile: Option<Box<Profile>>,
    repeated_rows: Vec<rows::Repeat>,
    idle_input: Option<Box<degenerate::IdleInput>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Profile {
    /// All that shapes the run from outside its body.
    context: Digest,
    body: Digest,
    shape: Option<slots::Shape>,
    steps: Option<steps::Steps>,
    title: titles::Title,
    shared_state: Option<Box<str>>,
    reads_title: Option<Box<str>>,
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

/// Joins two short hashes, in order.
fn mix(first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ 0x243f_6a88_85a3_08d3) * u128::from(second ^ 0x1319_8a2e_0370_7345);
    (product as u64) ^ (product >> 64) as u64 ^ first.rotate_left(23)
}

fn mix_text(hash: u64, text: &str) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    text.as_bytes().chunks(8).map(word).fold(mix(hash, text.len() as u64), mix)
}

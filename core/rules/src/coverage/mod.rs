//! The coverage audit: whether each entry point's tests span its input domain.
//!
//! Link time gives observations of each test file and contracts of each production file.
//! Judging joins them, carries values through production code, and scores three axes.

mod boundaries;
mod causes;
mod clauses;
mod clusters;
mod decisions;
mod domain;
mod entry_points;
mod errors;
mod exemptions;
mod findings;
mod forms;
mod guarded;
mod ledger;
mod own_code;
mod partitions;
mod program;
mod rules;
mod scores;
mod sites;
mod subject;
pub(crate) mod survey;
mod unread;
mod untested;
mod unvaried;
mod uses;

pub use exemptions::Exemption;

pub(crate) use entry_points::judge;
pub(crate) use findings::fingerprint;
pub(crate) use rules::{REJECTION_RULES, RULES, UNTESTED_CODE, axis_of};

/// How many values a bound wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoundaryLevel {
    /// The value on the bound, or the one just outside.
    #[default]
    Either,
    TwoValue,
    /// Both, and the neighbour inside.
    ThreeValue,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub boundary_level: BoundaryLevel,
    pub exemptions: Vec<Exemption>,
    /// Makes EP not applicable where an entry point declares nothing to partition against.
    pub contracts_only: bool,
    /// Lists every decision in the verdicts, with the tests that reach it.
    pub lists_decisions: bool,
    /// Gives the verdicts a survey, by which they can be compared with the other side of a change.
    pub surveys: bool,
}

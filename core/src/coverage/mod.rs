//! The coverage audit: whether each entry point's tests span its input domain.
//!
//! Link time gives [`Observations`] of each test file and [`Contracts`] of each production file.
//! Judging joins them, carries values through production code, and scores three axes.

mod boundaries;
mod clusters;
mod contracts;
mod domain;
mod entry_points;
mod errors;
mod exemptions;
mod findings;
mod guarded;
mod observations;
mod outline;
mod partitions;
mod program;
mod rules;
mod scores;
mod subject;
mod unread;
mod unvaried;
mod uses;

pub use contracts::Contracts;
pub use exemptions::Exemption;
pub use observations::Observations;
pub use outline::wanted_sources;
pub use unread::{Mentions, UnreadTests};

pub(crate) use contracts::contracts;
pub(crate) use entry_points::judge;
pub(crate) use observations::observe;
pub(crate) use outline::{Calls, Names};
pub(crate) use rules::RULES;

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
}

//! The coverage audit: whether each entry point's tests span its input domain.

use serde::{Deserialize, Serialize};

use crate::facts::{SourceFileFacts, TestFileFacts};
use crate::ir::Module;
use crate::judge::Evidence;
use crate::link::Link;
use crate::rules::Rule;
use crate::suite::TestRun;
use crate::verdicts::{Diagnostic, Verdicts};

pub(crate) const RULES: &[&Rule] = &[];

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
    /// The text of each `docs/test-conventions.md`, with the folder that holds its `docs`.
    pub conventions: Vec<(String, String)>,
    /// Makes EP not applicable where an entry point declares nothing to partition against.
    pub contracts_only: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observations {}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contracts {}

pub(crate) fn observe<'w>(_link: &Link<'w>, _runs: &[TestRun<'w>], _diagnostics: &mut Vec<Diagnostic>) -> Observations {
    Observations {}
}

pub(crate) fn contracts<'w>(_link: &Link<'w>, _module: &'w Module) -> Contracts {
    Contracts {}
}

/// The production files that the tests reach and that `have` lacks, sorted. Their facts may reach
/// further files, so ask until none is left.
pub fn wanted_sources(_tests: &[TestFileFacts], _have: &[SourceFileFacts]) -> Vec<String> {
    Vec::new()
}

pub(crate) fn judge(_evidence: &Evidence<'_>, _verdicts: &mut Verdicts) {}

//! The redundancy audit: which tests repeat each other.

use serde::{Deserialize, Serialize};

use crate::judge::Evidence;
use crate::link::Link;
use crate::rules::Rule;
use crate::suite::TestRun;
use crate::verdicts::Verdicts;

pub(crate) const RULES: &[&Rule] = &[];

/// What the rules need to know of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Comparison {}

pub(crate) struct Compared {
    pub comparison: Comparison,
    pub unresolved: Option<String>,
}

pub(crate) fn compare<'w>(_link: &Link<'w>, runs: &[TestRun<'w>], _in_full: bool) -> Vec<Compared> {
    runs.iter().map(|_| Compared { comparison: Comparison {}, unresolved: None }).collect()
}

pub(crate) fn judge(_evidence: &Evidence<'_>, _verdicts: &mut Verdicts) {}

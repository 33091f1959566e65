//! The gaps of all entry points, kept together so that a contract which several share gives one finding or none.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::Place;

use super::scores::Gap;
use crate::evidence::Evidence;
use crate::verdicts::Former;

/// Tells one bound, enumeration or rejection from all others, whichever entry point has it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Clause {
    pub place: Place,
    pub kind: ClauseKind,
    /// The field that it constrains, since one place may constrain several. It is empty for a whole value.
    pub field: String,
    /// What else tells apart the clauses that are stated at one place.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum ClauseKind {
    Bound,
    Members,
    Validity,
    Rejection,
}

/// What an entry point knows of a rejection in its contract.
pub(super) struct Share {
    pub entry_point: usize,
    /// The findings by which earlier releases reported it for this entry point.
    pub former: Vec<Former>,
    /// A value that triggers it.
    pub example: Option<String>,
    pub is_weak: bool,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Each clause that some entry point lacks a test for, with the gap of each such entry point.
    pub open: BTreeMap<Clause, Vec<(usize, Gap)>>,
    /// The clauses that some entry point tests, or may.
    pub settled: FxHashSet<Clause>,
    /// By unit, the entry points whose own code it is.
    pub owners: FxHashMap<usize, Vec<usize>>,
    /// By the place of a rejection that is a decision of its own.
    pub shares: FxHashMap<Place, Vec<Share>>,
    /// By the place of a threshold, the findings by which earlier releases reported it.
    pub former_bounds: FxHashMap<Place, Vec<Former>>,
    /// The files that have a suppression comment.
    pub commented: FxHashSet<String>,
}

impl Ledger {
    /// A schema that is tested by itself is tested for each field that has it.
    pub fn is_settled(&self, clause: &Clause) -> bool {
        self.settled.contains(clause) || self.settled.contains(&Clause { field: String::new(), ..clause.clone() })
    }

    /// The entry points with a gap that no other fills.
    pub fn lacking(&self) -> FxHashSet<usize> {
        let open = self.open.iter().filter(|(clause, _)| !self.is_settled(clause));
        open.flat_map(|(_, gaps)| gaps.iter().map(|(entry_point, _)| *entry_point)).collect()
    }

    pub fn new(evidence: &Evidence<'_>) -> Ledger {
        let files =
            evidence.test_files.iter().map(|it| &it.about).chain(evidence.source_files.iter().map(|it| &it.about));
        let commented = files.filter(|about| !about.directives.is_empty()).map(|about| about.file.clone()).collect();
        Ledger { commented, ..Ledger::default() }
    }
}

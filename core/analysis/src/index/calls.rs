//! Coverage's share of a [`FactIndex`]: who calls whom, without any value.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::NodeKey;
use testaudit_ir::hash::mix_text;

use super::FactIndex;
use crate::contracts::{Called, Contracts, EntryKind, FunctionFacts, Observations, UnreadTests};
use crate::decisions::{Destination, Inventory, Mark, UnitKind};
use crate::targets::Target;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Calls {
    /// What each [`Target::file`] is a position in.
    files: Vec<String>,
    /// The functions that call others, in order of node. A test file is one caller.
    callers: Vec<Caller>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Caller {
    node: NodeKey,
    owner: NodeKey,
    callees: Vec<Callee>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Callee {
    One(Target),
    AnyIn(Target),
    /// Any function of the file, whatever the node.
    AnyInFile(Target),
}

/// Hashes of the names by which a call may reach a function that it is not linked to.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Names {
    pub called: Vec<u64>,
    pub declared: Vec<u64>,
}

/// The ways in which the coverage audit doubts that it saw every call.
#[derive(Clone, Copy)]
enum Doubt {
    UnknownReceiver,
    Override,
    UnmatchedRequest,
    /// A framework that serves a request may run any of its classes.
    ServedRequest,
}

impl Doubt {
    fn on(self, name: &str) -> u64 {
        mix_text(self as u64, name)
    }
}

impl Observations {
    pub(crate) fn calls(&self) -> Calls {
        let mut files = self.targets.files.clone();
        // A route's own file may hold a comment that suppresses its findings.
        files.extend(
            self.endpoints.iter().map(|endpoint| &endpoint.place.file).collect::<BTreeSet<_>>().into_iter().cloned(),
        );
        Calls { files, callers: vec![Caller { callees: callees(self.called()), ..Caller::default() }] }
    }

    pub(crate) fn names(&self) -> Names {
        let mut names = Names::new(self.called(), &self.endpoints);
        for (mark, _) in &self.probes.marks {
            match mark {
                Mark::Leads { to, .. } => names.called.extend(called_name(to)),
                Mark::Requests { .. } => names.called.push(Doubt::ServedRequest.on("")),
                _ => {}
            }
        }
        if !self.probes.routes.is_empty() {
            [&mut names.called, &mut names.declared].into_iter().for_each(|it| it.push(Doubt::ServedRequest.on("")));
        }
        names.sorted()
    }

    /// The files that declare the contracts of its endpoints.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.endpoints.iter().flat_map(files_of).chain(self.probes.targets.files.iter().map(String::as_str))
    }

    fn called(&self) -> impl Iterator<Item = &Called> {
        self.calls.iter().map(|call| &call.callee).chain(self.endpoints.iter().flat_map(called_by))
    }
}

impl Contracts {
    pub(crate) fn calls(&self) -> Calls {
        let caller = |summary: &FunctionFacts| Caller {
            node: summary.node,
            owner: summary.owner,
            callees: callees(called_by(summary)),
        };
        let callers = self.summaries.iter().map(caller).filter(|caller| !caller.callees.is_empty());
        Calls { files: self.targets.files.clone(), callers: callers.collect() }
    }

    pub(crate) fn names(&self) -> Names {
        Names::new(self.summaries.iter().flat_map(called_by), &self.summaries)
    }

    /// The files that declare its contracts.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.summaries.iter().flat_map(files_of)
    }
}

impl UnreadTests {
    pub(crate) fn calls(&self) -> Calls {
        let (mut files, mut callees) = (self.targets.files.clone(), callees(self.endpoints.iter().flat_map(called_by)));
        for file in self.definitions.keys() {
            callees.push(Callee::AnyInFile(Target { file: files.len() as u32, node: NodeKey::default() }));
            files.push(file.clone());
        }
        Calls { files, callers: vec![Caller { callees, ..Caller::default() }] }
    }

    pub(crate) fn names(&self) -> Names {
        Names::new(self.endpoints.iter().flat_map(called_by), &[])
    }

    /// The files that declare its endpoints.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.endpoints.iter().map(|endpoint| endpoint.place.file.as_str())
    }
}

fn called_by(summary: &FunctionFacts) -> impl Iterator<Item = &Called> {
    summary.calls.iter().map(|(called, _)| called)
}

fn files_of(summary: &FunctionFacts) -> impl Iterator<Item = &str> {
    let guards = summary.guards.iter().flat_map(|guard| [&guard.place, &guard.raised_at]);
    let enumerations = summary.enumerations.iter().map(|(.., place)| place);
    let ranges = summary.documented_ranges.iter().map(|(.., place)| place);
    guards.chain(enumerations).chain(ranges).chain([&summary.place]).map(|place| place.file.as_str())
}

fn callees<'a>(called: impl Iterator<Item = &'a Called>) -> Vec<Callee> {
    let callee = |called: &Called| match called {
        Called::Definition(target) | Called::Possibly(target) => Some(Callee::One(*target)),
        Called::AnyIn(owner) => Some(Callee::AnyIn(*owner)),
        Called::Named(..) | Called::Endpoint(_) | Called::AnyEndpoint(_) => None,
    };
    let mut seen = FxHashSet::default();
    called.filter_map(callee).filter(|callee| seen.insert(*callee)).collect()
}

fn called_name(destination: &Destination<Target>) -> Option<u64> {
    let (Destination::Method(name, _) | Destination::Getter(name)) = destination else { return None };
    Some(Doubt::UnknownReceiver.on(name))
}

impl Names {
    pub(crate) fn with(mut self, inventory: &Inventory) -> Names {
        for unit in &inventory.units {
            self.called.extend(unit.leads.iter().filter_map(|lead| called_name(&lead.to)));
            self.declared.extend(match &unit.kind {
                UnitKind::Method { name, .. } => Some(Doubt::UnknownReceiver.on(name)),
                UnitKind::Class { is_managed: true } => Some(Doubt::ServedRequest.on("")),
                _ => None,
            });
        }
        self.sorted()
    }

    fn sorted(self) -> Names {
        Names { called: super::distinct(self.called.into_iter()), declared: super::distinct(self.declared.into_iter()) }
    }

    fn new<'a>(called: impl Iterator<Item = &'a Called>, summaries: &[FunctionFacts]) -> Names {
        let unlinked = |called: &Called| match called {
            Called::Named(name, _) => Some(Doubt::UnknownReceiver.on(name)),
            Called::AnyEndpoint(_) => Some(Doubt::UnmatchedRequest.on("")),
            _ => None,
        };
        let (mut called, mut declared): (BTreeSet<u64>, _) = (called.filter_map(unlinked).collect(), BTreeSet::new());
        for FunctionFacts { own_name, kind, overrides, .. } in summaries {
            // Whoever calls this function may be calling an override of it.
            called.insert(Doubt::Override.on(own_name));
            declared.extend(overrides.then(|| Doubt::Override.on(own_name)));
            declared.extend(match kind {
                EntryKind::Method => Some(Doubt::UnknownReceiver.on(own_name)),
                EntryKind::Route | EntryKind::Command | EntryKind::Procedure => Some(Doubt::UnmatchedRequest.on("")),
                EntryKind::Function | EntryKind::Constructor => None,
            });
        }
        Names { called: called.into_iter().collect(), declared: declared.into_iter().collect() }
    }
}

impl Calls {
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The positions of the callers that `callee`, which points into this file, stands for.
    fn callers_of(&self, callee: Callee) -> Vec<usize> {
        match callee {
            Callee::One(target) => {
                self.callers.binary_search_by_key(&target.node, |caller| caller.node).into_iter().collect()
            }
            Callee::AnyIn(owner) => {
                (0..self.callers.len()).filter(|&at| self.callers[at].owner == owner.node).collect()
            }
            Callee::AnyInFile(_) => (0..self.callers.len()).collect(),
        }
    }
}

/// The production files that the tests reach and that `have` lacks, sorted. Their facts may reach
/// further files, so ask until none is left.
pub fn wanted_sources<'a>(
    tests: impl IntoIterator<Item = &'a FactIndex>,
    have: impl IntoIterator<Item = &'a FactIndex>,
) -> Vec<String> {
    let mut sources: FxHashMap<&str, (&Calls, Vec<bool>)> = (have.into_iter())
        .map(|FactIndex { about, calls, .. }| (about.file.as_str(), (calls, vec![false; calls.callers.len()])))
        .collect();
    let (mut wanted, mut pending) = (BTreeSet::new(), Vec::new());
    for FactIndex { calls, .. } in tests {
        wanted.extend(calls.files.iter().filter(|file| !sources.contains_key(file.as_str())));
        pending.extend(calls.callers.iter().map(|caller| (calls, caller)));
    }
    while let Some((calls, caller)) = pending.pop() {
        for &callee @ (Callee::One(target) | Callee::AnyIn(target) | Callee::AnyInFile(target)) in &caller.callees {
            let Some(file) = calls.files.get(target.file as usize) else { continue };
            let Some((inner, is_reached)) = sources.get_mut(file.as_str()) else {
                wanted.insert(file);
                continue;
            };
            let reached =
                inner.callers_of(callee).into_iter().filter(|&at| !std::mem::replace(&mut is_reached[at], true));
            pending.extend(reached.map(|at| (*inner, &inner.callers[at])));
        }
    }
    wanted.into_iter().filter(|file| !file.is_empty()).cloned().collect()
}

//! The units of all production files, joined into one graph.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::decisions::{Destination, Failure, Inventory, Unit, UnitKind};
use testaudit_analysis::facts::{FileFacts, SourceFileFacts};
use testaudit_analysis::targets::{Target, Targets};
use testaudit_ir::{NodeKey, Span};

/// A unit, with the facts that hold it.
pub(in crate::coverage) struct Code<'a> {
    pub unit: &'a Unit,
    pub inventory: &'a Inventory,
    pub about: &'a FileFacts,
    /// Its file's position among the source files.
    pub source: usize,
}

#[derive(Default)]
pub(in crate::coverage) struct Graph<'a> {
    pub units: Vec<Code<'a>>,
    /// Each distinct failure of a rejection.
    pub failures: FxHashSet<&'a Failure>,
    files: FxHashMap<&'a str, Range<usize>>,
    methods: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(sources: &'a [SourceFileFacts]) -> Self {
        let mut graph = Graph::default();
        for (source, SourceFileFacts { about, inventory, .. }) in sources.iter().enumerate() {
            let start = graph.units.len();
            for unit in &inventory.units {
                if let UnitKind::Method { name, .. } = &unit.kind {
                    graph.methods.entry(name).or_default().push(graph.units.len());
                }
                graph.failures.extend(unit.decisions.iter().filter_map(|it| Some(&it.rejection()?.failure)));
                graph.units.push(Code { unit, inventory, about, source });
            }
            graph.files.insert(&about.file, start..graph.units.len());
        }
        graph
    }

    /// The units of a file. The first is the file itself.
    pub fn units_in(&self, file: &str) -> Range<usize> {
        self.files.get(file).cloned().unwrap_or_default()
    }

    pub fn unit_at(&self, file: &str, node: NodeKey) -> Option<usize> {
        let range = self.units_in(file);
        self.units[range.clone()].binary_search_by_key(&node, |code| code.unit.node).ok().map(|at| range.start + at)
    }

    pub fn find(&self, targets: &Targets, target: Target) -> Option<usize> {
        self.unit_at(targets.files.get(target.file as usize)?, target.node)
    }

    /// The units that a destination stands for. Code that is no unit stands for its file.
    pub fn resolve(&self, targets: &Targets, destination: &Destination<Target>) -> Vec<usize> {
        let named = |name: &str, fits: &dyn Fn(bool, &[String]) -> bool| {
            let is_meant = |method: &usize| matches!(&self.units[*method].unit.kind, UnitKind::Method { is_getter, classes, .. } if fits(*is_getter, classes));
            self.methods.get(name).into_iter().flatten().copied().filter(is_meant).collect()
        };
        match destination {
            Destination::Runs(target) | Destination::Escapes(target) | Destination::Lent(target) => {
                let file = || self.find(targets, Target { node: NodeKey::default(), ..*target });
                self.find(targets, *target).or_else(file).into_iter().collect()
            }
            Destination::Method(name, base) => {
                named(name, &|_, classes| base.as_ref().is_none_or(|it| classes.contains(it)))
            }
            Destination::Getter(name) => named(name, &|is_getter, _| is_getter),
        }
    }

    /// The functions that a unit surely calls within a part of its text.
    pub fn called_at(&self, caller: usize, part: Span) -> impl Iterator<Item = usize> {
        let Code { unit, inventory, .. } = &self.units[caller];
        let within = unit.leads.iter().filter(move |lead| part.range().contains(&(lead.start as usize)));
        within.filter_map(|lead| self.find(&inventory.targets, lead.to.code()?))
    }

    /// These units, and all that they surely call.
    pub fn called_from(&self, mut pending: Vec<usize>) -> FxHashSet<usize> {
        let mut seen = FxHashSet::from_iter(pending.iter().copied());
        while let Some(Code { unit, inventory, .. }) = pending.pop().map(|position| &self.units[position]) {
            let called = unit.leads.iter().filter_map(|lead| self.find(&inventory.targets, lead.to.code()?));
            pending.extend(called.filter(|other| self.units[*other].unit.is_function() && seen.insert(*other)));
        }
        seen
    }

    /// These units, the functions that are written in them, and the private ones that any of those call.
    pub fn own_code(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut pending, mut seen) = (Vec::from_iter(starts), FxHashSet::default());
        while let Some(position) = pending.pop() {
            let Code { unit, inventory, .. } = &self.units[position];
            if !seen.insert(position) {
                continue;
            }
            for lead in &unit.leads {
                let Some(target) = lead.to.code() else { continue };
                let is_called = matches!(lead.to, Destination::Runs(_));
                let is_own = |other: &usize| {
                    let other = self.units[*other].unit;
                    other.is_private && is_called
                        || other.outer == Some(unit.node) && other.place.file == unit.place.file
                };
                pending.extend(self.find(&inventory.targets, target).filter(is_own));
            }
        }
        let mut own = Vec::from_iter(seen);
        own.sort_unstable();
        own
    }
}

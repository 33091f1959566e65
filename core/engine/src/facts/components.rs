//! The groups of files that are judged apart from each other, and those among them that a selection needs.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::index;

use super::{EncodedFacts, Facts};

/// No verdict rests on the facts of two components.
#[derive(Default)]
pub(crate) struct Component {
    /// Positions in [`Facts::tests`], in order.
    pub tests: Vec<usize>,
    /// Positions in [`Facts::sources`], in order.
    pub sources: Vec<usize>,
}

impl Component {
    pub fn members<'f>(&self, facts: &'f Facts) -> impl Iterator<Item = &'f EncodedFacts> {
        let tests = self.tests.iter().map(|&test| &*facts.tests[test]);
        tests.chain(self.sources.iter().map(|&source| &*facts.sources[source]))
    }
}

pub(crate) struct Components<'f> {
    pub facts: &'f Facts,
    pub judged: Vec<Component>,
    left_out: Vec<Component>,
}

impl<'f> Components<'f> {
    pub fn of(facts: &'f Facts) -> Components<'f> {
        let indexes: Vec<_> = facts.files().map(|encoded| &encoded.index).collect();
        let (mut judged, mut positions) = (Vec::new(), FxHashMap::default());
        for (member, first) in index::components(&indexes).into_iter().enumerate() {
            let position = *positions.entry(first).or_insert(judged.len());
            judged.resize_with(positions.len(), Component::default);
            match member.checked_sub(facts.tests.len()) {
                None => judged[position].tests.push(member),
                Some(source) => judged[position].sources.push(source),
            }
        }
        Components { facts, judged, left_out: Vec::new() }
    }

    /// Leaves out each component with no `wanted` file. A file that one side of a change judges is judged by all
    /// sides, or its findings would seem to have moved.
    pub fn narrow(sides: &mut [&mut Components<'f>], mut wanted: FxHashSet<&'f str>) {
        sides.iter_mut().for_each(|side| side.left_out.append(&mut side.judged));
        while sides.iter_mut().map(|side| side.take_in(&mut wanted)).sum::<usize>() > 0 {}
    }

    /// Adds the components that hold a wanted file, wants their other files too, and counts them.
    fn take_in(&mut self, wanted: &mut FxHashSet<&'f str>) -> usize {
        let (facts, before) = (self.facts, self.judged.len());
        let is_wanted =
            |component: &mut Component| component.members(facts).any(|encoded| wanted.contains(encoded.file()));
        self.judged.extend(self.left_out.extract_if(.., is_wanted));
        wanted.extend(
            self.judged[before..].iter().flat_map(|component| component.members(facts)).map(EncodedFacts::file),
        );
        self.judged.len() - before
    }

    pub fn judged_files(&self) -> impl Iterator<Item = &'f EncodedFacts> {
        self.judged.iter().flat_map(|component| component.members(self.facts))
    }

    /// The files in which a finding would stand that was not looked for.
    pub fn unjudged_files(&self) -> FxHashSet<&'f str> {
        let members = self.left_out.iter().flat_map(|component| component.members(self.facts));
        members.flat_map(|encoded| encoded.index.files()).collect()
    }
}

//! The small part of a file's facts that says which other files they need, and which they bear on.
//!
//! Indexes alone decide what is linked and what is judged together, so the facts can stay encoded until then.

mod calls;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::mix_text;

pub use self::calls::wanted_sources;
use self::calls::{Calls, Names};
use crate::comparison::Export;
use crate::facts::{FileFacts, SourceFileFacts, TestFileFacts};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FactIndex {
    pub about: FileFacts,
    pub has_tests: bool,
    pub has_contracts: bool,
    pub(crate) calls: Calls,
    pub(crate) names: Names,
    /// The further files in which a result may point at a place.
    places: Vec<String>,
    grouping: GroupingKeys,
    exports: Vec<Export>,
    /// What each of its runs shares with identical ones, and a hash of the file that declares the test.
    twin_keys: Vec<(u64, u64)>,
}

/// A redundancy rule pairs two tests of a project only if a key of one is a key or an answer of the other. The rules
/// say what those are.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct GroupingKeys {
    pub keys: Vec<u64>,
    pub answers: Vec<u64>,
}

impl FactIndex {
    pub fn of_test_file(facts: &TestFileFacts, grouping: GroupingKeys) -> FactIndex {
        let of_runs = facts.runs.iter().flat_map(|run| run.comparison.files().chain([run.place.file.as_str()]));
        FactIndex {
            about: facts.about.clone(),
            has_tests: !facts.runs.is_empty(),
            has_contracts: false,
            calls: facts.coverage.calls(),
            names: facts.coverage.names(),
            places: others(&facts.about, of_runs.chain(facts.coverage.files())),
            grouping: GroupingKeys {
                keys: distinct(grouping.keys.into_iter()),
                answers: distinct(grouping.answers.into_iter()),
            },
            twin_keys: distinct(
                facts.runs.iter().filter_map(|run| Some((run.comparison.twin_key()?, mix_text(0, &run.place.file)))),
            ),
            exports: distinct(facts.runs.iter().flat_map(|run| run.comparison.exports())),
        }
    }

    pub fn of_source_file(facts: &SourceFileFacts) -> FactIndex {
        let SourceFileFacts { about, contracts, inventory, unread } = facts;
        let led_to = inventory.targets.files.iter().map(String::as_str);
        let (calls, names, places) = match unread {
            Some(tests) => (tests.calls(), tests.names(), others(about, tests.files())),
            None => {
                (contracts.calls(), contracts.names().with(inventory), others(about, contracts.files().chain(led_to)))
            }
        };
        let has_contracts = !contracts.summaries.is_empty();
        FactIndex { about: about.clone(), has_contracts, calls, names, places, ..FactIndex::default() }
    }

    /// Its own file, and each file that its facts call or point into.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        [&self.about.file].into_iter().chain(&self.places).chain(self.calls.files()).map(String::as_str)
    }
}

/// For each test file of one project, the sorted keys of its tests that have a twin in another file.
///
/// The proof for twins takes all the code that they may reach, so a file asks for it only where it finds twins itself.
/// A file with any key here must be linked again.
pub fn twins_in_other_files(indexes: &[&FactIndex]) -> Vec<Vec<u64>> {
    let mut homes = FxHashMap::default();
    let all = indexes.iter().flat_map(|index| &index.twin_keys);
    let spread: FxHashSet<_> =
        all.filter(|(key, home)| *homes.entry(key).or_insert(home) != home).map(|(key, _)| key).collect();
    let of_file =
        |index: &&FactIndex| distinct(index.twin_keys.iter().map(|(key, _)| *key).filter(|key| spread.contains(key)));
    indexes.iter().map(of_file).collect()
}

fn distinct<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<K> {
    let mut keys: Vec<K> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn others<'a>(about: &FileFacts, files: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    files.filter(|file| *file != about.file && seen.insert(*file)).map(str::to_owned).collect()
}

/// Sorts files into components: no verdict rests on the facts of two of them. Gives the component of each index, as the
/// position of its first member.
pub fn components(indexes: &[&FactIndex]) -> Vec<usize> {
    let mut components = Sets::new(indexes.len());
    components.join_equal(each(indexes, |index| index.files().filter(|file| !file.is_empty())));
    let projects = by_project(indexes);
    for members in &projects {
        let holders = components
            .join_equal(members.iter().flat_map(|&at| indexes[at].grouping.keys.iter().map(move |&key| (at, key))));
        for &at in members {
            indexes[at]
                .grouping
                .answers
                .iter()
                .filter_map(|answer| holders.get(answer))
                .for_each(|&holder| components.join(at, holder));
        }
        // Whether a copy is the only test of an export depends on every test of the same definition.
        let exports = || members.iter().flat_map(|&at| indexes[at].exports.iter().map(move |export| (at, export)));
        let several = Export::with_rivals(exports().map(|(_, export)| export));
        components
            .join_equal(exports().map(|(at, export)| (at, export.definition)).filter(|(_, key)| several.contains(key)));
    }

    // A call by name alone may reach any project that is connected to the caller's, and no other.
    let mut families = components.clone();
    for members in &projects {
        members.iter().for_each(|&at| families.join(at, members[0]));
    }
    let families = families.into_firsts();
    let in_family = |(position, name): (usize, &u64)| (position, (families[position], *name));
    let called = || each(indexes, |index| index.names.called.iter()).map(in_family);
    let declared = || each(indexes, |index| index.names.declared.iter()).map(in_family);
    let known: FxHashSet<_> = declared().map(|(_, name)| name).collect();
    let met: FxHashSet<_> = called().map(|(_, name)| name).filter(|name| known.contains(name)).collect();
    components.join_equal(called().chain(declared()).filter(|(_, name)| met.contains(name)));
    components.into_firsts()
}

fn by_project(indexes: &[&FactIndex]) -> Vec<Vec<usize>> {
    let mut projects: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, FactIndex { about, .. }) in indexes.iter().enumerate() {
        projects.entry((&about.frontend, &about.project)).or_default().push(position);
    }
    projects.into_values().collect()
}

/// Each item of each index, with the index's position.
fn each<'a, I: Iterator>(
    indexes: &[&'a FactIndex],
    items: impl Fn(&'a FactIndex) -> I,
) -> impl Iterator<Item = (usize, I::Item)> {
    indexes.iter().enumerate().flat_map(move |(position, index)| items(index).map(move |item| (position, item)))
}

/// Disjoint sets of positions. Each position holds an earlier member of its set, or itself.
#[derive(Clone)]
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    fn first(&mut self, mut position: usize) -> usize {
        while self.0[position] != position {
            self.0[position] = self.0[self.0[position]];
            position = self.0[position];
        }
        position
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Joins the positions that have equal keys, and gives one position for each key.
    fn join_equal<K: Eq + std::hash::Hash>(&mut self, keyed: impl Iterator<Item = (usize, K)>) -> FxHashMap<K, usize> {
        let mut holders = FxHashMap::default();
        keyed.for_each(|(position, key)| self.join(position, *holders.entry(key).or_insert(position)));
        holders
    }

    fn into_firsts(mut self) -> Vec<usize> {
        (0..self.0.len()).map(|position| self.first(position)).collect()
    }
}

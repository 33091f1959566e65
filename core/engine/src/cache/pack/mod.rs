//! The cached facts of one project, with the answers that they rest on.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::link::Lookup;

/// The versions of one file's facts that are kept, so that a few branches and work trees stay cached side by side.
const MAX_VERSIONS: usize = 4;

/// Facts that no longer hold outlive this many rewrites, since they may still hold in another work tree.
const MAX_AGE: u8 = 16;

/// What the snapshot at hand says to lookups.
pub trait Answers: Sync {
    /// A digest that stays the same only if the answer does. It takes no parsing.
    fn quick(&self, lookup: &Lookup) -> Digest;

    /// For a [`Lookup::Nodes`], the digest of just those nodes, which outlasts most edits to their file.
    fn exact(&self, lookup: &Lookup) -> Option<Digest>;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Answer {
    quick: Digest,
    exact: Option<Digest>,
}

/// Facts to store, under a key that is unique in the project.
pub struct Entry {
    pub key: String,
    pub lookups: Vec<Arc<Lookup>>,
    pub facts: Bytes,
}

/// Encoded as the facts end to end, then the index, then the length of the facts.
#[derive(Default)]
pub struct Pack {
    index: Index,
    bytes: Bytes,
    /// The entries whose every lookup still gets the same answer.
    holding: FxHashMap<String, usize>,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    answers: Vec<(Arc<Lookup>, Answer)>,
    entries: Vec<Stored>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    key: String,
    /// The rewrites since it was last valid.
    age: u8,
    /// Positions in [`Index::answers`].
    answers: Vec<u32>,
    facts: Range<usize>,
}

impl Index {
    /// The positions of the entry's lookups whose quick answer is another `now`.
    fn outdated(&self, entry: &Stored, now: &[Digest]) -> impl Iterator<Item = usize> {
        entry.answers.iter().map(|&at| at as usize).filter(|&at| self.answers[at].1.quick != now[at])
    }
}

impl Pack {
    /// Asks each distinct lookup once, however many files depend on it.
    pub fn decode(bytes: Bytes, answers: &dyn Answers) -> Option<Pack> {
        let (body, length) = bytes.split_last_chunk()?;
        let index: Index =
            postcard::from_bytes(body.get(usize::try_from(u64::from_le_bytes(*length)).ok()?..)?).ok()?;
        let is_whole = |entry: &Stored| {
            body.get(entry.facts.clone()).is_some()
                && entry.answers.iter().all(|&at| (at as usize) < index.answers.len())
        };
        if !index.entries.iter().all(is_whole) {
            return None;
        }
        let mut pack = Pack { index, bytes, holding: FxHashMap::default() };
        let now: Vec<Digest> = pack.index.answers.par_iter().map(|(lookup, _)| answers.quick(lookup)).collect();
        pack.find_holding(&now);
        pack.renew_answers(&now, answers);
        pack.find_holding(&now);
        Some(pack)
    }

    /// For each key that has none yet, takes the first entry whose lookups all have the quick answers of `now`.
    fn find_holding(&mut self, now: &[Digest]) {
        for (position, entry) in self.index.entries.iter().enumerate() {
            if !self.holding.contains_key(&entry.key) && self.index.outdated(entry, now).next().is_none() {
                self.holding.insert(entry.key.clone(), position);
            }
        }
    }

    /// Brings up to date each lookup whose file has changed, but not in the nodes that it read. That takes parsing the
    /// file, so it is done only where it may save an entry.
    fn renew_answers(&mut self, now: &[Digest], answers: &dyn Answers) {
        let index = &self.index;
        let may_hold = |entry: &&Stored| {
            !self.holding.contains_key(&entry.key)
                && index.outdated(entry, now).all(|at| index.answers[at].1.exact.is_some())
        };
        let doubtful: FxHashSet<usize> =
            index.entries.iter().filter(may_hold).flat_map(|entry| index.outdated(entry, now)).collect();
        let is_same = |&at: &usize| answers.exact(&index.answers[at].0) == index.answers[at].1.exact;
        let same: Vec<usize> = doubtful.into_par_iter().filter(is_same).collect();
        same.into_iter().for_each(|at| self.index.answers[at].1.quick = now[at]);
    }

    /// What it was decoded from.
    pub fn bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    /// Every lookup in the pack.
    pub fn lookups(&self) -> impl Iterator<Item = &Arc<Lookup>> {
        self.index.answers.iter().map(|(lookup, _)| lookup)
    }

    /// Facts that still hold, with their lookups as positions in [`Pack::lookups`].
    pub fn get(&self, key: &str) -> Option<(Bytes, &[u32])> {
        let entry = &self.index.entries[*self.holding.get(key)?];
        Some((self.bytes.slice(entry.facts.clone()), &entry.answers))
    }

    /// This pack with `fresh` added and its oldest entries dropped.
    pub fn encode_with<'p>(&'p self, fresh: Vec<Entry>, answers: &dyn Answers) -> Option<Vec<u8>> {
        let mut writer = Writer::default();
        writer.bytes.reserve(self.bytes.len() + fresh.iter().map(|entry| entry.facts.len()).sum::<usize>());
        // Lookups are interned, so their addresses tell them apart without hashing their text.
        let mut positions = FxHashMap::default();
        let answer = |lookup: &Lookup| Answer { quick: answers.quick(lookup), exact: answers.exact(lookup) };
        for entry in fresh {
            let mut position = |lookup: &Arc<Lookup>| {
                *positions.entry(Arc::as_ptr(lookup)).or_insert_with(|| writer.answer(lookup, answer(lookup)))
            };
            let answers = entry.lookups.iter().map(&mut position).collect();
            writer.add(entry.key, 0, answers, &entry.facts);
        }
        let age = |(position, entry): (usize, &'p Stored)| {
            let holds = self.holding.get(&entry.key) == Some(&position);
            (if holds { 0 } else { entry.age.saturating_add(1) }, entry)
        };
        let mut by_age: Vec<_> = self.index.entries.iter().enumerate().map(age).collect();
        by_age.sort_by_key(|(age, _)| *age);
        let mut moved = vec![None; self.index.answers.len()];
        for (age, entry) in by_age {
            if age <= MAX_AGE && writer.versions.get(&entry.key).is_none_or(|&versions| versions < MAX_VERSIONS) {
                let answers = entry.answers.iter().map(|&old| {
                    let (lookup, then) = &self.index.answers[old as usize];
                    *moved[old as usize].get_or_insert_with(|| writer.answer(lookup, *then))
                });
                let answers = answers.collect();
                writer.add(entry.key.clone(), age, answers, &self.bytes[entry.facts.clone()]);
            }
        }
        let length = writer.bytes.len() as u64;
        let mut bytes = postcard::to_extend(&writer.index, writer.bytes).ok()?;
        bytes.extend(length.to_le_bytes());
        Some(bytes)
    }
}

#[derive(Default)]
struct Writer {
    index: Index,
    bytes: Vec<u8>,
    positions: FxHashMap<(Arc<Lookup>, Answer), u32>,
    /// How many entries each key has.
    versions: FxHashMap<String, usize>,
}

impl Writer {
    fn answer(&mut self, lookup: &Arc<Lookup>, answer: Answer) -> u32 {
        *self.positions.entry((Arc::clone(lookup), answer)).or_insert_with_key(|pair| {
            self.index.answers.push(pair.clone());
            self.index.answers.len() as u32 - 1
        })
    }

    fn add(&mut self, key: String, age: u8, answers: Vec<u32>, facts: &[u8]) {
        *self.versions.entry(key.clone()).or_default() += 1;
        let start = self.bytes.len();
        self.bytes.extend_from_slice(facts);
        self.index.entries.push(Stored { key, age, answers, facts: start..self.bytes.len() });
    }
}

#[cfg(test)]
mod tests;

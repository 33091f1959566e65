//! The cached facts of one project, with the answers that they rest on.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::link::Lookup;

/// Facts that no longer hold outlive this many rewrites, so that a branch and its base both stay cached.
const REWRITES_KEPT: u8 = 3;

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
    answers: Vec<(Arc<Lookup>, Digest)>,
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

impl Pack {
    /// Asks each distinct lookup once, however many files depend on it.
    pub fn decode(bytes: Bytes, answer: &(dyn Fn(&Lookup) -> Digest + Sync)) -> Option<Pack> {
        let (body, length) = bytes.split_last_chunk()?;
        let index: Index =
            postcard::from_bytes(body.get(usize::try_from(u64::from_le_bytes(*length)).ok()?..)?).ok()?;
        let same: Vec<bool> = index.answers.par_iter().map(|(lookup, then)| answer(lookup) == *then).collect();
        let mut holding = FxHashMap::default();
        for (position, entry) in index.entries.iter().enumerate() {
            body.get(entry.facts.clone())?;
            if entry.answers.iter().try_fold(true, |all, &answer| Some(all & same.get(answer as usize)?))? {
                holding.insert(entry.key.clone(), position);
            }
        }
        Some(Pack { index, bytes, holding })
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
    pub fn encode_with(&self, fresh: Vec<Entry>, answer: &(dyn Fn(&Lookup) -> Digest + Sync)) -> Option<Vec<u8>> {
        let mut writer = Writer::default();
        writer.bytes.reserve(self.bytes.len() + fresh.iter().map(|entry| entry.facts.len()).sum::<usize>());
        // Lookups are interned, so their addresses tell them apart without hashing their text.
        let mut positions = FxHashMap::default();
        for entry in fresh {
            let mut position = |lookup: &Arc<Lookup>| {
                *positions.entry(Arc::as_ptr(lookup)).or_insert_with(|| writer.answer(lookup, answer(lookup)))
            };
            let answers = entry.lookups.iter().map(&mut position).collect();
            writer.add(entry.key, 0, answers, &entry.facts);
        }
        let mut moved = vec![None; self.index.answers.len()];
        for (position, entry) in self.index.entries.iter().enumerate() {
            let age = if self.holding.get(&entry.key) == Some(&position) { 0 } else { entry.age.saturating_add(1) };
            if age <= REWRITES_KEPT {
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
    positions: FxHashMap<(Arc<Lookup>, Digest), u32>,
}

impl Writer {
    fn answer(&mut self, lookup: &Arc<Lookup>, answer: Digest) -> u32 {
        *self.positions.entry((Arc::clone(lookup), answer)).or_insert_with_key(|pair| {
            self.index.answers.push(pair.clone());
            self.index.answers.len() as u32 - 1
        })
    }

    fn add(&mut self, key: String, age: u8, answers: Vec<u32>, facts: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(facts);
        self.index.entries.push(Stored { key, age, answers, facts: start..self.bytes.len() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stores facts of version `version` of one file, in a world where that file has that version.
    fn store(bytes: Vec<u8>, version: u8) -> Vec<u8> {
        let answer = |_: &Lookup| Digest::of(&[version]);
        let lookups = vec![Arc::new(Lookup::Content("a".to_owned()))];
        let entry = Entry { key: "a".to_owned(), lookups, facts: vec![version].into() };
        Pack::decode(bytes.into(), &answer).unwrap_or_default().encode_with(vec![entry], &answer).unwrap()
    }

    fn load(bytes: &[u8], version: u8) -> Option<Vec<u8>> {
        Pack::decode(bytes.to_vec().into(), &|_| Digest::of(&[version]))?.get("a").map(|(facts, _)| facts.to_vec())
    }

    #[test]
    fn recent_versions_hold_side_by_side_and_older_ones_are_dropped() {
        let bytes = (1..=5).fold(Vec::new(), store);
        let loaded: Vec<_> = (1..=6).map(|version| load(&bytes, version)).collect();
        assert_eq!(loaded, [None, Some(vec![2]), Some(vec![3]), Some(vec![4]), Some(vec![5]), None]);
    }

    #[test]
    fn a_truncated_pack_is_a_miss() {
        let bytes = store(Vec::new(), 1);
        assert!((0..bytes.len()).all(|length| load(&bytes[..length], 1).is_none()));
    }
}

//! A sparse checkout. What it keeps off the disk is read from git, so that no evidence and no change is lost.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use testaudit_ir::path;

use super::Snapshot;
use crate::git::Stored;

impl Snapshot {
    fn left_out(&self) -> impl Iterator<Item = (&str, &Stored)> {
        self.listed.index.iter().flat_map(|index| index.left_out_below(""))
    }

    pub fn is_sparse(&self) -> bool {
        self.left_out().next().is_some()
    }

    /// The fewest paths that hold every source file of `selected` that is on disk, and none that is not.
    /// Where there is no such file, it is `selected` itself.
    pub fn checked_out<'a>(&'a self, selected: &'a str, is_source: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let left_out = self.left_out().map(|(file, _)| file).filter(|file| is_source(file));
        let avoided: FxHashSet<&str> = left_out.flat_map(with_ancestors).collect();
        if !avoided.contains(selected) {
            return vec![selected];
        }
        let sources = self.listed.files.below(selected).iter().filter(|file| is_source(file));
        let paths: BTreeSet<&str> = sources.filter_map(|file| outermost(file, &avoided)).collect();
        if paths.is_empty() { vec![selected] } else { paths.into_iter().collect() }
    }

    /// The outermost paths of which nothing is on disk, and in which a partial clone lacks a file that `matters`.
    pub fn unfetched(&self, matters: impl Fn(&str) -> bool) -> BTreeSet<&str> {
        let Some(index) = self.listed.index.as_ref().filter(|_| self.is_sparse()) else { return BTreeSet::new() };
        let on_disk = self.listed.files.paths().iter().filter(|file| index.left_out(file).is_none());
        let avoided: FxHashSet<&str> = on_disk.flat_map(|file| path::ancestors(file)).chain([""]).collect();
        let lacking = self.left_out().filter(|(file, stored)| match stored {
            Stored::UnfetchedFolder => true,
            Stored::Unfetched(_) => self.listed.files.id(file).is_some() && matters(file),
            Stored::File(_) | Stored::Link(_) => false,
        });
        lacking.filter_map(|(file, _)| outermost(file, &avoided)).collect()
    }
}

fn with_ancestors(file: &str) -> impl Iterator<Item = &str> {
    [file].into_iter().chain(path::ancestors(file))
}

fn outermost<'a>(file: &'a str, avoided: &FxHashSet<&str>) -> Option<&'a str> {
    with_ancestors(file).take_while(|path| !avoided.contains(path)).last()
}

//! The files that an audit can see.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::link::Frontend;
use crate::path;
use crate::tree::{FileId, Ir};

/// The one source of bytes: a work tree, a git tree, or a test's fixture. An error is the cause in words.
pub trait Source: Sync {
    fn files(&self) -> &Files;

    /// The file's decoded text, with `\n` line ends.
    fn text(&self, file: FileId) -> Result<Arc<str>, String>;

    fn ir(&self, file: FileId, frontend: &dyn Frontend) -> Result<Ir, String> {
        frontend.lower(self.files().path(file), &self.text(file)?)
    }
}

/// Every path of a snapshot, sorted.
#[derive(Default)]
pub struct Files {
    paths: Vec<String>,
    by_name: OnceLock<FxHashMap<String, Vec<FileId>>>,
}

impl Files {
    pub fn new(mut paths: Vec<String>) -> Files {
        paths.sort_unstable();
        paths.dedup();
        Files { paths, by_name: OnceLock::new() }
    }

    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file.0 as usize]
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.paths.binary_search_by(|known| known.as_str().cmp(path)).ok().map(|index| FileId(index as u32))
    }

    /// The files at any depth below `folder`.
    pub fn below(&self, folder: &str) -> &[String] {
        if folder.is_empty() {
            return &self.paths;
        }
        let prefix = format!("{folder}/");
        let rest = &self.paths[self.paths.partition_point(|path| *path < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(&prefix))]
    }

    /// The files directly in `folder`.
    pub fn within<'a>(&'a self, folder: &str) -> Vec<&'a str> {
        self.below(folder).iter().map(String::as_str).filter(|path| path::folder(path).len() == folder.len()).collect()
    }

    /// The files, in any folder, whose name is `name`.
    pub fn named(&self, name: &str) -> Vec<&str> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: FxHashMap<String, Vec<FileId>> = FxHashMap::default();
            for (path, index) in self.paths.iter().zip(0..) {
                by_name.entry(path::file_name(path).to_owned()).or_default().push(FileId(index));
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().map(|&file| self.path(file)).collect()
    }
}

/// A snapshot of texts held in memory.
pub struct InMemory {
    files: Files,
    texts: Vec<Arc<str>>,
}

impl InMemory {
    /// From (path, text) pairs.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> InMemory {
        let sorted: std::collections::BTreeMap<&str, &str> = files.into_iter().collect();
        let files = Files::new(sorted.keys().map(|&path| path.to_owned()).collect());
        InMemory { files, texts: sorted.into_values().map(Arc::from).collect() }
    }
}

impl Source for InMemory {
    fn files(&self) -> &Files {
        &self.files
    }

    fn text(&self, file: FileId) -> Result<Arc<str>, String> {
        Ok(Arc::clone(&self.texts[file.0 as usize]))
    }
}

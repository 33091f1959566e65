//! The one source of bytes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;
use testaudit_core::ir::FileId;
use testaudit_core::link::{Files, Source};

/// The files of a work tree or a commit. A clone is cheap.
#[derive(Clone)]
pub(crate) struct Snapshot {
    root: PathBuf,
    files: Arc<Files>,
    replaced: FxHashMap<FileId, Arc<str>>,
}

impl Snapshot {
    pub fn of_work_tree(root: &Path) -> Result<Snapshot> {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).parents(false).require_git(false);
        walk.filter_entry(|entry| ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name));
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()));
        Ok(Snapshot {
            root: root.to_owned(),
            files: Arc::new(Files::new(paths.collect())),
            replaced: FxHashMap::default(),
        })
    }

    /// The decoded text of a file, with `\n` line ends, or the cause of a failure.
    pub fn read(&self, path: &str) -> Result<Arc<str>, String> {
        self.text(self.files.id(path).ok_or("there is no such file")?)
    }

    /// This snapshot with other texts in some of its files, given as (path, text).
    pub fn replacing<'a>(&self, texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Snapshot {
        let mut snapshot = self.clone();
        snapshot
            .replaced
            .extend(texts.into_iter().filter_map(|(path, text)| Some((self.files.id(path)?, text.into()))));
        snapshot
    }
}

impl Source for Snapshot {
    fn files(&self) -> &Files {
        &self.files
    }

    fn text(&self, file: FileId) -> Result<Arc<str>, String> {
        if let Some(text) = self.replaced.get(&file) {
            return Ok(Arc::clone(text));
        }
        let bytes = std::fs::read(self.root.join(self.files.path(file))).map_err(|error| error.to_string())?;
        Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").into())
    }
}

//! The one source of bytes: a work tree or a commit.

mod changes;
mod commit;
mod decode;
mod ignore_rules;
mod sparse;
mod vendored;
mod walk;
mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use gix::ObjectId;
use rustc_hash::FxHashMap;
use testaudit_engine::host;
use testaudit_engine::settings::Settings;
use testaudit_ir::hash::Digest;
use testaudit_ir::link::{Files, Source};
use testaudit_ir::{Diagnostic, FileId};

use self::commit::{Commit, Folder};
pub(crate) use self::decode::{decode, encode_like};
use self::walk::Listing;
use self::work_tree::WorkTree;
pub(crate) use self::work_tree::read_file;
use crate::git::{Index, Repository, Stored};

const NOT_NAMEABLE: &str = "its path is not UTF-8; rename it";
const UNFETCHED: &str = "a sparse checkout leaves it out, and this partial clone has not fetched it";

/// A clone is cheap.
#[derive(Clone)]
pub(crate) struct Snapshot {
    listed: Arc<Listed>,
    replaced: FxHashMap<FileId, Arc<str>>,
}

struct Listed {
    root: PathBuf,
    repository: Option<Arc<Repository>>,
    index: Option<Index>,
    files: Files,
    /// One for each of `files`.
    slots: Vec<Slot>,
    passed_over: Vec<String>,
    /// One for each of `passed_over`.
    passed_over_contents: Vec<Content>,
    diagnostics: Vec<Diagnostic>,
}

struct Slot {
    content: Content,
    /// The id that a file on disk had when it was first read.
    first_id: OnceLock<Option<ObjectId>>,
    was_read: AtomicBool,
    /// Kept from the second read on: most files are read once, and a few are searched again and again.
    text: OnceLock<Arc<str>>,
}

#[derive(PartialEq)]
enum Content {
    OnDisk,
    Blob(ObjectId),
    /// A blob that the repository is known to lack.
    Unfetched(ObjectId),
    /// A symbolic link to this file of the snapshot.
    Link(String),
    Unreadable(&'static str),
}

impl Snapshot {
    pub fn of_work_tree(root: &Path, repository: Option<(&Arc<Repository>, Index)>, settings: &Settings) -> Snapshot {
        let (repository, index) = repository.unzip();
        let tree = WorkTree { root, index: index.as_ref() };
        let mut listing = walk::walk(&tree, tree.top(repository.map(Arc::as_ref)), settings);
        if let Some(cause) = index.as_ref().and_then(|index| index.failure.as_ref()) {
            let message =
                format!("git's index cannot be read ({cause}), so tracked files may be missed; check `git status`");
            listing.diagnostics.push(Diagnostic::incomplete(".", None, "unreadable", message));
        }
        Snapshot::new(root, repository, index, listing)
    }

    pub fn of_commit(repository: &Arc<Repository>, commit: ObjectId, settings: &Settings) -> Result<Snapshot> {
        Ok(Snapshot::new(Path::new(""), Some(repository), None, Snapshot::list(repository, commit, settings)?))
    }

    /// A commit to compare `self` with. A file that is not fetched for `self` is not read there either.
    pub fn of_base(&self, repository: &Arc<Repository>, commit: ObjectId, settings: &Settings) -> Result<Snapshot> {
        let mut listing = Snapshot::list(repository, commit, settings)?;
        if let Some(index) = &self.listed.index {
            for (path, content) in listing.files.iter_mut().chain(&mut listing.passed_over) {
                if let (Content::Blob(id), Some(Stored::Unfetched(_))) = (&*content, index.left_out(path)) {
                    *content = Content::Unfetched(*id);
                }
            }
        }
        Ok(Snapshot::new(Path::new(""), Some(repository), None, listing))
    }

    fn list(repository: &Repository, commit: ObjectId, settings: &Settings) -> Result<Listing> {
        let tree = repository.root_tree(commit)?;
        let listing = tree.map(|id| walk::walk(&Commit(repository), Folder::Tree { id, nameable: true }, settings));
        repository.check_reads()?;
        Ok(listing.unwrap_or_default())
    }

    fn new(root: &Path, repository: Option<&Arc<Repository>>, index: Option<Index>, listing: Listing) -> Snapshot {
        let slot = |content| Slot { content, first_id: OnceLock::new(), was_read: false.into(), text: OnceLock::new() };
        let (paths, slots) = listing.files.into_iter().map(|(path, content)| (path, slot(content))).unzip();
        let (root, repository, diagnostics) = (root.to_owned(), repository.cloned(), listing.diagnostics);
        let (passed_over, passed_over_contents) = listing.passed_over.into_iter().unzip();
        let files = Files::new(paths);
        let listed = Listed { root, repository, index, files, slots, passed_over, passed_over_contents, diagnostics };
        Snapshot { listed: Arc::new(listed), replaced: FxHashMap::default() }
    }

    /// This snapshot with other texts in some of its files, given as (path, text).
    pub fn replacing<'a>(&self, texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Snapshot {
        let mut snapshot = self.clone();
        let known = texts.into_iter().filter_map(|(path, text)| Some((self.listed.files.id(path)?, text.into())));
        snapshot.replaced.extend(known);
        snapshot
    }

    /// Whether git tracks this file, or any file in this folder, in the work tree.
    pub fn tracks(&self, path: &str) -> bool {
        self.listed.index.as_ref().is_some_and(|index| index.tracks(path))
    }

    /// The id that git gives the file's bytes, so that work trees and commits share a cache.
    /// `None` if it cannot be read.
    pub fn content_id(&self, file: FileId) -> Option<ObjectId> {
        let file = self.target(file);
        if let Some(text) = self.replaced.get(&file) {
            return self.hash(text.as_bytes());
        }
        match &self.listed.slots[file.0 as usize] {
            Slot { content: Content::Blob(id), .. } => Some(*id),
            Slot { first_id, .. } => *first_id.get_or_init(|| self.hash(&self.bytes(file).ok()?)),
        }
    }

    /// The file as it is stored. Unlike its text, this is not checked against earlier reads.
    pub fn bytes(&self, file: FileId) -> Result<Vec<u8>, String> {
        let file = self.target(file);
        self.load(self.listed.files.path(file), self.content(file))
    }

    fn load(&self, path: &str, content: &Content) -> Result<Vec<u8>, String> {
        match (content, &self.listed.repository) {
            (Content::OnDisk, _) => read_file(&self.listed.root.join(path)),
            (Content::Blob(id), Some(repository)) => repository.blob(*id, path),
            (Content::Unfetched(_), _) => Err(UNFETCHED.to_owned()),
            (Content::Unreadable(cause), _) => Err((*cause).to_owned()),
            _ => Err("there is no such file".to_owned()),
        }
    }

    fn content(&self, file: FileId) -> &Content {
        &self.listed.slots[file.0 as usize].content
    }

    fn target(&self, file: FileId) -> FileId {
        let Content::Link(target) = self.content(file) else { return file };
        self.listed.files.id(target).unwrap_or(file)
    }

    fn hash(&self, bytes: &[u8]) -> Option<ObjectId> {
        let kind = self.listed.repository.as_ref().map_or(gix::hash::Kind::Sha1, |repository| repository.hash_kind());
        gix::objs::compute_hash(kind, gix::objs::Kind::Blob, bytes).ok()
    }
}

impl host::Snapshot for Snapshot {
    fn peek(&self, path: &str) -> Option<String> {
        let bytes = self.bytes(self.listed.files.id(path)?).ok()?;
        Some(decode(&bytes).ok()?.into_owned())
    }

    fn content_digest(&self, file: FileId) -> Result<Digest, String> {
        self.content_id(file)
            .map(|id| Digest::of(id.as_bytes()))
            .ok_or_else(|| self.bytes(file).err().unwrap_or_default())
    }

    fn always_fails_with(&self, file: FileId, cause: &str) -> bool {
        let is_no_text = |bytes: Vec<u8>| decode(&bytes).is_err_and(|again| again == cause);
        self.content_id(file).is_none() || self.bytes(file).is_ok_and(is_no_text)
    }

    /// Those that git tracks. Outside git, those that no `.gitignore` ignores.
    fn passed_over(&self) -> &[String] {
        &self.listed.passed_over
    }

    fn read_passed_over(&self, path: &str) -> Result<Arc<str>, String> {
        let found = self.listed.passed_over.binary_search_by(|other| other.as_str().cmp(path));
        let content = &self.listed.passed_over_contents[found.map_err(|_| "there is no such file")?];
        Ok(decode(&self.load(path, content)?)?.into())
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.listed.diagnostics
    }

    fn link_target(&self, path: &str) -> Option<&str> {
        let Content::Link(target) = self.content(self.listed.files.id(path)?) else { return None };
        Some(target)
    }
}

impl Source for Snapshot {
    fn files(&self) -> &Files {
        &self.listed.files
    }

    fn text(&self, file: FileId) -> Result<Arc<str>, String> {
        let file = self.target(file);
        let slot = &self.listed.slots[file.0 as usize];
        if let Some(text) = self.replaced.get(&file).or(slot.text.get()) {
            return Ok(Arc::clone(text));
        }
        let bytes = self.bytes(file)?;
        // Otherwise facts of one text could be cached under the id of another, and reach any repository that has that.
        let id = self.hash(&bytes);
        match slot.content {
            Content::Blob(stored) if id != Some(stored) => {
                return Err("its object in git is damaged; check `git fsck`".to_owned());
            }
            Content::OnDisk if *slot.first_id.get_or_init(|| id) != id => {
                return Err("it changed during the audit".to_owned());
            }
            _ => {}
        }
        let text: Arc<str> = decode(&bytes)?.into();
        if slot.was_read.swap(true, Ordering::Relaxed) {
            slot.text.get_or_init(|| Arc::clone(&text));
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests;

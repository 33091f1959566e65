//! What the engine needs from the program around it.

mod recognizer;

use std::sync::Arc;

use bytes::Bytes;
use testaudit_ir::hash::Digest;
use testaudit_ir::link::Source;
use testaudit_ir::{Diagnostic, FileId};

pub use self::recognizer::{Collection, DeclaredName, LanguageFamily, Recognizer, RunnerSetting, UnreadFramework};

/// A work tree or a commit. An error is the cause in words.
pub trait Snapshot: Source {
    /// The decoded text of a file, with `\n` line ends.
    fn read(&self, path: &str) -> Result<Arc<str>, String> {
        self.text(self.files().id(path).ok_or("there is no such file")?)
    }

    /// Like [`Snapshot::read`], for a text that is only searched once and so is not worth keeping.
    fn peek(&self, path: &str) -> Option<String>;

    /// A digest of the file's bytes, which is the same in every snapshot that has those bytes.
    fn content_digest(&self, file: FileId) -> Result<Digest, String>;

    /// Whether reading the file fails with this cause for as long as [`Snapshot::content_digest`] stays the same.
    fn always_fails_with(&self, file: FileId, cause: &str) -> bool;

    /// The file that a symbolic link leads to.
    fn link_target(&self, path: &str) -> Option<&str>;

    /// The sorted paths of the files that are left out only because their folder is named like a build's output.
    fn passed_over(&self) -> &[String];

    /// Like [`Snapshot::read`], for one of [`Snapshot::passed_over`].
    fn read_passed_over(&self, path: &str) -> Result<Arc<str>, String>;

    /// What could not be listed.
    fn diagnostics(&self) -> &[Diagnostic];
}

/// Keeps bytes from one run of this build to the next. It may lose any of them at any time.
pub trait Storage: Sync {
    /// What was last written under `name`, if it is whole.
    fn read(&self, name: &[&str]) -> Option<Bytes>;

    fn write(&self, name: &[&str], bytes: &[u8]);
}

/// Is told how far linking has come.
pub trait Progress: Sync {
    /// This many further files must be linked, because no facts of theirs can be reused.
    fn expect(&self, files: usize);

    /// One of those files is linked.
    fn advance(&self, file: &str);
}

/// Makes a panic, or work that never ends, cost one file and not the run.
pub trait Watchdog: Sync {
    /// Calls `work` once, unless the file has been given up. An error is the cause in words.
    fn watch(&self, file: &str, work: &mut dyn FnMut()) -> Result<(), String>;
}

impl dyn Watchdog + '_ {
    /// Does the work on one file, and gives its result.
    pub(crate) fn guard<T>(&self, file: &str, work: impl FnOnce() -> T) -> Result<T, String> {
        let (mut work, mut result) = (Some(work), None);
        self.watch(file, &mut || result = work.take().map(|work| work()))?;
        result.ok_or_else(|| "its analysis was given up".to_owned())
    }
}

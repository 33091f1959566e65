//! Where the engine's cache is stored: a folder outside the audited repository.
//!
//! Invariant: the cache never changes a result. Damage is a miss, and a failure to write is ignored.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use bytes::Bytes;
use testaudit_engine::host::Storage;
use testaudit_ir::hash::{Digest, Hasher};

use crate::arguments::AuditOptions;
use crate::failure::failure;
use crate::snapshot::Snapshot;
use crate::{limits, root};

/// Only this folder is written and pruned, whatever else `--cache-dir` holds.
const FOLDER: &str = "testaudit-facts";

/// They keep the cache out of backups, commits and audits.
const MARKS: [(&str, &str); 2] =
    [("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n"), (".gitignore", "*\n")];

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(crate) struct CacheFolder {
    folder: PathBuf,
    /// The hash of this program.
    build: Digest,
    has_grown: AtomicBool,
}

impl CacheFolder {
    /// `None` where the options turn the cache off, or no folder can be written.
    pub fn open(options: &AuditOptions, root: &Path, snapshot: &Snapshot) -> Result<Option<CacheFolder>> {
        let Some(parent) = options.cache_dir.clone().or_else(user_folder).filter(|_| !options.no_cache) else {
            return Ok(None);
        };
        let folder = parent.join(FOLDER);
        if root::relative(root, &folder).is_ok_and(|inside| snapshot.tracks(&inside)) {
            return Err(failure(
                format!("the cache in {} is committed, so the audited code could forge results", folder.display()),
                "remove it from git, or pass a --cache-dir outside the repository",
            ));
        }
        let mut cache = CacheFolder { folder, build: Digest::default(), has_grown: AtomicBool::new(false) };
        Ok(cache.prepare().map(|build| {
            cache.build = build;
            cache
        }))
    }

    /// Makes the folder, and gives the hash of this program.
    fn prepare(&self) -> Option<Digest> {
        fs::create_dir_all(&self.folder).ok()?;
        for (name, text) in MARKS {
            let _ = File::create_new(self.folder.join(name)).and_then(|mut file| file.write_all(text.as_bytes()));
        }
        let program = std::env::current_exe().ok()?;
        let metadata = fs::metadata(&program).ok()?;
        let stamp = format!("{:?}", (&program, metadata.len(), metadata.modified().ok()?, metadata.created().ok()));
        if let Some(Ok(known)) = self.read(&[&stamp]).as_deref().map(<[u8; 16]>::try_from) {
            return Some(Digest(known));
        }
        let hash = blake3::Hasher::new().update_reader(File::open(&program).ok()?).ok()?.finalize();
        let build = Digest::of(hash.as_bytes());
        self.write(&[&stamp], &build.0);
        Some(build)
    }

    fn path(&self, name: &[&str]) -> PathBuf {
        let mut hasher = Hasher::default();
        let digest = name.iter().fold(hasher.digest(self.build), |hasher, part| hasher.text(part)).finish();
        self.folder.join(digest.to_string())
    }

    /// Keeps the cache within its bounds, if this run added to it.
    pub fn prune(&self) {
        if self.has_grown.swap(false, Ordering::Relaxed) {
            prune(&self.folder, limits::CACHE_BYTES);
        }
    }
}

impl Storage for CacheFolder {
    fn read(&self, name: &[&str]) -> Option<Bytes> {
        let path = self.path(name);
        let mut bytes = fs::read(&path).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(size_of::<Digest>())?);
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        (checksum == Digest::of(&bytes).0).then(|| bytes.into())
    }

    /// Writes by rename, so that concurrent runs and kills leave only whole files.
    fn write(&self, name: &[&str], bytes: &[u8]) {
        let Ok(mut file) = tempfile::NamedTempFile::new_in(&self.folder) else { return };
        if file.write_all(bytes).and_then(|()| file.write_all(&Digest::of(bytes).0)).is_ok() {
            let _ = file.persist(self.path(name));
            self.has_grown.store(true, Ordering::Relaxed);
        }
    }
}

fn prune(folder: &Path, most_bytes: u64) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<(Duration, u64, PathBuf)> = entries
        .filter(|entry| MARKS.iter().all(|(name, _)| entry.file_name() != *name))
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
        })
        .collect();
    files.sort();
    let mut total = 0;
    for (unused_for, bytes, path) in files {
        total += bytes;
        if total > most_bytes || unused_for > KEPT_FOR {
            let _ = fs::remove_file(path);
        }
    }
}

fn user_folder() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || match std::env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(variable("HOME")?.join("Library/Caches")),
        _ => Some(variable("HOME")?.join(".cache")),
    };
    let shared = || variable("XDG_CACHE_HOME").filter(|folder| folder.is_absolute()).or_else(usual);
    variable("TESTAUDIT_CACHE_DIR").or_else(|| Some(shared()?.join("testaudit")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_and_the_stale_are_pruned() {
        let folder = tempfile::tempdir().unwrap();
        let left = |most_bytes| {
            prune(folder.path(), most_bytes);
            ["new", "older", "stale", "CACHEDIR.TAG"].map(|name| folder.path().join(name).exists())
        };
        for (name, days) in [("new", 0), ("older", 2), ("stale", 40), ("CACHEDIR.TAG", 50)] {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(&[0; 100]).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
        }
        assert_eq!(left(1_000), [true, true, false, true]);
        assert_eq!(left(150), [true, false, false, true]);
    }
}

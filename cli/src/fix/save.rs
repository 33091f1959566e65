//! From new texts to bytes, and to the disk.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use testaudit_engine::host::Snapshot as _;

use super::Files;
use crate::failure::failure;
use crate::files;
use crate::session::Session;
use crate::snapshot::{decode, encode_like, read_file};

pub(super) struct Changed {
    pub path: String,
    pub old: Vec<u8>,
    /// `None` for a file to delete.
    pub new: Option<Vec<u8>>,
}

/// Each file in its own encoding and line ends.
pub(super) fn prepare(session: &Session<'_>, files: &Files) -> Result<Vec<Changed>> {
    let mut changed = Vec::new();
    for (path, file) in files {
        let (old, audited) = (read_file(&session.root.join(path)).ok(), session.snapshot.read(path).ok());
        let is_audited = |old: &Vec<u8>| audited.as_deref().is_some_and(|text| decode(old).is_ok_and(|it| it == text));
        let old = old.filter(is_audited).ok_or_else(|| changed_meanwhile(path))?;
        let new = (!file.is_spent).then(|| encode_like(&old, &file.text)).transpose();
        let new = new.map_err(|cause| anyhow!("cannot save {path}: {cause}"))?;
        changed.push(Changed { path: path.clone(), old, new });
    }
    Ok(changed)
}

/// Writes nothing if any file is no longer as it was read.
pub(super) fn write(root: &Path, files: &[Changed]) -> Result<()> {
    if let Some(file) = files.iter().find(|file| read_file(&root.join(&file.path)).ok().as_ref() != Some(&file.old)) {
        return Err(changed_meanwhile(&file.path));
    }
    for (done, Changed { path, new, .. }) in files.iter().enumerate() {
        let outcome = match new {
            Some(bytes) => files::replace(&root.join(path), bytes),
            None => fs::remove_file(root.join(path)),
        };
        outcome.with_context(|| format!("cannot write {path}, after {done} of {} files were fixed", files.len()))?;
    }
    Ok(())
}

fn changed_meanwhile(path: &str) -> anyhow::Error {
    failure(format!("{path} changed after it was read, so no file was fixed"), "run `testaudit fix` again")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_that_changed_since_it_was_read_stops_every_write() {
        let folder = tempfile::tempdir().unwrap();
        let files = [("first", "old"), ("second", "edited by hand")].map(|(path, on_disk)| {
            fs::write(folder.path().join(path), on_disk).unwrap();
            Changed { path: path.to_owned(), old: b"old".to_vec(), new: Some(b"new".to_vec()) }
        });
        assert!(write(folder.path(), &files).unwrap_err().to_string().starts_with("second changed"));
        assert_eq!(fs::read(folder.path().join("first")).unwrap(), b"old");
        assert_eq!(fs::read(folder.path().join("second")).unwrap(), b"edited by hand");
    }
}

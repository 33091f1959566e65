//! Writes files so that a reader sees the old content or the new, never a part.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A whole file under a hidden name beside its destination. Dropping it removes it.
pub(super) struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

impl Staged {
    pub(super) fn write(destination: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Staged> {
        let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened here because a temporary file's default mode would hide the report from other users.
        let made = tempfile::Builder::new().prefix(".").suffix(".tmp").make_in(folder, |path| File::create_new(path));
        let (mut file, temporary) = made?.into_parts();
        fill(&mut file)?;
        file.sync_all()?;
        Ok(Staged { temporary, destination: destination.to_owned() })
    }

    pub(super) fn publish(self) -> io::Result<PathBuf> {
        self.temporary.persist(&self.destination)?;
        Ok(self.destination)
    }
}

pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // A rename would replace a pipe or a link such as /dev/stdout, and not write to it.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fill(&mut File::create(path)?);
    }
    Staged::write(path, fill)?.publish().map(drop)
}

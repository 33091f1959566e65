//! Writes files so that a reader sees the old content or the new, never a part.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// The file keeps its permissions, and a link to it stays a link.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    Staged::write(&path, |file| file.write_all(bytes))?.publish().map(drop)
}

/// A rename would replace a pipe or a link such as /dev/stdout, so those are written through.
pub(crate) fn replace_or_stream(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fill(&mut File::create(path)?);
    }
    Staged::write(path, fill)?.publish().map(drop)
}

/// A whole file under a hidden name, on the way to its destination. Dropping it removes it.
pub(crate) struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

impl Staged {
    pub(crate) fn write(destination: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Staged> {
        Staged::write_in(folder_of(destination), destination, fill)
    }

    /// `folder` must be on the file system of the destination.
    pub(crate) fn write_in(
        folder: &Path,
        destination: &Path,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Staged> {
        [folder_of(destination), folder].into_iter().try_for_each(fs::create_dir_all)?;
        // Opened here because a temporary file's default mode would hide the file from other users.
        let made = tempfile::Builder::new().prefix(".").suffix(".tmp").make_in(folder, |path| File::create_new(path));
        let (mut file, temporary) = made?.into_parts();
        fill(&mut file)?;
        if let Ok(metadata) = fs::metadata(destination) {
            file.set_permissions(metadata.permissions())?;
        }
        file.sync_all()?;
        Ok(Staged { temporary, destination: destination.to_owned() })
    }

    pub(crate) fn publish(self) -> io::Result<PathBuf> {
        self.temporary.persist(&self.destination)?;
        Ok(self.destination)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("audit.json");
        fs::write(&path, "earlier").unwrap();
        let failed = replace_or_stream(&path, |file| {
            file.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

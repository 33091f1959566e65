//! The patch that takes back what `fix --write` did.
//!
//! Git cannot restore an untracked file, and a cache may be cleared at any time, so it is kept among the
//! user's lasting files. Each run has a patch of its own, and none is ever removed.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use super::patch::{self, Direction};
use super::save::Changed;
use crate::failure::failure;

pub(super) struct Undo {
    pub patch: PathBuf,
    /// The folder that its paths start from.
    base: PathBuf,
}

impl Undo {
    /// `git apply` works outside a repository too. The option keeps the user's settings from changing whitespace.
    pub fn command(&self) -> String {
        let [base, patch] =
            [&self.base, &self.patch].map(|path| shell_words::quote(&path.to_string_lossy()).into_owned());
        format!("git -C {base} apply --whitespace=nowarn {patch}")
    }
}

/// Call it before any file is touched. A user without a writable home, as in a container, gets a temporary file.
pub(super) fn save(root: &Path, files: &[Changed]) -> Result<Undo> {
    let base = patch::base(root);
    let folders =
        state_folder().map(|folder| folder.join("testaudit").join("undo")).into_iter().chain([env::temp_dir()]);
    let mut causes = Vec::new();
    for folder in folders {
        match write_in(&folder, base, root, files) {
            Ok(patch) => return Ok(Undo { patch, base: base.to_owned() }),
            Err(error) => causes.push(format!("{}: {error}", folder.display())),
        }
    }
    Err(failure(
        format!("cannot keep an undo patch, so no file was fixed\n{}", causes.join("\n")),
        "set XDG_STATE_HOME to a writable folder outside the repository",
    ))
}

fn write_in(folder: &Path, base: &Path, root: &Path, files: &[Changed]) -> io::Result<PathBuf> {
    let existing = folder.ancestors().find_map(|outer| outer.canonicalize().ok());
    if existing.zip(base.canonicalize().ok()).is_some_and(|(existing, base)| existing.starts_with(base)) {
        return Err(io::Error::other("it lies inside the repository"));
    }
    fs::create_dir_all(folder)?;
    let project = root.file_name().unwrap_or_default().to_string_lossy();
    let prefix = format!("{project}-{}-", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ"));
    let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".patch").tempfile_in(folder)?;
    let mut out = BufWriter::new(file.as_file_mut());
    patch::write(root, files, Direction::Back, &mut out)?;
    out.flush()?;
    drop(out);
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}

fn state_folder() -> Option<PathBuf> {
    let variable = |name: &str| env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
    variable("XDG_STATE_HOME").or_else(|| match env::consts::OS {
        "windows" => variable("APPDATA"),
        "macos" => Some(variable("HOME")?.join("Library/Application Support")),
        _ => Some(variable("HOME")?.join(".local/state")),
    })
}

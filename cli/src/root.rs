//! The root, and paths as the user types them.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::failure::failure;
use crate::git;

/// `--root`, else the git top level around the paths, else the folder given.
pub(crate) fn find(given: Option<&Path>, paths: &[PathBuf]) -> Result<PathBuf> {
    if let Some(given) = given {
        let root = Some(resolve(given)?).filter(|root| root.is_dir());
        return root.ok_or_else(|| failure(format!("{} is no folder", given.display()), "pass a folder to --root"));
    }
    let current = resolve(Path::new("."))?;
    let paths = paths.iter().map(|path| resolve(path)).collect::<Result<Vec<_>>>()?;
    let holds_all = |folder: &&Path| folder.is_dir() && paths.iter().all(|path| path.starts_with(folder));
    let first = paths.first().unwrap_or(&current);
    let common = first.ancestors().find(holds_all).unwrap_or(first);
    // The folder of a test file seldom holds the code that it tests.
    let folder =
        if paths.iter().any(|path| path == common) || !common.starts_with(&current) { common } else { &current };
    Ok(git::top_level(common).unwrap_or(folder).to_owned())
}

/// A path as snapshots name it. It need not exist on disk, since a commit may hold it.
pub(crate) fn relative(root: &Path, path: &Path) -> Result<String> {
    let whole = resolve(path)?;
    let inside = whole.strip_prefix(root).map_err(|_| {
        let cause = format!("{} is outside the root, {}", path.display(), root.display());
        failure(cause, "audit it in a run of its own, or pass a --root that holds it")
    })?;
    Ok(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The absolute path, with the links resolved in as much of it as exists.
fn resolve(path: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(path)
        .map_err(|error| failure(format!("cannot find `{}`: {error}", path.display()), "check the path"))?;
    // A file that is a link keeps its own name, as it does in a snapshot.
    let mut folders = whole.ancestors().filter(|above| above.is_dir());
    let known = folders.find_map(|above| Some((above.canonicalize().ok()?, whole.strip_prefix(above).ok()?)));
    let Some((mut resolved, rest)) = known else { return Ok(whole) };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    Ok(resolved)
}

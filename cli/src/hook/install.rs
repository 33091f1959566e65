//! Writes and removes the pre-push hook. A hook that anyone else wrote or edited is never touched.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::failure::failure;
use crate::git::Repository;
use crate::{files, output, root};

/// The script is these two parts around the quoted path of this program.
const HEAD: &str =
    "#!/bin/sh\n# Written by `testaudit hook install`. Remove it with `testaudit hook uninstall`.\nprogram='";
const TAIL: &str = "'\n[ -x \"$program\" ] || program=testaudit\nexec \"$program\" hook pre-push \"$@\"\n";

#[derive(PartialEq)]
enum Found {
    Nothing,
    Ours,
    Another,
}

pub(super) fn install() -> Result<()> {
    let hook = hook_path()?;
    if inspect(&hook)? == Found::Another {
        return Err(failure(
            format!("{} is there already, and testaudit did not write it as it is", hook.display()),
            "add the line `testaudit hook pre-push \"$@\"` to it; docs/hooks.md has recipes for hook managers",
        ));
    }
    let program = std::env::current_exe().context("cannot find the path of testaudit")?;
    let script = format!("{HEAD}{}{TAIL}", program.to_string_lossy().replace('\'', r"'\''"));
    files::replace(&hook, script.as_bytes()).and_then(|()| make_executable(&hook)).map_err(|error| {
        failure(format!("cannot write {}: {error}", hook.display()), "check that folder, and git's core.hooksPath")
    })?;
    output::to_stdout(|out| writeln!(out, "Installed {}", hook.display()))
}

pub(super) fn uninstall() -> Result<()> {
    let hook = hook_path()?;
    match inspect(&hook)? {
        Found::Nothing => output::to_stdout(|out| writeln!(out, "There is no hook at {}", hook.display())),
        Found::Ours => {
            fs::remove_file(&hook).with_context(|| format!("cannot remove {}", hook.display()))?;
            output::to_stdout(|out| writeln!(out, "Removed {}", hook.display()))
        }
        Found::Another => Err(failure(
            format!("testaudit did not write {} as it is, so it stays", hook.display()),
            "remove any line that runs testaudit from it by hand",
        )),
    }
}

fn hook_path() -> Result<PathBuf> {
    Ok(Repository::open(&root::find(None, &[])?)?.hooks_folder()?.join("pre-push"))
}

fn inspect(hook: &Path) -> Result<Found> {
    match fs::symlink_metadata(hook) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Found::Nothing);
        }
        Ok(metadata) if !metadata.is_file() => return Ok(Found::Another),
        _ => {}
    }
    let bytes = fs::read(hook).with_context(|| format!("cannot read {}", hook.display()))?;
    let program = bytes.strip_prefix(HEAD.as_bytes()).and_then(|rest| rest.strip_suffix(TAIL.as_bytes()));
    Ok(if program.is_some_and(|program| !program.contains(&b'\n')) { Found::Ours } else { Found::Another })
}

#[cfg(unix)]
fn make_executable(file: &Path) -> std::io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}

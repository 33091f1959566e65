//! Writes and removes the pre-push hook. A hook that anyone else wrote or edited is never touched.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::stdin;
use crate::failure::failure;
use crate::git::Repository;
use crate::{files, output, root};

const NAME: &str = "pre-push";

/// The script is these two parts around the quoted path of this program.
const HEAD: &str =
    "#!/bin/sh\n# Written by `testaudit hook install`. Remove it with `testaudit hook uninstall`.\nprogram='";
const TAIL: &str = r#"'
[ -x "$program" ] || program=testaudit
refs=$(cat)
printf '%s\n' "$refs" | "$program" hook pre-push "$@" || exit
# Git LFS cannot put its own hook in this place, and without one it would upload nothing.
[ -d "$(git rev-parse --git-common-dir)/lfs" ] || git config lfs.storage >/dev/null || exit 0
git config filter.lfs.clean >/dev/null || exit 0
printf '%s\n' "$refs" | git lfs pre-push "$@"
"#;

/// The tail that version 0.1.0 wrote. Such a hook is ours to replace or remove too.
const FIRST_TAIL: &str = "'\n[ -x \"$program\" ] || program=testaudit\nexec \"$program\" hook pre-push \"$@\"\n";

#[derive(PartialEq)]
enum Found {
    Nothing,
    Ours,
    Another,
}

pub(super) fn install() -> Result<()> {
    let repository = open()?;
    // A hook that cannot read the repository would refuse every push.
    repository.check_readable()?;
    let hook = repository.hooks_folder()?.join(NAME);
    if repository.shares_hooks() {
        return Err(failure(
            format!("core.hooksPath is set outside this repository, so {} may serve every repository", hook.display()),
            "give this one its own hooks with `git config --local core.hooksPath FOLDER`, which turns the shared ones \
             off for it, or add the line of docs/hooks.md to the shared hook by hand",
        ));
    }
    if inspect(&hook)? == Found::Another {
        let cause = format!("{} is there already, and testaudit did not write it as it is", hook.display());
        return Err(failure(cause, stdin::advice()));
    }
    let program = std::env::current_exe().context("cannot find the path of testaudit")?;
    let script = format!("{HEAD}{}{TAIL}", program.to_string_lossy().replace('\'', r"'\''"));
    files::replace(&hook, script.as_bytes()).and_then(|()| make_executable(&hook)).map_err(|error| {
        failure(format!("cannot write {}: {error}", hook.display()), "check that folder, and git's core.hooksPath")
    })?;
    output::to_stdout(|out| writeln!(out, "Installed {}", hook.display()))
}

pub(super) fn uninstall() -> Result<()> {
    let hook = open()?.hooks_folder()?.join(NAME);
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

fn open() -> Result<Repository> {
    Repository::open(&root::find(None, &[])?)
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
    let rest = bytes.strip_prefix(HEAD.as_bytes());
    let program = [TAIL, FIRST_TAIL].into_iter().find_map(|tail| rest?.strip_suffix(tail.as_bytes()));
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

//! Git names the pushed references on the hook's stdin, which only one command can read.

use std::fs;

use anyhow::Result;

use crate::failure::failure;
use crate::git::Repository;

/// Runs testaudit, and leaves the whole of stdin for the commands that follow. `docs/hooks.md` shows the same.
const LINE: &str = r#"refs=$(mktemp) && cat >"$refs" && exec <"$refs" 3<"$refs" && rm "$refs" && testaudit hook pre-push "$@" <&3 || exit"#;

/// How to run testaudit from a script that runs other commands too.
pub(super) fn advice() -> String {
    format!(
        "docs/hooks.md has recipes for hook managers; in a script, run testaudit only by this line, before the first \
         command, so that Git LFS and the others still get stdin: {LINE}"
    )
}

/// Fails if the hook lets testaudit and Git LFS read the same stdin. The second would get nothing and succeed.
pub(super) fn check_hook(repository: &Repository) -> Result<()> {
    let Ok(folder) = repository.hooks_folder() else { return Ok(()) };
    // husky's hooks in `.husky/_` run the scripts of the folder above.
    let folder = folder.parent().filter(|_| folder.ends_with(".husky/_")).unwrap_or(&folder);
    let hook = folder.join("pre-push");
    if hook.is_file() && fs::read_to_string(&hook).is_ok_and(|script| shares_stdin(&script)) {
        let cause =
            format!("testaudit and Git LFS both read the stdin of {}, so the second would do nothing", hook.display());
        return Err(failure(cause, advice()));
    }
    Ok(())
}

/// True only where the script plainly keeps no copy of stdin.
fn shares_stdin(script: &str) -> bool {
    let lines = || script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let runs = |command: &str| lines().any(|line| line.contains(command));
    let redirects = lines().any(|line| line.contains('<') || line.replace("||", "").contains('|'));
    runs("hook pre-push") && (runs("git lfs pre-push") || runs("git-lfs pre-push")) && !redirects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_shows_the_line_that_errors_advise() {
        assert!(include_str!("../../../docs/hooks.md").replace('\r', "").contains(LINE));
    }

    #[test]
    fn only_a_script_that_keeps_no_copy_shares_its_stdin() {
        let (ours, lfs) = ("testaudit hook pre-push \"$@\" || exit\n", "git lfs pre-push \"$@\"\n");
        assert!(shares_stdin(&format!("{ours}{lfs}")) && shares_stdin(&format!("{lfs}{ours}")));
        let piped = format!("refs=$(cat)\necho \"$refs\" | {ours}echo \"$refs\" | {lfs}");
        for script in [format!("{LINE}\n{lfs}"), format!("{ours}# {lfs}"), piped] {
            assert!(!shares_stdin(&script), "{script}");
        }
    }
}

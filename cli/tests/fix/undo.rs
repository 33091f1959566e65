//! The patch that `fix --write` keeps.

use std::fs;

use super::{SOURCE, with_copy, without_copy};
use crate::support::{Outcome, PROGRAM, Project};

/// The words of the command that the summary offers.
fn undo_command(outcome: &Outcome) -> Vec<String> {
    let line = outcome.stderr.lines().last().and_then(|line| line.strip_prefix("To undo: "));
    shell_words::split(line.unwrap_or_else(|| panic!("{outcome:?}"))).unwrap()
}

fn undo(project: &Project, outcome: &Outcome) {
    let words = undo_command(outcome);
    Outcome::of(project.command(&words[0], "").args(&words[1..])).exits(0);
}

#[test]
fn it_restores_untracked_and_deleted_files_in_and_outside_git() {
    let files = [("sub/test_a.py", with_copy().replace('\n', " \r\n")), ("sub/test_é b.py", without_copy())];
    for project in [Project::new(&[]), Project::repository(&[])] {
        project.write("sub/fares.py", SOURCE.1);
        files.iter().for_each(|(path, text)| project.write(path, text));
        let outcome = project.run("fix --write --root sub").exits(0);
        assert!(files.iter().all(|(path, text)| fs::read_to_string(project.path(path)).ok().as_ref() != Some(text)));
        undo(&project, &outcome);
        assert!(files.iter().all(|(path, text)| project.read(path) == *text));
    }
}

#[test]
fn it_outlasts_the_cache_and_later_runs() {
    let project = Project::new(&[SOURCE, ("test_a.py", &with_copy())]);
    let first = project.run("fix --write").exits(0);
    project.write("test_b.py", without_copy());
    let second = project.run("fix --write").exits(0);
    assert_eq!(project.run("fix --write").exits(0).stderr, "Nothing to fix.\n");
    fs::remove_dir_all(project.path("../cache")).unwrap();
    undo(&project, &second);
    undo(&project, &first);
    assert_eq!([project.read("test_a.py"), project.read("test_b.py")], [with_copy(), without_copy()]);
    assert_eq!(fs::read_dir(project.path("../state/testaudit/undo")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn it_is_never_kept_in_the_repository_and_without_it_nothing_is_written() {
    let project = Project::new(&[SOURCE, ("test_a.py", &with_copy())]);
    let fix = |temporary: &std::path::Path| {
        let mut command = project.command(PROGRAM, "fix --write");
        Outcome::of(command.env("XDG_STATE_HOME", project.path("state")).env("TMPDIR", temporary))
    };
    fix(&project.path("tmp")).is_error(&["cannot keep an undo patch", "inside the repository", "XDG_STATE_HOME"]);
    assert_eq!(project.read("test_a.py"), with_copy());

    let elsewhere = tempfile::tempdir().unwrap();
    let patch = undo_command(&fix(elsewhere.path()).exits(0)).pop().unwrap();
    assert!(std::path::Path::new(&patch).starts_with(elsewhere.path()) && !project.path("state").exists());
}

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use super::*;
use crate::support::PROGRAM;

/// The content of each project's file in the cache.
pub(super) fn packs(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = fs::read_dir(project.path("../cache/testaudit-facts")).into_iter().flatten();
    let contents = files.map(|file| file.unwrap().path()).map(|path| (path.clone(), fs::read(path).unwrap()));
    contents.filter(|(_, bytes)| bytes.windows(3).any(|bytes| bytes == b".py")).collect()
}

#[test]
fn cached_equals_uncached_through_edits_additions_and_deletions() {
    const FIXTURE: &str = "import pytest\n@pytest.fixture\ndef most():\n    return 10\n";
    let steps: [fn(&Project); 10] = [
        |project| project.write("test_copy.py", TEST_HIGH),
        |project| project.replace("test_copy.py", "order(10)", "order(11)"),
        |project| project.remove("test_copy.py"),
        |project| project.write("test_high.py", TEST_HIGH.replace("most()", "most(most)").replace("10", "most")),
        |project| project.write("conftest.py", FIXTURE),
        |project| project.replace("conftest.py", "10", "12"),
        |project| project.replace("shop.py", "> 10", "> 12"),
        |project| project.write("testaudit.toml", "coverage.bva = 'three-value'"),
        |project| project.write("pytest.ini", "[pytest]\npython_functions = test_least test_most\n"),
        |project| project.remove("shop.py"),
    ];
    let project = Project::new(&SHOP);
    let mut before = project.audit("");
    for (number, step) in steps.iter().enumerate() {
        step(&project);
        let cached = project.audit("");
        assert_eq!(cached, project.audit("--no-cache"), "step {number}");
        assert_ne!(cached, before, "step {number} must change the report to test anything");
        before = cached;
    }
    for only in ["--only redundancy", "--only coverage", ""] {
        assert_eq!(project.audit(only), project.audit(&format!("{only} --no-cache")));
    }
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::repository(&[("test_a.py", &(test("a", "min") + &test("b", "max")))]);
    let time = project.path("test_a.py").metadata().unwrap().modified().unwrap();
    project.run("").exits(0);
    project.replace("test_a.py", "max", "min");
    fs::File::options().write(true).open(project.path("test_a.py")).unwrap().set_modified(time).unwrap();
    project.run("").exits(1);
    project.run("--diff HEAD").exits(1);
}

#[test]
fn work_trees_and_commits_hit_the_same_facts() {
    let project = Project::repository(&SHOP);
    project.run("--no-cache").exits(0);
    assert!(!project.path("../cache").exists());
    project.run("").exits(0);
    project.append("test_low.py", "# Edited.\n");
    project.run("").exits(0);
    let stored = packs(&project);
    for arguments in ["", "--rev HEAD", "--diff HEAD --new-only"] {
        project.run(arguments).exits(0);
    }
    assert_eq!((packs(&project), stored.len()), (stored, 1), "a miss would have been written");
}

#[test]
fn a_second_work_tree_and_a_clone_are_warm() {
    let project = Project::repository(&SHOP);
    let findings = |root: &str| project.audit(&format!("--root {root}")).json()["entry_points"].take();
    let (expected, stored) = (findings("."), packs(&project));
    project.git("worktree add ../second");
    project.git("clone . ../clone");
    assert_eq!([findings("../second"), findings("../clone")], [expected.clone(), expected]);
    assert_eq!((packs(&project), stored.len()), (stored, 1), "a miss would have been written");
}

#[test]
fn a_diff_selects_the_readers_of_a_file_although_their_facts_are_reused() {
    let project = Project::repository(&SHOP);
    project.run("").exits(0);
    project.write("shop.py", format!("# A comment.\n{ORDER}"));
    let diff = project.audit("--diff HEAD");
    assert_eq!(diff.test_files(), ["test_high.py", "test_low.py"]);
    assert_eq!(diff, project.audit("--diff HEAD --no-cache"));
}

#[test]
fn an_object_that_git_stores_under_a_false_id_does_not_reach_the_cache() {
    let project = Project::repository(&SHOP);
    let honest = project.audit("--no-cache");
    let object = |id: String| project.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    let [high, low] = ["high", "low"].map(|name| object(project.git(&format!("rev-parse HEAD:test_{name}.py"))));
    fs::remove_file(&high).unwrap();
    fs::copy(low, high).unwrap();
    assert_eq!(project.audit("--rev HEAD").list("diagnostics", &["file", "code"]), ["test_high.py unreadable"]);
    assert_eq!(project.audit(""), honest);
}

#[test]
fn the_ir_of_a_file_that_is_parsed_again_is_stored_once_and_then_read() {
    let project = Project::new(&SHOP);
    let entries = || fs::read_dir(project.path("../cache/testaudit-facts")).unwrap().count();
    let counts = [0, 1, 2].map(|edit| {
        project.append("test_low.py", &format!("# Edit {edit}.\n"));
        assert_eq!(project.audit(""), project.audit("--no-cache"));
        entries()
    });
    // The second run adds the test file and `shop.py`, and the third only the test file.
    assert_eq!([counts[1] - counts[0], counts[2] - counts[1]], [2, 1]);
}

#[test]
#[cfg(unix)]
fn a_file_that_stays_unreadable_does_not_keep_its_readers_out_of_the_cache() {
    let project = Project::new(&SHOP);
    let states: [fn(&Project); 4] = [
        |project| std::os::unix::fs::symlink("nowhere", project.path("conftest.py")).unwrap(),
        |project| project.write("conftest.py", b"\xff\xfe\x00\xd8"),
        |project| project.write("conftest.py", format!("x = '{}'", "y".repeat(2 << 20))),
        |project| project.write("conftest.py", "#\n".repeat(5 << 20)),
    ];
    for (number, spoil) in states.iter().enumerate() {
        let before = packs(&project);
        spoil(&project);
        let first = project.audit("");
        assert_eq!(first.list("diagnostics", &["file", "code"]), ["conftest.py unreadable"], "state {number}");
        assert_ne!(packs(&project), before, "state {number} must be stored");
        let stored = packs(&project);
        assert_eq!((project.audit(""), packs(&project)), (first, stored), "state {number} must be a hit");
        project.remove("conftest.py");
        assert_eq!(project.audit(""), project.audit("--no-cache"), "state {number}");
    }
}

#[test]
fn damage_is_a_miss_and_a_folder_that_cannot_be_made_is_no_cache() {
    let project = Project::new(&SHOP);
    let clean = project.audit("");
    let (path, bytes) = packs(&project).pop_first().unwrap();
    let renamed = String::from_iter(bytes.iter().map(|&byte| byte as char)).replace("test_least", "test_LEAST");
    for damaged in [Vec::new(), bytes[..bytes.len() / 2].to_vec(), renamed.chars().map(|one| one as u8).collect()] {
        assert_ne!(damaged, bytes);
        fs::write(&path, damaged).unwrap();
        assert_eq!(project.audit(""), clean);
    }
    assert_eq!(project.audit("--cache-dir shop.py"), clean);
}

#[test]
fn concurrent_and_killed_runs_leave_it_sound() {
    let project = Project::new(&SHOP);
    let start = |_| project.command(PROGRAM, "--format json").stdout(Stdio::piped()).spawn().unwrap();
    let mut runs = [0; 4].map(start);
    runs[0].kill().unwrap();
    let outcomes = runs.map(|run| Outcome::from(run.wait_with_output().unwrap()));
    let clean = project.audit("--no-cache");
    assert!(outcomes[1..].iter().all(|outcome| *outcome == clean));
    assert_eq!(project.audit(""), clean);
}

#[test]
fn a_cache_in_the_repository_stays_out_of_git_and_is_refused_once_committed() {
    let project = Project::repository(&SHOP);
    project.run("--cache-dir .cache").exits(0);
    assert_eq!(project.git("status --porcelain"), "");
    project.git("add --force .cache");
    project.run("--cache-dir .cache").is_error(&["committed", "--cache-dir"]);
}

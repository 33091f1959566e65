//! One strange file costs that file, and never passes in silence.

use super::*;

/// Audits a duplicate beside what `make` adds, which must leave the run incomplete for `cause`.
#[track_caller]
pub(super) fn assert_costs_one_file(file: &str, cause: &str, make: impl Fn(&Project)) {
    let project = Project::new(&[("test_sound.py", &copies("sum"))]);
    make(&project);
    let outcome = project.audit_within_limits("").exits(1);
    assert_eq!(outcome.errors(), ["duplicate-test test_sound.py open"]);
    let diagnostics = outcome.diagnostics();
    assert!(diagnostics.iter().any(|found| found.starts_with(file) && found.contains(cause)), "{diagnostics:?}");
    assert_eq!(outcome.json()["complete"], false);
}

#[test]
fn the_two_sides_of_a_merge_conflict_are_not_copies() {
    let conflict = format!("\n<<<<<<< HEAD\n{}=======\n{}>>>>>>> topic\n", test("a", "max"), test("b", "max"));
    assert_costs_one_file("test_a.py", "merge conflict at line 2", |project| project.write("test_a.py", &conflict));
    let project =
        Project::new(&[("test_a.py", &format!("def test_merge(merge):\n    assert merge('''{conflict}''')\n"))]);
    project.run("--fail-on-incomplete").exits(0);
}

#[test]
fn binary_data_is_reported() {
    let noise: Vec<u8> = (0..5_000u32).map(|at| (at * at % 251) as u8).collect();
    assert_costs_one_file("test_a.py", "", |project| project.write("test_a.py", &noise));
}

#[test]
fn a_production_file_that_cannot_be_read_is_reported() {
    for (bytes, cause) in [(&b"\xff\xfe\x00\xd8"[..], "not valid UTF-16LE"), (b"def (order quantity:\n", "syntax")] {
        assert_costs_one_file("shop.py", cause, |project| {
            project.write("shop.py", bytes);
            project.write("test_high.py", TEST_HIGH);
        });
    }
}

#[test]
fn an_import_cycle_ends() {
    let project =
        Project::new(&[("shop.py", "from till import order\n"), ("till.py", "from shop import order\n"), SHOP[2]]);
    assert_eq!(project.audit_within_limits("").list("tests", &["name"]), ["test_most"]);
}

#[test]
fn a_submodule_is_named_and_not_entered() {
    let project = Project::repository(&SHOP);
    project.write("inner/test_a.py", copies("sum"));
    for arguments in ["init", "add --all", "commit --message first"] {
        project.git(&format!("-C inner {arguments}"));
    }
    project.commit();
    for arguments in ["", "--rev HEAD"] {
        assert_eq!(project.audit(arguments).exits(0).list("diagnostics", &["file", "code"]), ["inner submodule"]);
    }
    project.run("inner").exits(1);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    use super::*;
    use crate::support::PROGRAM;

    fn link(project: &Project, name: &str, target: &str) {
        symlink(target, project.path(name)).unwrap();
    }

    #[test]
    fn links_that_leave_the_root_dangle_or_loop_are_not_followed() {
        assert_costs_one_file("test_a.py", "leaves the root", |project| {
            project.write("../outside/test_secret.py", copies("max"));
            link(project, "test_a.py", "../outside/test_secret.py");
            link(project, "outside", project.path("../outside").to_str().unwrap());
        });
        assert_costs_one_file("test_a.py", "missing", |project| link(project, "test_a.py", "gone.py"));
        assert_costs_one_file("test_a.py", "circle", |project| {
            link(project, "test_a.py", "test_b.py");
            link(project, "test_b.py", "test_a.py");
            link(project, "again", ".");
        });
    }

    #[test]
    fn a_link_within_the_root_reads_as_its_target_and_is_no_copy() {
        let project = Project::new(&[("shared/shop.txt", ORDER), SHOP[1], SHOP[2]]);
        link(&project, "shop.py", "alias/shop.txt");
        link(&project, "alias", "shared");
        link(&project, "test_again.py", "test_low.py");
        project.git("init");
        project.commit();
        let outcome = project.audit("--fail-on-incomplete").exits(0);
        assert_eq!(outcome.list("entry_points", &["name", "verdict"]), ["order PASS"]);
        assert_eq!(project.audit("--rev HEAD --fail-on-incomplete"), outcome);
    }

    #[test]
    fn a_pipe_is_never_opened() {
        assert_costs_one_file("test_a.py", "pipe", |project| {
            Outcome::of(&mut project.command("mkfifo", "test_a.py .gitignore conftest.py")).exits(0);
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_that_is_not_utf8_is_reported() {
        let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"test_caf\xe9.py");
        let make = |project: &Project| fs::write(project.root.join(name), copies("max")).unwrap();
        assert_costs_one_file("test_caf\u{fffd}.py", "not UTF-8", make);
    }

    #[test]
    fn a_file_or_folder_without_permission_is_reported() {
        let project =
            Project::new(&[("test_a.py", ""), ("closed/test_b.py", ""), ("test_sound.py", &test("a", "sum"))]);
        let set_mode = |path, mode| fs::set_permissions(project.path(path), PermissionsExt::from_mode(mode)).unwrap();
        let mut command = project.command(PROGRAM, "--format json --fail-on-incomplete");
        // Permissions do not bind the superuser, and another user may not reach the build folder.
        if project.root.metadata().unwrap().uid() == 0 {
            Outcome::of(project.command("cp", "").arg(PROGRAM).arg("../testaudit")).exits(0);
            set_mode("..", 0o755);
            command = project.command(project.path("../testaudit"), "--format json --fail-on-incomplete");
            command.uid(65534);
        }
        ["test_a.py", "closed"].into_iter().for_each(|path| set_mode(path, 0));
        let outcome = Outcome::of(&mut command);
        set_mode("closed", 0o755);
        assert_eq!(
            outcome.exits(3).list("diagnostics", &["file", "code"]),
            ["closed unreadable", "test_a.py unreadable"]
        );
    }
}

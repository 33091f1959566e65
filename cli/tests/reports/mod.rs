//! Reports as a user gets them from the command. The writers' own tests are in `cli/src/report/tests`.
#![cfg(feature = "python")]

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

const FORMATS: [&str; 9] =
    ["terminal", "json", "jsonl", "markdown", "markdown-full", "sarif", "github", "gitlab", "html"];

fn project_with_a_duplicate() -> TempDir {
    let project = tempfile::tempdir().unwrap();
    let test = |name| format!("def test_{name}():\n    assert sorted([2, 1]) == [1, 2]\n\n");
    fs::write(project.path().join("test_sort.py"), test("one") + &test("two")).unwrap();
    project
}

fn audit(project: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_testaudit"));
    command.current_dir(project).arg("--no-cache").args(arguments).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn assert_cannot_write(output: Output, cause: &str) {
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{errors}");
    assert!(errors.contains("cannot write") && errors.contains(cause) && errors.contains("help:"), "{errors}");
}

#[test]
fn one_run_writes_every_format_as_stdout_would() {
    let (project, reports) = (project_with_a_duplicate(), tempfile::tempdir().unwrap());
    let path = |format| reports.path().join("new").join(format);
    let outputs = FORMATS.map(|format| format!("--output={format}={}", path(format).display()));
    let coloured = audit(&project, &[]).args(outputs).env("CLICOLOR_FORCE", "1").output().unwrap();
    assert_eq!(coloured.status.code(), Some(1));
    assert!(coloured.stdout.contains(&0x1b));
    for format in FORMATS {
        let printed = String::from_utf8(audit(&project, &["--format", format]).output().unwrap().stdout).unwrap();
        assert!(printed.contains("duplicate-test") && !printed.contains('\u{1b}'), "{format}");
        assert_eq!(fs::read_to_string(path(format)).unwrap(), printed, "{format}");
    }
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error() {
    let project = project_with_a_duplicate();
    fs::write(project.path().join("taken"), "mine").unwrap();
    for output in ["parquet=taken", "html=taken/audit.html"] {
        assert_cannot_write(audit(&project, &["--output", output]).output().unwrap(), "taken");
    }
    assert_eq!(fs::read_to_string(project.path().join("taken")).unwrap(), "mine");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let project = project_with_a_duplicate();
    let output = audit(&project, &["--output", "json=/dev/full"]).output();
    assert_cannot_write(output.unwrap(), "free some space");
}

#[test]
#[cfg(unix)]
fn a_report_is_as_readable_as_any_new_file() {
    let project = project_with_a_duplicate();
    audit(&project, &["--output", "json=audit.json"]).output().unwrap();
    let permissions = |name| fs::metadata(project.path().join(name)).unwrap().permissions();
    assert_eq!(permissions("audit.json"), permissions("test_sort.py"));
}

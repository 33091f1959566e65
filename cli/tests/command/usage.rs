use std::process::Stdio;

use super::*;
use crate::support::PROGRAM;

#[test]
fn the_exit_status_follows_the_gate() {
    let project = Project::new(&[("test_a.py", &copies("sum")), ("test_broken.py", "def test_x(:\n")]);
    for (arguments, status) in [
        ("", 1),
        ("--fail-on never", 0),
        ("--only coverage", 0),
        ("--rule duplicate-test=warning", 0),
        ("--rule duplicate-test=warning --fail-on warning", 1),
        ("--rule duplicate-test=info --fail-on warning", 0),
        ("--rule duplicate-test=off --rule duplicate-test=error", 1),
        ("--fail-on-incomplete", 1),
        ("--fail-on-incomplete --rule duplicate-test=off", 3),
    ] {
        assert_eq!(project.run(arguments).status, Some(status), "{arguments}");
    }
}

#[test]
fn bad_usage_names_the_cause_and_the_way_out() {
    let project = Project::new(&SHOP);
    project.run("nowhere").is_error(&["nowhere", "help:"]);
    project.run("--root shop.py").is_error(&["shop.py is no folder", "help:"]);
    project.run("--root . ..").is_error(&["outside the root", "help:"]);
    project.run("--rule duplicate=off").is_error(&["no rule `duplicate`", "duplicate-test"]);
    project.run("--rule duplicate-test=loud").is_error(&["`loud`", "off, info, warning, error"]);
    project.run("--output xml=a").is_error(&["`xml`", "sarif"]);
    project.run("--output json=-").is_error(&["--format json"]);
    project.run("--output json=a --output sarif=./a").is_error(&["named twice", "help:"]);
    project.run("--output json=a --baseline a --update-baseline").is_error(&["named twice"]);
    Project::repository(&SHOP).run("--diff shop.py").is_error(&["no commit", "before --diff"]);
    project.run("--format parquet").is_error(&["--output parquet=DIR"]);
    project.run("--jobs 0").is_error(&["--jobs"]);
    project.run("--new-only").is_error(&["--diff"]);
    project.run("--update-baseline").is_error(&["--baseline"]);
    project.run("--config missing.toml").is_error(&["missing.toml", "help:"]);
}

#[test]
fn a_run_that_finds_no_test_file_is_an_error() {
    let project = Project::repository(&[("shop.py", ORDER), ("docs/page.md", "")]);
    project.run("").is_error(&["no test file", "help:"]);
    project.write("test_low.py", TEST_LOW);
    project.run("docs").is_error(&["no test file in or for docs"]);
    project.run("docs/page.md").exits(0);
}

#[test]
fn a_closed_pipe_keeps_the_exit_status_and_the_files() {
    let project = Project::new(&[("test_a.py", &copies("sum"))]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(PROGRAM, "--output json=../audit.json");
    assert_eq!(Outcome::of(command.stdout(Stdio::from(writer))).exits(1).stderr, "");
    assert_eq!(project.read("../audit.json"), project.audit("").stdout);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_in_the_middle_of_a_write_leaves_the_earlier_file() {
    let pairs: String = (0..50).map(|number| copies(&format!("check{number}"))).collect();
    let project = Project::new(&[("test_a.py", &pairs)]);
    let earlier = r#"{"version": 1, "findings": []}"#;
    for arguments in ["--output json=kept", "--baseline kept --update-baseline"] {
        project.write("kept", earlier);
        // The system kills a process that writes past this size.
        let script = format!("ulimit -c 0 && ulimit -f 1 && exec \"$0\" --no-cache {arguments}");
        assert_eq!(Outcome::of(project.command("sh", "-c").args([&script, PROGRAM])).status, None, "{arguments}");
        assert_eq!(project.read("kept"), earlier);
    }
}

#[test]
fn help_and_completions_know_the_command_line() {
    let project = Project::new(&[]);
    assert!(project.run("--help").exits(0).stdout.contains("Examples:"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(project.run(&format!("completions {shell}")).exits(0).stdout.contains("update-baseline"));
    }
}

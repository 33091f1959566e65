//! `testaudit fix`. `.ci/fix` has the real runners run what it makes of `sample/`.
#![cfg(all(feature = "javascript", feature = "python", feature = "go", feature = "java", feature = "ruby"))]

mod corpus;
mod undo;

use std::fs;
use std::path::Path;

use crate::support::Project;

const SOURCE: (&str, &str) = ("fares.py", "def fare(minutes):\n    return minutes * 15\n");
const IMPORT: &str = "from fares import fare\n";

fn test(name: &str, minutes: u32) -> String {
    format!("\n\ndef test_{name}():\n    assert fare({minutes}) == {}\n", minutes * 15)
}

fn with_copy() -> String {
    [IMPORT, &test("short", 2), &test("brief", 2)].concat()
}

fn without_copy() -> String {
    [IMPORT, &test("short", 2)].concat()
}

fn apply(project: &Project, patch: &str) {
    project.write("../patch", patch);
    project.git("apply ../patch");
}

#[test]
fn the_sample_gets_the_recorded_patch_which_is_what_write_does() {
    let project = Project::repository(&[]);
    project.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cli/tests/fix/sample"));
    project.commit();
    let printed = project.run("fix").exits(0);
    assert_eq!(printed.stdout, include_str!("sample.patch"));
    assert_eq!(printed.stderr, include_str!("sample.txt"));
    assert_eq!(project.git("status --porcelain"), "");

    apply(&project, &printed.stdout);
    let applied = project.git("diff");
    project.git("checkout .");
    assert_eq!(project.run("fix --write").exits(0).stdout, "");
    assert_eq!(project.git("diff"), applied);
    assert_eq!(project.run("fix").exits(0).stdout, "");
}

#[test]
fn line_ends_a_byte_order_mark_and_odd_names_survive_a_patch() {
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let old = [&with_copy(), "\n\nLAST = 1"].concat();
    let project = Project::repository(&[SOURCE, ("test_é a.py", &saved(&old))]);
    apply(&project, &project.run("fix").exits(0).stdout);
    assert_eq!(project.read("test_é a.py"), saved(&[&without_copy(), "\n\nLAST = 1"].concat()));
}

#[cfg(unix)]
#[test]
fn write_keeps_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(&[SOURCE, ("test_a.py", &with_copy())]);
    fs::set_permissions(project.path("test_a.py"), fs::Permissions::from_mode(0o750)).unwrap();
    project.run("fix --write").exits(0);
    assert_eq!(project.read("test_a.py"), without_copy());
    assert_eq!(fs::metadata(project.path("test_a.py")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_rule_that_is_off_is_not_fixed() {
    let tests = [&with_copy(), test("long", 9).as_str()].concat();
    let project = Project::new(&[SOURCE, ("test_a.py", &tests)]);
    project.run("fix --write --rule parameterization-candidate=off").exits(0);
    assert_eq!(project.read("test_a.py"), without_copy() + &test("long", 9));
}

#[test]
fn a_suppressed_copy_stays() {
    let tests = with_copy().replace("def test_brief", "# testaudit-ignore duplicate-test: on purpose\ndef test_brief");
    let project = Project::new(&[SOURCE, ("test_a.py", &tests)]);
    assert_eq!(project.run("fix").exits(0).stdout, "");
}

#[test]
fn with_diff_the_added_copy_goes_and_older_findings_stay() {
    let older = with_copy().replace("fare(2)", "fare(1 + 1)");
    let project = Project::repository(&[SOURCE, ("test_b.py", &without_copy()), ("test_c.py", &older)]);
    project.write("test_a.py", without_copy());
    project.run("fix --write --diff main").exits(0);
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn no_file_outside_the_paths_is_edited() {
    let project = Project::repository(&[SOURCE, ("test_a.py", &without_copy()), ("test_b.py", &without_copy())]);
    let outcome = project.run("fix test_a.py").exits(0);
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("outside the paths"), "{outcome:?}");
    assert!(project.run("fix test_b.py").exits(0).stdout.contains("deleted file"));
}

#[test]
fn a_copy_to_repair_stays_and_keeps_its_original_out_of_a_table() {
    let source = ("fares.py", "def fare(minutes):\n    return minutes\n\n\ndef late_fee(minutes):\n    return 1\n");
    let tests =
        ["from fares import fare, late_fee\n", &test("fare", 2), &test("late_fee", 2), &test("long", 9)].concat();
    let outcome = Project::new(&[source, ("test_a.py", &tests)]).run("fix").exits(0);
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("its title may promise a case"), "{outcome:?}");
}

#[test]
fn tests_whose_names_or_definitions_matter_are_not_merged() {
    let called = [IMPORT, &test("short", 2), &test("long", 9), "\n\ndef warm_up():\n    test_long()\n"].concat();
    let defining = |name: &str, minutes: u32| {
        format!("\n\ndef test_{name}():\n    def {name}(): pass\n    assert fare({minutes}, {name})\n")
    };
    let defines = [IMPORT, &defining("one", 1), &defining("two", 2)].concat();
    for (tests, reason) in [(called, "relies on the name `test_long`"), (defines, "functions of other names")] {
        let outcome = Project::new(&[SOURCE, ("test_a.py", &tests)]).run("fix").exits(0);
        assert!(outcome.stdout.is_empty() && outcome.stderr.contains(reason), "{outcome:?}");
    }
}

#[test]
fn coverage_has_nothing_to_fix() {
    Project::new(&[SOURCE]).run("fix --only coverage").is_error(&["never invents a test", "--only"]);
}

#[test]
fn every_test_and_file_that_goes_is_named() {
    let project = Project::new(&[SOURCE, ("test_a.py", &without_copy()), ("test_b.py", &without_copy())]);
    assert_eq!(
        project.run("fix").exits(0).stderr,
        "removes test test_b.py:4 `test_short`, a copy of test_a.py:4 `test_short`\n\
         removes file test_b.py\n\
         The patch fixes 1 file: 1 duplicate test removed.\n"
    );
    let written = project.run("fix --write").exits(0).stderr;
    assert!(written.starts_with("removed test test_b.py:4 ") && written.contains("\nremoved file test_b.py\n"));
}

#[test]
fn new_only_leaves_the_findings_that_the_base_has() {
    let older = [IMPORT, &test("short", 2), &test("long", 9)].concat();
    let project = Project::repository(&[SOURCE, ("test_a.py", &older)]);
    project.write("test_b.py", without_copy());
    assert!(project.run("fix --diff main").exits(0).stderr.contains("merged into 1 table"));
    project.run("fix --write --diff main --new-only").exits(0);
    assert_eq!(project.git("status --porcelain"), "");
    project.run("fix --new-only").is_error(&["--diff"]);
}

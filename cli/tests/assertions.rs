//! The audit of assertions in the gate, the reports, `explain` and `fix`.
#![cfg(feature = "python")]

use serde_json::json;

use crate::support::Project;

const TOLL: &str = "def toll(axles):\n    return axles * 4\n";

const COPY: &str = "\
def toll(axles):
    return axles * 4

def test_lorry():
    assert toll(3) == 12
";

const REAL: &str = "\
from toll import toll

def test_car():
    charge = toll(2)
    assert charge == 8
    assert charge == charge

def test_van():
    assert toll(3) > 4

def test_small_lorry():
    assert toll(3) > 4

def test_bus():
    toll(4)
";

fn project() -> Project {
    Project::repository(&[("toll.py", TOLL), ("test_copy.py", COPY), ("test_real.py", REAL)])
}

fn another_copy(name: &str, axles: u32) -> String {
    format!("\ndef test_{name}():\n    assert toll({axles}) > 0\n")
}

#[test]
fn only_runs_this_audit_alone_and_each_finding_gives_its_proof() {
    let outcome = project().audit("--only assertions").exits(1);
    assert_eq!(
        outcome.list("findings", &["rule", "severity", "file", "line", "message"]),
        [
            "dead-assertion error test_real.py 6 A check of `test_car` cannot fail: line 6 compares a value with itself",
            "hollow-test error test_copy.py 4 `test_lorry` tests no production code: it checks `toll`, which the tests \
             declare on line 1, and never calls the one in toll.py",
            "unchecked-test warning test_real.py 14 `test_bus` runs production code, and asserts nothing",
        ]
    );
    assert_eq!(outcome.json()["entry_points"], json!([]));
    assert_eq!(outcome.list("test_files", &["file", "cleared"]), ["test_copy.py false", "test_real.py false"]);
}

#[test]
fn a_file_is_cleared_where_its_finding_is_no_error() {
    let outcome = project().audit("--only assertions --rule hollow-test=warning");
    assert_eq!(outcome.list("test_files", &["file", "cleared"]), ["test_copy.py true", "test_real.py false"]);
}

#[test]
fn each_summary_says_what_the_tests_are_worth() {
    let project = project();
    let summary = &project.audit("").json()["summary"];
    let counts = ["tests", "repeating_tests", "tests_that_cannot_fail", "remaining_tests"].map(|field| &summary[field]);
    assert_eq!(json!(counts), json!([5, 1, 2, 2]));
    for format in ["terminal", "markdown", "html"] {
        let text = project.run(&format!("--format {format}")).stdout;
        assert!(text.contains("of 5 tests, 1 repeats another, 2 cannot fail and 2 remain"), "{format}: {text}");
    }
}

#[test]
fn every_report_shows_the_findings() {
    let project = project();
    for format in ["terminal", "markdown", "html", "jsonl", "sarif", "github", "gitlab"] {
        let text = project.run(&format!("--format {format}")).stdout;
        assert!(text.contains("tests no production code") && text.contains("with itself"), "{format}: {text}");
    }
}

#[test]
fn a_baseline_excuses_the_recorded_tests_and_no_further_one() {
    let project = project();
    project.append("test_copy.py", &another_copy("coach", 5));
    project.run("--only assertions --baseline known.json --update-baseline").exits(0);
    project.replace("test_copy.py", "def test_lorry():\n    assert toll(3) == 12\n", "");
    project.audit("--only assertions --baseline known.json").exits(0);
    project.append("test_copy.py", &another_copy("tractor", 6));
    project.audit("--only assertions --baseline known.json").exits(1);
}

#[test]
fn a_comment_excuses_one_hollow_test() {
    let project = project();
    project.replace(
        "test_copy.py",
        "def test_lorry",
        "# testaudit-ignore hollow-test: it shows the formula\ndef test_lorry",
    );
    let hollow = || project.audit("--only assertions test_copy.py").list("findings", &["standing", "line"]);
    assert_eq!(hollow(), ["suppressed 5"]);
    project.append("test_copy.py", &another_copy("coach", 5));
    assert_eq!(hollow(), ["open 8"]);
}

#[test]
fn a_warm_run_sees_a_helper_gain_a_user() {
    let project =
        Project::new(&[("toll.py", TOLL), ("conftest.py", ""), ("tests/rates.py", "def rate():\n    return 4\n")]);
    let test =
        |name: &str| format!("from rates import rate\n\ndef test_{name}():\n    assert rate() > {}\n", name.len());
    project.write("tests/test_one.py", test("a"));
    assert_eq!(project.audit("--only assertions").list("findings", &["rule"]), ["hollow-test"]);
    project.write("tests/test_two.py", test("ab"));
    assert_eq!(project.audit("--only assertions").list("findings", &["rule"]), [""; 0]);
}

#[test]
fn fix_deletes_no_test_that_cannot_fail() {
    let project = project();
    project.append("test_copy.py", "\ndef test_truck():\n    assert toll(3) == 12\n");
    project.append("test_real.py", "\ndef test_coach():\n    toll(4)\n");
    let copies = project.read("test_copy.py");
    project.run("fix --write");
    assert_eq!(project.read("test_copy.py"), copies);
    assert_eq!(project.read("test_real.py").matches("toll(4)").count(), 2);
    assert_eq!(project.read("test_real.py").matches("toll(3)").count(), 1, "a copy that can fail goes");
}

#[test]
fn explain_shows_what_a_test_reaches_and_which_assertions_are_live() {
    let project = project();
    let text = project.run("explain test_real.py:3").exits(0).stdout;
    for words in ["production code:\n    `toll`, at test_real.py:4", "test_real.py:5: live", "test_real.py:6: dead"] {
        assert!(text.contains(words), "{words} in {text}");
    }
    let text = project.run("explain test_copy.py:4").exits(0).stdout;
    assert!(text.contains("no production code, and nothing") && text.contains("test_copy.py:5: constant"), "{text}");
}

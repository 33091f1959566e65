//! Findings on single decisions: their words, their severity, and how a user looks into them or excuses them.

use super::booking;
use crate::support::Project;

const ACCOUNT: &str = "\
def withdraw(balance, amount):
    if amount is None:
        raise ValueError('no amount')
    if amount > balance:
        raise ValueError('overdrawn')
    return 0 if amount >= 5000 else 499
";

const TESTS: &str = "\
import pytest
from bank import withdraw

def test_fee():
    assert withdraw(9000, 100) == 499
    assert withdraw(9000, 7000) == 0

def test_no_amount():
    with pytest.raises(ValueError, match='no amount'):
        withdraw(10, None)

def test_other():
    assert max(1, 2) == 2
";

fn bank() -> Project {
    Project::new(&[("bank.py", ACCOUNT), ("test_bank.py", TESTS)])
}

/// The findings that list a gap, by these fields.
fn gaps(project: &Project, fields: &[&str]) -> Vec<String> {
    let outcome = project.audit("--only coverage");
    let report = outcome.json();
    let findings = report["findings"].as_array().unwrap().iter().zip(outcome.list("findings", fields));
    findings.filter(|(finding, _)| finding.get("gaps").is_some()).map(|(_, listed)| listed).collect()
}

#[test]
fn a_finding_says_what_no_test_does_and_where_to_add_it() {
    assert_eq!(
        gaps(&bank(), &["rule", "line", "message", "remedy"]),
        [
            "unasserted-error 5 `withdraw`: no test triggers `raise ValueError('overdrawn')` \
             Add a case to test_bank.py: one that makes `amount > balance` true and expects the failure.",
            "untested-threshold 6 `withdraw`: no test makes the two sides of `amount >= 5000` equal; \
             the nearest are 100 and 7000 Add a case to test_bank.py: `amount` = 5000.",
        ]
    );
}

#[test]
fn a_function_that_no_test_reaches_has_one_finding_with_all_its_gaps() {
    let project = bank();
    project.append("bank.py", "\ndef close(debt):\n    if debt > 0:\n        raise ValueError('debt')\n");
    let report = project.audit("--only coverage").json();
    let unreached = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "untested-code");
    let [finding] = unreached.collect::<Vec<_>>()[..] else { panic!("{report}") };
    assert_eq!(finding["remedy"], "Add a test to test_bank.py that runs it. If nothing uses it, delete it.");
    assert_eq!(
        finding["gaps"],
        serde_json::json!([
            {"file": "bank.py", "line": 9, "kind": "boundary"},
            {"file": "bank.py", "line": 10, "kind": "rejection"},
        ])
    );
}

#[test]
fn explain_says_which_tests_reach_a_line_and_with_what() {
    let project = bank();
    let explains = |line: u32, wanted: &[&str]| {
        let printed = project.run(&format!("explain bank.py:{line}")).exits(0).stdout;
        wanted.iter().for_each(|text| assert!(printed.contains(text), "no `{text}` in:\n{printed}"));
    };
    explains(3, &["rejection in `withdraw` (bank.py:3): tested", "test_no_amount", "triggers it"]);
    explains(4, &["(bank.py:5): untested", "no test triggers `raise ValueError('overdrawn')`"]);
    explains(6, &["(bank.py:6): untested", "test_fee", "gives `amount` 100, 7000"]);
    project.append("test_bank.py", "\ndef test_typed():\n    assert withdraw(9000, int(input())) >= 0\n");
    explains(6, &["(bank.py:6): unknown", "test_bank.py:15 gets there with a value that was not evaluated"]);
}

#[test]
fn a_comment_excuses_a_gap_on_its_line_or_on_a_test_of_its_entry_point() {
    let standing = |file: &str, before: &str| {
        let project = bank();
        project.replace(file, before, &format!("# testaudit-ignore unasserted-error: the card checks it\n{before}"));
        gaps(&project, &["rule", "standing"]).into_iter().find(|it| it.starts_with("unasserted-error")).unwrap()
    };
    for (file, before) in [
        ("bank.py", "def withdraw"),
        ("bank.py", "    if amount > balance"),
        ("bank.py", "        raise ValueError('overdrawn')"),
        ("test_bank.py", "def test_fee"),
    ] {
        assert_eq!(standing(file, before), "unasserted-error suppressed", "{before}");
    }
    assert_eq!(standing("test_bank.py", "def test_other"), "unasserted-error open");
}

#[test]
fn a_comment_on_a_guard_excuses_no_other_function() {
    let source = "def book(name):\n    # testaudit-ignore untested-error: cannot occur\n    if name == 'root':\n        raise ValueError('taken')\n    return name\n\ndef cancel(name):\n    if name == 'admin':\n        raise ValueError('kept')\n    return name\n";
    let project = booking(source, &["'ida'"], &[]);
    project.append("test_inn.py", "\ndef test_cancel():\n    from inn import cancel\n    assert cancel('ida')\n");
    let mut standings = gaps(&project, &["line", "standing"]);
    standings.sort();
    assert_eq!(standings, ["4 suppressed", "9 open"]);
}

#[test]
fn a_comment_may_name_a_guard_as_a_partition_without_an_invalid_value() {
    let source = "# testaudit-ignore untested-partition: the form checks it\ndef book(name):\n    if name == 'root':\n        raise ValueError('taken')\n    return name\n";
    let project = booking(source, &["'ida'"], &[]);
    assert_eq!(gaps(&project, &["rule", "standing"]), ["untested-error suppressed"]);
    assert!(project.audit("").exits(0).list("diagnostics", &["code"]).is_empty());
}

#[test]
fn a_file_is_cleared_when_its_gaps_are_tested_through_another_entry_point() {
    let code = "def _check(open):\n    if not open:\n        raise ValueError('shut')\n\n\
        def enter(open):\n    _check(open)\n    return 1\n\ndef leave(open):\n    _check(open)\n    return 2\n";
    let entering = "from gate import enter\n\ndef test_enter():\n    assert enter(True) == 1\n";
    let project = Project::new(&[("gate.py", code), ("test_enter.py", entering)]);
    assert_eq!(project.audit("").exits(1).list("test_files", &["cleared"]), ["false"]);
    let leaving = "import pytest\nfrom gate import leave\n\ndef test_leave():\n    assert leave(True) == 2\n    \
        with pytest.raises(ValueError):\n        leave(False)\n";
    project.write("test_leave.py", leaving);
    let outcome = project.audit("").exits(0);
    assert_eq!(outcome.list("entry_points", &["name", "verdict"]), ["enter SHALLOW", "leave PASS"]);
    assert_eq!(outcome.list("test_files", &["cleared"]), ["true", "true"]);
}

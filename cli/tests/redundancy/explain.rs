//! `testaudit explain`, in all its forms.

use crate::support::Project;

const TESTS: &str = r#"import pytest
from taxi import fare

def test_short():
    cents = fare(2)
    assert cents == 300

def test_two_km():
    price = fare(2)
    assert price == 300, "wrong"

def test_other_check():
    cents = fare(2)
    assert cents >= 300

class TestAtNight:
    @pytest.fixture(autouse=True)
    def night(self, monkeypatch):
        monkeypatch.setenv("HOUR", "23")

    def test_short(self):
        cents = fare(2)
        assert cents == 300

def test_formula():
    assert eval("fare(2)")
"#;

fn project() -> Project {
    let code = "def fare(km):\n    if km < 1:\n        raise ValueError(km)\n    return km * 150\n";
    Project::new(&[("taxi.py", code), ("test_taxi.py", TESTS)])
}

#[track_caller]
fn assert_explains(subjects: &str, wanted: &[&str]) {
    let printed = project().run(&format!("explain {subjects}")).exits(0).stdout;
    for text in wanted {
        assert!(printed.contains(text), "no `{text}` in:\n{printed}");
    }
}

#[test]
fn a_pair_that_matches() {
    assert_explains(
        "test_taxi.py:5 test_taxi.py:8",
        &["The bodies are the same", "duplicate-test: ", "Keep `test_two_km`"],
    );
}

#[test]
fn a_pair_whose_bodies_differ() {
    let places =
        ["A: `cents == 300` (operator ==), at test_taxi.py:6", "B: `cents >= 300` (operator >=), at test_taxi.py:14"];
    assert_explains("test_taxi.py:4 test_taxi.py:12", &[places[0], places[1], "No finding holds both."]);
}

#[test]
fn a_pair_whose_contexts_differ() {
    assert_explains(
        "test_taxi.py:4 test_taxi.py:21",
        &["The bodies are the same", "only B: fixture `night`, at test_taxi.py:17"],
    );
}

#[test]
fn one_test() {
    assert_explains("test_taxi.py:22", &["TestAtNight > test_short", "fixture `night`", "fixture `monkeypatch`"]);
    assert_explains("test_taxi.py:25", &["not compared, because it is unresolved", "eval"]);
}

#[test]
fn a_rule() {
    assert_explains("duplicate-row", &["# duplicate-row", "Default severity: `error`", "**What to do.**"]);
}

#[test]
fn an_entry_point() {
    assert_explains(
        "fare",
        &["fare (taxi.py:1): SHALLOW", "Parameter `km`", "if km < 1:", "value 2 (", "positive, line 6 of test_short"],
    );
}

#[test]
fn a_wrong_subject_names_the_way_out() {
    for (subjects, help) in [
        ("test_taxi.py:2", "the nearest one starts on line 4"),
        ("taxi.py:1", "rejection, threshold or branch on an input is on line 2"),
        ("missing.py:1", "missing.py"),
        ("test_taxi.py:4 test_taxi.py:5", "name two different tests"),
        ("test_taxi.py:4 fare", "give each as FILE:LINE"),
        ("duplicate", "duplicate-test"),
    ] {
        project().run(&format!("explain {subjects}")).is_error(&[help]);
    }
}

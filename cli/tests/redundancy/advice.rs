//! Which of two identical tests is kept, and what is advised for the other.

use testaudit_python::Python;
use testaudit_rules::verdicts::{Detail, Verdicts};

use super::{audit, of_rule};
use crate::support::Project;

const CODE: &str = "def copy(items): ...\ndef deepcopy(items): ...\ndef trim(text, mode=None, width=None): ...\n";
const IMPORTS: &str = "import pytest\nfrom kit import copy, deepcopy, trim\n";

fn audit_tests(tests: &str) -> Verdicts {
    let other = "def test_nested():\n    assert deepcopy([[1]])\n";
    audit(&Python, &[("kit.py", CODE), ("test_kit.py", &[IMPORTS, tests, other].concat())])
}

fn twins(titles: [&str; 2], check: &str) -> String {
    titles.map(|title| format!("def test_{title}():\n    assert {check}\n")).concat()
}

/// The first word of the remedy, and the title of the test that is not kept.
fn advice_of(verdicts: &Verdicts) -> String {
    let finding = of_rule(verdicts, "duplicate-test")[0];
    let Detail::Duplicates { keep, .. } = &finding.detail else { panic!("no advice") };
    let copy = finding.tests.iter().find(|&test| test != keep).unwrap();
    format!("{} {}", finding.remedy.split(' ').next().unwrap(), &verdicts.tests[*copy].title["test_".len()..])
}

#[track_caller]
fn assert_advice(titles: [&str; 2], check: &str, expected: &str) {
    assert_eq!(advice_of(&audit_tests(&twins(titles, check))), expected);
}

#[test]
fn a_title_that_names_another_call_is_to_be_repaired() {
    assert_advice(["deepcopy", "copy"], "copy([1]) == [1]", "Repair deepcopy");
}

#[test]
fn a_title_that_names_a_value_which_no_literal_is_is_to_be_repaired() {
    let padded = ["trim_withLeadingWhitespace", "trim"];
    assert_advice(padded, "trim('a') == 'a'", "Repair trim_withLeadingWhitespace");
    assert_advice(padded, "trim('a ') == 'a'", "Repair trim_withLeadingWhitespace");
    assert_advice(padded, "trim(' a') == 'a'", "Delete trim");
    assert_advice(["floats", "ints"], "copy([1]) == [1]", "Repair floats");
    assert_advice(["list", "list_of_none"], "copy([1]) == [1]", "Repair list_of_none");
    assert_advice(["list", "list_of_none"], "copy([None]) == [None]", "Delete list_of_none");
}

#[test]
fn a_failure_message_or_the_name_of_a_local_fulfils_no_title() {
    let test = |title| format!("def test_{title}():\n    whitespace = trim('a')\n    assert whitespace, 'not ok'\n");
    let verdicts = audit_tests(&[test("trim"), test("trim_with_whitespace")].concat());
    assert_eq!(advice_of(&verdicts), "Repair trim_with_whitespace");
}

#[test]
fn a_title_with_one_word_changed_is_to_be_repaired_if_the_body_has_the_other_word() {
    assert_advice(["mode_strict", "mode_lax"], "trim('a', mode='lax')", "Repair mode_strict");
    assert_advice(["mode_strict", "mode_lax"], "trim('a', mode=3)", "Read mode_lax");
    assert_advice(["width_5", "width_3"], "trim('a', width=3)", "Repair width_5");
    assert_advice(["width_1", "width_2"], "trim('a', width=1)", "Delete width_2");
}

#[test]
fn titles_that_differ_in_substance_are_a_question() {
    for (titles, doubted) in [
        (["max_byte", "max_double"], "max_double"),
        (["health", "sse_health"], "sse_health"),
        (["keeps_the_text", "is_quiet_when_offline"], "is_quiet_when_offline"),
        (["creates_visits", "does_not_create_visits"], "does_not_create_visits"),
        (["trim", "size"], "size"),
        (["get_text", "set_text"], "set_text"),
        (["trim", "trim_with_width"], "trim_with_width"),
    ] {
        assert_advice(titles, "trim('a', 'b')", &format!("Read {doubted}"));
    }
}

#[test]
fn a_title_that_says_it_is_a_repeat_is_only_reviewed() {
    let verdicts = audit_tests(&twins(["prepares", "is_idempotent"], "trim('a', 'b')"));
    assert!(of_rule(&verdicts, "duplicate-test").is_empty());
    let message = &of_rule(&verdicts, "near-duplicate-test")[0].message;
    let reason = "but the title of `test_is_idempotent` says \"idempotent\", so it may be a repeat on purpose";
    assert!(message.ends_with(reason), "{message}");
}

#[test]
fn a_review_of_renamed_locals_says_which_code_reads_them() {
    let test = |name| format!("def test_{name}():\n    def {name}(): ...\n    assert label({name})\n");
    let tests = ["from kit import label\n".to_owned(), test("warm"), test("cool")].concat();
    let verdicts =
        audit(&Python, &[("kit.py", "def label(step):\n    return step.__name__\n"), ("test_kit.py", &tests)]);
    let message = &of_rule(&verdicts, "near-duplicate-test")[0].message;
    let reason = "but they differ in names or text that the code at kit.py:2 may read by reflection";
    assert!(message.ends_with(reason), "{message}");
}

#[test]
fn a_condition_in_a_group_counts() {
    let class = |name| format!("class Test{name}:\n    def test_trims(self):\n        assert trim('a')\n");
    assert_eq!(advice_of(&audit_tests(&[class("Plain"), class("WhenOffline")].concat())), "Read trims");
    assert_eq!(advice_of(&audit_tests(&[class("Plain"), class("EdgeCases")].concat())), "Delete trims");
}

#[test]
fn a_title_that_says_nothing_more_is_deleted() {
    for titles in [
        ["keeps_the_items", "gives_an_equal_list"],
        ["short", "brief"],
        ["copy", "copy_2"],
        ["copy_one", "copy_two"],
        ["copy", "copy_with_three_items"],
    ] {
        assert_advice(titles, "copy([3]) == [3]", &format!("Delete {}", titles[1]));
    }
}

#[test]
fn a_fixture_can_fulfil_a_title() {
    let tests = ["trim", "trim_with_tabs"].map(|title| format!("def test_{title}(text):\n    assert trim(text)\n"));
    let advice = |text| {
        advice_of(&audit_tests(&format!("@pytest.fixture\ndef text():\n    return '{text}'\n{}", tests.concat())))
    };
    assert_eq!(advice("a\\tb"), "Delete trim_with_tabs");
    assert_eq!(advice("ab"), "Repair trim_with_tabs");
}

#[test]
fn a_review_of_identical_bodies_names_the_unfulfilled_title() {
    let tests = twins(["trim", "trim_with_commas"], "trim('a', SEEN.append(1))");
    let verdicts = audit_tests(&format!("SEEN = []\n{tests}"));
    let remedy = &of_rule(&verdicts, "near-duplicate-test")[0].remedy;
    assert!(
        remedy.ends_with("The title of `test_trim_with_commas` says \"commas\", which its body lacks."),
        "{remedy}"
    );
}

fn kept_file(files: &[(&str, &str)]) -> String {
    let verdicts = audit(&Python, files);
    let Detail::Duplicates { keep, .. } = of_rule(&verdicts, "duplicate-test")[0].detail else { panic!("no advice") };
    verdicts.tests[keep].place.file.clone()
}

#[test]
fn the_copy_beside_its_code_is_kept() {
    let test = "from shop.fares import fare\ndef test_child():\n    assert fare(4) == 2\n";
    for own in ["tests/test_fares.py", "shop/test_prices.py", "tests/test_fare.py"] {
        let code = [("shop/__init__.py", ""), ("shop/fares.py", "def fare(age): ...\n")];
        assert_eq!(kept_file(&[code[0], code[1], ("a/test_all.py", test), (own, test)]), own);
    }
}

#[test]
fn the_only_test_of_an_alias_is_the_one_to_keep() {
    let test = |name| format!("from shop import {name}\ndef test_child():\n    assert {name}(4) == 2\n");
    let files = [
        ("shop/__init__.py", "from shop.fares import fare, fare as price\n"),
        ("shop/fares.py", "def fare(age): ...\n"),
        ("test_adults.py", "from shop import fare\ndef test_adult():\n    assert fare(40) > 2\n"),
        ("test_fares.py", &test("fare")),
        ("test_old.py", &test("price")),
    ];
    assert_eq!(kept_file(&files), "test_old.py");
}

#[test]
fn two_pairs_of_copies_do_not_vouch_for_each_other() {
    let tests = |name| {
        format!(
            "from shop import {name}\ndef test_a():\n    assert {name}(4)\ndef test_b():\n    assert not {name}()\n"
        )
    };
    let files = [
        ("shop/__init__.py", "from shop.fares import fare, fare as price\n"),
        ("shop/fares.py", "def fare(age): ...\n"),
        ("test_fares.py", &tests("fare")),
        ("test_old.py", &tests("price")),
    ];
    let verdicts = audit(&Python, &files);
    assert_eq!((of_rule(&verdicts, "duplicate-test").len(), of_rule(&verdicts, "near-duplicate-test").len()), (0, 2));
}

#[test]
fn a_test_in_a_third_file_counts_whichever_audits_run() {
    let test = |name| format!("from shop import {name}\ndef test_child():\n    assert {name}(4) == 2\n");
    let project = Project::new(&[
        ("shop/__init__.py", "from shop.fares import fare, fare as price\n"),
        ("shop/fares.py", "def fare(age): ...\n"),
        ("test_adults.py", "from shop import fare\ndef test_adult():\n    assert fare(40) > 2\n"),
        ("test_fares.py", &test("fare")),
        ("test_old.py", &test("price")),
    ]);
    for arguments in ["", "--only redundancy"] {
        let findings = project.audit(arguments).list("findings", &["rule", "file"]);
        assert!(findings.contains(&"duplicate-test test_fares.py".to_owned()), "{findings:?}");
    }
}

#[test]
fn a_doubted_copy_is_neither_marked_for_deletion_nor_fixed() {
    let tests = [IMPORTS, &twins(["max_byte", "max_double"], "trim('a')")].concat();
    let project = Project::new(&[("kit.py", CODE), ("test_kit.py", &tests)]);
    let report = project.audit("--only redundancy").json();
    assert_eq!(report["findings"][0]["unsure"][0], report["tests"][1]["id"]);
    assert!(report["findings"][0].get("repair").is_none());
    let printed = project.run("--only redundancy").stdout;
    assert!(printed.contains("see   test_kit.py:5") && !printed.contains("delete  "), "{printed}");
    assert_eq!(project.run("fix").exits(0).stdout, "");
}

#[test]
fn settings_that_cannot_be_read_leave_no_copy_proven() {
    let tests = [IMPORTS, &twins(["a", "b"], "trim('a')")].concat();
    let rules = |settings| {
        let project = Project::new(&[("pyproject.toml", settings), ("kit.py", CODE), ("test_kit.py", &tests)]);
        project.audit("--only redundancy").list("findings", &["rule"])
    };
    assert_eq!(rules("[tool.pytest.ini_options]\n"), ["duplicate-test"]);
    assert_eq!(rules("[tool.pytest.ini_options\n"), ["near-duplicate-test"]);
}

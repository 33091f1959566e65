//! What a finding says and carries, beyond which tests it holds.

use testaudit_python::Python;
use testaudit_rules::Severity;
use testaudit_rules::verdicts::{Detail, Verdicts};

use super::{audit, of_rule};

const CODE: &str = "def fare(km, surge=1): ...\ndef copy(x): ...\ndef deepcopy(x): ...\n";
const IMPORTS: &str = "import pytest\nfrom taxi import copy, deepcopy, fare\n";

fn audit_tests(tests: &str) -> (String, Verdicts) {
    let text = [IMPORTS, tests].concat();
    let verdicts = audit(&Python, &[("taxi.py", CODE), ("test_taxi.py", &text)]);
    (text, verdicts)
}

#[test]
fn the_copy_that_other_code_calls_is_kept() {
    let (_, verdicts) = audit_tests(
        "def test_a():\n    assert fare(1)\ndef test_b():\n    assert fare(1)\ndef test_twice():\n    test_b()\n    test_b()\n",
    );
    assert!(matches!(of_rule(&verdicts, "duplicate-test")[0].detail, Detail::Duplicates { keep: 1, .. }));
}

#[test]
fn no_override_is_deleted_to_uncover_the_test_that_it_replaces() {
    let method = |name, km| format!("    def test_{name}(self):\n        assert fare({km})\n");
    let classes = [
        "class Base:\n",
        &method("a", 1),
        &method("b", 2),
        "class TestFlat(Base):\n",
        &method("a", 3),
        &method("b", 3),
    ];
    assert!(of_rule(&audit_tests(&classes.concat()).1, "duplicate-test").is_empty());
}

#[test]
fn a_column_is_named_through_a_fixture() {
    let test = |km| format!("def test_{km}(cab):\n    assert cab.drive({km})\n");
    let fixture = "class Cab:\n    def drive(self, miles): ...\n@pytest.fixture\ndef cab():\n    return Cab()\n";
    let (_, verdicts) = audit_tests(&[fixture, &test(1), &test(2)].concat());
    assert!(matches!(&verdicts.findings[0].detail, Detail::Table(table) if table.columns == ["miles"]));
}

#[test]
fn a_table_names_its_columns_and_points_at_each_literal() {
    let test =
        |title, km, cents| format!("def test_{title}():\n    assert fare({km}, 2) == {cents}\n    assert copy({km})\n");
    let (text, verdicts) = audit_tests(&[test("short", 1, 300), test("long", 10, 3000)].concat());
    let finding = of_rule(&verdicts, "parameterization-candidate")[0];
    let Detail::Table(table) = &finding.detail else { panic!("no table") };
    assert_eq!(table.columns, ["km", "expected"]);
    let spelt = |row: usize, column: usize| {
        table.rows[row].cells[column].spans.iter().map(|span| &text[span.range()]).collect::<Vec<_>>()
    };
    assert_eq!([spelt(0, 0), spelt(1, 0), spelt(1, 1)], [vec!["1", "1"], vec!["10", "10"], vec!["3000"]]);
    assert_eq!(finding.severity, Severity::Info);
}

#[test]
fn a_repeated_row_points_at_both_rows() {
    let (text, verdicts) = audit_tests(
        "@pytest.fixture(params=[(1, 'a'), (2, 'b'), (1,  \"a\")])\ndef trip(request):\n    return request.param\n\
         def test_trip(trip):\n    assert fare(*trip)\n",
    );
    let Detail::Rows(rows) = &of_rule(&verdicts, "duplicate-row")[0].detail else { panic!("no rows") };
    let spelt: Vec<_> =
        rows.iter().map(|row| (&text[row.first.span.range()], &text[row.repeat.span.range()])).collect();
    assert_eq!(spelt, [("(1, 'a')", "(1,  \"a\")")]);
}

#[test]
fn thousands_of_copies_are_one_finding_with_a_short_message() {
    let tests: String = (0..3000).map(|number| format!("def test_{number}():\n    assert fare(1)\n")).collect();
    let (_, verdicts) = audit_tests(&tests);
    let [finding] = &verdicts.findings[..] else { panic!("{} findings", verdicts.findings.len()) };
    assert_eq!((finding.tests.len(), finding.parts.len()), (3000, 3000));
    assert!(finding.message.len() < 200, "{}", finding.message);
}

/// Baselines store fingerprints. If this fails, every user's baseline would stop matching.
#[test]
fn a_fingerprint_never_changes() {
    let fingerprint = |context: &str| {
        let test =
            |title| format!("def test_{title}():\n    total = fare(2, surge=3).cents\n    assert total - 1 == 899\n");
        let (_, verdicts) = audit_tests(&[context, &test("a"), &test("b")].concat());
        of_rule(&verdicts, "duplicate-test")[0].fingerprint.to_string()
    };
    assert_eq!(fingerprint(""), "a8490664d1fd05d069e6c1fe4386d85b");
    assert_eq!(fingerprint("@pytest.fixture(autouse=True)\ndef clock():\n    copy(1)\n"), fingerprint(""));
}

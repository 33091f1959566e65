//! Tests that are not read: how reports count them, and what a selection makes of their doubt.
#![cfg(all(feature = "java", feature = "javascript", feature = "ruby"))]

use super::*;

const RUST: &str = "#[test]\nfn orders() { order(10); }\n";
const WARD: &str = "from ward import test\nfrom shop import order\n@test('most')\ndef _():\n    assert order(10)\n";

const LOCKERS: &str = "\
public class Lockers {
    public static int rent(int days) {
        if (days > 30) throw new IllegalArgumentException();
        return days * 4;
    }
}
";
const LOCKERS_TEST: &str = "\
import org.junit.Test;
import static org.junit.Assert.assertEquals;
public class LockersTest {
    @Test public void oneDay() { assertEquals(4, Lockers.rent(1)); }
}
";
const DESK: &str = "public class Desk {\n    public static int book(int days) { return Lockers.rent(days + 1); }\n}\n";
const KOTLIN: &str = "app/src/test/kotlin/DeskTest.kt";

/// Only a Kotlin test in `app` may fill the gaps of `Lockers.rent` in `lib`, and only through `Desk.book`.
fn depot() -> Project {
    Project::repository(&[
        ("lib/build.gradle", ""),
        ("lib/src/main/java/Lockers.java", LOCKERS),
        ("lib/src/main/java/Desk.java", DESK),
        ("lib/src/test/java/LockersTest.java", LOCKERS_TEST),
        ("app/build.gradle", "dependencies { implementation project(':lib') }"),
        (KOTLIN, "class DeskTest {\n    @Test fun month() { Desk.book(29) }\n}\n"),
        ("other/build.gradle", ""),
        ("other/src/main/java/Other.java", "class Other {}"),
    ])
}

impl Outcome {
    #[track_caller]
    fn verdicts(&self) -> Vec<String> {
        self.list("entry_points", &["name", "verdict"])
    }

    #[track_caller]
    fn unread(&self) -> Vec<String> {
        let all = self.list("diagnostics", &["code", "file", "message"]);
        all.iter().filter_map(|diagnostic| diagnostic.strip_prefix("unread-tests ")).map(str::to_owned).collect()
    }
}

#[test]
fn a_foreign_language_is_counted_and_casts_no_doubt() {
    let project = Project::new(&SHOP[..2]);
    ["a", "b/c", "b/d/e", "f"].iter().for_each(|name| project.write(&format!("engine/tests/{name}.rs"), RUST));
    project.write("engine/src/lib.rs", "fn order() {}");
    project.write("engine/tests/fixtures/sample.rs", RUST);
    let outcome = project.audit("").exits(1);
    assert_eq!(outcome.unread(), ["engine/tests tests that are not read: 4 Rust files (a.rs, b/c.rs, b/d/e.rs, …)"]);
    assert_eq!((outcome.verdicts(), &outcome.json()["complete"]), (vec!["order SHALLOW".to_owned()], &true.into()));
}

#[test]
fn a_deep_tree_takes_few_rows() {
    let project = Project::new(&SHOP);
    (0..40).for_each(|number| project.write(&format!("crates/{}/m{number}/mod.rs", number % 2), RUST));
    assert_eq!(project.audit("").list("diagnostics", &["file"]), ["crates/0", "crates/1"]);
}

#[test]
fn unread_tests_in_a_supported_language_leave_the_run_incomplete() {
    let project = Project::new(&[SHOP[0], SHOP[1], ("specs/test_most.py", WARD)]);
    let outcome = project.audit("--fail-on-incomplete").exits(3);
    assert_eq!(outcome.unread(), ["specs tests that are not read: 1 Ward file (test_most.py)"]);
    let evidence = outcome.json()["entry_points"][0]["bva"]["evidence"].to_string();
    assert!(evidence.contains("specs/test_most.py holds tests that were not read"), "{evidence}");
    assert_eq!(project.audit("--only redundancy").unread(), outcome.unread());
}

#[test]
fn what_the_settings_leave_out_is_not_unread() {
    let rules = "ruleTester.run('no-tabs', rule, { valid: [] })\n";
    let unread = [("specs/test_most.py", WARD), ("specs/tabs.test.js", rules)];
    for (file, settings) in [
        (unread[0], ("testaudit.toml", "exclude = ['specs/']")),
        (unread[0], ("testaudit.toml", "include = ['test_low.py']")),
        (unread[1], ("jest.config.json", r#"{"testPathIgnorePatterns": ["specs"]}"#)),
    ] {
        assert_eq!(Project::new(&[SHOP[0], SHOP[1], file]).audit("").unread().len(), 1, "{file:?}");
        let project = Project::new(&[SHOP[0], SHOP[1], file, settings]);
        assert_eq!(project.audit("").exits(1).diagnostics(), NONE, "{settings:?}");
    }
}

#[test]
fn a_run_that_finds_only_unread_tests_names_them() {
    let unit = "class CartTest < Test::Unit::TestCase\n  def test_empty; end\nend\n";
    let qunit = "QUnit.test('is empty', () => {})\n";
    let project = Project::new(&[("test/tc_cart.rb", unit), ("spec/cart.js", qunit), ("lib.rs", RUST)]);
    project.run("").is_error(&["found no test file", "1 Test::Unit file (tc_cart.rb)", "cart.js", "1 Rust file"]);
}

#[test]
fn a_test_file_of_an_unknown_runner_is_counted() {
    let unknown = "const it = harness()\nit('adds', () => {})\n";
    let helper = "export function shared() {\n  it('adds', () => {})\n}\n";
    let project = Project::new(&[("__tests__/a.js", unknown), ("__tests__/shared.js", helper)]);
    assert_eq!(project.audit("").unread(), ["__tests__ tests that are not read: 1 JavaScript file (a.js)"]);
}

#[test]
fn the_evidence_names_the_file_and_the_caller() {
    let report = depot().audit("").exits(0).json();
    let evidence = report["entry_points"][0]["neg"]["evidence"].as_str().unwrap();
    let doubt = format!("but {KOTLIN} holds tests that were not read and may reach it through `Desk.book`");
    assert!(evidence.ends_with(&doubt), "{evidence}");
    assert_eq!(report["complete"], true);
}

#[test]
fn a_change_that_ends_the_doubt_touches_the_entry_point() {
    let changes: [fn(&Project); 4] = [
        |project| project.remove(KOTLIN),
        |project| project.replace(KOTLIN, "Desk.book(29)", "check(true)"),
        |project| project.replace("lib/src/main/java/Desk.java", "Lockers.rent(days + 1)", "days"),
        |project| project.write("app/build.gradle", ""),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let project = depot();
        assert_eq!(project.audit("").verdicts(), ["Lockers.rent UNKNOWN"]);
        change(&project);
        let (full, diff) = (project.audit("--no-cache").exits(1), project.audit("--diff HEAD").exits(1));
        assert_eq!(diff.json()["findings"], full.json()["findings"], "change {number}");
        assert_eq!(project.audit("").json(), full.json(), "change {number}");
    }
}

#[test]
fn a_selection_keeps_the_doubt_from_outside_it() {
    let project = depot();
    project.append("lib/src/main/java/Lockers.java", "// more\n");
    let full = project.audit("--no-cache");
    for arguments in ["--diff HEAD", "lib", "lib/src/test/java/LockersTest.java", KOTLIN, ""] {
        let outcome = project.audit(arguments).exits(0);
        assert_eq!(outcome.json()["entry_points"], full.json()["entry_points"], "{arguments}");
        assert_eq!(outcome.unread(), full.unread(), "{arguments}");
    }
}

#[test]
fn a_change_to_unread_tests_is_mentioned() {
    let project = depot();
    project.write("engine/a.rs", RUST);
    project.commit();
    project.append("other/src/main/java/Other.java", "// more\n");
    assert_eq!(project.audit("--diff HEAD").unread(), NONE);
    project.append("engine/a.rs", "// more\n");
    assert_eq!(project.audit("--diff HEAD").unread(), ["engine tests that are not read: 1 Rust file (a.rs)"]);
    project.remove("engine/a.rs");
    let removed = "engine this change removes tests that were not read: 1 Rust file (a.rs)";
    assert_eq!(project.audit("--diff HEAD").unread(), [removed]);
}

#[test]
fn tracked_tests_in_an_output_folder_are_counted_and_cast_doubt() {
    let test = |check| format!("import {{ pen }} from '../pen'\nit('pens', () => {{ {check} }})\n");
    let project = Project::repository(&[
        ("pen.js", "export function pen(size) {\n  if (size < 1) throw new Error('size')\n  return size\n}\n"),
        ("test/pen.test.js", &test("expect(pen(40)).toBe(40)")),
        ("build/pen.test.js", &test("expect(() => pen(0)).toThrow()")),
        ("build/bundle.js", ""),
    ]);
    project.write("build/untracked.test.js", test(""));
    let outcome = project.audit("--fail-on-incomplete").exits(3);
    assert_eq!(outcome.verdicts(), ["pen UNKNOWN"]);
    let [note] = &outcome.unread()[..] else { panic!("{outcome:?}") };
    assert!(note.starts_with("build tests that are not read: 1 file in a folder that looks built (pen.test.js)"));
    project.remove("build/pen.test.js");
    assert_eq!(project.audit("--diff HEAD").exits(1).verdicts(), ["pen SHALLOW"]);
    project.git("checkout .");
    project.write("testaudit.toml", "exclude = ['!build/']");
    assert_eq!(project.audit("").diagnostics(), NONE);
}

#[test]
fn a_test_file_with_no_text_may_reach_all_of_its_project() {
    let project = Project::new(&[SHOP[0], SHOP[1], ("other/pyproject.toml", "")]);
    let too_large = "#\n".repeat(5 << 20);
    project.write("other/test_large.py", &too_large);
    assert_eq!(project.audit("").verdicts(), ["order SHALLOW"]);
    project.write("test_large.py", &too_large);
    assert_eq!(project.audit("").verdicts(), ["order UNKNOWN"]);
}

#[test]
fn only_what_a_file_really_declares_is_mentioned() {
    let project = depot();
    let verdicts = || {
        let cached = project.audit("");
        assert_eq!(cached, project.audit("--no-cache"));
        cached.verdicts()
    };
    project.write(KOTLIN, "class DeskTest {\n    @Test fun month() { desk.reserve(29) }\n}\n");
    project.write("lib/src/main/java/Desk.java", format!("/* class\n int reserve(int days) */\n{DESK}"));
    assert_eq!(verdicts(), ["Lockers.rent SHALLOW"]);
    project.replace("lib/src/main/java/Desk.java", "int book(", "int\n    reserve (");
    assert_eq!(verdicts(), ["Lockers.rent UNKNOWN"]);
}

#[test]
fn a_mentioned_class_leads_to_its_bases() {
    let project = depot();
    project.write(KOTLIN, "class DeskTest {\n    @Test fun month() { run(Counter()) }\n}\n");
    project.write("lib/src/main/java/Counter.java", "@Deprecated\npublic class Counter {}\n");
    assert_eq!(project.audit("").verdicts(), ["Lockers.rent SHALLOW"]);
    project.replace("lib/src/main/java/Counter.java", "{}", "\n    extends Desk {}");
    assert_eq!(project.audit("").verdicts(), ["Lockers.rent UNKNOWN"]);
}

use super::*;

fn severities(project: &Project, arguments: &str) -> Vec<String> {
    project.audit(arguments).list("findings", &["file", "severity"])
}

#[test]
fn overrides_beat_rules_and_flags_beat_both() {
    let settings = "rules.duplicate-test = 'off'\n\
                    [[overrides]]\npaths = ['new/']\nrules.duplicate-test = 'warning'\n\
                    [[overrides]]\npaths = ['**/test_b.py']\nrules.duplicate-test = 'info'\n";
    let project = Project::new(&[
        ("testaudit.toml", settings),
        ("old/test_a.py", &copies("sum")),
        ("new/test_a.py", &copies("max")),
        ("new/test_b.py", &copies("min")),
    ]);
    assert_eq!(severities(&project, ""), ["new/test_a.py warning", "new/test_b.py info"]);
    let all = ["new/test_a.py error", "new/test_b.py error", "old/test_a.py error"];
    assert_eq!(severities(&project, "--rule duplicate-test=error"), all);
    project.write("../other.toml", "include = ['./old']");
    assert_eq!(severities(&project, "--config ../other.toml"), ["old/test_a.py error"]);
}

#[test]
fn bad_settings_name_the_key_and_the_line() {
    let project = Project::new(&SHOP);
    for (text, words) in [
        ("\nexclud = []", ["testaudit.toml:2", "`exclud`"]),
        ("[coverage]\nbva = 'four-value'", ["testaudit.toml:2", "three-value"]),
        ("[rules]\nduplicates = 'off'", ["testaudit.toml:2", "no rule `duplicates`"]),
        ("include = 'tests'", ["testaudit.toml:1", "sequence"]),
        ("exclude = ['a[']", ["testaudit.toml", "`exclude`"]),
        ("plugin = 'touch ran'", ["testaudit.toml:1", "`plugin`"]),
        ("[rules", ["testaudit.toml:1", "help:"]),
    ] {
        project.write("testaudit.toml", text);
        project.run("").is_error(&words);
    }
}

#[test]
fn the_coverage_settings_reach_the_verdict() {
    let project = Project::new(&SHOP);
    let verdicts = |arguments| project.audit(arguments).list("entry_points", &["verdict"]);
    assert_eq!(verdicts(""), ["PASS"]);
    project.write("testaudit.toml", "coverage.bva = 'two-value'");
    assert_eq!(verdicts(""), ["SHALLOW"]);
    assert_eq!(verdicts("--bva either"), ["PASS"]);
    project.run("").exits(1);
    project.run("--rule shallow-coverage=warning").exits(0);
    project.write("docs/test-conventions.md", "- `order` is happy-path-only.\n");
    assert_eq!(verdicts(""), ["EXEMPT"]);
}

#[test]
fn an_excluded_source_file_has_no_entry_points() {
    let project = Project::new(&SHOP[..2]);
    assert_eq!(project.audit("").exits(1).list("test_files", &["cleared"]), ["false"]);
    project.write("testaudit.toml", "exclude = ['shop.py']");
    let outcome = project.audit("").exits(0);
    assert_eq!(outcome.list("entry_points", &["name"]), NONE);
    assert_eq!(outcome.list("test_files", &["cleared"]), ["true"]);
}

#[test]
fn what_marks_an_integration_test_can_be_changed() {
    let marked = format!("import pytest\n@pytest.mark.integration\n{}", test("marked", "min"));
    let project = Project::new(&[
        ("e2e/test_a.py", &test("browser", "sum")),
        ("system/test_a.py", &test("system", "max")),
        ("test_marked.py", &marked),
    ]);
    let flags = || project.audit("").list("tests", &["name", "integration"]);
    assert_eq!(flags(), ["test_browser true", "test_marked true", "test_system null"]);
    project.write("testaudit.toml", "[integration]\npaths = ['system/']\nmarkers = []");
    assert_eq!(flags(), ["test_browser null", "test_marked null", "test_system true"]);
}

#[test]
fn each_include_that_takes_no_test_file_is_named() {
    let project = Project::repository(&SHOP);
    project.write("testaudit.toml", "include = ['test_*.py', 'tset/', 'shop.py', '!old/']");
    project.commit();
    project.append("shop.py", "# more\n");
    let fault = |pattern| {
        let message = "in `include` matches no test file that can be audited; mend or remove it";
        format!("testaudit.toml unmatched-include `{pattern}` {message}")
    };
    for selection in ["", "--diff HEAD", "test_low.py"] {
        let outcome = project.audit(&format!("--fail-on-incomplete {selection}")).exits(3);
        assert_eq!(outcome.diagnostics(), ["shop.py", "tset/"].map(fault));
    }
    project.write("testaudit.toml", "include = ['tset/']");
    project.run("").is_error(&["`tset/` in `include`"]);
    project.write("testaudit.toml", "include = ['!old/']");
    project.run("--diff HEAD").is_error(&["`!old/`", "`exclude`"]);
}

#[test]
fn an_exemption_of_nothing_is_named_where_all_was_judged() {
    let conventions = "- `order` is happy-path-only.\n- `ordr` is happy-path-only.\n- `gone` is not happy-path-only.\n";
    let project = Project::repository(&[SHOP[0], SHOP[1], ("test_other.py", &test("other", "max"))]);
    project.write("docs/test-conventions.md", conventions);
    let notes = |arguments| project.audit(arguments).exits(0).list("diagnostics", &["file", "line", "code"]);
    for arguments in ["--fail-on-incomplete", "--diff HEAD", "docs/test-conventions.md"] {
        assert_eq!(notes(arguments), ["docs/test-conventions.md 2 unused-exemption"], "{arguments}");
    }
    project.commit();
    project.append("test_other.py", "# more\n");
    for arguments in ["--only redundancy", "--diff HEAD", "docs test_other.py"] {
        assert_eq!(notes(arguments), NONE, "{arguments}");
    }
}

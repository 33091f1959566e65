use super::*;

const COMMENT: &str = "# testaudit-ignore duplicate-test: kept for the manual\n";

fn audit(text: &str) -> Outcome {
    Project::new(&[("test_a.py", text)]).audit("")
}

#[test]
fn a_comment_above_or_in_either_test_suppresses_the_pair() {
    let (one, two) = (test("one", "sum"), test("two", "sum"));
    for text in [
        format!("{COMMENT}{one}{two}"),
        format!("{one}{COMMENT}# It has a second line.\n{two}"),
        format!("{one}{}", two.replace("):\n", &format!("):  {COMMENT}"))),
        format!("{one}{}", two.replace("):\n", &format!("):\n    {COMMENT}"))),
        format!("{one}# testaudit-ignore near-duplicate-test, duplicate-test: kept for the manual\n{two}"),
    ] {
        let outcome = audit(&text).exits(0);
        assert_eq!(outcome.list("findings", &["standing", "suppression"]), ["suppressed kept for the manual"]);
    }
}

#[test]
fn a_comment_on_another_test_or_rule_is_unused() {
    let other = test("other", "max");
    for text in [
        format!("{COMMENT}{other}{}", copies("sum")),
        format!("{}{}", other.replace(")\n\n", &format!(")  {COMMENT}")), copies("sum")),
        format!("# testaudit-ignore duplicate-row: no table\n{}", copies("sum")),
    ] {
        assert_eq!(audit(&text).exits(1).list("diagnostics", &["code", "incomplete"]), ["unused-suppression false"]);
    }
    let project = Project::new(&[("test_a.py", &format!("{COMMENT}{other}"))]);
    assert_eq!(project.audit("--only coverage").diagnostics(), NONE);
}

#[test]
fn a_comment_needs_a_known_rule_and_a_reason() {
    for comment in ["testaudit-ignore duplicate-test", "testaudit-ignore: why", "testaudit-ignore twins: why"] {
        let outcome = audit(&format!("# {comment}\n{}", copies("sum"))).exits(1);
        assert_eq!(outcome.list("diagnostics", &["code", "line"]), ["invalid-suppression 1"]);
    }
    assert_eq!(audit(&format!("# No testaudit-ignore is needed.\n{}", copies("sum"))).exits(1).diagnostics(), NONE);
}

#[test]
fn a_comment_does_not_excuse_a_further_copy() {
    let text = format!("{}{COMMENT}{}{}", test("one", "sum"), test("two", "sum"), test("three", "sum"));
    let outcome = audit(&text).exits(1);
    assert_eq!(outcome.list("findings", &["line"]), ["8"]);
    assert_eq!(outcome.json()["findings"][0]["tests"].as_array().unwrap().len(), 2);
}

#[test]
fn a_comment_on_the_entry_point_suppresses_its_gap() {
    let project = Project::new(&SHOP[..2]);
    project.write("shop.py", format!("# testaudit-ignore untested-boundary: the form checks it\n{ORDER}"));
    assert_eq!(project.audit("").exits(0).errors(), ["untested-boundary shop.py suppressed"]);
}

#[test]
#[cfg(all(feature = "javascript", feature = "go", feature = "java", feature = "ruby"))]
fn each_language_has_its_comments() {
    let say = "testaudit-ignore duplicate-test: wanted";
    let script = format!("it('a', () => expect(f()).toBe(1));\n/* {say} */\nit('b', () => expect(f()).toBe(1));\n");
    let body = "(t *testing.T) { if f() { t.Fail() } }\n";
    let go = format!("package a\nimport \"testing\"\nfunc TestA{body}// {say}\nfunc TestB{body}");
    let body = "() { org.junit.Assert.assertTrue(F.f()); }\n";
    let java = format!(
        "import org.junit.Test;\nclass ATest {{\n@Test public void a{body}/**\n * {say}\n */\n@Test\npublic void b{body}}}\n"
    );
    let ruby =
        format!("describe 'x' do\n  it {{ expect(F.f).to eq 1 }}\n  # {say}\n  it {{ expect(F.f).to eq 1 }}\nend\n");
    let files =
        [("a.test.ts", &*script), ("a_test.go", &go), ("src/test/java/ATest.java", &java), ("spec/a_spec.rb", &ruby)];
    assert_eq!(Project::new(&files).audit("").exits(0).list("findings", &["suppression"]), ["wanted"; 4]);
}

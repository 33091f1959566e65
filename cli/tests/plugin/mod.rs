//! `--plugin`, with a shell script that gives canned answers.

use serde_json::{Value, json};

use crate::support::{Outcome, PROGRAM, Project};

const DESCRIPTION: &str = r#"{"protocol":1,"language":"toy","files":["**/*.toy"],"test_files":["**/*.toy"]}"#;
const SOURCE: &str = "first: ping 1\nother: ping 1\n";

/// A test a line, each a call with one number.
fn answer(numbers: [&str; 2]) -> Value {
    let mut nodes = vec![json!({"kind": "module", "start": 0, "end": SOURCE.len()})];
    for (line, number) in numbers.into_iter().enumerate() {
        let (function, start, end) = (nodes.len(), line * 14, line * 14 + 13);
        let node = |kind, role, parent, text| json!({"kind": kind, "role": role, "parent": parent, "text": text, "start": start, "end": end});
        nodes.extend([
            node("function", "statement", 0, ""),
            node("call", "body", function, ""),
            node("name", "callee", function + 1, "ping"),
            node("integer", "argument", function + 1, number),
        ]);
    }
    let tests =
        [(1, "first"), (5, "other")].map(|(node, title)| json!({"node": node, "function": node, "title": title}));
    json!({"nodes": nodes, "tests": tests})
}

/// Audits with a plugin that describes itself and then runs `on_lower` for each file.
fn audit(description: &str, on_lower: &str) -> Outcome {
    let script =
        format!("while read -r line; do case $line in *describe*) echo '{description}';; *) {on_lower};; esac; done");
    let project = Project::new(&[
        ("a.toy", SOURCE),
        ("plugin.sh", &script),
        ("test_a.py", "def test_a(shop):\n    assert shop\n"),
    ]);
    Outcome::of(project.command(PROGRAM, "--format json --fail-on-incomplete").args(["--plugin", "sh plugin.sh"]))
}

#[test]
fn a_plugins_tests_are_audited_and_gate() {
    let outcome = audit(DESCRIPTION, &format!("echo '{}'", answer(["1", "1"]))).exits(1);
    assert_eq!(outcome.list("findings", &["rule", "language", "line"]), ["duplicate-test toy 2"]);
    let outcome = audit(DESCRIPTION, &format!("echo '{}'", answer(["1", "2"]))).exits(0);
    assert_eq!(outcome.list("findings", &["rule"]), ["parameterization-candidate"]);
}

/// The rules that fire on two equal tests, with these further fields in the description.
fn rules_under(tables: &Value) -> Vec<String> {
    let mut description: Value = serde_json::from_str(DESCRIPTION).unwrap();
    description.as_object_mut().unwrap().extend(tables.as_object().unwrap().clone());
    audit(&description.to_string(), &format!("echo '{}'", answer(["1", "1"]))).list("findings", &["rule"])
}

#[test]
fn a_plugins_tables_decide_as_those_of_a_built_in_frontend_do() {
    let effect = |effect: Value| rules_under(&json!({"effects": {"functions": {"pi*": [effect]}}}));
    assert_eq!(effect(json!("reads")), ["duplicate-test"]);
    assert_eq!(effect(json!({"advances": "random"})), ["near-duplicate-test"]);

    let is_hollow =
        |reach| rules_under(&json!({"testing": {"libraries": {"ping": reach}}})).contains(&"hollow-test".to_owned());
    assert!(is_hollow("contained") && !is_hollow("outside"));
}

#[test]
fn a_crash_or_a_bad_answer_costs_the_file_and_says_why() {
    let broken = |pointer: &str, value: Value| {
        let mut answer = answer(["1", "1"]);
        *answer.pointer_mut(pointer).unwrap() = value;
        format!("echo '{answer}'")
    };
    for (on_lower, cause) in [
        ("exit 1".to_owned(), "ended without a whole answer"),
        ("echo oops".to_owned(), "malformed"),
        (r#"echo '{"error":"too odd"}'"#.to_owned(), "the plugin says: too odd"),
        (broken("/nodes/3/parent", json!(7)), "node 3: it does not follow its parent"),
        (broken("/nodes/2/end", json!(999)), "node 2: its start and end"),
        (broken("/tests/0/node", json!(99)), "there is no node 99"),
        (broken("/tests/0/function", json!(2)), "is no function"),
    ] {
        let diagnostics = audit(DESCRIPTION, &on_lower).exits(3).list("diagnostics", &["file", "message"]);
        assert!(
            diagnostics.len() == 1 && diagnostics[0].starts_with("a.toy") && diagnostics[0].contains(cause),
            "{diagnostics:?}"
        );
    }
}

#[cfg(feature = "python")]
#[test]
fn a_bad_description_leaves_the_run_incomplete() {
    for (description, cause) in [
        ("{}", "malformed"),
        (&DESCRIPTION.replace(":1,", ":2,"), "speaks protocol 2"),
        (&DESCRIPTION.replace(":1,", r#":1,"words":{"any_type":[]},"#), "unknown field `any_type`"),
    ] {
        let outcome = audit(description, "exit").exits(3);
        assert!(outcome.list("diagnostics", &["message"]).concat().contains(cause), "{}", outcome.stdout);
        assert_eq!(outcome.list("tests", &["name"]), ["test_a"]);
    }
}

#[test]
fn only_the_flag_starts_a_plugin() {
    Project::new(&[]).run("--plugin ./absent").is_error(&["cannot start the plugin `./absent`"]);
    Project::new(&[("testaudit.toml", "plugin = 'sh plugin.sh'\n")]).run("").is_error(&["plugin"]);
}

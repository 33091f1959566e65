//! `docs/rules.md` is made from the rules' own pages.

use std::fmt::Write;

use testaudit_rules as rules;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");

fn manual() -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "# Rules\n\n<!-- Made from the page beside each rule. To renew: TESTAUDIT_UPDATE=1 cargo test -->\n\n\
         `testaudit explain RULE` prints a rule's page. `--rule RULE=off|info|warning|error` sets its severity.\n\n\
         | Rule | Verdict | Default | Reports |\n|---|---|---|---|\n",
    );
    for rule in rules::all() {
        let default = format!("{:?}", rule.default).to_lowercase();
        writeln!(text, "| [`{0}`](#{0}) | {1} | {default} | {2} |", rule.id, rule.verdict, rule.summary)?;
    }
    for rule in rules::all() {
        write!(text, "\n## {}\n\n{}\n", rule.id, rule.doc.trim())?;
    }
    Ok(text)
}

#[test]
fn the_manual_holds_every_rule_as_it_is() {
    let manual = manual().unwrap();
    if std::env::var_os("TESTAUDIT_UPDATE").is_some() {
        std::fs::write(PATH, &manual).unwrap();
    }
    let stored = std::fs::read_to_string(PATH).unwrap_or_default();
    assert!(stored == manual, "docs/rules.md is stale: run `TESTAUDIT_UPDATE=1 cargo test`");
}

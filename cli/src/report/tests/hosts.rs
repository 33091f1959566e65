//! SARIF, GitHub annotations and GitLab Code Quality.

use std::collections::BTreeSet;

use serde_json::json;
use testaudit_rules::verdicts::Standing;

use super::parse;
use super::sample::Sample;
use crate::report::Format;

#[test]
fn sarif_points_at_one_line_in_utf16_columns() {
    let log = parse(&Sample::shop().render(Format::Sarif));
    let results = log["runs"][0]["results"].as_array().unwrap();
    let region = |rule: &str| {
        let result = results.iter().find(|result| result["ruleId"] == rule).unwrap();
        result["locations"][0]["physicalLocation"]["region"].clone()
    };
    assert_eq!(region("duplicate-test"), json!({ "startLine": 5, "endLine": 5, "startColumn": 3, "endColumn": 25 }));
    // The emoji before the bound is four bytes, and two code units.
    assert_eq!(
        region("untested-boundary"),
        json!({ "startLine": 2, "endLine": 2, "startColumn": 27, "endColumn": 35 })
    );
}

#[test]
fn a_host_raises_nothing_for_a_finding_that_is_not_open() {
    let shows = |standing: &Standing, format| {
        let mut sample = Sample::shop();
        sample.verdicts.findings.iter_mut().for_each(|finding| finding.standing = standing.clone());
        sample.render(format).contains("The remedy.")
    };
    for (standing, shown) in [
        (Standing::Open, [true, true, true]),
        (Standing::Baselined, [false, false, false]),
        (Standing::Suppressed("on purpose".to_owned()), [false, false, false]),
        // GitLab would call it fixed, since the target branch's report has it.
        (Standing::Existing, [false, false, true]),
    ] {
        let formats = [Format::Sarif, Format::Github, Format::Gitlab];
        assert_eq!(formats.map(|format| shows(&standing, format)), shown, "{standing:?}");
    }
}

#[test]
fn sarif_encodes_paths_and_escapes_messages() {
    let mut sample = Sample::shop();
    sample.verdicts.findings.drain(..5);
    sample.verdicts.findings[0].place.file = "app/[id] é/100%.ts".to_owned();
    sample.verdicts.findings[0].message = "{0} [click](1)".to_owned();
    sample.run.selection.paths.push("app".to_owned());
    let run = &parse(&sample.render(Format::Sarif))["runs"][0];
    let result = &run["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "app/%5Bid%5D%20%C3%A9/100%25.ts"
    );
    assert_eq!(
        result["message"]["text"],
        "{{0}} \\[click\\](1). The remedy.\nentry point: [add](1)\nsee: [adds an item](2)"
    );
    assert_eq!(run["automationDetails"]["id"], "testaudit/app/");
}

#[test]
fn annotations_escape_what_the_runner_would_parse() {
    let mut sample = Sample::shop();
    sample.verdicts.findings.drain(..5);
    sample.verdicts.diagnostics.clear();
    sample.verdicts.findings[0].place.file = "a,b:c%.ts".to_owned();
    sample.verdicts.findings[0].message = "100%0A\n::error::x".to_owned();
    assert_eq!(
        sample.render(Format::Github),
        "::error file=a%2Cb%3Ac%25.ts,line=2,endLine=2,title=testaudit untested-boundary\
         ::100%250A\\n::error::x%0AThe remedy.\n"
    );
}

#[test]
fn annotations_keep_to_the_limit_and_count_the_rest() {
    let text = Sample::crowded(19).render(Format::Github);
    let of_level = |level: &str| text.lines().filter(|line| line.starts_with(level)).count();
    assert_eq!([of_level("::error"), of_level("::warning"), of_level("::notice")], [10, 10, 1]);
    assert!(text.contains("test/old.test.ts:3: syntax error") && text.contains("61 more findings"), "{text}");
    assert!(!text.contains("near-duplicate-test"), "a settled finding gets no annotation");
}

#[test]
fn gitlab_entries_never_collapse() {
    let report = parse(&Sample::crowded(2).render(Format::Gitlab));
    let entries = report.as_array().unwrap();
    assert_eq!(entries.iter().map(|entry| entry["fingerprint"].as_str().unwrap()).collect::<BTreeSet<_>>().len(), 13);
    assert_eq!(entries[0]["location"], json!({ "path": "src/cart.ts", "lines": { "begin": 2 } }));
    assert_eq!((&entries[0]["severity"], &entries[12]["check_name"]), (&json!("major"), &json!("syntax")));
}

//! Renaming a local or a private function, extracting a helper and adding inert statements change no verdict.
//!
//! Each seed gives a small program with tests, and a chain of edits to it. Every link of the chain is written as a
//! project of its own, and one run audits them all.

mod edits;
mod languages;
mod program;
mod samples;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use self::edits::{EDITS, Edit, LARGE_EDITS};
use self::languages::{File, Language};
use crate::support::Project;

const SEEDS: u64 = 4;
/// Only so many chains end in the edits that add hundreds of statements, which take most of the time.
const SEEDS_WITH_LARGE_EDITS: u64 = 1;

#[test]
#[cfg(feature = "javascript")]
fn no_edit_changes_a_verdict_in_typescript() {
    assert_verdicts_stay(&languages::TypeScript);
}

#[test]
#[cfg(feature = "python")]
fn no_edit_changes_a_verdict_in_python() {
    assert_verdicts_stay(&languages::Python);
}

#[test]
#[cfg(feature = "go")]
fn no_edit_changes_a_verdict_in_go() {
    assert_verdicts_stay(&languages::Go);
}

#[test]
#[cfg(feature = "java")]
fn no_edit_changes_a_verdict_in_java() {
    assert_verdicts_stay(&languages::Java);
}

#[test]
#[cfg(feature = "ruby")]
fn no_edit_changes_a_verdict_in_ruby() {
    assert_verdicts_stay(&languages::Ruby);
}

/// One state of a program.
struct Version {
    folder: String,
    /// What made it from the version before it. A chain starts with `None`.
    edit: Option<&'static Edit>,
    files: Vec<File>,
}

fn assert_verdicts_stay(language: &dyn Language) {
    let versions: Vec<_> = (0..SEEDS).flat_map(|seed| chain(language, seed)).collect();
    let project = Project::new(&[]);
    for Version { folder, files, .. } in &versions {
        files.iter().for_each(|(path, text)| project.write(&format!("{folder}/{path}"), text));
    }
    let report = project.audit("--no-cache").json();
    let judged: Vec<_> = versions.iter().map(|version| (version, verdicts_in(&report, &version.folder))).collect();
    let unedited = judged.iter().filter(|(version, _)| version.edit.is_none());
    assert_varied(unedited.flat_map(|(_, verdicts)| verdicts.clone()).collect());

    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for ((before, old), (after, new)) in judged.iter().zip(&judged[1..]) {
        if let Some(edit) = after.edit.filter(|_| old != new) {
            failures.entry(edit.name).or_default().push(describe(before, after, old, new));
        }
    }
    let shortest = failures.iter().map(|(edit, examples)| {
        let example = examples.iter().min_by_key(|example| example.len()).unwrap();
        format!("== \"{edit}\" changed verdicts for {} of the seeds, such as in {example}\n", examples.len())
    });
    assert!(failures.is_empty(), "\n{}", shortest.collect::<String>());
}

fn chain(language: &dyn Language, seed: u64) -> Vec<Version> {
    let rng = &mut Rng::with_seed(seed);
    let mut program = samples::program(seed, rng);
    let mut edits: Vec<_> = EDITS.iter().collect();
    rng.shuffle(&mut edits);
    // Renaming comes once more after the shuffled edits, when every kind of helper exists.
    edits.extend(EDITS.iter().filter(|edit| edit.name.starts_with("rename")));
    edits.extend(LARGE_EDITS.iter().filter(|_| seed < SEEDS_WITH_LARGE_EDITS));

    let mut versions = Vec::new();
    for (step, edit) in [None].into_iter().chain(edits.into_iter().map(Some)).enumerate() {
        edit.inspect(|edit| (edit.apply)(&mut program, rng));
        let folder = format!("seed{seed}-step{step}");
        versions.push(Version { files: languages::files(language, &program, &folder), folder, edit });
    }
    versions
}

/// The axes, findings, statuses of tests and diagnostics of one project, without what an edit may move or reword.
fn verdicts_in(report: &Value, folder: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let prefix = format!("{folder}/");
    let [points, findings, tests, diagnostics] = ["entry_points", "findings", "tests", "diagnostics"].map(|list| {
        let items = report[list].as_array().unwrap().iter();
        items.filter(|item| item["file"].as_str().unwrap().starts_with(&prefix)).collect::<Vec<_>>()
    });
    let name = |list: &[&Value], id: &Value| list.iter().find(|item| item["id"] == *id).map(|item| text(&item["name"]));

    let mut verdicts = Vec::new();
    for point in &points {
        let axis = |axis| format!("{axis} {} {}", text(&point[axis]["result"]), text(&point["name"]));
        verdicts.extend(["ep", "bva", "neg"].map(axis));
    }
    for finding in findings {
        let ids = finding["tests"].as_array().into_iter().flatten();
        let held: BTreeSet<_> = ids.filter_map(|id| name(&tests, id)).collect();
        let point = name(&points, &finding["entry_point"]).unwrap_or_default();
        verdicts.push(format!("{} {point} {held:?}", text(&finding["rule"])));
    }
    verdicts.extend(tests.iter().map(|test| format!("{} {}", text(&test["status"]), text(&test["name"]))));
    verdicts.extend(diagnostics.iter().map(|diagnostic| format!("diagnostic {}", text(&diagnostic["code"]))));
    verdicts.sort();
    verdicts
}

/// Equal verdicts would prove nothing if the programs were not understood, or all got the same ones.
fn assert_varied(verdicts: BTreeSet<String>) {
    let has = |start: &str| verdicts.iter().any(|verdict| verdict.starts_with(start));
    let axes = ["ep PASS", "ep SHALLOW", "bva PASS", "bva SHALLOW", "neg PASS", "neg SHALLOW"];
    let rules = ["duplicate-test", "near-duplicate-test", "parameterization-candidate", "subsumed-test"];
    for wanted in axes.into_iter().chain(rules).chain(["untested-boundary"]) {
        assert!(has(wanted), "no unedited program gets `{wanted}`: {verdicts:#?}");
    }
    for unwanted in ["ep UNKNOWN", "bva UNKNOWN", "neg UNKNOWN", "unresolved", "diagnostic"] {
        assert!(!has(unwanted), "an unedited program gets `{unwanted}`: {verdicts:#?}");
    }
}

fn describe(before: &Version, after: &Version, old: &[String], new: &[String]) -> String {
    let diff = |old: &str, new: &str, radius| {
        similar::TextDiff::from_lines(old, new).unified_diff().context_radius(radius).to_string()
    };
    let code = |version: &Version| version.files.iter().map(|(_, text)| text.as_str()).collect::<String>();
    let lines = |verdicts: &[String]| verdicts.join("\n") + "\n";
    let (verdicts, edit) = (diff(&lines(old), &lines(new), 0), diff(&code(before), &code(after), 12));
    format!("{}:\n{verdicts}The edit:\n{edit}", after.folder)
}

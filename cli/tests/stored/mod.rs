//! What users keep between releases. `v1/` holds a project, and the baseline and dataset that version 0.1.0 wrote for
//! it. Never write them anew: a failure here means that users' files would stop matching.
#![cfg(all(feature = "javascript", feature = "python", feature = "go", feature = "java", feature = "ruby"))]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value, json};
use testaudit_ir::hash::Hasher;

use crate::support::Project;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cli/tests/stored/v1");

/// Each table, with the columns by which dashboards follow a row from run to run.
const KEYS: [(&str, &[&str]); 7] = [
    ("runs", &["repository"]),
    ("tests", &["test_id", "full_name"]),
    ("findings", &["finding_id", "fingerprint", "rule"]),
    ("finding_tests", &["finding_id", "test_id"]),
    ("entry_points", &["entry_point_id", "name"]),
    ("axes", &["entry_point_id", "axis"]),
    ("parameters", &["entry_point_id", "name"]),
];

/// The finding on `TestAgain`, whose title says that it is a repeat. It keeps its fingerprint under a milder rule.
const STEPPED_DOWN: &str = "be712e4216ba3cb50bda1d5423d4f87c";

/// The findings on invalid values that no test passes. The finding on each one's rejection stands for it.
const MERGED: [&str; 5] = [
    "daf29ec6bdc9b31448ee8e7e4fc53e77",
    "a7f4c851045ee97806d1eb5f2c35ba23",
    "93976712cfcca1e7023ef46cc496f0a4",
    "e5c43696c4c0d1512dc0cd65474f7bf6",
    "4e1bd15628be89b02d1f4c66d75eb3c2",
];

fn present_rule<'r>(stored_rule: &'r str, fingerprint: &str) -> Option<&'r str> {
    let rule = if fingerprint == STEPPED_DOWN { "near-duplicate-test" } else { stored_rule };
    (!MERGED.contains(&fingerprint)).then_some(rule)
}

fn project() -> Project {
    let project = Project::new(&[]);
    project.copy_from(&Path::new(STORED).join("project"));
    project
}

#[test]
fn every_finding_in_a_stored_baseline_is_still_recognised() {
    let (project, text) = (project(), include_str!("v1/baseline.json"));
    project.write("baseline.json", text);
    let outcome = project.audit("--baseline baseline.json");
    let found = outcome.list("findings", &["rule", "fingerprint", "standing"]);
    let baseline: Value = serde_json::from_str(text).unwrap();
    let records = baseline["findings"].as_array().unwrap();
    for record in records {
        let [rule, fingerprint] = ["rule", "fingerprint"].map(|field| record[field].as_str().unwrap());
        let expected = present_rule(rule, fingerprint).map(|rule| format!("{rule} {fingerprint} baselined"));
        assert!(expected.is_none_or(|it| found.contains(&it)), "{record} is not in {found:#?}");
    }
    assert_eq!(outcome.json()["summary"]["gating"], 0, "{found:#?}");
    let rules: BTreeSet<_> = records.iter().map(|record| record["rule"].as_str()).collect();
    assert_eq!(rules.len(), 13, "the sample holds every rule of version 0.1.0");
}

#[test]
fn a_new_run_joins_a_stored_dataset() {
    let project = project();
    project.run("--fail-on never --output parquet=../dataset").exits(0);
    for (name, key) in KEYS {
        let [stored, new] = [Path::new(STORED).join("dataset"), project.path("../dataset")].map(|at| table(&at, name));
        assert_eq!(columns(&stored), columns(&new), "{name}: other columns need a new version");
        let as_of_today = |row: Vec<_>| match row[..] {
            [id, fingerprint, rule] if name == "findings" => {
                Some(vec![id, fingerprint, present_rule(rule, fingerprint)?])
            }
            _ => Some(row),
        };
        let stored: BTreeSet<_> = keys(&stored, key).into_iter().filter_map(as_of_today).collect();
        let new = keys(&new, key);
        assert!(!stored.is_empty(), "{name}");
        assert_eq!(stored.difference(&new).collect::<Vec<_>>(), [] as [&Vec<&str>; 0], "{name} lost these rows");
    }
}

/// A column's description may change. Its name, type and order may not.
fn columns(table: &RecordBatch) -> Vec<String> {
    let fields = table.schema_ref().fields().iter();
    fields.map(|field| format!("{} {:?} {}", field.name(), field.data_type(), field.is_nullable())).collect()
}

/// Of a dataset with one small run.
fn table(dataset: &Path, name: &str) -> RecordBatch {
    let only_entry = |folder: PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let file = File::open(only_entry(only_entry(dataset.join("v1").join(name)))).unwrap();
    let batches = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().build().unwrap();
    let [batch] = batches.map(Result::unwrap).collect::<Vec<_>>().try_into().unwrap();
    batch
}

fn keys<'a>(table: &'a RecordBatch, columns: &[&str]) -> BTreeSet<Vec<&'a str>> {
    let row = |row| columns.iter().map(|&column| table[column].as_string::<i32>().value(row)).collect();
    (0..table.num_rows()).map(row).collect()
}

const ROUTED: &str = r#"package harbour

import "net/http"

func Routes(mux *http.ServeMux) { mux.HandleFunc("GET /berths", Berths) }

func Berths(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("pier") == "" {
		http.Error(w, "no pier", http.StatusBadRequest)
	}
}
"#;
const CALLED_DIRECTLY: &str = r#"package harbour

import ("net/http/httptest"; "testing")

func TestBerths(t *testing.T) {
	w := httptest.NewRecorder()
	Berths(w, httptest.NewRequest("GET", "/berths?pier=a", nil))
	if w.Code != 200 { t.Fatal(w.Code) }
}
"#;

#[test]
fn a_baseline_or_convention_that_names_a_handler_holds_for_its_route() {
    let project =
        Project::new(&[("go.mod", "module harbour\n"), ("harbour.go", ROUTED), ("harbour_test.go", CALLED_DIRECTLY)]);
    assert_eq!(project.audit("").exits(1).list("entry_points", &["name"]), ["GET /berths"]);
    for (handler, status) in [("Berths", 0), ("Piers", 1)] {
        // Version 0.1.0 named a finding by its rule, its entry point and a key.
        let fingerprint = Hasher::default().text("untested-error").text(handler).text("negative").finish().to_string();
        let record = json!({"file": "harbour.go", "rule": "untested-error", "fingerprint": fingerprint, "parts": [&fingerprint[..12]]});
        project.write("baseline.json", json!({"version": 1, "findings": [record]}).to_string());
        project.audit("--baseline baseline.json").exits(status);
        project.write("docs/test-conventions.md", format!("`{handler}` is happy-path-only.\n"));
        project.audit("").exits(status);
        project.remove("docs/test-conventions.md");
    }
}

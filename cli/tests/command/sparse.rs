//! Sparse checkouts, and other runs that see a part of their repository.

use std::fs::{self, File};

use arrow_array::cast::AsArray;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::*;

const UPDATE: &str = "--baseline baseline.json --update-baseline --only redundancy";

/// Each way to check out `near` alone, with the files at the top.
const CHECKOUTS: [&str; 3] = ["set near", "set --sparse-index near", "set --no-cone /*.* /near/"];

/// Only `far` tests the upper bound of `order`, and it holds a duplicate.
fn near_and_far() -> Project {
    let old = copies("sum");
    Project::repository(&[
        SHOP[0],
        ("near/test_low.py", TEST_LOW),
        ("far/test_high.py", TEST_HIGH),
        ("far/deep/test_old.py", &old),
    ])
}

/// Replaces the project with a sparse clone that has fetched only what is checked out.
fn clone_partially(project: &Project) {
    project.git("config uploadpack.allowFilter true");
    project.git("clone --no-local --filter=blob:none --sparse . ../clone");
    project.git("-C ../clone config remote.origin.url ../origin");
    fs::rename(&project.root, project.path("../origin")).unwrap();
    fs::rename(project.root.with_file_name("clone"), &project.root).unwrap();
    project.git("sparse-checkout set near");
}

#[test]
fn what_is_checked_out_is_reported_and_the_rest_is_evidence() {
    for checkout in CHECKOUTS {
        let project = near_and_far();
        project.git(&format!("sparse-checkout {checkout}"));
        assert!(!project.path("far").exists());
        let outcome = project.audit("--fail-on-incomplete").exits(0);
        assert_eq!(outcome.list("entry_points", &["name", "verdict"]), ["order PASS"]);
        assert_eq!(outcome.json()["selection"]["paths"], serde_json::json!(["near", "shop.py"]));
        assert_eq!(project.audit("far").errors(), ["duplicate-test far/deep/test_old.py open"]);
    }
}

#[test]
fn a_change_outside_the_checkout_is_audited() {
    for checkout in CHECKOUTS {
        let project = near_and_far();
        project.write("far/test_new.py", copies("min"));
        project.remove("far/test_high.py");
        project.commit();
        project.git(&format!("sparse-checkout {checkout}"));
        let errors = project.audit("--diff HEAD~ --new-only").exits(1).errors();
        assert_eq!(errors, ["duplicate-test far/test_new.py open", "untested-boundary shop.py open"]);
    }
}

#[test]
fn an_update_keeps_the_records_outside_the_checkout() {
    for checkout in CHECKOUTS.map(Some).into_iter().chain([None]) {
        let project = near_and_far();
        project.run(UPDATE).exits(0);
        let recorded = project.read("baseline.json");
        assert!(recorded.contains("far/deep/test_old.py"));
        project.commit();
        match checkout {
            Some(checkout) => drop(project.git(&format!("sparse-checkout {checkout}"))),
            None => clone_partially(&project),
        }
        project.run(UPDATE).exits(0);
        assert_eq!(project.read("baseline.json"), recorded, "{checkout:?}");
    }
}

#[test]
fn what_a_partial_clone_lacks_leaves_the_run_incomplete() {
    let project = near_and_far();
    project.write("far/test_new.py", copies("min"));
    project.write("docs/guide.md", "Words.");
    project.commit();
    clone_partially(&project);
    for arguments in ["", "--diff HEAD~ --new-only"] {
        let outcome = project.audit(&format!("--fail-on-incomplete {arguments}")).exits(3);
        assert_eq!(outcome.list("diagnostics", &["file", "code"]), ["far unreadable"]);
        assert!(outcome.diagnostics()[0].contains("git sparse-checkout add"));
    }
}

#[test]
fn settings_that_are_not_checked_out_apply() {
    let project = near_and_far();
    project.write("testaudit.toml", "rules.duplicate-test = 'warning'");
    project.commit();
    project.git("sparse-checkout set --no-cone /far/");
    assert_eq!(project.audit("far/deep").exits(0).list("findings", &["severity"]), ["warning"]);
}

#[test]
fn a_checkout_with_no_test_is_an_error() {
    let project = Project::repository(&[SHOP[0], ("far/test_a.py", &copies("sum"))]);
    project.git("sparse-checkout set near");
    project.run("").is_error(&["found no test file"]);
}

fn is_full(project: &Project, arguments: &str) -> bool {
    project.run(&format!("--fail-on never --output parquet=../audits {arguments}")).exits(0);
    let only_entry = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let file = File::open(only_entry(only_entry(project.path("../audits/v1/runs")))).unwrap();
    let runs = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().build().unwrap().next().unwrap().unwrap();
    fs::remove_dir_all(project.path("../audits")).unwrap();
    runs["is_full"].as_boolean().value(0)
}

#[test]
fn only_a_run_of_the_whole_repository_is_full() {
    let project = near_and_far();
    assert!(is_full(&project, "") && is_full(&project, "--root ."));
    assert!(!is_full(&project, "--root far") && !is_full(&project, "--root far --rev HEAD"));
    project.git("sparse-checkout set near");
    assert!(!is_full(&project, "") && is_full(&project, "--rev HEAD"));
}

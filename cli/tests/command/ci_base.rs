//! `--diff` with no BASE.

use serde_json::{Value, json};

use super::*;
use crate::support::PROGRAM;

const ZEROS: &str = "0000000000000000000000000000000000000000";

/// Four commits in a row, with `origin/main` at the first and `origin/release` at the second.
fn history() -> (Project, [String; 4]) {
    let project = with_old_duplicate();
    let commits = [project.git("rev-parse HEAD"), project.commit(), project.commit(), project.commit()];
    project.git(&format!("update-ref refs/remotes/origin/main {}", commits[0]));
    project.git(&format!("update-ref refs/remotes/origin/release {}", commits[1]));
    (project, commits)
}

fn run(project: &Project, variables: &[(&str, &str)]) -> Outcome {
    Outcome::of(project.command(PROGRAM, "--format json --diff").envs(variables.iter().copied()))
}

#[track_caller]
fn base(project: &Project, variables: &[(&str, &str)]) -> Value {
    run(project, variables).json()["selection"]["diff_base"].clone()
}

#[test]
fn outside_ci_it_is_the_remotes_default_branch() {
    let (project, commits) = history();
    assert_eq!(base(&project, &[]), commits[0]);
    project.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release");
    assert_eq!(base(&project, &[]), commits[1]);
}

#[test]
fn gitlab_names_it_in_variables() {
    let (project, commits) = history();
    let of_merge_request =
        [("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*commits[2]), ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "")];
    assert_eq!(base(&project, &of_merge_request), commits[2]);
    let push = |branch, before| {
        [("CI_DEFAULT_BRANCH", "release"), ("CI_COMMIT_BRANCH", branch), ("CI_COMMIT_BEFORE_SHA", before)]
    };
    assert_eq!(base(&project, &push("release", &commits[2])), commits[2]);
    assert_eq!(base(&project, &push("topic", &commits[2])), commits[1]);
    assert_eq!(base(&project, &push("topic", ZEROS)), commits[1]);
    run(&project, &[("CI_MERGE_REQUEST_DIFF_BASE_SHA", &"1".repeat(40))]).is_error(&["1111", "git fetch"]);
}

#[test]
fn github_names_it_in_variables_and_the_event() {
    let (project, commits) = history();
    assert_eq!(base(&project, &[("GITHUB_BASE_REF", "release")]), commits[1]);
    run(&project, &[("GITHUB_BASE_REF", "unfetched")]).is_error(&["origin/unfetched"]);
    let pushed = json!({"before": commits[2], "repository": {"default_branch": "release"}});
    for (reference, event, expected) in [
        ("refs/heads/release", pushed.clone(), 2),
        ("refs/heads/topic", pushed, 1),
        ("refs/heads/queue", json!({"merge_group": {"base_sha": commits[2]}}), 2),
        ("refs/pull/7/merge", json!({"pull_request": {"base": {"sha": commits[1]}}}), 1),
    ] {
        project.write("../event.json", event.to_string());
        assert_eq!(
            base(&project, &[("GITHUB_REF", reference), ("GITHUB_EVENT_PATH", "../event.json")]),
            commits[expected]
        );
    }
}

#[test]
fn githubs_merge_commit_needs_a_depth_of_two() {
    let project = with_old_duplicate();
    project.git("checkout -b topic");
    project.write("test_new.py", copies("min"));
    project.commit();
    project.git("checkout -b merge main");
    project.git("merge --no-ff --message merge topic");
    let merge = project.git("rev-parse HEAD");
    let variables = [("GITHUB_REF", "refs/pull/7/merge"), ("GITHUB_BASE_REF", "main"), ("GITHUB_SHA", &merge)];
    let at_depth = |depth: u8| {
        project.git(&format!("clone --no-local --depth {depth} . ../{depth}"));
        Outcome::of(project.command(PROGRAM, &format!("../{depth} --format json --diff")).envs(variables))
    };
    at_depth(1).is_error(&["shallow", "fetch-depth: 2"]);
    assert_eq!(at_depth(2).errors(), ["duplicate-test test_new.py open"]);
}

/// A clone whose default branch is checked out and pushed, with a file that the job wrote.
fn at_default_branch() -> Project {
    let project = with_old_duplicate();
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.write("report.json", "[]");
    project
}

#[test]
fn a_job_for_no_change_audits_everything() {
    let project = at_default_branch();
    project.write("../event.json", json!({"before": ZEROS, "repository": {"default_branch": "main"}}).to_string());
    let github = |event, reference| {
        vec![("GITHUB_EVENT_NAME", event), ("GITHUB_REF", reference), ("GITHUB_EVENT_PATH", "../event.json")]
    };
    let mut jobs = Vec::from(["push", "schedule", "workflow_run"].map(|event| github(event, "refs/heads/main")));
    jobs.push(vec![("CI_DEFAULT_BRANCH", "main"), ("CI_COMMIT_BRANCH", "main"), ("CI_COMMIT_BEFORE_SHA", ZEROS)]);
    let assert_audits_everything = |variables: &[(&str, &str)]| {
        let outcome = run(&project, variables).exits(1);
        assert_eq!(outcome.errors(), ["duplicate-test test_old.py open"], "{variables:?}");
        assert_eq!(outcome.list("diagnostics", &["code"]), ["no-change"]);
        assert_eq!(outcome.json()["selection"]["diff_base"], Value::Null);
    };
    jobs.iter().for_each(|variables| assert_audits_everything(variables));
    assert_audits_everything(&github("push", "refs/tags/v1"));
    assert_audits_everything(&[("CI", "true")]);
    project.git("update-ref -d refs/remotes/origin/main");
    jobs.iter().for_each(|variables| assert_audits_everything(variables));
}

#[test]
fn a_command_that_writes_never_takes_everything_for_a_change() {
    let project = at_default_branch();
    for arguments in ["fix --write --diff", "--baseline baseline.json --update-baseline --diff"] {
        Outcome::of(project.command(PROGRAM, arguments).env("CI", "true")).is_error(&["no change", "help:"]);
    }
    assert_eq!(project.git("status --short"), "?? report.json");
}

#[test]
fn a_pull_request_that_is_not_checked_out_is_an_error() {
    let (project, commits) = history();
    let job = |target, default| {
        [("GITHUB_EVENT_NAME", "pull_request_target"), ("GITHUB_BASE_REF", target), ("GITHUB_SHA", default)]
    };
    assert_eq!(base(&project, &job("main", &commits[0])), commits[0]);
    project.git("update-ref refs/remotes/origin/main HEAD");
    for target in ["main", "release", "unfetched"] {
        run(&project, &job(target, &commits[3])).is_error(&["not checked out", "pull_request.head.sha"]);
    }
}

#[test]
fn outside_ci_the_default_branch_needs_an_uncommitted_change() {
    let project = at_default_branch();
    project.remove("report.json");
    run(&project, &[]).is_error(&["no change", "origin/main", "without --diff"]);
    project.run("--diff origin/main").exits(0);
    project.write("test_new.py", copies("min"));
    assert_eq!(run(&project, &[]).errors(), ["duplicate-test test_new.py open"]);
}

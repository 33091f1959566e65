//! What a CI host says about the change that a job runs for.

use gix::ObjectId;
use serde_json::Value;

use super::Repository;

/// The environment of a GitHub Actions job. Elsewhere it is empty.
pub(super) struct GitHub {
    event: Value,
    reference: String,
}

impl GitHub {
    pub fn read() -> GitHub {
        let event = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
        let event = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        GitHub { event, reference: variable("GITHUB_REF").unwrap_or_default() }
    }

    fn field(&self, pointer: &str) -> Option<String> {
        self.event.pointer(pointer)?.as_str().filter(|text| is_set(text)).map(str::to_owned)
    }

    pub fn base(&self, repository: &Repository) -> Option<String> {
        let is_merge = self.reference.starts_with("refs/pull/") && self.reference.ends_with("/merge");
        if is_merge && is_at_githubs_merge(repository) {
            return Some("HEAD^1".to_owned());
        }
        let is_fetched = |name: &String| repository.find_commit(name).is_some();
        let target = variable("GITHUB_BASE_REF").map(|branch| format!("origin/{branch}"));
        let of_pull_request: Vec<String> = target.into_iter().chain(self.field("/pull_request/base/sha")).collect();
        let default = self.field("/repository/default_branch");
        let is_elsewhere = default.as_ref().is_some_and(|name| self.reference != format!("refs/heads/{name}"));
        let default = default.map(|branch| format!("origin/{branch}"));
        (of_pull_request.iter().find(|name| is_fetched(name)).or(of_pull_request.first()).cloned())
            .or_else(|| self.field("/merge_group/base_sha"))
            .or_else(|| default.clone().filter(|_| is_elsewhere))
            .or_else(|| self.field("/before"))
            .or_else(|| default.filter(is_fetched))
    }

    /// Whether the job is for an open pull request and `head` is not of it. For `pull_request_target`, GitHub
    /// checks out the default branch unless told otherwise.
    pub fn misses_pull_request(&self, head: ObjectId, base: Option<ObjectId>) -> bool {
        variable("GITHUB_EVENT_NAME").is_some_and(|name| name == "pull_request_target")
            && self.event.pointer("/pull_request/merged") != Some(&Value::Bool(true))
            && (base == Some(head) || variable("GITHUB_SHA").is_some_and(|default| default.parse().ok() == Some(head)))
    }
}

/// GitHub checks out a merge of the pull request into its target, unless told to take the branch itself.
fn is_at_githubs_merge(repository: &Repository) -> bool {
    repository.with(|git| {
        let Ok(head) = git.head_commit() else { return false };
        head.parent_ids().count() == 2 && variable("GITHUB_SHA").is_none_or(|merge| merge.parse().ok() == Some(head.id))
    })
}

pub(super) fn gitlab_base() -> Option<String> {
    let of_merge_request = ["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"];
    if let Some(base) = of_merge_request.into_iter().find_map(variable) {
        return Some(base);
    }
    match variable("CI_DEFAULT_BRANCH").filter(|name| variable("CI_COMMIT_BRANCH").as_ref() != Some(name)) {
        Some(default) => variable("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA").or_else(|| Some(format!("origin/{default}"))),
        None => ["CI_COMMIT_DEFAULT_BRANCH_BASE_SHA", "CI_COMMIT_BEFORE_SHA"].into_iter().find_map(variable),
    }
}

/// Whether this is a job of GitHub or GitLab, which name a base wherever there is one.
pub(super) fn is_known_host() -> bool {
    let names = ["GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_BASE_REF", "GITLAB_CI", "CI_DEFAULT_BRANCH"];
    names.into_iter().any(|name| variable(name).is_some())
}

/// Whether this is a job of any host. Jenkins, Azure Pipelines and TeamCity may not set `CI`.
pub(super) fn is_job() -> bool {
    let names = ["CI", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION"];
    is_known_host() || names.into_iter().filter_map(variable).any(|value| value != "false")
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| is_set(value))
}

/// Hosts write "no commit" as an empty text or as zeros.
fn is_set(value: &str) -> bool {
    value.bytes().any(|byte| byte != b'0')
}

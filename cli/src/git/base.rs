//! The commit that a change is measured from. "No base" is always an error, never "no changes".

use anyhow::Result;
use gix::ObjectId;
use serde_json::Value;

use super::{Repository, unreadable};
use crate::failure::failure;

pub(super) const DEEPEN: &str = "fetch more history with `git fetch --unshallow`; in CI, set `fetch-depth: 2` for a GitHub \
                                 pull request, else `fetch-depth: 0` or `GIT_DEPTH: 0`";

impl Repository {
    /// The merge base of `head` and `base`, which by default is what the CI host or the remote names.
    pub fn merge_base(&self, head: ObjectId, base: Option<&str>) -> Result<ObjectId> {
        let name = match base {
            Some(name) => name.to_owned(),
            None => self.default_base()?,
        };
        let found = self.merge_bases(head, &[self.commit(&name)?])?;
        found.first().copied().ok_or_else(|| {
            let cause = format!("no common ancestor of {} and {name}", head.to_hex_with_len(12));
            if self.is_shallow() {
                return failure(format!("{cause} in this shallow clone"), DEEPEN);
            }
            failure(cause, "pass a base that shares history with it, or audit everything without --diff")
        })
    }

    /// The newest commits that `head` shares with any of `others`.
    pub fn merge_bases(&self, head: ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        self.with(|git| {
            Ok(git.merge_bases_many(head, others).map_err(unreadable)?.iter().map(|id| id.detach()).collect())
        })
    }

    /// The commits of the remote-tracking branches whose names start with `prefix`.
    pub fn remote_tips(&self, prefix: &str) -> Result<Vec<ObjectId>> {
        self.with(|git| {
            let references = git.references().map_err(unreadable)?;
            let branches = references.remote_branches().map_err(unreadable)?.flatten();
            let named = branches.filter(|branch| branch.name().as_bstr().starts_with(prefix.as_bytes()));
            Ok(named.filter_map(|mut branch| Some(branch.peel_to_commit().ok()?.id)).collect())
        })
    }

    fn default_base(&self) -> Result<String> {
        self.check_format()?;
        self.github_base().or_else(gitlab_base).or_else(|| self.default_branch()).ok_or_else(|| {
            let help =
                "name one, as in `--diff origin/main`, or record the default with `git remote set-head origin --auto`";
            failure("--diff has no base: no CI host names one, and no remote's default branch is known", help)
        })
    }

    fn github_base(&self) -> Option<String> {
        let event = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
        let event: Value = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let field = |pointer: &str| event.pointer(pointer)?.as_str().filter(|text| is_set(text)).map(str::to_owned);
        let reference = variable("GITHUB_REF").unwrap_or_default();
        if reference.starts_with("refs/pull/") && reference.ends_with("/merge") && self.is_at_githubs_merge() {
            return Some("HEAD^1".to_owned());
        }
        let target = variable("GITHUB_BASE_REF").map(|branch| format!("origin/{branch}"));
        let of_pull_request: Vec<String> = target.into_iter().chain(field("/pull_request/base/sha")).collect();
        let fetched = of_pull_request.iter().find(|name| self.find_commit(name).is_some());
        let other_branch = field("/repository/default_branch").filter(|name| reference != format!("refs/heads/{name}"));
        (fetched.or(of_pull_request.first()).cloned())
            .or_else(|| field("/merge_group/base_sha"))
            .or_else(|| other_branch.map(|branch| format!("origin/{branch}")))
            .or_else(|| field("/before"))
    }

    /// GitHub checks out a merge of the pull request into its target, unless told to take the branch itself.
    fn is_at_githubs_merge(&self) -> bool {
        self.with(|git| {
            let Ok(head) = git.head_commit() else { return false };
            head.parent_ids().count() == 2
                && variable("GITHUB_SHA").is_none_or(|merge| merge.parse().ok() == Some(head.id))
        })
    }

    fn default_branch(&self) -> Option<String> {
        let remote = self.default_remote().unwrap_or_else(|| "origin".to_owned());
        let names = ["HEAD", "main", "master"].map(|branch| format!("{remote}/{branch}"));
        names.into_iter().find(|name| self.find_commit(name).is_some())
    }
}

fn gitlab_base() -> Option<String> {
    let of_merge_request = ["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"];
    if let Some(base) = of_merge_request.into_iter().find_map(variable) {
        return Some(base);
    }
    match variable("CI_DEFAULT_BRANCH").filter(|name| variable("CI_COMMIT_BRANCH").as_ref() != Some(name)) {
        Some(default) => variable("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA").or_else(|| Some(format!("origin/{default}"))),
        None => ["CI_COMMIT_DEFAULT_BRANCH_BASE_SHA", "CI_COMMIT_BEFORE_SHA"].into_iter().find_map(variable),
    }
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| is_set(value))
}

/// Hosts write "no commit" as an empty text or as zeros.
fn is_set(value: &str) -> bool {
    value.bytes().any(|byte| byte != b'0')
}

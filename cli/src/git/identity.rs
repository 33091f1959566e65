//! The names that reports give a repository and its branch.

use super::Repository;
use super::ci::variable;

impl Repository {
    /// The path of the default remote, such as `acme/shop`. It never holds a host or credentials.
    pub fn name(&self) -> Option<String> {
        let key = format!("remote.{}.url", self.default_remote()?);
        let url = gix::url::parse(&self.with(|git| git.config_snapshot().string(key.as_str()))?).ok()?;
        let path = url.path.to_string();
        let path = path.split(['?', '#']).next()?.trim_matches('/');
        let name = path.strip_suffix(".git").unwrap_or(path);
        (url.scheme != gix::url::Scheme::File && !name.is_empty()).then(|| name.to_owned())
    }

    /// The branch that is checked out, or that a CI host checked out detached.
    pub fn branch(&self) -> Option<String> {
        let local = self.with(|git| Some(git.head_name().ok()??.shorten().to_string()));
        local.or_else(|| ["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"].into_iter().find_map(variable))
    }

    pub(super) fn default_remote(&self) -> Option<String> {
        let names: Vec<String> = self.with(|git| git.remote_names().iter().map(ToString::to_string).collect());
        names.iter().find(|name| *name == "origin").or(names.first()).cloned()
    }
}

//! Path patterns, read as in `.gitignore`.

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use testaudit_engine::settings::Patterns;

use crate::failure::failure;

struct GitPatterns(Gitignore);

/// `key` names the setting, for the error.
pub(super) fn parse(key: &str, patterns: &[impl AsRef<str>]) -> Result<Box<dyn Patterns>> {
    Ok(Box::new(GitPatterns(build(key, patterns)?)))
}

/// Like [`parse`], but `None` if the list holds no pattern.
pub(super) fn parse_if_any(key: &str, patterns: &[impl AsRef<str>]) -> Result<Option<Box<dyn Patterns>>> {
    let patterns = build(key, patterns)?;
    Ok(if patterns.is_empty() { None } else { Some(Box::new(GitPatterns(patterns))) })
}

fn build(key: &str, patterns: &[impl AsRef<str>]) -> Result<Gitignore> {
    let invalid = |error: ignore::Error| {
        failure(format!("`{key}`: {error}"), "patterns read as in .gitignore, such as `legacy/` or `**/*.gen.ts`")
    };
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for pattern in patterns.iter().map(AsRef::as_ref) {
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        builder.add_line(None, anchored.unwrap_or(pattern)).map_err(invalid)?;
    }
    builder.build().map_err(invalid)
}

impl Patterns for GitPatterns {
    fn matches(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file, false).is_ignore()
    }

    fn negates(&self, folder: &str) -> bool {
        self.0.matched(folder, true).is_whitelist()
    }
}

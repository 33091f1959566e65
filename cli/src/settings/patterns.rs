//! Path patterns, read as in `.gitignore`.

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::failure::failure;

#[derive(Debug)]
pub(crate) struct Patterns(Gitignore);

impl Patterns {
    /// `key` names the setting, for the error.
    pub fn new(key: &str, patterns: &[impl AsRef<str>]) -> Result<Patterns> {
        let invalid = |error: ignore::Error| {
            failure(format!("`{key}`: {error}"), "patterns read as in .gitignore, such as `legacy/` or `**/*.gen.ts`")
        };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in patterns.iter().map(AsRef::as_ref) {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern)).map_err(invalid)?;
        }
        Ok(Patterns(builder.build().map_err(invalid)?))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the last pattern that matches this very folder starts with `!`.
    pub fn negates(&self, folder: &str) -> bool {
        self.0.matched(folder, true).is_whitelist()
    }

    /// Whether the file, or a folder around it, matches.
    pub fn matches(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file, false).is_ignore()
    }
}

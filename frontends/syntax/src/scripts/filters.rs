//! Patterns by which a command picks files and tests.

use globset::{GlobBuilder, GlobSet};
use regex_lite::Regex;
use testaudit_core::path;
use testaudit_core::suite::TestRun;

use super::shell::resolve;

#[derive(Clone, Copy, PartialEq)]
pub enum PathSyntax {
    /// A path or a glob, which stands for all that lies below it too.
    Glob,
    /// Like `Glob`, but `*` also matches `/`.
    Wildcard,
    /// A regular expression or plain text that is looked for anywhere in the path.
    Fragment,
}

/// The files that one pattern names.
pub struct Paths(Matcher);

enum Matcher {
    Globs(GlobSet),
    Fragment { folder: String, text: String, pattern: Option<Regex> },
}

impl Paths {
    pub fn new(syntax: PathSyntax, folder: &str, pattern: &str) -> Paths {
        if syntax == PathSyntax::Fragment && !pattern.contains("**") && !pattern.contains("/*") {
            let relative = resolve(folder, pattern).filter(|_| pattern.starts_with("../"));
            let text = relative.unwrap_or_else(|| pattern.replace("<rootDir>/", "").trim_start_matches("./").into());
            return Paths(Matcher::Fragment { folder: folder.to_owned(), pattern: Regex::new(&text).ok(), text });
        }
        // Commas part several patterns, except between braces.
        let patterns = if pattern.contains('{') { vec![pattern] } else { pattern.split(',').collect() };
        let paths = patterns.iter().filter_map(|pattern| resolve(folder, pattern.trim()));
        let globs = paths.flat_map(|path| [path::child(&path, "**"), path]).filter_map(|glob| {
            GlobBuilder::new(&glob)
                .literal_separator(syntax != PathSyntax::Wildcard)
                .empty_alternates(true)
                .build()
                .ok()
        });
        Paths(Matcher::Globs(GlobSet::new(globs).unwrap_or_default()))
    }

    pub fn matches(&self, file: &str) -> bool {
        match &self.0 {
            Matcher::Globs(globs) => globs.is_match(file),
            Matcher::Fragment { folder, text, pattern } => {
                let forms = [&format!("/{file}"), path::below(folder, file).unwrap_or(file)];
                forms.iter().any(|form| form.contains(text) || pattern.as_ref().is_some_and(|it| it.is_match(form)))
            }
        }
    }
}

/// A test as a filter sees it.
#[derive(Default)]
pub struct TestName<'a> {
    pub file: &'a str,
    /// The titles of its groups, outermost first, and then its own.
    pub titles: Vec<&'a str>,
}

impl<'a> TestName<'a> {
    pub fn of(file: &'a str, run: &'a TestRun<'_>) -> TestName<'a> {
        let groups = run.groups().into_iter().filter_map(|group| group.title.as_deref());
        TestName { file, titles: groups.chain([run.title.as_str()]).collect() }
    }
}

/// Whether a filter takes a test.
pub type NameTest = Box<dyn Fn(&TestName<'_>) -> bool + Send + Sync>;

/// Reads the value of a flag that filters by name. With `None`, any two tests may be treated differently.
pub type ReadNames = fn(&str) -> Option<NameTest>;

/// A regular expression that is looked for in the titles, joined by spaces.
pub fn by_pattern(pattern: &str) -> Option<NameTest> {
    let pattern = Regex::new(pattern).ok()?;
    Some(Box::new(move |name| pattern.is_match(&name.titles.join(" "))))
}

/// Plain text that is looked for in the titles, joined by spaces.
pub fn by_substring(text: &str) -> Option<NameTest> {
    by_pattern(&regex_lite::escape(text))
}

//! Patterns by which a command picks files and tests.

use globset::{GlobBuilder, GlobSet};
use regex_lite::Regex;
use testaudit_ir::path;
use testaudit_ir::suite::{Context, TestRun};

use super::shell::resolve;

#[derive(Clone, Copy, PartialEq)]
pub enum PathSyntax {
    /// A path or a glob, which stands for all that lies below it too.
    Glob,
    /// Like `Glob`, but `*` also matches `/`.
    Wildcard,
    /// The start of a path, which may end within a name.
    Prefix,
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
        let pattern = &if syntax == PathSyntax::Prefix { format!("{pattern}*") } else { pattern.to_owned() };
        let paths = split_globs(pattern).filter_map(|pattern| resolve(folder, pattern));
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
                // A script may list hundreds of plain paths, and a search for their parts is far quicker than a match.
                let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "./-_@".contains(letter));
                let may_match = |form: &str| !is_plain || text.split('.').all(|part| form.contains(part));
                let matches = |form: &str| may_match(form) && pattern.as_ref().is_some_and(|it| it.is_match(form));
                forms.iter().any(|form| form.contains(text) || matches(form))
            }
        }
    }
}

/// A test as a filter sees it.
#[derive(Clone, Default)]
pub struct TestName<'a> {
    pub file: &'a str,
    /// The titles of its groups, outermost first, and then its own.
    pub titles: Vec<&'a str>,
    /// The names of its markers, which some filters take for a part of its name.
    pub markers: Vec<&'a str>,
}

impl<'a> TestName<'a> {
    pub fn of(file: &'a str, run: &'a TestRun<'_>) -> TestName<'a> {
        let groups = run.groups().into_iter().filter_map(|group| group.title.as_deref());
        let markers = run.context.iter().filter_map(|context| match context {
            Context::Modifier(marker) => marker.name(),
            _ => None,
        });
        TestName { file, titles: groups.chain([run.title.as_str()]).collect(), markers: markers.collect() }
    }
}

/// Patterns that a command or a build holds against the names of tests, to take those tests or to leave them.
pub struct Filter {
    pub description: String,
    /// A test matches if any of them does. `None` stands for a pattern that cannot be read.
    pub patterns: Vec<Option<NameTest>>,
}

impl Filter {
    /// What sets a test apart from those whose names the patterns do not mention.
    pub fn context<'w>(&self, name: &TestName<'_>, run: &TestRun<'_>) -> Option<Context<'w>> {
        let description = &self.description;
        if self.patterns.iter().any(Option::is_none) {
            let place = format!("{}:{}", run.declaration.path(), run.declaration.line());
            return Some(Context::NameFilter(format!("{description} may single out the test at {place}")));
        }
        let matches = |name: &TestName<'_>| self.patterns.iter().flatten().any(|pattern| pattern(name));
        let outcome = matches(name);
        if outcome == matches(&TestName { markers: name.markers.clone(), ..TestName::default() }) {
            return None;
        }
        let mut untitled = name.clone();
        untitled.titles.last_mut().into_iter().for_each(|title| *title = "");
        let text = format!("singled out by {description}");
        Some(if matches(&untitled) == outcome { Context::Token(text) } else { Context::NameFilter(text) })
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

/// Globs for the end of the file's path.
pub fn by_path_ending(globs: &str) -> Option<NameTest> {
    let anywhere = |glob: &str| Paths::new(PathSyntax::Glob, "**", &glob.replace("**{,/*/**}", "**"));
    let paths: Vec<_> = split_globs(globs).map(anywhere).collect();
    Some(Box::new(move |name| paths.iter().any(|paths| paths.matches(name.file))))
}

/// Commas part several globs, except between braces.
pub fn split_globs(globs: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    };
    globs.split(is_separator).map(str::trim)
}

//! One way in which a runner is set up, and the settings file that holds one or more of them.

use std::sync::Arc;

use regex::bytes::Regex;
use serde_json::Value;
use testaudit_ir::path;
use testaudit_ir::suite::TestRun;
use testaudit_syntax::scripts::{Filter, ReadNames, TestName};

use super::patterns::Pattern;
use super::program::{self, PATTERN};
use super::projects::ProjectList;
use super::{Runner, has_default_name, has_test_suffix, located};
use crate::damage::Damage;
use crate::json;

/// What a runner makes of one settings file.
pub(super) struct Settings {
    pub runner: Runner,
    pub file: String,
    pub configurations: Vec<Arc<Configuration>>,
    /// The projects that it names by path.
    pub projects: ProjectList,
    pub damage: Vec<Damage>,
}

pub(super) struct Configuration {
    pub runner: Runner,
    /// Tells it from every other one.
    pub name: String,
    /// The folder of its settings file.
    pub home: String,
    pub root: String,
    /// Whether it is an entry of `projects`, which is meant to reach into folders with settings of their own.
    pub is_project: bool,
    /// The folders that it looks in.
    pub searched: Vec<String>,
    /// Whether it takes the files that its runner takes by default.
    pub takes_default_names: bool,
    /// Patterns that take a file or leave it. The last one that matches decides.
    pub include: Vec<(Pattern, bool)>,
    pub exclude: Vec<Pattern>,
    /// The production files in which it looks for tests.
    pub sources: Vec<Pattern>,
    /// Files that get settings of their own, such as another environment.
    pub variants: Vec<Pattern>,
    /// Whether some setting that picks files could not be read.
    pub is_uncertain: bool,
    pub name_filter: Option<Filter>,
    pub set_up_files: Vec<String>,
    pub aliases: Vec<Alias>,
    pub clears_mocks: bool,
    pub is_concurrent: bool,
}

/// Rewrites the specifiers that match; the replacement may use `$1`.
pub(super) struct Alias {
    pub pattern: Regex,
    pub replacement: String,
    pub folder: String,
}

impl Settings {
    pub fn new(runner: Runner, file: &str, configurations: Vec<Configuration>, damage: Vec<Damage>) -> Settings {
        // Damage is reported, and weakens every verdict under it already.
        let shared = |configuration: Configuration| {
            Arc::new(Configuration { is_uncertain: configuration.is_uncertain && damage.is_empty(), ..configuration })
        };
        let configurations = configurations.into_iter().map(shared).collect();
        Settings { runner, file: file.to_owned(), configurations, projects: ProjectList::default(), damage }
    }
}

impl Configuration {
    pub fn new(runner: Runner, name: String, home: &str, root: &str) -> Configuration {
        Configuration {
            runner,
            name,
            home: home.to_owned(),
            root: root.to_owned(),
            is_project: false,
            searched: vec![root.to_owned()],
            takes_default_names: true,
            include: Vec::new(),
            exclude: Vec::new(),
            sources: Vec::new(),
            variants: Vec::new(),
            is_uncertain: false,
            name_filter: None,
            set_up_files: Vec::new(),
            aliases: Vec::new(),
            clears_mocks: false,
            is_concurrent: false,
        }
    }

    pub fn collects(&self, file: &str) -> bool {
        if !self.searched.iter().any(|folder| path::below(folder, file).is_some()) {
            return false;
        }
        let has_default_name = if self.runner == Runner::Vitest { has_test_suffix } else { has_default_name };
        let decisive = self.include.iter().rev().find(|(pattern, _)| pattern.matches(file));
        decisive.map_or_else(|| self.takes_default_names && has_default_name(file), |(_, takes)| *takes)
            && !self.excludes(file)
    }

    /// Whether it runs the tests in a file, be that a test file or production code.
    pub fn runs(&self, file: &str) -> bool {
        self.collects(file) || self.searches_source(file)
    }

    pub fn searches_source(&self, file: &str) -> bool {
        self.sources.iter().any(|pattern| pattern.matches(file)) && !self.searched.is_empty() && !self.excludes(file)
    }

    pub fn excludes(&self, file: &str) -> bool {
        self.exclude.iter().any(|pattern| pattern.matches(file))
    }

    /// Descriptions that are equal for two files only if this configuration treats both alike.
    pub fn names_for(&self, file: &str) -> impl Iterator<Item = String> {
        let name = &self.name;
        let variants = self.variants.iter().zip(1..).filter(move |(variant, _)| variant.matches(file));
        let variants = variants.map(move |(_, position)| format!("{name}, for the files of pattern {position}"));
        let alone = self.is_uncertain.then(|| format!("{name}, which may single out {file}"));
        [name.clone()].into_iter().chain(variants).chain(alone)
    }

    pub fn add_name_filter(&self, file: &str, runs: &mut [TestRun<'_>]) {
        let Some(filter) = &self.name_filter else { return };
        for run in runs {
            let context = filter.context(&TestName::of(file, run), run);
            run.context.extend(context);
        }
    }

    /// The patterns of a setting that picks files, and whether they stand for all of it. The rest is either the
    /// runner's own default or unknown.
    pub fn patterns<T>(&mut self, setting: Option<&Value>, read: impl Fn(&str) -> Option<T>) -> (Vec<T>, bool) {
        let (mut patterns, mut is_whole) = (Vec::new(), setting.is_some());
        for item in setting.into_iter().flat_map(json::items) {
            let pattern = item.as_str().or(item[PATTERN].as_str()).and_then(&read);
            self.is_uncertain |= pattern.is_none() && !program::is_from_library(item);
            is_whole &= pattern.is_some();
            patterns.extend(pattern);
        }
        (patterns, is_whole)
    }

    pub fn read_name_filter(&mut self, setting: Option<&Value>, read: ReadNames) {
        self.name_filter = setting.map(|filter| Filter {
            description: format!("the name filter of {}", self.name),
            patterns: vec![filter.as_str().or(filter[PATTERN].as_str()).and_then(read)],
        });
    }

    /// Adds modules that run around each test file. A bare name may be a file or a package, so it counts as both.
    pub fn add_set_up<'a>(&mut self, modules: impl Iterator<Item = &'a str>) {
        for module in modules {
            self.set_up_files.extend(located(&self.root, module).map(|file| format!("/{file}")));
            self.set_up_files.extend((!module.starts_with(['.', '/'])).then(|| module.to_owned()));
        }
    }
}

impl Alias {
    pub fn targets(&self, specifier: &str) -> Option<[Option<String>; 2]> {
        if !self.pattern.is_match(specifier.as_bytes()) {
            return None;
        }
        let replaced = self.pattern.replace(specifier.as_bytes(), self.replacement.as_bytes());
        let replaced = std::str::from_utf8(&replaced).ok()?;
        // To Vite, a leading slash may also mean the project's root.
        Some([located(&self.folder, replaced), path::join(&self.folder, replaced)])
    }
}

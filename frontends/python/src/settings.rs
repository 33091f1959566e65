//! pytest's settings, from whichever file holds them, and the files that it collects under them.

use std::sync::Arc;

use globset::{Glob, GlobSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, path};
use testaudit_syntax::folders::in_test_folder;
use testaudit_syntax::scripts::{Command, Invocation};

use crate::command_line::{self, PYTEST};
use crate::names::strings;
use crate::sections::{Options, ini_section, sound_text, toml_section};

/// Each file in pytest's order of preference, with its section, and whether it counts without one.
const FILES: &[(&str, &str, bool)] = &[
    ("pytest.toml", "pytest", true),
    (".pytest.toml", "pytest", true),
    ("pytest.ini", "pytest", true),
    (".pytest.ini", "pytest", true),
    ("pyproject.toml", "tool.pytest.ini_options", false),
    ("pyproject.toml", "tool.pytest", false),
    ("tox.ini", "pytest", false),
    ("setup.cfg", "tool:pytest", false),
];

const SKIPPED_FOLDERS: &[&str] =
    &["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "[{]arch[}]"];

pub(crate) struct Settings {
    /// The file that they come from, if there is one.
    pub file: Option<String>,
    pub classes: Names,
    pub functions: Names,
    files: Paths,
    skipped_folders: Paths,
    /// What `testpaths` names, and all below it; `None` stands for everything.
    test_paths: Option<GlobSet>,
    ignored: GlobSet,
    /// What `addopts` adds to every command line.
    pub added: Option<Invocation>,
    options: Options,
}

/// Prefixes or globs of the names of tests.
pub(crate) struct Names(GlobSet);

impl Names {
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// Globs for a file's or folder's name or, if they hold a slash, for the end of its path.
struct Paths {
    names: GlobSet,
    paths: GlobSet,
}

impl Paths {
    fn new(patterns: &[&str]) -> Paths {
        let (paths, names): (Vec<&str>, Vec<&str>) = patterns.iter().partition(|pattern| pattern.contains('/'));
        Paths {
            names: globs(names),
            paths: globs(paths.iter().map(|path| format!("**/{}", path.trim_start_matches("./")))),
        }
    }

    fn matches(&self, path: &str) -> bool {
        self.names.is_match(path::file_name(path)) || self.paths.is_match(path)
    }
}

/// Which runner would load a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runner {
    Pytest,
    /// Only `unittest`, whose `test*.py` is wider than pytest's patterns.
    Unittest,
}

impl Settings {
    /// The settings in force when pytest is given this file.
    pub fn of(link: &Link<'_>, file: &str) -> Arc<Settings> {
        let found = link.shared(format!("pytest settings above {}", path::folder(file)), |link| {
            path::ancestors(file)
                .find_map(|folder| Option::clone(&link.shared(folder, |link| Settings::read(link, folder))))
        });
        Option::clone(&found)
            .unwrap_or_else(|| link.shared("defaults", |link| Settings::new(link, None, Options::default())))
    }

    fn read(link: &Link<'_>, folder: &str) -> Option<Arc<Settings>> {
        FILES
            .iter()
            .find_map(|&(name, section, always)| Settings::in_file(link, &path::child(folder, name), section, always))
    }

    /// The settings in a file of any name that `-c` gives.
    pub fn named(link: &Link<'_>, file: &str) -> Option<Arc<Settings>> {
        Option::clone(&link.shared(format!("pytest settings in {file}"), |link| {
            let mut kinds = FILES.iter().filter(|(name, ..)| path::extension(name) == path::extension(file));
            kinds.find_map(|(_, section, _)| Settings::in_file(link, file, section, false))
        }))
    }

    fn in_file(link: &Link<'_>, file: &str, section: &str, always: bool) -> Option<Arc<Settings>> {
        let text = sound_text(link, file)?;
        let options = if file.ends_with(".toml") { toml_section(&text, section) } else { ini_section(&text, section) };
        Some(Arc::new(Settings::new(link, Some(file.to_owned()), options.or_else(|| always.then(Options::default))?)))
    }

    fn new(link: &Link<'_>, file: Option<String>, options: Options) -> Settings {
        let folder = path::folder(file.as_deref().unwrap_or_default());
        let words = |key: &str, default: &[&'static str]| -> Vec<&str> {
            options.get(key).map_or_else(|| default.to_vec(), |words| words.iter().map(String::as_str).collect())
        };
        let is_glob = |word: &str| word.contains(['*', '?', '[']);
        let names = |words: Vec<&str>| {
            Names(globs(words.iter().map(|word| format!("{word}{}", if is_glob(word) { "" } else { "*" }))))
        };
        let mut test_paths: Vec<_> =
            words("testpaths", &[]).iter().filter_map(|word| path::join(folder, word)).collect();
        // pytest falls back on the whole folder when none of them exists.
        test_paths.retain(|path| is_glob(path) || link.folder_exists(path) || link.exists(path));
        let ignored = ["--ignore", "--ignore-glob"].iter().flat_map(|flag| flag_values(&options, flag));
        let added = file.as_ref().zip(options.get("addopts")).and_then(|(file, arguments)| {
            let words = [&["pytest".to_owned()], &arguments[..]].concat();
            let command = Command { file: file.clone(), folder: folder.to_owned(), words, ..Command::default() };
            Invocation::read(link, &PYTEST, &command, folder)
        });
        Settings {
            added,
            classes: names(words("python_classes", &["Test"])),
            functions: names(words("python_functions", &["test"])),
            files: Paths::new(&words("python_files", &["test_*.py", "*_test.py"])),
            skipped_folders: Paths::new(&words("norecursedirs", SKIPPED_FOLDERS)),
            test_paths: (!test_paths.is_empty()).then(|| trees(test_paths)),
            ignored: trees(ignored.filter_map(|word| path::join(folder, word))),
            file,
            options,
        }
    }

    pub fn folder(&self) -> &str {
        path::folder(self.file.as_deref().unwrap_or_default())
    }

    pub fn words(&self, option: &str) -> impl Iterator<Item = &str> {
        self.options.get(option).into_iter().flatten().map(String::as_str)
    }

    /// The modules that `-p` loads.
    pub fn plugins(&self) -> impl Iterator<Item = &str> {
        flag_values(&self.options, "-p").filter(|plugin| !plugin.starts_with("no:"))
    }

    pub fn names_a_test_file(&self, file: &str) -> bool {
        self.files.matches(file)
    }

    /// Whether the file lies in a folder of `testpaths` whose name says that it holds only tests.
    pub fn keeps_tests_apart_in(&self, file: &str) -> bool {
        let apart = self.words("testpaths").filter(|word| word.contains("test") || word.contains("spec"));
        apart.filter_map(|word| path::join(self.folder(), word)).any(|folder| path::below(&folder, file).is_some())
    }

    pub fn runner(&self, link: &Link<'_>, file: &str) -> Option<Runner> {
        let name = path::file_name(file);
        let runner = if self.files.matches(file) && name != "conftest.py" {
            Runner::Pytest
        } else if self.file.is_none() && name.starts_with("test") && (name == "tests.py" || in_test_folder("", file)) {
            Runner::Unittest
        } else {
            return None;
        };
        let project = link.project_of(file);
        // A project below the settings is run from its own folder, where `testpaths` does not apply.
        let is_nested = project.len() > self.folder().len();
        let start = if is_nested { project.as_str() } else { self.folder() };
        let is_named_by_script = || command_line::invocations(link, &project).iter().any(|command| command.names(file));
        let is_listed = is_nested || self.lists(file) || self.added_paths().is_some() && is_named_by_script();
        let mut entered = path::ancestors(file).take_while(|folder| folder.len() > start.len());
        let is_skipped = entered.any(|folder| self.skipped_folders.matches(folder));
        (is_listed && !is_skipped && !self.ignored.is_match(file) && !conftest_ignores(link, file)).then_some(runner)
    }

    /// Paths in `addopts` take the place of `testpaths`.
    fn lists(&self, file: &str) -> bool {
        match self.added_paths() {
            Some(added) => added.names(file),
            None => self.test_paths.as_ref().is_none_or(|paths| paths.is_match(file)),
        }
    }

    fn added_paths(&self) -> Option<&Invocation> {
        self.added.as_ref().filter(|added| added.has_paths() && self.words("addopts").all(|word| word != "--pyargs"))
    }

    /// Whether pytest, started with these settings, looks for tests in the file. `command` may name it outright.
    pub fn collects(&self, command: &Invocation, file: &str) -> bool {
        let is_listed = command.names(file) || !command.has_paths() && self.lists(file);
        let is_skipped = path::ancestors(file).any(|folder| self.skipped_folders.matches(folder));
        is_listed && self.files.matches(file) && !is_skipped && !self.ignored.is_match(file)
    }
}

/// Whether a `collect_ignore` that a conftest.py always sets names the file.
fn conftest_ignores(link: &Link<'_>, file: &str) -> bool {
    path::ancestors(file).any(|folder| {
        let ignored = link.shared(format!("collect_ignore in {folder}"), |link| {
            let conftest = link.module(&path::child(folder, "conftest.py"));
            let lists =
                ["collect_ignore", "collect_ignore_glob"].into_iter().filter_map(|name| conftest?.top_level(name));
            let always = lists.filter(|list| list.ancestors().count() == 2).filter_map(Node::initializer);
            trees(always.flat_map(strings).filter_map(|entry| path::join(folder, entry)))
        });
        ignored.is_match(file)
    })
}

/// The values that `addopts` gives to a flag, as `--flag=value` or `--flag value`.
fn flag_values<'o>(options: &'o Options, flag: &str) -> impl Iterator<Item = &'o str> {
    let words = options.get("addopts").map_or(&[][..], Vec::as_slice);
    words.iter().enumerate().filter_map(move |(position, word)| match word.strip_prefix(flag)? {
        "" => words.get(position + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

fn globs(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> GlobSet {
    GlobSet::new(patterns.into_iter().filter_map(|pattern| Glob::new(pattern.as_ref()).ok())).unwrap_or_default()
}

/// Matches each path and all that lies below it.
fn trees(paths: impl IntoIterator<Item = String>) -> GlobSet {
    globs(paths.into_iter().flat_map(|path| [path::child(&path, "**"), path]))
}

//! The runners' static settings: which files they load, with what around them.
//!
//! A setting that cannot be read falls back to the runner's default, so that no test is lost.

mod jest;
pub(crate) mod json;
mod patterns;
mod program;
mod scripts;
mod vitest;

use std::sync::Arc;

use regex::bytes::Regex;
use serde_json::Value;
use testaudit_core::link::Link;
use testaudit_core::path;

use crate::resolve::{EXTENSIONS, package_json};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runner {
    Vitest,
    Jest,
    /// Mocha, `node --test` and their kin.
    Other,
}

/// One configuration of a runner; a file of settings may hold several.
struct Configuration {
    runner: Runner,
    /// Tells it from every other one.
    name: String,
    /// The folders that it looks in.
    roots: Vec<String>,
    /// Whether it takes the files that its runner takes by default.
    takes_default_names: bool,
    include: Vec<Regex>,
    exclude: Vec<Regex>,
    /// Files that get settings of their own, such as another environment.
    variants: Vec<Regex>,
    set_up_files: Vec<String>,
    aliases: Vec<Alias>,
    clears_mocks: bool,
    is_concurrent: bool,
}

/// Rewrites the specifiers that match; the replacement may use `$1`.
struct Alias {
    pattern: Regex,
    replacement: String,
    folder: String,
}

impl Configuration {
    fn new(runner: Runner, name: String, root: &str) -> Configuration {
        Configuration {
            runner,
            name,
            roots: vec![root.to_owned()],
            takes_default_names: true,
            include: Vec::new(),
            exclude: Vec::new(),
            variants: Vec::new(),
            set_up_files: Vec::new(),
            aliases: Vec::new(),
            clears_mocks: false,
            is_concurrent: false,
        }
    }

    fn collects(&self, file: &str) -> bool {
        let rooted = format!("/{file}");
        let any_of = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(rooted.as_bytes()));
        let by_default = || has_test_suffix(file) || self.runner != Runner::Vitest && has_jest_name(file);
        self.roots.iter().any(|root| path::below(root, file).is_some())
            && (self.takes_default_names && by_default() || any_of(&self.include))
            && !any_of(&self.exclude)
    }
}

/// What a folder says about how the tests below it run.
#[derive(Default)]
struct Folder {
    configurations: Vec<Configuration>,
    /// Whether they come from settings, and not just from the runner's name in a manifest.
    is_explicit: bool,
}

/// The folders that govern `file`, nearest first, up to the first with explicit settings.
fn governing(link: &Link<'_>, file: &str) -> Arc<Vec<Arc<Folder>>> {
    link.shared(path::folder(file), |link| {
        let mut folders: Vec<Arc<Folder>> = Vec::new();
        for folder in path::ancestors(file) {
            if folders.last().is_some_and(|nearer| nearer.is_explicit) {
                break;
            }
            let read = link.shared(folder, |link| read_folder(link, folder));
            folders.extend(Some(read).filter(|read| !read.configurations.is_empty()));
        }
        folders
    })
}

fn read_folder(link: &Link<'_>, folder: &str) -> Folder {
    let package = package_json(link, folder);
    let mut configurations = vitest::configurations(link, folder);
    configurations.extend(jest::configurations(link, folder, &package));
    let is_explicit = !configurations.is_empty();
    let implied = scripts::configurations(link, folder, &package, &configurations);
    configurations.extend(implied);
    Folder { configurations, is_explicit }
}

/// Whether some runner loads the file. With no sign of a runner, both Vitest's and Jest's defaults hold.
pub(crate) fn collects(link: &Link<'_>, file: &str) -> bool {
    let folders = governing(link, file);
    if folders.is_empty() {
        return has_test_suffix(file) || has_jest_name(file);
    }
    folders.iter().flat_map(|folder| &folder.configurations).any(|configuration| configuration.collects(file))
}

pub(crate) fn runner(link: &Link<'_>, file: &str) -> Option<Runner> {
    let folders = governing(link, file);
    let mut all = folders.iter().flat_map(|folder| &folder.configurations);
    let collecting = all.clone().find(|configuration| configuration.collects(file));
    collecting.or_else(|| all.next()).map(|configuration| configuration.runner)
}

/// The settings that a test file runs under.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub names: Vec<String>,
    pub set_up_files: Vec<String>,
    /// Whether every configuration that runs the file clears the mocks between tests.
    pub clears_mocks: bool,
    /// Whether some configuration runs the file's tests at the same time.
    pub is_concurrent: bool,
}

pub(crate) fn surroundings(link: &Link<'_>, file: &str) -> Surroundings {
    let (folders, mut surroundings) = (governing(link, file), Surroundings::default());
    let all = folders.iter().flat_map(|folder| &folder.configurations);
    for configuration in all.filter(|configuration| configuration.collects(file)) {
        let variants = configuration.variants.iter().filter(|variant| variant.is_match(format!("/{file}").as_bytes()));
        surroundings.clears_mocks =
            configuration.clears_mocks && (surroundings.clears_mocks || surroundings.names.is_empty());
        surroundings.is_concurrent |= configuration.is_concurrent;
        surroundings.names.push(configuration.name.clone());
        surroundings.names.extend(variants.map(|variant| variant.as_str().to_owned()));
        surroundings.set_up_files.extend(configuration.set_up_files.iter().cloned());
    }
    surroundings
}

/// The paths that the runners' aliases make of a bare specifier.
pub(crate) fn aliased(link: &Link<'_>, importer: &str, specifier: &str) -> Vec<String> {
    let folders = governing(link, importer);
    let aliases = folders.iter().flat_map(|folder| &folder.configurations).flat_map(|settings| &settings.aliases);
    let rewritten = |alias: &Alias| {
        let replaced = alias.pattern.replace(specifier.as_bytes(), alias.replacement.as_bytes());
        let replaced = std::str::from_utf8(&replaced).ok()?;
        // To Vite, a leading slash may also mean the project's root.
        Some([located(&alias.folder, replaced), path::join(&alias.folder, replaced)])
    };
    aliases
        .filter(|alias| alias.pattern.is_match(specifier.as_bytes()))
        .filter_map(rewritten)
        .flatten()
        .flatten()
        .collect()
}

/// `cart.test.ts` or `cart.spec.js`.
pub(crate) fn has_test_suffix(file: &str) -> bool {
    matches!(path::extension(path::stem(file)), "test" | "spec")
}

fn has_jest_name(file: &str) -> bool {
    matches!(path::stem(file), "test" | "spec") || file.split('/').any(|folder| folder == "__tests__")
}

/// The settings file in `folder` with this name and any extension.
pub(crate) fn settings_file(link: &Link<'_>, folder: &str, stem: &str) -> Option<String> {
    let extensions = EXTENSIONS.iter().filter(|extension| !extension.ends_with('x')).chain(&["json"]);
    extensions.map(|extension| path::child(folder, &format!("{stem}.{extension}"))).find(|file| link.exists(file))
}

/// A path in the settings of `folder`; one that starts with `/` is from the repository's root.
fn located(folder: &str, written: &str) -> Option<String> {
    path::join(if written.starts_with('/') { "" } else { folder }, written)
}

/// Whether a list holds nothing that could not be read.
fn is_fully_read(list: &Value) -> bool {
    list.is_string() || list.as_array().is_some_and(|items| items.iter().all(Value::is_string))
}

/// Adds globs to a configuration, in which a leading `!` excludes. Says whether all were understood.
fn add_globs<'g>(configuration: &mut Configuration, root: &str, globs: impl Iterator<Item = &'g str>) -> bool {
    let mut understood = true;
    for glob in globs {
        match glob.strip_prefix('!').filter(|excluded| !excluded.starts_with('(')) {
            Some(excluded) => configuration.exclude.extend(exclusion(root, excluded)),
            None => match patterns::glob(root, glob) {
                Some(pattern) => configuration.include.push(pattern),
                None => understood = false,
            },
        }
    }
    understood
}

/// A glob with a negated group matches too much, so it excludes nothing.
fn exclusion(root: &str, glob: &str) -> Option<Regex> {
    patterns::glob(root, glob).filter(|_| !glob.contains("!("))
}

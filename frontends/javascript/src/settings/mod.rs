//! The runners' static settings: which files they load, with what around them.
//!
//! A setting that cannot be read falls back to the runner's default, so that no test is lost. It also keeps
//! the tests of different files apart, since it may run one file and not another.

mod by_name;
mod commands;
mod configuration;
mod damage;
mod governing;
mod jest;
mod others;
mod patterns;
mod program;
mod projects;
mod vitest;

use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_ir::suite::TestRun;

pub(crate) use damage::report_damage;
use governing::governing;

use crate::files::EXTENSIONS;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runner {
    Vitest,
    Jest,
    /// Mocha, `node --test` and their kin.
    Other,
}

/// Whether some runner loads the file. Under settings that match no file at all, the default names hold.
pub(crate) fn collects(link: &Link<'_>, file: &str) -> bool {
    governing(link, file).collects(file) || damage::settings_without_tests(link, file).is_some()
}

/// Whether Vitest looks for tests in a production file.
pub(crate) fn searches_source(link: &Link<'_>, file: &str) -> bool {
    governing(link, file).listing.iter().any(|configuration| configuration.searches_source(file))
}

pub(crate) fn runner(link: &Link<'_>, file: &str) -> Option<Runner> {
    let listing = &governing(link, file).listing;
    let collecting = listing.iter().find(|configuration| configuration.runs(file));
    collecting.or(listing.first()).map(|configuration| configuration.runner)
}

/// Karma and other runners that are not read use Jasmine too, so it is enough that it is installed.
pub(crate) fn may_be_run_by_jasmine(link: &Link<'_>, file: &str) -> bool {
    [link.project_of(file).as_str(), ""].into_iter().any(|folder| {
        let package = crate::packages::package_json(link, folder);
        ["jasmine", "jasmine-core"].iter().any(|name| governing::is_installed(&package, name))
    })
}

/// The settings that a test file runs under.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub names: Vec<String>,
    /// The code that runs around each test file, as specifiers and as paths that start with `/`.
    pub set_up_files: Vec<String>,
    /// Whether every configuration that runs the file clears the mocks between tests.
    pub clears_mocks: bool,
    /// Whether some configuration runs the file's tests at the same time.
    pub is_concurrent: bool,
}

pub(crate) fn surroundings(link: &Link<'_>, file: &str) -> Surroundings {
    let (governing, mut surroundings) = (governing(link, file), Surroundings::default());
    for configuration in governing.collecting(file) {
        surroundings.is_concurrent |= configuration.is_concurrent;
        surroundings.names.extend(configuration.names_for(file));
        surroundings.set_up_files.extend(configuration.set_up_files.iter().cloned());
    }
    let mut listing = governing.listing.iter().filter(|configuration| configuration.runs(file)).peekable();
    surroundings.clears_mocks = listing.peek().is_some() && listing.all(|configuration| configuration.clears_mocks);
    surroundings
}

/// Whether the settings around `file` load a module that `fits` before any test. It is spelt as in
/// [`Surroundings::set_up_files`].
pub(crate) fn has_set_up_module(link: &Link<'_>, file: &str, fits: impl Fn(&str) -> bool) -> bool {
    governing(link, file).all().flat_map(|it| &it.set_up_files).any(|module| fits(module))
}

/// Tells apart the tests of `file` that some script, or some filter in the settings, treats differently.
pub(crate) fn add_selection(link: &Link<'_>, file: &str, runs: &mut [TestRun<'_>]) {
    // The filter of a root holds in its projects too, so it counts even where the root loads no file itself.
    let governing = governing(link, file);
    let filtering = governing.all().filter(|it| it.runs(file) || it.searched.is_empty());
    filtering.for_each(|configuration| configuration.add_name_filter(file, runs));
    commands::add_context(link, file, runs);
}

/// The paths that the runners' aliases make of a bare specifier.
pub(crate) fn aliased(link: &Link<'_>, importer: &str, specifier: &str) -> Vec<String> {
    let governing = governing(link, importer);
    let is_within = |folder: &str| path::below(folder, importer).is_some();
    // The projects of one settings file may give one alias different targets, so the importer's own comes first.
    let own = governing.listing.iter().filter(|configuration| is_within(&configuration.root));
    let others = governing.listing.iter().filter(|other| !is_within(&other.root) && is_within(&other.home));
    let aliases = own.chain(others).flat_map(|configuration| &configuration.aliases);
    aliases.filter_map(|alias| alias.targets(specifier)).flatten().flatten().collect()
}

/// `cart.test.ts` or `cart.spec.js`.
pub(crate) fn has_test_suffix(file: &str) -> bool {
    matches!(path::extension(path::stem(file)), "test" | "spec")
}

/// Whether a file that no unit-test runner loads is named like a test of a browser framework.
pub(crate) fn may_drive_a_browser(link: &Link<'_>, file: &str) -> bool {
    let has_playwright =
        || path::ancestors(file).any(|folder| settings_file(link, folder, "playwright.config").is_some());
    is_cypress(file) || has_test_suffix(file) && has_playwright()
}

pub(crate) fn is_cypress(file: &str) -> bool {
    path::stem(file).ends_with(".cy") || has_test_suffix(file) && file.split('/').any(|folder| folder == "cypress")
}

/// Whether Vitest or Jest loads the file by default.
fn has_default_name(file: &str) -> bool {
    has_test_suffix(file)
        || matches!(path::stem(file), "test" | "spec")
        || file.split('/').any(|folder| folder == "__tests__")
}

/// The settings file in `folder` with this name and any extension.
pub(crate) fn settings_file(link: &Link<'_>, folder: &str, stem: &str) -> Option<String> {
    settings_extensions()
        .map(|extension| path::child(folder, &format!("{stem}.{extension}")))
        .find(|it| link.exists(it))
}

fn settings_extensions() -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().copied().filter(|extension| !extension.ends_with('x')).chain(["json"])
}

/// A path in the settings of `folder`; one that starts with `/` is from the repository's root.
fn located(folder: &str, written: &str) -> Option<String> {
    path::join(if written.starts_with('/') { "" } else { folder }, written)
}

//! Which files are helpers, fixtures or mocks.

use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::folders::in_test_folder;

use crate::files::probe;
use crate::{packages, settings};

/// Names of files, folders and packages that hold support for tests, in lower case and without
/// separators.
const SUPPORT_NAMES: &[&str] = &[
    "testutil",
    "testutils",
    "testhelper",
    "testhelpers",
    "testsupport",
    "testsetup",
    "setuptests",
    "testfixtures",
    "fixture",
    "fixtures",
    "mock",
    "mocks",
    "cypress",
    "e2e",
    "test",
    "spec",
];

pub(crate) fn holds(link: &Link<'_>, path: &str) -> bool {
    let project = link.project_of(path);
    let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    let mut names = path::below(&project, path).unwrap_or(path).split(['/', '.']);
    let package = plain(path::file_name(&project));
    in_test_folder(&project, path)
        || names.any(|name| SUPPORT_NAMES.contains(&plain(name).as_str()))
        || SUPPORT_NAMES
            .iter()
            .any(|name| name.len() > "test".len() && name.starts_with("test") && package.ends_with(name))
        || is_set_up_file(link, path)
        || serves_only_tests(link, &project, path)
}

/// Whether a runner's settings load the file before the tests, and it uses that runner. A polyfill that the product
/// loads too does not.
fn is_set_up_file(link: &Link<'_>, file: &str) -> bool {
    let uses_a_runner =
        |text: &str| ["vitest", "jest", "bun:test", "node:test", "chai"].iter().any(|it| text.contains(it));
    settings::has_set_up_module(link, file, |module| {
        module.strip_prefix('/').is_some_and(|it| is_named(link, it, file))
    }) && link.text(file).is_some_and(|text| uses_a_runner(&text))
}

fn is_named(link: &Link<'_>, written: &str, file: &str) -> bool {
    file.starts_with(written.trim_end_matches(".js")) && probe(link, written).as_deref() == Some(file)
}

/// Whether a file lies among tests, apart from all that its package offers, and only tests name it.
fn serves_only_tests(link: &Link<'_>, project: &str, file: &str) -> bool {
    let top_folder = |file: &str| Some(path::child(project, path::below(project, file)?.split_once('/')?.0));
    let is_apart = |own: &String| {
        let offered = link.shared(("folder of exports", project), |link| {
            let is_declared = !packages::package_json(link, project)["exports"].is_null();
            top_folder(&packages::entry(link, project, ".").filter(|_| is_declared)?)
        });
        offered.as_ref().as_ref().is_some_and(|offered| offered != own)
    };
    let Some(folder) = top_folder(file).filter(is_apart) else { return false };
    *link.shared(("serves only tests", file), |link| {
        let stem = path::file_name(file).split('.').next().unwrap_or_default();
        let mut naming = link.files_containing(&folder, path::extension(file), &[&format!("/{stem}")]);
        naming.retain(|other| *other != file);
        // A test that is named after a file, or stands beside it, is there for that file.
        let only_uses_it = |test: &&str| {
            settings::collects(link, test)
                && !path::file_name(test).contains(stem)
                && path::folder(test) != path::folder(file)
        };
        let lies_with_tests = || {
            path::ancestors(file)
                .take(2)
                .flat_map(|it| link.files_within(it))
                .all(|it| path::folder(it) == path::folder(file) || settings::collects(link, it))
        };
        !naming.is_empty() && naming.iter().all(only_uses_it) && lies_with_tests()
    })
}

//! Which files are helpers, fixtures or mocks, by their path.

use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::folders::in_test_folder;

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
}

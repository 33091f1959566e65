//! Which files are tests, and which only serve them.

use testaudit_ir::link::Link;
use testaudit_ir::{Module, Node, Role, path};

use crate::dot_imports::{GINKGO, GOMEGA};
use crate::packages::{self, is_compiled, is_test_file_name};
use crate::typing::TESTIFY;

const SUPPORT_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "testdata",
    "testing",
    "testutil",
    "testutils",
    "testhelper",
    "testhelpers",
    "mock",
    "mocks",
    "fakes",
];
const TEST_LIBRARIES: &[&str] = &[TESTIFY, GINKGO, GOMEGA, "go.uber.org/mock/gomock", "github.com/golang/mock/gomock"];

/// What production code may ask of the package `testing`.
const PRODUCTION_USES: &[&str] = &["Testing", "Short", "Verbose"];

/// Whether `go test ./...`, in the file's module, compiles it as a test.
pub(crate) fn is_test_file(link: &Link<'_>, file: &str) -> bool {
    let is_ignored = |folder: &str| folder.starts_with(['_', '.']) || folder == "vendor";
    is_test_file_name(file)
        && is_compiled(file)
        && !path::folder(file).split('/').any(|folder| folder == "testdata")
        && !folders_in_module(link, file).any(is_ignored)
}

pub(crate) fn is_test_code(link: &Link<'_>, file: &str) -> bool {
    is_test_file_name(file)
        || folders_in_module(link, file).any(|folder| SUPPORT_FOLDERS.contains(&folder))
        || link.module(file).is_some_and(uses_a_test_library)
        || is_in_a_helper_package(link, file)
}

/// A package such as `dbtest` serves tests as a whole, though only some of its files use a test library.
fn is_in_a_helper_package(link: &Link<'_>, file: &str) -> bool {
    let is_a_helper = |module: &Module| !is_test_file_name(&module.path) && uses_a_test_library(module);
    folders_in_module(link, file).last().is_some_and(|name| name.contains("test"))
        && packages::modules_of(link, path::folder(file)).into_iter().any(is_a_helper)
}

fn folders_in_module<'a>(link: &Link<'_>, file: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    path::folder(path::below(&link.project_of(file), file).unwrap_or(file)).split('/')
}

fn uses_a_test_library(module: &Module) -> bool {
    packages::imports(module).any(|import| match import.text() {
        "testing" => {
            let name = import.child(Role::Element).and_then(|imported| imported.child(Role::Target));
            let mut uses = name.into_iter().flat_map(Node::occurrences).filter(|name| name.role() == Role::Object);
            uses.any(|name| name.parent().is_some_and(|member| !PRODUCTION_USES.contains(&member.text())))
        }
        other => TEST_LIBRARIES.iter().any(|library| other.starts_with(library)),
    })
}

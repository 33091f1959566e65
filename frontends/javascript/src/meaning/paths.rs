//! Relative paths that a library resolves from the folder of the file that calls it.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::files::is_relative;
use crate::nodes::{constant, external_path, is_listed};

/// Libraries that take a path as plain text, or resolve it from the working folder.
const PLAIN: &[&str] = &[
    "@jest/globals.expect",
    "Array.",
    "JSON.",
    "Object.",
    "Promise.",
    "String",
    "console.",
    "expect",
    "expect.",
    "fetch",
    "fs.",
    "fs/promises.",
    "path.",
    "path/posix.",
    "path/win32.",
    "vitest.expect",
    "vitest.expect.",
];

/// Methods that take a module's specifier first, whichever object or alias they are reached through.
const LOADERS: &[&str] = &[
    "createMockFromModule",
    "deepUnmock",
    "doMock",
    "doUnmock",
    "dontMock",
    "importActual",
    "importMock",
    "mock",
    "mockImport",
    "mockRequire",
    "module",
    "replaceEsm",
    "requireActual",
    "requireMock",
    "setMock",
    "unmock",
    "unstable_mockModule",
    "unstable_unmockModule",
];

/// Whether a call may find another file when it is written in another folder.
pub(super) fn depends_on_folder<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let (Some(callee), Some(first)) = (call.child(Role::Callee), call.argument(0)) else { return false };
    // An import counts by the module that it names.
    if first.is(Kind::Import) || first.is(Kind::Function) {
        return false;
    }
    let path = constant(link, first);
    let start = if path.is(Kind::Template) { path.child(Role::Element) } else { Some(path) };
    let is_loader = LOADERS.contains(&callee.text()) && link.follow(callee).function().is_none();
    match start.and_then(Node::string) {
        Some(text) if is_relative(text) => is_loader || is_library(link, callee),
        Some(_) => false,
        None => is_loader,
    }
}

/// Whether a callee comes from a library that is not known to be plain, perhaps by way of a call that sets it up.
fn is_library<'w>(link: &Link<'w>, callee: Node<'w>) -> bool {
    let made_by = || {
        let maker = constant(link, callee.child(Role::Object).unwrap_or(callee));
        external_path(link, maker.child(Role::Callee).filter(|_| maker.is(Kind::Call))?)
    };
    external_path(link, callee).or_else(made_by).is_some_and(|path| !is_listed(PLAIN, &path) && !path.starts_with('/'))
}

//! From a specifier to a file, and from a free name to a global.

mod reach;
mod tsconfig;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role, path};

pub(crate) use reach::paths_through_settings;
pub(crate) use tsconfig::report_damage;

use crate::files::{is_relative, probe};
use crate::lower::{MOCKED, REQUIRE, TYPE_ONLY};
use crate::settings::{self, Runner};
use crate::{exports, packages};

/// Packages that are never part of the audited repository, even of their own.
const FRAMEWORKS: &[&str] = &["vitest", "@jest/globals", "mocha", "chai", "assert", "assert/strict", "tape", "ava"];

pub(crate) const DENO_ASSERT: &str = "@std/assert";
pub(crate) const DENO_BDD: &str = "@std/testing/bdd";

/// The names that a runner makes global and also lets a file import.
const RUNNER_GLOBALS: &[&str] = &["expect", "vi", "jest", "assert", "expectTypeOf", "assertType"];

/// Follows the path of a module that the importing file replaces with a mock.
pub(crate) const REPLACED: &str = " (mocked)";

pub(crate) fn import<'w>(link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
    let specifier = import.text();
    if let Some(built_in) = specifier.strip_prefix("node:") {
        return Definition::external(if built_in == "test" { specifier } else { built_in });
    }
    if let Some(module) = of_denos_library(specifier) {
        return Definition::external(module);
    }
    if FRAMEWORKS.contains(&specifier) {
        return Definition::external(specifier);
    }
    match locate(link, import.path(), specifier) {
        Some(file) if link.frontend().language(&file).is_none() => Definition::external(format!("/{file}")),
        Some(file) if is_replaced(link, import, &file) => Definition::external(format!("/{file}{REPLACED}")),
        Some(file) if import.tag() == REQUIRE => required(link, import, &file),
        Some(file) => Definition::namespace(file),
        None if is_relative(specifier) || specifier.starts_with(['#', '~', '/']) => Definition::Unknown,
        None if specifier.starts_with("@/") => Definition::Unknown,
        None => Definition::external(specifier),
    }
}

/// The testing module of Deno's standard library that a name, a registry's specifier or a URL stands for.
fn of_denos_library(specifier: &str) -> Option<&'static str> {
    let rest = specifier.trim_start_matches("jsr:").strip_prefix("@std/");
    let rest = rest.or_else(|| Some(specifier.strip_prefix("https://deno.land/std")?.split_once('/')?.1))?;
    let mut names = rest.split('/').map(|part| part.split(['@', '.']).next().unwrap_or_default());
    match (names.next()?, names.next()) {
        ("assert", _) | ("testing", Some("asserts")) => Some(DENO_ASSERT),
        ("expect", _) => Some("@std/expect"),
        ("testing", Some("bdd")) => Some(DENO_BDD),
        _ => None,
    }
}

/// Whether the importing file mocks the whole module, so that none of its code runs.
fn is_replaced(link: &Link<'_>, import: Node<'_>, file: &str) -> bool {
    let keeps_code = |part: Node<'_>| {
        matches!(part.text(), "spy" | "importActual" | "requireActual")
            || part.is(Kind::Parameter)
                && part.parent().and_then(Node::parent).is_some_and(|call| call.name() == Some("mock"))
    };
    let replaced = link.shared(import.path(), |link| {
        let statements = link.module(import.path()).into_iter().flat_map(|module| module.root().statements());
        let mocks = statements.filter(|call| call.is(Kind::Call) && call.name() == Some("mock"));
        let specifiers = mocks.filter(|mock| !mock.subtree().any(keeps_code)).filter_map(|mock| mock.argument(0));
        Replaced(
            specifiers
                .filter(|specifier| specifier.tag() == MOCKED)
                .filter_map(|specifier| locate(link, import.path(), specifier.text()))
                .collect(),
        )
    });
    !matches!(import.tag(), MOCKED | TYPE_ONLY) && replaced.0.iter().any(|mocked| mocked == file)
}

/// The files that one file mocks.
struct Replaced(Vec<String>);

/// The file of a set-up module, which settings give as a specifier or as a path that starts with `/`.
pub(crate) fn set_up_file(link: &Link<'_>, test_file: &str, module: &str) -> Option<String> {
    match module.strip_prefix('/') {
        Some(path) => probe(link, path),
        None => {
            locate(link, test_file, module).or_else(|| probe(link, &path::join(&link.project_of(test_file), module)?))
        }
    }
}

pub(crate) fn locate(link: &Link<'_>, importer: &str, specifier: &str) -> Option<String> {
    let folder = path::folder(importer);
    if is_relative(specifier) {
        return packages::find_file(link, &path::join(folder, specifier)?);
    }
    let located = link.shared(format!("{specifier} from {folder}"), |link| {
        let aliased =
            alias_targets(link, importer, specifier).iter().find_map(|target| packages::find_file(link, target));
        aliased.or_else(|| packages::locate(link, importer, specifier))
    });
    Option::clone(&located)
}

/// The places where settings look for a bare specifier, in order.
fn alias_targets(link: &Link<'_>, importer: &str, specifier: &str) -> Vec<String> {
    [settings::aliased(link, importer, specifier), tsconfig::candidates(link, importer, specifier)].concat()
}

/// `require` gives what the module put in `module.exports`. Where that is a function with further
/// exports set on it, the use decides which of the two is meant.
fn required<'w>(link: &Link<'w>, import: Node<'w>, file: &str) -> Definition<'w> {
    let takes_names = import.all(Role::Element).any(|element| !element.text().is_empty());
    let local = import.child(Role::Element).and_then(|element| element.child(Role::Target));
    let mut uses = local.into_iter().flat_map(Node::occurrences).filter(|name| name.role() != Role::Target);
    let is_export = |name: Node<'w>| {
        let member = name.parent().filter(|parent| parent.is(Kind::Member));
        member.is_some_and(|member| exports::lists(link, file, member.text()))
    };
    let only_exports = local.is_some() && uses.all(is_export);
    let whole = (!takes_names && !only_exports && !import.has(Flags::EXPORTED)).then(|| exports::whole(link, file));
    whole.flatten().unwrap_or_else(|| Definition::namespace(file))
}

/// Names that depend on where they stand carry that place, so that they differ between files.
pub(crate) fn free_name<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    let text = name.text();
    match text {
        "__dirname" | "require" | "import" => Definition::external(format!("{text} in /{}", path::folder(name.path()))),
        "__filename" | "import.meta" | "module" | "exports" => {
            Definition::external(format!("{text} of /{}", name.path()))
        }
        "global" => Definition::external("globalThis"),
        _ if RUNNER_GLOBALS.contains(&text) => match settings::runner(link, name.path()) {
            Some(Runner::Vitest) => Definition::external(format!("vitest.{text}")),
            Some(Runner::Jest) if text != "assert" => Definition::external(format!("@jest/globals.{text}")),
            _ => Definition::external(text),
        },
        _ => Definition::external(text),
    }
}

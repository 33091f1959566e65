//! Code that runs around tests and reads their names or paths: set-up files, helpers, and hooks that run once.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Lifetime};
use testaudit_ir::{Kind, Module, Node, Role};

use super::chain::{Api, Chain};
use super::set_up::title_read;
use crate::lower::TYPE_ONLY;
use crate::resolve;

/// Bounds the files or functions that are searched from one start.
const MOST_PLACES: usize = 64;

/// What a custom environment, or a reporter of Jasmine, is told of each file and test.
const ENVIRONMENT_WORDS: &[&str] = &["testPath", "handleTestEvent", "specStarted"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    SetUp,
    Helper,
}

/// How the files that some module leads to read the running test, if they do.
struct Reading(Option<String>);

/// Says so if a set-up file, or a hook that an imported helper registers, reads the running test.
pub(super) fn of_file<'w>(link: &Link<'w>, module: &'w Module, set_up_files: &[String]) -> Option<Context<'w>> {
    let pragmas = module.root().statements().take_while(|statement| statement.is(Kind::Pragma));
    let environments = pragmas.filter_map(|pragma| pragma.text().split_once("-environment ")).map(|(_, name)| name);
    let mut set_up = (set_up_files.iter().map(String::as_str).chain(environments))
        .filter_map(|name| resolve::set_up_file(link, &module.path, name));
    let in_set_up = set_up.find_map(|file| search(link, &file, Origin::SetUp));
    let how = in_set_up.or_else(|| helpers(link, module).find_map(|file| search(link, &file, Origin::Helper)))?;
    Some(Context::TitleIsInput(how))
}

/// Says so if a group's set-up, or a hook that it runs once, reads the running test, group or file.
pub(super) fn of_group<'w>(link: &Link<'w>, context: &[Context<'w>]) -> Option<Context<'w>> {
    let how = context.iter().find_map(|context| match *context {
        Context::SetUp(code) | Context::Hook { code, lifetime: Lifetime::Shared, .. } => through_calls(link, code),
        _ => None,
    });
    how.map(Context::TitleIsInput)
}

/// Looks through `start` and the helpers that it imports.
fn search(link: &Link<'_>, start: &str, origin: Origin) -> Option<String> {
    let reading = link.shared(format!("{origin:?} {start}"), |link| {
        let mut files = vec![start.to_owned()];
        for position in 0..MOST_PLACES {
            let Some(module) = files.get(position).and_then(|file| link.module(file)) else { continue };
            let how =
                if origin == Origin::SetUp { anywhere(link, module.root()) } else { in_hooks(link, module.root()) };
            if how.is_some() {
                return Reading(how);
            }
            let mut found: Vec<String> = helpers(link, module).collect();
            // The parts of a set-up file need not be named like test code.
            if origin == Origin::SetUp && position == 0 {
                found.extend(imports(link, module).map(|(_, file)| file));
            }
            found.retain(|file| !files.contains(file));
            files.extend(found);
        }
        Reading(None)
    });
    reading.0.clone()
}

/// The imported files that are test code, or are imported only for their effect.
fn helpers<'w>(link: &Link<'w>, module: &'w Module) -> impl Iterator<Item = String> {
    let is_helper =
        |import: Node<'w>, file: &str| import.children().next().is_none() || link.frontend().is_test_code(link, file);
    imports(link, module).filter(move |(import, file)| is_helper(*import, file)).map(|(_, file)| file)
}

fn imports<'w>(link: &Link<'w>, module: &'w Module) -> impl Iterator<Item = (Node<'w>, String)> {
    let imports = module.root().statements().filter(|it| it.is(Kind::Import) && it.tag() != TYPE_ONLY);
    imports.filter_map(|import| Some((import, resolve::locate(link, import.path(), import.text())?)))
}

fn anywhere<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    let is_told = |node: Node<'w>| {
        matches!(node.kind(), Kind::Name | Kind::Member | Kind::Text) && ENVIRONMENT_WORDS.contains(&node.text())
    };
    how_read(link, code).or_else(|| code.subtree().any(is_told).then(|| "its set-up reads the running test".to_owned()))
}

/// A helper that only some tests call is read with those tests. A hook runs for all.
fn in_hooks<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    let is_hook = |call: &Node<'w>| Chain::of_call(link, *call).is_some_and(|chain| matches!(chain.api, Api::Hook(..)));
    let arguments = code.subtree().filter(|node| node.is(Kind::Call)).filter(is_hook).flat_map(Node::positional);
    arguments.filter_map(|argument| link.follow(argument).function()).find_map(|hook| through_calls(link, hook))
}

/// Looks through `code` and the helpers that it calls.
fn through_calls<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    let is_helper = |it: &Node<'w>| it.path() == code.path() || link.frontend().is_test_code(link, it.path());
    let mut reached = vec![code];
    for position in 0..MOST_PLACES {
        let current = *reached.get(position)?;
        if let Some(how) = how_read(link, current) {
            return Some(how);
        }
        let named = current
            .subtree()
            .filter(|it| it.role() == Role::Callee || it.role() == Role::Argument && it.is(Kind::Name));
        for function in named.filter_map(|name| link.follow(name).function()).filter(is_helper) {
            if !reached.iter().any(|known| known.contains(function)) {
                reached.push(function);
            }
        }
    }
    None
}

fn how_read<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    match title_read(link, code)? {
        Context::TitleIsInput(how) => Some(how),
        _ => None,
    }
}

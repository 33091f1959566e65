//! Which statements of a group shape its tests, and what the whole file runs under.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, Lifetime};
use testaudit_ir::{Flags, Kind, Module, Node, Role, path};

use super::declarations::INTEGRATION_TAGS;
use super::watchers;
use crate::lower::{DYNAMIC, REQUIRE, TYPE_ONLY};
use crate::nodes::{eager, external_path, is_listed};
use crate::settings::Surroundings;

/// The runners move these calls to the top of the file, wherever they are written.
const HOISTED: &[&str] = &["mock", "unmock", "hoisted", "deepUnmock", "enableAutomock", "disableAutomock"];

/// Calls that only make a value.
const PURE: &[&str] = &[
    "Array",
    "Array.",
    "BigInt",
    "Buffer.",
    "Date",
    "Date.",
    "Error",
    "Intl.",
    "JSON.",
    "Map",
    "Math.",
    "Number",
    "Number.",
    "Object.entries",
    "Object.freeze",
    "Object.fromEntries",
    "Object.keys",
    "Object.values",
    "RangeError",
    "RegExp",
    "Set",
    "String",
    "String.",
    "Symbol",
    "Symbol.",
    "TypeError",
    "URL",
    "Uint8Array",
    "WeakMap",
    "path.",
    "url.",
    "zod.",
];

/// Methods that leave their receiver as it is, and the makers of mock functions and fixtures.
const PURE_METHODS: &[&str] =
    &["map", "filter", "concat", "slice", "join", "repeat", "split", "fn", "mocked", "extend"];

pub(super) fn is_hoisted<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let is_mocker = |path: String| matches!(path.rsplit('.').next(), Some("vi" | "vitest" | "jest"));
    call.is(Kind::Call)
        && call.name().is_some_and(|name| HOISTED.contains(&name))
        && call.receiver().and_then(|receiver| external_path(link, receiver)).is_some_and(is_mocker)
}

/// Whether a statement does more than declare. Once other set-up has run, it also matters when a
/// module is loaded.
pub(super) fn has_effect<'w>(link: &Link<'w>, statement: Node<'w>, after_set_up: bool) -> bool {
    let declares = match statement.kind() {
        Kind::Import if statement.tag() == TYPE_ONLY || statement.has(Flags::EXPORTED) => return false,
        Kind::Import => {
            return statement.child(Role::Element).is_none()
                || after_set_up && matches!(statement.tag(), REQUIRE | DYNAMIC);
        }
        Kind::Function | Kind::Text | Kind::Pragma => return false,
        Kind::Assign => matches!(statement.tag(), "const" | "let" | "var"),
        Kind::Other => matches!(statement.tag(), crate::lower::EXPORT | "ambient_declaration"),
        kind => kind == Kind::Class,
    };
    !declares || eager(statement).skip(1).any(|node| acts(link, node))
}

fn acts<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    match node.kind() {
        Kind::Call | Kind::Construct => !is_pure(link, node) && !is_hoisted(link, node),
        Kind::Annotation => true,
        Kind::Import => node.tag() != TYPE_ONLY,
        Kind::Assign => node.role() != Role::Member && node.tag().is_empty() && node.writer().is_none(),
        Kind::Operator => matches!(node.text(), "++" | "--" | "delete"),
        _ => false,
    }
}

fn is_pure<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let calls_back = call
        .positional()
        .any(|argument| argument.is(Kind::Function) && argument.subtree().any(|node| node.is(Kind::Call)));
    let is_pure_method = call.receiver().is_some() && call.name().is_some_and(|name| PURE_METHODS.contains(&name));
    let is_deferred = matches!(call.name(), Some("fn" | "extend"));
    (is_deferred || !calls_back)
        && (is_pure_method
            || call
                .child(Role::Callee)
                .and_then(|callee| external_path(link, callee))
                .is_some_and(|path| is_listed(PURE, &path)))
}

/// The context of every test in a file: settings, set-up files, pragmas and module mocks.
pub(super) fn of_file<'w>(link: &Link<'w>, module: &'w Module, surroundings: &Surroundings) -> Vec<Context<'w>> {
    let mut context: Vec<_> =
        surroundings.names.iter().map(|name| Context::Token(format!("settings of {name}"))).collect();
    context.extend(surroundings.is_concurrent.then_some(Context::Concurrent));
    context.extend(watchers::of_file(link, module, &surroundings.set_up_files));
    let mut marks = path::stem(&module.path).split('.').skip(1).flat_map(|part| part.split('-'));
    context
        .extend(marks.find(|mark| INTEGRATION_TAGS.contains(mark)).map(|mark| Context::Integration(mark.to_owned())));
    for pragma in module.root().statements().take_while(|statement| statement.is(Kind::Pragma)) {
        context.push(Context::Token(pragma.text().to_owned()));
        let tag = pragma.text().strip_prefix("@module-tag ").filter(|tag| INTEGRATION_TAGS.contains(tag));
        context.extend(tag.map(|tag| Context::Integration(tag.to_owned())));
    }
    for mock in module.root().subtree().filter(|&node| is_hoisted(link, node)) {
        context.push(Context::SetUp(mock));

        if mock.argument(0).is_some_and(|specifier| specifier.is(Kind::Text)) {
            context.push(Context::Token(format!("mocked from /{}", path::folder(&module.path))));
        }
    }
    context
}

/// A result that is queued on a mock once for several tests goes to whichever asks first.
pub(super) fn queued_results<'w>(context: &[Context<'w>]) -> Option<Context<'w>> {
    let queues =
        |node: Node<'w>| node.is(Kind::Member) && node.text().starts_with("mock") && node.text().ends_with("Once");
    let queues_once = |context: &Context<'w>| match context {
        Context::SetUp(code) | Context::Hook { code, lifetime: Lifetime::Shared, .. } => code.subtree().any(queues),
        _ => false,
    };
    context.iter().any(queues_once).then(|| Context::SharedState("the queued results of a mock".to_owned()))
}

/// Says so if code that runs around tests, but is not listed as their hook, reads their titles.
pub(super) fn title_read<'w>(link: &Link<'w>, code: Node<'w>) -> Option<Context<'w>> {
    code.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Member)).find_map(|node| {
        match *link.meaning(node)? {
            Meaning::ReadsTitle(how) => Some(Context::TitleIsInput(how.to_owned())),
            _ => None,
        }
    })
}

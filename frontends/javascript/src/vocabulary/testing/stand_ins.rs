//! The mocks that a test file puts in the place of modules, methods and globals.

use testaudit_analysis::language::{Idiom, Replacement};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, NodeId, Role, path};

use crate::lower::MOCKED;
use crate::nodes::{constant, external_path, root_name, uncast};
use crate::resolve::locate;

/// The methods after which a spy never runs the original.
const STUBS: &[&str] = &[
    "mockImplementation",
    "mockReturnValue",
    "mockResolvedValue",
    "mockRejectedValue",
    "returns",
    "resolves",
    "rejects",
];

pub(super) fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    match node.kind() {
        Kind::Call => replacing_call(link, node).map(Idiom::Replacement),
        Kind::Assign => replacing_assignment(link, node).map(Idiom::Replacement),
        Kind::Name | Kind::Member => mocked_export(link, node).map(Idiom::StandIn),
        _ => None,
    }
}

fn replacing_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Replacement<'w>> {
    let (name, first) = (call.name()?, call.argument(0)?);
    if first.tag() == MOCKED {
        let targets = Vec::from_iter((!keeps_code(call)).then_some(first));
        return Some(Replacement { owner: Definition::Unknown, members: Vec::new(), targets });
    }
    let (owner, member, targets) = match name {
        "stubGlobal" => (Definition::external(""), first, Vec::new()),
        "stubEnv" => (Definition::external("process.env"), first, Vec::new()),
        "spyOn" if is_stubbed(call) && call.argument(2).is_none() => {
            (owner(link, first)?, call.argument(1)?, vec![first])
        }
        "stub" if is_stubbed(call) => (owner(link, first)?, call.argument(1)?, vec![first]),
        _ => return None,
    };
    external_path(link, call.child(Role::Callee)?)?;
    Some(Replacement { owner, members: vec![member.string()?], targets })
}

fn is_stubbed(spy: Node<'_>) -> bool {
    spy.parent().is_some_and(|next| spy.role() == Role::Object && STUBS.contains(&next.text()))
}

fn replacing_assignment<'w>(link: &Link<'w>, assignment: Node<'w>) -> Option<Replacement<'w>> {
    let target = assignment.child(Role::Target).filter(|target| target.is(Kind::Member))?;
    let owner = owner(link, target.child(Role::Object)?)?;
    // A production object may have a setter.
    let is_a_mock = || assignment.child(Role::Value).is_some_and(|it| it.subtree().any(|part| part.text() == "fn"));
    (owner.external_path().is_some() || is_a_mock()).then(|| Replacement {
        owner,
        members: vec![target.text()],
        targets: vec![target],
    })
}

/// What an imported or global object is. A variable of the tests is followed like any other.
fn owner<'w>(link: &Link<'w>, object: Node<'w>) -> Option<Definition<'w>> {
    let object = uncast(object);
    let writer = root_name(object)?.binding().and_then(Node::writer);
    let definition = writer.is_none_or(|writer| writer.is(Kind::Imported)).then(|| link.follow(object))?;
    Some(if definition.is_external("globalThis") { Definition::external("") } else { definition })
}

/// Whether a module mock may hand out some of the module's own code.
fn keeps_code(mock: Node<'_>) -> bool {
    mock.argument(1).is_some_and(|factory| {
        !factory.is(Kind::Function)
            || factory.child(Role::Parameter).is_some()
            || factory.subtree().any(|part| matches!(part.text(), "importActual" | "requireActual"))
    })
}

/// For an imported name, or a member of an imported module, that the file mocks: the code that makes its value.
fn mocked_export<'w>(link: &Link<'w>, user: Node<'w>) -> Option<Vec<Node<'w>>> {
    let path = || std::iter::successors(Some(user), |part| part.child(Role::Object).filter(|_| part.is(Kind::Member)));
    let local = path().last().filter(|local| local.role() != Role::Target && local.tag() != "type")?;
    let imported = local.binding()?.writer().filter(|writer| writer.is(Kind::Imported))?;
    let of_the_module = local.parent().filter(|_| local != user && imported.text().is_empty());
    let export = of_the_module.unwrap_or(imported).text();
    let import =
        imported.parent().filter(|import| import.tag() != crate::lower::TYPE_ONLY && !is_of_the_original(*import))?;
    let mock = mock_of(link, import)?;
    let Some(factory) = mock.argument(1) else {
        return is_automatic_mock(link, user, import).then(Vec::new);
    };
    let mut results = testaudit_analysis::calls::results(factory).map(|result| constant(link, result));
    let record = results.next().filter(|record| record.is(Kind::Record) && results.next().is_none());
    let elements: Vec<_> = record.into_iter().flat_map(|record| record.all(Role::Element)).collect();
    match elements.iter().rfind(|element| element.is(Kind::Spread) || element.name() == Some(export)) {
        Some(entry) if !entry.is(Kind::Spread) => Some(vec![*entry]),
        _ => (!keeps_code(mock)).then(|| vec![factory]),
    }
}

fn is_of_the_original(import: Node<'_>) -> bool {
    !matches!(import.tag(), "" | crate::lower::DYNAMIC | crate::lower::REQUIRE)
}

/// The call that mocks a module for the whole file, unless another may take that back.
fn mock_of<'w>(link: &Link<'w>, import: Node<'w>) -> Option<Node<'w>> {
    struct Mocks(Vec<(String, NodeId)>);
    let key = |link: &Link<'_>, specifier: Node<'_>| {
        locate(link, import.path(), specifier.text())
            .unwrap_or_else(|| specifier.text().trim_start_matches("node:").to_owned())
    };
    let mocks = link.shared(import.path(), |link| {
        let root = link.module(import.path()).map(|module| module.root());
        let specifiers =
            root.into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Import) && node.tag() == MOCKED);
        Mocks(specifiers.filter_map(|specifier| Some((key(link, specifier), specifier.parent()?.id()))).collect())
    });
    let wanted = mocks.0.first().map(|_| key(link, import))?;
    let calls = mocks.0.iter().filter(|(mocked, _)| *mocked == wanted).filter_map(|(_, call)| link.node(*call));
    let mut calls = calls.filter(|call| !call.name().is_some_and(|name| name.ends_with("Actual")));
    calls.next().filter(|call| call.name() == Some("mock") && calls.next().is_none())
}

/// With no factory, the runner replaces each function and keeps each constant. A file in `__mocks__` comes first.
fn is_automatic_mock<'w>(link: &Link<'w>, user: Node<'w>, import: Node<'w>) -> bool {
    let file = locate(link, import.path(), import.text());
    let home =
        file.as_deref().map_or_else(|| link.project_of(import.path()).to_string(), |it| path::folder(it).to_owned());
    let whole = user.accesses().last();
    let is_given_to = |path: Node<'w>, taker: &str| {
        path.role() == Role::Argument && path.parent().and_then(Node::name) == Some(taker)
    };
    let is_asked_for_calls =
        |path: Node<'w>| is_given_to(path, "expect") && path.ancestors().take(4).any(|it| it.text().contains("Called"));
    let is_cast = |path: Node<'w>| path.parent().is_some_and(|cast| cast.text() == "as");
    let is_used_as_a_mock = whole.is_some_and(|path| {
        path.role() == Role::Callee && path.parent().is_some_and(|it| it.is(Kind::Call))
            || is_given_to(path, "mocked")
            || is_asked_for_calls(path)
            || is_cast(path)
                && path
                    .parent()
                    .and_then(|it| it.child(Role::Type))
                    .is_some_and(|it| it.subtree().any(|it| it.text().starts_with("Mock")))
    });
    !link.folder_exists(&path::child(&home, "__mocks__")) && is_used_as_a_mock
}

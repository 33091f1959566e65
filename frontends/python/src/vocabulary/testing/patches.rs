//! The mocks that a test makes, and what its patches replace.

use testaudit_analysis::language::{Idiom, Reach, Replacement};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::imports;
use crate::names::{argument, decorators};
use crate::vocabulary::mocks::{MAKERS, SPECIFICATIONS, mocking_function, passes_a_mock};

pub(super) fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    match node.kind() {
        Kind::Parameter => is_given_a_mock(link, node).then(|| Idiom::Mock(Vec::new())),
        Kind::Call => match &*mocking_function(link, node)? {
            _ if may_check_a_shape(node)
                && (specifications(node).next().is_some() || node.name() == Some("create_autospec")) =>
            {
                Some(Idiom::Library(Reach::Outside))
            }
            maker if MAKERS.contains(&maker) => {
                Some(Idiom::Mock(specifications(node).chain(node.argument(0)).collect()))
            }
            patcher => replacement(link, patcher, node).map(Idiom::Replacement),
        },
        _ => None,
    }
}

fn is_given_a_mock<'w>(link: &Link<'w>, parameter: Node<'w>) -> bool {
    let Some(function) = parameter.parent() else { return false };
    let written = [Some(function), function.owner()].into_iter().flatten().flat_map(decorators);
    let mocks = written.filter(|decorator| passes_a_mock(link, *decorator)).count();
    function.all(Role::Parameter).take(mocks).any(|own| own == parameter)
}

/// A mock with a specification has the real members and signatures, and a test may be about those.
fn may_check_a_shape(mock: Node<'_>) -> bool {
    let asks = |node: Node<'_>| matches!(node.text(), "hasattr" | "dir" | "signature" | "AttributeError" | "TypeError");
    mock.enclosing(Kind::Function).is_some_and(|function| function.subtree().any(asks))
}

fn specifications(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    SPECIFICATIONS.iter().filter_map(move |keyword| call.keyword(keyword))
}

fn replacement<'w>(link: &Link<'w>, patcher: &str, call: Node<'w>) -> Option<Replacement<'w>> {
    let first = call.argument(0)?;
    let is_the_environment = || first.text() == "os.environ" || link.follow(first).is_external("os.environ");
    let (owner, members) = match (patcher, first.string()) {
        ("monkeypatch.setenv" | "monkeypatch.delenv", _) => (Definition::external("os"), vec!["environ", "getenv"]),
        ("patch.dict", _) if is_the_environment() => (Definition::external("os"), vec!["environ", "getenv"]),
        ("patch" | "monkeypatch.setattr", Some(path)) => {
            let (owner, member) = path.rsplit_once('.')?;
            (named(link, call, owner), vec![member])
        }
        ("patch.object" | "monkeypatch.setattr", None) if is_imported(first) => {
            (link.follow(first), vec![argument(call, 1, "attribute")?.string()?])
        }
        _ => return None,
    };
    let targets = specifications(call).chain([first]).collect();
    let is_whole = is_started(call) && call.keyword("wraps").is_none();
    Some(Replacement { owner, members: if is_whole { members } else { Vec::new() }, targets })
}

fn is_imported(object: Node<'_>) -> bool {
    let root = object.objects().last();
    root.and_then(Node::binding).and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Imported))
}

/// A patch does nothing until it is entered, applied or started. The fixtures start theirs at once.
fn is_started(patch: Node<'_>) -> bool {
    let by_a_fixture = patch
        .subtree()
        .find(|node| node.is(Kind::Name))
        .is_some_and(|it| matches!(it.text(), "mocker" | "monkeypatch"));
    let applies =
        |outer: Node<'_>| outer.is(Kind::Annotation) || outer.role() == Role::Initial || outer.text() == "start";
    let is_started_next = || {
        let holder = patch.parent().filter(|it| it.is(Kind::Assign) && it.role() == Role::Statement)?;
        let next = holder.parent()?.statements().skip_while(|step| *step != holder).nth(1)?;
        let start = next.child(Role::Value).unwrap_or(next);
        (start.name()? == "start" && start.receiver()?.text() == holder.name()?).then_some(())
    };
    by_a_fixture || is_started_next().is_some() || patch.role() == Role::Initial || patch.parent().is_some_and(applies)
}

/// What a dotted name stands for.
fn named<'w>(link: &Link<'w>, user: Node<'w>, path: &str) -> Definition<'w> {
    match (imports::module(link, user.path(), path), path.rsplit_once('.')) {
        _ if path == "builtins" => Definition::external(""),
        (module @ Definition::Namespace(_), _) | (module, None) => module,
        (_, Some((owner, name))) => link.follow_definition(link.member(&named(link, user, owner), name)),
    }
}

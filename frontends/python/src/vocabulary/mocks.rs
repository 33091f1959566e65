//! unittest.mock, pytest-mock and pytest's `monkeypatch`, for a probe.

use testaudit_analysis::evaluate::{Answer, Arguments, Data, Machine, Mocking, Unstubbed, Value};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::names::{argument, decorators, external_path, usual_path};

pub(super) const MOCKING: Mocking = Mocking {
    records: &["called", "call_*", "await_*", "mock_calls", "method_calls", "assert_*", "reset_mock", "__*__"],
    result: Some("return_value"),
    effect: Some("side_effect"),
};

pub(super) const MAKERS: &[&str] =
    &["Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec"];
/// The keywords that make a mock pass for another type.
pub(super) const SPECIFICATIONS: &[&str] = &["spec", "spec_set", "autospec"];
/// The keywords after which a mock's answers are not followed.
const UNREAD_OPTIONS: &[&str] = &["wraps"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    let name = node.name().filter(|_| node.is(Kind::Call))?;
    let is_patcher =
        |receiver: Node<'w>| machine.link().value_of(receiver).subtree().any(|it| it.text().contains("patch"));
    if matches!(name, "start" | "__enter__") && node.receiver().is_some_and(is_patcher) {
        return Some(machine.evaluate(node.receiver()?));
    }
    match &*mocking_function(machine.link(), node)? {
        name if MAKERS.contains(&name) => {
            let arguments = machine.arguments(node);
            Some(made(machine, &arguments, node, !arguments.positional.is_empty()))
        }
        "patch" | "monkeypatch.setattr"
            if node.argument(0)?.is(Kind::Text) || node.argument(0)?.is(Kind::Template) || name == "patch" =>
        {
            let target = machine.evaluate(node.argument(0)?);
            let (owner, member) = target.string()?.rsplit_once('.')?;
            let owner = named(machine, owner, node);
            Some(replace(machine, &owner, member, node, 1))
        }
        "patch.object" | "monkeypatch.setattr" | "setattr" => {
            let (owner, member) =
                (machine.evaluate(node.argument(0)?), machine.evaluate(argument(node, 1, "attribute")?));
            Some(replace(machine, &owner, member.string()?, node, 2))
        }
        "patch.dict" | "patch.multiple" => {
            let target = machine.evaluate(node.argument(0)?);
            let target = target.string().map_or(target.clone(), |path| named(machine, path, node));
            for member in node.all(Role::Argument).filter(|it| it.is(Kind::Entry)).filter_map(Node::name) {
                machine.replace_member(&target, member, Value::unknown());
            }
            machine.release([&target]);
            Some(Value::unknown())
        }
        _ => None,
    }
}

/// The name of a function of a mocking library, without its module or fixture.
pub(super) fn mocking_function<'w>(link: &Link<'w>, call: Node<'w>) -> Option<String> {
    let mut names: Vec<_> =
        std::iter::successors(call.child(Role::Callee), |it| it.child(Role::Object)).map(Node::text).collect();
    match names.pop()? {
        "mocker" => Some(names.into_iter().rev().collect::<Vec<_>>().join(".")),
        "monkeypatch" => Some(format!("monkeypatch.{}", names.first()?)),
        "setattr" => Some("setattr".to_owned()),
        _ => Some(usual_path(&external_path(link, call)?).strip_prefix("unittest.mock.")?.to_owned()),
    }
}

fn made<'w>(machine: &mut Machine<'_, 'w>, arguments: &Arguments<'w>, node: Node<'w>, has_type: bool) -> Value<'w> {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| arguments.keyword(keyword).is_some());
    if arguments.open || has(UNREAD_OPTIONS) {
        machine.release(arguments.values());
        return machine.new_mock(Unstubbed::Answer(Answer::Unknown));
    }
    let mut mock = machine.new_mock(Unstubbed::Mock);
    mock.declared = (has_type || has(SPECIFICATIONS)).then_some(node);
    for (path, value) in arguments.keywords.iter().filter(|(keyword, _)| &**keyword != "name") {
        let (owners, member) = path.rsplit_once('.').unwrap_or(("", path));
        let owner = owners.split_terminator('.').fold(mock.clone(), |owner, name| machine.member(&owner, name, node));
        machine.set_field(&owner, member, value.clone());
    }
    mock
}

/// What a dotted name stands for.
fn named<'w>(machine: &mut Machine<'_, 'w>, path: &str, node: Node<'w>) -> Value<'w> {
    match (crate::imports::module(machine.link(), node.path(), path), path.rsplit_once('.')) {
        (module @ Definition::Namespace(_), _) | (module, None) => machine.defined(module, node),
        (_, Some((owner, name))) => {
            let owner = named(machine, owner, node);
            machine.member(&owner, name, node)
        }
    }
}

/// Replaces a member by the argument at `position`, or else by a new mock.
fn replace<'w>(
    machine: &mut Machine<'_, 'w>,
    owner: &Value<'w>,
    name: &str,
    call: Node<'w>,
    position: usize,
) -> Value<'w> {
    let mut value = match argument(call, position, "new").or(call.keyword("value")) {
        Some(given) => machine.evaluate(given),
        None if call
            .keyword("new_callable")
            .is_some_and(|maker| maker.name().is_none_or(|it| !MAKERS.contains(&it))) =>
        {
            Value::unknown()
        }
        None => {
            let keywords = call.all(Role::Argument).filter(|it| matches!(it.kind(), Kind::Entry | Kind::Spread));
            let arguments = machine.listed_arguments(keywords);
            made(machine, &arguments, call, false)
        }
    };
    // A function in a class gets the receiver too, which a replacement does not.
    if matches!((&owner.data, &value.data), (Data::Class(_), Data::Function(_))) {
        value = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
    }
    machine.replace_member(owner, name, value.clone());
    value
}

/// Applies the `patch` decorators of a function and its class, and gives the mocks that they pass, in order.
pub(super) fn patch<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>) -> Vec<Value<'w>> {
    let written = [Some(function), function.owner()].into_iter().flatten().flat_map(innermost_first);
    let mut passed = Vec::new();
    for decorator in written {
        let value = call(machine, decorator).unwrap_or_default();
        passed.extend(passes_a_mock(machine.link(), decorator).then_some(value));
    }
    passed
}

/// Whether a decorator hands the function a mock, as its next argument.
pub(super) fn passes_a_mock<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let position = match mocking_function(link, decorator).as_deref() {
        Some("patch") => 1,
        Some("patch.object") => 2,
        _ => return false,
    };
    argument(decorator, position, "new").is_none()
}

fn innermost_first(definition: Node<'_>) -> Vec<Node<'_>> {
    let mut written = decorators(definition);
    written.sort_by_key(|decorator| std::cmp::Reverse(decorator.key()));
    written
}

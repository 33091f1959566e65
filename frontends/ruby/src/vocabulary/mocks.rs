//! The doubles and stubs of RSpec, Minitest and Mocha, for a probe.

use testaudit_analysis::evaluate::{Answer, Arguments, Data, Machine, Owner, Unstubbed, Value};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{block_of, chain};
use crate::resolve::class_named;

pub(super) const DOUBLES: &[&str] =
    &["double", "spy", "instance_double", "instance_spy", "class_double", "class_spy", "object_double"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    if node.is(Kind::Construct) && node.name() == Some("Minitest::Mock") && node.argument(0).is_none() {
        return Some(machine.new_mock(Unstubbed::Answer(Answer::Unknown)));
    }
    match (node.name().filter(|_| node.is(Kind::Call))?, node.receiver()) {
        (name, None) if DOUBLES.contains(&name) => {
            let double = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
            stub_each(machine, &double, node);
            Some(double)
        }
        ("as_null_object" | "as_stubbed_const", Some(double)) => Some(machine.evaluate(double)),
        ("stub_const", None) => {
            let (name, value) = (machine.evaluate(node.argument(0)?), machine.evaluate(node.argument(1)?));
            let (owner, own) = name.string()?.rsplit_once("::").unwrap_or(("", name.string()?));
            let link = machine.link();
            let constant = class_named(link, node, name.string()?)
                .or_else(|| link.class_member(class_named(link, node, owner)?, own));
            constant.into_iter().for_each(|constant| machine.replace_in(Owner::Variable(constant), "", value.clone()));
            Some(value)
        }
        ("to", Some(target)) => stub(machine, target, node),
        ("stub", Some(owner)) => stub_within(machine, owner, node),
        ("expect", Some(mock)) if node.argument(0).is_some_and(|name| name.is(Kind::Symbol)) => {
            let (mock, arguments) = (machine.evaluate(mock), machine.listed_arguments(node.positional()));
            let method = machine
                .is_mock(&mock)
                .then(|| machine.member_of_mock(&mock, node.argument(0).map_or("", Node::text)))?;
            machine.stub_once(&method, Answer::Returns(arguments.positional.get(1).cloned().unwrap_or_default()));
            Some(mock)
        }
        _ => stub_by_mocha(machine, node),
    }
}

/// Minitest's `object.stub(:method, answer) { … }`, which lasts as long as its block.
fn stub_within<'w>(machine: &mut Machine<'_, 'w>, owner: Node<'w>, call: Node<'w>) -> Option<Value<'w>> {
    let (name, block) = (call.argument(0)?.string()?, block_of(call)?);
    let (owner, given) = (machine.evaluate(owner), machine.evaluate(call.argument(1)?));
    let original = if name == "new" { owner.clone() } else { machine.member(&owner, name, call) };
    let method = machine.mocked_method(&owner, name, call);
    // An answer that can be called is called.
    let answer = match given.data {
        Data::Function(_) => Answer::Calls(given),
        Data::Unknown(_) => Answer::Unknown,
        _ if machine.is_mock(&given) && given.field("call").is_some() => Answer::Unknown,
        _ => Answer::Returns(given),
    };
    machine.stub(&method, None, answer);
    let block = machine.evaluate(block);
    let result = machine.call(&block, Arguments::of([owner]), call);
    machine.stub(&method, None, Answer::Calls(original));
    Some(result)
}

/// `object.stubs(:method).returns(…)`, and the same with `expects`, given the last call.
fn stub_by_mocha<'w>(machine: &mut Machine<'_, 'w>, last: Node<'w>) -> Option<Value<'w>> {
    let links = Some(last).filter(|last| last.role() != Role::Object).map(chain)?;
    let start = links.iter().position(|it| it.is(Kind::Call) && matches!(it.name(), Some("stubs" | "expects")))?;
    let (target, name) = (links[start].receiver()?, links[start].argument(0).filter(|it| it.is(Kind::Symbol))?.text());
    let of_instances = target.receiver().filter(|_| target.name() == Some("any_instance"));
    let owner = machine.evaluate(of_instances.unwrap_or(target));
    let method = method_of(machine, &owner, of_instances.is_some(), name, last);
    let mut steps =
        links[start..].iter().filter(|it| matches!(it.name(), Some("returns" | "raises" | "yields" | "throws")));
    let answer = match (steps.next().map(|step| (step.name(), *step)), steps.next()) {
        (None, _) => Answer::Returns(Data::Null.into()),
        (Some((Some("returns"), step)), None) if has_one_value(step) => {
            Answer::Returns(machine.evaluate_child(step, Role::Argument))
        }
        (Some((Some("raises"), step)), None) => Answer::Throws(machine.evaluate_child(step, Role::Argument)),
        _ => Answer::Unknown,
    };
    let arguments = wanted_arguments(machine, &links[start..]);
    machine.stub(&method, arguments, answer);
    Some(Value::unknown())
}

/// The mock that stands for a method of an object, or of every object of a class.
fn method_of<'w>(
    machine: &mut Machine<'_, 'w>,
    owner: &Value<'w>,
    of_instances: bool,
    name: &str,
    node: Node<'w>,
) -> Value<'w> {
    let (Data::Class(class), true) = (&owner.data, of_instances) else {
        return machine.mocked_method(owner, name, node);
    };
    let method = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
    machine.replace_in(Owner::Instances(*class), name, method.clone());
    method
}

fn wanted_arguments<'w>(machine: &mut Machine<'_, 'w>, chain: &[Node<'w>]) -> Option<Vec<Option<Value<'w>>>> {
    let with = chain.iter().find(|step| step.name() == Some("with"))?;
    Some(with.all(Role::Argument).map(|argument| Some(machine.evaluate(argument))).collect())
}

fn has_one_value(step: Node<'_>) -> bool {
    step.all(Role::Argument).count() == 1 && step.argument(0).is_some()
}

/// `allow(object).to receive(…)`, with the calls that follow `receive`.
fn stub<'w>(machine: &mut Machine<'_, 'w>, target: Node<'w>, to: Node<'w>) -> Option<Value<'w>> {
    let chain: Vec<_> = std::iter::successors(to.argument(0), |it| it.receiver().or(it.child(Role::Object))).collect();
    let receive = *chain.last().filter(|first| first.name().is_some_and(|name| name.starts_with("receive")))?;
    let mut owner = machine.evaluate(target.argument(0)?);
    let of_instances = target.name().is_some_and(|name| name.ends_with("any_instance_of"));
    let names = machine.listed_arguments(receive.positional()).positional;
    if receive.name() == Some("receive_messages") && !of_instances {
        stub_each(machine, &owner, receive);
    }
    let mut names = names.iter().filter_map(Value::string).peekable();
    while let Some(name) = names.next() {
        let method = method_of(machine, &owner, of_instances, name, receive);
        // Each method of a chain but the last gives another double.
        if names.peek().is_some() {
            owner = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
            machine.stub(&method, None, Answer::Returns(owner.clone()));
        } else if let Some(answer) = answer_of(machine, &chain, to) {
            let arguments = wanted_arguments(machine, &chain);
            machine.stub(&method, arguments, answer);
        }
    }
    Some(Value::unknown())
}

/// `None` where the original method runs.
fn answer_of<'w>(machine: &mut Machine<'_, 'w>, chain: &[Node<'w>], to: Node<'w>) -> Option<Answer<'w>> {
    let block = chain.iter().chain([&to]).find_map(|step| step.child(Role::Block));
    let step = chain.iter().find(|step| step.name().is_some_and(|name| name.starts_with("and_")));
    Some(match step.map(|step| (step.name().unwrap_or_default(), *step)) {
        Some(("and_call_original", _)) => return None,
        Some(("and_return", step)) if has_one_value(step) => {
            Answer::Returns(machine.evaluate_child(step, Role::Argument))
        }
        Some(("and_raise", step)) => Answer::Throws(machine.evaluate_child(step, Role::Argument)),
        Some(_) => Answer::Unknown,
        None => block.map_or(Answer::Returns(Data::Null.into()), |block| Answer::Calls(machine.evaluate(block))),
    })
}

/// Stubs a method for each keyword of a call.
fn stub_each<'w>(machine: &mut Machine<'_, 'w>, owner: &Value<'w>, call: Node<'w>) {
    let arguments =
        machine.listed_arguments(call.all(Role::Argument).filter(|it| !matches!(it.kind(), Kind::Name | Kind::Member)));
    let listed = arguments.positional.iter().flat_map(Value::fields);
    for (name, value) in listed.chain(arguments.keyword_record().fields()) {
        let method = machine.mocked_method(owner, &name, call);
        machine.stub(&method, None, Answer::Returns(value));
    }
}

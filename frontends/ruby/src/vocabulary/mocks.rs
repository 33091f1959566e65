//! RSpec's doubles and stubs, for a probe.

use testaudit_analysis::evaluate::{Answer, Data, Machine, Owner, Unstubbed, Value};
use testaudit_ir::{Kind, Node, Role};

use crate::resolve::class_named;

pub(super) const DOUBLES: &[&str] =
    &["double", "spy", "instance_double", "instance_spy", "class_double", "class_spy", "object_double"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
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
        _ => None,
    }
}

/// `allow(object).to receive(…)`, with the calls that follow `receive`.
fn stub<'w>(machine: &mut Machine<'_, 'w>, target: Node<'w>, to: Node<'w>) -> Option<Value<'w>> {
    let chain: Vec<_> = std::iter::successors(to.argument(0), |it| it.receiver().or(it.child(Role::Object))).collect();
    let receive = *chain.last().filter(|first| first.name().is_some_and(|name| name.starts_with("receive")))?;
    let mut owner = machine.evaluate(target.argument(0)?);
    let instances = if let Data::Class(class) = owner.data { Some(class) } else { None };
    let instances = instances.filter(|_| target.name().is_some_and(|name| name.ends_with("any_instance_of")));
    let names = machine.listed_arguments(receive.positional()).positional;
    if receive.name() == Some("receive_messages") && instances.is_none() {
        stub_each(machine, &owner, receive);
    }
    let mut names = names.iter().filter_map(Value::string).peekable();
    while let Some(name) = names.next() {
        let method = match instances {
            Some(class) => {
                let method = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
                machine.replace_in(Owner::Instances(class), name, method.clone());
                method
            }
            None => machine.mocked_method(&owner, name, receive),
        };
        // Each method of a chain but the last gives another double.
        if names.peek().is_some() {
            owner = machine.new_mock(Unstubbed::Answer(Answer::Unknown));
            machine.stub(&method, None, Answer::Returns(owner.clone()));
        } else if let Some(answer) = answer_of(machine, &chain, to) {
            let with = chain.iter().find(|step| step.name() == Some("with"));
            let arguments = with.map(|with| with.all(Role::Argument).map(|it| Some(machine.evaluate(it))).collect());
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
        Some(("and_return", step)) if step.all(Role::Argument).count() == 1 && step.argument(0).is_some() => {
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

//! The matchers of RSpec that run code of their own: those that the tests define, and shoulda's.

use testaudit_analysis::evaluate::{Arguments, Data, Machine, Value};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use super::{requests, shoulda};
use crate::nodes::{bare_name, block_of, chain};
use crate::suite::{is_of_shoulda, logs_a_failure};

struct Expectation<'w> {
    subject: Node<'w>,
    /// The matcher, then each call that refines it.
    links: Vec<Node<'w>>,
    is_negated: bool,
}

impl<'w> Expectation<'w> {
    fn of(machine: &Machine<'_, 'w>, node: Node<'w>) -> Option<Self> {
        let verb = node.name().filter(|verb| matches!(*verb, "to" | "not_to" | "should" | "should_not"))?;
        let Meaning::Assertion(assertion) = &*machine.link().meaning(node)? else { return None };
        let links = chain(node.argument(0)?);
        Some(Expectation { subject: assertion.subject?, links, is_negated: verb.contains("not") })
    }
}

/// The truth values that an expectation claims, if its matcher is one of these.
pub(super) fn run<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Vec<Value<'w>>> {
    if let Some(truth) = run_own(machine, node) {
        return Some(vec![truth]);
    }
    let Expectation { subject, links, is_negated } = Expectation::of(machine, node)?;
    match bare_name(links[0])? {
        "have_received" if !is_negated && logs_a_failure(subject, links[0].argument(0)?) => {
            Some(vec![Value::derived([&machine.evaluate(subject)]).as_failure(true)])
        }
        // shoulda's matchers of a controller look at its last response.
        "respond_with" => {
            let status = machine.evaluate(links[0].argument(0)?);
            let is_failure = requests::is_failure(Some(&status));
            let is_plain = status.is_known() && !matches!(status.data, Data::Range(_)) && !is_negated;
            let response = Value::derived([&machine.last_response()]);
            Some(vec![if is_plain { response.as_failure(is_failure) } else { machine.truth(&response.as_status()) }])
        }
        "redirect_to" | "render_template" | "render_with_layout" | "set_flash" | "set_session"
            if subject.text() == "subject" =>
        {
            Some(vec![Value::derived([&machine.last_response()])])
        }
        name if is_of_shoulda(name) => shoulda::run(machine, subject, &links, is_negated),
        _ => None,
    }
}

/// Runs a matcher that the tests define, and gives the truth value that must hold.
pub(super) fn run_own<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    let expectation = Expectation::of(machine, node)?;
    let code = machine.providers_of(bare_name(expectation.links[0])?).pop()?;
    if code.parent().and_then(Node::name).is_some_and(|definer| matches!(definer, "define" | "matcher")) {
        return run_defined(machine, &expectation, code);
    }
    // A method may give an object that has the protocol of a matcher.
    let class = machine.link().follow(code.statements().last()?.child(Role::Callee)?).class()?;
    machine.link().class_member(class, "matches?")?;
    let (subject, matcher) = (machine.evaluate(expectation.subject), machine.evaluate(node.argument(0)?));
    let answer = machine.call_method(&matcher, "matches?", Arguments::of([subject]), node);
    Some(if expectation.is_negated { Machine::negation(&machine.truth(&answer)) } else { machine.truth(&answer) })
}

/// `definition` is the block of `RSpec::Matchers.define`.
fn run_defined<'w>(
    machine: &mut Machine<'_, 'w>,
    expectation: &Expectation<'w>,
    definition: Node<'w>,
) -> Option<Value<'w>> {
    let declared = |word: &str, name: Option<&str>| {
        let mut calls = definition.statements().filter(|statement| bare_name(*statement) == Some(word));
        calls.find(|call| name.is_none() || call.argument(0).and_then(Node::string) == name).and_then(block_of)
    };
    let own_negation = declared("match_when_negated", None).filter(|_| expectation.is_negated);
    let test = own_negation.or_else(|| declared("match", None)).or_else(|| declared("match_unless_raises", None))?;
    let subject = machine.evaluate(expectation.subject);
    bind(machine, definition, expectation.links[0]);
    definition.statements().filter(|it| it.is(Kind::Assign)).for_each(|assign| drop(machine.evaluate(assign)));
    for &link in &expectation.links[1..] {
        if let Some(block) = declared("chain", link.name()) {
            let arguments = machine.arguments(link);
            machine.call_on_test(block, arguments, link);
        }
    }
    let answer = machine.call_on_test(test, Arguments::of([subject]), expectation.links[0]);
    // An expectation within the block is a check of its own, and has no answer.
    let last = test.statements().last().and_then(|last| machine.link().meaning(last));
    let truth = if last.is_some() { Value::unknown() } else { machine.truth(&answer) };
    Some(if expectation.is_negated && own_negation.is_none() { Machine::negation(&truth) } else { truth })
}

/// Gives the parameters of a matcher's definition the arguments of its call.
fn bind<'w>(machine: &mut Machine<'_, 'w>, definition: Node<'w>, call: Node<'w>) {
    let arguments = machine.arguments(call);
    for (position, parameter) in definition.all(Role::Parameter).enumerate() {
        let value = match parameter.tag() {
            "rest" => Some(Value::list(arguments.positional.iter().skip(position).cloned().collect())),
            "keyword" => parameter.name().and_then(|name| arguments.keyword(name)).cloned(),
            "block" => arguments.block.clone(),
            _ => arguments
                .positional
                .get(position)
                .cloned()
                .or_else(|| (!arguments.keywords.is_empty()).then(|| arguments.keyword_record())),
        };
        let value = value.unwrap_or_else(|| machine.evaluate_child(parameter, Role::Value));
        parameter.child(Role::Target).into_iter().for_each(|target| machine.define(target, value.clone()));
    }
}

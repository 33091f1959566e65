//! What test code means to its framework.

mod assert;
mod context;
mod expect;
mod paths;
mod reflection;
mod values;

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node};

use crate::suite::Chain;

pub(crate) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    let assertion = match node.kind() {
        Kind::Call => expect::assertion(link, node).or_else(|| assert::assertion(link, node)),
        Kind::Member => expect::assertion(link, node),
        _ => None,
    };
    (assertion.map(Meaning::Assertion))
        .or_else(|| context::meaning(link, node))
        .or_else(|| reflection::description(link, node).map(Meaning::Reflection))
        .or_else(|| node.is(Kind::Call).then(|| of_call(link, node))?)
}

fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    if call.positional().any(|argument| is_running_test(link, argument)) {
        return Some(Meaning::ReadsTitle("it hands on `this`, which holds its title"));
    }
    values::meaning(call).or_else(|| paths::depends_on_folder(link, call).then_some(Meaning::OwnFolder))
}

/// Whether this is the `this` of a test or hook, through which Mocha shows the running test.
fn is_running_test<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    let binds_this =
        |outer: &Node<'w>| outer.is(Kind::Class) || outer.is(Kind::Function) && !outer.tag().contains("arrow");
    let declaration = || value.ancestors().find(binds_this)?.parent().filter(|call| call.is(Kind::Call));
    value.is(Kind::This) && declaration().is_some_and(|call| Chain::of_call(link, call).is_some())
}

//! What test code means to its framework.

mod assert;
mod context;
mod expect;
mod reflection;
mod values;

use testaudit_core::ir::{Kind, Node};
use testaudit_core::link::Link;
use testaudit_core::meaning::Meaning;

pub(crate) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    let assertion = match node.kind() {
        Kind::Call => expect::assertion(link, node).or_else(|| assert::assertion(link, node)),
        Kind::Member => expect::assertion(link, node),
        _ => None,
    };
    (assertion.map(Meaning::Assertion))
        .or_else(|| context::meaning(link, node))
        .or_else(|| reflection::description(link, node).map(Meaning::Reflection))
        .or_else(|| node.is(Kind::Call).then(|| values::meaning(link, node))?)
}

//! Text that only a person reads: failure messages, log lines, and the titles of subtests.

use crate::ir::{Kind, Node, Role};
use crate::link::{Definition, Link};
use crate::meaning::{Check, Meaning};

/// The messages of a call, and whether they are computed even when the test passes.
pub(super) fn of<'m, 'w>(meaning: &'m Meaning<'w>) -> (&'m [Node<'w>], bool) {
    match meaning {
        Meaning::Assertion(assertion) => (&assertion.messages, assertion.check != Check::Fail),
        Meaning::Message(messages) => (messages, true),
        Meaning::Subtest { titles: messages, .. } | Meaning::Skip(messages) => (messages, false),
        _ => (&[], false),
    }
}

/// For a message that is a link of a chain, as `.as("…")` is, the chain before it.
pub(super) fn object_of_link<'w>(link: &Link<'w>, message: Node<'w>) -> Option<Node<'w>> {
    let is_last_link = || link.meaning(message).is_some_and(|meaning| of(&meaning).0.contains(&message));
    message.receiver().filter(|_| message.role() == Role::Object || is_last_link())
}

/// The parts of a message that count because they run: its effects, and its reads of members,
/// which may call a getter or meet a missing object.
pub(super) fn evaluated<'w>(link: &Link<'w>, message: Node<'w>) -> Vec<Node<'w>> {
    outermost(message, |node| has_effect(link, node) || (node.is(Kind::Member) && node.role() != Role::Callee))
}

fn has_effect<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    matches!(node.kind(), Kind::Call | Kind::Construct) && !only_formats(link, node)
}

/// The outermost nodes that are `wanted`, leaving out functions, which run only on failure.
fn outermost<'w>(message: Node<'w>, wanted: impl Fn(Node<'w>) -> bool) -> Vec<Node<'w>> {
    let (mut found, mut pending) = (Vec::new(), vec![message]);
    while let Some(node) = pending.pop() {
        if wanted(node) {
            found.push(node);
        } else if !node.is(Kind::Function) {
            pending.extend(node.children());
        }
    }
    found
}

fn only_formats<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let is_text = |node: Node<'w>| matches!(node.kind(), Kind::Text | Kind::Template);
    let is_external = |callee| matches!(link.resolve(callee), Definition::External(_));
    call.receiver().is_some_and(is_text) || call.child(Role::Callee).is_some_and(is_external)
}

/// Whether `node` only serves a message or the title of a subtest.
pub(in crate::redundancy) fn is_message<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let holds_it = |message: &Node<'w>| {
        let in_chain = object_of_link(link, *message).is_some_and(|object| object.contains(node));
        message.contains(node) && !in_chain
    };
    let mut around = std::iter::once(node).chain(node.ancestors());
    around.any(|outer| {
        outer.role() == Role::Message
            || link.meaning(outer).is_some_and(|meaning| {
                let (messages, is_eager) = of(&meaning);
                let feeds_a_call = |message| {
                    is_eager && outermost(message, |part| has_effect(link, part)).iter().any(|call| call.contains(node))
                };
                messages.iter().any(|message| holds_it(message) && !feeds_a_call(*message))
            })
    })
}

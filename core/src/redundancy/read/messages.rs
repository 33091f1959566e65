//! Text that only a person reads: failure messages, log lines, and the titles of subtests.

use crate::ir::{Kind, Node, Role};
use crate::link::{Definition, Link};
use crate::meaning::{Check, Meaning};
use crate::redundancy::titles::words;

/// Words in the names of the library functions that only make text of their arguments.
const FORMATTING: &[&str] = &[
    "diff",
    "dump",
    "dumps",
    "errorf",
    "format",
    "hex",
    "inspect",
    "itoa",
    "join",
    "len",
    "of",
    "pformat",
    "quote",
    "repr",
    "round",
    "sprint",
    "sprintf",
    "sprintln",
    "str",
    "string",
    "stringify",
    "type",
];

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

/// Whether the code may look at the failure that a message belongs to: it catches it, expects it, or
/// hands the function with a bare `assert` to other code.
pub(super) fn is_caught<'w>(link: &Link<'w>, message: Node<'w>, root: Node<'w>) -> bool {
    let is_asserted = message.role() == Role::Message;
    let catches = |outer: Node<'w>| match outer.kind() {
        Kind::Function => is_asserted,
        Kind::Try => {
            outer.child(Role::Body).is_some_and(|body| body.contains(message))
                && outer.all(Role::Element).any(reads_a_failure)
        }
        Kind::Call | Kind::With => match link.meaning(outer).as_deref() {
            Some(Meaning::Assertion(assertion)) if assertion.check == Check::Raises => {
                assertion.subject.is_some_and(|subject| subject.contains(message))
            }
            _ => false,
        },
        _ => false,
    };
    message.ancestors().take_while(|outer| *outer != root && root.contains(*outer)).any(catches)
}

fn reads_a_failure(catch: Node<'_>) -> bool {
    let covers = |name: Node<'_>| name.text().contains("Assert") || matches!(name.text(), "Throwable" | "Error");
    catch.child(Role::Target).is_some_and(|error| error.occurrences().nth(1).is_some())
        && (catch.child(Role::Type).is_none() || catch.all(Role::Type).flat_map(Node::subtree).any(covers))
}

/// The parts of a message that count because they run: its effects, and its reads of members and
/// elements and its casts, any of which may fail or call a getter.
pub(super) fn evaluated<'w>(link: &Link<'w>, message: Node<'w>) -> Vec<Node<'w>> {
    let may_fail = |node: Node<'w>| match node.kind() {
        Kind::Member | Kind::Index => node.role() != Role::Callee,
        Kind::Operator => node.tag() == "assertion",
        _ => false,
    };
    outermost(message, |node| has_effect(link, node) || may_fail(node))
}

fn has_effect<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    match node.kind() {
        Kind::Call | Kind::Construct => !only_formats(link, node),
        Kind::Operator => matches!(node.text(), "++" | "--" | "<-" | "<<" | "await" | "delete"),
        kind => matches!(kind, Kind::Assign | Kind::Yield),
    }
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
    let is_formatter = |name| words(name).any(|word| FORMATTING.iter().any(|known| word.eq_ignore_ascii_case(known)));
    call.receiver().is_some_and(is_text)
        || (call.name().is_some_and(is_formatter) && call.child(Role::Callee).is_some_and(is_external))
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

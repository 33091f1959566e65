//! Text that only a person reads: failure messages, log lines, and the titles of subtests.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::titles::words;
use crate::language;

/// When a message is computed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timing {
    Always,
    /// Always, but only its effects count: it is there to read the labels of rows.
    AsTitle,
    OnFailure,
}

/// The messages of a call, and when they are computed.
pub(super) fn of<'m, 'w>(meaning: &'m Meaning<'w>) -> (&'m [Node<'w>], Timing) {
    match meaning {
        Meaning::Assertion(assertion) if assertion.check == Check::Fail => (&assertion.messages, Timing::OnFailure),
        Meaning::Assertion(assertion) => (&assertion.messages, Timing::Always),
        Meaning::Message(messages) => (messages, Timing::Always),
        Meaning::Subtest { titles: messages, .. } | Meaning::Skip(messages) => (messages, Timing::AsTitle),
        _ => (&[], Timing::OnFailure),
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
                && outer.all(Role::Element).any(|catch| reads_a_failure(link, catch))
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

fn reads_a_failure<'w>(link: &Link<'w>, catch: Node<'w>) -> bool {
    let covers = |name: Node<'_>| language::of(link).idioms().failure_types.has(name.text());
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

/// The parts of a title that may change what the test then does.
pub(super) fn effects_of_title<'w>(link: &Link<'w>, title: Node<'w>) -> Vec<Node<'w>> {
    outermost(title, |node| has_effect(link, node) && !only_describes(link, node, link.limits().title_helper_depth))
}

/// Whether a call just makes a text: by its name, or by its body where the repository has that.
fn only_describes<'w>(link: &Link<'w>, call: Node<'w>, depth: usize) -> bool {
    let Some(callee) = call.child(Role::Callee) else { return false };
    let Some(helper) = link.follow(callee).function() else {
        let idioms = language::of(link).idioms();
        let is_known = |word: &str| idioms.tidying.has_in_any_case(word) || idioms.formatting.has_in_any_case(word);
        let is_own = |word: &str| matches!(word, "get" | "to") || word.eq_ignore_ascii_case("error");
        return match link.resolve(callee) {
            Definition::External(_) => words(callee.text()).any(is_known),
            _ => callee.is(Kind::Member) && words(callee.text()).all(|word| is_known(word) || is_own(word)),
        };
    };
    let sets_own_variable =
        |node: Node<'w>| node.child(Role::Target).and_then(Node::scope).is_some_and(|scope| helper.contains(scope));
    let is_harmless = |node: Node<'w>| {
        !has_effect(link, node) || sets_own_variable(node) || depth > 0 && only_describes(link, node, depth - 1)
    };
    helper.subtree().all(is_harmless)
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
    let is_formatter = |name| words(name).any(|word| language::of(link).idioms().formatting.has_in_any_case(word));
    call.receiver().is_some_and(is_text)
        || (call.name().is_some_and(is_formatter) && call.child(Role::Callee).is_some_and(is_external))
}

/// Whether `node` only serves a message or the title of a subtest.
pub(in crate::comparison) fn is_message<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let holds_it = |message: &Node<'w>| {
        let in_chain = object_of_link(link, *message).is_some_and(|object| object.contains(node));
        message.contains(node) && !in_chain
    };
    let mut around = std::iter::once(node).chain(node.ancestors());
    around.any(|outer| {
        outer.role() == Role::Message
            || link.meaning(outer).is_some_and(|meaning| {
                let (messages, timing) = of(&meaning);
                let feeds_a_call = |message| {
                    let effects = match timing {
                        Timing::Always => outermost(message, |part| has_effect(link, part)),
                        Timing::AsTitle => effects_of_title(link, message),
                        Timing::OnFailure => Vec::new(),
                    };
                    effects.iter().any(|call| call.contains(node))
                };
                messages.iter().any(|message| holds_it(message) && !feeds_a_call(*message))
            })
    })
}

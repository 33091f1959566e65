//! What a branch's condition and a check say about the same value.

use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::layout::Layout;

/// Whether two expressions are written alike, with the same variables.
pub(super) fn are_alike(one: Node<'_>, other: Node<'_>) -> bool {
    let is_same = |(one, other): (Node<'_>, Node<'_>)| {
        (one.kind(), one.text(), one.binding().map(Node::id))
            == (other.kind(), other.text(), other.binding().map(Node::id))
    };
    one.size() == other.size() && one.subtree().zip(other.subtree()).all(is_same)
}

/// The values that a condition compares or tests, without its constants.
pub(super) fn operands(condition: Node<'_>) -> Vec<Node<'_>> {
    let parts = condition.pruned(|node| !node.is(Kind::Operator));
    parts.filter(|node| !node.is(Kind::Operator) && !node.kind().is_literal()).collect()
}

/// For a condition that only asks whether a value is there: that value, and whether the condition holds if it is.
fn presence(condition: Node<'_>) -> Option<(Node<'_>, bool)> {
    let operands: Vec<_> = condition.all(Role::Operand).collect();
    match (condition.kind(), condition.text(), &operands[..]) {
        (Kind::Operator, "!", &[inner]) => presence(inner).map(|(value, is_there)| (value, !is_there)),
        (Kind::Operator, operator @ ("==" | "===" | "!=" | "!=="), &[value, nothing]) if is_nothing(nothing) => {
            Some((value, operator.starts_with('!')))
        }
        (Kind::Operator, ">", &[value, zero]) if is_nothing(zero) => Some((value, true)),
        (Kind::Operator, ..) => None,
        _ => Some((condition, true)),
    }
}

fn is_nothing(value: Node<'_>) -> bool {
    match value.kind() {
        Kind::Collection | Kind::Record => value.child(Role::Element).is_none(),
        kind => kind == Kind::Null || kind.is_literal() && matches!(value.text(), "" | "0" | "false"),
    }
}

/// The values that a check looks at, and whether it claims that the first is null, false or empty.
fn claim<'w>(layout: &Layout<'_, 'w>, check: Node<'w>) -> (Vec<Node<'w>>, bool) {
    let of_condition = |condition, negated| {
        (operands(condition), presence(condition).is_some_and(|(_, is_there)| is_there == negated))
    };
    let meaning = layout.link.meaning(check);
    let Some(Meaning::Assertion(assertion)) = meaning.as_deref() else {
        return check.child(Role::Condition).map(|condition| of_condition(condition, false)).unwrap_or_default();
    };
    let Some(subject) = assertion.subject else { return Default::default() };
    let is_absent = match assertion.check {
        Check::Truthy | Check::True => return of_condition(subject, assertion.negated),
        Check::False => return of_condition(subject, !assertion.negated),
        Check::IsError => assertion.negated,
        Check::Null | Check::Empty => !assertion.negated,
        // A matcher with no operand, such as `doesNotThrowAnyException`, may well claim that.
        Check::Other if assertion.expected.is_empty() => true,
        _ => !assertion.negated && assertion.expected.first().is_some_and(|expected| is_nothing(*expected)),
    };
    (operands(subject).into_iter().chain(assertion.expected.iter().copied()).collect(), is_absent)
}

/// Whether a check claims that a caught error is not there, and so fails wherever it runs.
pub(super) fn denies<'w>(layout: &Layout<'_, 'w>, check: Node<'w>, error: Node<'w>) -> bool {
    let (values, is_absent) = claim(layout, check);
    is_absent && values.iter().any(|value| value.binding().is_some() && value.binding() == error.binding())
}

/// Whether a check may be sure to fail where a condition `holds`, or where it does not. Such a branch is an assertion.
pub(super) fn may_contradict<'w>(layout: &Layout<'_, 'w>, condition: Node<'w>, holds: bool, check: Node<'w>) -> bool {
    let (values, is_absent) = claim(layout, check);
    let is_checked = |value: Node<'w>| {
        let wholes = [Some(value), measured(value)].into_iter().flatten();
        wholes.into_iter().any(|one| {
            values.iter().any(|it| are_alike(one, *it) || measured(*it).is_some_and(|it| are_alike(one, it)))
        })
    };
    match presence(condition) {
        Some((value, is_there)) => is_checked(value) && (is_absent || is_there != holds),
        None => operands(condition).into_iter().any(is_checked),
    }
}

/// The `rows` of `rows.length`, `len(rows)` and `rows.isEmpty()`.
fn measured(size: Node<'_>) -> Option<Node<'_>> {
    let is_a_size =
        |name: &str| ["len", "size", "count", "empty", "any?"].iter().any(|word| name.to_lowercase().contains(word));
    size.name().filter(|name| is_a_size(name))?;
    size.child(Role::Object).or(size.receiver()).or(size.argument(0))
}

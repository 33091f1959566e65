//! Guards that no value can trigger, because an earlier statement keeps their variable within a narrower bound.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::evaluate::{Builtin, Machine};

/// A comparison of a variable with a number.
struct Beyond<'w> {
    variable: Node<'w>,
    limit: f64,
    /// It holds above the limit; otherwise below.
    is_above: bool,
}

/// Whether a node is, or stands under, a comparison that cannot hold.
pub(super) fn is_ruled_out<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let inner = std::iter::once(node).chain(node.ancestors()).take_while(|it| !it.is(Kind::Function));
    let mut branches = inner.filter(|it| matches!(it.role(), Role::Then | Role::Condition)).filter_map(Node::parent);
    branches.any(|branch| branch.is(Kind::Branch) && cannot_hold(link, branch).unwrap_or(false))
}

fn cannot_hold<'w>(link: &Link<'w>, branch: Node<'w>) -> Option<bool> {
    let condition = branch.child(Role::Condition)?;
    let name = condition.child(Role::Operand).filter(|name| name.binding().is_some())?;
    let last_write =
        name.writes().rfind(|write| write.precedes(name) && write.writer().is_some_and(|it| it.is(Kind::Assign)))?;
    let clamp = branch.parent()?.statements().find(|statement| statement.contains(last_write))?;
    let mut machine = Machine::new(link);
    let guard = beyond(&mut machine, condition)?;
    let kept = kept_within(&mut machine, clamp, last_write.initializer()?, &guard)?;
    let is_strict = !condition.text().ends_with('=');
    Some(if kept == guard.limit { is_strict } else { (kept < guard.limit) == guard.is_above })
}

/// The furthest that a statement lets the variable go in the guard's direction, where it assigns `value` to it.
fn kept_within<'w>(
    machine: &mut Machine<'_, 'w>,
    statement: Node<'w>,
    value: Node<'w>,
    guard: &Beyond<'w>,
) -> Option<f64> {
    let further = if guard.is_above { f64::max } else { f64::min };
    if statement.is(Kind::Branch) {
        let clamp = beyond(machine, statement.child(Role::Condition)?)?;
        let is_plain = statement.child(Role::Else).is_none() && statement.child(Role::Then)?.statements().count() == 1;
        (is_plain && clamp.variable == guard.variable && clamp.is_above == guard.is_above).then_some(())?;
        return Some(further(clamp.limit, number(machine, value)?));
    }
    let limiting = if guard.is_above { Builtin::Minimum } else { Builtin::Maximum };
    (statement.is(Kind::Assign) && machine.builtin_called(value) == Some(limiting)).then_some(())?;
    value.positional().find_map(|operand| number(machine, operand))
}

fn beyond<'w>(machine: &mut Machine<'_, 'w>, comparison: Node<'w>) -> Option<Beyond<'w>> {
    (comparison.is(Kind::Operator) && matches!(comparison.text(), "<" | "<=" | ">" | ">=")).then_some(())?;
    Some(Beyond {
        variable: comparison.child(Role::Operand)?.binding()?,
        limit: number(machine, comparison.all(Role::Operand).nth(1)?)?,
        is_above: comparison.text().starts_with('>'),
    })
}

/// The value of an expression that names no variable of a function.
pub(super) fn number<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<f64> {
    is_fixed(written).then(|| machine.evaluate_fixed(written).number())?
}

pub(super) fn is_fixed(written: Node<'_>) -> bool {
    let is_variable = |part: Node<'_>| {
        let is_local = part.binding().is_some_and(|it| it.enclosing(Kind::Function).is_some());
        part.is(Kind::Call)
            || part.is_receiver()
            || is_local && !part.only_value().is_some_and(|it| it.kind().is_literal())
    };
    !written.subtree().any(is_variable)
}

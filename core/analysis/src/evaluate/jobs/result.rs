//! Finding out what kind of value a production function gives, whatever its arguments.

use testaudit_ir::limits::Limits;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{ComputeConstant, Job};
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Machine, Value};

pub struct FindResult;

impl Job for FindResult {
    fn runs_callbacks(&self) -> bool {
        false
    }

    fn loop_passes(&self, _: &Limits, _: bool) -> usize {
        0
    }

    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        if is_returned(node) || assigned_variables(node).any(|variable| variable.occurrences().any(is_returned)) {
            ComputeConstant.call(machine, closure, arguments, node)
        } else {
            Value::unknown()
        }
    }
}

/// The expression, and each one around it whose value it may be or be a part of.
fn holders(expression: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(expression), |inner| {
        let outer = inner.parent().filter(|_| inner.role() != Role::Condition && inner.role() != Role::Body)?;
        (!outer.is(Kind::Block) || outer.statements().last() == Some(*inner)).then_some(outer)
    })
}

fn is_returned(expression: Node<'_>) -> bool {
    let gives_its_value = |body: Node<'_>| {
        body.role() == Role::Body
            && body.parent().is_some_and(|function| {
                function.is(Kind::Function) && (function.has(Flags::RETURNS_LAST) || !body.is(Kind::Block))
            })
    };
    holders(expression).any(|holder| holder.is(Kind::Return) || gives_its_value(holder))
}

fn assigned_variables(expression: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let target =
        holders(expression).find(|holder| holder.is(Kind::Assign)).and_then(|assign| assign.child(Role::Target));
    target.into_iter().flat_map(Node::subtree).filter(|name| name.binding().is_some())
}

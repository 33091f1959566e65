//! The steps that production code rejects before it writes anything. They change nothing for the steps after them.

use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::statements::{Statement, local};
use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::evaluate;
use crate::language;

/// Only a test that expects a failure and then goes on is replayed.
pub(super) fn steps<'w>(body: &Body<'_, '_, 'w>, run: &TestRun<'w>, statements: &[Statement]) -> Vec<NodeId> {
    let node = |statement: &Statement| body.reading.tokens[statement.start].node;
    let mut leading = statements.iter().rev().skip(1);
    let goes_on = leading.any(|statement| statement.has_check && expects_failure(body, node(statement)));
    if !goes_on {
        return Vec::new();
    }
    // Every statement is watched, because a returned error may be kept and checked later.
    let may_be_rejected = |statement: &&Statement| statement.without.is_none() && only_assigns_results(body, statement);
    let watched: Vec<_> = statements.iter().filter(may_be_rejected).map(node).collect();
    evaluate::rejected_before_writing(body.link, run, &watched)
}

fn expects_failure<'w>(body: &Body<'_, '_, 'w>, statement: Node<'w>) -> bool {
    let returns_errors = language::of(body.link).words().has_an_error_type();
    statement.subtree().filter(|part| !part.is(Kind::Name)).any(|part| {
        let meaning = body.link.meaning(part);
        let Some(Meaning::Assertion(assertion)) = meaning.as_deref() else { return false };
        match assertion.check {
            Check::Raises | Check::IsError => !assertion.negated,
            Check::Null => returns_errors && assertion.negated,
            Check::Fail => statement.is(Kind::Try) || returns_errors && fails_without_an_error(body, statement),
            _ => false,
        }
    })
}

/// Whether a branch fails the test as `error == null`, `error != expected` and `!matches(error)` do.
fn fails_without_an_error<'w>(body: &Body<'_, '_, 'w>, branch: Node<'w>) -> bool {
    let condition = branch.child(Role::Condition).filter(|_| checks::only_checks(body.link, branch));
    condition.into_iter().flat_map(Node::subtree).filter(|part| part.is(Kind::Operator)).any(|operator| {
        let mut operands = operator.all(Role::Operand);
        match operator.text() {
            "==" => operands.any(|operand| operand.is(Kind::Null)),
            "!=" => operands.all(|operand| matches!(operand.kind(), Kind::Name | Kind::Member)),
            text => text == "!",
        }
    })
}

/// Whether each local that it assigns is a new value to the later steps, so that they need not follow it for that.
fn only_assigns_results(body: &Body<'_, '_, '_>, statement: &Statement) -> bool {
    let tokens = &body.reading.tokens;
    let mut assigned =
        statement.positions(tokens).map(|position| &tokens[position]).filter(|token| token.node.writer().is_some());
    assigned.all(|token| {
        local(token).is_none_or(|number| token.node.binding() == Some(token.node) || statement.renews.contains(&number))
    })
}

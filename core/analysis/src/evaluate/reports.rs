//! Statements that report a failure and go on: they add to a list of errors, or set an error status or exit code.

use testaudit_ir::{Kind, Node, Role};

use super::comparisons::predicate_of;
use super::failures::{FAILURE_STATUSES, signal_of_name};

use super::value::Signal;
use super::{Machine, Value};

impl<'w> Machine<'_, 'w> {
    /// Under a guard on an input, adding to a local collection of errors rejects that input.
    pub(super) fn examine_statement(&mut self, statement: Node<'w>) {
        let is_local =
            |name: Node<'w>| name.binding().is_some_and(|binding| binding.enclosing(Kind::Function).is_some());
        let holds_errors = |name: Node<'w>| {
            name.is(Kind::Name)
                && name.text().ends_with('s')
                && signal_of_name(self.words, name.text()) == Signal::Error
                && is_local(name)
        };
        let is_guarded = || {
            self.path
                .last()
                .is_some_and(|guard| guard.condition.depends_on_input() && predicate_of(&guard.condition).has_check())
        };
        if added_to(statement).is_some_and(holds_errors) && is_guarded() {
            let first = self.contract.rejections.len();
            self.reject(statement);
            self.contract.rejections[first..].iter_mut().for_each(|rejection| rejection.is_collected = true);
        }
    }

    /// In a route, giving an error status to a response rejects the request. Anywhere, so does a failing exit code.
    pub(super) fn examine_assignment(&mut self, assignment: Node<'w>, target: Node<'w>, value: &Value<'w>) {
        self.vocabulary.assigned(self, assignment, value);
        let is_status = target.is(Kind::Member) && signal_of_name(self.words, target.text()) == Signal::Status;
        let fails_a_request = is_status
            && value.integer().is_some_and(|status| FAILURE_STATUSES.contains(&status))
            && self.handler_home().is_some();
        if fails_a_request || value.integer().is_some_and(|code| code != 0) && self.is_exit_code(target) {
            self.reject(assignment);
        }
    }

    /// Whether a target is the exit code of the process, which a library holds, or a variable that becomes it.
    pub(crate) fn is_exit_code(&self, target: Node<'w>) -> bool {
        target.is(Kind::Member)
            && signal_of_name(self.words, target.text()) == Signal::Exit
            && self.link.follow(target).external_path().is_some()
            || self.vocabulary.holds_exit_code(self.link, target)
    }
}

/// The collection in `list.add(x)`, `list << x`, `list += x`, `list[key] = x` or `list = append(list, x)`.
fn added_to(statement: Node<'_>) -> Option<Node<'_>> {
    match statement.kind() {
        Kind::Call => statement.argument(0).and(statement.receiver()),
        Kind::Operator if statement.text() == "<<" => statement.child(Role::Operand),
        Kind::Assign => {
            let (target, value) = (statement.child(Role::Target)?, statement.child(Role::Value)?);
            let extends_itself = statement.text() == "+"
                || value.is(Kind::Call) && value.argument(0).is_some_and(|first| first.text() == target.text());
            target.child(Role::Object).or(extends_itself.then_some(target))
        }
        _ => None,
    }
}

//! What a hook is sure to put back as it was.

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::Phase;
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::suite_index::SuiteIndex;
use crate::effects::row_of;
use crate::language::Behaviour;

impl<'w> SuiteIndex<'_, 'w> {
    /// The names and members that a hook assigns afresh before it uses them.
    pub fn resets(&self, hook: Node<'w>) -> Rc<[Node<'w>]> {
        self.resets.get(hook, || {
            let mut targets = Vec::new();
            self.gather_resets(self.link.value_of(hook), self.link.limits().reset_helper_depth, &mut targets);
            targets.into()
        })
    }

    fn gather_resets(&self, code: Node<'w>, depth: usize, targets: &mut Vec<Node<'w>>) {
        for statement in code.statements() {
            let statement = without_await(statement);
            if statement.subtree().any(|node| node.is(Kind::Return) && node.enclosing(Kind::Function) == Some(code)) {
                return;
            }
            if statement.is(Kind::Assign) && statement.text().is_empty() && statement.child(Role::Value).is_some() {
                let written =
                    statement.all(Role::Target).flat_map(Node::subtree).filter(|node| node.writer() == Some(statement));
                let is_own = |target: &Node<'w>| target.scope().is_some_and(|scope| code.contains(scope));
                let variables = written.filter(|target| {
                    target.is(Kind::Name) || target.child(Role::Object).is_some_and(Node::is_receiver)
                });
                targets.extend(variables.filter(|target| !is_own(target) && !feeds_itself(*target, statement, code)));
            } else if let Some(helper) = self.called_helper(statement).filter(|_| depth > 0) {
                self.gather_resets(helper, depth - 1, targets);
            }
        }
    }

    fn called_helper(&self, statement: Node<'w>) -> Option<Node<'w>> {
        let callee = statement.child(Role::Callee).filter(|_| statement.is(Kind::Call))?;
        self.link.follow(callee).function().filter(|helper| self.is_test_code(*helper))
    }
}

/// The collections that start empty and that a hook empties again. One that runs afterwards helps
/// only if it follows every test that can see the collection.
pub(in crate::comparison) fn emptied<'w>(
    link: &Link<'w>,
    hook: Node<'w>,
    phase: Phase,
) -> impl Iterator<Item = Node<'w>> {
    let starts_empty = |value: Node<'w>| match value.child(Role::Callee) {
        Some(class) => value.child(Role::Argument).is_none() && link.type_definition(class).external_path().is_some(),
        None => matches!(value.kind(), Kind::Collection | Kind::Record) && value.child(Role::Element).is_none(),
    };
    let is_covered = move |variable: &Node<'w>| {
        let group = hook.ancestors().find(|outer| matches!(outer.kind(), Kind::Function | Kind::Class));
        phase == Phase::Before || group.is_none_or(|group| group.contains(*variable))
    };
    let is_exit = |statement: &Node<'w>| statement.subtree().any(|node| node.is(Kind::Return));
    let variables = hook
        .statements()
        .take_while(move |statement| !is_exit(statement))
        .filter_map(move |statement| emptied_by(link, statement));
    variables.filter(is_covered).filter(move |variable| variable.only_value().is_some_and(starts_empty))
}

/// The variable whose collection a statement empties, at once or key by key.
fn emptied_by<'w>(link: &Link<'w>, statement: Node<'w>) -> Option<Node<'w>> {
    let does = |node: Node<'w>, behaviour| row_of(link, node).contains(&behaviour);
    if does(statement, Behaviour::Empties) {
        let assigned = statement.child(Role::Target).and_then(|target| target.child(Role::Object));
        return assigned.or(statement.receiver()).or(statement.argument(0))?.binding();
    }
    let keys =
        statement.receiver().filter(|keys| does(statement, Behaviour::Iterates) && does(*keys, Behaviour::Copies))?;
    let removal = statement.argument(0)?.statements().next().filter(|removal| does(*removal, Behaviour::Deletes))?;
    let whole = removal.child(Role::Operand)?.child(Role::Object)?.binding();
    whole.filter(|_| keys.argument(0).and_then(Node::binding) == whole)
}

pub(in crate::comparison) fn without_await(statement: Node<'_>) -> Node<'_> {
    let is_await = statement.is(Kind::Operator) && statement.text() == "await";
    statement.child(Role::Operand).filter(|_| is_await).unwrap_or(statement)
}

/// Whether the hook reads the old value before it has assigned the new one.
fn feeds_itself<'w>(target: Node<'w>, assign: Node<'w>, hook: Node<'w>) -> bool {
    let is_same = |node: Node<'w>| {
        node.kind() == target.kind() && node.text() == target.text() && node.binding() == target.binding()
    };
    let is_earlier = |node: Node<'w>| node.span().start < assign.span().end && node.declares() == target.declares();
    let runs_now = |node: Node<'w>| node.enclosing(Kind::Function) == assign.enclosing(Kind::Function);
    hook.subtree().any(|node| {
        is_same(node)
            && node.writer().is_none()
            && is_earlier(node)
            && runs_now(node)
            && node.parent().is_some_and(|parent| !parent.is(Kind::Other))
    })
}

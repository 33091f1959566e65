//! Whether a variable that outlives a test can carry anything from one test to the next.

use std::rc::Rc;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::suite::{Phase, Rows, Table};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::mutability::{
    STEPS, cell_levels, changes_a_string, changes_when_read, is_reading_method, levels, only_reads, variable_levels,
};
use super::suite_index::SuiteIndex;

/// Methods that change even a number or a time in place, by how their names begin.
const REPLACERS: &[&str] = &["GobDecode", "Scan", "Unmarshal"];

pub(super) fn is_static(variable: Node<'_>) -> bool {
    variable.has(Flags::STATIC)
        || variable.writer().is_some_and(|writer| writer.has(Flags::STATIC) || writer.has(Flags::ENUMERATOR))
}

/// Whether a variable belongs to each instance of its class.
pub(super) fn is_field(variable: Node<'_>) -> bool {
    variable.owner().is_some() && !is_static(variable)
}

/// A field that a method, or one of a class's, assigns on the class itself or on an enumeration's member.
pub(super) fn kept_on_lasting_receiver(code: Node<'_>) -> Option<Node<'_>> {
    let lasts = |method: &Node<'_>| {
        method.is(Kind::Function)
            && !method.has(Flags::CONSTRUCTOR)
            && method.owner().is_some_and(|class| method.has(Flags::STATIC) || class.tag() == "enum")
    };
    let is_assigned_field = |node: &Node<'_>| {
        let is_own = node.child(Role::Object).is_some_and(Node::is_receiver) || node.binding().is_some_and(is_field);
        node.writer().is_some() && is_own && node.enclosing(Kind::Class).is_some_and(|class| class.contains(code))
    };
    std::iter::once(code).chain(code.all(Role::Member)).filter(lasts).flat_map(Node::subtree).find(is_assigned_field)
}

impl<'w> SuiteIndex<'_, 'w> {
    /// Whether some test may assign the variable, or change the object in it.
    pub fn is_state(&self, variable: Node<'w>) -> bool {
        self.states.get(variable, || {
            if variable.writer().is_some_and(|writer| writer.has(Flags::ENUMERATOR)) {
                return false;
            }
            let uses = self.uses(variable);
            if !self.is_test_code(variable) || self.is_in_other_project(variable) {
                return uses.into_iter().any(|used| self.changes_production(variable, used));
            }
            let home = variable.enclosing(Kind::Function);
            let is_reassigned = |used: &Node<'w>| {
                used.writer().is_some() && *used != variable && used.enclosing(Kind::Function) != home
            };
            if uses.iter().any(|used| is_reassigned(used) || may_change_in_place(self.link, *used))
                || variable.writes().filter_map(Node::initializer).any(|value| changes_when_read(self.link, value))
            {
                return true;
            }
            let levels = variable_levels(self.link, variable, STEPS);
            !uses.into_iter().all(|used| used.writer().is_some() || only_reads(self.link, used, levels, STEPS))
        })
    }

    /// Whether a column of a group's table gives several tests one object, which they may change.
    pub fn is_shared_cell(&self, column: Node<'w>, table: &Table<'w>, position: usize) -> bool {
        self.shared_cells.get((column, std::ptr::from_ref(table)), || {
            let test_of = |used: Node<'w>| used.ancestors().find(|outer| self.is_test(*outer));
            let mut tests = column.occurrences().filter_map(test_of);
            let first = tests.next();
            (tests.any(|test| Some(test) != first) || stands_on_a_class(table)) && {
                let taken_apart = column.ancestors().take_while(|outer| table.targets[position].contains(*outer));
                let depth = taken_apart.filter(|outer| matches!(outer.kind(), Kind::Collection | Kind::Record)).count();
                let levels = cell_levels(self.link, table, position, depth);
                column.occurrences().any(|used| {
                    used != column
                        && (changes_a_string(self.link, used, STEPS) || !only_reads(self.link, used, levels, STEPS))
                })
            }
        })
    }

    /// Whether `write` is the only one that gives a variable a value, and that value a constant.
    pub fn settles(&self, write: Node<'w>, variable: Node<'w>) -> bool {
        let is_other_write = |used: &Node<'w>| {
            *used != write
                && used.writer().is_some_and(|writer| !writer.is(Kind::Assign) || writer.child(Role::Value).is_some())
        };
        write.initializer().is_some_and(|value| levels(self.link, value) == 0)
            && !self.uses(variable).iter().any(is_other_write)
    }

    /// State inside the code under test or a dependency is taken not to matter, unless the tests
    /// handle it themselves.
    fn changes_production(&self, variable: Node<'w>, used: Node<'w>) -> bool {
        let holds_data = variable.only_value().is_some_and(|value| {
            matches!(value.kind(), Kind::Collection | Kind::Record | Kind::Construct)
                && !value.children().any(|element| element.is(Kind::Function))
        });
        let mut access = used;
        while let Some(outer) = access.parent().filter(|_| access.role() == Role::Object) {
            access = outer;
        }
        let is_constant =
            variable.owner().is_some() && variable.writer().is_some_and(|writer| writer.has(Flags::FINAL));
        let calls_a_method = access != used && access.role() == Role::Callee && !is_reading_method(self.link, access);
        access.writer().is_some_and(|writer| !writer.is(Kind::Imported))
            || (holds_data && calls_a_method && !is_constant)
    }

    /// Where test code names a variable: in its own file, and in those of the tests at hand.
    fn uses(&self, variable: Node<'w>) -> Vec<Node<'w>> {
        let (home, is_member) = (variable.module(), variable.owner().is_some());
        let at_home = self.is_test_code(variable) && !self.is_in_other_project(variable);
        let mut uses: Vec<_> = variable.occurrences().filter(|_| at_home).collect();
        if !is_member && variable.binding().is_some() && variable.enclosing(Kind::Function).is_some() {
            return uses;
        }
        let neighbours =
            self.neighbours.iter().filter(|_| at_home && !is_member).filter_map(|path| self.link.module(path));
        let others = self.test_modules.iter().copied().chain(neighbours).filter(|module| module.id != home.id);
        let modules = others.chain((at_home && (is_member || variable.binding().is_none())).then_some(home));
        for mention in modules.flat_map(|module| self.mentions(module, variable.text())) {
            let may_be_it = match self.link.resolve(mention) {
                // To assign a member of some object is not to assign that of its class.
                Definition::Unknown => {
                    is_member && at_home && (mention.writer().is_none() || mention.subtree().any(Node::is_receiver))
                }
                known => known.node() == Some(variable),
            };
            match mention.child(Role::Target) {
                Some(alias) if may_be_it => uses.extend(alias.occurrences().filter(|name| *name != alias)),
                _ => uses.extend(may_be_it.then_some(mention)),
            }
        }
        uses
    }

    /// The names and members that a hook assigns afresh before it uses them.
    pub fn resets(&self, hook: Node<'w>) -> Rc<[Node<'w>]> {
        self.resets.get(hook, || {
            let mut targets = Vec::new();
            self.gather_resets(self.link.value_of(hook), STEPS / 2, &mut targets);
            targets.into()
        })
    }

    fn gather_resets(&self, code: Node<'w>, steps: u32, targets: &mut Vec<Node<'w>>) {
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
            } else if let Some(helper) = self.called_helper(statement).filter(|_| steps > 0) {
                self.gather_resets(helper, steps - 1, targets);
            }
        }
    }

    fn called_helper(&self, statement: Node<'w>) -> Option<Node<'w>> {
        let callee = statement.child(Role::Callee).filter(|_| statement.is(Kind::Call))?;
        self.link.follow(callee).function().filter(|helper| self.is_test_code(*helper))
    }
}

/// Each test of such a class has its own parameters, but all get the same objects.
fn stands_on_a_class(table: &Table<'_>) -> bool {
    let Rows::Listed(rows) = &table.rows else { return false };
    let decorated = rows.first().and_then(|row| row.node.enclosing(Kind::Annotation)?.parent());
    decorated.is_some_and(|decorated| decorated.is(Kind::Class))
}

/// The collections that start empty and that a hook empties again. One that runs afterwards helps
/// only if it follows every test that can see the collection.
pub(super) fn emptied<'w>(link: &Link<'w>, hook: Node<'w>, phase: Phase) -> impl Iterator<Item = Node<'w>> {
    let starts_empty = |value: Node<'w>| match value.child(Role::Callee) {
        Some(class) => value.child(Role::Argument).is_none() && link.type_definition(class).external_path().is_some(),
        None => matches!(value.kind(), Kind::Collection | Kind::Record) && value.child(Role::Element).is_none(),
    };
    let is_covered = move |variable: &Node<'w>| {
        let group = hook.ancestors().find(|outer| matches!(outer.kind(), Kind::Function | Kind::Class));
        phase == Phase::Before || group.is_none_or(|group| group.contains(*variable))
    };
    let is_exit = |statement: &Node<'w>| statement.subtree().any(|node| node.is(Kind::Return));
    let variables = hook.statements().take_while(move |statement| !is_exit(statement)).filter_map(emptied_by);
    variables.filter(is_covered).filter(move |variable| variable.only_value().is_some_and(starts_empty))
}

/// The variable of `seen.clear()`, `seen.length = 0` or `Object.keys(seen).forEach(key => delete seen[key])`.
fn emptied_by(statement: Node<'_>) -> Option<Node<'_>> {
    let collection = match (statement.kind(), statement.name()?) {
        (Kind::Call, "clear") => statement.receiver()?,
        (Kind::Assign, "length") if statement.child(Role::Value)?.text() == "0" => {
            statement.child(Role::Target)?.child(Role::Object)?
        }
        (Kind::Call, "forEach") => {
            let keys = statement.receiver().filter(|keys| keys.name() == Some("keys"))?;
            let element =
                statement.argument(0)?.statements().next()?.child(Role::Operand).filter(|it| is_removed(*it))?;
            keys.argument(0).filter(|whole| whole.binding() == element.child(Role::Object).and_then(Node::binding))?
        }
        _ => return None,
    };
    collection.binding()
}

/// Whether a use may change even a number or a string: it takes its address, appends to it, or calls
/// a method that changes its receiver.
fn may_change_in_place<'w>(link: &Link<'w>, used: Node<'w>) -> bool {
    let mut access = used;
    while let Some(outer) = access.parent().filter(|_| access.role() == Role::Object) {
        access = outer;
    }
    let is_replaced =
        || access.role() == Role::Callee && REPLACERS.iter().any(|method| access.text().starts_with(method));
    is_addressed(access)
        || (access != used && (access.writer().is_some() || is_removed(access)))
        || changes_a_string(link, used, STEPS)
        || (used.parent() == Some(access) && access.is(Kind::Member) && is_replaced())
}

pub(super) fn is_addressed(value: Node<'_>) -> bool {
    let takes_address = |outer: Node<'_>| outer.is(Kind::Operator) && outer.text() == "&" && outer.tag() != "class";
    value.parent().is_some_and(|outer| takes_address(outer) && outer.all(Role::Operand).count() == 1)
}

/// Whether a member or an element is deleted, alone or in a list of them.
pub(super) fn is_removed(part: Node<'_>) -> bool {
    let deletion = part.ancestors().find(|outer| !outer.is(Kind::Collection));
    deletion
        .is_some_and(|outer| outer.is(Kind::Operator) && outer.text() == "delete" || outer.tag() == "delete_statement")
}

pub(super) fn without_await(statement: Node<'_>) -> Node<'_> {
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

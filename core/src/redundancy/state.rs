//! Whether a variable that outlives a test can carry anything from one test to the next.

use std::rc::Rc;

use super::library::Library;
use super::read::is_message;
use crate::ir::{Flags, Kind, Node, Role};
use crate::link::{Definition, Link};
use crate::meaning::{Check, Meaning};

/// How many levels of a value can be changed: none of a number, one of a list of numbers.
pub(super) type Levels = u8;
const ANY_LEVEL: Levels = Levels::MAX;

/// Variables, aliases and helpers followed before the worst is assumed.
const STEPS: u32 = 8;

/// Methods that leave a built-in collection as it is.
const READING_METHODS: &[&str] = &[
    "at",
    "concat",
    "contains",
    "containsKey",
    "copy",
    "count",
    "each",
    "entries",
    "every",
    "fetch",
    "filter",
    "find",
    "first",
    "forEach",
    "get",
    "has",
    "include?",
    "includes",
    "index",
    "indexOf",
    "isEmpty",
    "items",
    "join",
    "keys",
    "last",
    "length",
    "map",
    "size",
    "slice",
    "some",
    "stream",
    "values",
];

/// Built-in functions that leave their arguments as they are.
const READING_FUNCTIONS: &[&str] =
    &["len", "sorted", "str", "repr", "sum", "min", "max", "isinstance", "stringify", "deepcopy", "structuredClone"];

pub(super) fn is_static(variable: Node<'_>) -> bool {
    variable.has(Flags::STATIC)
        || variable.writer().is_some_and(|writer| writer.has(Flags::STATIC) || writer.has(Flags::ENUMERATOR))
}

/// Whether a variable belongs to each instance of its class.
pub(super) fn is_field(variable: Node<'_>) -> bool {
    variable.owner().is_some() && !is_static(variable)
}

impl<'w> Library<'_, 'w> {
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
            if uses.iter().any(is_reassigned) {
                return true;
            }
            let levels = variable_levels(self.link, variable, STEPS);
            !uses.into_iter().all(|used| used.writer().is_some() || only_reads(self.link, used, levels, STEPS))
        })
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
        let calls_a_method =
            access != used && access.role() == Role::Callee && !READING_METHODS.contains(&access.text());
        access.writer().is_some_and(|writer| !writer.is(Kind::Imported))
            || (holds_data && calls_a_method && !is_constant)
    }

    /// Where test code names a variable: in its own file, and in those of the tests at hand.
    fn uses(&self, variable: Node<'w>) -> Vec<Node<'w>> {
        let (home, is_member) = (variable.module(), variable.owner().is_some());
        let at_home = self.is_test_code(variable) && !self.is_in_other_project(variable);
        let mut uses: Vec<_> = variable.occurrences().filter(|_| at_home).collect();
        if !is_member && variable.enclosing(Kind::Function).is_some() {
            return uses;
        }
        let others = self.test_modules.iter().copied().filter(|module| module.id != home.id);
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

fn variable_levels<'w>(link: &Link<'w>, variable: Node<'w>, steps: u32) -> Levels {
    if variable.declared_type().is_some_and(|stated| is_immutable(link, stated)) {
        return 0;
    }
    let of_write = |write: Node<'w>| match (write.initializer(), write.writer()) {
        (Some(value), _) => levels_within(link, value, steps),
        (_, Some(writer)) if writer.is(Kind::Loop) => {
            writer.child(Role::Value).map_or(ANY_LEVEL, |all| one_less(levels_within(link, all, steps)))
        }
        (_, Some(writer)) if writer.is(Kind::Assign) => match writer.child(Role::Value) {
            Some(all) if write.role() != Role::Target => one_less(levels_within(link, all, steps)),
            None if write.owner().is_some()
                && is_static(write)
                && !writer.has(Flags::FINAL)
                && writer.child(Role::Annotation).is_none()
                && write.writes().count() == 1 =>
            {
                0
            }
            _ => ANY_LEVEL,
        },
        _ => ANY_LEVEL,
    };
    variable.writes().map(of_write).max().unwrap_or_else(|| of_write(variable))
}

pub(super) fn levels<'w>(link: &Link<'w>, value: Node<'w>) -> Levels {
    levels_within(link, value, STEPS)
}

fn levels_within<'w>(link: &Link<'w>, value: Node<'w>, steps: u32) -> Levels {
    let deepest = |parts: &mut dyn Iterator<Item = Node<'w>>| {
        parts.map(|part| levels_within(link, part, steps)).max().unwrap_or(0)
    };
    let parts = || {
        value
            .children()
            .filter(|part| matches!(part.role(), Role::Element | Role::Argument | Role::Operand | Role::Value))
    };
    match value.kind() {
        // These flags make a pattern remember where it last matched.
        Kind::Pattern if value.tag().contains(['g', 'y']) => ANY_LEVEL,
        kind if kind.is_literal() => 0,
        Kind::Template | Kind::Function | Kind::Class | Kind::Import => 0,
        Kind::Operator if value.text() == "&" && parts().count() == 1 => deepest(&mut parts()).max(1),
        Kind::Operator | Kind::Entry | Kind::Spread => deepest(&mut parts()),
        Kind::Branch => deepest(&mut value.all(Role::Then).chain(value.all(Role::Else))),
        Kind::Collection if value.tag() == "tuple" && deepest(&mut parts()) == 0 => 0,
        Kind::Collection | Kind::Record => deepest(&mut parts()).saturating_add(1),
        Kind::Construct if value.tag() == "fields" => deepest(&mut parts()).saturating_add(1),
        Kind::Call | Kind::Construct if is_immutable(link, value) => {
            let is_literal = |part: &Node<'w>| matches!(part.kind(), Kind::Collection | Kind::Record);
            let frozen = parts().chain(value.receiver()).flat_map(|part| match is_literal(&part) {
                true => part.all(Role::Element).collect(),
                false => vec![part],
            });
            if deepest(&mut frozen.into_iter()) == 0 { 0 } else { ANY_LEVEL }
        }
        Kind::Name | Kind::Member | Kind::Index if steps > 0 => match link.resolve(value) {
            Definition::Node(variable) if variable.is(Kind::Name) => {
                let is_enumerator = variable.writer().is_some_and(|writer| writer.has(Flags::ENUMERATOR));
                if is_enumerator { 0 } else { variable_levels(link, variable, steps - 1) }
            }
            Definition::Unknown => {
                value.child(Role::Object).map_or(ANY_LEVEL, |object| one_less(levels_within(link, object, steps - 1)))
            }
            _ => 0,
        },
        _ => ANY_LEVEL,
    }
}

fn one_less(levels: Levels) -> Levels {
    if levels == ANY_LEVEL { levels } else { levels.saturating_sub(1) }
}

fn is_immutable<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    matches!(link.meaning(node).as_deref(), Some(Meaning::Immutable))
}

/// Whether this use of a local variable leaves its object as it is.
pub(super) fn leaves_alone<'w>(link: &Link<'w>, used: Node<'w>) -> bool {
    used.writer().is_none() && only_reads(link, used, levels(link, used), STEPS)
}

/// Whether nothing that can be changed is written to, or handed on, at this use of a value.
fn only_reads<'w>(link: &Link<'w>, used: Node<'w>, levels: Levels, steps: u32) -> bool {
    let Some(parent) = used.parent().filter(|_| levels > 0) else { return true };
    let through = |names: Option<Node<'w>>, levels: Levels| {
        let mut uses =
            names.into_iter().flat_map(Node::subtree).filter(|name| name.is(Kind::Name)).flat_map(Node::occurrences);
        steps > 0 && uses.all(|alias| alias.writer().is_some() || only_reads(link, alias, levels, steps - 1))
    };
    let reads = match (used.role(), parent.kind()) {
        (Role::Object, _) if parent.writer().is_some() => false,
        (Role::Object, _) if parent.role() == Role::Callee => levels == 1 && READING_METHODS.contains(&parent.text()),
        (Role::Object, _) => only_reads(link, parent, one_less(levels), steps),
        (Role::Operand, _) if matches!(parent.text(), "as" | "!!" | "&" | "*" | "||" | "&&" | "??" | "await") => {
            only_reads(link, parent, levels, steps)
        }
        (Role::Operand, _) => !matches!(parent.text(), "<<" | "<-"),
        (Role::Condition | Role::Type, _) | (_, Kind::Template | Kind::Index) => true,
        (Role::Value, Kind::Spread) => levels == 1,
        (Role::Value, Kind::Loop) => through(parent.child(Role::Target), one_less(levels)),
        (Role::Value, Kind::Assign) => parent
            .child(Role::Target)
            .is_some_and(|alias| alias.binding() == Some(alias) && through(Some(alias), levels)),
        (Role::Argument, Kind::Call) => parent.child(Role::Callee).is_some_and(|callee| {
            READING_FUNCTIONS.contains(&callee.text()) && link.resolve(callee).external_path().is_some()
        }),
        _ => false,
    };
    reads
        || (levels == 1 && is_copied(link, used))
        || is_compared(link, used)
        || used.enclosing(Kind::Annotation).is_some()
        || is_message(link, used)
}

/// A struct that is no pointer is copied where it is passed, assigned, or given to a method by value.
fn is_copied<'w>(link: &Link<'w>, used: Node<'w>) -> bool {
    let value = link.value_of(used);
    let takes_a_copy = |callee: Node<'w>| {
        let class = link.type_definition(value.child(Role::Callee)?).class()?;
        let receiver = link.class_member(class, callee.text())?.child(Role::Receiver)?;
        Some(!receiver.child(Role::Type)?.is(Kind::Operator))
    };
    let is_passed = match used.role() {
        Role::Object => used.parent().and_then(takes_a_copy) == Some(true),
        role => matches!(role, Role::Argument | Role::Value | Role::Element),
    };
    is_passed && value.is(Kind::Construct) && value.tag() == "fields"
}

fn is_compared<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    value.ancestors().take_while(|outer| !outer.is(Kind::Block)).any(|outer| match link.meaning(outer).as_deref() {
        Some(Meaning::Assertion(assertion))
            if !matches!(assertion.check, Check::Raises | Check::Effect | Check::Called | Check::Other) =>
        {
            assertion.subject == Some(value) || assertion.expected.contains(&value)
        }
        _ => false,
    })
}

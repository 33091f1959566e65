//! How much of a value can be changed, and whether a use of it may change it.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::{Cell, Rows, Table};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::read::is_message;
use super::state::{is_removed, is_static};

/// How many levels of a value can be changed: none of a number, one of a list of numbers.
pub(super) type Levels = u8;
const ANY_LEVEL: Levels = Levels::MAX;

/// Variables, aliases and helpers followed before the worst is assumed.
pub(super) const STEPS: u32 = 8;

/// Methods that leave a built-in collection as it is, unless its language says that they [`Meaning::Mutates`] it.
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

/// The reading methods that give elements of the collection, and no copies of them.
const ELEMENT_METHODS: &[&str] = &["at", "each", "fetch", "filter", "find", "first", "last", "values"];

/// Built-in functions that leave their arguments as they are.
const READING_FUNCTIONS: &[&str] =
    &["len", "sorted", "str", "repr", "sum", "min", "max", "isinstance", "stringify", "deepcopy", "structuredClone"];

/// Library calls whose result changes when it is looped over or asked for a key.
const CHANGED_BY_READING: &[&str] =
    &["chain", "count", "cycle", "defaultdict", "enumerate", "filter", "iter", "map", "open", "reversed", "zip"];

/// Whether even reading a value may change it: an iterator, or an object with a getter.
pub(super) fn changes_when_read<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    let is_lazy = |callee: Node<'w>| {
        CHANGED_BY_READING.contains(&callee.text()) && link.resolve(callee).external_path().is_some()
    };
    match value.kind() {
        Kind::Collection => value.text() == "generator",
        Kind::Record => value.children().any(|member| member.has(Flags::GETTER)),
        _ => value.child(Role::Callee).is_some_and(is_lazy),
    }
}

/// The levels of what a table gives to the target at `position`, `depth` patterns into it.
pub(super) fn cell_levels<'w>(link: &Link<'w>, table: &Table<'w>, position: usize, depth: usize) -> Levels {
    let (whole, depth) = match &table.rows {
        Rows::Listed(rows) => {
            let cells = rows.iter().filter_map(|row| row.cells.get(position));
            (cells.map(|cell| levels_of_cell(link, cell)).max().unwrap_or(0), depth)
        }
        &Rows::Computed { source, spread } => (levels(link, source), depth + 1 + usize::from(spread)),
        Rows::Unknown(_) => (0, 0),
    };
    (0..depth).fold(whole, |levels, _| one_less(levels))
}

fn levels_of_cell<'w>(link: &Link<'w>, cell: &Cell<'w>) -> Levels {
    match cell {
        &Cell::Node(value) => levels(link, value),
        Cell::Literal(_) => 0,
        Cell::Record(fields) => {
            fields.iter().map(|(_, cell)| levels_of_cell(link, cell)).max().unwrap_or(0).saturating_add(1)
        }
    }
}

pub(super) fn variable_levels<'w>(link: &Link<'w>, variable: Node<'w>, steps: u32) -> Levels {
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
        Kind::Call | Kind::Construct if is_immutable(link, value) || builds_a_constant(link, value) => {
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

/// Whether a call builds a record, or an object of a class that has nowhere to keep anything.
fn builds_a_constant<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let Some(class) = call.child(Role::Callee).and_then(|callee| link.type_definition(callee).class()) else {
        return false;
    };
    let is_record = class.child(Role::Parameter).is_some();
    let takes_a_pointer =
        |member: Node<'w>| member.all(Role::Receiver).flat_map(Node::children).any(|part| part.is(Kind::Operator));
    let is_plain_method =
        |member: Node<'w>| member.is(Kind::Function) && !member.has(Flags::CONSTRUCTOR) && !takes_a_pointer(member);
    let sets_a_member = |member: Node<'w>| member.subtree().any(changes_a_member);
    let is_stateless = || {
        link.frontend().members(link, class).into_iter().all(|member| is_plain_method(member) && !sets_a_member(member))
    };
    is_record
        || (link.lineage(class).len() == 1
            && class.child(Role::Annotation).is_none()
            && call.child(Role::Body).is_none()
            && is_stateless())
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
pub(super) fn only_reads<'w>(link: &Link<'w>, used: Node<'w>, levels: Levels, steps: u32) -> bool {
    let Some(parent) = used.parent().filter(|_| levels > 0) else { return true };
    let through = |names: Option<Node<'w>>, levels: Levels| {
        let mut uses =
            names.into_iter().flat_map(Node::subtree).filter(|name| name.is(Kind::Name)).flat_map(Node::occurrences);
        let leaves_it = |alias: Node<'w>| match alias.writer() {
            // A compound assignment may extend a collection in place.
            Some(writer) => levels == 0 || writer.text().is_empty(),
            None => only_reads(link, alias, levels, steps - 1),
        };
        steps > 0 && uses.all(leaves_it)
    };
    let reads = match (used.role(), parent.kind()) {
        (Role::Object, _) if parent.writer().is_some() || is_removed(parent) => false,
        // A slice may share its elements with the whole.
        (Role::Object, Kind::Index) if parent.tag() == "slice" => only_reads(link, parent, levels, steps),
        (Role::Object, _) if parent.role() == Role::Callee => {
            levels == 1 && is_reading_method(link, parent) && !hands_over_the_whole(parent)
        }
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

/// Whether a called member is a built-in method that leaves its object as it is.
pub(super) fn is_reading_method<'w>(link: &Link<'w>, method: Node<'w>) -> bool {
    let is_own = |object: Node<'w>| {
        let value = link.value_of(object);
        let class = value.child(Role::Callee).and_then(|callee| link.type_definition(callee).class());
        value.all(Role::Element).any(|member| value.is(Kind::Record) && is_function_named(member, method.text()))
            || class
                .and_then(|class| link.class_member(class, method.text()))
                .is_some_and(|own| own.subtree().any(changes_a_member))
    };
    READING_METHODS.contains(&method.text())
        && !mutates(link, method)
        && !method.child(Role::Object).is_some_and(is_own)
}

fn is_function_named(member: Node<'_>, name: &str) -> bool {
    member.name() == Some(name) && member.child(Role::Value).unwrap_or(member).is(Kind::Function)
}

fn changes_a_member(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Member | Kind::Index) && node.writer().is_some()
}

/// Whether the frontend knows that the call of this member changes its object.
pub(super) fn mutates<'w>(link: &Link<'w>, method: Node<'w>) -> bool {
    let call = method.parent().filter(|_| method.role() == Role::Callee);
    matches!(call.and_then(|call| link.meaning(call)).as_deref(), Some(Meaning::Mutates))
}

/// Whether a use changes a string in place, be it the value itself or an element. Strings have no [`Levels`], since
/// most languages cannot change them.
pub(super) fn changes_a_string<'w>(link: &Link<'w>, used: Node<'w>, steps: u32) -> bool {
    let (Some(user), Some(steps)) = (used.parent(), steps.checked_sub(1)) else { return false };
    let through = |names: Node<'w>| {
        let mut uses = names.subtree().filter(|name| name.binding() == Some(*name)).flat_map(Node::occurrences);
        uses.any(|alias| changes_a_string(link, alias, steps))
    };
    match (used.role(), user.kind()) {
        (Role::Operand, _) if user.text() == "<<" && user.child(Role::Operand) == Some(used) => {
            let is_text = |part: Node<'w>| matches!(part.kind(), Kind::Text | Kind::Template);
            user.role() == Role::Statement || user.children().chain(link.value_of(used).subtree()).any(is_text)
        }
        (Role::Object, Kind::Index) => changes_a_string(link, user, steps),
        (Role::Object, Kind::Member) if mutates(link, user) => true,
        (Role::Object, Kind::Member) if READING_METHODS.contains(&user.text()) => user.parent().is_some_and(|call| {
            call.all(Role::Block).flat_map(|block| block.all(Role::Parameter)).any(through)
                || ELEMENT_METHODS.contains(&user.text()) && changes_a_string(link, call, steps)
        }),
        (Role::Value, Kind::Assign | Kind::Loop) => user.child(Role::Target).is_some_and(through),
        _ => false,
    }
}

/// A callback's third parameter is the collection itself.
fn hands_over_the_whole(method: Node<'_>) -> bool {
    let callback = method.parent().and_then(|call| call.argument(0));
    callback.is_some_and(|callback| callback.all(Role::Parameter).count() > 2)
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

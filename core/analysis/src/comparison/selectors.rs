//! Strings that name a key, member or function. Another one makes another test, not another row.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Meaning, Relation};
use testaudit_ir::{Kind, Node, Role};

/// Variables and parameters that a string is followed through.
const STEPS: u32 = 4;

/// Methods and matchers that ask for a key, whatever they are called on, with the key's position.
const KEY_TESTS: &[(&str, usize)] = &[
    ("containsEntry", 0),
    ("containsKey", 0),
    ("doesNotContainKey", 0),
    ("hasEntry", 0),
    ("hasKey", 0),
    ("hasOwn", 1),
    ("hasOwnProperty", 0),
    ("has_key?", 0),
    ("key?", 0),
    ("ownProperty", 0),
    ("property", 0),
    ("toHaveProperty", 0),
];

pub(super) fn selects<'w>(link: &Link<'w>, literal: Node<'w>) -> bool {
    match literal.string() {
        Some(_) => Follower { link, is_in_tests: true }.selects(literal, STEPS),
        None => is_selector(link, literal),
    }
}

#[derive(Clone, Copy)]
struct Follower<'l, 'w> {
    link: &'l Link<'w>,
    /// To the code under test a key is an input like any other, unless it picks what is called.
    is_in_tests: bool,
}

impl<'w> Follower<'_, 'w> {
    fn selects(self, value: Node<'w>, steps: u32) -> bool {
        let Some(parent) = value.parent() else { return false };
        let is_index = parent.is(Kind::Index) && value.role() == Role::Argument;
        if is_selector(self.link, value) || (is_index && parent.role() == Role::Callee) {
            return true;
        }
        if self.is_in_tests && (is_index || is_key(self.link, value, parent)) {
            return true;
        }
        let Some(steps) = steps.checked_sub(1) else { return false };
        match (value.role(), parent.kind()) {
            (_, Kind::Template) => self.selects(parent, steps),
            (Role::Value, Kind::Entry) if parent.role() == Role::Element => self.field_selects(parent, steps),
            _ => self.holders(value).is_some_and(|(follower, holder)| follower.variable_selects(holder, steps)),
        }
    }

    fn variable_selects(self, variable: Node<'w>, steps: u32) -> bool {
        variable.occurrences().filter(|used| used.writer().is_none()).any(|used| self.selects(used, steps))
    }

    /// Follows one entry of a record into the variable or parameter that gets the record.
    fn field_selects(self, entry: Node<'w>, steps: u32) -> bool {
        let Some(((follower, holder), key)) = entry.parent().and_then(|record| self.holders(record)).zip(entry.name())
        else {
            return false;
        };
        let is_field = |member: &Node<'w>| member.is(Kind::Member) && member.text() == key;
        holder.keyword(key).is_some_and(|variable| follower.variable_selects(variable, steps))
            || holder.occurrences().filter_map(Node::parent).filter(is_field).any(|read| follower.selects(read, steps))
    }

    /// The variable, parameter or pattern that gets a value, with the follower for its code.
    fn holders(self, value: Node<'w>) -> Option<(Self, Node<'w>)> {
        let parent = value.parent()?;
        if parent.is(Kind::Assign) && value.role() == Role::Value {
            return Some((self, parent.child(Role::Target)?));
        }
        let argument = [value, parent].into_iter().find(|node| node.role() == Role::Argument)?;
        let call = argument.parent().filter(|_| argument == value || argument.is(Kind::Entry))?;
        let function = self.link.follow(call.child(Role::Callee)?).function()?;
        let mut parameters = function.all(Role::Parameter);
        let parameter = match call.positional().position(|known| known == argument) {
            Some(position) => parameters.nth(position),
            None => parameters.find(|parameter| parameter.name() == argument.name()),
        };
        let is_in_tests = self.is_in_tests && function.module().id == call.module().id;
        Some((Follower { is_in_tests, ..self }, parameter?.child(Role::Target)?))
    }
}

/// Whether the framework takes a value for the name of a method, property or module.
fn is_selector<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    value.ancestors().take_while(|outer| !outer.is(Kind::Block)).any(|call| match link.meaning(call).as_deref() {
        Some(Meaning::Selects(keys)) => keys.contains(&value),
        Some(Meaning::Assertion(assertion)) => {
            assertion.check == Check::Called && value.is(Kind::Symbol) && assertion.expected.first() == Some(&value)
        }
        _ => false,
    })
}

/// Whether a value is looked for among an object's keys, or given to a library's map as one.
fn is_key<'w>(link: &Link<'w>, value: Node<'w>, user: Node<'w>) -> bool {
    if user.is(Kind::Operator) && user.text() == "in" {
        let within = user.all(Role::Operand).last().filter(|last| *last != value);
        return within.is_some_and(|within| user.tag() == "key" || is_map(link, within));
    }
    if let Some(Meaning::Assertion(Assertion { relation: Some(Relation::Operator("in")), subject, expected, .. })) =
        link.meaning(user).as_deref()
    {
        return *subject == Some(value) && expected.iter().any(|within| is_map(link, *within));
    }
    let (Some(position), Some(method)) = (user.positional().position(|argument| argument == value), user.name()) else {
        return false;
    };
    match method {
        "of" | "entry" => position % 2 == 0 && user.receiver().is_some_and(|class| is_map_type(link, class)),
        "put" | "set" | "get" | "fetch" | "has" => {
            position == 0 && user.receiver().is_some_and(|map| is_map(link, map))
        }
        _ => KEY_TESTS.contains(&(method, position)),
    }
}

fn is_map<'w>(link: &Link<'w>, map: Node<'w>) -> bool {
    let value = link.value_of(map);
    let is_asked_for_a_key = |used: Node<'w>| {
        used.role() == Role::Object
            && used
                .parent()
                .is_some_and(|index| index.is(Kind::Index) && index.argument(0).and_then(Node::string).is_some())
    };
    value.is(Kind::Record)
        || matches!(value.name(), Some("__dict__" | "dict" | "dir" | "keys" | "vars"))
        || is_map_type(link, map)
        || map.declared_type().into_iter().chain(value.child(Role::Callee)).any(|class| is_map_type(link, class))
        || map.occurrences().any(is_asked_for_a_key)
}

fn is_map_type<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    link.type_definition(class).external_path().is_some_and(|path| path.ends_with("Map"))
}

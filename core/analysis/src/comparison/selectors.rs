//! Strings that name a key, member or function. Another one makes another test, not another row.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Meaning, Relation};
use testaudit_ir::{Kind, Node, Role};

use crate::language;

pub(super) fn selects<'w>(link: &Link<'w>, literal: Node<'w>) -> bool {
    match literal.string() {
        Some(_) => Search::from(link, vec![literal], Side::Test).finds_a_selector(),
        None => is_selector(link, literal),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Test,
    /// To the code under test a key is an input like any other, unless it picks what is called.
    Production,
}

/// Follows a string through variables, parameters and the entries of records.
struct Search<'l, 'w> {
    link: &'l Link<'w>,
    side: Side,
    pending: Vec<Node<'w>>,
    seen: FxHashSet<Node<'w>>,
}

impl<'l, 'w> Search<'l, 'w> {
    fn from(link: &'l Link<'w>, pending: Vec<Node<'w>>, side: Side) -> Self {
        Search { link, side, pending, seen: FxHashSet::default() }
    }

    fn finds_a_selector(mut self) -> bool {
        while let Some(value) = self.pending.pop() {
            let is_past_limit = self.seen.len() >= self.link.limits().selector_steps;
            if self.seen.insert(value) && (is_past_limit || self.selects(value)) {
                return true;
            }
        }
        false
    }

    /// Whether this use is known to select. Those that it leads to become pending.
    fn selects(&mut self, value: Node<'w>) -> bool {
        let Some(parent) = value.parent() else { return false };
        let is_index = parent.is(Kind::Index) && value.role() == Role::Argument;
        if is_selector(self.link, value) || (is_index && parent.role() == Role::Callee) {
            return true;
        }
        if self.side == Side::Test && (is_index || is_key(self.link, value, parent)) {
            return true;
        }
        let (whole, key) = match (value.role(), parent.kind()) {
            (_, Kind::Template) => {
                self.pending.push(parent);
                return false;
            }
            (Role::Value, Kind::Entry) if parent.role() == Role::Element => match parent.parent().zip(parent.name()) {
                Some((record, key)) => (record, Some(key)),
                None => return false,
            },
            _ => (value, None),
        };
        let Some(holder) = holder_of(self.link, whole) else { return false };
        if self.side == Side::Test && holder.module().id != value.module().id {
            return selects_elsewhere(self.link, holder, key);
        }
        self.pending.extend(reads_of(holder, key));
        false
    }
}

/// Whether the string in a parameter of another file, or in its entry `key`, picks what is called.
fn selects_elsewhere<'w>(link: &Link<'w>, holder: Node<'w>, key: Option<&str>) -> bool {
    struct Selects(bool);
    let search = |link: &Link<'w>| {
        let reads = link.node(holder.id()).map(|holder| reads_of(holder, key)).unwrap_or_default();
        Selects(Search::from(link, reads, Side::Production).finds_a_selector())
    };
    link.shared(format!("{} {} {key:?}", holder.path(), holder.key()), search).0
}

/// Where a variable, parameter or pattern is read, or its entry `key` is.
fn reads_of<'w>(holder: Node<'w>, key: Option<&str>) -> Vec<Node<'w>> {
    let Some(key) = key else { return holder.occurrences().filter(|used| used.writer().is_none()).collect() };
    let is_field = |member: &Node<'w>| member.is(Kind::Member) && member.text() == key;
    let taken_apart = holder.keyword(key).into_iter().flat_map(|variable| reads_of(variable, None));
    taken_apart.chain(holder.occurrences().filter_map(Node::parent).filter(is_field)).collect()
}

/// The variable, parameter or pattern that gets a value.
fn holder_of<'w>(link: &Link<'w>, value: Node<'w>) -> Option<Node<'w>> {
    let parent = value.parent()?;
    if parent.is(Kind::Assign) && value.role() == Role::Value {
        return parent.child(Role::Target);
    }
    let argument = [value, parent].into_iter().find(|node| node.role() == Role::Argument)?;
    let call = argument.parent().filter(|_| argument == value || argument.is(Kind::Entry))?;
    let mut parameters = link.follow(call.child(Role::Callee)?).function()?.all(Role::Parameter);
    let parameter = match call.positional().position(|known| known == argument) {
        Some(position) => parameters.nth(position),
        None => parameters.find(|parameter| parameter.name() == argument.name()),
    };
    parameter?.child(Role::Target)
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
    let keys = &language::of(link).idioms().keys;
    if keys.map_builders.has(method) {
        position % 2 == 0 && user.receiver().is_some_and(|class| is_map_type(link, class))
    } else if keys.map_methods.has(method) {
        position == 0 && user.receiver().is_some_and(|map| is_map(link, map))
    } else {
        keys.tests.iter().any(|(tests, key)| *key == position && tests.has(method))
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
        || value.name().is_some_and(|name| language::of(link).idioms().keys.map_sources.has(name))
        || is_map_type(link, map)
        || map.declared_type().into_iter().chain(value.child(Role::Callee)).any(|class| is_map_type(link, class))
        || map.occurrences().any(is_asked_for_a_key)
}

fn is_map_type<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    link.type_definition(class).external_path().is_some_and(|path| language::of(link).idioms().keys.map_types.has(path))
}

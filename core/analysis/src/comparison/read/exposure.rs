//! Whether a test turns one of its own classes or functions into text, which shows the names in it.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language::{self, Idioms};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sought {
    /// A local class or function.
    Definition,
    /// That, or an object of such a class.
    AnyValue,
}

/// `kind` is `Class` or `Function`.
pub(super) fn shows_its_own<'w>(link: &Link<'w>, root: Node<'w>, kind: Kind) -> bool {
    Tracer { link, idioms: language::of(link).idioms(), root, kind, helpers_above: 0 }.shows()
}

struct Tracer<'l, 'w> {
    link: &'l Link<'w>,
    idioms: &'static Idioms,
    root: Node<'w>,
    kind: Kind,
    /// In a helper, the parameters stand for the test's definitions.
    helpers_above: usize,
}

type Seen<'w> = FxHashSet<(Node<'w>, Sought)>;

impl<'w> Tracer<'_, 'w> {
    fn shows(&self) -> bool {
        // A search that finds anything ends the whole walk, so a variable seen once need not be seen again.
        let seen = &mut Seen::default();
        self.root.subtree().any(|node| self.is_shown_by(node, seen))
    }

    fn is_shown_by(&self, node: Node<'w>, seen: &mut Seen<'w>) -> bool {
        let mut any_part = |sought| node.children().any(|part| self.holds(part, sought, seen));
        match node.kind() {
            Kind::Template => any_part(Sought::AnyValue),
            Kind::Operator if matches!(node.text(), "+" | "%") && node.children().any(|part| part.is(Kind::Text)) => {
                any_part(Sought::AnyValue)
            }
            Kind::Member if self.idioms.name_members.has(node.text()) => any_part(Sought::Definition),
            Kind::Assign if node.child(Role::Target).is_some_and(|pattern| self.takes_a_name(pattern)) => {
                node.all(Role::Value).any(|value| self.holds(value, Sought::Definition, seen))
            }
            Kind::Call => self.is_shown_by_call(node, seen),
            _ => false,
        }
    }

    fn takes_a_name(&self, pattern: Node<'w>) -> bool {
        let entries = pattern.children().filter(|entry| entry.is(Kind::Entry));
        entries.filter_map(Node::name).any(|key| self.idioms.name_members.has(key))
    }

    fn is_shown_by_call(&self, call: Node<'w>, seen: &mut Seen<'w>) -> bool {
        let Some(mut callee) = call.child(Role::Callee) else { return false };
        let mut given: Vec<_> = call.all(Role::Argument).collect();
        if let Some(generic) = callee.child(Role::Object).filter(|_| callee.is(Kind::Index)) {
            given.extend(callee.all(Role::Argument));
            callee = generic;
        }
        let function = self.link.follow(callee).function();
        if let Some(helper) = function.filter(|helper| !self.root.contains(*helper)) {
            let is_given = || given.iter().any(|value| self.holds(*value, Sought::AnyValue, &mut Seen::default()));
            let inside = Tracer { root: helper, helpers_above: self.helpers_above + 1, ..*self };
            let is_helper = || self.link.is_test_code(helper);
            return self.helpers_above < self.link.limits().exposure_depth
                && is_given()
                && is_helper()
                && inside.shows();
        }
        // A describer may also be handed to a method that applies it, as in `values.map(String)`.
        let names = || given.iter().filter(|value| value.is(Kind::Name)).chain([&callee]).map(|name| name.text());
        let describes = match callee.text() {
            getter if self.idioms.member_getters.has(getter) => {
                call.argument(1).is_some_and(|key| self.idioms.name_members.has(key.text()))
            }
            _ => names().any(|name| self.idioms.describers.has(name)),
        };
        let mut values = given.iter().copied().chain(callee.child(Role::Object));
        describes && values.any(|value| self.holds(value, Sought::AnyValue, seen))
    }

    fn holds(&self, value: Node<'w>, sought: Sought, seen: &mut Seen<'w>) -> bool {
        if value.is_receiver() {
            let is_static = value.enclosing(Kind::Function).is_some_and(|method| method.has(Flags::STATIC));
            return self.is_in_local_class(value) && (is_static || sought == Sought::AnyValue);
        }
        match value.kind() {
            Kind::Class | Kind::Function => value.is(self.kind),
            Kind::Name if self.idioms.constructed_class.has(value.text()) => true,
            Kind::Name => value.binding().is_some_and(|variable| self.variable_holds(variable, sought, seen)),
            Kind::Member if self.idioms.class_getters.has(value.text()) => {
                self.part_holds(value, Sought::AnyValue, seen)
            }
            // What a class itself holds is a method or one of its own objects, as in an enumeration.
            Kind::Member => sought == Sought::AnyValue && self.part_holds(value, Sought::Definition, seen),
            Kind::Call | Kind::Construct => self.result_holds(value, sought, seen),
            Kind::Template => false,
            _ => self.part_holds(value, sought, seen),
        }
    }

    fn part_holds(&self, whole: Node<'w>, sought: Sought, seen: &mut Seen<'w>) -> bool {
        let mut parts = whole.children().filter(|part| part.role() != Role::Type || sought == Sought::AnyValue);
        parts.any(|part| self.holds(part, sought, seen))
    }

    fn variable_holds(&self, variable: Node<'w>, sought: Sought, seen: &mut Seen<'w>) -> bool {
        if !self.root.contains(variable) || !seen.insert((variable, sought)) {
            return false;
        }
        variable.writes().filter_map(Node::writer).any(|writer| match (writer.kind(), writer.parent()) {
            (Kind::Class | Kind::Function, _) => writer != self.root && writer.is(self.kind),
            (Kind::Parameter, Some(function)) if function == self.root => self.helpers_above > 0,
            // A callback gets the elements of the collection that it is given to.
            (Kind::Parameter, Some(callback)) => {
                callback.parent().and_then(Node::receiver).is_some_and(|all| self.holds(all, sought, seen))
            }
            _ => {
                let stated = writer.all(Role::Type).filter(|_| sought == Sought::AnyValue);
                writer.all(Role::Value).chain(stated).any(|value| self.holds(value, sought, seen))
            }
        })
    }

    /// What the code under test returns is its own, but a library's call may wrap its arguments.
    fn result_holds(&self, call: Node<'w>, sought: Sought, seen: &mut Seen<'w>) -> bool {
        let Some(callee) = call.child(Role::Callee) else { return false };
        if self.idioms.class_getters.has(callee.text()) {
            return self.part_holds(call, Sought::AnyValue, seen);
        }
        let definition = self.link.follow(callee);
        let is_local_class = definition.class().is_some_and(|class| self.root.contains(class))
            || (call.is(Kind::Construct) && self.holds(callee, sought, seen));
        let wraps = definition.external_path().is_some();
        (sought, self.kind) == (Sought::AnyValue, Kind::Class)
            && (is_local_class
                || call.child(Role::Body).is_some()
                || call
                    .all(Role::Argument)
                    .any(|given| wraps && !given.is(Kind::Function) && self.holds(given, sought, seen)))
    }

    fn is_in_local_class(&self, node: Node<'w>) -> bool {
        self.kind == Kind::Class
            && node.enclosing(Kind::Class).is_some_and(|class| class != self.root && self.root.contains(class))
    }
}

//! Values that are put in variables, patterns and objects.

use testaudit_ir::link::Definition;
use testaudit_ir::{Declares, Flags, Kind, Node, Role};

use super::carried::{Carried, Layer};
use super::flow::{Exit, Flow, Root, Slot, Task};
use crate::language;

impl<'w> Flow<'_, 'w> {
    /// Gives the value to the target of an assignment, a parameter or a loop.
    pub(super) fn bind(&mut self, target: Node<'w>, value: &Carried) {
        match target.kind() {
            Kind::Name if target.binding().is_some_and(|binding| binding.owner().is_none()) => {
                target.binding().into_iter().for_each(|binding| self.add(Task::Variable, binding, value.clone()));
                self.bind_declared_field(target, value);
            }
            // The class body's own assignment is followed as a part of the class.
            Kind::Name if target.owner().is_some() => {}
            Kind::Collection => target.children().for_each(|part| self.bind_part(part, None, value)),
            Kind::Record => target.children().for_each(|part| self.bind_part(part, part.name(), value)),
            Kind::Assign | Kind::Parameter => target.all(Role::Target).for_each(|inner| self.bind(inner, value)),
            _ => self.add(Task::Store, target, value.clone()),
        }
    }

    fn bind_part(&mut self, part: Node<'w>, key: Option<&str>, whole: &Carried) {
        let target = part.child(Role::Value).filter(|_| matches!(part.kind(), Kind::Entry | Kind::Spread));
        match (whole.at(key), key) {
            _ if part.is(Kind::Spread) => target.into_iter().for_each(|rest| self.bind(rest, whole)),
            (Some(value), _) => self.bind(target.unwrap_or(part), &value),
            (None, Some(key)) if whole.is_definition() && whole.depth() == 0 => {
                self.read(self.table.definition_members.aspects(key), part, whole);
            }
            _ => {}
        }
    }

    /// A constructor's parameter that has a modifier also declares a field.
    fn bind_declared_field(&mut self, target: Node<'w>, value: &Carried) {
        let Some(parameter) = target.parent().filter(|parameter| parameter.is(Kind::Parameter)) else { return };
        let constructor = parameter.parent().filter(|function| function.has(Flags::CONSTRUCTOR));
        if constructor.is_some() && parameter.child(Role::Extra).is_some() {
            self.store_in_receiver(target, &value.inside(Layer::key(target.text())));
        }
    }

    pub(super) fn read_variable(&mut self, variable: Node<'w>, value: &Carried) {
        let is_beside_the_test =
            !matches!(self.root, Root::Callee(_)) && variable.module().id == self.root.code().module().id;
        let is_global = variable.scope().is_some_and(|scope| scope.is(Kind::Module));
        // Any file may read a global, and any test one that a hook sets.
        let is_shared_by =
            |hook: Node<'w>| !hook.contains(variable) && variable.occurrences().any(|it| hook.contains(it));
        let leaves_a_hook = matches!(self.root, Root::Context(hook) if is_shared_by(hook));
        if (is_global && !is_beside_the_test) || leaves_a_hook {
            return self.lose_value(variable, value);
        }
        // The other tests that use a variable of their group set it anew.
        let test = if let Root::Test(test) = self.root { Some(test) } else { None };
        let is_in_other_test = |used: &Node<'w>| test.is_some_and(|test| is_in_sibling(*used, test));
        let reads = variable.occurrences().filter(|used| used.writer().is_none() && !is_in_other_test(used));
        reads.for_each(|used| self.add(Task::Use, used, value.clone()));
    }

    /// `place` now is, or holds, the value.
    pub(super) fn store(&mut self, place: Node<'w>, value: &Carried) {
        if place.is_receiver() || place.is(Kind::Super) {
            return self.store_in_receiver(place, value);
        }
        match (place.kind(), self.link.resolve(place)) {
            (Kind::Name | Kind::Member, Definition::Node(variable)) if variable.is(Kind::Name) => {
                self.store_in_variable(place, variable, value);
            }
            (Kind::Name, _) if self.is_implicit_member(place) => {
                self.store_in_receiver(place, &value.inside(Layer::key(place.text())));
            }
            (Kind::Member | Kind::Index, definition) => {
                let key =
                    if place.is(Kind::Member) { Some(place.text()) } else { place.argument(0).and_then(Node::string) };
                let Some(object) = place.child(Role::Object) else { return };
                if self.link.resolve(object).class().is_some() && definition.function().is_none() {
                    return self.lose_value(place, value);
                }
                self.add(Task::Store, object, value.inside(key.map_or(Layer::Element, Layer::key)));
            }
            (Kind::Call | Kind::Construct, _) => {
                self.add(Task::Use, place, value.clone());
                self.store_behind(place, value);
            }
            (Kind::Operator | Kind::Assign, _) => {
                let parts = place.all(Role::Operand).chain(place.all(Role::Target));
                parts.for_each(|part| self.add(Task::Store, part, value.clone()));
            }
            _ => {}
        }
    }

    /// What a method returns may be its receiver, or a part of that.
    fn store_behind(&mut self, call: Node<'w>, value: &Carried) {
        let Some(receiver) = call.receiver() else { return };
        let is_builder = call.parent().is_some_and(|member| member.role() == Role::Callee)
            && value.outermost() != Some(Layer::Element);
        self.add(Task::Store, receiver, if is_builder { value.clone() } else { value.inside(Layer::Element) });
    }

    fn store_in_variable(&mut self, place: Node<'w>, variable: Node<'w>, value: &Carried) {
        if variable.owner().is_some() {
            let is_static = variable.has(Flags::STATIC) || variable.writer().is_some_and(|it| it.has(Flags::STATIC));
            return match is_static {
                true => self.lose_value(place, value),
                false => self.store_in_receiver(place, &value.inside(Layer::key(variable.text()))),
            };
        }
        if variable.binding().is_none() {
            return self.lose_value(place, value);
        }
        self.add(Task::Variable, variable, value.clone());
        // The object may have other names.
        for writer in variable.writes().filter_map(Node::writer) {
            match (writer.kind(), writer.parent(), writer.child(Role::Value)) {
                (Kind::Parameter, Some(function), _) => {
                    let position = function.all(Role::Parameter).position(|parameter| parameter == writer);
                    let exits = position.map(|position| Task::Leave(Exit::Stored(Slot::Parameter(position))));
                    exits.into_iter().for_each(|exit| self.add(exit, function, value.clone()));
                }
                (Kind::Loop, _, Some(all)) => self.add(Task::Store, all, value.inside(Layer::Element)),
                (Kind::Assign, _, Some(source)) if self.is_read_from_elsewhere(source) => {
                    self.add(Task::Store, source, value.clone());
                }
                _ => {}
            }
        }
    }

    /// A call with the variable among its operands, as in `all = all.concat(one)`, makes a new object.
    fn is_read_from_elsewhere(&self, source: Node<'w>) -> bool {
        let is_lookup = || source.receiver().is_some_and(|holder| holder.subtree().any(Node::is_receiver));
        !matches!(source.kind(), Kind::Call | Kind::Construct) || is_lookup()
    }

    pub(super) fn store_in_receiver(&mut self, at: Node<'w>, value: &Carried) {
        let root = Some(self.root.code()).filter(|root| root.contains(at));
        let Some(method) = at.ancestors().find(|outer| is_method(*outer)).or(root) else {
            return self.lose_value(at, value);
        };
        if method.has(Flags::STATIC) && !matches!(self.root, Root::Test(test) if test.contains(method)) {
            return self.lose_value(at, value);
        }
        self.add(Task::Receiver, method, value.clone());
        self.add(Task::Leave(Exit::Stored(Slot::Receiver)), method, value.clone());
    }

    pub(super) fn read_receiver(&mut self, method: Node<'w>, value: &Carried) {
        let is_own = |node: &Node<'w>| {
            let is_inner = |outer: Node<'w>| is_method(outer) && node.scope() != Some(method);
            node.writer().is_none() && !node.ancestors().take_while(|outer| *outer != method).any(is_inner)
        };
        let may_mean_it = |node: &Node<'w>| matches!(node.kind(), Kind::Name | Kind::This | Kind::Super);
        for node in method.subtree().filter(may_mean_it) {
            if (node.is_receiver() || node.is(Kind::Super)) && is_own(&node) {
                self.add(Task::Use, node, value.clone());
            } else if !self.is_implicit_member(node) || !is_own(&node) {
                continue;
            } else if value.depth() == 0 {
                self.member_of_bare(node, node.text(), value);
            } else {
                self.member_of_holder(node, value);
            }
        }
    }

    /// Whether a bare name may mean a field or a method of the receiver.
    fn is_implicit_member(&self, name: Node<'w>) -> bool {
        let is_field = |variable: Node<'w>| variable.is(Kind::Name) && variable.owner().is_some();
        match name.binding() {
            _ if !name.is(Kind::Name) || name.text().starts_with(char::is_uppercase) => false,
            Some(binding) => is_field(binding),
            None if name.role() == Role::Callee && name.declares() == Declares::Unscoped => true,
            None if language::of(self.link).semantics().calls_bare_names => true,
            None => self.link.resolve(name).node().is_some_and(is_field),
        }
    }
}

/// Whether a function has a receiver of its own.
fn is_method(function: Node<'_>) -> bool {
    let is_member = |node: Node<'_>| node.role() == Role::Member;
    function.is(Kind::Function)
        && (is_member(function)
            || function.child(Role::Receiver).is_some()
            || function
                .parent()
                .is_some_and(|parent| parent.is(Kind::Record) || parent.is(Kind::Assign) && is_member(parent)))
}

/// Whether a node lies in another test: a function that is given to the same kind of call as `test` is.
fn is_in_sibling<'w>(node: Node<'w>, test: Node<'w>) -> bool {
    let declarer = |function: Node<'w>| function.parent().filter(|call| call.is(Kind::Call))?.name();
    let is_sibling = |outer: Node<'w>| outer.is(Kind::Function) && declarer(outer) == declarer(test);
    let mut around = node.ancestors().take_while(|outer| !outer.contains(test));
    declarer(test).is_some() && around.any(is_sibling)
}

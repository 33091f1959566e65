//! What becomes of a value at each kind of use.

use testaudit_ir::{Flags, Kind, Node, Role};

use super::carried::{Carried, Form, Layer};
use super::flow::{Exit, Flow, Root, Slot, Task};
use crate::language::Aspects;

impl<'w> Flow<'_, 'w> {
    pub(super) fn follow_use(&mut self, node: Node<'w>, value: &Carried) {
        if matches!(node.kind(), Kind::Function | Kind::Class) {
            let names = node.children().filter(|name| name.role() == Role::Name || name.binding() == Some(*name));
            names.filter_map(Node::binding).for_each(|name| self.add(Task::Variable, name, value.clone()));
        }
        if self.root == Root::Context(node) {
            return self.lose_value(node, value);
        }
        let Some(parent) = node.parent() else { return };
        match (node.role(), parent.kind()) {
            (Role::Argument | Role::Block, Kind::Call | Kind::Construct) => self.pass(parent, node, value),
            (Role::Callee, _) => self.call(parent, node, value),
            (Role::Object, _) if parent.writer().is_some() => {}
            (Role::Object, Kind::Member) => self.member(parent, value),
            (Role::Object, Kind::Index) => self.index(parent, value),
            (Role::Argument, Kind::Index) if value.form == Form::Class => {
                self.add(Task::Use, parent, value.inside(Layer::Element));
            }
            (Role::Type, _) if value.form == Form::Class => self.declare(parent, value),
            (Role::Base, _) => self.add(Task::Use, parent, Carried::bare(Form::Class)),
            (Role::Operand, _) => self.operate(parent, node, value),
            (_, Kind::Template) => self.show_as_text(parent, value),
            (Role::Value, _) => self.give(parent, node, value),
            (Role::Element, Kind::Collection | Kind::Record) if node.is(Kind::Spread) || node.is(Kind::Entry) => {
                self.add(Task::Use, parent, value.clone());
            }
            (Role::Element, Kind::Collection | Kind::Record) => {
                let layer = node.name().filter(|_| parent.is(Kind::Record)).map_or(Layer::Element, Layer::key);
                self.add(Task::Use, parent, value.inside(layer));
            }
            (Role::Key, Kind::Entry) => self.add(Task::Use, parent, value.inside(Layer::Element)),
            (Role::Body, Kind::Construct) => self.add(Task::Use, parent, value.as_form(Form::Object)),
            (Role::Body, Kind::Function) if !node.is(Kind::Block) || parent.has(Flags::RETURNS_LAST) => {
                self.add(Task::Leave(Exit::Returned), parent, value.clone());
            }
            (_, Kind::Function | Kind::Class | Kind::Module) => {}
            (Role::Statement, _) if parent.statements().last() != Some(node) => {}
            (Role::Statement | Role::Body | Role::Then | Role::Else | Role::Element, _) | (_, Kind::Other) => {
                self.add(Task::Use, parent, value.clone());
            }
            _ => {}
        }
    }

    /// `node` is the value of `parent`.
    fn give(&mut self, parent: Node<'w>, node: Node<'w>, value: &Carried) {
        let target = parent.child(Role::Target);
        match parent.kind() {
            Kind::Assign | Kind::Parameter => {
                target.into_iter().for_each(|target| self.bind(target, value));
                if let Some(class) = parent.owner() {
                    self.add(Task::Use, class, value.inside(parent.name().map_or(Layer::Element, Layer::key)));
                } else if parent.role() != Role::Statement {
                    self.add(Task::Use, parent, value.clone());
                }
            }
            Kind::Entry if parent.role() == Role::Argument => {
                parent.parent().into_iter().for_each(|call| self.pass(call, node, value));
            }
            Kind::Entry => self.add(Task::Use, parent, value.inside(parent.name().map_or(Layer::Element, Layer::key))),
            Kind::Spread => self.add(Task::Use, parent, value.clone()),
            Kind::Loop => {
                let Some((target, element)) = target.zip(value.at(None)) else { return };
                let is_pair = parent.tag() == "pairs" && target.is(Kind::Collection);
                self.bind(target, &if is_pair { element.inside(Layer::Element) } else { element });
            }
            Kind::Throw if value.form == Form::Class => self.add(Task::Raise, parent, value.as_form(Form::Object)),
            Kind::Throw => self.add(Task::Raise, parent, value.clone()),
            Kind::Return | Kind::Yield => {
                let Some(function) = parent.enclosing(Kind::Function) else { return };
                self.add(Task::Leave(Exit::Returned), function, value.clone());
                if parent.is(Kind::Yield) {
                    self.add(Task::Leave(Exit::Returned), function, value.inside(Layer::Element));
                }
            }
            _ => target.into_iter().for_each(|target| self.bind(target, value)),
        }
    }

    /// The class is the type, or a part of the type, that `typed` states.
    fn declare(&mut self, typed: Node<'w>, class: &Carried) {
        let object = class.as_form(Form::Object);
        match (typed.kind(), typed.owner()) {
            // Whoever walks through the outer class comes to this one.
            (Kind::Class, _) => self.add(Task::Use, typed, Carried::bare(Form::Class)),
            (Kind::Assign, Some(outer)) => self.add(Task::Use, outer, Carried::bare(Form::Class)),
            (Kind::Assign | Kind::Parameter, _) => {
                typed.all(Role::Target).for_each(|target| self.bind(target, &object))
            }
            (Kind::Collection | Kind::Record | Kind::Operator, _) => self.add(Task::Use, typed, object),
            _ => {}
        }
    }

    fn operate(&mut self, operation: Node<'w>, operand: Node<'w>, value: &Carried) {
        let first = operation.child(Role::Operand).filter(|first| *first != operand);
        match (operation.text(), first) {
            ("!" | "==" | "!=" | "===" | "!==" | "in" | "instanceof" | "typeof", _) => {}
            ("<<" | "<-", Some(collection)) => self.add(Task::Store, collection, value.inside(Layer::Element)),
            ("<-", None) => value.at(None).into_iter().for_each(|element| self.add(Task::Use, operation, element)),
            ("+", _) if value.depth() == 0 => self.show_as_text(operation, value),
            ("%", Some(_)) => self.show_as_text(operation, value),
            _ => self.add(Task::Use, operation, value.clone()),
        }
    }

    pub(super) fn show_as_text(&mut self, at: Node<'w>, value: &Carried) {
        match (value.outermost(), value.form) {
            (Some(Layer::Result | Layer::Thrown), _) | (_, Form::Method) => {}
            (_, Form::Object) => self.read(self.table.object_text, at, value),
            _ => self.read(self.table.definition_text, at, value),
        }
    }

    fn index(&mut self, index: Node<'w>, value: &Carried) {
        let key = index.argument(0).and_then(|key| self.link.value_of(key).string());
        if index.tag() == "slice" {
            self.add(Task::Use, index, value.clone());
        } else if value.depth() > 0 {
            value.at(key).into_iter().for_each(|element| self.add(Task::Use, index, element));
            self.enter_through_receiver(index, value);
        } else if let Some(key) = key {
            self.member_of_bare(index, key, value);
        } else if value.is_definition() {
            // It is given type arguments, or asked for a member that is not known.
            self.add(Task::Use, index, value.clone());
        }
    }

    fn member(&mut self, member: Node<'w>, value: &Carried) {
        if value.depth() == 0 {
            return self.member_of_bare(member, member.text(), value);
        }
        if self.member_of_holder(member, value) {
            return;
        }
        match call_of(member) {
            Some(call) => self.call_library_method(call, value),
            None if self.table.measures.has(member.text()) => {}
            None => value.at(Some(member.text())).into_iter().for_each(|part| self.add(Task::Use, member, part)),
        }
    }

    /// Whether the member is the part that carries the value, or code of the repository that gets the holder.
    pub(super) fn member_of_holder(&mut self, member: Node<'w>, value: &Carried) -> bool {
        if value.outermost() != Some(Layer::key(member.text())) {
            return self.enter_through_receiver(call_of(member).unwrap_or(member), value);
        }
        self.add(Task::Use, member, value.opened());
        // A call without arguments may be that of the part's accessor.
        let accessor = call_of(member).filter(|call| call.child(Role::Argument).is_none());
        if let Some(call) = accessor.filter(|call| call.span().end == member.span().end || value.form != Form::Function)
        {
            self.add(Task::Use, call, value.opened());
        }
        true
    }

    /// Whether the site is traced to methods of the repository, which then get the value as their receiver.
    fn enter_through_receiver(&mut self, site: Node<'w>, value: &Carried) -> bool {
        let (link, targets) = (self.link, self.targets(site));
        targets.functions(link).for_each(|method| self.enter(method, site, Slot::Receiver, value));
        targets.is_traced && !targets.may_be_library
    }

    /// `access` reads the member `name` of the definition itself, or of one of its objects.
    pub(super) fn member_of_bare(&mut self, access: Node<'w>, name: &str, value: &Carried) {
        let (table, call) = (self.table, call_of(access));
        let mut aspects = table.members.aspects(name);
        if value.is_definition() {
            aspects |= table.definition_members.aspects(name);
        }
        if aspects != Aspects::NONE {
            self.read(aspects, access, value);
        } else if table.class_getters.has(name) && value.form == Form::Object {
            self.add(Task::Use, call.unwrap_or(access), Carried::bare(Form::Class));
        } else if table.wrappers.has(name) {
            self.add(Task::Use, call.unwrap_or(access), value.clone());
            call.into_iter().for_each(|call| self.give_to_callbacks(call, value));
        } else if matches!(value.form, Form::Class | Form::Object) && table.of_classes.has(Aspects::DOCSTRING) {
            // Where a class has docstrings, its methods are values that can be inspected.
            self.add(Task::Use, access, Carried::bare(Form::Method));
        }
    }
}

fn call_of(callee: Node<'_>) -> Option<Node<'_>> {
    callee.parent().filter(|_| callee.role() == Role::Callee)
}

//! Writing variables and fields, and taking patterns apart.

use std::rc::Rc;

use testaudit_ir::limits::MAX_SEARCHED_FIELDS;
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::machine::Slot;
use super::value::Signal;
use super::{Arguments, Data, Machine, Nature, TypeKind, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn assignment(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(target) = node.child(Role::Target) else { return self.evaluate_child(node, Role::Value) };
        let value = if node.text().is_empty() {
            self.assigned_value(node)
        } else {
            let (old, operand) = (self.evaluate(target), self.evaluate_child(node, Role::Value));
            self.compound(node.text(), old, operand)
        };
        self.job.assign(self, node, target, &value);
        self.assign(target, value.clone());
        value
    }

    /// The value that a plain assignment or declaration gives, with its declared type.
    pub(super) fn assigned_value(&mut self, declaration: Node<'w>) -> Value<'w> {
        let declared = declaration.child(Role::Type);
        let value = match declaration.child(Role::Value) {
            Some(value) => self.evaluate(value),
            None => self.vocabulary.uninitialized(self, declaration).unwrap_or_else(|| self.zero_value(declared)),
        };
        self.with_type(value, declared)
    }

    pub(super) fn with_type(&mut self, mut value: Value<'w>, declared: Option<Node<'w>>) -> Value<'w> {
        let Some(declared) = declared else { return value };
        if self.class_of(&value).is_none()
            && (value.declared.is_none() || self.link.type_definition(declared).class().is_some())
        {
            value.declared = Some(declared);
        }
        if value.signal == Signal::None && !value.is_known() && self.type_kind(declared) == Some(TypeKind::Error) {
            value.signal = Signal::Error;
        }
        value
    }

    /// What a variable of this type holds before it is assigned.
    pub fn zero_value(&mut self, declared: Option<Node<'w>>) -> Value<'w> {
        let Some(declared) = declared else { return Data::Missing.into() };
        let is_pointer = declared.is(Kind::Operator) && declared.all(Role::Operand).count() == 1;
        let structure = self.link.type_definition(declared).class().filter(|class| class.tag() == "struct");
        match self.type_kind(declared) {
            _ if is_pointer => Data::Null.into(),
            Some(TypeKind::Integer | TypeKind::Number) => Data::Integer(0).into(),
            Some(TypeKind::Float) => Data::Float(0.0).into(),
            Some(TypeKind::Boolean) => Data::Boolean(false).into(),
            Some(TypeKind::Text) => Value::text(""),
            Some(TypeKind::Error) => Data::Null.into(),
            None if structure.is_some() => Value::object(Nature::Record, structure, Vec::new(), false),
            None => Value::unknown(),
        }
    }

    /// Gives `value` to a name, member, element or pattern.
    pub fn assign(&mut self, target: Node<'w>, value: Value<'w>) {
        match target.kind() {
            Kind::Name => self.assign_name(target, value),
            Kind::Member => {
                let object = self.evaluate_child(target, Role::Object);
                self.set_member(&object, target, value);
            }
            Kind::Index => {
                let (object, key) =
                    (self.evaluate_child(target, Role::Object), self.evaluate_child(target, Role::Argument));
                self.set_element(&object, key, value, target);
            }
            Kind::Collection => self.assign_elements(target, &value),
            Kind::Record => self.assign_fields(target, &value),
            Kind::Assign | Kind::Parameter => {
                if let (Data::Input(_), Kind::Assign, Some(default)) =
                    (&value.data, target.kind(), target.child(Role::Value))
                {
                    let default = self.evaluate(default);
                    self.declare_default(&value, &default);
                }
                let may_be_missing = || value.data.alternatives().iter().any(|one| matches!(one, Data::Missing));
                let value = match target.child(Role::Value) {
                    Some(default) if matches!(value.data, Data::Missing) => self.evaluate(default),
                    Some(default) if self.is_probing() && may_be_missing() => {
                        let default = self.evaluate(default);
                        self.join(&value, &default)
                    }
                    _ => value,
                };
                let value = self.with_type(value, target.child(Role::Type));
                target.child(Role::Target).into_iter().for_each(|inner| self.assign(inner, value.clone()));
            }
            Kind::Spread => target.child(Role::Value).into_iter().for_each(|inner| self.assign(inner, value.clone())),
            _ => {}
        }
    }

    fn assign_name(&mut self, name: Node<'w>, mut value: Value<'w>) {
        let Some(binding) =
            name.binding().or_else(|| self.link.resolve(name).node().filter(|node| node.is(Kind::Name)))
        else {
            return;
        };
        if let Some(this) = self.instance_with(binding) {
            return self.write_field(&this, Value::text(binding.text()), value);
        }
        if binding != name {
            value = self.with_type(value, binding.declared_type());
        }
        let frame = self.enclosing_frames().find(|&frame| self.frames[frame].function.contains(binding));
        // Production code does not run, so its variables keep no state from one reading to the next.
        if (frame.is_some() || !self.is_reading_contract()) && self.admits_variable(name, frame) {
            self.write(Slot::Variable(frame, binding.id()), Some(value));
        }
    }

    fn assign_elements(&mut self, pattern: Node<'w>, value: &Value<'w>) {
        let items = self.elements(value);
        if items.is_none() && self.is_probing() {
            self.release_elements(value);
        }
        let targets = || pattern.all(Role::Element);
        let after_rest = targets().skip_while(|target| !target.is(Kind::Spread)).count();
        let mut position = 0;
        for target in targets() {
            let item = match &items {
                Some(items) if target.is(Kind::Spread) => {
                    let end = (items.len() + 1).saturating_sub(after_rest).max(position);
                    let rest = items.get(position..end).unwrap_or_default().to_vec();
                    position = end;
                    self.assign(target, Value::list(rest));
                    continue;
                }
                Some(items) => items.get(position).cloned().unwrap_or(Data::Missing.into()),
                None => Value::derived([value]),
            };
            position += 1;
            // Only where nothing else says what the value is does its name count.
            let is_error = !item.is_known()
                && item.declared.is_none()
                && super::failures::signal_of_name(self.words, target.text()) == Signal::Error;
            let item = if is_error { item.as_error() } else { item };
            self.assign(target, item.traced_to(value));
        }
    }

    fn assign_fields(&mut self, pattern: Node<'w>, value: &Value<'w>) {
        for element in pattern.all(Role::Element) {
            let field = match element.name() {
                Some(name) if element.is(Kind::Entry) => self.member(value, name, element),
                _ if self.is_probing() => {
                    super::collections::without(value, pattern.all(Role::Element).filter_map(Node::name))
                }
                // The rest of an input still holds the caller's fields.
                _ if value.depends_on_input() || matches!(value.data, Data::Object(_)) => value.clone(),
                _ => Value::derived([value]),
            };
            element.child(Role::Value).into_iter().for_each(|target| self.assign(target, field.clone()));
        }
    }

    /// Where the object's class has a method for it, the assignment is a call of that method.
    fn set_member(&mut self, object: &Value<'w>, target: Node<'w>, value: Value<'w>) {
        let class = if let Data::Class(class) = object.data { Some(class) } else { self.class_of(object) };
        match class.and_then(|class| self.vocabulary.setter(self.link, class, target.text())) {
            Some(setter) => {
                let setter = self.closure(setter, Some(object.clone()));
                self.call(&setter, Arguments::of([value]), target);
            }
            None => self.write_field(object, Value::text(target.text()), value),
        }
    }

    fn set_element(&mut self, object: &Value<'w>, key: Value<'w>, value: Value<'w>, target: Node<'w>) {
        let method = self.vocabulary.operator_method("[]=").filter(|_| self.is_running_test() || self.is_probing());
        match method.filter(|name| self.find_member(object, name).is_some_and(|method| method.is(Kind::Function))) {
            Some(name) => drop(self.call_method(object, name, Arguments::of([key, value]), target)),
            None => self.write_field(object, key, value),
        }
    }

    pub(super) fn write_field(&mut self, object: &Value<'w>, key: Value<'w>, value: Value<'w>) {
        let key = self.field_behind(object, key);
        match &object.data {
            _ if self.is_probing() && self.write_shared_member(object, &key, &value) => {}
            _ if !self.admits_field(object, &key, &value) => {}
            Data::Object(inner) if key.is_known() => self.write(Slot::Field(Rc::clone(inner), key), Some(value)),
            Data::List(list) => {
                let (position, is_exact) =
                    (key.integer().and_then(|it| usize::try_from(it).ok()), self.changes_exactly(object));
                match list.items.borrow_mut().get_mut(position.unwrap_or(usize::MAX)) {
                    Some(item) => *item = if is_exact { value } else { Value::derived([&value]) },
                    None => list.open.set(true),
                }
            }
            Data::Class(class) if self.is_running_test() => {
                match key.string().and_then(|name| self.link.class_member(*class, name)) {
                    Some(field) if field.is(Kind::Name) => self.write(Slot::Variable(None, field.id()), Some(value)),
                    _ => put(&self.this(), key, value),
                }
            }
            Data::Input(_) => self.contract.changes_an_input = true,
            _ => super::collections::mark_open(object),
        }
    }

    /// Writes, or with `None` clears, a slot; under an unknown condition the old value is logged.
    pub(super) fn write(&mut self, slot: Slot<'w>, value: Option<Value<'w>>) {
        let new = value.as_ref().filter(|_| self.is_probing()).cloned();
        let old = self.replace(&slot, value);
        let may_be_undone = !self.is_probing() || self.log_write(&slot, &old, new);
        if self.uncertain > 0 && may_be_undone {
            self.undo.push((slot, old));
        }
    }

    /// Prepares a change in place to a collection, and says whether that may be made as if it were sure.
    pub(super) fn changes_exactly(&mut self, collection: &Value<'w>) -> bool {
        if self.is_probing() {
            self.log_contents(collection);
        }
        self.is_probing() || self.uncertain == 0
    }

    pub(super) fn replace(&mut self, slot: &Slot<'w>, value: Option<Value<'w>>) -> Option<Value<'w>> {
        match (slot, value) {
            (Slot::Contents(collection), value) => Some(super::collections::replace_contents(collection, value)),
            (Slot::Variable(None, id), Some(value)) => self.outer.insert(*id, value),
            (Slot::Variable(None, id), None) => self.outer.remove(id),
            (Slot::Variable(Some(frame), id), value) => {
                replace_in(&mut self.frames[*frame].variables, |known: &NodeId| known == id, *id, value)
            }
            (Slot::Field(object, key), value) => {
                let is_key = |known: &Value<'w>| super::comparisons::same_key(known, key);
                replace_in(&mut object.fields.borrow_mut(), is_key, key.clone(), value)
            }
        }
    }
}

fn replace_in<K, V>(entries: &mut Vec<(K, V)>, is_key: impl Fn(&K) -> bool, key: K, value: Option<V>) -> Option<V> {
    // A long table is only ever searched near its end, so that filling it takes linear time.
    let start = entries.len().saturating_sub(MAX_SEARCHED_FIELDS);
    match (entries[start..].iter().position(|(known, _)| is_key(known)), value) {
        (Some(found), Some(value)) => Some(std::mem::replace(&mut entries[start + found].1, value)),
        (Some(found), None) => Some(entries.remove(start + found).1),
        (None, value) => {
            entries.extend(value.map(|value| (key, value)));
            None
        }
    }
}

/// Sets a field of an object that is being built.
pub(super) fn put<'w>(object: &Value<'w>, key: Value<'w>, value: Value<'w>) {
    if let Data::Object(object) = &object.data {
        object.open.set(object.open.get() || !key.is_known());
        let is_key = |known: &Value<'w>| super::comparisons::same_key(known, &key);
        replace_in(&mut object.fields.borrow_mut(), is_key, key.clone(), Some(value));
    }
}

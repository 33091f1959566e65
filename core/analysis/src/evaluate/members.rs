//! Reading a member or an element of a value.

use std::rc::Rc;

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::failures::signal_of_name;
use super::value::Signal;
use super::{Arguments, Data, Machine, Nature, Object, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn member_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let Some(object) = node.child(Role::Object) else { return Value::unknown() };
        if object.is(Kind::Super) {
            return self.super_member(node);
        }
        if object.is_receiver()
            && let Some(position) = self.provider_meant_by(node)
        {
            return self.provided(position, node.role() == Role::Callee, node);
        }
        let object = self.evaluate(object);
        self.member(&object, node.text(), node)
    }

    /// Reads `object.name`; `node` is where that is written.
    pub fn member(&mut self, object: &Value<'w>, name: &str, node: Node<'w>) -> Value<'w> {
        if let Some(value) = self.is_probing().then(|| self.probe_member(object, name, node)).flatten() {
            return value;
        }
        let value = match &object.data {
            Data::Namespace(key) => {
                return self.defined(self.link.member(&Definition::Namespace(Rc::clone(key)), name), node);
            }
            Data::Class(class) => return self.static_member(object, *class, name, node),
            Data::Object(found) => object
                .field(name)
                .or_else(|| Some(self.member(&object.underlying_input()?, name, node)))
                .or_else(|| self.declared_member(object, found, name, node)),
            _ => self.method_or_getter(object, name, node),
        };
        let value = value.unwrap_or_else(|| self.undeclared_member(object, name, node));
        self.read_from(object, name, value)
    }

    /// Ties what is read from an object to the calls that made or changed the object.
    pub(super) fn read_from(&mut self, object: &Value<'w>, name: &str, mut value: Value<'w>) -> Value<'w> {
        if !self.is_running_test() && !self.is_reading_contract() {
            return value;
        }
        // Production code that was given the object may have changed what was written in it.
        if self.last_touch(object).is_some() && super::comparisons::is_constant(&value) && !name.is_empty() {
            value.data = Data::default();
        }
        value.origins.add(&self.origins_of(object));
        if value.signal == Signal::None && !value.is_known() {
            value.signal = match (object.signal, signal_of_name(self.words, name)) {
                (Signal::Error | Signal::Status | Signal::Exit, _) => object.signal,
                (_, named) if self.is_running_test() => named,
                _ => Signal::None,
            };
        }
        value
    }

    fn static_member(&mut self, object: &Value<'w>, class: Node<'w>, name: &str, node: Node<'w>) -> Value<'w> {
        let found = self.link.member(&Definition::Node(class), name);
        match found.node().map_or(found, |member| Definition::Node(self.read_by(member, node))) {
            Definition::Node(method) if method.is(Kind::Function) => self.closure(method, Some(object.clone())),
            Definition::Node(field) if field.is(Kind::Name) => self.outer_variable(field),
            Definition::Unknown => self.undeclared_member(object, name, node),
            definition => self.defined(definition, node),
        }
    }

    fn declared_member(
        &mut self,
        value: &Value<'w>,
        object: &Object<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let Some(member) = self.find_member(value, name) else {
            let is_absent = object.nature == Nature::Record && !object.open.get() && self.semantics.keys_are_members;
            return (is_absent && object.class.is_none() && self.vocabulary.property(name).is_none())
                .then(|| Data::Missing.into());
        };
        let member = self.read_by(member, node);
        match member.kind() {
            Kind::Name => Some(self.initial_field(value, object, member)),
            Kind::Class => Some(Data::Class(member).into()),
            _ => self.method_or_getter(value, name, node),
        }
    }

    /// A field that has not been written on this path.
    fn initial_field(&mut self, value: &Value<'w>, object: &Object<'w>, field: Node<'w>) -> Value<'w> {
        let declaration = field.writer().filter(|writer| writer.is(Kind::Assign));
        let is_constant = declaration
            .is_some_and(|declaration| declaration.has(Flags::FINAL) && declaration.child(Role::Value).is_some())
            || !self.semantics.capitals_export && !field.text().contains(char::is_lowercase);
        let state_is_in_sight = !object.open.get()
            || self.is_running_test() && self.is_test_code(field)
            || self.is_probing() && self.is_the_test(value);
        match declaration {
            Some(declaration) if state_is_in_sight && !super::names::is_static(field) => {
                let key = Value::text(field.text());
                super::assign::put(value, key.clone(), Value::unknown());
                let initial = self.assigned_value(declaration);
                super::assign::put(value, key, initial.clone());
                initial
            }
            Some(_) if state_is_in_sight || is_constant => self.outer_variable(field),
            _ => {
                let default =
                    field.initializer().filter(|value| value.is(Kind::Construct)).map(|_| self.outer_variable(field));
                let known = default.map(|default| self.blurred(&default)).unwrap_or_default();
                Value { declared: field.declared_type(), ..known }
            }
        }
    }

    fn method_or_getter(&mut self, object: &Value<'w>, name: &str, node: Node<'w>) -> Option<Value<'w>> {
        if matches!(object.data, Data::Input(_)) && node.role() != Role::Callee {
            return None;
        }
        let found = self.find_member(object, name)?;
        // A setter may stand after the getter of its name.
        let namesakes = found
            .owner()
            .filter(|_| found.is(Kind::Function) && !found.has(Flags::GETTER))
            .map(|owner| self.link.own_members(owner, name));
        let member = namesakes
            .into_iter()
            .flatten()
            .find(|other| other.has(Flags::GETTER) && other.has(Flags::STATIC) == found.has(Flags::STATIC))
            .unwrap_or(found);
        if !member.is(Kind::Function) {
            // A class of the repository may only describe a library's object, such as a request.
            let modelled = object.library().and_then(|_| self.vocabulary.member(self, object, name, node));
            let typed = |declared| Value { declared: Some(declared), ..Value::derived([object]) };
            return modelled.or_else(|| member.declared_type().map(typed));
        }
        let method = self.closure(member, Some(object.clone()));
        Some(if member.has(Flags::GETTER) { self.call(&method, Arguments::default(), node) } else { method })
    }

    /// A member that no class of the repository declares.
    fn undeclared_member(&mut self, object: &Value<'w>, name: &str, node: Node<'w>) -> Value<'w> {
        if let Some(value) =
            self.replay_member(object, name).or_else(|| self.vocabulary.member(self, object, name, node))
        {
            return value;
        }
        if let Some(builtin) = self
            .vocabulary
            .property(name)
            .filter(|_| object.library().is_none_or(|library| library.arguments.is_some()))
        {
            return self.builtin(builtin, Some(object), &Arguments::default(), node);
        }
        match &object.data {
            Data::Library(library) => {
                self.library_value([&library.path, ".", name].concat().into(), Some(object.clone()), node)
            }
            Data::Input(_) => self.input_field(object, name),

            Data::Object(inner) if inner.nature == Nature::Opaque => Value::opaque(),
            _ => Value { signal: Signal::None, origins: Default::default(), ..Value::derived([object]) },
        }
    }

    /// The class whose methods a value has.
    pub fn class_of(&self, value: &Value<'w>) -> Option<Node<'w>> {
        match &value.data {
            Data::Object(object) if matches!(object.nature, Nature::Opaque | Nature::Mock) => return None,
            Data::Object(object) if object.class.is_some() => return object.class,
            Data::Enumerator(member) => return member.0.owner(),
            _ => {}
        }
        let mut declared = value.declared?;
        // An optional type has the methods of its first alternative.
        while declared.is(Kind::Operator) && declared.text() == "|" {
            declared = declared.child(Role::Operand)?;
        }
        self.link.type_definition(declared).class()
    }

    /// Where a field and a method may share a name, the method.
    pub(super) fn find_method(&self, value: &Value<'w>, name: &str) -> Option<Node<'w>> {
        let found = self.find_member(value, name)?;
        Some(self.namesake(found, |other| other.is(Kind::Function)))
    }

    fn namesake(&self, member: Node<'w>, fits: impl Fn(&Node<'w>) -> bool) -> Node<'w> {
        let owner = member.owner().filter(|_| self.semantics.fields_and_methods_share_names && !fits(&member));
        let classes = owner.map(|owner| self.link.classes_of(owner)).unwrap_or_default();
        let name = member.name().unwrap_or_default();
        classes.into_iter().flat_map(|class| self.link.own_members(class, name)).find(fits).unwrap_or(member)
    }

    /// Where a field and a method may share a name, the one that `node` reads.
    fn read_by(&self, member: Node<'w>, node: Node<'w>) -> Node<'w> {
        let wants_method = node.tag() == "reference" || node.is(Kind::Call);
        self.namesake(member, |other| other.is(Kind::Function) == wants_method)
    }

    pub(super) fn find_member(&self, value: &Value<'w>, name: &str) -> Option<Node<'w>> {
        let (class, wants_static) = match value.data {
            Data::Class(class) => (class, true),
            _ => (self.class_of(value)?, false),
        };
        let found = self.link.class_member(class, name)?;
        if !found.is(Kind::Function) || found.has(Flags::STATIC) == wants_static {
            return Some(found);
        }
        // A class may have a static and an instance method of one name.
        let others = self.link.classes_of(class).into_iter().flat_map(|class| self.link.own_members(class, name));
        others.into_iter().find(|other| other.has(Flags::STATIC) == wants_static).or(Some(found))
    }

    fn super_member(&mut self, node: Node<'w>) -> Value<'w> {
        let (this, owner) = (self.this(), node.enclosing(Kind::Class));
        match owner.and_then(|owner| self.member_after(&this, owner, node.text())) {
            Some(method) if method.is(Kind::Function) => self.closure(method, Some(this)),
            _ => self.vocabulary.member(self, &this, node.text(), node).unwrap_or_default(),
        }
    }

    /// The next definition of `name` after `owner` in the receiver's lineage.
    pub(super) fn member_after(&self, this: &Value<'w>, owner: Node<'w>, name: &str) -> Option<Node<'w>> {
        let lineage =
            self.class_of(this).map(|class| self.link.classes_of(class)).filter(|classes| classes.contains(&owner));
        let lineage = lineage.unwrap_or_else(|| self.link.classes_of(owner));
        lineage
            .into_iter()
            .skip_while(|class| *class != owner)
            .skip(1)
            .find_map(|class| self.link.own_members(class, name).pop())
    }

    pub(super) fn index_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let object = self.evaluate_child(node, Role::Object);
        let keys: Vec<_> = node.all(Role::Argument).map(|key| self.evaluate(key)).collect();
        let is_generic =
            matches!(object.data, Data::Class(_) | Data::Function(_)) && keys.iter().all(|key| key.string().is_none());
        match &keys[..] {
            _ if is_generic && !self.semantics.keys_are_members => object,
            [key] if node.tag() != "slice" => {
                self.overloaded("[]", &object, key, node).unwrap_or_else(|| self.element(&object, key, node))
            }
            _ => Value::derived(keys.iter().chain([&object])),
        }
    }

    /// Reads `object[key]`.
    pub fn element(&mut self, object: &Value<'w>, key: &Value<'w>, node: Node<'w>) -> Value<'w> {
        let key = &self.key_in(object, key);
        let has_members = matches!(object.data, Data::Namespace(_) | Data::Class(_)) || self.class_of(object).is_some();
        if matches!(object.data, Data::Object(_)) && node.is(Kind::Index) {
            self.look_up_strictly(object, key, node);
        }
        self.note_inputs_told_apart(key);
        let name = key.string().unwrap_or_default();
        if self.semantics.keys_are_members && has_members && key.number().is_none() {
            return self.member_named(object, key, node);
        }
        let found = match &object.data {
            Data::Input(_) if !name.is_empty() => Some(self.input_field(object, name)),
            Data::Library(_) if !name.is_empty() => self.vocabulary.member(self, object, name, node),
            Data::List(list) if self.is_probing() && list.open.get() => None,
            Data::List(_)
                if self.is_probing()
                    && self.semantics.coerces
                    && node.is(Kind::Index)
                    && let Some(position) = key.integer() =>
            {
                super::collections::get(object, key).filter(|_| position >= 0).or(Some(Data::Missing.into()))
            }
            Data::Text(_) if self.is_probing() && node.is(Kind::Index) => {
                super::sequences::character_at(object, Some(key)).flatten().map(|it| Value::text(&it.to_string()))
            }
            _ => super::collections::get(object, key),
        };
        let value = found.unwrap_or_else(|| self.unknown_element(object, key));
        let value = self.replay_element(object, value, node);
        self.read_from(object, name, value)
    }

    /// A key as a record spells it, where the language takes a number and its text for the same key.
    pub(super) fn key_in(&self, record: &Value<'w>, key: &Value<'w>) -> Value<'w> {
        let is_numeric = || key.integer().is_some() || key.string().is_some_and(|text| text.parse::<i128>().is_ok());
        match &record.data {
            Data::Object(object) if self.semantics.coerces && is_numeric() => {
                let fields = object.fields.borrow();
                fields.iter().map(|(own, _)| own).find(|own| own.sketch() == key.sketch()).unwrap_or(key).clone()
            }
            _ => key.clone(),
        }
    }

    pub(super) fn unknown_element(&mut self, object: &Value<'w>, key: &Value<'w>) -> Value<'w> {
        if self.is_probing() {
            self.release_elements(object);
            return Value::unknown();
        }
        let unknown = Value { origins: Default::default(), signal: Signal::None, ..Value::derived([object, key]) };
        let first = match &object.data {
            Data::List(list) => list.items.borrow().first().cloned(),
            _ => None,
        };
        match first.filter(|_| !unknown.depends_on_input()) {
            Some(first) => self.blurred(&first),
            None => unknown,
        }
    }

    /// A member whose name is computed.
    pub(super) fn member_named(&mut self, object: &Value<'w>, name: &Value<'w>, node: Node<'w>) -> Value<'w> {
        match name.string() {
            Some(name) => self.member(object, name, node),
            None if self.is_probing() => {
                self.note_unknown_call(node);
                self.blurred(object);
                Value::unknown()
            }
            None if self.is_replaying() || self.is_reading_contract() && object.depends_on_input() => {
                Value::derived([object, name])
            }
            None => Value::from(Data::AnyMember(Rc::new(object.clone()))).traced_to(object),
        }
    }
}

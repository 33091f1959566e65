//! Following production code: its functions, its constructors, and the fields of its objects.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::Unset;
use crate::evaluate::assign::put;
use crate::evaluate::failures::{is_error_type, is_error_value};
use crate::evaluate::machine::{Flow, Purpose};
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Data, Machine, Nature, Value, collections};

impl<'w> Machine<'_, 'w> {
    /// Runs a function of production code.
    pub(in crate::evaluate) fn follow(
        &mut self,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let function = closure.function;
        if self.flow == Flow::Throw {
            return Value::unknown();
        }
        if !self.runs_as_written(closure) {
            self.replay.assumptions += 1;
            self.note_effect();
            self.hand_over(arguments.values().chain(&closure.this));
            return self.run_callbacks(&arguments, &Value::unknown(), node);
        }
        let result = self.run_with(closure, Purpose::Plain, arguments.block.clone(), |machine| {
            let values = machine.bind(function, &arguments);
            for (parameter, value) in function.all(Role::Parameter).zip(values) {
                if machine.is_replayed_input(&value) {
                    machine.replay.input_name = machine.replay.input_name.or(parameter.name());
                }
                machine.assign(parameter, value);
                machine.store_declared_field(parameter);
            }
        });
        if self.returns_errors(function) && self.is_test_code(node) && self.ends_in_an_error(function, &result) {
            self.note_rejection();
        }
        result
    }

    /// Not so if a decorator wraps it, a library may have replaced it, or it calls itself.
    fn runs_as_written(&self, closure: &Closure<'w>) -> bool {
        let is_inert = |value: Node<'w>| matches!(self.link.meaning(value).as_deref(), Some(Meaning::Inert));
        let receiver = closure.this.as_ref().and_then(Value::address);
        closure.function.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value)).all(is_inert)
            && self.replay.escaped.iter().all(|escaped| escaped.address() != receiver)
            && self.stack.iter().all(|activation| self.frames[activation.frame].function != closure.function)
    }

    pub(in crate::evaluate) fn store_declared_field(&mut self, parameter: Node<'w>) {
        let is_modifier = |part: Node<'w>| self.words.field_modifiers.contains(&part.text());
        let declares_a_field = parameter.all(Role::Extra).flat_map(Node::subtree).any(is_modifier);
        if let Some(name) = parameter.child(Role::Target).filter(|_| declares_a_field) {
            let value = self.evaluate(name);
            put(&self.this(), Value::text(name.text()), value);
        }
    }

    fn ends_in_an_error(&self, function: Node<'w>, result: &Value<'w>) -> bool {
        let last = match function.all(Role::Type).count() {
            1 => result.clone(),
            _ => collections::get(result, &Data::Integer(-1).into()).unwrap_or_default(),
        };
        matches!(self.is_null(&last).data, Data::Boolean(false)) || is_error_value(self.link, &last)
    }

    /// Builds an object as its language does: first the initialisers of its fields, then its constructor.
    pub(in crate::evaluate) fn instantiate(
        &mut self,
        class: Node<'w>,
        constructor: Option<Node<'w>>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let class_value = Data::Class(class).into();
        // The constructor of an error only words it.
        if is_error_type(self.link, &class_value) {
            return Value::instance(class);
        }
        let given = if constructor.is_some() { Vec::new() } else { self.fields_from(class, None, &arguments) };
        if !self.is_built_as_written(class, constructor, given.len(), arguments.values().count()) {
            self.replay.assumptions += 1;
            self.note_effect();
            self.hand_over(arguments.values());
            return Value::instance(class);
        }
        let instance = self.fresh(Value::object(Nature::Instance, Some(class), given, arguments.open));
        self.initialise_fields(class, &instance);
        match constructor {
            Some(function) => {
                let this = Some(instance.clone());
                self.job.call(self, &Closure::unbound(function, this), arguments, node);
            }
            None => {
                let finisher = self.words.after_construction.filter(|name| self.find_member(&instance, name).is_some());
                finisher
                    .into_iter()
                    .for_each(|name| drop(self.call_method(&instance, name, Arguments::default(), node)));
            }
        }
        instance
    }

    /// Without a constructor, the call has `arguments` that set `fields`.
    pub(in crate::evaluate) fn is_built_as_written(
        &self,
        class: Node<'w>,
        constructor: Option<Node<'w>>,
        fields: usize,
        arguments: usize,
    ) -> bool {
        let classes = self.link.classes_of(class);
        let is_initialiser_block = |member: Node<'w>| member.is(Kind::Block) && !member.has(Flags::STATIC);
        if classes.iter().flat_map(|class| class.all(Role::Member)).any(is_initialiser_block) {
            return false;
        }
        let Some(constructor) = constructor else {
            // A library's base class may check or convert what it is given.
            let has_foreign_base = classes.len() < self.link.lineage(class).len();
            let is_plain = arguments == 0 || !has_foreign_base || class.child(Role::Parameter).is_some();
            return fields == arguments && is_plain;
        };
        let delegates = |node: Node<'w>| node.is(Kind::Super) || node.is(Kind::This) && node.role() == Role::Callee;
        // A base's constructor that is not called may run all the same.
        constructor.subtree().any(delegates)
            || classes.iter().filter(|class| !self.own_constructors(**class).is_empty()).count() == 1
    }

    fn initialise_fields(&mut self, class: Node<'w>, instance: &Value<'w>) {
        let is_field =
            |member: &Node<'w>| member.is(Kind::Assign) && !member.has(Flags::STATIC) && !member.has(Flags::ENUMERATOR);
        for owner in self.link.classes_of(class).into_iter().rev() {
            let data_fields = self.data_fields(owner);
            let fields = owner
                .all(Role::Member)
                .filter(|member| is_field(member) || member.is(Kind::Assign) && data_fields.contains(member));
            let scope =
                Closure { function: owner, frame: None, this: Some(instance.clone()), bound: Arguments::default() };
            self.run_with(&scope, Purpose::Plain, None, |machine| {
                fields.for_each(|field| machine.initialise_field(field, instance));
            });
        }
    }

    fn initialise_field(&mut self, field: Node<'w>, instance: &Value<'w>) {
        let Some(name) = field.name() else { return };
        // A subclass's initialiser replaces its base's, and an argument replaces both.
        let last = self.find_member(instance, name).and_then(Node::writer);
        if instance.field(name).is_some()
            || last.is_some_and(|last| last.is(Kind::Assign) && last.owner() != field.owner())
        {
            return;
        }
        let value = match field.child(Role::Value) {
            Some(_) => self.assigned_value(field),
            None => self.vocabulary.unset(self, Unset::Field(field)).unwrap_or_default(),
        };
        put(instance, Value::text(name), value);
    }

    /// A member that is not there. In a test that passes, one of null is only read through an optional chain.
    pub(in crate::evaluate) fn replay_member(&mut self, object: &Value<'w>, name: &str) -> Option<Value<'w>> {
        match &object.data {
            _ if !self.is_replaying() => None,
            Data::Null | Data::Missing => Some(Data::Missing.into()),
            Data::Object(instance) if instance.class.is_some() && !instance.open.get() => {
                self.vocabulary.unset(self, Unset::Member(name))
            }
            _ => None,
        }
    }

    /// What indexing gives, where `found` may say that the key is not there.
    pub(in crate::evaluate) fn replay_element(
        &mut self,
        map: &Value<'w>,
        found: Value<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        if !self.is_replaying() || !matches!(found.data, Data::Missing) || !node.is(Kind::Index) {
            return found;
        }
        self.vocabulary.unset(self, Unset::Element(map)).unwrap_or_else(|| self.missing_key())
    }

    /// What looking up a key gives that is known not to be there.
    pub(in crate::evaluate) fn missing_key(&mut self) -> Value<'w> {
        if self.is_probing() && self.semantics.lookups_raise {
            self.throw_error(Value::unknown());
        } else if self.is_replaying() && self.semantics.lookups_raise {
            self.raise();
        }
        Data::Missing.into()
    }

    /// The field that a write to `object.name` sets, where a method of that name only reads it.
    pub(in crate::evaluate) fn field_behind(&self, object: &Value<'w>, key: Value<'w>) -> Value<'w> {
        let reader = key.string().filter(|_| self.is_replaying() && self.semantics.calls_bare_names);
        let mut statements =
            reader.and_then(|name| self.find_member(object, name)).into_iter().flat_map(Node::statements);
        match (statements.next(), statements.next()) {
            (Some(field), None)
                if field.is(Kind::Member) && field.child(Role::Object).is_some_and(Node::is_receiver) =>
            {
                Value::text(field.text())
            }
            _ => key,
        }
    }
}

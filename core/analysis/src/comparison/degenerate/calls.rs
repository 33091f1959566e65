//! How the machine calls functions, builds objects and asks for fixtures.

use testaudit_ir::suite::{Context, Provider};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::machine::{Machine, TEST};
use super::value::{Object, Value};
use crate::comparison::{callee, state};

/// Library functions that leave zero as it is.
const ROUNDINGS: &[&str] =
    &["abs", "ceil", "float", "float64", "floor", "int", "int64", "round", "to_f", "to_i", "trunc"];
/// Methods that give an empty list of an empty one.
const VIEWS: &[&str] = &["filter", "map", "select", "stream"];
const APPENDS: &[&str] = &["add", "append", "push"];

/// A value, with its keyword if it has one.
type Argument<'w> = (Option<&'w str>, Value<'w>);

impl<'m, 'w> Machine<'m, 'w> {
    pub fn call(&mut self, call: Node<'w>) -> Option<Value<'w>> {
        let callee = call.child(Role::Callee)?;
        let definition = self.link.type_definition(callee);
        if call.tag() == "fields" {
            return self.build(call, definition.class());
        }
        let receiver = match callee.child(Role::Object).filter(|_| callee.is(Kind::Member)) {
            Some(object) => self.evaluate(object)?,
            None if callee.binding().is_none() => self.receiver,
            None => Value::Steady,
        };
        let arguments = self.arguments(call)?;
        if let Some(class) = definition.class() {
            return self.construct(class, call, arguments);
        }
        let local = callee.binding().and_then(|binding| self.variables.get(&binding));
        let local = local.and_then(|value| if let Value::Function(function) = value { Some(*function) } else { None });
        match self.method(receiver, callee).or(local).or(definition.function()) {
            Some(function) => self.enter(function, receiver, arguments),
            None => self.library_call(call, callee.is(Kind::Member).then_some(receiver), &arguments),
        }
    }

    fn arguments(&mut self, call: Node<'w>) -> Option<Vec<Argument<'w>>> {
        let parts = call.children().filter(|part| matches!(part.role(), Role::Argument | Role::Element | Role::Block));
        let argument = |part: Node<'w>| match part.kind() {
            Kind::Entry => Some((Some(part.name()?), self.evaluate(part.child(Role::Value)?)?)),
            _ => Some((None, self.evaluate(part)?)),
        };
        parts.map(argument).collect()
    }

    fn library_call(
        &mut self,
        call: Node<'w>,
        receiver: Option<Value<'w>>,
        arguments: &[Argument<'w>],
    ) -> Option<Value<'w>> {
        let name = call.child(Role::Callee)?.subtree().find_map(Node::name).unwrap_or_default().to_ascii_lowercase();
        let values: Vec<_> = arguments.iter().map(|(_, value)| *value).collect();
        let first =
            receiver.filter(|value| !matches!(value, Value::Steady)).or(values.first().copied()).unwrap_or_default();
        if let (Value::Object(list), true) = (first, receiver.is_some())
            && let Some(items) = self.objects[list].items.as_mut()
        {
            match name.as_str() {
                name if APPENDS.contains(&name) => return Some(Value::Steady).inspect(|_| items.extend(&values)),
                name if VIEWS.iter().any(|view| name.starts_with(view)) && items.is_empty() => return Some(first),
                "reduce" | "inject" | "sum" if items.is_empty() => {
                    return Some(values.iter().copied().find(|value| value.number().is_some()).unwrap_or(Value::ZERO));
                }
                _ => self.objects[list]
                    .items
                    .take()
                    .iter()
                    .flatten()
                    .all(|item| !self.holds_input(*item))
                    .then_some(())?,
            }
        }
        match (name.as_str(), &values[..]) {
            (name, _) if ROUNDINGS.contains(&name) && first.is_pinned_at_zero() => return Some(Value::ZERO),
            ("append", &[list, item]) if let Some(items) = self.items(list) => {
                return Some(self.list([items, vec![item]].concat()));
            }
            ("len", &[list]) if let Some(items) = self.items(list) => return Some(Value::constant(items.len() as f64)),
            ("sum", &[list]) if let Some(items) = self.items(list) => {
                return Some(items.into_iter().fold(Value::ZERO, |sum, item| sum.combine("+", item)));
            }
            (name, []) if name.ends_with("list") && receiver.is_none() => return Some(self.list(Vec::new())),
            ("max" | "min", &[left, right]) => return Some(left.combine(&name, right)),
            _ => {}
        }
        let mut varies = false;
        for value in values.into_iter().chain(receiver) {
            let value = if let Value::Function(callback) = value {
                self.enter(callback, self.receiver, Vec::new())?
            } else {
                value
            };
            varies |= self.holds_input(value);
        }
        // A call that is made for its effect may keep the input anywhere.
        (!varies || call.role() != Role::Statement).then_some(Value::unknown(varies))
    }

    /// A list, a record, or a struct with its fields set directly.
    pub fn build(&mut self, literal: Node<'w>, class: Option<Node<'w>>) -> Option<Value<'w>> {
        let arguments = self.arguments(literal)?;
        let items = literal.is(Kind::Collection).then(|| arguments.iter().map(|(_, value)| *value).collect());
        let is_list = items.is_some();
        let object = self.allocate(Object { class, items, is_zeroed: literal.tag() == "fields", ..Object::default() });
        if is_list { Some(object) } else { self.set_fields(object, class, arguments) }
    }

    fn set_fields(
        &mut self,
        object: Value<'w>,
        class: Option<Node<'w>>,
        arguments: Vec<Argument<'w>>,
    ) -> Option<Value<'w>> {
        let Value::Object(position) = object else { return None };
        let mut fields = class.into_iter().flat_map(|class| callee::fields(self.link, class)).filter_map(Node::name);
        for (keyword, value) in arguments {
            self.objects[position].fields.insert(keyword.or_else(|| fields.next())?, value);
        }
        Some(object)
    }

    fn construct(&mut self, class: Node<'w>, call: Node<'w>, arguments: Vec<Argument<'w>>) -> Option<Value<'w>> {
        let object = self.allocate(Object { class: Some(class), ..Object::default() });
        self.initialise_fields(class, object)?;
        match callee::constructor(self.link, class, call) {
            Some(constructor) => self.enter(constructor, object, arguments).map(|_| object),
            None => self.set_fields(object, Some(class), arguments),
        }
    }

    pub fn initialise_fields(&mut self, class: Node<'w>, object: Value<'w>) -> Option<()> {
        let Value::Object(position) = object else { return None };
        let outer = std::mem::replace(&mut self.receiver, object);
        for field in self.link.classes_of(class).into_iter().rev().flat_map(|class| callee::fields(self.link, class)) {
            let is_number = field.child(Role::Type).is_some_and(|stated| self.link.resolve(stated).class().is_none());
            let unset = if is_number && field.child(Role::Target).is_some_and(state::is_field) {
                Value::ZERO
            } else {
                Value::Steady
            };
            let value = field.child(Role::Value).map_or(Some(unset), |value| self.evaluate(value))?;
            self.objects[position].fields.extend(field.name().map(|name| (name, value)));
        }
        self.receiver = outer;
        Some(())
    }

    pub fn enter(
        &mut self,
        function: Node<'w>,
        receiver: Value<'w>,
        mut arguments: Vec<Argument<'w>>,
    ) -> Option<Value<'w>> {
        let outer = std::mem::replace(&mut self.receiver, receiver);
        for parameter in function.all(Role::Parameter) {
            let by_keyword =
                arguments.iter().position(|(keyword, _)| keyword.is_some() && *keyword == parameter.name());
            let given = by_keyword.or_else(|| arguments.iter().position(|(keyword, _)| keyword.is_none()));
            let value = match given {
                Some(position) => arguments.remove(position).1,
                None => parameter.child(Role::Value).map_or(Some(Value::Steady), |default| self.evaluate(default))?,
            };
            let Some(target) = parameter.child(Role::Target) else { continue };
            self.store(target, value)?;
            // A constructor's parameter with a modifier declares a field as well.
            if let (true, Value::Object(object)) =
                (function.has(Flags::CONSTRUCTOR) && parameter.child(Role::Extra).is_some(), receiver)
            {
                self.objects[object].fields.insert(target.text(), value);
            }
        }
        if arguments.iter().any(|(_, value)| self.holds_input(*value)) {
            return None;
        }
        let body = function.child(Role::Body)?;
        let last = self.evaluate(body)?;
        self.receiver = outer;
        Some(self.returned.take().unwrap_or(if function.has(Flags::RETURNS_LAST) || !body.is(Kind::Block) {
            last
        } else {
            Value::Steady
        }))
    }

    /// Runs a test, hook or fixture, with the fixtures that its parameters name.
    pub fn inject(&mut self, code: Node<'w>) -> Option<Value<'w>> {
        if !code.is(Kind::Function) {
            return self.evaluate(code);
        }
        let mut arguments = Vec::new();
        for name in code.all(Role::Parameter).filter_map(Node::name) {
            if let Some(provider) = self.provider(name).filter(|provider| provider.code != code) {
                arguments.push((Some(name), self.provide(provider)?));
            }
        }
        self.enter(code, TEST, arguments)
    }

    pub fn provider(&self, name: &str) -> Option<&'m Provider<'w>> {
        let mut providers = self
            .run
            .full_context()
            .filter_map(|context| if let Context::Provider(provider) = context { Some(provider) } else { None });
        providers.rfind(|provider| *provider.name == *name).filter(|_| matches!(self.receiver, Value::Object(0)))
    }

    pub fn provide(&mut self, provider: &Provider<'w>) -> Option<Value<'w>> {
        if let Some(known) = self.variables.get(&provider.code) {
            return Some(*known);
        }
        // A cycle meets this value and ends.
        self.variables.insert(provider.code, Value::Varying);
        let value = self.inject(provider.code)?;
        self.variables.insert(provider.code, value);
        Some(value)
    }

    pub fn has_member(&self, owner: Value<'w>, name: &str) -> bool {
        self.field(owner, name).is_some()
            || self.class_of(owner).is_some_and(|class| self.link.class_member(class, name).is_some())
    }

    pub fn method(&self, owner: Value<'w>, callee: Node<'w>) -> Option<Node<'w>> {
        let classes = self.link.classes_of(self.class_of(owner)?);
        classes
            .into_iter()
            .find_map(|class| callee::best_overload(self.link.own_members(class, callee.text()), callee.parent()?))
    }

    fn class_of(&self, value: Value<'w>) -> Option<Node<'w>> {
        if let Value::Object(object) = value { self.objects[object].class } else { None }
    }
}

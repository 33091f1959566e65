//! What is known of a production function's result without running it for the test.

use testaudit_ir::{Kind, Node, Role};

use super::failures::is_error_value;
use super::machine::Purpose;
use super::value::{Closure, Signal};
use super::{Arguments, Data, Machine, Nature, Observed, TypeKind, Value};

impl<'w> Machine<'_, 'w> {
    /// What is known of a production function's result: its class, or the functions that it holds.
    pub(super) fn result_of(&mut self, closure: &Closure<'w>) -> Value<'w> {
        let function = closure.function;
        let owner = self.link.frontend().owner(self.link, function);
        let template = self.results.get(&function.id()).cloned().unwrap_or_else(|| {
            let this = owner.map(|owner| super::contract::some_receiver(owner, function));
            let probe = Closure { function, frame: closure.frame, this, bound: Arguments::default() };
            let unknown = Arguments { open: true, ..Arguments::default() };
            let template = self.aside(&super::jobs::FindResult, |machine| machine.run(&probe, unknown, Purpose::Plain));
            self.results.insert(function.id(), template.clone());
            template
        });
        let receiver_class = closure
            .this
            .as_ref()
            .and_then(|this| if let Data::Class(class) = this.data { Some(class) } else { self.class_of(this) });
        let fresh = |template: Value<'w>| match &template.data {
            // A method that gives an object of its own class gives one of the receiver's.
            Data::Object(object) if object.class.is_some() && object.class == owner => {
                Value::instance(receiver_class.or(owner).unwrap_or(function))
            }
            Data::Object(object) if object.nature != Nature::Result => {
                let is_function = |(_, field): &&(Value<'w>, Value<'w>)| matches!(field.data, Data::Function(_));
                let functions = object.fields.borrow().iter().filter(is_function).cloned().collect();
                Value::object(Nature::Instance, object.class, functions, true)
            }
            Data::Function(_) => template,
            Data::Library(_) if matches!(Observed::of(&template), Observed::Opaque(_)) => {
                Value::object(Nature::Instance, None, Vec::new(), true)
            }
            _ => Value::object(Nature::Result, None, Vec::new(), true),
        };
        let part = |template: &Value<'w>| {
            let alternatives = template.data.alternatives().iter().map(|one| Value::from(one.clone()));
            let (errors, others): (Vec<_>, Vec<_>) = alternatives.partition(|one| is_error_value(self.link, one));
            let is_error_or_nothing = !errors.is_empty() && !others.is_empty() && others.iter().all(Value::is_null);
            if is_error_or_nothing { Value::unknown().as_error() } else { fresh(template.clone().without_null()) }
        };
        let parts: Vec<_> = if let Data::List(results) = &template.data {
            results.items.borrow().iter().map(part).collect()
        } else {
            Vec::new()
        };
        // Without declared types, an error among them shows that a list is several results.
        let are_several = function.all(Role::Type).count() > 1 || parts.iter().any(|part| part.signal == Signal::Error);
        if are_several && !parts.is_empty() { Value::list(parts) } else { part(&template) }
    }

    /// Gives a result its declared type; several results become a list.
    pub(super) fn typed_result(&mut self, function: Node<'w>, result: Value<'w>) -> Value<'w> {
        let types: Vec<_> = function.all(Role::Type).collect();
        if types.len() < 2 {
            return self.one_typed_result(result, types.first().copied());
        }
        let parts = self.elements(&result).unwrap_or_default();
        let part = |(position, declared): (usize, Node<'w>)| {
            let value = parts.get(position).cloned().unwrap_or_else(|| Value::derived([&result]));
            self.one_typed_result(value.traced_to(&result), Some(declared))
        };
        Value::list(types.into_iter().enumerate().map(part).collect()).traced_to(&result)
    }

    fn one_typed_result(&mut self, result: Value<'w>, mut declared: Option<Node<'w>>) -> Value<'w> {
        if declared.and_then(|declared| self.type_kind(declared)) == Some(TypeKind::Error) && self.is_running_test() {
            return Value::derived([&result]).as_error();
        }
        let is_awaited = |name: &str| self.words.awaited_types.contains(&name);
        if let Some(pending) = declared.filter(|node| {
            node.is(Kind::Index) && node.child(Role::Object).and_then(Node::name).is_some_and(is_awaited)
        }) {
            declared = pending.child(Role::Argument);
        }
        self.with_type(result, declared)
    }
}

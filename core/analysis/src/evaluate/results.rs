//! What is known of a production function's result without running it for the test.

use testaudit_ir::{Kind, Node, NodeId, Role};

use super::contract::some_receiver;
use super::failures::is_error_value;
use super::jobs::FindResult;
use super::machine::Purpose;
use super::symbolic::{Detacher, Symbolic};
use super::value::{Closure, Signal};
use super::{Arguments, Data, Machine, Nature, Observed, TypeKind, Value};

/// Found once for the whole workspace.
struct ResultShape(Option<Symbolic>);

impl<'w> Machine<'_, 'w> {
    /// What is known of a production function's result: its class, or the functions that it holds.
    pub(super) fn result_of(&mut self, closure: &Closure<'w>) -> Value<'w> {
        let function = closure.function;
        let shape = self.link.shared(function.id(), |link| ResultShape(Machine::new(link).find_result(function.id())));
        let result = shape.0.as_ref().map_or_else(unknown_result, |shape| shape.attach(self.link));
        let owner = self.link.frontend().owner(self.link, function);
        let class_of_receiver =
            |this: &Value<'w>| if let Data::Class(class) = this.data { Some(class) } else { self.class_of(this) };
        let Some(receiver) = closure.this.as_ref().and_then(class_of_receiver).or(owner) else { return result };
        // A method that gives an object of its own class gives one of the receiver's.
        let inherited = |part: Value<'w>| match &part.data {
            Data::Object(object) if object.class.is_some() && object.class == owner => Value::instance(receiver),
            _ => part,
        };
        match &result.data {
            Data::List(parts) => Value::list(parts.items.take().into_iter().map(inherited).collect()),
            _ => inherited(result),
        }
    }

    fn find_result(&mut self, function: NodeId) -> Option<Symbolic> {
        let function = self.link.node(function)?;
        let this = self.link.frontend().owner(self.link, function).map(|owner| some_receiver(owner, function));
        let unknown = Arguments { open: true, ..Arguments::default() };
        let found =
            self.aside(&FindResult, |machine| machine.run(&Closure::unbound(function, this), unknown, Purpose::Plain));
        let parts: Vec<_> = match &found.data {
            Data::List(results) => results.items.borrow().iter().map(|part| self.shape_of(part)).collect(),
            _ => Vec::new(),
        };
        // Without declared types, an error among them shows that a list is several results.
        let are_several = function.all(Role::Type).count() > 1 || parts.iter().any(|part| part.signal == Signal::Error);
        Detacher::unbounded().value(&if are_several && !parts.is_empty() {
            Value::list(parts)
        } else {
            self.shape_of(&found)
        })
    }

    /// What holds of a result whatever the arguments were.
    fn shape_of(&self, found: &Value<'w>) -> Value<'w> {
        let alternatives = found.data.alternatives().iter().map(|one| Value::from(one.clone()));
        let (errors, others): (Vec<_>, Vec<_>) = alternatives.partition(|one| is_error_value(self.link, one));
        if !errors.is_empty() && !others.is_empty() && others.iter().all(Value::is_null) {
            return Value::unknown().as_error();
        }
        let found = found.clone().without_null();
        match &found.data {
            Data::Object(object) if object.nature != Nature::Result => {
                let functions =
                    found.fields().into_iter().filter_map(|(name, field)| Some((Value::text(&name), unbound(&field)?)));
                Value::object(Nature::Instance, object.class, functions.collect(), true)
            }
            Data::Library(_) if matches!(Observed::of(&found), Observed::Opaque(_)) => {
                Value::object(Nature::Instance, None, Vec::new(), true)
            }
            _ => unbound(&found).unwrap_or_else(unknown_result),
        }
    }

    /// Gives a result its declared type; several results become a list.
    pub(super) fn typed_result(&mut self, function: Node<'w>, result: Value<'w>) -> Value<'w> {
        let types: Vec<_> = function.all(Role::Type).collect();
        if self.is_running_test() && self.vocabulary.holds_exit_code(self.link, function) {
            return Value::derived([&result]).as_exit_code();
        }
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

fn unknown_result<'w>() -> Value<'w> {
    Value::object(Nature::Result, None, Vec::new(), true)
}

/// A function without the variables that it captured in one run.
fn unbound<'w>(value: &Value<'w>) -> Option<Value<'w>> {
    let Data::Function(closure) = &value.data else { return None };
    Some(Data::Function(Closure::unbound(closure.function, None).into()).into())
}

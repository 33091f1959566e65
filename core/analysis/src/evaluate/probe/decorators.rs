//! Decorators in a probe. The repository's own are run, and a library's may keep the function.

use std::rc::Rc;

use testaudit_ir::{Flags, Node, Role};

use super::Event;
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Data, Machine, Value};
use crate::language::Dispatch;

impl<'w> Machine<'_, 'w> {
    /// The decorators that may wrap a function, innermost first, each with whether the repository defines it.
    pub(crate) fn decorators(&self, function: Node<'w>) -> impl Iterator<Item = (Node<'w>, bool)> + use<'w> {
        let dispatch = self.vocabulary.dispatch_rules();
        let wraps = |written: Node<'w>| {
            let definition = self.link.follow(written.child(Role::Callee).unwrap_or(written));
            let is_passive =
                definition.external_path().is_some_and(|it| Dispatch::lists(dispatch.passive_annotations, it));
            let is_accessor = function.has(Flags::GETTER) || written.text() == "setter";
            (!is_passive && !is_accessor && !dispatch.nominal_types).then(|| (written, definition.function().is_some()))
        };
        let written = function.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value));
        written.filter_map(wraps).collect::<Vec<_>>().into_iter().rev()
    }

    /// For a function that the repository's own decorators wrap, what its name stands for.
    pub(in crate::evaluate) fn wrapper_of(&mut self, closure: &Rc<Closure<'w>>) -> Option<Value<'w>> {
        let function = closure.function;
        function.child(Role::Annotation)?;
        let is_undecorated = self.probe.code.undecorated.contains_key(&Rc::as_ptr(closure).addr());
        if is_undecorated || closure.frame.is_some() || !self.shape_of_function(function).has_own_decorator {
            return None;
        }
        if !self.probe.code.decorated.contains_key(&function.id()) {
            let decorated = self.lastingly(|machine| machine.decorate(Closure::unbound(function, None)));
            self.probe.code.decorated.insert(function.id(), decorated);
        }
        self.probe.code.decorated.get(&function.id()).cloned()
    }

    /// Calls the wrapper of a decorated function or method.
    pub(in crate::evaluate) fn call_wrapper(
        &mut self,
        wrapper: &Value<'w>,
        closure: &Closure<'w>,
        mut arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let receiver = closure.this.clone().filter(|_| closure.function.child(Role::Receiver).is_some());
        let is_explicit =
            |this: &Value<'w>| !matches!(this.data, Data::Class(_)) || closure.function.has(Flags::STATIC);
        arguments.positional.splice(0..0, receiver.filter(is_explicit));
        if !matches!(wrapper.data, Data::Function(_) | Data::Object(_)) {
            self.note(Event::Escapes(closure.function));
        }
        self.call(wrapper, arguments, node)
    }

    fn decorate(&mut self, closure: Closure<'w>) -> Value<'w> {
        let (decorators, closure) = (self.decorators(closure.function), Rc::new(closure));
        self.probe.code.undecorated.insert(Rc::as_ptr(&closure).addr(), Rc::clone(&closure));
        decorators.fold(Data::Function(closure).into(), |inner, (written, _)| {
            let decorator = self.evaluate(written);
            let is_own = matches!(decorator.data, Data::Function(_) | Data::Object(_) | Data::Class(_));
            if !is_own && !crate::calls::tools::offers_a_tool(self.link, written) {
                self.lend([&inner]);
            }
            if is_own { self.call(&decorator, Arguments::of([inner]), written) } else { inner }
        })
    }

    /// A statement that defines a function or class. Its decorators run now.
    pub(super) fn define_locally(&mut self, definition: Node<'w>) -> Value<'w> {
        let mut value = self.by_kind(definition);
        match &value.data {
            Data::Function(closure) if self.decorators(definition).next().is_some() => {
                value = self.decorate(Closure { frame: closure.frame, ..Closure::unbound(definition, None) });
            }
            Data::Class(class) if class.child(Role::Annotation).is_some() => self.note(Event::Escapes(*class)),
            _ => {}
        }
        // Several definitions of one name may stand in the sides of a branch.
        definition.child(Role::Name).into_iter().for_each(|name| self.assign(name, value.clone()));
        Value::unknown()
    }
}

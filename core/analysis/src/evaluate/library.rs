//! Calls that the repository does not define: the frontend's hooks, then its tables, then a chain.

use std::rc::Rc;

use testaudit_ir::limits::{MAX_LIBRARY_PATH, MAX_ORIGINS};
use testaudit_ir::{Kind, Node, Role};

use super::machine::Flow;
use super::value::{Closure, Signal};
use super::{Arguments, Builtin, Data, Library, LibraryCall, Machine, Nature, Value, collections};

/// The path of a value that [`Builtin::NewError`] made.
pub(super) const MADE_ERROR: &str = "Error()";

impl<'w> Machine<'_, 'w> {
    pub(super) fn library_value(&mut self, path: Rc<str>, parent: Option<Value<'w>>, node: Node<'w>) -> Value<'w> {
        self.vocabulary
            .constant(&path)
            .unwrap_or_else(|| Data::Library(Rc::new(Library { path, parent, arguments: None, node })).into())
    }

    pub(super) fn call_library(
        &mut self,
        callee: &Value<'w>,
        library: &Library<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let call = LibraryCall {
            path: &library.path,
            name: library.name(),
            receiver: library.parent.as_ref(),
            arguments: &arguments,
            node,
        };
        if let Some(value) = self.modelled(&call) {
            return value;
        }
        match self.vocabulary.function(&library.path) {
            Some(builtin) => self.builtin(builtin, None, &arguments, node),
            None => self.chained(callee, &library.path, arguments, node),
        }
    }

    pub(super) fn call_library_method(
        &mut self,
        receiver: &Value<'w>,
        name: &str,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let path = receiver.library().map(|library| [&library.path, ".", name].concat()).unwrap_or_default();
        let call = LibraryCall { path: &path, name, receiver: Some(receiver), arguments: &arguments, node };
        if let Some(value) = self.modelled(&call) {
            return value;
        }
        if let Some(builtin) =
            Some(&path).filter(|path| !path.is_empty()).and_then(|path| self.vocabulary.function(path))
        {
            return self.builtin(builtin, None, &arguments, node);
        }
        let builtin = self.vocabulary.method(name);
        let is_plain_read = arguments.values().next().is_none() && self.semantics.calls_read_fields;
        match (&receiver.data, builtin) {
            (Data::Library(library), _) if builtin.is_none() || library.arguments.is_none() && !is_plain_read => {
                let method = self.library_value(path.as_str().into(), Some(receiver.clone()), node);
                let method = self.read_from(receiver, name, method);
                self.chained(&method, &path, arguments, node)
            }
            (Data::Object(object), _) if object.nature == Nature::Opaque => {
                self.run_callbacks(&arguments, receiver, node);
                self.read_from(receiver, name, Value::derived(arguments.values()))
            }
            (_, Some(builtin)) => {
                // An object of unknown type may have a method of the same name in the repository.
                let may_be_ours = matches!(&receiver.data, Data::Object(object) if object.nature != Nature::Record);
                let named = (may_be_ours && self.is_running_test())
                    .then(|| self.call_named(receiver, name, &without_functions(&arguments), node));
                let value = self.builtin(builtin, Some(receiver), &arguments, node);
                self.read_from(receiver, name, value).traced_to(&named.unwrap_or_default())
            }
            (Data::Input(_), None) if is_plain_read && self.is_accessor(receiver, name) => {
                self.input_field(receiver, name)
            }
            (Data::List(_) | Data::Text(_) | Data::Integer(_) | Data::Float(_), None) => {
                self.call_unknown(receiver, arguments, node)
            }
            (_, None) => {
                if node.role() == Role::Statement {
                    collections::mark_open(receiver);
                }
                self.call_named(receiver, name, &arguments, node)
            }
        }
    }

    fn modelled(&mut self, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        if self.is_replaying() { self.replay_library(call) } else { self.vocabulary.call(self, call) }
    }

    fn is_accessor(&self, input: &Value<'w>, name: &str) -> bool {
        self.class_of(input).is_some_and(|class| self.data_fields(class).iter().any(|field| field.name() == Some(name)))
    }

    /// A free name that nothing defines, as a method that a framework supplies.
    pub(super) fn call_unresolved(&mut self, node: Node<'w>, arguments: Arguments<'w>) -> Value<'w> {
        let name = node.name().unwrap_or_default();
        let callee = self.library_value(name.into(), None, node);
        self.call(&callee, arguments, node)
    }

    /// The result of a library call that nothing models.
    fn chained(&mut self, callee: &Value<'w>, path: &str, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let unknown = self.call_unknown(callee, arguments.clone(), node);
        let is_error = self.words.is_error_type(path.rsplit('.').next().unwrap_or_default());
        if unknown.depends_on_input() && !is_error {
            return unknown;
        }
        let path = if path.len() > MAX_LIBRARY_PATH { path.into() } else { [path, "()"].concat().into() };
        let library = Library { path, parent: Some(callee.clone()), arguments: Some(arguments), node };
        Value { data: Data::Library(Rc::new(library)), ..unknown }
    }

    /// Something computed from the callee and its arguments; functions among them run once.
    pub(super) fn call_unknown(&mut self, callee: &Value<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let mut result = Value::derived(arguments.values().chain([callee]));
        for value in arguments.values().chain([callee]) {
            result.origins.add(&self.origins_of(value));
            if let Data::Object(object) = &value.data {
                object
                    .fields
                    .borrow()
                    .iter()
                    .take(MAX_ORIGINS)
                    .for_each(|(_, field)| result.origins.add(&field.origins));
            }
        }
        if result.signal == Signal::Error {
            arguments.values().for_each(|argument| self.note_clue(argument));
        }
        if callee.signal != Signal::None {
            result.signal = callee.signal;
        } else if result.signal == Signal::Error && passes_nothing(node, &arguments) {
            // Comparing an error with nothing asks for its absence.
            result.signal = Signal::Failed(false);
        }
        self.job.call_unread(self, callee, &arguments, node);
        if node.role() == Role::Statement && !self.is_probing() {
            // A call made for its effect may fill what it is given.
            arguments.values().filter(|value| matches!(value.data, Data::List(_))).for_each(collections::mark_open);
        }
        let called_back = self.run_callbacks(&arguments, &result, node);
        result.traced_to(&called_back)
    }

    /// Applies a builtin; a receiver is its first operand.
    pub fn builtin(
        &mut self,
        builtin: Builtin,
        receiver: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let operands: Vec<_> = receiver.into_iter().chain(&arguments.positional).cloned().collect();
        let known = (self.replay_builtin(builtin, &operands, arguments, node))
            .or_else(|| self.test_builtin(builtin, &operands))
            .or_else(|| self.text_builtin(builtin, &operands))
            .or_else(|| self.is_probing().then(|| self.sequence_builtin(builtin, &operands)).flatten())
            .or_else(|| self.collection_builtin(builtin, &operands, arguments, node))
            .or_else(|| self.call_builtin(builtin, &operands, arguments, node))
            .or_else(|| self.error_builtin(builtin, &operands, arguments, node));
        known.unwrap_or_else(|| {
            if self.is_probing() {
                self.pass_to_builtin(builtin, &operands);
            }
            let unknown = Value::derived(operands.iter().chain(arguments.values()));
            let called_back = self.run_callbacks(arguments, &unknown, node);
            unknown.traced_to(&called_back)
        })
    }

    fn test_builtin(&mut self, builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let (first, zero) = (operands.first()?, Value::from(Data::Integer(0)));
        Some(match builtin {
            Builtin::Length if self.is_probing() && first.string().is_some_and(|text| !text.is_ascii()) => {
                Value::unknown()
            }
            Builtin::Length => collections::length_of(first),
            Builtin::IsEmpty => self.equality(&collections::length_of(first), &zero),
            Builtin::IsNull => self.is_null(first),
            Builtin::IsBlank => {
                Self::combination(false, &self.is_null(first), &self.test_builtin(Builtin::IsEmpty, operands)?)
            }
            Builtin::IsNotEmpty => Self::negation(&self.test_builtin(Builtin::IsEmpty, operands)?),
            Builtin::IsNotNull => Self::negation(&self.is_null(first)),
            Builtin::IsNotBlank => Self::negation(&self.test_builtin(Builtin::IsBlank, operands)?),
            Builtin::IsPositive => self.ordering(">", first, &zero),
            Builtin::IsNegative => self.ordering("<", first, &zero),
            Builtin::IsZero => self.equality(first, &zero),
            Builtin::IsNotANumber => {
                super::comparisons::decided(first.number().map(f64::is_nan), &[first], self.not_a_number_signal())
            }
            Builtin::HasType => {
                super::comparisons::decided(self.has_any_type(first, &operands[1..]), &[first], Signal::None)
            }
            Builtin::Equals => self.equality(first, operands.get(1)?),
            Builtin::Between => Self::combination(
                true,
                &self.ordering(">=", first, operands.get(1)?),
                &self.ordering("<=", first, operands.get(2)?),
            ),
            Builtin::Contains => self.membership(first, operands.get(1)?),
            Builtin::IsIn => self.membership(operands.get(1)?, first),
            _ => return None,
        })
    }

    fn not_a_number_signal(&self) -> Signal {
        if self.is_running_test() { Signal::Failed(true) } else { Signal::None }
    }

    fn call_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let after = |skipped: usize| Arguments {
            positional: operands.get(skipped..).unwrap_or_default().to_vec(),
            ..arguments.clone()
        };
        Some(match builtin {
            Builtin::Same => operands.first()?.clone(),
            Builtin::Last => operands.last()?.clone(),
            Builtin::Unknown | Builtin::Ignored => Value::unknown(),
            Builtin::Opaque => Value::opaque(),
            Builtin::Invoke => self.call(operands.first()?, after(1), node),
            Builtin::Partial => {
                let Data::Function(closure) = &operands.first()?.data else { return operands.first().cloned() };
                let bound = Closure {
                    function: closure.function,
                    frame: closure.frame,
                    this: closure.this.clone(),
                    bound: after(1),
                };
                Data::Function(Rc::new(bound)).into()
            }
            Builtin::Tap => {
                let function = arguments.block.as_ref().or(operands.get(1))?;
                self.call(function, Arguments::of([operands.first()?.clone()]), node);
                operands.first()?.clone()
            }
            Builtin::MemberNamed => self.member_named(operands.first()?, operands.get(1)?, node),
            Builtin::Send => match operands.get(1)?.string() {
                Some(name) => self.call_method(&operands[0], name, after(2), node),
                None => self.call_any_member(&operands[0], after(2), node),
            },
            _ => return None,
        })
    }

    fn error_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        match builtin {
            Builtin::Caught => {
                let function =
                    operands.iter().chain(&arguments.block).find(|value| matches!(value.data, Data::Function(_)));
                let first_call = if function.is_some() { self.calls.len() } else { 0 };
                function.into_iter().for_each(|function| drop(self.call(function, Arguments::default(), node)));
                return Some(self.caught_since(first_call, usize::MAX));
            }
            Builtin::NewError => {
                let library =
                    Library { path: MADE_ERROR.into(), parent: None, arguments: Some(arguments.clone()), node };
                return Some(Value::from(Data::Library(Rc::new(library))).traced_to(&Value::derived(operands)));
            }
            Builtin::Require => self.require(&self.truth(operands.first()?), node),
            Builtin::RequireNotNull | Builtin::RequireNotBlank => {
                let test = if builtin == Builtin::RequireNotNull { Builtin::IsNotNull } else { Builtin::IsNotBlank };
                let truth = self.test_builtin(test, operands)?;
                self.require(&truth, node);
                return operands.first().cloned();
            }
            Builtin::Reject => self.reject(node),
            Builtin::Exit if self.is_reading_contract() => {
                let succeeds = operands.first().is_some_and(|code| code.integer() == Some(0));
                if !succeeds {
                    self.reject(node);
                }
                self.flow = if succeeds { Flow::Return } else { Flow::Throw };
            }
            _ => return None,
        }
        Some(Value::unknown())
    }
}

fn without_functions<'w>(arguments: &Arguments<'w>) -> Arguments<'w> {
    let plain = |value: &Value<'w>| {
        if matches!(value.data, Data::Function(_) | Data::Object(_)) { Value::unknown() } else { value.clone() }
    };
    Arguments::of(arguments.positional.iter().map(plain))
}

/// Whether a null is among the arguments. The address of an empty variable is none.
fn passes_nothing(call: Node<'_>, arguments: &Arguments<'_>) -> bool {
    call.positional().zip(&arguments.positional).any(|(written, value)| value.is_null() && !written.is(Kind::Operator))
}

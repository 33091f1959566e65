//! Library calls in a replay: those that a table describes are computed, and any other may do anything.

use testaudit_ir::{Kind, Node, Role};

use super::control::is_only_described;
use crate::evaluate::aggregates::is_applicable;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Nature, Value};

type TypeTest = fn(&Value<'_>) -> Option<bool>;
type Rows = &'static [(&'static [&'static str], Builtin)];

/// What a language's own library computes, beyond the tables that every job uses. A method is looked up by what its
/// receiver is known to be, so the same name may mean something else on any other object.
pub struct Computations {
    /// By their path.
    pub functions: Rows,
    pub number_methods: Rows,
    pub text_methods: Rows,
    pub list_methods: Rows,
    pub map_methods: Rows,
    /// Methods without arguments that take or release a lock, whatever their receiver.
    pub locks: &'static [&'static str],
    /// The operators, and the tags of statements, that remove an element, each with what it does.
    pub removals: Rows,
    /// What `typeof` gives for a value, if that is known.
    pub type_name: fn(&Value<'_>) -> Option<&'static str>,
    /// The built-in types by their path, each with whether a constant, list or record is of it, if that is known.
    pub types: &'static [(&'static [&'static str], TypeTest)],
    /// Methods and functions that only log or measure, by their own name. They throw nothing and change nothing.
    pub harmless: &'static [&'static str],
}

impl Computations {
    pub const NONE: Computations = Computations {
        functions: &[],
        number_methods: &[],
        text_methods: &[],
        list_methods: &[],
        map_methods: &[],
        locks: &[],
        removals: &[],
        type_name: |_| None,
        types: &[],
        harmless: &[],
    };

    pub(in crate::evaluate) fn function(&self, path: &str) -> Option<Builtin> {
        row_of(self.functions, path)
    }

    pub(in crate::evaluate) fn is_harmless(&self, call: Node<'_>) -> bool {
        call.name().is_some_and(|name| self.harmless.contains(&name))
    }
}

/// Something that is read although nothing was written to it.
#[derive(Clone, Copy)]
pub enum Unset<'a, 'w> {
    /// A field that is declared with no value (the `Assign`), in an object that was just made.
    Field(Node<'w>),
    /// A member of this name that an object's class does not declare.
    Member(&'a str),
    /// An element of this map.
    Element(&'a Value<'w>),
    /// The result of this method of a mock.
    Answer(Node<'w>),
}

impl<'w> Machine<'_, 'w> {
    /// The result of a library call that is understood. Any other goes on to [`Self::replay_unknown_call`].
    pub(in crate::evaluate) fn replay_library(&mut self, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        if self.flow == Flow::Throw {
            return Some(Value::unknown());
        }
        let computations = self.vocabulary.computations();
        if computations.locks.contains(&call.name) && call.argument(0).is_none() {
            return Some(Value::unknown());
        }
        let receiver = call.receiver.filter(|_| call.path.is_empty());
        let is_skipped = call.node.child(Role::Callee).is_some_and(|callee| !callee.tag().is_empty());
        if let Some(null) = receiver.filter(|receiver| receiver.is_null() && is_skipped) {
            return Some(null.clone());
        }
        let (rows, name) =
            receiver.map_or((computations.functions, call.path), |it| (methods_of(it, computations), call.name));
        let listed = row_of(rows, name);
        if let Some(modelled) = listed.is_none().then(|| self.vocabulary.standard_call(self, call)).flatten() {
            return Some(modelled);
        }
        let builtin = listed.or_else(|| match receiver {
            Some(receiver) => self.vocabulary.method(call.name).filter(|builtin| applies_to(*builtin, receiver)),
            None => self.vocabulary.function(call.path),
        });
        match builtin {
            Some(builtin) => Some(self.builtin(builtin, receiver, call.arguments, call.node)),
            // A library's own names and errors go on as they are, so that they are still recognised.
            None if call
                .receiver
                .is_none_or(|receiver| receiver.library().is_some_and(|it| it.arguments.is_none())) =>
            {
                None
            }
            None => Some(self.call_unknown(call.receiver?, call.arguments.clone(), call.node)),
        }
    }

    /// What a builtin gives in a replay, where that differs from its usual result.
    pub(in crate::evaluate) fn replay_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        use Builtin::*;
        let first = operands.first();
        match builtin {
            _ if self.is_probing() => return self.probe_builtin(builtin, operands, arguments, node),
            _ if !self.is_replaying() => return None,
            IsNull | IsNotNull if self.is_replayed_input(first?) => {
                return Some(Data::Boolean(builtin == IsNotNull).into());
            }
            Require => self.pass_guard(&self.truth(first?)),
            RequireNotNull | RequireNotBlank => {
                let test = if builtin == RequireNotNull { IsNotNull } else { IsNotBlank };
                let truth = self.builtin(test, first, &Arguments::default(), node);
                self.pass_guard(&truth);
                return first.cloned();
            }
            Map if operands.get(1).is_some_and(|it| is_applicable(it) && !matches!(it.data, Data::Function(_))) => {
                let results = self.mapped(first?, operands.get(1), node)?.into_iter().map(|(_, result)| result);
                return Some(self.fresh(Value::list(results.collect())));
            }
            ListOf | ListFrom | RecordOf | RecordFrom => {
                let made = self.collection_builtin(builtin, operands, arguments, node)?;
                return Some(self.fresh(made));
            }
            // These either change their first operand in a known way, or in any way.
            Prepend | Splice | Reverse | Include | Remove | Discard | Clear | TakeFirst | TakeLast | PutOrCombine
            | Changes => {
                let known = self.aggregate_builtin(builtin, operands, arguments, node);
                return known.or_else(|| Some(self.call_unknown(first?, arguments.clone(), node)));
            }
            // A mocking library may replace the members of what it is given.
            Opaque => {
                self.hand_over(operands.iter().chain(arguments.values()));
                return None;
            }
            Send if operands.get(1)?.string().is_some() => return None,
            Send | Caught | Reject | Exit => self.lose_track(),
            _ => return None,
        }
        Some(Value::unknown())
    }

    /// The builtin that an operator or statement applies to one element, and that element.
    pub(in crate::evaluate) fn removal_in(&self, node: Node<'w>) -> Option<(Builtin, Node<'w>)> {
        let word = if node.is(Kind::Operator) { node.text() } else { node.tag() };
        let builtin = row_of(self.vocabulary.computations().removals, word)?;
        let mut parts = node.children().filter(|part| !part.is(Kind::Token));
        let element =
            parts.next().filter(|part| part.is(Kind::Index) && part.tag().is_empty() && parts.next().is_none())?;
        Some((builtin, element))
    }

    pub(in crate::evaluate) fn remove_element(&mut self, builtin: Builtin, element: Node<'w>) -> Value<'w> {
        let (collection, key) =
            (self.evaluate_child(element, Role::Object), self.evaluate_child(element, Role::Argument));
        self.builtin(builtin, Some(&collection), &Arguments::of([key]), element)
    }

    pub(in crate::evaluate) fn type_name(&mut self, operator: Node<'w>) -> Value<'w> {
        let operand = self.evaluate_child(operator, Role::Operand);
        (self.vocabulary.computations().type_name)(&operand).map_or_else(|| Value::derived([&operand]), Value::text)
    }

    /// Notes a call that is out of sight. `callee` is its receiver, where it has one.
    pub(in crate::evaluate) fn replay_unknown_call(
        &mut self,
        callee: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) {
        let library = callee.library().filter(|library| library.arguments.is_none());
        if self.flow == Flow::Throw || library.is_some_and(|it| self.words.is_error_type(it.name())) {
            return;
        }
        self.replay.assumptions += 1;
        let only_computes = match &callee.data {
            Data::Integer(_) | Data::Float(_) | Data::Text(_) | Data::Symbol(_) => node.role() != Role::Statement,
            _ => library.is_some() && is_only_described(node),
        };
        // What the test does with the error is no part of the call that was rejected.
        let examines_the_error = self.step_is_rejected() && self.is_test_code(node);
        if !only_computes && !examines_the_error {
            self.note_effect();
        }
        // A bare name may be a method that the object has from a library.
        let is_bare = node.receiver().is_none() && self.semantics.calls_bare_names && !self.is_test_code(node);
        let this = is_bare.then(|| self.this());
        if !(only_computes && node.enclosing(Kind::Throw).is_some()) {
            self.hand_over(arguments.values().chain([callee]).chain(&this));
        }
    }
}

fn row_of(rows: Rows, name: &str) -> Option<Builtin> {
    rows.iter().find(|(names, _)| names.contains(&name)).map(|(_, builtin)| *builtin)
}

fn methods_of(receiver: &Value<'_>, computations: &Computations) -> Rows {
    match &receiver.data {
        Data::Text(_) => computations.text_methods,
        Data::List(_) | Data::Range(_) => computations.list_methods,
        Data::Object(map) if map.nature == Nature::Record && map.class.is_none() => computations.map_methods,
        _ if receiver.number().is_some() || receiver.depends_on_input() => computations.number_methods,
        _ => &[],
    }
}

/// Whether a method's name is enough to say what it does with this receiver.
fn applies_to(builtin: Builtin, receiver: &Value<'_>) -> bool {
    let is_of_every_object = is_of_every_object(builtin);
    match &receiver.data {
        Data::Object(object) => object.nature == Nature::Record && object.class.is_none() || is_of_every_object,
        Data::Class(_) => is_of_every_object,
        _ => receiver.is_known() || receiver.depends_on_input() || is_of_every_object,
    }
}

pub(in crate::evaluate) fn is_of_every_object(builtin: Builtin) -> bool {
    matches!(builtin, Builtin::Same | Builtin::IsNull | Builtin::Tap | Builtin::Send)
}

//! What a frontend tells the evaluator about its language's libraries.

use testaudit_ir::Node;
use testaudit_ir::link::Link;

use super::{Arguments, Builtin, Computations, Endpoint, Machine, Mocking, Unset, Value};
use crate::language::{Language, Undescribed};

/// A call that the repository does not define: a library's function, or a method on any value.
pub struct LibraryCall<'a, 'w> {
    /// The callee's [`super::Library::path`]; empty for a method on something else than a library.
    pub path: &'a str,
    /// The function's or method's own name.
    pub name: &'a str,
    pub receiver: Option<&'a Value<'w>>,
    pub arguments: &'a Arguments<'w>,
    pub node: Node<'w>,
}

impl<'w> LibraryCall<'_, 'w> {
    pub fn argument(&self, position: usize) -> Option<&Value<'w>> {
        self.arguments.positional.get(position)
    }
}

/// Every method has a default, and each hook's `None` leaves the matter to the evaluator.
#[allow(unused_variables)]
pub trait Vocabulary: Language {
    /// What a library function does, by its path (`len`, `java.util.List.of`), or a method of any
    /// value, by its name (`repeat`). A method's receiver is its first operand.
    fn function(&self, path: &str) -> Option<Builtin> {
        None
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        None
    }

    /// A member that is read without a call, such as `length`.
    fn property(&self, name: &str) -> Option<Builtin> {
        None
    }

    /// The value of a library's constant, by its path: `time.Minute`, `java.lang.Integer.MAX_VALUE`.
    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        None
    }

    /// Models a call that the tables cannot: a request, a response, a schema's `parse`. It is asked
    /// first. Without an answer, a call on a library gives a longer [`super::Library`] chain, and
    /// the functions among its arguments run once with unknown values.
    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        None
    }

    /// What the language's own library computes, for a replay.
    fn computations(&self) -> &'static Computations {
        &Computations::NONE
    }

    /// The part of [`Self::call`] that models the language's own library. A replay trusts no other.
    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        None
    }

    fn mocking(&self) -> &'static Mocking {
        &Mocking::NONE
    }

    /// In a probe, models a node of test code that makes a mock, tells one what to answer, or replaces something. It is
    /// asked before any part of the node is evaluated.
    fn mock<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        None
    }

    /// In a probe, makes the replacements that the decorators of a test, hook or fixture ask for. It gives the values
    /// that they pass to its first parameters.
    fn patch<'w>(&self, machine: &mut Machine<'_, 'w>, function: Node<'w>) -> Vec<Value<'w>> {
        Vec::new()
    }

    /// In a probe, the function that serves a request with these values, and its arguments. Without an answer, the
    /// endpoint's code counts as run with unknown values.
    fn handler_for<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        endpoint: &Endpoint,
        values: &Value<'w>,
    ) -> Option<(Value<'w>, Arguments<'w>)> {
        None
    }

    /// What a replay reads where nothing was written.
    fn unset<'w>(&self, machine: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
        None
    }

    /// Models a test's call of a production function that only hands a request to the project's
    /// routes, or a command line to its commands. With an answer, the function itself is not recorded as called.
    fn dispatch<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<Value<'w>> {
        None
    }

    /// Models the construction of an object whose constraints a library checks apart from it, as with a form or a schema.
    /// With an answer, the construction is not recorded as a call.
    fn construct<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        instance: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        None
    }

    /// For a test's call of a handler itself, the position of its endpoint and the record of request values that the
    /// arguments stand for. The call counts for that endpoint, though the framework validates nothing.
    fn as_request<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<(usize, Value<'w>)> {
        None
    }

    /// Whether a function has the parameters of a route's handler. Its inputs are then the values of the request, which
    /// [`Self::enter`] declares, and [`Self::dispatch`] gives by [`Machine::request_handled_by`].
    fn is_handler<'w>(&self, link: &Link<'w>, function: Node<'w>) -> bool {
        false
    }

    /// Models a member of a library, an input or a production result, such as `request.body`.
    fn member<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        object: &Value<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        None
    }

    /// The value of a variable or field that is declared with none (the `Assign`), such as a mock
    /// that the framework injects. By default a scalar has its zero value and a struct is empty.
    fn uninitialized<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
        None
    }

    /// Every value of a type that lists them. Core itself reads classes with `ENUMERATOR` members,
    /// unions of literals, and aliases of these.
    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, written_type: Node<'w>) -> Option<Vec<Value<'w>>> {
        None
    }

    /// Declares, by [`Machine::constrain`], what the annotations, type or default of a `Parameter`
    /// or field `Assign` demand of `input`. It is asked for each parameter of an entry point, and
    /// for each field under [`Machine::constrain_fields`].
    fn constrain_declaration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {}

    /// Declares what a class demands of the fields of `input` beyond their own declarations, as
    /// with validations listed in its body.
    fn constrain_class<'w>(&self, machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {}

    /// Whether constructing this class validates its fields.
    fn validates_when_constructed<'w>(&self, link: &Link<'w>, class: Node<'w>) -> bool {
        false
    }

    /// For an assertion that checks the answer of its subject's own method (`be_empty` asks
    /// `empty?`), that method and its arguments.
    fn asked_method<'w>(&self, link: &Link<'w>, assertion: Node<'w>) -> Option<(String, Vec<Node<'w>>)> {
        None
    }

    /// Models an assertion whose matcher runs code of its own on its subject. It gives the truth values that must hold, each
    /// traced to the calls that it checks, with any negation applied. It is asked before any part of the node is evaluated.
    fn run_matcher<'w>(&self, machine: &mut Machine<'_, 'w>, assertion: Node<'w>) -> Option<Vec<Value<'w>>> {
        None
    }

    /// Runs what a test's statement that defines a function or class runs, such as its decorators.
    fn run_definition<'w>(&self, machine: &mut Machine<'_, 'w>, definition: Node<'w>) {}

    /// The routes and commands of a project. It is asked once, when a test first sends a request or
    /// runs a command.
    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        Vec::new()
    }

    /// Runs an endpoint's handler to read its contract: declare its inputs with [`Machine::input`]
    /// and [`Machine::constrain`], then [`Machine::run_handler`]. Responses and exits that reject
    /// are reported by [`Machine::reject`], from [`Vocabulary::call`] or [`Vocabulary::returned`].
    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {}

    /// Sees each assignment in a test or on a path of a contract, such as one that sets an exit code.
    fn assigned<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, value: &Value<'w>) {}

    /// Sees each value that the function under [`Machine::run_handler`] returns, on its own path.
    fn returned<'w>(&self, machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {}
}

/// The supplement by which a frontend offers its [`Vocabulary`].
pub struct LibraryModels(pub &'static dyn Vocabulary);

pub(crate) fn of(link: &Link<'_>) -> &'static dyn Vocabulary {
    link.frontend().supplement().map_or(&Undescribed, |LibraryModels(vocabulary)| *vocabulary)
}

impl Vocabulary for Undescribed {}

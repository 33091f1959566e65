//! What the evaluator should know of Ruby's core library and of common gems.

mod assignments;
mod associations;
mod computations;
mod controllers;
mod dispatch;
mod effects;
mod enums;
mod exits;
mod factories;
mod hashes;
mod idioms;
mod isolation;
mod matchers;
mod mocks;
mod models;
mod parameters;
mod rails;
mod reflection;
mod requests;
mod routes;
mod rswag;
mod saving;
mod shoulda;
mod sinatra;
mod standard;
mod support;
mod testing;
mod thor;
mod validations;
mod validators;
mod words;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Data, Endpoint, EndpointKind, LibraryCall, Machine, Unset, Value, Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

pub(crate) use self::factories::factories;

/// Operators that are methods of their own name. `==` is not here: in an assertion it checks what made its operands.
const OPERATORS: &[&str] = &["[]", "[]=", "<<", "+", "-", "*", "/", "%", "**", "&", "|", "<=>"];

pub(crate) struct Libraries;

impl Language for Libraries {
    fn effects(&self) -> &'static LibraryEffects {
        &effects::EFFECTS
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            integer_division: true,
            calls_bare_names: true,
            calls_read_fields: true,
            blocks_take_lists_apart: true,
            keywords_form_a_record: true,
            maps_yield_pairs: true,
            ..Semantics::default()
        }
    }

    fn reflection(&self) -> &'static Reflection {
        &reflection::REFLECTION
    }

    fn idioms(&self) -> &'static Idioms {
        &idioms::IDIOMS
    }

    fn words(&self) -> &'static Words {
        &words::WORDS
    }

    fn dispatch_rules(&self) -> &'static Dispatch {
        &dispatch::DISPATCH
    }

    fn testing(&self) -> &'static Testing {
        &testing::TESTING
    }

    fn isolation(&self) -> &'static Isolation {
        &isolation::ISOLATION
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        OPERATORS.iter().copied().find(|method| *method == operator)
    }

    fn holds_exit_code<'w>(&self, link: &Link<'w>, holder: Node<'w>) -> bool {
        exits::holds_exit_code(link, holder)
    }

    fn is_run_by_convention(&self, path: &str) -> bool {
        dispatch::is_run_by_convention(path)
    }

    fn setter<'w>(&self, link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
        link.class_member(class, &format!("{name}=")).filter(|method| method.is(Kind::Function))
    }
}

impl Vocabulary for Libraries {
    fn function(&self, path: &str) -> Option<Builtin> {
        standard::function(path)
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        standard::method(name)
    }

    fn computations(&self) -> &'static Computations {
        &computations::COMPUTATIONS
    }

    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        computations::call(machine, call)
    }

    fn unset<'w>(&self, _: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
        computations::unset(unset)
    }

    fn mock<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        if node.is(Kind::Call) && node.name() == Some("submit_request") {
            rswag::run_parameters(machine, node);
        }
        mocks::call(machine, node).or_else(|| matchers::run_own(machine, node))
    }

    fn run_matcher<'w>(&self, machine: &mut Machine<'_, 'w>, assertion: Node<'w>) -> Option<Vec<Value<'w>>> {
        matchers::run(machine, assertion)
    }

    fn construct<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        instance: &Value<'w>,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        if let Some(model) = models::construct(machine, instance, arguments, node) {
            return Some(model);
        }
        let is_unused = shoulda::is_an_empty_subject(machine, arguments);
        thor::construct(machine, instance, arguments).or_else(|| is_unused.then(|| instance.clone()))
    }

    fn as_request<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<(usize, Value<'w>)> {
        thor::as_request(machine, function, arguments)
    }

    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Vec<Value<'w>>> {
        enums::names(machine, declaration)
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        standard::constant(path)
    }

    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        (hashes::call(machine, call))
            .or_else(|| standard::call(machine, call))
            .or_else(|| requests::call(machine, call))
            .or_else(|| models::call(machine, call))
            .or_else(|| factories::call(machine, call))
            .or_else(|| thor::call(machine, call))
            .or_else(|| support::call(machine, call))
    }

    fn constrain_declaration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
        validations::constrain_parameter(machine, declaration, input);
    }

    fn constrain_class<'w>(&self, machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
        // A model that production code builds rejects nothing until it is validated.
        if matches!(input.data, Data::Input(_)) {
            validations::constrain_attributes(machine, class, input);
        }
    }

    fn validates_when_constructed<'w>(&self, link: &Link<'w>, class: Node<'w>) -> bool {
        validations::has_validations(link, class)
    }

    fn asked_method<'w>(&self, _link: &Link<'w>, assertion: Node<'w>) -> Option<(String, Vec<Node<'w>>)> {
        crate::suite::asked_method(assertion)
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        // The routes of Rails come first, so that their positions are the same in both lists.
        [rails::endpoints(link, project), sinatra::endpoints(link, project), thor::endpoints(link, project)].concat()
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        match endpoint.kind {
            EndpointKind::Route { .. } => requests::enter(machine, endpoint),
            EndpointKind::Command { .. } => thor::enter(machine, endpoint),
            EndpointKind::Procedure { .. } => {}
        }
    }

    fn returned<'w>(&self, machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
        requests::returned(machine, value, node);
    }
}

/// Whether the call is written without a receiver.
fn is_bare(call: &LibraryCall<'_, '_>) -> bool {
    call.receiver.is_none() && call.path == call.name
}

/// Whether a class descends from, or mixes in, something of a gem whose path starts with `prefix`.
fn descends_from<'w>(link: &Link<'w>, class: Node<'w>, prefix: &str) -> bool {
    link.lineage(class).iter().filter_map(Definition::external_path).any(|path| path.starts_with(prefix))
}

/// The declaring calls in the bodies of a class and its ancestors, also under a condition and within the blocks of
/// `included` and `with_options`.
fn declarations<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.classes_of(class).into_iter().rev().flat_map(|class| crate::resolve::members(link, class));
    let holds_more = |node: Node<'w>| match node.kind() {
        Kind::Call => matches!(node.name(), Some("included" | "with_options")),
        Kind::Function => node.role() == Role::Block,
        kind => matches!(kind, Kind::Branch | Kind::Block),
    };
    // `with_options` may hand its block the object to declare on.
    let is_on_the_class = |call: &Node<'w>| call.receiver().is_none_or(|receiver| receiver.binding().is_some());
    let nodes = members.flat_map(|member| member.pruned(move |node| !holds_more(node)));
    nodes
        .filter(|node| node.is(Kind::Call) && matches!(node.role(), Role::Member | Role::Statement))
        .filter(is_on_the_class)
        .collect()
}

/// Whether the `only:` and `except:` of a filter or a resource leave an action in.
fn covers_action<'w>(link: &Link<'w>, call: Node<'w>, action: &str) -> bool {
    let lists = |keyword| call.keyword(keyword).map(|actions| words(link.value_of(actions)).any(|it| it == action));
    lists("only") != Some(false) && lists("except") != Some(true)
}

/// The strings and symbols of a literal, or of a list of them.
fn words(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.all(Role::Element).chain([node]).filter_map(Node::string)
}

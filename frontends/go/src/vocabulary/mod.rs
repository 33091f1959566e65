//! What the evaluator needs to know of Go and its libraries.

mod cobra;
mod computations;
mod constants;
mod dispatch;
mod effects;
mod enumerations;
mod handlers;
mod idioms;
mod isolation;
mod reflection;
mod requests;
mod routes;
mod standard;
mod tags;
mod testify;
mod testing;
mod words;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Endpoint, EndpointKind, LibraryCall, Machine, Unset, Value, Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Falsy, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};

use crate::{discovery, packages, typing};

pub(crate) struct GoVocabulary;

impl Language for GoVocabulary {
    fn effects(&self) -> &'static LibraryEffects {
        &effects::EFFECTS
    }

    fn semantics(&self) -> Semantics {
        // Conditions are booleans, so this only says what the `required` of a validator rejects.
        Semantics {
            falsy: Falsy::ZeroAndEmptyText,
            integer_division: true,
            spreads_results: true,
            capitals_export: true,
            fixed_size_arrays: true,
            characters_are_numbers: true,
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
}

impl Vocabulary for GoVocabulary {
    fn function(&self, path: &str) -> Option<Builtin> {
        standard::function(path)
    }

    fn computations(&self) -> &'static Computations {
        &computations::COMPUTATIONS
    }

    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        standard::call(machine, call)
    }

    fn unset<'w>(&self, machine: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
        computations::unset(machine, unset)
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        constants::value(path)
    }

    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        let modelled = if machine.is_running_test() {
            testify::call(machine, call)
                .or_else(|| requests::call(machine, call))
                .or_else(|| cobra::executed(machine, call))
        } else if machine.is_reading_contract() {
            handlers::call(machine, call)
                .or_else(|| tags::call(machine, call))
                .or_else(|| cobra::flag_read(machine, call))
        } else {
            None
        };
        modelled.or_else(|| standard::call(machine, call))
    }

    fn dispatch<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<Value<'w>> {
        match (function.name()?, arguments.positional.as_slice()) {
            ("ServeHTTP", [recorder, request]) => requests::serve(machine, recorder, request),
            (_, [recorder, request]) if self.is_handler(machine.link(), function) => {
                Some(requests::hand_over(machine, function, recorder, request))
            }
            _ => None,
        }
    }

    fn is_handler<'w>(&self, link: &Link<'w>, function: Node<'w>) -> bool {
        handlers::is_handler(link, function)
    }

    fn uninitialized<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
        let is_field = declaration.role() == Role::Member;
        testify::suite_field(machine, declaration)
            .or_else(|| standard::zero_value(machine, declaration.child(Role::Type)?, is_field))
    }

    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, written_type: Node<'w>) -> Option<Vec<Value<'w>>> {
        enumerations::members(machine, written_type)
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        let mut endpoints = routes::declared(link, &production_modules(link, project, routes::LIBRARIES));
        endpoints.extend(cobra::declared(link, &production_modules(link, project, &[cobra::LIBRARY])));
        endpoints
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|id| machine.link().node(*id)).collect();
        match endpoint.kind {
            EndpointKind::Route { .. } => nodes.into_iter().for_each(|handler| handlers::enter(machine, handler)),
            EndpointKind::Command { .. } => cobra::enter(machine, &nodes),
            EndpointKind::Procedure { .. } => {}
        }
    }
}

/// The project's production files that mention one of `words`.
fn production_modules<'w>(link: &Link<'w>, project: &str, words: &[&str]) -> Vec<&'w Module> {
    let files = link.files_containing(project, "go", words).into_iter();
    let own = files.filter(|file| packages::is_compiled(file) && *link.project_of(file) == project);
    own.filter(|file| !discovery::is_test_code(link, file)).filter_map(|file| link.module(file)).collect()
}

fn calls_in<'w>(modules: &[&'w Module]) -> impl Iterator<Item = Node<'w>> {
    modules.iter().flat_map(|module| module.root().subtree()).filter(|node| node.is(Kind::Call))
}

/// The function or method that a name or member stands for.
fn function_named<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Node<'w>> {
    let method = || link.class_member(typing::type_of(link, name.child(Role::Object)?).class()?, name.text());
    link.follow(name).function().or_else(method).filter(|function| function.is(Kind::Function))
}

/// The expression that makes a value, through variables, `&` and the functions that return it.
fn maker_of<'w>(link: &Link<'w>, expression: Node<'w>) -> Node<'w> {
    const STEPS: usize = 12;
    let step = |node: &Node<'w>| match node.kind() {
        Kind::Operator if node.text() == "&" => node.child(Role::Operand),
        Kind::Name | Kind::Member => link.resolve(*node).node()?.writes().find_map(assigned_to),
        Kind::Call => result_of(function_named(link, node.child(Role::Callee)?)?),
        _ => None,
    };
    std::iter::successors(Some(expression), step).take(STEPS).last().unwrap_or(expression)
}

/// The value that an assignment gives to this name, alone or as one of several.
fn assigned_to(name: Node<'_>) -> Option<Node<'_>> {
    let Some(names) = name.parent().filter(|names| names.is(Kind::Collection)) else { return name.initializer() };
    let (values, position) = (names.initializer()?, names.children().position(|other| other == name)?);
    if values.tag() == "tuple" { values.children().nth(position) } else { Some(values).filter(|_| position == 0) }
}

/// What a function returns at its end; of several results, the first.
fn result_of(function: Node<'_>) -> Option<Node<'_>> {
    let result = function.statements().last().filter(|last| last.is(Kind::Return))?.child(Role::Value)?;
    if result.tag() == "tuple" { result.child(Role::Element) } else { Some(result) }
}

/// The variable or field in `&target`.
fn pointee(argument: Node<'_>) -> Option<Node<'_>> {
    let is_address = argument.is(Kind::Operator) && argument.text() == "&" && argument.children().count() == 1;
    argument.child(Role::Operand).filter(|target| is_address && matches!(target.kind(), Kind::Name | Kind::Member))
}

//! What the evaluator needs to know of Go and its libraries.

mod cobra;
mod computations;
mod constants;
mod dispatch;
mod effects;
mod enumerations;
mod exits;
mod idioms;
mod isolation;
mod logs;
mod makers;
mod parsers;
mod reflection;
mod standard;
mod tags;
mod testify;
mod testing;
mod validator;
mod variables;
mod web;
mod words;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Endpoint, EndpointKind, LibraryCall, Machine, Unset, Value, Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Falsy, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, Role};

use self::web::{contexts, handlers, requests, routes, serving, wiring};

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
            guards_see_defaults: true,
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

    fn holds_exit_code<'w>(&self, link: &Link<'w>, holder: Node<'w>) -> bool {
        exits::holds_exit_code(link, holder)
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
                .or_else(|| contexts::call(machine, call))
                .or_else(|| wiring::call(machine, call))
                .or_else(|| serving::call(machine, call))
                .or_else(|| cobra::runs::call(machine, call))
                .or_else(|| parsers::run(machine, call))
                .or_else(|| logs::call(machine, call))
        } else if machine.is_reading_contract() {
            parsers::note_use(machine, call);
            handlers::call(machine, call)
                .or_else(|| validator::call(machine, call))
                .or_else(|| cobra::flags::read(machine, call))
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
        cobra::runs::note_runner(machine, function);
        serving::dispatch(machine, function, arguments)
    }

    fn is_handler<'w>(&self, link: &Link<'w>, function: Node<'w>) -> bool {
        web::is_handler(link, function)
    }

    fn member<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        object: &Value<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        machine.is_reading_contract().then(|| handlers::member(machine, object, name, node))?
    }

    fn uninitialized<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
        let is_field = declaration.role() == Role::Member;
        testify::suite_field(machine, declaration)
            .or_else(|| variables::filled_elsewhere(machine, declaration))
            .or_else(|| standard::zero_value(machine, declaration.child(Role::Type)?, is_field))
    }

    fn enumeration<'w>(&self, machine: &mut Machine<'_, 'w>, written_type: Node<'w>) -> Option<Vec<Value<'w>>> {
        enumerations::members(machine, written_type)
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        [routes::endpoints(link, project), cobra::endpoints(link, project)].concat()
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|id| machine.link().node(*id)).collect();
        match endpoint.kind {
            EndpointKind::Route { .. } => handlers::enter(machine, endpoint.declaration, &nodes),
            EndpointKind::Command { .. } => cobra::enter(machine, &nodes),
            EndpointKind::Procedure { .. } => {}
        }
    }
}

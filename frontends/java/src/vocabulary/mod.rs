//! What the evaluator needs to know of Java's libraries.

mod beans;
mod command_lines;
mod computations;
mod constants;
mod dispatch;
mod effects;
mod forms;
mod groups;
mod guards;
mod idioms;
mod isolation;
mod jackson;
mod logs;
mod mappings;
mod mocks;
mod models;
mod options;
mod picocli;
mod reflection;
mod requests;
mod routes;
mod standard;
mod testing;
mod validation;
mod words;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Computations, Endpoint, EndpointKind, LibraryCall, Machine, Unset, Value, Vocabulary,
};
use testaudit_analysis::language::{
    Dispatch, Idioms, Isolation, Language, LibraryEffects, Reflection, Semantics, Testing, Words,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;
use crate::{manifests, typing};

pub(crate) struct Libraries;

impl Language for Libraries {
    fn effects(&self) -> &'static LibraryEffects {
        &effects::EFFECTS
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            integer_division: true,
            overloads: true,
            fixed_size_arrays: true,
            fields_and_methods_share_names: true,
            calls_read_fields: true,
            bodiless_methods_are_abstract: true,
            constructs_from_components: true,
            spreads_last_array: true,
            characters_are_numbers: true,
            guards_see_defaults: true,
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

    fn choose_overloads<'w>(&self, link: &Link<'w>, call: Node<'w>, candidates: Vec<Node<'w>>) -> Vec<Node<'w>> {
        typing::overloads_called(link, call, candidates)
    }
}

impl Vocabulary for Libraries {
    fn function(&self, path: &str) -> Option<Builtin> {
        standard::function(path)
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        standard::method(name)
    }

    fn property(&self, name: &str) -> Option<Builtin> {
        (name == "length").then_some(Builtin::Length)
    }

    fn computations(&self) -> &'static Computations {
        &computations::COMPUTATIONS
    }

    fn standard_call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        computations::call(machine, call)
    }

    fn unset<'w>(&self, machine: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
        computations::unset(machine, unset)
    }

    fn mock<'w>(&self, machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
        mocks::call(machine, node)
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        constants::value(path)
    }

    fn call<'w>(&self, machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
        let models = [
            standard::call,
            guards::call,
            requests::call,
            routes::call,
            command_lines::call,
            beans::call,
            mocks::set_field,
        ];
        models.into_iter().find_map(|model| model(machine, call))
    }

    /// A field may be filled by a framework, so it is never taken to be zero or empty.
    fn uninitialized<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>) -> Option<Value<'w>> {
        let link = machine.link();
        if let Some(injected) = machine.is_probing().then(|| mocks::injected(machine, declaration)).flatten() {
            return Some(injected);
        }
        let is_mock = mocks::marker(declaration, mocks::MOCKS).is_some();
        let declared = Type::declared(link, declaration);
        Some(match declared.path() {
            _ if is_mock => Value::opaque(),
            Some(path) if requests::is_client(path) => machine.library(path, declaration),
            Some(path) if requests::is_general_client(path) && link.is_test_code(declaration) => {
                machine.library(path, declaration)
            }
            _ => Value::unknown(),
        })
    }

    fn constrain_declaration<'w>(&self, machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
        validation::constrain(machine, declaration, input);
    }

    fn constrain_class<'w>(&self, machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
        beans::constrain_class(machine, class, input);
    }

    fn validates_when_constructed<'w>(&self, link: &Link<'w>, class: Node<'w>) -> bool {
        class.tag() == "record" || validation::is_bean(link, class)
    }

    fn construct<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        instance: &Value<'w>,
        _: &Arguments<'w>,
        _: Node<'w>,
    ) -> Option<Value<'w>> {
        beans::arranged(machine, instance)
    }

    fn endpoints(&self, link: &Link<'_>, project: &str) -> Vec<Endpoint> {
        let projects = std::iter::once(project.to_owned()).chain(manifests::projects_used_by(link, project));
        let classes: Vec<_> =
            projects.flat_map(|it| production_classes(link, &it, &["Controller", "picocli"])).collect();
        let routes = classes.iter().flat_map(|class| mappings::of_class(link, *class));
        routes.chain(command_lines::commands(link, &classes)).collect()
    }

    fn dispatch<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<Value<'w>> {
        command_lines::dispatch(machine, function, arguments)
    }

    fn as_request<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        function: Node<'w>,
        arguments: &Arguments<'w>,
    ) -> Option<(usize, Value<'w>)> {
        routes::as_request(machine, function, arguments)
    }

    fn run_matcher<'w>(&self, machine: &mut Machine<'_, 'w>, assertion: Node<'w>) -> Option<Vec<Value<'w>>> {
        logs::expected_error(machine, assertion).map(|truth| vec![truth])
    }

    fn enter<'w>(&self, machine: &mut Machine<'_, 'w>, endpoint: &Endpoint) {
        let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|id| machine.link().node(*id)).collect();
        match (&endpoint.kind, &nodes[..]) {
            (EndpointKind::Route { .. }, &[class, signature, handler]) => {
                routes::enter(machine, class, signature, handler)
            }
            (EndpointKind::Command { .. }, &[command]) => picocli::enter(machine, command),
            _ => {}
        }
    }

    fn returned<'w>(&self, machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
        picocli::returned(machine, value, node);
    }

    fn assigned<'w>(&self, machine: &mut Machine<'_, 'w>, assignment: Node<'w>, value: &Value<'w>) {
        picocli::assigned(machine, assignment, value);
    }
}

/// The files of a project's own production code that hold one of these words.
fn production_files<'w>(link: &Link<'w>, project: &str, words: &[&str]) -> Vec<&'w str> {
    let mut files = link.files_containing(project, "java", words);
    files.retain(|file| *link.project_of(file) == project && !link.frontend().is_test_code(link, file));
    files
}

fn production_classes<'w>(link: &Link<'w>, project: &str, words: &[&str]) -> Vec<Node<'w>> {
    let modules = production_files(link, project, words).into_iter().filter_map(|file| link.module(file));
    modules.flat_map(|module| module.root().subtree()).filter(|node| node.is(Kind::Class)).collect()
}

/// The annotation of a declaration whose full name is among `paths`.
fn annotation<'w>(link: &Link<'w>, declaration: Node<'w>, paths: &str) -> Option<Annotation<'w>> {
    Annotation::all_on(link, declaration).into_iter().find(|annotation| lists(paths, &annotation.path))
}

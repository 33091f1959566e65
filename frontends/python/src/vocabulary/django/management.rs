//! Management commands. An endpoint's nodes are its `handle` and its class.

use testaudit_analysis::evaluate::{Arguments, Endpoint, EndpointKind, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role, path};

use crate::vocabulary::{argparse, own_modules, rechecks};

pub(in crate::vocabulary) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let modules = own_modules(link, project, &["class Command("]).into_iter();
    modules
        .filter(|module| path::folder(&module.path).ends_with("management/commands"))
        .filter_map(|it| of_module(link, it))
        .collect()
}

fn of_module<'w>(link: &Link<'w>, module: &'w Module) -> Option<Endpoint> {
    let class = link.top_level(module, "Command").class()?;
    let handle = link.class_member(class, "handle")?;
    let words = vec![path::file_name(&module.path).strip_suffix(".py")?.to_owned()];
    let options = declarations(link, class).into_iter().filter_map(argparse::option).collect();
    Some(Endpoint {
        kind: EndpointKind::Command { words, options },
        declaration: handle.id(),
        nodes: vec![handle.id(), class.id()],
    })
}

fn declarations<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let methods = link.classes_of(class).into_iter().rev().flat_map(|class| link.own_members(class, "add_arguments"));
    methods.flat_map(Node::subtree).filter(|it| it.is(Kind::Call) && it.name() == Some("add_argument")).collect()
}

pub(in crate::vocabulary) fn declares(nodes: &[Node<'_>]) -> bool {
    nodes.last().is_some_and(|node| node.is(Kind::Class))
}

pub(in crate::vocabulary) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let &[handle, class] = nodes else { return };
    declarations(machine.link(), class).into_iter().for_each(|call| argparse::declare(machine, call));
    let supply = |parameter: Node<'w>| match (parameter.tag(), parameter.name()) {
        ("keywords", _) => machine.inputs(),
        ("" | "keyword", Some(name)) => machine.input(name),
        _ => Value::unknown(),
    };
    let arguments = handle.all(Role::Parameter).map(supply).collect();
    let handler = machine.function_value(handle, Some(Value::instance(class)));
    machine.run_handler(&handler, arguments);
}

/// `call_command(name, *words, **options)`. A command of Django's own is no endpoint.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, arguments: &Arguments<'w>) -> Option<Value<'w>> {
    let (name, words) = arguments.positional.split_first()?;
    let (class, endpoints) = (machine.class_of(name).map(Node::id), machine.endpoints());
    if class.is_none() && name.string().is_none() {
        return Some(machine.command(&Value::unknown(), None));
    }
    let (position, options) = endpoints.iter().enumerate().find_map(|(position, endpoint)| {
        let EndpointKind::Command { words, options } = &endpoint.kind else { return None };
        let is_meant = name.string().map_or(endpoint.nodes.last() == class.as_ref(), |name| *words == [name]);
        is_meant.then_some((position, options))
    })?;
    // An option is taken under its flag as well as under its `dest`.
    let by_destination = |(key, value): (String, Value<'w>)| {
        let flag = format!("--{}", key.replace('_', "-"));
        (options.iter().find(|option| option.flags.contains(&flag)).map_or(key, |option| option.name.clone()), value)
    };
    let given = Value::record(arguments.keyword_record().fields().into_iter().map(by_destination));
    let outcome = machine.command(&Value::list(words.to_vec()), Some(position));
    machine.add_to_request(&outcome, &if arguments.open { rechecks::opened(&given) } else { given });
    Some(outcome)
}

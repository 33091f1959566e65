//! The routes of Sinatra applications.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::discovery::lies_with_tests;
use crate::http::VERBS;

pub(super) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let openings: Vec<_> = VERBS
        .iter()
        .flat_map(|verb| [" '/", " \"/", "('/", "(\"/"].map(|opening| format!("{verb}{opening}")))
        .collect();
    let files = link.files_containing(project, "rb", &openings.iter().map(String::as_str).collect::<Vec<_>>());
    let modules = files.into_iter().filter(|file| !lies_with_tests(link, file)).filter_map(|file| link.module(file));
    modules.flat_map(|module| module.root().subtree()).filter_map(|call| route(link, call)).collect()
}

fn route<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Endpoint> {
    let verb = call.name().filter(|verb| call.is(Kind::Call) && VERBS.contains(verb))?;
    // Extensions register their routes on an application that they are given.
    let is_own = call.receiver().is_none_or(|receiver| receiver.name() == Some("app"));
    let handler = call.child(Role::Block).filter(|_| is_own)?;
    let own_path = link.value_of(call.argument(0)?).string()?;
    let namespaces = call.ancestors().filter(|outer| outer.is(Kind::Call) && outer.name() == Some("namespace"));
    let prefixes = namespaces.filter_map(|namespace| namespace.argument(0)?.string());
    let path = prefixes.fold(own_path.to_owned(), |path, prefix| format!("{prefix}{path}"));
    let kind = EndpointKind::Route { method: verb.to_uppercase(), path };
    Some(Endpoint { kind, declaration: call.id(), nodes: vec![handler.id()] })
}

/// Runs a method that a `helpers` block of the same file defines, as a part of the handler.
pub(super) fn call_helper<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let blocks =
        call.node.module().root().subtree().filter(|node| node.is(Kind::Call) && node.name() == Some("helpers"));
    let mut definitions = blocks.filter_map(|helpers| helpers.child(Role::Block)).flat_map(Node::statements);
    let helper =
        definitions.find(|definition| definition.is(Kind::Function) && definition.name() == Some(call.name))?;
    let helper = machine.function_value(helper, Some(machine.this()));
    Some(machine.run_handler(&helper, call.arguments.positional.clone()))
}

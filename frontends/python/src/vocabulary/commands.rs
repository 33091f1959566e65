//! Commands of click and typer.
//!
//! An endpoint's nodes are its function, or the call that builds it as an object, and then the same for each group
//! around it.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, Machine};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::maker;
use super::options::{self, Declared};
use crate::names::{argument, decorators, external_path};

/// Groups within groups, which may form a cycle.
const DEEPEST_GROUP: usize = 5;

/// Endings that click leaves out of a command's name, and typer does not.
const SUFFIXES: &[&str] = &["-command", "-cmd", "-group", "-grp"];

struct Command<'w> {
    node: Node<'w>,
    name: String,
    parent: Option<Node<'w>>,
    is_group: bool,
}

pub(super) fn endpoints<'w>(link: &Link<'w>, nodes: &[Node<'w>]) -> Vec<Endpoint> {
    let mut commands: Vec<_> =
        nodes.iter().filter_map(|&node| declared(link, node).or_else(|| built(link, node))).collect();
    for (added, group, name) in nodes.iter().flat_map(|&call| additions(link, call)) {
        if let Some(command) = commands.iter_mut().find(|command| command.node == link.value_of(added)) {
            command.parent = Some(group);
            name.into_iter().for_each(|name| command.name = name.to_owned());
        }
    }
    let endpoint = |command: &Command<'w>| {
        let parent = |command: &&Command<'w>| commands.iter().find(|group| Some(group.node) == command.parent);
        let lineage: Vec<_> = std::iter::successors(Some(command), parent).take(DEEPEST_GROUP).collect();
        // The outermost group is the program itself.
        let is_word = |command: &&&Command<'w>| {
            !command.name.is_empty() && (command.parent.is_some() || !command.is_group && command.name != "cli")
        };
        let words = lineage.iter().rev().filter(is_word).map(|command| command.name.clone()).collect();
        let nodes: Vec<_> = lineage.iter().map(|command| command.node).collect();
        let options = parameters(link, &nodes).into_iter().map(|declared| declared.option).collect();
        Endpoint {
            kind: EndpointKind::Command { words, options },
            declaration: command.node.id(),
            nodes: nodes.into_iter().map(Node::id).collect(),
        }
    };
    commands.iter().map(endpoint).collect()
}

/// Whether a decorator may make its function a command or a group.
pub(super) fn is_decorator(decorator: Node<'_>) -> bool {
    matches!(decorator.name(), Some("command" | "group"))
}

/// A function under `@group.command()`, or one that is handed to such a decorator: `app.command("go")(run)`.
fn declared<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Command<'w>> {
    let (function, decorator) = match node.child(Role::Callee).filter(|it| it.is(Kind::Call) && is_decorator(*it)) {
        Some(decorator) => (link.follow(node.argument(0)?).function()?, decorator),
        None => (node, decorators(node).into_iter().find(|it| is_decorator(*it))?),
    };
    let group = if decorator.is(Kind::Call) { decorator.receiver() } else { decorator.child(Role::Object) };
    let parent = group.filter(|_| external_path(link, decorator).is_none()).map(|group| link.value_of(group));
    let usual = function.name()?.to_lowercase().replace('_', "-");
    let shortened =
        SUFFIXES.iter().find_map(|suffix| usual.strip_suffix(suffix)).filter(|_| !parent.is_some_and(is_typer));
    let name =
        argument(decorator, 0, "name").and_then(|name| link.value_of(name).string()).or(shortened).unwrap_or(&usual);
    Some(Command { node: function, name: name.to_owned(), parent, is_group: decorator.name() == Some("group") })
}

/// `typer.Typer()`, `click.Group()` and `click.Command()`.
fn built<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Command<'w>> {
    let is_of_click =
        || external_path(link, call).is_some_and(|it| it.starts_with("click.") || it.starts_with("flask.cli."));
    let is_group = match call.name().filter(|_| call.is(Kind::Call))? {
        "Typer" => true,
        name @ ("Group" | "AppGroup" | "Command") if is_of_click() => name != "Command",
        _ => return None,
    };
    let name = argument(call, 0, "name").and_then(Node::string).unwrap_or_default().to_owned();
    Some(Command { node: call, name, parent: None, is_group })
}

/// The commands that a call adds to a group, each with that group and any name that it gets there.
fn additions<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<(Node<'w>, Node<'w>, Option<&'w str>)> {
    if let (Some("add_command" | "add_typer"), Some(group), Some(added)) =
        (call.name(), call.receiver(), call.argument(0))
    {
        return vec![(added, link.value_of(group), argument(call, 1, "name").and_then(Node::string))];
    }
    let listed = argument(call, 1, "commands").filter(|_| matches!(call.name(), Some("Group" | "group")));
    let group = call.parent().filter(|it| it.is(Kind::Annotation)).and_then(Node::parent).unwrap_or(call);
    let addition = |item: Node<'w>| match item.child(Role::Value).filter(|_| item.is(Kind::Entry)) {
        Some(command) => (command, group, item.name()),
        None => (item, group, None),
    };
    listed.into_iter().flat_map(|list| link.value_of(list).children()).map(addition).collect()
}

fn is_typer(node: Node<'_>) -> bool {
    node.is(Kind::Call) && node.name() == Some("Typer")
}

pub(super) fn is_typer_command<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    decorators(function).into_iter().any(|it| it.receiver().and_then(|app| maker(link, app)).is_some_and(is_typer))
}

/// The function that runs for a command or group.
pub(super) fn function_of<'w>(link: &Link<'w>, command: Node<'w>) -> Option<Node<'w>> {
    let is_its_callback = |it: &Node<'w>| {
        it.name() == Some("callback") && it.receiver().and_then(|app| maker(link, app)) == Some(command)
    };
    let decorated = || command.module().root().statements().find(|it| decorators(*it).iter().any(is_its_callback));
    match command.kind() {
        Kind::Function => Some(command),
        _ => command.keyword("callback").map_or_else(decorated, |given| link.follow(given).function()),
    }
}

/// The options and arguments of the first of an endpoint's nodes.
pub(super) fn parameters<'w>(link: &Link<'w>, nodes: &[Node<'w>]) -> Vec<Declared<'w>> {
    let Some(&command) = nodes.first() else { return Vec::new() };
    if nodes.iter().take(2).any(|node| is_typer(*node)) || is_typer_command(link, command) {
        return function_of(link, command).map(|function| options::of_typer(link, function)).unwrap_or_default();
    }
    options::of_click(link, command)
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let link = machine.link();
    let declare = |declared: Declared<'w>| (declared.declare(machine), declared.option.name);
    let inputs: Vec<_> = parameters(link, nodes).into_iter().map(declare).collect();
    let Some(function) = nodes.first().and_then(|&command| function_of(link, command)) else { return };
    let input_for = |parameter: Node<'w>| inputs.iter().find(|(_, name)| Some(name.as_str()) == parameter.name());
    // The context and the objects in it come first. Any later parameter has an option that a decorator of the repository adds.
    let is_unread = |parameter: Node<'w>| input_for(parameter).is_none() && parameter.tag() != "keywords";
    let passed = decorators(function).iter().filter(|it| it.name().is_some_and(|it| it.starts_with("pass_"))).count();
    let unread = function.all(Role::Parameter).skip(passed).find(|it| is_unread(*it));
    if let Some(parameter) = unread.filter(|_| !nodes.iter().any(|node| is_typer(*node))) {
        machine.note_unread(parameter);
    }
    let value = |parameter: Node<'w>| match input_for(parameter) {
        Some((input, _)) => input.clone(),
        None if parameter.tag() == "keywords" => machine.inputs(),
        None => machine.library("click.Context()", parameter),
    };
    let arguments = function.all(Role::Parameter).map(value).collect();
    let handler = machine.function_value(function, None);
    machine.run_handler(&handler, arguments);
}

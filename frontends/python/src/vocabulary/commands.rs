//! Commands of click and typer.
//!
//! An endpoint's nodes are its function (for a typer application, the call that makes it), and then
//! the same for each group around it.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Endpoint, EndpointKind, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};

use super::maker;
use super::models::{self, Unwrapped};
use crate::names::{argument, decorators, external_path, is_boolean};

/// Groups within groups, which may form a cycle.
const DEEPEST_GROUP: usize = 5;

/// Endings that click leaves out of a command's name.
const SUFFIXES: &[&str] = &["-command", "-cmd", "-group", "-grp"];

const TYPER_MARKERS: &[&str] = &["Option", "Argument"];

struct Command<'w> {
    node: Node<'w>,
    name: String,
    parent: Option<Node<'w>>,
    is_group: bool,
}

pub(super) fn endpoints<'w>(link: &Link<'w>, modules: &[&'w Module], calls: &[Node<'w>]) -> Vec<Endpoint> {
    let functions = modules.iter().flat_map(|module| module.root().subtree()).filter(|node| node.is(Kind::Function));
    let mut commands: Vec<_> = functions.filter_map(|function| declared(link, function)).collect();
    for &call in calls.iter().filter(|call| call.name() == Some("Typer")) {
        let name = call.keyword("name").and_then(Node::string).unwrap_or_default().to_owned();
        commands.push(Command { node: call, name, parent: None, is_group: true });
    }
    for &call in calls.iter().filter(|call| matches!(call.name(), Some("add_command" | "add_typer"))) {
        let added = call.argument(0).map(|added| link.value_of(added));
        if let Some(command) = commands.iter_mut().find(|command| Some(command.node) == added) {
            command.parent = call.receiver().map(|group| link.value_of(group));
            argument(call, 1, "name")
                .and_then(Node::string)
                .into_iter()
                .for_each(|name| command.name = name.to_owned());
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
        let options = parameters(link, command.node).into_iter().map(|(option, _)| option).collect();
        Endpoint {
            kind: EndpointKind::Command { words, options },
            declaration: command.node.id(),
            nodes: lineage.iter().map(|command| command.node.id()).collect(),
        }
    };
    commands.iter().map(endpoint).collect()
}

fn declared<'w>(link: &Link<'w>, function: Node<'w>) -> Option<Command<'w>> {
    let decorator = decorators(function).into_iter().find(|it| matches!(it.name(), Some("command" | "group")))?;
    let group = if decorator.is(Kind::Call) { decorator.receiver() } else { decorator.child(Role::Object) };
    let usual = function.name()?.to_lowercase().replace('_', "-");
    let usual = SUFFIXES.iter().find_map(|suffix| usual.strip_suffix(suffix)).unwrap_or(&usual);
    Some(Command {
        node: function,
        name: argument(decorator, 0, "name").and_then(Node::string).unwrap_or(usual).to_owned(),
        parent: group.filter(|_| external_path(link, decorator).is_none()).map(|group| link.value_of(group)),
        is_group: decorator.name() == Some("group"),
    })
}

/// Each option and argument of a command, with the decorator or `Parameter` that declares it.
fn parameters<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<(CommandOption, Node<'w>)> {
    if is_typer_command(link, function) {
        let given =
            function.all(Role::Parameter).filter(|it| it.child(Role::Type).and_then(Node::name) != Some("Context"));
        return given.filter_map(|parameter| Some((typer_option(link, parameter)?, parameter))).collect();
    }
    let written = decorators(function).into_iter().rev().map(|decorator| link.value_of(decorator));
    written.filter_map(|decorator| Some((click_option(decorator)?, decorator))).collect()
}

pub(super) fn is_typer_command<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    decorators(function).into_iter().any(|it| it.receiver().and_then(|app| maker(link, app)?.name()) == Some("Typer"))
}

fn click_option(decorator: Node<'_>) -> Option<CommandOption> {
    let is_option = decorator.name().filter(|name| matches!(*name, "option" | "argument"))? == "option";
    let words: Vec<_> = decorator.positional().filter_map(Node::string).collect();
    let flags: Vec<_> =
        words.iter().flat_map(|word| word.split('/')).map(str::trim).filter(|it| it.starts_with('-')).collect();
    let name = words.iter().chain(&flags).find(|word| !word.starts_with('-'));
    let name = name.or_else(|| flags.iter().find(|flag| flag.starts_with("--"))).or(flags.first())?;
    let is_switch = words.iter().any(|word| word.contains('/'))
        || ["is_flag", "count", "flag_value"].iter().any(|key| decorator.keyword(key).is_some());
    Some(CommandOption {
        name: name.trim_start_matches('-').replace('-', "_").to_lowercase(),
        flags: flags.into_iter().filter(|_| is_option).map(str::to_owned).collect(),
        takes_value: !is_switch,
    })
}

fn typer_option<'w>(link: &Link<'w>, parameter: Node<'w>) -> Option<CommandOption> {
    let (name, unwrapped) = (parameter.name()?, Unwrapped::of(link, parameter));
    let marker = unwrapped.marker(TYPER_MARKERS);
    let is_option = marker.map_or(parameter.child(Role::Value).is_some(), |marker| marker.name() == Some("Option"));
    let words = marker.into_iter().flat_map(Node::positional).filter_map(Node::string).flat_map(|word| word.split('/'));
    let usual = [format!("--{}", name.replace('_', "-")), format!("--no-{}", name.replace('_', "-"))];
    let flags =
        words.filter(|word| word.starts_with('-')).map(str::to_owned).chain(usual).filter(|_| is_option).collect();
    Some(CommandOption {
        name: name.to_owned(),
        flags,
        takes_value: unwrapped.core.and_then(Node::name) != Some("bool"),
    })
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let Some(&function) = nodes.first().filter(|node| node.is(Kind::Function)) else { return };
    let mut inputs = Vec::new();
    for (option, declaration) in parameters(machine.link(), function) {
        let input = machine.input(&option.name);
        let (input, default) = if declaration.is(Kind::Parameter) {
            let input = machine.declare_type(&input, declaration.child(Role::Type));
            models::constrain(machine, declaration, &input, Strength::Enforced);
            (input, declaration.child(Role::Value))
        } else {
            (constrain_by_type(machine, declaration, &input), declaration.keyword("default"))
        };
        let unset = if option.takes_value { Value::unknown() } else { Data::Boolean(false).into() };
        let default = default.map_or(unset, |default| machine.evaluate(default));
        machine.declare_default(&input, &default);
        inputs.push((option.name, input));
    }
    let value = |parameter: Node<'w>| match inputs.iter().find(|(name, _)| Some(name.as_str()) == parameter.name()) {
        Some((_, input)) => input.clone(),
        None => machine.library("click.Context()", parameter),
    };
    let arguments = function.all(Role::Parameter).map(value).collect();
    let handler = machine.function_value(function, None);
    machine.run_handler(&handler, arguments);
}

fn constrain_by_type<'w>(machine: &mut Machine<'_, 'w>, decorator: Node<'w>, input: &Value<'w>) -> Value<'w> {
    if let Some(callback) = decorator.keyword("callback").and_then(|it| machine.link().follow(it).function()) {
        super::validate(
            machine,
            callback,
            Value::unknown(),
            Arguments::of([Value::opaque(), Value::opaque(), input.clone()]),
        );
    }
    let Some(written) = decorator.keyword("type").map(|written| machine.link().value_of(written)) else {
        return input.clone();
    };
    let input = machine.declare_type(input, written.child(Role::Callee).or(Some(written)));
    let is_set = |keyword| written.keyword(keyword).is_some_and(|value| is_boolean(value, true));
    let mut value = |position, keyword| {
        argument(written, position, keyword).map(|it| machine.evaluate(it)).filter(|it| !it.is_null())
    };
    let constraints = match written.name() {
        Some("IntRange" | "FloatRange") if !is_set("clamp") => [
            value(0, "min").map(if is_set("min_open") { Constraint::Above } else { Constraint::AtLeast }),
            value(1, "max").map(if is_set("max_open") { Constraint::Below } else { Constraint::AtMost }),
        ],
        Some("Choice") => {
            [value(0, "choices").and_then(|choices| machine.elements(&choices)).map(Constraint::OneOf), None]
        }
        Some("Path") if is_set("exists") => [Some(Constraint::Other), None],
        _ => [None, None],
    };
    let ignores_case = written.keyword("case_sensitive").is_some_and(|value| is_boolean(value, false));
    let checked = if ignores_case { input.ignoring_case() } else { input.clone() };
    constraints
        .into_iter()
        .flatten()
        .for_each(|constraint| machine.constrain(&checked, constraint, written, Strength::Enforced));
    input
}

//! picocli's commands, options and exit codes.

use testaudit_analysis::evaluate::{CommandOption, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotation;
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;

const COMMAND_LINE: &str = "picocli.CommandLine";
const COMMAND: &str = "picocli.CommandLine.Command";
const INPUTS: &str = "picocli.CommandLine.Option picocli.CommandLine.Parameters";
const GROUPS: &str = "picocli.CommandLine.Mixin picocli.CommandLine.ArgGroup";

/// Set while a command's contract is read, where a result is an exit code.
const IN_COMMAND: &str = "a picocli command runs";

/// Groups of options may hold each other, so they are followed only this far.
const GROUP_DEPTH: usize = 3;

/// A class that no other lists as its subcommand is a program.
pub(super) fn commands<'w>(link: &Link<'w>, classes: &[Node<'w>]) -> Vec<Endpoint> {
    let commands: Vec<_> =
        classes.iter().copied().filter(|class| annotation(link, *class, COMMAND).is_some()).collect();
    let listed: Vec<_> = commands.iter().flat_map(|command| subcommands(link, *command)).collect();
    let programs = commands.into_iter().filter(|command| !listed.contains(command));
    let mut pending: Vec<_> = programs.map(|program| (program, Vec::new())).collect();
    let mut endpoints: Vec<Endpoint> = Vec::new();
    while let Some((command, words)) = pending.pop() {
        if endpoints.iter().any(|known| known.declaration == command.id()) {
            continue;
        }
        for subcommand in subcommands(link, command) {
            let name = annotation(link, subcommand, COMMAND).and_then(|mark| mark.text(link, "name"));
            let name = name.or_else(|| subcommand.name().map(str::to_owned));
            pending.push((subcommand, words.iter().cloned().chain(name).collect()));
        }
        let kind = EndpointKind::Command { words, options: options(link, command, GROUP_DEPTH) };
        endpoints.push(Endpoint { kind, declaration: command.id(), nodes: vec![command.id()] });
    }
    endpoints
}

fn subcommands<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<Node<'w>> {
    let listed = annotation(link, command, COMMAND).map(|mark| mark.values("subcommands")).unwrap_or_default();
    let classes = listed.into_iter().filter_map(|written| link.type_definition(written).class());
    let methods = command
        .all(Role::Member)
        .filter(|member| member.is(Kind::Function) && annotation(link, *member, COMMAND).is_some());
    classes.chain(methods).collect()
}

/// The fields of a command class and its bases, or the parameters of a command method.
fn declarations<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<Node<'w>> {
    let owners = if command.is(Kind::Class) { link.classes_of(command) } else { vec![command] };
    let members = owners.into_iter().rev().flat_map(Node::children);
    members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter)).collect()
}

fn group_class<'w>(link: &Link<'w>, declaration: Node<'w>, depth: usize) -> Option<Node<'w>> {
    annotation(link, declaration, GROUPS).filter(|_| depth > 0).and_then(|_| Type::declared(link, declaration).class())
}

fn options<'w>(link: &Link<'w>, command: Node<'w>, depth: usize) -> Vec<CommandOption> {
    let mut found = Vec::new();
    for declaration in declarations(link, command) {
        found.extend(
            group_class(link, declaration, depth).map(|group| options(link, group, depth - 1)).unwrap_or_default(),
        );
        let mark = annotation(link, declaration, INPUTS);
        if mark.is_some() || declaration.is(Kind::Parameter) && declaration.child(Role::Annotation).is_none() {
            found.push(CommandOption {
                name: declaration.name().unwrap_or_default().to_owned(),
                flags: mark.and_then(|mark| mark.texts(link, "names")).unwrap_or_default(),
                takes_value: !is_switch(link, declaration),
            });
        }
    }
    found
}

fn is_switch<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    matches!(Type::declared(link, declaration).path(), Some("boolean" | "java.lang.Boolean"))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, command: Node<'w>) {
    let link = machine.link();
    machine.remember(IN_COMMAND, Value::unknown());
    let (handler, this, arguments) = if command.is(Kind::Function) {
        let arguments =
            command.all(Role::Parameter).map(|parameter| value(machine, parameter, GROUP_DEPTH).unwrap_or_default());
        (Some(command), command.owner().map(Value::instance), arguments.collect())
    } else {
        let body = ["call", "run"].into_iter().find_map(|name| link.class_member(command, name));
        (body, Some(filled(machine, command, GROUP_DEPTH)), Vec::new())
    };
    if let Some(handler) = handler {
        let handler = machine.function_value(handler, this);
        machine.run_handler(&handler, arguments);
    }
}

/// An instance whose option fields hold the command's inputs.
fn filled<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, depth: usize) -> Value<'w> {
    let instance = Value::instance(class);
    for field in declarations(machine.link(), class) {
        if let Some((name, value)) = field.name().zip(value(machine, field, depth)) {
            machine.set_field(&instance, name, value);
        }
    }
    instance
}

fn value<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, depth: usize) -> Option<Value<'w>> {
    let link = machine.link();
    if let Some(group) = group_class(link, declaration, depth) {
        return Some(filled(machine, group, depth - 1));
    }
    let mark = annotation(link, declaration, INPUTS);
    let is_help = |mark: &Annotation<'w>| mark.elements().any(|(name, _)| lists("usageHelp versionHelp", name));
    if mark.as_ref().map_or(!declaration.is(Kind::Parameter), is_help) {
        return None;
    }
    let input = machine.input(declaration.name()?);
    let default = match (mark.and_then(|mark| mark.text(link, "defaultValue")), declaration.child(Role::Value)) {
        (Some(text), _) => Value::text(&text),
        (None, Some(initial)) => machine.evaluate(initial),
        (None, None) if Type::declared(link, declaration).primitive().is_some() => {
            machine.zero_value(declaration.child(Role::Type))
        }
        (None, None) => Value::unknown(),
    };
    machine.declare_default(&input, &default);
    Some(machine.declare_type(&input, declaration.child(Role::Type)))
}

pub(super) fn returned<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
    if machine.recall(IN_COMMAND).is_some() && value.integer().is_some_and(|code| code != 0) {
        machine.reject(node);
    }
}

/// `new CommandLine(command).execute(arguments…)`.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if !machine.is_running_test() || !lists("execute parseArgs", call.name) || !call.path.starts_with(COMMAND_LINE) {
        return None;
    }
    let given = match &call.arguments.positional[..] {
        [array] if !matches!(array.data, Data::Text(_) | Data::Sketch(_)) => machine.elements(array),
        words => Some(words.to_vec()),
    };
    let made = call.receiver?.library()?.calls();
    let class = made.first().and_then(|made| made.argument(0)).and_then(|command| match command.data {
        Data::Class(class) => Some(class),
        _ => machine.class_of(command),
    });
    let endpoints = machine.endpoints();
    let start = class.and_then(|class| endpoints.iter().position(|endpoint| endpoint.declaration == class.id()));
    let Some((start, given)) = start.zip(given) else {
        return Some(machine.command(&Value::unknown(), None).as_exit_code());
    };
    let words_of = |endpoint: &Endpoint| match &endpoint.kind {
        EndpointKind::Command { words, .. } => words.clone(),
        _ => Vec::new(),
    };
    // The options of a command may stand before the name of its subcommand.
    let (mut command, mut line) = (start, Vec::new());
    for word in given {
        let longer: Vec<_> = words_of(&endpoints[command]).into_iter().chain([word.sketch()]).collect();
        match endpoints.iter().position(|endpoint| words_of(endpoint) == longer) {
            Some(subcommand) => (command, line) = (subcommand, Vec::new()),
            None => line.push(word),
        }
    }
    Some(machine.command(&Value::list(line), Some(command)).as_exit_code())
}

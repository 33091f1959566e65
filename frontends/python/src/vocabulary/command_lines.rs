//! Running a command: which one a test's command line selects, and how a handler exits.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::argparse;
use super::clients::ARGV;
use super::commands::is_typer_command;

/// Calls that end the program with a code, which is zero where it is left out.
pub(super) fn exit<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let code = call.argument(0).or_else(|| call.arguments.keyword("code")).filter(|code| !code.is_null());
    let is_raised = call.node.parent().is_some_and(|parent| parent.is(Kind::Throw));
    let code = match call.path {
        "sys.exit" | "exit" | "quit" | "os._exit" | "click.Context().exit" => code.cloned(),
        "SystemExit" | "typer.Exit" | "click.exceptions.Exit" if is_raised => code.cloned(),
        "click.Context().fail" | "click.Context().abort" => Some(Data::Integer(1).into()),
        _ => return None,
    };
    let arguments = Arguments::of([code.unwrap_or_else(|| Data::Integer(0).into())]);
    Some(machine.builtin(Builtin::Exit, None, &arguments, call.node))
}

/// `runner.invoke(program, line)`.
pub(super) fn invoke<'w>(machine: &mut Machine<'_, 'w>, program: &Value<'w>, line: &Value<'w>) -> Value<'w> {
    let node = match &program.data {
        Data::Function(closure) => Some(closure.function),
        _ => program.library().map(|library| library.node),
    };
    let start = node.and_then(|node| machine.endpoints().iter().position(|endpoint| endpoint.declaration == node.id()));
    match start {
        Some(start) => run_from(machine, start, line),
        None => machine.command(&Value::unknown(), None),
    }
}

/// A test calls a function that is a command, or that parses a command line.
pub(super) fn called<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let is_command = function.all(Role::Annotation).any(|it| matches!(it.name(), Some("command" | "group")));
    let link = machine.link();
    if !(is_command && !is_typer_command(link, function) || argparse::parses(function)) {
        return None;
    }
    let is_start =
        |endpoint: &Endpoint| endpoint.declaration == function.id() || argparse::is_run_by(endpoint, function);
    let start = machine.endpoints().iter().position(is_start)?;
    let from_argv = |machine: &mut Machine<'_, 'w>| {
        let argv = machine.recall(ARGV)?;
        Some(Value::list(machine.elements(&argv)?.get(1..)?.to_vec()))
    };
    let line = arguments.values().next().filter(|line| !line.is_null()).cloned().or_else(|| from_argv(machine));
    let outcome = run_from(machine, start, &line.unwrap_or_default());
    let gives_a_code =
        function.subtree().any(|node| node.is(Kind::Integer) && node.parent().is_some_and(|it| it.is(Kind::Return)));
    Some(if gives_a_code { Value::unknown().traced_to(&outcome).as_exit_code() } else { outcome })
}

/// Runs the subcommand of the endpoint at `start` that the line selects, past its groups' options.
pub(super) fn run_from<'w>(machine: &mut Machine<'_, 'w>, start: usize, line: &Value<'w>) -> Value<'w> {
    let words = match line.string() {
        Some(text) => Some(text.split_whitespace().map(Value::text).collect()),
        None if line.is_null() => Some(Vec::new()),
        None => machine.elements(line),
    };
    let Some(words) = words else { return machine.command(line, None) };
    let endpoints = machine.endpoints();
    let children =
        |group: NodeId| endpoints.iter().enumerate().filter(move |(_, endpoint)| endpoint.nodes.get(1) == Some(&group));
    let (mut current, mut first, mut next) = (start, 0, 0);
    let is_typer = machine.link().node(endpoints[start].declaration).is_some_and(|node| node.name() == Some("Typer"));
    // A typer application of one command runs it without its name.
    if let (true, [(only, _)]) = (is_typer, &children(endpoints[start].declaration).collect::<Vec<_>>()[..])
        && words.first().and_then(Value::string) != last_word(&endpoints[*only])
    {
        current = *only;
    }
    while let Some(word) = words.get(next) {
        let mut below = children(endpoints[current].declaration).peekable();
        if word.string().is_none() && below.peek().is_some() {
            return machine.command(&Value::unknown(), None);
        }
        next += if takes_value(&endpoints[current], word) { 2 } else { 1 };
        if let Some((child, _)) = below.find(|(_, child)| last_word(child) == word.string()) {
            (current, first) = (child, next);
        }
    }
    machine.command(&Value::list(words.get(first..).unwrap_or_default().to_vec()), Some(current))
}

fn last_word(endpoint: &Endpoint) -> Option<&str> {
    let EndpointKind::Command { words, .. } = &endpoint.kind else { return None };
    words.last().map(String::as_str)
}

fn takes_value(endpoint: &Endpoint, word: &Value<'_>) -> bool {
    let EndpointKind::Command { options, .. } = &endpoint.kind else { return false };
    options
        .iter()
        .any(|option| option.takes_value && option.flags.iter().any(|flag| Some(flag.as_str()) == word.string()))
}

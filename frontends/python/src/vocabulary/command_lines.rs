//! Running a command: which one a test's command line selects, and how a handler exits.

use std::ops::Range;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, CommandOption, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value,
};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::argparse;
use super::clients::ARGV;
use super::commands::{self, is_typer_command};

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
    let mut code = code.unwrap_or_else(|| Data::Integer(0).into());
    // A code that is worked out on the way may well be zero.
    if !code.is_known() && !matches!(code.data, Data::Sketch(_)) {
        machine.maybe(&machine.truth(&code), call.node, |machine| {
            machine.reject(call.node);
            Value::unknown()
        });
        code = Data::Integer(0).into();
    }
    Some(machine.builtin(Builtin::Exit, None, &Arguments::of([code]), call.node))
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
    let is_command = function.all(Role::Annotation).any(commands::is_decorator);
    let link = machine.link();
    // `command.callback` is the function itself, which takes values and no command line.
    let is_command = is_command && machine.site().and_then(Node::name) != Some("callback");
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

/// Runs the subcommand of the endpoint at `start` that the line selects, and each group that it gives options to.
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
    let (mut current, mut first, mut next, mut of_groups) = (start, 0, 0, Value::unknown());
    let link = machine.link();
    let is_bare_typer = |node: Node<'w>| node.name() == Some("Typer") && commands::function_of(link, node).is_none();
    let is_typer = link.node(endpoints[start].declaration).is_some_and(is_bare_typer);
    // A typer application of one command and no callback runs it without its name.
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
            if let Some(own) = words.get(first..next - 1).filter(|own| !own.is_empty()) {
                of_groups = run_command(machine, current, own.to_vec()).traced_to(&of_groups);
            }
            (current, first) = (child, next);
        }
    }
    run_command(machine, current, words.get(first..).unwrap_or_default().to_vec()).traced_to(&of_groups)
}

/// An input holds one value. So each use of an option that gathers its values counts as a run of its own, and of any
/// other option only the last use counts.
fn run_command<'w>(machine: &mut Machine<'_, 'w>, command: usize, mut words: Vec<Value<'w>>) -> Value<'w> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let nodes: Vec<_> = endpoints[command].nodes.iter().filter_map(|&node| link.node(node)).collect();
    let (gathering, others): (Vec<_>, Vec<_>) =
        commands::parameters(link, &nodes).into_iter().partition(|it| it.is_repeated);
    for other in others.iter().filter(|it| it.option.takes_value) {
        words = with_each_use(&words, &other.option).pop().unwrap_or(words);
    }
    let runs: Vec<_> = gathering.iter().flat_map(|it| with_each_use(&words, &it.option)).collect();
    let run = |earlier: Value<'w>, words| machine.command(&Value::list(words), Some(command)).traced_to(&earlier);
    if runs.is_empty() { vec![words] } else { runs }.into_iter().fold(Value::unknown(), run)
}

/// For an option that a line gives several times, the line with each of those uses alone.
fn with_each_use<'w>(words: &[Value<'w>], option: &CommandOption) -> Vec<Vec<Value<'w>>> {
    let span = |(start, word): (usize, &Value<'w>)| {
        let word = word.sketch();
        let flag = word.split('=').next()?;
        option.flags.iter().any(|known| known == flag).then(|| start..start + if flag == word { 2 } else { 1 })
    };
    let uses: Vec<_> = words.iter().enumerate().filter_map(span).collect();
    let with_only = |kept: &Range<usize>| {
        let stays = |position: &usize| kept.contains(position) || !uses.iter().any(|other| other.contains(position));
        (0..words.len()).filter(stays).map(|position| words[position].clone()).collect()
    };
    uses.iter().filter(|_| uses.len() > 1).map(with_only).collect()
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

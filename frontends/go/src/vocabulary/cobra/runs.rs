//! Inside a test: the command that it runs, and its command line.

use rustc_hash::FxHashSet;
use testaudit_analysis::evaluate::{EndpointKind, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::flags::{Flag, is_flag_set};
use super::selection::selected;
use super::{COMMAND, WORDS, is_command, selectable};
use crate::typing;
use crate::vocabulary::makers::{calls_in, maker_of, production_modules, result_of};

// The keys under which a test's command line is remembered.
const LINE: &str = "command line";
/// The flags that it has set one by one.
const FLAGS: &str = "flags";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let is_on_flags = || call.node.receiver().is_some_and(|receiver| is_flag_set(maker_of(link, receiver)));
    match (call.name, call.arguments.positional.as_slice()) {
        ("SetArgs", [line]) => {
            machine.remember(LINE, line.clone());
            Some(Value::unknown())
        }
        ("Set", [name, value]) if is_on_flags() => {
            add_flags(machine, vec![Value::text(&format!("--{}={}", name.sketch(), value.sketch()))]);
            Some(Value::unknown())
        }
        // The test may set the flag that it gets.
        ("Lookup", _) if is_on_flags() => {
            add_flags(machine, unknown_flag());
            None
        }
        (name, [line]) if name == "ParseFlags" || name == "Parse" && is_on_flags() => {
            let words = machine.elements(line).unwrap_or_else(unknown_flag);
            add_flags(machine, words);
            None
        }
        ("Execute" | "ExecuteContext", _) => execute(machine, call),
        ("ExecuteC" | "ExecuteContextC", _) => Some(Value::list(vec![Value::opaque(), execute(machine, call)?])),
        ("Run" | "RunE", [_, arguments]) => run_handler(machine, call, arguments),
        _ => None,
    }
}

/// The literal of the command that a method is called on. A value that production code returned knows the function by
/// its declared type.
fn command_of<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Node<'w>> {
    let (link, receiver) = (machine.link(), call.receiver?);
    let returned = receiver.declared.and_then(Node::parent).and_then(result_of);
    let written = [receiver.library().map(|library| library.node), returned, call.node.receiver()];
    written.into_iter().flatten().map(|it| maker_of(link, it)).find(|maker| is_command(link, *maker))
}

/// The position, literal and first word of each command.
fn commands<'w>(machine: &Machine<'_, 'w>) -> Vec<(usize, Option<Node<'w>>, Option<String>)> {
    let endpoints = machine.endpoints();
    let commands = endpoints.iter().enumerate().filter_map(|(position, endpoint)| match &endpoint.kind {
        EndpointKind::Command { words, .. } => {
            Some((position, machine.link().node(endpoint.declaration), words.first().cloned()))
        }
        _ => None,
    });
    commands.collect()
}

fn flags_so_far<'w>(machine: &mut Machine<'_, 'w>) -> Vec<Value<'w>> {
    machine.recall(FLAGS).and_then(|flags| machine.elements(&flags)).unwrap_or_default()
}

fn with_flags<'w>(machine: &mut Machine<'_, 'w>, line: Value<'w>) -> Value<'w> {
    let flags = flags_so_far(machine);
    let words = if line.is_null() { Some(Vec::new()) } else { machine.elements(&line) };
    words.map_or(line, |words| Value::list([words, flags].concat()))
}

fn add_flags<'w>(machine: &mut Machine<'_, 'w>, words: Vec<Value<'w>>) {
    let earlier = flags_so_far(machine);
    machine.remember(FLAGS, Value::list([earlier, words].concat()));
}

fn unknown_flag<'w>() -> Vec<Value<'w>> {
    vec![Value::text(&format!("--{HOLE}"))]
}

fn execute<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let command = command_of(machine, call);
    if command.is_none() && !typing::type_of(machine.link(), call.node.receiver()?).is_external(COMMAND) {
        return None;
    }
    let line = machine.recall(LINE).unwrap_or_default();
    let line = with_flags(machine, line);
    let words = machine.elements(&line).unwrap_or_default();
    // cobra answers these itself, and runs no command.
    if words.first().and_then(Value::string) == Some("help") || words.iter().any(|it| it.string() == Some("--help")) {
        return None;
    }
    let outcome = match command.filter(|literal| !machine.link().is_test_code(*literal) && line.is_known()) {
        Some(start) => {
            let (line, position) = select(machine, start, &words).unzip();
            machine.command(&line.unwrap_or_default(), position)
        }
        None => {
            let first = words.first().and_then(Value::string);
            // A test may run the only command by itself, and then the line holds only that command's own arguments.
            let by_itself = match (command, commands(machine).as_slice()) {
                (None, [(only, _, word)]) if word.as_deref() != first => Some(*only),
                _ => None,
            };
            machine.command(&line, by_itself)
        }
    };
    if sets_a_flag_variable(machine) {
        machine.add_to_request(&outcome, &Value::unknown());
    }
    Some(Value::derived([&outcome]).as_error())
}

/// The rest of a line, and the position of the endpoint that it selects.
fn select<'w>(machine: &Machine<'_, 'w>, start: Node<'w>, line: &[Value<'w>]) -> Option<(Value<'w>, usize)> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let options = endpoints.iter().flat_map(|endpoint| match &endpoint.kind {
        EndpointKind::Command { options, .. } => &options[..],
        _ => &[],
    });
    let (commands, words) = (selectable(link, &machine.project()), line.iter().map(Value::sketch).collect::<Vec<_>>());
    let (literal, selecting) = selected(&commands, &options.collect::<Vec<_>>(), start.id(), &words)?;
    let rest = line.iter().enumerate().filter(|(position, _)| !selecting.contains(position));
    let position = endpoints.iter().position(|endpoint| endpoint.declaration == literal)?;
    Some((Value::list(rest.map(|(_, word)| word.clone()).collect()), position))
}

/// The names of the variables and fields that the flags of a project fill.
struct FlagVariables(FxHashSet<String>);

/// Whether the test's file assigns a variable or field that is named like one which a flag fills.
fn sets_a_flag_variable(machine: &Machine<'_, '_>) -> bool {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let variables = link.shared(machine.project(), |link| {
        let settings = endpoints.iter().flat_map(|endpoint| &endpoint.nodes).filter_map(|id| link.node(*id));
        FlagVariables(settings.filter_map(|call| Some(Flag::of(link, call)?.variable?.text().to_owned())).collect())
    });
    let is_one = |it: Node<'_>| it.role() == Role::Target && it.binding().is_none() && variables.0.contains(it.text());
    machine.test_file().and_then(|file| link.module(file)).is_some_and(|module| module.root().subtree().any(is_one))
}

/// The production functions of a project that execute a command.
struct Runners(Vec<NodeId>);

/// A test that calls such a function, or `main`, may run any command with any line.
pub(in crate::vocabulary) fn note_runner<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>) {
    let project = machine.project();
    let runners = machine.link().shared(&**project, |link| {
        let modules = production_modules(link, &project, WORDS);
        let is_on_a_command = |it| typing::type_of(link, it).is_external(COMMAND);
        let runs = calls_in(&modules).filter(|call| {
            call.name().is_some_and(|name| name.starts_with("Execute")) && call.receiver().is_some_and(is_on_a_command)
        });
        Runners(runs.filter_map(|call| call.enclosing(Kind::Function)).map(Node::id).collect())
    });
    if runners.0.contains(&function.id()) || function.name() == Some("main") && !runners.0.is_empty() {
        machine.command(&Value::unknown(), None);
    }
}

/// `command.RunE(command, arguments)`. Such a test often sets the variables of the flags, so any may have any value.
fn run_handler<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, line: &Value<'w>) -> Option<Value<'w>> {
    let command = command_of(machine, call)?;
    let (position, ..) = commands(machine).into_iter().find(|(_, literal, _)| *literal == Some(command))?;
    let line = with_flags(machine, line.clone());
    let outcome = machine.command(&line, Some(position));
    machine.add_to_request(&outcome, &Value::unknown());
    Some(Value::derived([&outcome]).as_error())
}

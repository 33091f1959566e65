//! Inside a test: the command that it runs, and its command line.

use testaudit_analysis::evaluate::{Data, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::Node;

use super::{COMMAND, is_command};
use crate::typing;
use crate::vocabulary::makers::{maker_of, result_of};

// The keys under which a test's command line is remembered.
const LINE: &str = "command line";
/// The flags that it has set one by one.
const FLAGS: &str = "flags";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.name, call.arguments.positional.as_slice()) {
        ("SetArgs", [line]) => {
            machine.remember(LINE, line.clone());
            Some(Value::unknown())
        }
        ("Set", [name, value]) if super::flags::is_flag_set(maker_of(machine.link(), call.node.receiver()?)) => {
            let earlier = machine.recall(FLAGS).and_then(|flags| machine.elements(&flags)).unwrap_or_default();
            let flag = Value::text(&format!("--{}={}", name.sketch(), value.sketch()));
            machine.remember(FLAGS, Value::list([earlier, vec![flag]].concat()));
            Some(Value::unknown())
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

fn with_flags<'w>(machine: &mut Machine<'_, 'w>, line: Value<'w>) -> Value<'w> {
    let flags = machine.recall(FLAGS).and_then(|flags| machine.elements(&flags)).unwrap_or_default();
    let words = if line.is_null() { Some(Vec::new()) } else { machine.elements(&line) };
    words.map_or(line, |words| Value::list([words, flags].concat()))
}

fn execute<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let command = command_of(machine, call);
    if command.is_none() && !typing::type_of(machine.link(), call.node.receiver()?).is_external(COMMAND) {
        return None;
    }
    let line = machine.recall(LINE).unwrap_or_default();
    let line = with_flags(machine, line);
    let first = machine.element(&line, &Data::Integer(0).into(), call.node);
    let commands = commands(machine);
    // A test may run a subcommand by itself, and then the line holds only that command's own arguments.
    let by_itself = match (command, commands.as_slice()) {
        (None, [(only, _, word)]) if word.as_deref() != first.string() => Some(*only),
        _ => commands.iter().find(|(_, literal, word)| *literal == command && word.is_some()).map(|found| found.0),
    };
    Some(Value::derived([&machine.command(&line, by_itself)]).as_error())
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

//! Commands of argparse.
//!
//! An endpoint's nodes are the call that makes its parser, the same for each parser around it, and
//! last the function that runs the program, if there is one.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Endpoint, EndpointKind, Form, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::{command_lines, maker, options};
use crate::names::is_boolean;

/// Parsers and groups within each other, which may form a cycle.
const DEEPEST_PARSER: usize = 6;

const SWITCHES: &[&str] =
    &["store_true", "store_false", "store_const", "append_const", "count", "BooleanOptionalAction"];

/// What the selected command fixes in the parsed arguments: its own name, and `set_defaults`.
const FIXED: &str = "fixed arguments";

pub(super) fn endpoints<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let endpoint = |&parser: &Node<'w>| {
        let lineage: Vec<_> =
            std::iter::successors(Some(parser), |it| parent(link, *it)).take(DEEPEST_PARSER).collect();
        let words =
            lineage.iter().rev().filter(|it| it.name() == Some("add_parser")).filter_map(|it| it.argument(0)?.string());
        let options = calls_on(link, parser, "add_argument").filter_map(option).collect();
        let functions = parser.module().root().statements().filter(|it| it.is(Kind::Function) && parses(*it));
        // `main` is likelier to run the program than the helper that only parses for it.
        let runner = functions.max_by_key(|function| function.name() == Some("main"));
        Endpoint {
            kind: EndpointKind::Command { words: words.map(str::to_owned).collect(), options },
            declaration: parser.id(),
            nodes: lineage.iter().chain(&runner).map(|node| node.id()).collect(),
        }
    };
    calls.iter().filter(|call| is_parser(**call)).map(endpoint).collect()
}

fn is_parser(call: Node<'_>) -> bool {
    call.is(Kind::Call) && matches!(call.name(), Some("ArgumentParser" | "add_parser"))
}

pub(super) fn declares(link: &Link<'_>, endpoint: &Endpoint) -> bool {
    link.node(endpoint.declaration).is_some_and(is_parser)
}

/// Whether this is the outermost parser of the program that `function` runs.
pub(super) fn is_run_by(endpoint: &Endpoint, function: Node<'_>) -> bool {
    endpoint.nodes[1..] == [function.id()]
        && matches!(&endpoint.kind, EndpointKind::Command { words, .. } if words.is_empty())
}

/// Whether a function parses a command line, itself or by a helper in its file.
pub(super) fn parses<'w>(function: Node<'w>) -> bool {
    let calls = |function: Node<'w>| function.subtree().filter(|node| node.is(Kind::Call));
    let directly = |function| {
        calls(function)
            .any(|call| call.receiver().is_some() && matches!(call.name(), Some("parse_args" | "parse_known_args")))
    };
    let helper = |call: Node<'w>| call.child(Role::Callee)?.binding()?.writer().filter(|it| it.is(Kind::Function));
    function.owner().is_none()
        && (directly(function) || function.name() == Some("main") && calls(function).filter_map(helper).any(directly))
}

/// The parser whose subparsers or group a call is made on.
fn parent<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Node<'w>> {
    let made_on = |call: &Node<'w>| maker(link, call.receiver()?);
    std::iter::successors(made_on(&call), made_on).take(DEEPEST_PARSER).find(|call| is_parser(*call))
}

fn calls_on<'w>(link: &Link<'w>, parser: Node<'w>, method: &str) -> impl Iterator<Item = Node<'w>> {
    let calls = parser.module().root().subtree().filter(move |node| node.is(Kind::Call) && node.name() == Some(method));
    calls.filter(move |call| parent(link, *call) == Some(parser))
}

pub(super) fn option(call: Node<'_>) -> Option<CommandOption> {
    let words: Vec<_> = call.positional().filter_map(Node::string).collect();
    let written = words.iter().find(|word| word.starts_with("--")).or(words.first())?;
    let name = call.keyword("dest").and_then(Node::string).unwrap_or(written.trim_start_matches('-'));
    Some(CommandOption {
        name: name.replace('-', "_"),
        flags: words.iter().filter(|word| word.starts_with('-')).map(|&flag| flag.to_owned()).collect(),
        takes_value: call.keyword("action").is_none_or(|action| !SWITCHES.contains(&action.text())),
    })
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, words: &[String], nodes: &[Node<'w>]) {
    let (link, Some(&parser)) = (machine.link(), nodes.first()) else { return };
    calls_on(link, parser, "add_argument").for_each(|call| declare(machine, call));
    let mut fixed = Vec::new();
    for &outer in nodes[1..].iter().filter(|node| is_parser(**node)) {
        // The options of a group are not this command's own.
        fixed.extend(calls_on(link, outer, "add_argument").filter_map(option).map(|it| (it.name, Value::unknown())));
    }
    for (&chosen, word) in nodes.iter().zip(words.iter().rev()) {
        let destination = chosen.receiver().and_then(|subparsers| maker(link, subparsers)?.keyword("dest")?.string());
        fixed.extend(destination.map(|name| (name.to_owned(), Value::text(word))));
    }
    for call in calls_on(link, parser, "set_defaults") {
        fixed.extend(machine.arguments(call).keyword_record().fields());
    }
    machine.remember(FIXED, Value::record(fixed));
    let has_commands = calls_on(link, parser, "add_subparsers").next().is_some();
    if let Some(&runner) = nodes.last().filter(|node| node.is(Kind::Function) && !has_commands) {
        let handler = machine.function_value(runner, None);
        let line = machine.inputs();
        machine.run_handler(&handler, vec![line]);
    }
}

pub(super) fn declare<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) {
    let Some(option) = option(call) else { return };
    let input = machine.input(&option.name);
    let converter = call.keyword("type");
    let input = machine.declare_type(&input, converter);
    if let Some(function) = converter.and_then(|converter| machine.link().follow(converter).function()) {
        super::validate(machine, function, Value::unknown(), Arguments::of([input.clone()]));
    }
    let is_of_type = |name| converter.and_then(Node::name) == Some(name);
    options::declare_number(machine, &input, is_of_type("int"), is_of_type("float"));
    let is_single_argument = option.flags.is_empty() && call.keyword("nargs").is_none();
    if call.keyword("required").map_or(is_single_argument, |required| is_boolean(required, true)) {
        machine.declare_form(&input, Form::Present);
    }
    let unset = if option.takes_value { Value::unknown() } else { Data::Boolean(false).into() };
    let default = call.keyword("default").map_or(unset, |default| machine.evaluate(default));
    machine.declare_default(&input, &default);
    let Some(written) = call.keyword("choices") else { return };
    let choices = machine.evaluate(written);
    let constraints = match &choices.data {
        Data::Range(range) => vec![Constraint::AtLeast(range.0.clone()), Constraint::Below(range.1.clone())],
        _ => vec![machine.elements(&choices).map_or(Constraint::Other, Constraint::OneOf)],
    };
    constraints.into_iter().for_each(|constraint| machine.constrain(&input, constraint, written, Strength::Enforced));
}

/// `parser.parse_args(line)` in a test, on the project's only program.
pub(super) fn parse<'w>(machine: &mut Machine<'_, 'w>, line: Option<&Value<'w>>) -> Option<Value<'w>> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let is_program =
        |endpoint: &Endpoint| link.node(endpoint.declaration).is_some_and(|it| it.name() == Some("ArgumentParser"));
    let mut programs = (0..endpoints.len()).filter(|&position| is_program(&endpoints[position]));
    let only = programs.next().filter(|_| programs.next().is_none())?;
    Some(command_lines::run_from(machine, only, line?))
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let fixed = machine.recall(FIXED)?;
    let on_a_parser =
        call.path.starts_with("argparse.") || call.node.receiver().is_some_and(|it| it.text().ends_with("parser"));
    match call.name {
        "parse_args" => Some(machine.inputs()),
        "parse_known_args" => Some(Value::list(vec![machine.inputs(), Value::unknown()])),
        "error" if on_a_parser => {
            machine.reject_and_stop(call.node);
            Some(Value::unknown())
        }
        // Declaring an option runs neither its converter nor its command.
        "add_argument" | "set_defaults" => Some(Value::unknown()),
        name => {
            let handler = fixed.field(name).filter(|_| call.receiver.is_some_and(Value::depends_on_input))?;
            Some(machine.run_handler(&handler, call.arguments.positional.clone()))
        }
    }
}

pub(super) fn member<'w>(machine: &mut Machine<'_, 'w>, object: &Value<'w>, name: &str) -> Option<Value<'w>> {
    machine.recall(FIXED).filter(|_| matches!(object.data, Data::Input(_)))?.field(name)
}

/// What `main` returns is the program's exit code.
pub(super) fn returned<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
    let is_literal = node.child(Role::Value).is_some_and(|written| !written.is(Kind::Call));
    if machine.recall(FIXED).is_some() && is_literal && value.integer().is_some_and(|code| code != 0) {
        machine.reject(node);
    }
}

//! The commands of commander: where they are declared, how tests run them, and their contracts.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Endpoint, EndpointKind, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::texts::{capitalised, constant_text};

use super::package;
use crate::nodes::{constant, external_path, unawaited, uncast};

const PACKAGES: &[&str] = &["commander", "@commander-js/extra-typings"];
const DECLARES_VALUES: &[&str] = &["option", "requiredOption", "addOption", "argument", "arguments", "addArgument"];

/// Bounds the variables and factories behind a command, and the commands around it.
const DEEPEST: usize = 8;

/// What stands before a user's arguments in `process.argv`: the runtime and the script.
const LEADING_WORDS: usize = 2;

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.name {
        "parse" | "parseAsync" if machine.is_running_test() => run(machine, call),
        "error" if machine.is_reading_contract() && is_command(machine.link(), call) => {
            machine.reject_and_stop(call.node);
            Some(Value::unknown())
        }
        "opts" | "optsWithGlobals" if machine.is_reading_contract() && is_command(machine.link(), call) => {
            Some(machine.inputs())
        }
        _ => None,
    }
}

pub(super) fn declares(declaration: Node<'_>) -> bool {
    declaration.name() == Some("action")
}

fn is_command<'w>(link: &Link<'w>, call: &LibraryCall<'_, 'w>) -> bool {
    let is_typed_so =
        |receiver: Node<'w>| receiver.declared_type().is_some_and(|declared| declared.text() == "Command");
    PACKAGES.contains(&package(call.path))
        || call.node.receiver().is_some_and(|receiver| is_typed_so(receiver) || is_program(link, receiver))
}

fn is_program<'w>(link: &Link<'w>, receiver: Node<'w>) -> bool {
    command_of(link, receiver, 0).is_some_and(|command| !command.is(Kind::Parameter))
}

fn run<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let from_user =
        call.argument(1).and_then(|options| options.field("from")).is_some_and(|from| from.string() == Some("user"));
    let line = call.argument(0).filter(|line| from_user || matches!(line.data, Data::List(_)))?;
    let commands = machine.endpoints();
    let mut commands = commands.iter().filter(|endpoint| matches!(endpoint.kind, EndpointKind::Command { .. }));
    commands.find(|command| machine.link().node(command.declaration).is_some_and(declares))?;
    let skipped = if from_user { 0 } else { LEADING_WORDS };
    let program = call.node.receiver().and_then(|receiver| command_of(machine.link(), receiver, 0));
    if program.is_some_and(|program| is_the_tests_own(machine.link(), program)) {
        return None;
    }
    let above = program.and_then(|program| words_above(machine, program)).unwrap_or_default();
    let words = machine.elements(line).map(|words| [&above[..], words.get(skipped..).unwrap_or_default()].concat());
    let words = words.map(|words| without_an_alias(machine, words));
    // A line that is given to a subcommand never runs the program's own action.
    let words = words.filter(|words| above.is_empty() || selects_a_subcommand(machine, words)).map(Value::list);
    let outcome = machine.command(&words.unwrap_or_default(), None);
    machine.ran_on(call.receiver?);
    Some(outcome)
}

/// A program that a test makes is not the project's, unless other code gets it or gives it a command.
fn is_the_tests_own<'w>(link: &Link<'w>, program: Node<'w>) -> bool {
    let variable = program.ancestors().find(|outer| outer.is(Kind::Assign)).and_then(|it| it.child(Role::Target));
    let is_handed_on = variable.into_iter().flat_map(Node::occurrences).any(|name| name.role() == Role::Argument);
    let takes_commands = program.module().root().subtree().any(|it| it.is(Kind::Member) && it.text() == "addCommand");
    program.is(Kind::Construct) && link.is_test_code(program) && !is_handed_on && !takes_commands
}

/// The words that select a subcommand which a test runs by itself, as if it were the program.
fn words_above<'w>(machine: &Machine<'_, 'w>, command: Node<'w>) -> Option<Vec<Value<'w>>> {
    let name = constant_text(machine.link(), command.argument(0)?)?;
    machine.endpoints().iter().find_map(|endpoint| match &endpoint.kind {
        EndpointKind::Command { words, .. } => {
            Some(words[..=words.iter().position(|word| *word == name)?].iter().map(|word| Value::text(word)).collect())
        }
        _ => None,
    })
}

/// A command line with the command's own name in the place of any alias.
fn without_an_alias<'w>(machine: &Machine<'_, 'w>, mut line: Vec<Value<'w>>) -> Vec<Value<'w>> {
    for endpoint in machine.endpoints().iter() {
        let EndpointKind::Command { words, .. } = &endpoint.kind else { continue };
        let Some((own, above)) = words.split_last().filter(|(_, above)| above.len() < line.len()) else { continue };
        let chain = std::iter::successors(machine.link().node(endpoint.declaration), |call| call.receiver());
        let mut aliases =
            chain.filter(|call| call.name() == Some("alias")).filter_map(|call| call.argument(0)?.string());
        let is_below = above.iter().zip(&line).all(|(word, given)| given.string() == Some(word));
        if is_below && aliases.any(|alias| line[above.len()].string() == Some(alias)) {
            line[above.len()] = Value::text(own);
        }
    }
    line
}

fn selects_a_subcommand<'w>(machine: &Machine<'_, 'w>, line: &[Value<'w>]) -> bool {
    let line: Vec<_> = line.iter().map(Value::sketch).collect();
    let fits = |endpoint: &Endpoint| matches!(&endpoint.kind, EndpointKind::Command { words, .. } if !words.is_empty() && line.starts_with(words));
    machine.endpoints().iter().any(fits)
}

/// An endpoint is declared by its `action`; its nodes are the calls that declare its values.
pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let on_commands = |names: &[&str]| -> Vec<(Node<'w>, Node<'w>)> {
        let named = calls.iter().filter(|call| call.name().is_some_and(|name| names.contains(&name)));
        named.filter_map(|&call| Some((command_of(link, call.receiver()?, 0)?, call))).collect()
    };
    let (declarations, additions) = (on_commands(DECLARES_VALUES), on_commands(&["addCommand"]));
    let endpoint = |(command, action): (Node<'w>, Node<'w>)| {
        let own = declarations.iter().filter(|(owner, _)| *owner == command).map(|(_, call)| *call);
        let mut nodes: Vec<Node<'w>> =
            Some(command).filter(|command| command.name() == Some("command")).into_iter().chain(own).collect();
        nodes.sort_by_key(|call| call.span().end);
        let options = nodes.iter().flat_map(|&call| options(link, call)).collect();
        let kind = EndpointKind::Command { words: words(link, command, &additions, 0), options };
        Endpoint { kind, declaration: action.id(), nodes: nodes.iter().map(|node| node.id()).collect() }
    };
    on_commands(&["action"]).into_iter().filter(|(command, _)| !command.is(Kind::Parameter)).map(endpoint).collect()
}

/// The node that makes the command which an expression gives, or the parameter that receives it.
fn command_of<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Node<'w>> {
    let node = Some(unawaited(uncast(expression))).filter(|_| depth < DEEPEST)?;
    let is_of_commander =
        |node: Node<'w>| external_path(link, node).is_some_and(|path| PACKAGES.contains(&package(&path)));
    let Some(callee) = node.child(Role::Callee) else {
        if is_of_commander(node) {
            return Some(node.module().root());
        }
        let variable = link.follow(node).node()?;
        let value =
            if variable.is(Kind::Name) { variable.writes().find_map(Node::initializer) } else { Some(variable) };
        return variable
            .writer()
            .filter(|writer| writer.is(Kind::Parameter))
            .or_else(|| command_of(link, value?, depth + 1));
    };
    if matches!(node.name(), Some("Command" | "createCommand")) && is_of_commander(callee) {
        return Some(node);
    }
    if let Some(factory) = link.follow(callee).function() {
        return command_of(link, factory.statements().last()?, depth + 1);
    }
    let parent = command_of(link, node.receiver()?, depth)?;
    Some(if node.name() == Some("command") { node } else { parent })
}

/// The words that select a command; `additions` are the calls of `addCommand`, with their receivers.
fn words<'w>(link: &Link<'w>, command: Node<'w>, additions: &[(Node<'w>, Node<'w>)], depth: usize) -> Vec<String> {
    let adds_it = |(_, call): &&(Node<'w>, Node<'w>)| {
        call.argument(0).and_then(|added| command_of(link, added, 0)) == Some(command)
    };
    let parent = match command.name() {
        Some("command") => command.receiver().and_then(|receiver| command_of(link, receiver, 0)),
        _ => additions.iter().find(adds_it).map(|(parent, _)| *parent),
    };
    let Some(parent) = parent.filter(|_| depth < DEEPEST) else { return Vec::new() };
    let renamed = command.ancestors().take_while(|outer| matches!(outer.kind(), Kind::Call | Kind::Member));
    let named_by =
        renamed.filter(|outer| outer.is(Kind::Call) && outer.name() == Some("name")).last().unwrap_or(command);
    let usage = named_by.argument(0).and_then(|usage| constant_text(link, usage)).unwrap_or_default();
    let mut words = words(link, parent, additions, depth + 1);
    words.extend(usage.split_whitespace().next().map(str::to_owned));
    words
}

/// The calls that build one declaration, first to last: itself, or `new Option(…).choices(…)`.
fn steps<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<Node<'w>> {
    let built = call.argument(0).filter(|_| call.name().is_some_and(|name| name.starts_with("add")));
    let Some(built) = built else { return vec![call] };
    let mut steps: Vec<Node<'w>> =
        std::iter::successors(Some(constant(link, built)), |step| step.receiver().filter(|_| step.is(Kind::Call)))
            .collect();
    steps.reverse();
    steps
}

/// What a usage such as `-w, --width <pixels>` or `copy <source> [target]` declares.
fn options<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<CommandOption> {
    let usage = steps(link, call).first().and_then(|first| constant_text(link, first.argument(0)?)).unwrap_or_default();
    let words = usage.split([' ', ',', '|']);
    let flags: Vec<String> = words.clone().filter(|word| word.starts_with('-')).map(str::to_owned).collect();
    let mut placeholders =
        words.filter(|word| word.starts_with(['<', '['])).map(|word| word.trim_matches(['<', '>', '[', ']', '.']));
    match flags.last() {
        Some(long) => vec![CommandOption {
            name: camel_case(long.trim_start_matches("--no-")),
            takes_value: placeholders.next().is_some(),
            flags,
        }],
        None => placeholders
            .map(|name| CommandOption { name: name.to_owned(), flags: Vec::new(), takes_value: true })
            .collect(),
    }
}

pub(super) fn camel_case(flag: &str) -> String {
    let mut words = flag.split('-').filter(|word| !word.is_empty());
    words.next().unwrap_or_default().to_owned() + &words.map(capitalised).collect::<String>()
}

/// An action gets each argument, then the options, then its command.
pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, action: Node<'w>, declarations: &[Node<'w>]) {
    let mut arguments = Vec::new();
    for &declaration in declarations {
        for option in options(machine.link(), declaration) {
            let input = machine.input(&option.name);
            steps(machine.link(), declaration).into_iter().for_each(|step| constrain(machine, step, &input));
            arguments.extend(option.flags.is_empty().then_some(input));
        }
    }
    arguments.extend([machine.inputs(), machine.library("commander.command", action)]);
    let handler = action.argument(0).map(|handler| machine.evaluate(handler)).unwrap_or_default();
    machine.run_handler(&handler, arguments);
}

/// The action and what it gets for a command line. An argument is known where no parser or default stands between.
pub(super) fn serve<'w>(
    machine: &mut Machine<'_, 'w>,
    command: &Endpoint,
    values: &Value<'w>,
) -> Option<(Value<'w>, Arguments<'w>)> {
    let (link, mut arguments) = (machine.link(), Vec::new());
    let action = link.node(command.declaration).filter(|it| declares(*it))?;
    for declaration in command.nodes.iter().filter_map(|id| link.node(*id)) {
        let usage = declaration.argument(0).and_then(Node::string);
        let is_plain = declaration.argument(2).is_none() && usage.is_some_and(|usage| !usage.contains("..."));
        let positional = options(link, declaration).into_iter().filter(|option| option.flags.is_empty());
        arguments.extend(positional.map(|option| values.field(&option.name).filter(|_| is_plain).unwrap_or_default()));
    }
    let action = machine.evaluate(action.argument(0)?);
    Some((action, Arguments { open: true, ..Arguments::of(arguments) }))
}

fn constrain<'w>(machine: &mut Machine<'_, 'w>, step: Node<'w>, input: &Value<'w>) {
    let before_settings = if matches!(step.name(), Some("choices" | "default" | "argParser")) { 0 } else { 2 };
    for argument in step.positional().skip(before_settings) {
        let value = machine.evaluate(argument);
        match (step.name(), &value.data) {
            (_, Data::Function(_)) => drop(machine.run_handler(&value, vec![input.clone(), Value::unknown()])),
            (Some("choices"), _) => {
                let members = machine.elements(&value).map_or(Constraint::Other, Constraint::OneOf);
                machine.constrain(input, members, step, Strength::Enforced);
            }
            _ => machine.declare_default(input, &value),
        }
    }
}

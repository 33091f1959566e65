//! picocli's trees of commands, and the command lines that tests run on them.

use testaudit_analysis::evaluate::{Arguments, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::picocli::COMMAND;
use super::{annotation, options, production_files};
use crate::annotations::{class_literal, constant_text};
use crate::libraries::lists;
use crate::types::Type;
use crate::typing;

const COMMAND_LINE: &str = "picocli.CommandLine";
const ADDS: &str = "addSubcommand";

/// Functions that take a command and its arguments, and run it.
const RUNNERS: &str =
    "picocli.CommandLine.call picocli.CommandLine.run io.micronaut.configuration.picocli.PicocliRunner.*";

/// Variables, chains and functions that hand a command on are followed this far.
const MOST_STEPS: usize = 64;

/// A command below another.
#[derive(Clone)]
struct Subcommand<'w> {
    parent: Node<'w>,
    /// Its name, and then its aliases.
    names: Vec<String>,
    command: Node<'w>,
}

/// A class that is no other's subcommand is a program.
pub(super) fn commands<'w>(link: &Link<'w>, classes: &[Node<'w>]) -> Vec<Endpoint> {
    let tops = classes.iter().filter(|class| class.enclosing(Kind::Class).is_none());
    let added: Vec<_> = tops.flat_map(|class| added_in(link, *class)).collect();
    let commands: Vec<_> =
        classes.iter().copied().filter(|class| annotation(link, *class, COMMAND).is_some()).collect();
    let listed: Vec<_> = commands.iter().flat_map(|it| subcommands(link, *it, &added)).map(|it| it.command).collect();
    let programs = commands.into_iter().filter(|command| !listed.contains(command));
    let mut pending: Vec<_> = programs.map(|program| (program, Vec::new())).collect();
    let mut endpoints: Vec<Endpoint> = Vec::new();
    while let Some((command, words)) = pending.pop() {
        if endpoints.iter().any(|known| known.declaration == command.id()) {
            continue;
        }
        for Subcommand { names, command, .. } in subcommands(link, command, &added) {
            pending.push((command, words.iter().chain(names.first()).cloned().collect()));
        }
        let kind = EndpointKind::Command { words, options: options::of(link, command) };
        endpoints.push(Endpoint { kind, declaration: command.id(), nodes: vec![command.id()] });
    }
    endpoints
}

fn subcommands<'w>(link: &Link<'w>, parent: Node<'w>, added: &[Subcommand<'w>]) -> Vec<Subcommand<'w>> {
    let listed = annotation(link, parent, COMMAND).map(|mark| mark.values("subcommands")).unwrap_or_default();
    let classes = listed.into_iter().filter_map(|written| link.type_definition(written).class());
    let methods = parent
        .all(Role::Member)
        .filter(|member| member.is(Kind::Function) && annotation(link, *member, COMMAND).is_some());
    let declared = classes.chain(methods).map(|command| Subcommand { parent, names: names_of(link, command), command });
    declared.chain(added.iter().filter(|added| added.parent == parent).cloned()).collect()
}

fn names_of<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<String> {
    let mark = annotation(link, command, COMMAND);
    let name = mark.as_ref().and_then(|mark| mark.text(link, "name")).or_else(|| command.name().map(str::to_owned));
    name.into_iter().chain(mark.and_then(|mark| mark.texts(link, "aliases")).unwrap_or_default()).collect()
}

/// What the calls `addSubcommand(name?, command, aliases…)` in some code add.
fn added_in<'w>(link: &Link<'w>, code: Node<'w>) -> Vec<Subcommand<'w>> {
    let added = |call: Node<'w>| {
        let command = call.positional().find_map(|argument| command_of(link, argument))?;
        let given = call.positional().filter_map(|argument| constant_text(link, argument));
        let names = given.chain(names_of(link, command)).collect();
        Some(Subcommand { parent: command_of(link, call.receiver()?)?, names, command })
    };
    code.subtree().filter(|node| node.is(Kind::Call) && node.name() == Some(ADDS)).filter_map(added).collect()
}

/// The class of the command that an expression gives, alone or inside a `CommandLine`.
fn command_of<'w>(link: &Link<'w>, mut expression: Node<'w>) -> Option<Node<'w>> {
    for _ in 0..MOST_STEPS {
        if let Some(written) = class_literal(expression) {
            return link.type_definition(written).class();
        }
        let given = typing::type_of(link, expression);
        let own = expression.child(Role::Callee).and_then(|callee| link.resolve(callee).function());
        expression = match expression.kind() {
            _ if given.class().is_some() => return given.class(),
            Kind::Construct if given.path() == Some(COMMAND_LINE) => expression.argument(0)?,
            Kind::Call if let Some(own) = own => own.statements().last()?.child(Role::Value)?,
            Kind::Call if expression.name().is_some_and(|name| lists("add* register* set*", name)) => {
                expression.receiver()?
            }
            Kind::Name => expression.writes().find_map(Node::initializer)?,
            _ => return None,
        };
    }
    None
}

/// `new CommandLine(command).execute(arguments…)`, or a function that does the same.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    if machine.is_running_test() && lists(RUNNERS, call.path) {
        return run_at_once(machine, call);
    }
    let line = call.node.receiver().filter(|_| machine.is_running_test() && lists("execute parseArgs", call.name))?;
    (call.path.starts_with(COMMAND_LINE) || is_command_line(link, line)).then_some(())?;
    let made = call.receiver?.library().map(|chain| chain.calls()).unwrap_or_default();
    let class = made.first().and_then(|made| made.argument(0)).and_then(|command| class_of(machine, command));
    Some(run(machine, class.or_else(|| command_of(link, line)), call.arguments, call.node))
}

/// The command comes first. A context, a factory or streams may stand between it and the words.
fn run_at_once<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let class = class_of(machine, call.argument(0)?).or_else(|| command_of(link, call.node.argument(0)?));
    let is_no_word = |written: Node<'w>| {
        let given = typing::type_of(link, written);
        !matches!(given, Type::Array(_)) && given.path().is_some_and(|path| path != "java.lang.String")
    };
    let given = call.node.positional().zip(&call.arguments.positional).skip(1);
    let mut words: Vec<_> = given.skip_while(|(written, _)| is_no_word(*written)).map(|(_, it)| it.clone()).collect();
    // What stands before an array of words cannot be one of them.
    if matches!(words.last().map(|last| &last.data), Some(Data::List(_))) {
        words.drain(..words.len() - 1);
    }
    Some(run(machine, class, &Arguments::of(words), call.node))
}

fn class_of<'w>(machine: &Machine<'_, 'w>, command: &Value<'w>) -> Option<Node<'w>> {
    if let Data::Class(class) = command.data { Some(class) } else { machine.class_of(command) }
}

/// A production function that only hands its arguments to `execute`.
pub(super) fn dispatch<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let (link, mut parameters) = (machine.link(), function.all(Role::Parameter));
    let words = parameters.next().filter(|_| parameters.next().is_none())?;
    let is_array = words.tag() == "rest" || words.child(Role::Type)?.child(Role::Object)?.text() == crate::lower::ARRAY;
    let mut uses = words.child(Role::Target).filter(|_| is_array)?.occurrences().skip(1);
    let call = uses.next().filter(|_| uses.next().is_none())?.parent().filter(|call| call.name() == Some("execute"))?;
    let line = call.receiver().filter(|line| is_command_line(link, *line))?;
    Some(run(machine, command_of(link, line), arguments, function))
}

fn is_command_line<'w>(link: &Link<'w>, expression: Node<'w>) -> bool {
    let mut chain = std::iter::successors(Some(expression), |call| call.receiver());
    chain.any(|part| typing::type_of(link, part).path() == Some(COMMAND_LINE))
}

/// `site` stands in the file that runs the line, which may add subcommands of its own.
fn run<'w>(machine: &mut Machine<'_, 'w>, start: Option<Node<'w>>, given: &Arguments<'w>, site: Node<'w>) -> Value<'w> {
    let words = match &given.positional[..] {
        [array] if !matches!(array.data, Data::Text(_) | Data::Sketch(_)) => machine.elements(array),
        words => Some(words.to_vec()),
    };
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let found = start.zip(words).and_then(|(start, words)| {
        let (command, line) = descend(link, start, words, site);
        Some((endpoints.iter().position(|endpoint| endpoint.declaration == command.id())?, command, line))
    });
    match found {
        Some((position, command, line)) => {
            let special = options::special_values(link, command, &line);
            let outcome = machine.command(&Value::list(line), Some(position));
            machine.add_to_request(&outcome, &special);
            outcome.as_exit_code()
        }
        None => machine.command(&Value::unknown(), None).as_exit_code(),
    }
}

/// The last command that the words name, with its own arguments.
fn descend<'w>(link: &Link<'w>, start: Node<'w>, words: Vec<Value<'w>>, site: Node<'w>) -> (Node<'w>, Vec<Value<'w>>) {
    let project = link.project_of(start.path());
    let files = link.shared(("files that add subcommands", &project), |link| {
        production_files(link, &project, &[ADDS]).into_iter().map(str::to_owned).collect::<Vec<_>>()
    });
    let modules = std::iter::once(site.module()).chain(files.iter().filter_map(|file| link.module(file)));
    let added: Vec<_> = modules.flat_map(|module| added_in(link, module.root())).collect();
    // The options of a command may stand before the name of its subcommand.
    let (mut command, mut line) = (start, Vec::new());
    for word in words {
        match subcommands(link, command, &added).into_iter().find(|below| below.names.contains(&word.sketch())) {
            Some(below) => (command, line) = (below.command, Vec::new()),
            None => line.push(word),
        }
    }
    (command, line)
}

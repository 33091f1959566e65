//! The commands of Thor applications.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Endpoint, EndpointKind, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{declarations, descends_from, is_bare, words};
use crate::discovery::lies_with_tests;

/// Set while a command is read.
const RUNNING: &str = "running a command";

/// The command line's object that a test has built last.
const BUILT: &str = "an object of Thor";

/// Subcommands within subcommands.
const DEEPEST: usize = 8;

pub(super) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let files = link.files_containing(project, "rb", &["Thor", "  desc \"", "  desc '"]);
    let modules = files.into_iter().filter(|file| !lies_with_tests(link, file)).filter_map(|file| link.module(file));
    let nodes = modules.flat_map(|module| module.root().subtree());
    let classes: Vec<_> = nodes.filter(|node| node.is(Kind::Class) && descends_from(link, *node, "Thor")).collect();
    classes.iter().flat_map(|&class| commands(link, class, prefix(link, &classes, class))).collect()
}

/// The words under which other classes mount this one as a subcommand.
fn prefix<'w>(link: &Link<'w>, classes: &[Node<'w>], class: Node<'w>) -> Vec<String> {
    let mounting = |&(inner, _): &(Node<'w>, &'w str)| {
        let mut calls =
            classes.iter().flat_map(|outer| outer.all(Role::Member)).filter(|call| call.name() == Some("subcommand"));
        let call =
            calls.find(|call| call.argument(1).is_some_and(|mounted| link.follow(mounted).class() == Some(inner)))?;
        Some((call.owner()?, call.argument(0)?.string()?))
    };
    let mut prefix: Vec<_> = std::iter::successors(Some((class, "")), mounting)
        .skip(1)
        .take(DEEPEST)
        .map(|(_, word)| word.to_owned())
        .collect();
    prefix.reverse();
    prefix
}

/// The nodes of a command are its method, then the declarations of its options.
fn commands<'w>(link: &Link<'w>, class: Node<'w>, prefix: Vec<String>) -> Vec<Endpoint> {
    let shared: Vec<_> =
        declarations(link, class).into_iter().filter(|call| call.name() == Some("class_option")).collect();
    let (mut commands, mut usage, mut declared) = (Vec::new(), None, shared.clone());
    for member in class.all(Role::Member) {
        match (member.kind(), member.name()) {
            (Kind::Call, Some("desc")) => usage = member.argument(0).map(|usage| usage.text()),
            (Kind::Call, Some("option" | "method_option")) => declared.push(member),
            (Kind::Call, Some("method_options")) => declared.extend(member.all(Role::Argument)),
            (Kind::Call, Some("subcommand")) => usage = None,
            (Kind::Function, Some(name)) if !member.has(Flags::STATIC) => {
                let declared = std::mem::replace(&mut declared, shared.clone());
                let Some(usage) = usage.take() else { continue };
                let written = usage.split(' ').next().filter(|word| word.replace('-', "_") == name).unwrap_or(name);
                let arguments = member.all(Role::Parameter).filter_map(Node::name);
                let arguments =
                    arguments.map(|name| CommandOption { name: name.to_owned(), flags: Vec::new(), takes_value: true });
                let options = arguments.chain(declared.iter().copied().filter_map(option)).collect();
                let kind = EndpointKind::Command {
                    words: prefix.iter().cloned().chain([written.to_owned()]).collect(),
                    options,
                };
                commands.push(Endpoint {
                    kind,
                    declaration: member.id(),
                    nodes: [member].into_iter().chain(declared).map(Node::id).collect(),
                });
            }
            _ => {}
        }
    }
    commands
}

/// An option is declared by a call, or by an entry of `method_options` that gives its type or its default.
fn option_name(declaration: Node<'_>) -> Option<&str> {
    if declaration.is(Kind::Entry) { declaration.name() } else { declaration.argument(0)?.string() }
}

fn option(declaration: Node<'_>) -> Option<CommandOption> {
    let name = option_name(declaration)?;
    let written_type = declaration.keyword("type").or(declaration.child(Role::Value));
    let is_switch = written_type.is_some_and(|written| matches!(written.text(), "boolean" | "true" | "false"));
    let dashed = name.replace('_', "-");
    let aliases = declaration.keyword("aliases").into_iter().flat_map(words);
    let aliases = aliases.map(|alias| if alias.starts_with('-') { alias.to_owned() } else { format!("-{alias}") });
    let flags = [format!("--{dashed}"), format!("--{name}")]
        .into_iter()
        .chain(is_switch.then(|| format!("--no-{dashed}")))
        .chain(aliases);
    Some(CommandOption { name: name.to_owned(), flags: flags.collect(), takes_value: !is_switch })
}

pub(super) fn enter(machine: &mut Machine<'_, '_>, endpoint: &Endpoint) {
    let nodes: Vec<_> = endpoint.nodes.iter().filter_map(|&id| machine.link().node(id)).collect();
    let Some((&method, options)) = nodes.split_first() else { return };
    for &option in options {
        let Some(name) = option_name(option) else { continue };
        let (input, settings) = (machine.input(name), machine.arguments(option));
        let in_short =
            option.child(Role::Value).filter(|value| !value.is(Kind::Symbol)).map(|value| machine.evaluate(value));
        settings
            .keyword("default")
            .or(in_short.as_ref())
            .into_iter()
            .for_each(|default| machine.declare_default(&input, default));
        let is_required =
            settings.keyword("required").is_some_and(|required| matches!(required.data, Data::Boolean(true)));
        let members = settings.keyword("enum").and_then(|members| machine.elements(members));
        for constraint in members.map(Constraint::OneOf).into_iter().chain(is_required.then_some(Constraint::Required))
        {
            machine.constrain(&input, constraint, option, Strength::Enforced);
        }
    }
    machine.remember(RUNNING, Value::unknown());
    let arguments =
        method.all(Role::Parameter).map(|parameter| machine.input(parameter.name().unwrap_or_default())).collect();
    let method = machine.function_value(method, None);
    machine.run_handler(&method, arguments);
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if call.name == "options" && is_bare(call) {
        return machine.recall(RUNNING).map(|_| machine.inputs());
    }
    if call.name == "and_return" && call.receiver.is_some_and(stubs_options) {
        let built = machine.recall(BUILT)?;
        machine.set_field(
            &built,
            "options",
            call.argument(0).cloned().unwrap_or_else(|| call.arguments.keyword_record()),
        );
        return None;
    }
    let receiver = call.receiver.filter(|_| matches!(call.name, "start" | "invoke") && machine.is_running_test())?;
    let class = if let Data::Class(class) = receiver.data { class } else { machine.class_of(receiver)? };
    let first = call.argument(0).filter(|_| descends_from(machine.link(), class, "Thor"))?;
    let mut line = if call.name == "start" { machine.elements(first) } else { Some(vec![first.clone()]) };
    if let (Some(line), "invoke") = (&mut line, call.name) {
        line.extend(call.argument(1).and_then(|arguments| machine.elements(arguments)).unwrap_or_default());
    }
    // A class may be started on its own although another mounts it, and `-` and `_` are alike.
    let name = line.as_ref().and_then(|line| line.first()?.string());
    let name = name.map(|word| mapped(machine.link(), class, word).unwrap_or(word).replace('-', "_"));
    let method = name.and_then(|name| machine.link().class_member(class, &name)).map(Node::id);
    let own = machine.endpoints().iter().position(|endpoint| Some(endpoint.declaration) == method);
    let line = line.map(|line| Value::list(line.into_iter().skip(usize::from(own.is_some())).collect()));
    let outcome = machine.command(&line.unwrap_or_default(), own);
    if call.name == "invoke" {
        receiver.field("options").into_iter().for_each(|options| machine.add_to_request(&outcome, &options));
        machine.add_to_request(&outcome, &call.argument(2).cloned().unwrap_or_else(|| call.arguments.keyword_record()));
    }
    Some(outcome)
}

/// The command that `map "rm" => :remove` makes a word stand for.
fn mapped<'w>(link: &Link<'w>, class: Node<'w>, word: &str) -> Option<&'w str> {
    let maps = declarations(link, class).into_iter().filter(|call| call.name() == Some("map"));
    let is_its_entry = |entry: &Node<'w>| entry.child(Role::Key).into_iter().flat_map(words).any(|key| key == word);
    maps.flat_map(|call| call.all(Role::Argument)).find(is_its_entry)?.child(Role::Value)?.string()
}

fn stubs_options(stub: &Value<'_>) -> bool {
    stub.library().is_some_and(|it| it.name() == "receive" && it.argument(0).and_then(Value::string) == Some("options"))
}

/// `Cli.new(arguments, options)` runs no command. It keeps the options for those that are then called on it.
pub(super) fn construct<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let link = machine.link();
    let class =
        machine.class_of(object).filter(|class| machine.is_running_test() && descends_from(link, *class, "Thor"))?;
    let built = link.class_member(class, "initialize").is_none().then(|| Value::instance(class))?;
    // A list of words is parsed against the options of the class, which is not modelled.
    let given = arguments
        .positional
        .get(1)
        .map(|it| if matches!(it.data, Data::List(_)) { Value::unknown() } else { it.clone() });
    machine.set_field(&built, "options", given.unwrap_or_else(|| arguments.keyword_record()));
    machine.remember(BUILT, built.clone());
    Some(built)
}

/// A call of a command's method, with the arguments and the options that it gets.
pub(super) fn as_request<'w>(
    machine: &mut Machine<'_, 'w>,
    method: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<(usize, Value<'w>)> {
    method.owner().filter(|class| descends_from(machine.link(), *class, "Thor"))?;
    let position = machine.endpoints().iter().position(|endpoint| endpoint.declaration == method.id())?;
    let options = machine.recall(BUILT).and_then(|built| built.field("options")).unwrap_or_default();
    let names = method.all(Role::Parameter).filter_map(Node::name).map(str::to_owned);
    let values = options.fields().into_iter().chain(names.zip(arguments.positional.iter().cloned()));
    let open = arguments.open || !matches!(&options.data, Data::Object(record) if !record.open.get());
    let keywords = values.map(|(name, value)| (name.into(), value)).collect();
    Some((position, Arguments { keywords, open, ..Arguments::default() }.keyword_record()))
}

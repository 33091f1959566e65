//! The commands of yargs, which are objects or the arguments of `command`, and the tests that parse a line with them.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Endpoint, EndpointKind, Form, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::texts::constant_text;

use super::commander::camel_case;
use super::{comes_from, package};
use crate::nodes::{constant, is_false, option};

const PACKAGE: &str = "yargs";

/// What declares a command, in either form.
struct Command<'w> {
    /// `greet <name> [title]`.
    usage: String,
    builder: Option<Node<'w>>,
    handler: Node<'w>,
}

/// An endpoint is declared by its object or its call of `command`. Its one node is the handler.
pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let registrations = calls.iter().filter(|call| call.name() == Some("command") && comes_from(link, **call, PACKAGE));
    let objects = |call: Node<'w>| match call.argument(0).map(|first| constant(link, first)) {
        Some(list) if list.is(Kind::Collection) && call.argument(1).is_none() => {
            list.children().map(|item| constant(link, item)).collect()
        }
        Some(object) if object.is(Kind::Record) => vec![object],
        _ => vec![call],
    };
    let mut declarations: Vec<_> = registrations.flat_map(|call| objects(*call)).collect();
    declarations.sort_by_key(|it| (it.path(), it.span().end));
    declarations.dedup();
    let endpoint = |declaration: Node<'w>| {
        let command = Command::of(link, declaration)?;
        let words = command.usage.split_whitespace().take(1).filter(|word| !matches!(*word, "$0" | "*"));
        let options = command.options(link).into_iter().map(|(option, _)| option).collect();
        let kind = EndpointKind::Command { words: words.map(str::to_owned).collect(), options };
        Some(Endpoint { kind, declaration: declaration.id(), nodes: vec![command.handler.id()] })
    };
    declarations.into_iter().filter_map(endpoint).collect()
}

impl<'w> Command<'w> {
    fn of(link: &Link<'w>, declaration: Node<'w>) -> Option<Command<'w>> {
        let part = |key, position| match declaration.kind() {
            Kind::Record => option(declaration, key),
            _ => declaration.argument(position),
        };
        // In a list, aliases follow the usage.
        let usage = constant(link, part("command", 0)?);
        let usage =
            constant_text(link, usage.children().next().filter(|_| usage.is(Kind::Collection)).unwrap_or(usage))?;
        Some(Command { usage, builder: part("builder", 2).map(|it| constant(link, it)), handler: part("handler", 3)? })
    }

    /// The arguments in their order and then the options, each with the record of its settings.
    fn options(&self, link: &Link<'w>) -> Vec<(CommandOption, Option<Node<'w>>)> {
        let mut described = self.described(link);
        let mut all = Vec::new();
        for word in self.usage.split_whitespace().skip(1) {
            let name = word.trim_matches(['<', '>', '[', ']', '.']);
            let settings = described.extract_if(.., |(own, _)| own == name).last().map(|(_, settings)| settings);
            all.push((CommandOption { name: camel_case(name), flags: Vec::new(), takes_value: true }, settings));
        }
        for (name, settings) in described {
            let aliases = settings.keyword("alias").into_iter().flat_map(Node::subtree).filter_map(Node::string);
            let flag = |name: &str| format!("{}{name}", if name.len() == 1 { "-" } else { "--" });
            let takes_value = settings.keyword("type").and_then(Node::string) != Some("boolean");
            let negation = (!takes_value).then(|| format!("--no-{name}"));
            let flags = [name.as_str()].into_iter().chain(aliases).map(flag).chain(negation).collect();
            all.push((CommandOption { name: camel_case(&name), flags, takes_value }, Some(settings)));
        }
        all
    }

    /// The settings that the builder has or gives for each name.
    fn described(&self, link: &Link<'w>) -> Vec<(String, Node<'w>)> {
        let entries = |record: Node<'w>| -> Vec<_> {
            let entry = |it: Node<'w>| Some((it.name()?.to_owned(), constant(link, it.child(Role::Value)?)));
            constant(link, record).all(Role::Element).filter_map(entry).collect()
        };
        let of_call = |call: Node<'w>| match (call.argument(0)?, call.argument(1)) {
            (name, Some(settings)) => Some(vec![(constant_text(link, name)?, constant(link, settings))]),
            (record, None) => Some(entries(record)),
        };
        let Some(builder) = self.builder.filter(|builder| builder.is(Kind::Function)) else {
            return self.builder.map(entries).unwrap_or_default();
        };
        let describes =
            |it: &Node<'w>| it.is(Kind::Call) && matches!(it.name(), Some("option" | "options" | "positional"));
        builder.subtree().filter(describes).filter_map(of_call).flatten().collect()
    }

    /// Where the builder asks more of the values than their settings say.
    fn other_rule(&self) -> Option<Node<'w>> {
        let is_read = |name: &str| matches!(name, "option" | "options" | "positional" | "example" | "usage" | "help");
        self.builder.and_then(|builder| match builder.kind() {
            Kind::Function => builder.subtree().find(|it| it.is(Kind::Call) && !it.name().is_some_and(is_read)),
            Kind::Record => builder.children().find(|it| it.is(Kind::Spread)),
            _ => Some(builder),
        })
    }
}

/// A test's `parser.parse(line)`, or `yargs(line).command(…).parse()`.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_run = matches!(call.name, "parse" | "parseAsync" | "parseSync") && machine.is_running_test();
    if !is_run || package(call.path) != PACKAGE && !comes_from(machine.link(), call.node, PACKAGE) {
        return None;
    }
    let start = call.receiver?.library().and_then(|parser| parser.calls().first()?.argument(0).cloned());
    let line = call.argument(0).cloned().or(start)?;
    let outcome = match with_other_flags(machine, &line) {
        Some(position) => {
            let outcome = machine.request_to(position);
            machine.add_to_request(&outcome, &Value::unknown());
            outcome
        }
        None => machine.command(&line, None),
    };
    machine.ran_on(call.receiver?);
    if let Some(done) = call.arguments.positional.last().filter(|last| matches!(last.data, Data::Function(_))) {
        let told = Value::derived([&outcome]);
        machine.call(done, Arguments::of([told.clone().as_error(), told.clone(), told]), call.node);
    }
    Some(outcome)
}

/// The command of a line that has flags which it does not declare itself. Any word may be the value of such a flag.
fn with_other_flags<'w>(machine: &mut Machine<'_, 'w>, line: &Value<'w>) -> Option<usize> {
    let listed = machine.elements(line).filter(|_| matches!(line.data, Data::List(_)));
    let text = listed.map_or(line.sketch(), |words| words.iter().map(Value::sketch).collect::<Vec<_>>().join(" "));
    let given: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
    let flags = given.iter().filter(|word| word.starts_with('-') && word.parse::<f64>().is_err());
    let flags = flags.filter_map(|word| word.split('=').next());
    let endpoints = machine.endpoints();
    let selected = endpoints.iter().enumerate().filter_map(|(position, endpoint)| match &endpoint.kind {
        EndpointKind::Command { words, options } if given.starts_with(words) => Some((words.len(), position, options)),
        _ => None,
    });
    let (_, position, options) = selected.max_by_key(|(length, ..)| *length)?;
    let is_declared = |flag: &str| options.iter().flat_map(|option| &option.flags).any(|own| own == flag);
    (!flags.into_iter().all(is_declared)).then_some(position)
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>) {
    let Some(command) = Command::of(machine.link(), declaration) else { return };
    for (option, settings) in command.options(machine.link()) {
        let input = machine.input(&option.name);
        settings.into_iter().for_each(|settings| constrain(machine, &input, settings));
    }
    let handler = machine.function_value(command.handler, None);
    let unfound = (!matches!(handler.data, Data::Function(_))).then_some(command.handler);
    let list = command.usage.contains("..").then_some(declaration);
    command.other_rule().or(unfound).or(list).into_iter().for_each(|unread| machine.note_unread(unread));
    machine.run_handler(&handler, vec![machine.inputs()]);
}

fn constrain<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, settings: Node<'w>) {
    // A command line is read as if each option had one value, and stood alone.
    let is_a_list = matches!(settings.keyword("type").and_then(Node::string), Some("array" | "count"));
    if is_a_list || ["array", "count", "nargs", "conflicts", "implies"].iter().any(|it| settings.keyword(it).is_some())
    {
        machine.note_unread(settings);
    }
    if let Some(choices) = settings.keyword("choices") {
        let members = machine.evaluate(choices);
        let constraint = machine.elements(&members).map_or(Constraint::Other, Constraint::OneOf);
        machine.constrain(input, constraint, choices, Strength::Enforced);
    }
    match settings.keyword("default").map(|default| machine.evaluate(default)) {
        Some(default) if default.is_known() => machine.declare_default(input, &default),
        Some(_) => machine.declare_unknown_default(input),
        None => {}
    }
    if settings.keyword("demandOption").is_some_and(|is_demanded| !is_false(is_demanded)) {
        machine.declare_form(input, Form::Present);
    }
    if let Some(coerce) = option(settings, "coerce") {
        let coerce = machine.function_value(coerce, None);
        machine.run_handler(&coerce, vec![input.clone()]);
    }
}

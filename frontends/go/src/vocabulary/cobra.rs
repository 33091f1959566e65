//! The commands that a project declares with cobra, and the tests that run them.

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{
    CommandOption, Constraint, Data, Endpoint, EndpointKind, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::texts::constant_text;

use super::{calls_in, function_named, maker_of, pointee};
use crate::typing;

pub(super) const LIBRARY: &str = "github.com/spf13/cobra";
const COMMAND: &str = "github.com/spf13/cobra.Command";

/// The fields that hold a command's own code, in the order in which they run.
const HANDLERS: &[&str] = &["Args", "PreRunE", "PreRun", "RunE", "Run"];

/// The validators whose first argument is the least number of positional arguments.
const ARGUMENT_COUNTS: &[&str] = &["ExactArgs", "MinimumNArgs", "RangeArgs"];

/// The starts of the names of the methods that declare a flag.
const FLAG_TYPES: &[&str] = &["Bool", "Bytes", "Count", "Duration", "Float", "IP", "Int", "String", "Uint", "Var"];

/// The key under which a test's command line is remembered.
const LINE: &str = "command line";

/// Commands within commands, and positional arguments, are followed up to this number.
const MOST: usize = 16;

pub(super) fn declared<'w>(link: &Link<'w>, modules: &[&'w Module]) -> Vec<Endpoint> {
    let mut parents = FxHashMap::default();
    let mut settings: FxHashMap<Node<'w>, Vec<Node<'w>>> = FxHashMap::default();
    for call in calls_in(modules) {
        let Some(receiver) = call.receiver() else { continue };
        if call.name() == Some("AddCommand") {
            parents.extend(call.positional().map(|child| (maker_of(link, child), maker_of(link, receiver))));
        } else if call.name() == Some("MarkFlagRequired") {
            settings.entry(maker_of(link, receiver)).or_default().push(call);
        } else if let Some(command) = Flag::of(link, call).and_then(|flag| flag.set.receiver()) {
            settings.entry(maker_of(link, command)).or_default().push(call);
        }
    }
    let endpoint = |command: Node<'w>| {
        let lineage: Vec<_> =
            std::iter::successors(Some(command), |child| parents.get(child).copied()).take(MOST).collect();
        // The program's own name is no word of a command, unless it is the only command.
        let is_alone = lineage.len() == 1 && !parents.values().any(|parent| *parent == command);
        let named = lineage.iter().rev().skip(usize::from(!is_alone));
        let name = |command: &Node<'w>| {
            Some(constant_text(link, command.keyword("Use")?)?.split_whitespace().next()?.to_owned())
        };
        let words = named.map(name).collect::<Option<_>>()?;
        let own = |command: &Node<'w>| settings.get(command).into_iter().flatten().copied();
        let flags = lineage.iter().flat_map(own).filter_map(|call| Flag::of(link, call));
        let positional = (0..MOST).map(|position| CommandOption {
            name: positional_name(position),
            flags: Vec::new(),
            takes_value: true,
        });
        let kind = EndpointKind::Command { words, options: flags.map(|flag| flag.option).chain(positional).collect() };
        let inherited = lineage[1..].iter().flat_map(own).filter(|call| is_read_by(link, command, *call));
        let nodes = [command].into_iter().chain(own(&command)).chain(inherited).map(Node::id).collect();
        Some(Endpoint { kind, declaration: command.id(), nodes })
    };
    let commands = modules.iter().flat_map(|module| module.root().subtree()).filter(|node| is_command(link, *node));
    commands
        .filter(|command| ["Run", "RunE"].iter().any(|field| command.keyword(field).is_some()))
        .filter_map(endpoint)
        .collect()
}

fn is_command<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    node.is(Kind::Construct) && node.child(Role::Callee).is_some_and(|callee| link.follow(callee).is_external(COMMAND))
}

fn positional_name(position: usize) -> String {
    format!("args[{position}]")
}

fn handlers_of<'w>(link: &Link<'w>, command: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    HANDLERS.iter().filter_map(move |field| function_named(link, maker_of(link, command.keyword(field)?)))
}

/// Whether a command's code names the variable of a flag that a parent declares.
fn is_read_by<'w>(link: &Link<'w>, command: Node<'w>, call: Node<'w>) -> bool {
    let variable = Flag::of(link, call).and_then(|flag| flag.variable);
    variable.is_some_and(|variable| {
        handlers_of(link, command).flat_map(Node::subtree).any(|node| node.text() == variable.text())
    })
}

/// A call such as `command.Flags().IntVarP(&keep, "keep", "k", 4, "…")`.
struct Flag<'w> {
    /// The call of `Flags` or `PersistentFlags`.
    set: Node<'w>,
    option: CommandOption,
    variable: Option<Node<'w>>,
    default: Option<Node<'w>>,
}

impl<'w> Flag<'w> {
    fn of(link: &Link<'w>, call: Node<'w>) -> Option<Flag<'w>> {
        let method = call.name().filter(|method| FLAG_TYPES.iter().any(|start| method.starts_with(start)))?;
        let set = Some(maker_of(link, call.receiver()?))
            .filter(|set| matches!(set.name(), Some("Flags" | "PersistentFlags")))?;
        let mut arguments = call.positional();
        let variable = match method.contains("Var") {
            true => arguments.next().and_then(pointee),
            false => call.parent().and_then(|assign| assign.child(Role::Target)),
        };
        let name = constant_text(link, arguments.next()?)?;
        let short = (method.ends_with('P') && method != "IP").then(|| constant_text(link, arguments.next()?)).flatten();
        let flags = [format!("--{name}")].into_iter().chain(short.map(|letter| format!("-{letter}"))).collect();
        let takes_value = !method.starts_with("Bool") && !method.starts_with("Count");
        // The last argument is the help text.
        let default = arguments.next().filter(|_| arguments.next().is_some());
        Some(Flag { set, option: CommandOption { name, flags, takes_value }, variable, default })
    }

    fn declare(&self, machine: &mut Machine<'_, 'w>) {
        let link = machine.link();
        let owner = self.variable.and_then(|variable| variable.child(Role::Object));
        let class = owner.and_then(|owner| typing::type_of(link, owner).class());
        let declaration = self.variable.and_then(|variable| match class {
            Some(class) => link.class_member(class, variable.text()),
            None => link.resolve(variable).node(),
        });
        let input = machine.input(&self.option.name);
        let input = machine.declare_type(&input, declaration.and_then(Node::declared_type));
        let default = self.default.map(|default| machine.evaluate(default)).unwrap_or_default();
        machine.declare_default(&input, &default);
        match (self.variable, owner.zip(class)) {
            (Some(field), Some((owner, class))) => {
                let known = machine.evaluate(owner);
                let options = if matches!(known.data, Data::Object(_)) { known } else { Value::instance(class) };
                machine.set_field(&options, field.text(), input);
                machine.define(owner, options);
            }
            (Some(variable), None) => machine.define(variable, input),
            (None, _) => {}
        }
    }
}

/// `nodes` are the command's literal, then the calls that declare or require its flags.
pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let link = machine.link();
    let Some((&command, settings)) = nodes.split_first() else { return };
    settings.iter().filter_map(|call| Flag::of(link, *call)).for_each(|flag| flag.declare(machine));
    for call in settings.iter().filter(|call| call.name() == Some("MarkFlagRequired")) {
        let Some(name) = call.argument(0).and_then(|name| constant_text(link, name)) else { continue };
        let input = machine.input(&name);
        machine.constrain(&input, Constraint::Required, *call, Strength::Enforced);
    }
    let handlers: Vec<_> = handlers_of(link, command).collect();
    let arguments = positional_inputs(machine, command, &handlers);
    for handler in handlers {
        let given = vec![machine.library(COMMAND, handler), arguments.clone()];
        let handler = machine.function_value(handler, None);
        machine.run_handler(&handler, given);
    }
}

/// The positional arguments that a command demands or reads by index.
fn positional_inputs<'w>(machine: &mut Machine<'_, 'w>, command: Node<'w>, handlers: &[Node<'w>]) -> Value<'w> {
    let number = |node: Node<'w>| node.argument(0)?.text().parse::<usize>().ok().filter(|number| *number < MOST);
    let validator =
        command.keyword("Args").filter(|call| call.name().is_some_and(|name| ARGUMENT_COUNTS.contains(&name)));
    let required = validator.and_then(number).unwrap_or(0);
    let lists = handlers.iter().filter_map(|handler| handler.all(Role::Parameter).nth(1)?.child(Role::Target));
    let indexes = lists.flat_map(Node::occurrences).filter_map(Node::parent).filter(|parent| parent.is(Kind::Index));
    let count = indexes.filter_map(number).map(|index| index + 1).fold(required, usize::max);
    let inputs: Vec<_> = (0..count).map(|position| machine.input(&positional_name(position))).collect();
    if let Some((last, validator)) = inputs[..required].last().zip(validator) {
        machine.constrain(last, Constraint::Required, validator, Strength::Enforced);
    }
    let list = Value::list(inputs);
    if let Data::List(items) = &list.data {
        items.open.set(true);
    }
    list
}

/// `command.Flags().GetInt("keep")` in a handler.
pub(super) fn flag_read<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let name =
        call.argument(0)?.string().filter(|_| call.path.starts_with(COMMAND) && call.path.contains("Flags().Get"))?;
    Some(Value::list(vec![machine.input(name), Data::Null.into()]))
}

/// `SetArgs` and `Execute` in a test.
pub(super) fn executed<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.name {
        "SetArgs" => {
            machine.remember(LINE, call.argument(0)?.clone());
            Some(Value::unknown())
        }
        "Execute" | "ExecuteContext" => execute(machine, call),
        "ExecuteC" | "ExecuteContextC" => Some(Value::list(vec![Value::opaque(), execute(machine, call)?])),
        _ => None,
    }
}

fn execute<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let receiver = call.node.receiver()?;
    let command = Some(maker_of(link, receiver)).filter(|maker| is_command(link, *maker));
    if command.is_none() && !typing::type_of(link, receiver).is_external(COMMAND) {
        return None;
    }
    let line = machine.recall(LINE).unwrap_or_default();
    let line = if line.is_null() { Value::list(Vec::new()) } else { line };
    let endpoints = machine.endpoints();
    let commands: Vec<_> = endpoints
        .iter()
        .enumerate()
        .filter_map(|(position, endpoint)| match &endpoint.kind {
            EndpointKind::Command { words, .. } => Some((position, endpoint.declaration, words)),
            _ => None,
        })
        .collect();
    let first_word = machine.element(&line, &Data::Integer(0).into(), call.node);
    // A test may run a subcommand by itself, and then the line holds only that command's own arguments.
    let by_itself = match (command, commands.as_slice()) {
        (None, [(only, _, words)]) if words.first().map(String::as_str) != first_word.string() => Some(*only),
        _ => commands
            .iter()
            .find(|(_, id, words)| Some(*id) == command.map(Node::id) && !words.is_empty())
            .map(|found| found.0),
    };
    Some(Value::derived([&machine.command(&line, by_itself)]).as_error())
}

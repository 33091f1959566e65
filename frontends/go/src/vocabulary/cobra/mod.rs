//! The commands that a project declares with cobra.

pub(super) mod flags;
pub(super) mod runs;
mod selection;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{
    CommandOption, Constraint, Data, Endpoint, EndpointKind, Machine, Strength, Value, mark_open,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::texts::constant_text;

use self::flags::{Flag, is_flag_set};
use self::selection::Selectable;
use super::makers::{Calls, Pass, elements_of, function_named, maker_of, nodes_in, parameter_of, production_modules};

/// A file that declares a command or a flag holds one of these.
const WORDS: &[&str] = &["github.com/spf13/cobra", "github.com/spf13/pflag", ".AddCommand(", "Flags()."];
const COMMAND: &str = "github.com/spf13/cobra.Command";

/// The fields that hold a command's own code, in the order in which they run.
const HANDLERS: &[&str] = &["Args", "PersistentPreRunE", "PersistentPreRun", "PreRunE", "PreRun", "RunE", "Run"];

/// The validators whose first argument is the least number of positional arguments.
const ARGUMENT_COUNTS: &[&str] = &["ExactArgs", "MinimumNArgs", "RangeArgs"];

const REQUIRERS: &[&str] = &["MarkFlagRequired", "MarkPersistentFlagRequired"];

/// Commands within commands, and positional arguments, are followed up to this number.
const MOST: usize = 16;

/// Helpers followed from a flag to its command.
const MAX_HELPERS: usize = 3;

/// A command's literal, with the statements that set it up afterwards.
#[derive(Clone, Copy)]
struct Command<'a, 'w> {
    literal: Node<'w>,
    settings: &'a [Node<'w>],
}

impl<'w> Command<'_, 'w> {
    fn field(&self, name: &str) -> Option<Node<'w>> {
        let assigned = self.settings.iter().rfind(|it| it.is(Kind::Assign) && it.name() == Some(name));
        assigned.and_then(|it| it.child(Role::Value)).or_else(|| self.literal.keyword(name))
    }

    fn name(&self, link: &Link<'w>) -> Option<String> {
        Some(constant_text(link, self.field("Use")?)?.split_whitespace().next()?.to_owned())
    }

    fn handlers(&self, link: &Link<'w>) -> Vec<Node<'w>> {
        HANDLERS.iter().filter_map(|field| function_named(link, maker_of(link, self.field(field)?))).collect()
    }
}

/// How the commands of a project are put together, by their literals.
#[derive(Default)]
struct Tree<'w> {
    /// The last of a command's parents names it.
    parents: FxHashMap<Node<'w>, Vec<Node<'w>>>,
    settings: FxHashMap<Node<'w>, Vec<Node<'w>>>,
}

pub(super) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let modules = production_modules(link, project, WORDS);
    let tree = Tree::of(link, &modules);
    nodes_in(&modules).filter(|node| is_command(link, *node)).filter_map(|it| tree.endpoint(link, it)).collect()
}

fn selectable(link: &Link<'_>, project: &str) -> Arc<Vec<Selectable>> {
    link.shared(project, |link| {
        let modules = production_modules(link, project, WORDS);
        let tree = Tree::of(link, &modules);
        nodes_in(&modules).filter(|node| is_command(link, *node)).map(|it| tree.selectable(link, it)).collect()
    })
}

impl<'w> Tree<'w> {
    fn of(link: &Link<'w>, modules: &[&'w Module]) -> Self {
        let (mut tree, calls) = (Tree::default(), Calls::among(modules));
        let behind = |value| commands_behind(link, &calls, value, MAX_HELPERS);
        for node in nodes_in(modules).filter(|node| matches!(node.kind(), Kind::Call | Kind::Assign)) {
            let name = node.name().unwrap_or_default();
            let owner = match node.child(Role::Target) {
                Some(field) => {
                    field.child(Role::Object).filter(|_| matches!(name, "Use" | "Aliases") || HANDLERS.contains(&name))
                }
                None => node
                    .receiver()
                    .filter(|_| name == "AddCommand" || REQUIRERS.contains(&name) || Flag::of(link, node).is_some()),
            };
            for (command, helper_calls) in owner.map(behind).unwrap_or_default() {
                if name == "AddCommand" {
                    let children = added_by(link, node).into_iter().flat_map(behind);
                    children.for_each(|(child, _)| tree.parents.entry(child).or_default().push(command));
                } else {
                    tree.settings.entry(command).or_default().extend(helper_calls.into_iter().chain([node]));
                }
            }
        }
        tree
    }

    fn command(&self, literal: Node<'w>) -> Command<'_, 'w> {
        Command { literal, settings: self.settings.get(&literal).map(Vec::as_slice).unwrap_or_default() }
    }

    fn selectable(&self, link: &Link<'w>, literal: Node<'w>) -> Selectable {
        let command = self.command(literal);
        let aliases = command.field("Aliases").map(|list| elements_of(link, list)).unwrap_or_default();
        let aliases = aliases.into_iter().filter_map(|alias| constant_text(link, alias));
        let names = command.name(link).into_iter().chain(aliases).collect();
        let parents = self.parents.get(&literal).into_iter().flatten().map(|parent| parent.id()).collect();
        Selectable { literal: literal.id(), parents, names }
    }

    fn endpoint(&self, link: &Link<'w>, literal: Node<'w>) -> Option<Endpoint> {
        let lineage = std::iter::successors(Some(literal), |child| self.parents.get(child)?.last().copied());
        let lineage: Vec<_> = lineage.take(MOST).map(|literal| self.command(literal)).collect();
        let command = lineage[0];
        command.field("RunE").or(command.field("Run"))?;
        // The program's own name is no word of a command, unless it is the only command.
        let is_alone = lineage.len() == 1 && !self.parents.values().flatten().any(|parent| *parent == literal);
        let words = lineage.iter().rev().skip(usize::from(!is_alone)).map(|it| it.name(link)).collect::<Option<_>>()?;
        let flags = lineage.iter().flat_map(|it| it.settings).filter_map(|call| Flag::of(link, *call));
        let positional =
            |position| CommandOption { name: positional_name(position), flags: Vec::new(), takes_value: true };
        let options = flags.map(|flag| flag.option).chain((0..MOST).map(positional)).collect();
        let handlers = command.handlers(link);
        let inherited =
            lineage[1..].iter().flat_map(|it| it.settings).filter(|call| is_read_by(link, &handlers, **call));
        let nodes = [&literal].into_iter().chain(command.settings).chain(inherited).map(|node| node.id()).collect();
        Some(Endpoint { kind: EndpointKind::Command { words, options }, declaration: literal.id(), nodes })
    }
}

/// The commands that a value is, or is the flag set of. Each comes with the calls that hand it to a helper on the way.
fn commands_behind<'w>(
    link: &Link<'w>,
    calls: &Calls<'w>,
    value: Node<'w>,
    depth: usize,
) -> Vec<(Node<'w>, Vec<Node<'w>>)> {
    let maker = maker_of(link, value);
    let maker = maker.receiver().filter(|_| is_flag_set(maker)).map_or(maker, |command| maker_of(link, command));
    let Some(parameter) = parameter_of(maker).filter(|_| depth > 0) else {
        return Vec::from_iter(is_command(link, maker).then(|| (maker, Vec::new())));
    };
    let through = |(call, given): (Node<'w>, Node<'w>)| {
        let found = commands_behind(link, calls, given, depth - 1).into_iter();
        found.map(move |(command, outer)| (command, [outer, vec![call]].concat()))
    };
    calls.giving(link, parameter).into_iter().flat_map(through).collect()
}

/// The arguments of `AddCommand`, also from a slice that it spreads or loops over.
fn added_by<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<Node<'w>> {
    let passes = Pass::around(link, call);
    let of_one = |argument: Node<'w>| match argument.child(Role::Value).filter(|_| argument.is(Kind::Spread)) {
        Some(slice) => elements_of(link, slice),
        None => passes.iter().map(|pass| pass.cell(link, argument)).collect(),
    };
    call.positional().flat_map(of_one).collect()
}

fn is_command<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    node.is(Kind::Construct) && node.child(Role::Callee).is_some_and(|callee| link.follow(callee).is_external(COMMAND))
}

fn positional_name(position: usize) -> String {
    format!("args[{position}]")
}

/// Whether a command's code names the variable of a flag that a parent declares, or the flag itself.
fn is_read_by<'w>(link: &Link<'w>, handlers: &[Node<'w>], call: Node<'w>) -> bool {
    Flag::of(link, call).is_some_and(|flag| {
        let name = flag.variable.map_or(&*flag.option.name, Node::text);
        handlers.iter().flat_map(|handler| handler.subtree()).any(|node| node.text() == name)
    })
}

/// `nodes` are the command's literal, then the statements that set it up.
pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let link = machine.link();
    let Some((&literal, settings)) = nodes.split_first() else { return };
    settings.iter().filter_map(|call| Flag::of(link, *call)).for_each(|flag| flag.declare(machine, settings));
    for call in settings.iter().filter(|call| call.name().is_some_and(|name| REQUIRERS.contains(&name))) {
        let Some(name) = call.argument(0).and_then(|name| constant_text(link, name)) else { continue };
        let input = machine.input(&name);
        machine.constrain(&input, Constraint::Required, *call, Strength::Enforced);
    }
    // viper hands out the values of such flags under keys of its own.
    let binds_flags = |call: &Node<'w>| matches!(call.name(), Some("BindPFlag" | "BindPFlags")) && call.is(Kind::Call);
    literal.module().root().subtree().find(binds_flags).into_iter().for_each(|call| machine.note_unread(call));
    let command = Command { literal, settings };
    let handlers = command.handlers(link);
    let run = command.field("RunE").or(command.field("Run"));
    run.filter(|it| function_named(link, maker_of(link, *it)).is_none())
        .into_iter()
        .for_each(|it| machine.note_unread(it));
    let arguments = positional_inputs(machine, command, &handlers);
    for handler in handlers {
        let given =
            vec![machine.library(COMMAND, handler.child(Role::Parameter).unwrap_or(handler)), arguments.clone()];
        let object = object_of(machine, command, handler);
        let handler = machine.function_value(handler, object);
        machine.run_handler(&handler, given);
    }
}

/// In `RunE: options.run`, the object that the method runs on, whose fields the flags may have filled.
fn object_of<'w>(machine: &mut Machine<'_, 'w>, command: Command<'_, 'w>, handler: Node<'w>) -> Option<Value<'w>> {
    let written = HANDLERS.iter().filter_map(|name| command.field(name)).find(|it| it.name() == handler.name())?;
    Some(machine.evaluate(written.child(Role::Object)?)).filter(|object| matches!(object.data, Data::Object(_)))
}

/// The positional arguments that a command demands or reads by index.
fn positional_inputs<'w>(machine: &mut Machine<'_, 'w>, command: Command<'_, 'w>, handlers: &[Node<'w>]) -> Value<'w> {
    let number = |node: Node<'w>| node.argument(0)?.text().parse::<usize>().ok().filter(|number| *number < MOST);
    let mut validators = command.field("Args").into_iter().flat_map(|it| std::iter::once(it).chain(it.positional()));
    let validator = validators.find(|call| call.name().is_some_and(|name| ARGUMENT_COUNTS.contains(&name)));
    let required = validator.and_then(number).unwrap_or(0);
    let lists = handlers.iter().filter_map(|handler| handler.all(Role::Parameter).nth(1)?.child(Role::Target));
    let indexes = lists.flat_map(Node::occurrences).filter_map(Node::parent).filter(|parent| parent.is(Kind::Index));
    let count = indexes.filter_map(number).map(|index| index + 1).fold(required, usize::max);
    let inputs: Vec<_> = (0..count).map(|position| machine.input(&positional_name(position))).collect();
    if let Some((last, validator)) = inputs[..required].last().zip(validator) {
        machine.constrain(last, Constraint::Required, validator, Strength::Enforced);
    }
    let list = Value::list(inputs);
    mark_open(&list);
    list
}

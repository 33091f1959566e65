//! A picocli command's options and exit codes.

use testaudit_analysis::evaluate::{CommandOption, Form, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::{annotation, jackson};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;

pub(super) const COMMAND: &str = "picocli.CommandLine.Command";
const INPUTS: &str = "picocli.CommandLine.Option picocli.CommandLine.Parameters";
const GROUPS: &str = "picocli.CommandLine.Mixin picocli.CommandLine.ArgGroup";

/// Set while a command's contract is read, where a result is an exit code.
const IN_COMMAND: &str = "a picocli command runs";

/// Groups of options may hold each other, so they are followed only this far.
const GROUP_DEPTH: usize = 3;

/// The fields of a command class and its bases, or the parameters of a command method.
fn declarations<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<Node<'w>> {
    let owners = if command.is(Kind::Class) { link.classes_of(command) } else { vec![command] };
    let members = owners.into_iter().rev().flat_map(Node::children);
    members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter)).collect()
}

fn group_class<'w>(link: &Link<'w>, declaration: Node<'w>, depth: usize) -> Option<Node<'w>> {
    annotation(link, declaration, GROUPS).filter(|_| depth > 0).and_then(|_| Type::declared(link, declaration).class())
}

pub(super) fn options<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<CommandOption> {
    options_within(link, command, GROUP_DEPTH)
}

fn options_within<'w>(link: &Link<'w>, command: Node<'w>, depth: usize) -> Vec<CommandOption> {
    let mut found = Vec::new();
    for declaration in declarations(link, command) {
        found.extend(
            group_class(link, declaration, depth)
                .map(|group| options_within(link, group, depth - 1))
                .unwrap_or_default(),
        );
        let mark = annotation(link, declaration, INPUTS);
        if mark.is_some() || declaration.is(Kind::Parameter) && declaration.child(Role::Annotation).is_none() {
            found.push(CommandOption {
                name: declaration.name().unwrap_or_default().to_owned(),
                flags: mark.and_then(|mark| mark.texts(link, "names")).unwrap_or_default(),
                takes_value: !is_switch(link, declaration),
            });
        }
    }
    found
}

fn is_switch<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    matches!(Type::declared(link, declaration).path(), Some("boolean" | "java.lang.Boolean"))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, command: Node<'w>) {
    let link = machine.link();
    machine.remember(IN_COMMAND, Value::unknown());
    let (handler, this, arguments) = if command.is(Kind::Function) {
        let arguments =
            command.all(Role::Parameter).map(|parameter| value(machine, parameter, GROUP_DEPTH).unwrap_or_default());
        (Some(command), command.owner().map(Value::instance), arguments.collect())
    } else {
        let body = ["call", "run"].into_iter().find_map(|name| link.class_member(command, name));
        (body, Some(filled(machine, command, GROUP_DEPTH)), Vec::new())
    };
    if let Some(handler) = handler {
        let handler = machine.function_value(handler, this);
        machine.run_handler(&handler, arguments);
    }
}

/// An instance whose option fields hold the command's inputs.
fn filled<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, depth: usize) -> Value<'w> {
    let instance = Value::instance(class);
    for field in declarations(machine.link(), class) {
        if let Some((name, value)) = field.name().zip(value(machine, field, depth)) {
            machine.set_field(&instance, name, value);
        }
    }
    instance
}

fn value<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, depth: usize) -> Option<Value<'w>> {
    let link = machine.link();
    if let Some(group) = group_class(link, declaration, depth) {
        return Some(filled(machine, group, depth - 1));
    }
    let mark = annotation(link, declaration, INPUTS);
    let is_help = |mark: &Annotation<'w>| mark.elements().any(|(name, _)| lists("usageHelp versionHelp", name));
    if mark.as_ref().map_or(!declaration.is(Kind::Parameter), is_help) {
        return None;
    }
    let input = machine.input(declaration.name()?);
    declare_absence(machine, declaration, mark.as_ref(), &input);
    if mark.is_none_or(|mark| mark.element("converter").is_none()) {
        jackson::declare_type_of(machine, declaration, &input);
    }
    Some(machine.declare_type(&input, declaration.child(Role::Type)))
}

/// Declares what becomes of a command line that leaves a value out.
fn declare_absence<'w>(
    machine: &mut Machine<'_, 'w>,
    declaration: Node<'w>,
    mark: Option<&Annotation<'w>>,
    input: &Value<'w>,
) {
    let link = machine.link();
    let element = |name| mark.and_then(|mark| mark.element(name));
    let command = declaration.enclosing(Kind::Class).and_then(|class| annotation(link, class, COMMAND));
    let has_provider = command.is_some_and(|command| command.element("defaultValueProvider").is_some());
    let default = match (mark.and_then(|mark| mark.text(link, "defaultValue")), declaration.child(Role::Value)) {
        _ if has_provider || element("interactive").is_some() => Value::unknown(),
        (Some(text), _) if !text.contains("${") => Value::text(&text),
        _ if element("defaultValue").is_some() => Value::unknown(),
        _ if element("required").is_some_and(|required| required.text() == "true") => {
            return machine.declare_form(input, Form::Present);
        }
        (_, Some(initial)) => machine.evaluate(initial),
        _ if Type::declared(link, declaration).primitive().is_some() => {
            machine.zero_value(declaration.child(Role::Type))
        }
        _ => return,
    };
    if default.is_known() { machine.declare_default(input, &default) } else { machine.declare_unknown_default(input) }
}

pub(super) fn returned<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, node: Node<'w>) {
    if machine.recall(IN_COMMAND).is_some() && value.integer().is_some_and(|code| code != 0) {
        machine.reject(node);
    }
}

/// Under a condition, setting the variable that gives the exit code rejects as returning its value would.
pub(super) fn assigned<'w>(machine: &mut Machine<'_, 'w>, assignment: Node<'w>, value: &Value<'w>) {
    let Some(target) = assignment.child(Role::Target).filter(|_| machine.recall(IN_COMMAND).is_some()) else { return };
    let mut around = assignment.ancestors().take_while(|outer| !outer.is(Kind::Function));
    let is_guarded = around.any(|outer| matches!(outer.kind(), Kind::Branch | Kind::Case | Kind::Catch));
    let gives_the_code = |method: &Node<'w>| {
        matches!(method.name(), Some("call" | "getExitCode")) || annotation(machine.link(), *method, COMMAND).is_some()
    };
    let is_given = |node: Node<'w>| {
        let result = node.child(Role::Value).filter(|_| node.is(Kind::Return));
        result
            .is_some_and(|result| result.text() == target.text() && matches!(result.kind(), Kind::Name | Kind::Member))
    };
    let methods = assignment.enclosing(Kind::Class).into_iter().flat_map(|class| class.all(Role::Member));
    if is_guarded && methods.filter(gives_the_code).flat_map(Node::subtree).any(is_given) {
        returned(machine, value, assignment);
    }
}

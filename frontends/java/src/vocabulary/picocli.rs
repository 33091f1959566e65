//! A picocli command's contract: its inputs and exit codes.

use testaudit_analysis::evaluate::{Data, Form, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::options::{GROUP_DEPTH, INPUTS, declarations, group_class, name_of, variable_of};
use super::{annotation, jackson};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;

pub(super) const COMMAND: &str = "picocli.CommandLine.Command";

/// Set while a command's contract is read, where a result is an exit code.
const IN_COMMAND: &str = "a picocli command runs";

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
        let Some(value) = value(machine, field, depth) else { continue };
        if field.is(Kind::Function) {
            let setter = machine.function_value(field, Some(instance.clone()));
            machine.run_handler(&setter, vec![value]);
        } else {
            machine.set_field(&instance, &name_of(field), value);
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
    let input = machine.input(&name_of(declaration));
    declare_absence(machine, declaration, mark.as_ref(), &input);
    if mark.is_none_or(|mark| mark.element("converter").is_none()) {
        jackson::declare_type_of(machine, variable_of(declaration), &input);
    }
    Some(machine.declare_type(&input, variable_of(declaration).child(Role::Type)))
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
        // A setter is not called at all.
        _ if declaration.is(Kind::Function) => Value::unknown(),
        (_, Some(initial)) => machine.evaluate(initial),
        _ if Type::declared(link, declaration).primitive().is_some() => {
            machine.zero_value(declaration.child(Role::Type))
        }
        _ => return,
    };
    if default.is_known() && !matches!(default.data, Data::List(_) | Data::Object(_)) {
        machine.declare_default(input, &default);
    } else {
        machine.declare_unknown_default(input);
    }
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

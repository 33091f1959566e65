//! The routes of Nest's controllers.

use testaudit_analysis::evaluate::{Constraint, Endpoint, EndpointKind, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;
use testaudit_syntax::texts::constant_text;

use super::exchange::{NEXT, REQUEST, RESPONSE};
use super::schemas;
use crate::nodes::decorators;

const METHODS: &[&str] = &["Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "All"];

/// An endpoint's one node is its controller, and only where the project validates its models.
pub(super) fn find<'w>(link: &Link<'w>, project: &str, classes: impl Iterator<Item = Node<'w>>) -> Vec<Endpoint> {
    let path = |decorator: Node<'w>| {
        let given = decorator.argument(0).map(|given| given.keyword("path").unwrap_or(given));
        given.and_then(|given| constant_text(link, given)).unwrap_or_default()
    };
    let (mut endpoints, mut validates) = (Vec::new(), None);
    for class in classes {
        let Some(controller) = decorators(class).find(|decorator| decorator.name() == Some("Controller")) else {
            continue;
        };
        let validates =
            *validates.get_or_insert_with(|| !link.files_containing(project, "ts", &["ValidationPipe"]).is_empty());
        for method in class.all(Role::Member).filter(|member| member.is(Kind::Function)) {
            for decorator in decorators(method) {
                let Some(name) = decorator.name().filter(|name| METHODS.contains(name)) else { continue };
                let path = route_path(&[&path(controller), &path(decorator)]);
                let kind = EndpointKind::Route { method: name.to_uppercase().replace("ALL", ""), path };
                endpoints.push(Endpoint {
                    kind,
                    declaration: method.id(),
                    nodes: validates.then(|| class.id()).into_iter().collect(),
                });
            }
        }
    }
    endpoints
}

pub(super) fn declares(method: Node<'_>) -> bool {
    method.is(Kind::Function) && decorators(method).any(|it| it.name().is_some_and(|name| METHODS.contains(&name)))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, method: Node<'w>, nodes: &[Node<'w>]) {
    let arguments =
        method.all(Role::Parameter).map(|parameter| argument(machine, parameter, !nodes.is_empty())).collect();
    let handler = machine.function_value(method, None);
    machine.run_handler(&handler, arguments);
}

fn argument<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>, validates: bool) -> Value<'w> {
    let Some(decorator) = decorators(parameter).next() else { return Value::unknown() };
    match decorator.name() {
        Some("Body" | "Query" | "Param") => {}
        Some("Req" | "Request") => return machine.library(REQUEST, decorator),
        Some("Res" | "Response") => return machine.library(RESPONSE, decorator),
        Some("Next") => return machine.library(NEXT, decorator),
        _ => return Value::unknown(),
    }
    let input = decorator.argument(0).and_then(Node::string).map_or(machine.inputs(), |name| machine.input(name));
    let input = machine.declare_type(&input, parameter.child(Role::Type));
    if let Some(model) = machine.class_of(&input).filter(|_| validates) {
        machine.constrain_fields(model, &input);
    }
    for pipe in decorator.positional() {
        match pipe.argument(0).map(|schema| machine.evaluate(schema)).filter(schemas::is_schema) {
            Some(schema) => schemas::constrain(machine, &schema, &input, pipe, Strength::Enforced),
            None if pipe.name().is_some_and(|name| name.starts_with("Parse")) => {
                machine.constrain(&input, Constraint::Other, pipe, Strength::PassedUp)
            }
            None => {}
        }
    }
    input
}

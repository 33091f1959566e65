//! Handlers, commands and tools that a test calls as plain functions.

use testaudit_analysis::evaluate::{Arguments, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::{commands, handlers, routes, tools};
use crate::names::decorators;

/// The first endpoint that the function serves, and the values of the request that its arguments stand for.
pub(super) fn as_request<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<(usize, Value<'w>)> {
    let link = machine.link();
    let is_route = decorators(function).into_iter().any(routes::is_decorator);
    let is_command = decorators(function).into_iter().any(commands::is_decorator);
    (is_route || is_command || tools::may_be_one(link, function)).then_some(())?;
    // A library that is handed the function calls it, if at all, with values of its own.
    (!arguments.open || arguments.values().next().is_some()).then_some(())?;
    let endpoints = machine.endpoints();
    let position = endpoints.iter().position(|endpoint| endpoint.declaration == function.id())?;
    let mut request =
        Arguments { open: arguments.open || is_route && reads_a_request(function), ..Arguments::default() };
    for (place, parameter) in function.all(Role::Parameter).enumerate() {
        let name = parameter.name()?;
        let Some(value) = arguments.keyword(name).or(arguments.positional.get(place)) else { continue };
        if is_route && handlers::is_dependency(link, parameter) {
            // The values that the dependency would have taken from the request are not known.
            request.open = true;
        } else if is_route && handlers::is_body(link, parameter) {
            request.keywords.extend(value.fields().into_iter().map(|(name, value)| (name.into(), value)));
            request.open |= value.fields().is_empty();
        } else {
            request.keywords.push((name.into(), value.clone()));
        }
    }
    Some((position, request.keyword_record()))
}

fn reads_a_request(function: Node<'_>) -> bool {
    function.subtree().any(|name| name.is(Kind::Name) && name.text().eq_ignore_ascii_case("request"))
}

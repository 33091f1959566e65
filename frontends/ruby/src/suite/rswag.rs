//! The groups by which rswag describes a request.

use testaudit_ir::suite::Context;
use testaudit_ir::{Kind, Node, Role};

use super::groups::value_provider;
use crate::http::VERBS;
use crate::nodes::{bare_name, block_of};

/// The name under which each call that shapes the request is provided, by its callee. No code can spell it.
pub(crate) const REQUEST_PARTS: &str = "the request of rswag";

/// The statements that only go into the description of the API.
const DOCUMENTATION: &[&str] = &[
    "consumes",
    "deprecated",
    "description",
    "example",
    "examples",
    "header",
    "operationId",
    "produces",
    "request_body_example",
    "schema",
    "schemes",
    "security",
    "tags",
];

/// Whether a call is `path`, a verb or `response`. An application that a test builds has such words too.
pub(super) fn is_group(call: Node<'_>) -> bool {
    let has_block = |call: Node<'_>| block_of(call).is_some() && call.argument(0).is_some();
    let is_response =
        |call: Node<'_>| bare_name(call) == Some("response") && has_block(call) && call.argument(1).is_some();
    match bare_name(call).filter(|_| has_block(call)) {
        Some("response") => is_response(call),
        Some("path") => call.subtree().any(|inner| bare_name(inner).is_some_and(is_verb) && has_block(inner)),
        Some(name) if is_verb(name) => call.ancestors().any(is_path) || call.subtree().any(is_response),
        _ => false,
    }
}

fn is_verb(name: &str) -> bool {
    VERBS.contains(&name)
}

fn is_path(call: Node<'_>) -> bool {
    bare_name(call) == Some("path") && block_of(call).is_some()
}

/// What one of these groups adds to its examples.
pub(super) fn context_of_group(call: Node<'_>) -> Vec<Context<'_>> {
    let (name, first) = (call.name().unwrap_or_default(), call.argument(0).map(Context::Modifier));
    let own = match name {
        "path" => [first, part(call)],
        "response" => [first, Some(Context::TitleIsInput("rswag describes the API by its responses".to_owned()))],
        _ => [Some(Context::Token(name.to_owned())), part(call)],
    };
    own.into_iter().flatten().collect()
}

/// A `parameter`, or a call that is not read and may declare some.
pub(super) fn context_of_statement(statement: Node<'_>) -> Option<Context<'_>> {
    let name = bare_name(statement).filter(|name| !DOCUMENTATION.contains(name))?;
    (name == "parameter" || statement.ancestors().any(is_path)).then(|| part(statement))?
}

fn part(call: Node<'_>) -> Option<Context<'_>> {
    let callee = if call.is(Kind::Call) { call.child(Role::Callee)? } else { call };
    Some(Context::Provider(value_provider(REQUEST_PARTS, callee)))
}

/// Whether a call of `example` or `examples` only shows what a response looks like.
pub(super) fn is_documentation(call: Node<'_>) -> bool {
    bare_name(call) == Some("example") && block_of(call).is_none() && call.ancestors().any(is_group)
}

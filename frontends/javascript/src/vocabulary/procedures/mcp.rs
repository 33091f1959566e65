//! The tools that an MCP server registers, and the client that calls them.

use testaudit_analysis::evaluate::{Data, Endpoint, EndpointKind, LibraryCall, Machine, Nature, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::texts::constant_text;

use crate::nodes::{constant, option, source};
use crate::vocabulary::schemas::{self, Types};

/// How the names of the packages start.
const PACKAGES: &[&str] = &["@modelcontextprotocol/", "fastmcp", "mcp-handler"];

/// The method of the request that runs a tool.
const CALL_TOOL: &str = "tools/call";

/// `tool(name, description?, schema?, annotations?, handler)`, `registerTool(name, { inputSchema }, handler)`, or
/// FastMCP's `addTool({ name, parameters, execute })`. The endpoint's nodes are the schema, if any, and the handler.
pub(super) fn tool<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Endpoint> {
    let options = |position| Some(constant(link, call.argument(position)?));
    let (name, schema, handler) = match call.name()? {
        "tool" => {
            let between: Vec<_> = call.positional().skip(1).collect();
            let (handler, between) = between.split_last()?;
            (call.argument(0)?, between.iter().copied().find(|it| may_be_a_schema(constant(link, *it))), *handler)
        }
        "registerTool" => {
            let config = options(1)?;
            let schema = if config.is(Kind::Record) { config.keyword("inputSchema") } else { Some(config) };
            (call.argument(0)?, schema, call.argument(2)?)
        }
        "addTool" => (options(0)?.keyword("name")?, options(0)?.keyword("parameters"), option(options(0)?, "execute")?),
        _ => return None,
    };
    let is_a_server = source(link, call.receiver()?).is_none_or(|path| PACKAGES.iter().any(|it| path.starts_with(it)));
    let kind = EndpointKind::Procedure { name: constant_text(link, name).filter(|_| is_a_server)? };
    Some(Endpoint { kind, declaration: call.id(), nodes: schema.into_iter().chain([handler]).map(Node::id).collect() })
}

/// A description is a text, and annotations are a record of literals.
fn may_be_a_schema(node: Node<'_>) -> bool {
    let is_literal = |entry: Node<'_>| entry.child(Role::Value).is_some_and(|value| value.kind().is_literal());
    match node.kind() {
        Kind::Record => !node.children().any(is_literal),
        kind => !matches!(kind, Kind::Text | Kind::Template | Kind::Operator),
    }
}

/// The tools behind `setRequestHandler(CallToolRequestSchema, handler)`. Each is declared by the constant that the handler,
/// or a function that it calls, compares the requested name with.
pub(super) fn dispatched_tools<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Vec<Endpoint>> {
    let request = call.argument(0).filter(|_| call.name() == Some("setRequestHandler"))?;
    (request.text() == "CallToolRequestSchema" || request.string() == Some(CALL_TOOL)).then_some(())?;
    let handler = constant(link, call.argument(1)?);
    let passes_the_name = |it: &Node<'w>| it.is(Kind::Call) && it.positional().any(is_requested_name);
    let callees =
        handler.subtree().filter(passes_the_name).filter_map(|it| link.follow(it.child(Role::Callee)?).function());
    let mut tools: Vec<Endpoint> = Vec::new();
    for label in [handler].into_iter().chain(callees).flat_map(Node::subtree).flat_map(labels) {
        let Some(name) = constant_text(link, label).filter(|name| tools.iter().all(|it| it.name() != *name)) else {
            continue;
        };
        tools.push(Endpoint {
            kind: EndpointKind::Procedure { name },
            declaration: label.id(),
            nodes: vec![handler.id()],
        });
    }
    Some(tools)
}

/// A variable that is called `name` or `toolName`, or `params.name`.
fn is_requested_name(node: Node<'_>) -> bool {
    match node.child(Role::Object) {
        Some(object) => node.text() == "name" && object.text() == "params",
        None => node.is(Kind::Name) && matches!(node.text(), "name" | "toolName"),
    }
}

/// What a switch or a comparison holds against the requested name.
fn labels(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        _ if !node.children().any(is_requested_name) => Vec::new(),
        Kind::Switch => node.children().filter(|it| it.is(Kind::Case)).flat_map(|it| it.all(Role::Condition)).collect(),
        Kind::Operator if matches!(node.text(), "==" | "===" | "!=" | "!==") => node.all(Role::Operand).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_a_mock = matches!(&call.receiver?.data, Data::Object(object) if matches!(object.nature, Nature::Opaque | Nature::Record));
    let first = call.argument(0).filter(|_| !is_a_mock && machine.is_running_test())?;
    let request = match call.name {
        "callTool" => first.clone(),
        "request" if first.field("method")?.string() == Some(CALL_TOOL) => first.field("params").unwrap_or_default(),
        _ => return None,
    };
    let values = if request.is_known() { request.field("arguments") } else { Some(Value::unknown()) };
    Some(machine.call_procedure(&request.field("name").unwrap_or_default(), &values.unwrap_or(Data::Missing.into())))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, schema: Option<Node<'w>>, handler: Node<'w>) {
    let mut given = Value::unknown();
    if let Some(written) = schema {
        let schema = machine.evaluate(written);
        given = machine.inputs();
        schemas::constrain_inputs(machine, &schema, written.into(), Types::Any);
    }
    let function = constant(machine.link(), handler);
    let wrapped = function.positional().last().filter(|_| function.is(Kind::Call));
    let function = machine.function_value(wrapped.unwrap_or(function), None);
    if !matches!(function.data, Data::Function(_)) {
        machine.note_unread(handler);
    }
    machine.run_handler(&function, vec![given, Value::unknown()]);
}

/// Runs the handler of all tools on a request for the one that `label` names.
pub(super) fn enter_dispatcher<'w>(machine: &mut Machine<'_, 'w>, label: Node<'w>, handler: Node<'w>) {
    let parameters = Value::record([("name", machine.evaluate(label)), ("arguments", machine.inputs())]);
    let function = machine.function_value(handler, None);
    if !matches!(function.data, Data::Function(_)) {
        machine.note_unread(handler);
    }
    machine.run_handler(&function, vec![Value::record([("params", parameters)]), Value::unknown()]);
}

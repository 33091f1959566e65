//! The tools that an MCP server registers, and the client that calls them.

use testaudit_analysis::evaluate::{Data, Endpoint, EndpointKind, LibraryCall, Machine, Nature, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};
use testaudit_syntax::texts::constant_text;

use crate::nodes::{constant, option, source};
use crate::vocabulary::schemas;

/// How the names of the packages start.
const PACKAGES: &[&str] = &["@modelcontextprotocol/", "fastmcp", "mcp-handler"];

/// `tool(name, description?, schema?, annotations?, handler)`, `registerTool(name, { inputSchema }, handler)`, or
/// FastMCP's `addTool({ name, parameters, execute })`. The endpoint's nodes are the schema, if any, and the handler.
pub(super) fn tool<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Endpoint> {
    let options = |position| Some(constant(link, call.argument(position)?));
    let (name, schema, handler) = match call.name()? {
        "tool" => {
            let between: Vec<_> = call.positional().skip(1).collect();
            let (handler, between) = between.split_last()?;
            (call.argument(0)?, between.iter().copied().find(|it| !is_text(constant(link, *it))), *handler)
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

fn is_text(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Text | Kind::Template | Kind::Operator)
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_a_mock = matches!(&call.receiver?.data, Data::Object(object) if matches!(object.nature, Nature::Opaque | Nature::Record));
    if call.name != "callTool" || is_a_mock || !machine.is_running_test() {
        return None;
    }
    let request = call.argument(0)?;
    let values = if request.is_known() { request.field("arguments") } else { Some(Value::unknown()) };
    Some(machine.call_procedure(&request.field("name").unwrap_or_default(), &values.unwrap_or(Data::Missing.into())))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, schema: Option<Node<'w>>, handler: Node<'w>) {
    let mut given = Value::unknown();
    if let Some(written) = schema {
        let schema = machine.evaluate(written);
        given = machine.inputs();
        schemas::constrain_inputs(machine, &schema, Some(written));
    }
    let function = constant(machine.link(), handler);
    let wrapped = function.positional().last().filter(|_| function.is(Kind::Call));
    let function = machine.function_value(wrapped.unwrap_or(function), None);
    if !matches!(function.data, Data::Function(_)) {
        machine.note_unread_constraint();
    }
    machine.run_handler(&function, vec![given, Value::unknown()]);
}

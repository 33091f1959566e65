//! The tools of MCP servers. An endpoint's only node is the tool's function.

use testaudit_analysis::calls::offered_tool;
use testaudit_analysis::evaluate::{
    Arguments, Data, Endpoint, EndpointKind, LibraryCall, Machine, Nature, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotations::Unwrapped;
use super::{models, own_modules, text_of, words};
use crate::names::{argument, decorators};

/// Servers within servers, which may form a cycle.
const DEEPEST_MOUNT: usize = 6;

/// The members by which a server hands out its tools as objects.
const TOOL_LOOKUPS: &[&str] = &["get_tool", "get_tools", "list_tools", "_tools"];

struct Tool<'w> {
    function: Node<'w>,
    name: String,
    server: Node<'w>,
}

/// A server that another offers under a prefix.
struct Mount<'w> {
    child: Node<'w>,
    parent: Node<'w>,
    prefix: Option<String>,
}

pub(super) fn endpoints<'w>(link: &Link<'w>, nodes: &[Node<'w>]) -> Vec<Endpoint> {
    let mounts: Vec<_> = nodes.iter().filter_map(|&call| mount(link, call)).collect();
    let mount_of = |server: Node<'w>| mounts.iter().find(|mount| mount.child == server);
    let endpoint = |tool: Tool<'w>| {
        let outwards = std::iter::successors(mount_of(tool.server), |mount| mount_of(mount.parent)).take(DEEPEST_MOUNT);
        let name =
            outwards.filter_map(|mount| mount.prefix.as_ref()).fold(tool.name, |name, it| format!("{it}_{name}"));
        Endpoint {
            kind: EndpointKind::Procedure { name },
            declaration: tool.function.id(),
            nodes: vec![tool.function.id()],
        }
    };
    let mut endpoints: Vec<_> = nodes.iter().flat_map(|&node| tools(link, node)).map(endpoint).collect();
    endpoints.dedup_by_key(|endpoint| (endpoint.declaration, endpoint.name()));
    endpoints
}

/// Whether it is worth looking for a function among the endpoints: any function of a project may be added to a server.
pub(super) fn may_be_one<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let project = link.project_of(function.path());
    let adds_tools = |link: &Link<'_>| !own_modules(link, &project, &[".add_tool(", ".tool("]).is_empty();
    offered_tool(link, function).is_some()
        || function.owner().is_none() && *link.shared(format!("whether {project} adds tools"), adds_tools)
}

fn tools<'w>(link: &Link<'w>, node: Node<'w>) -> Vec<Tool<'w>> {
    if !node.is(Kind::Function) {
        return added_by(link, node).unwrap_or_default();
    }
    let tool =
        |(name, server): (&str, _)| Tool { function: node, name: name.to_owned(), server: link.value_of(server) };
    offered_tool(link, node).map(tool).into_iter().collect()
}

/// `server.add_tool(function)`, `server.tool(function)` or `server.tool()(function)`, also in a loop over functions.
fn added_by<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Vec<Tool<'w>>> {
    let call = node.child(Role::Callee).filter(|it| it.is(Kind::Call)).unwrap_or(node);
    let server = link.value_of(call.receiver().filter(|_| matches!(call.name(), Some("tool" | "add_tool")))?);
    let added = argument(node, 0, "fn")?;
    let (call, added) = match link.value_of(added) {
        made if made.name() == Some("from_function") => (made, argument(made, 0, "fn")?),
        _ => (call, added),
    };
    let given = call.keyword("name").or_else(|| call.positional().find(|it| it.is(Kind::Text)));
    let tool = |written: Node<'w>| {
        let function = link.follow(written).function().filter(|it| offered_tool(link, *it).is_none())?;
        let name = given.map_or(function.name().map(str::to_owned), |name| text_of(link, name))?;
        Some(Tool { function, name, server })
    };
    let looped = added.binding().and_then(Node::parent).filter(|it| it.is(Kind::Loop));
    let list = looped.and_then(|it| it.child(Role::Value)).map(|list| link.value_of(list));
    Some(list.map_or(vec![added], |list| list.all(Role::Element).collect()).into_iter().filter_map(tool).collect())
}

/// The prefix stood first in older versions.
fn mount<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Mount<'w>> {
    let parent = call.receiver().filter(|_| matches!(call.name(), Some("mount" | "import_server")))?;
    let child = call.keyword("server").or_else(|| call.positional().find(|it| !link.value_of(*it).is(Kind::Text)))?;
    let prefix =
        call.keyword("namespace").or(call.keyword("prefix")).or_else(|| call.positional().find(|it| *it != child));
    let prefix = prefix.and_then(|prefix| text_of(link, prefix)).filter(|prefix| !prefix.is_empty());
    Some(Mount { child: link.value_of(child), parent: link.value_of(parent), prefix })
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, nodes: &[Node<'w>]) {
    let Some(&function) = nodes.first() else { return };
    let supply = |parameter: Node<'w>| {
        let Some(name) = parameter.name().filter(|_| !is_supplied(machine.link(), parameter)) else {
            return Value::opaque();
        };
        let input = machine.input(name);
        let input = machine.declare_type(&input, parameter.child(Role::Type));
        let default = machine.evaluate_child(parameter, Role::Value);
        machine.declare_default(&input, &default);
        models::constrain(machine, parameter, &input, Strength::Enforced);
        input
    };
    let arguments = function.all(Role::Parameter).map(supply).collect();
    let handler = machine.function_value(function, None);
    machine.run_handler(&handler, arguments);
}

/// Whether the server fills in a parameter, and the client does not.
fn is_supplied<'w>(link: &Link<'w>, parameter: Node<'w>) -> bool {
    let unwrapped = Unwrapped::of(link, parameter);
    unwrapped.name().ends_with("Context") || unwrapped.marker(&["Depends"]).is_some()
}

/// `client.call_tool(name, values)`, `tool.run(values)`, and `tool.fn(…)`, which calls the function under the decorator.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let receiver = call.receiver?;
    if let Some(function) = unwrapped(receiver, call.name) {
        return Some(machine.call(&function, call.arguments.clone(), call.node));
    }
    if matches!(call.name, "add_tool" | "tool") && matches!(call.argument(0)?.data, Data::Function(_)) {
        // Offering a function runs none of it.
        return Some(Value::opaque());
    }
    let is_mock = matches!(&receiver.data, Data::Object(object) if object.nature == Nature::Opaque);
    let (name, position) = match call.name {
        "run" => (name_of_tool(machine, call)?, 0),
        name if words::WORDS.tool_calls.contains(&name) && !is_mock => {
            (call.arguments.keyword("name").or(call.arguments.values().next())?.clone(), 1)
        }
        _ => return None,
    };
    let values = call.argument(position).or(call.arguments.keyword("arguments"));
    let values = values.cloned().unwrap_or_else(|| Data::Missing.into());
    let link = machine.link();
    let is_named = |it: Node<'w>| offered_tool(link, it).is_some_and(|(own, _)| Some(own) == name.string());
    if call.node.module().root().subtree().filter(|it| it.is(Kind::Function)).any(is_named) {
        // The test has built this tool for itself.
        return None;
    }
    if let Some(served) = served_name(machine, name.string()) {
        return Some(machine.call_procedure(&served, &values));
    }
    let dispatcher = dispatcher(link, call.node)?;
    let dispatcher = machine.function_value(dispatcher, None);
    Some(machine.call(&dispatcher, Arguments::of([name, values]), call.node))
}

/// The name of the tool object whose method is called: a decorated function, or one that was taken from a server.
fn name_of_tool<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    if let Data::Function(closure) = &call.receiver?.data {
        return offered_tool(link, closure.function).map(|(name, _)| Value::text(name));
    }
    let written = link.value_of(call.node.receiver()?);
    let reads_tools = |part: Node<'w>| part.is(Kind::Member) && TOOL_LOOKUPS.contains(&part.text());
    written.subtree().flat_map(|part| link.value_of(part).subtree()).any(reads_tools).then_some(())?;
    let lookup = written.subtree().find(|part| matches!(part.kind(), Kind::Call | Kind::Index));
    let key = lookup.and_then(|it| it.child(Role::Argument)).filter(|it| matches!(it.kind(), Kind::Text | Kind::Name));
    Some(key.map(|key| machine.evaluate(key)).unwrap_or_default())
}

pub(super) fn unwrapped<'w>(object: &Value<'w>, member: &str) -> Option<Value<'w>> {
    (matches!(object.data, Data::Function(_)) && words::WORDS.wrapped_members.contains(&member)).then(|| object.clone())
}

/// The name of the endpoint that a test means, which may talk to an inner server or mount it under its own prefix. It
/// is unknown if several may be meant.
fn served_name<'w>(machine: &Machine<'_, 'w>, asked: Option<&str>) -> Option<Value<'w>> {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let tools = || endpoints.iter().filter(|it| matches!(it.kind, EndpointKind::Procedure { .. }));
    let Some(asked) = asked else { return tools().next().map(|_| Value::unknown()) };
    let likeness = |endpoint: &Endpoint| {
        let function = link.node(endpoint.declaration)?;
        let own = offered_tool(link, function).map(|(own, _)| own).or(function.name())?;
        let fits =
            asked.strip_suffix(own).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('_') || own.is_empty());
        if endpoint.name() == asked { Some(usize::MAX) } else { fits.then_some(own.len()) }
    };
    let best = tools().filter_map(likeness).max()?;
    let mut likest = tools().filter(|endpoint| likeness(endpoint) == Some(best));
    let only = likest.next().filter(|_| best > 0 && likest.next().is_none());
    Some(only.map(|endpoint| Value::text(&endpoint.name())).unwrap_or_default())
}

/// The function that a low-level server gives every call to, if the project has just one.
fn dispatcher<'w>(link: &Link<'w>, site: Node<'w>) -> Option<Node<'w>> {
    let project = link.project_of(site.path());
    let only = link.shared(format!("tool dispatcher of {project}"), |link| {
        let modules = own_modules(link, &project, &[".call_tool("]);
        let is_dispatcher =
            |it: &Node<'w>| decorators(*it).iter().any(|decorator| decorator.name() == Some("call_tool"));
        let mut all = modules.into_iter().flat_map(|module| module.root().statements()).filter(is_dispatcher);
        all.next().filter(|_| all.next().is_none()).map(Node::id)
    });
    link.node((*only)?)
}

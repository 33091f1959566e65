//! The tools of MCP and the procedures of tRPC, which a client asks for by name.

mod mcp;
mod trpc;

use testaudit_analysis::evaluate::{Endpoint, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let calls: Vec<_> = calls.iter().copied().filter(|call| !link.is_test_code(*call)).collect();
    let registered = calls.iter().filter_map(|&call| mcp::tool(link, call));
    let dispatched = calls.iter().filter_map(|&call| mcp::dispatched_tools(link, call)).flatten();
    registered.chain(dispatched).chain(trpc::find(link, &calls)).collect()
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    mcp::call(machine, call).or_else(|| trpc::call(machine, call))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, nodes: &[Node<'w>]) {
    match nodes {
        [handler] if trpc::declares(declaration) => trpc::enter(machine, declaration, *handler),
        [handler] if !declaration.is(Kind::Call) => mcp::enter_dispatcher(machine, declaration, *handler),
        [schema @ .., handler] => mcp::enter(machine, schema.first().copied(), *handler),
        [] => {}
    }
}

//! The tools of MCP and the procedures of tRPC, which a client asks for by name.

mod mcp;
mod trpc;

use testaudit_analysis::evaluate::{Endpoint, LibraryCall, Machine, Value};
use testaudit_ir::Node;
use testaudit_ir::link::Link;

pub(super) fn find<'w>(link: &Link<'w>, calls: &[Node<'w>]) -> Vec<Endpoint> {
    let calls: Vec<_> = calls.iter().copied().filter(|call| !link.is_test_code(*call)).collect();
    calls.iter().filter_map(|&call| mcp::tool(link, call)).chain(trpc::find(link, &calls)).collect()
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    mcp::call(machine, call).or_else(|| trpc::call(machine, call))
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, nodes: &[Node<'w>]) {
    match nodes {
        [handler] if trpc::declares(declaration) => trpc::enter(machine, declaration, *handler),
        [schema @ .., handler] => mcp::enter(machine, schema.first().copied(), *handler),
        [] => {}
    }
}

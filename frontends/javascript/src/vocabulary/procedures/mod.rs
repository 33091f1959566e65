//! The tools of MCP and the procedures of tRPC, which a client asks for by name.

mod mcp;
mod trpc;

use testaudit_analysis::evaluate::{Endpoint, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{external_path, unawaited, uncast};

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

/// The path of the library's function or type that a chain of calls, members and variables starts from.
fn source<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<String> {
    let earlier = |node: &Node<'w>| {
        let definition = link.follow(*node).node().filter(|definition| definition != node);
        let earlier = match definition.unwrap_or(*node) {
            variable if variable.is(Kind::Name) => {
                let declared =
                    variable.writer().and_then(|writer| writer.child(Role::Value).or(writer.child(Role::Type)));
                variable.writes().find_map(Node::initializer).or(declared)
            }
            factory if factory.is(Kind::Function) => factory.statements().last(),
            other => definition.or(other.child(Role::Callee)).or(other.child(Role::Object)),
        };
        earlier.map(|earlier| uncast(unawaited(earlier)))
    };
    let mut chain = std::iter::successors(Some(uncast(expression)), earlier).take(4 * link.limits().resolution_depth);
    chain.find_map(|node| external_path(link, node))
}

//! The functions and variables whose value a program exits with.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::makers::{calls_in, function_named, production_modules};

struct ExitCodes(FxHashSet<NodeId>);

/// Whether what a function returns, or what a variable holds, gets to `os.Exit` unchanged.
pub(super) fn holds_exit_code<'w>(link: &Link<'w>, holder: Node<'w>) -> bool {
    let holder = match holder.kind() {
        Kind::Function if holder.all(Role::Type).map(Node::text).eq(["int"]) => Some(holder),
        // A variable may start as a failure that the good path takes back, so only a write under a condition counts.
        Kind::Name if holder.ancestors().any(|it| matches!(it.kind(), Kind::Branch | Kind::Case)) => {
            link.resolve(holder).node()
        }
        _ => None,
    };
    holder.is_some_and(|holder| {
        let project = link.project_of(holder.path());
        link.shared(&*project, |link| in_project(link, &project)).0.contains(&holder.id())
    })
}

fn in_project<'w>(link: &Link<'w>, project: &str) -> ExitCodes {
    let is_exit = |call: &Node<'w>| {
        call.name() == Some("Exit") && call.child(Role::Callee).is_some_and(|it| link.follow(it).is_external("os.Exit"))
    };
    let modules = production_modules(link, project, &["os.Exit("]);
    let mut pending: Vec<_> = calls_in(&modules).filter(is_exit).filter_map(|call| call.argument(0)).collect();
    let mut holders = FxHashSet::default();
    while let Some(code) = pending.pop() {
        let holder = match code.kind() {
            Kind::Call => code.child(Role::Callee).and_then(|callee| function_named(link, callee)),
            // A constant such as `exitUsage` is only a number.
            Kind::Name => link.resolve(code).node().filter(|name| name.is(Kind::Name) && !is_constant(*name)),
            _ => None,
        };
        let Some(holder) = holder.filter(|holder| holders.insert(holder.id())) else { continue };
        if holder.is(Kind::Function) {
            let own = holder.pruned(move |inner| inner != holder && inner.is(Kind::Function));
            pending.extend(own.filter(|it| it.is(Kind::Return)).filter_map(|it| it.child(Role::Value)));
        } else {
            pending.extend(holder.writes().filter_map(Node::initializer));
        }
    }
    ExitCodes(holders)
}

fn is_constant(name: Node<'_>) -> bool {
    name.writer().is_some_and(|declaration| declaration.has(Flags::FINAL))
}

//! The code that runs when a file is loaded, and the variables that it may fill.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Module, Node, NodeId, Role};

use super::edges::{EdgeKind, edges};
use crate::language::{self, Dispatch};

/// The statements, decorators and functions that run when a file is loaded, without its imports.
pub fn load_time_code<'w>(link: &Link<'w>, module: &'w Module) -> Vec<Node<'w>> {
    let mut code = Vec::new();
    add_load_time_code(language::of(link).dispatch_rules(), module.root(), &mut code);
    code
}

fn add_load_time_code<'w>(dispatch: &Dispatch, scope: Node<'w>, code: &mut Vec<Node<'w>>) {
    for statement in scope.all(Role::Statement).chain(scope.all(Role::Member)) {
        code.extend(statement.all(Role::Annotation));
        let runs_by_itself =
            || scope.is(Kind::Module) && Dispatch::lists(dispatch.load_functions, statement.name().unwrap_or_default());
        match statement.kind() {
            Kind::Import | Kind::Pragma | Kind::Doc => {}
            Kind::Function if !runs_by_itself() || statement.child(Role::Receiver).is_some() => {}
            Kind::Class => add_load_time_code(dispatch, statement, code),
            Kind::Assign | Kind::Block if is_instance_initializer(statement) => {}
            _ => code.push(statement),
        }
    }
}

/// Whether a member of a class runs for each new object.
pub(super) fn is_instance_initializer(member: Node<'_>) -> bool {
    let declares_a_field = member.is(Kind::Assign) && member.child(Role::Target).is_some_and(|it| it.is(Kind::Name));
    member.role() == Role::Member && !member.has(Flags::STATIC) && (declares_a_field || member.is(Kind::Block))
}

/// For each variable, the load-time code of some files that may put a function or an object in it.
#[derive(Default)]
pub struct Registrations(FxHashMap<NodeId, Vec<NodeId>>);

impl Registrations {
    pub fn of<'w>(link: &Link<'w>, modules: &[&'w Module]) -> Registrations {
        let mut all = Registrations::default();
        // A test file's own statements are a part of its tests' contexts.
        for module in modules.iter().filter(|module| !link.frontend().is_test_file(link, &module.path)) {
            for (variable, code) in &Registrations::of_module(link, module).0 {
                all.0.entry(*variable).or_default().extend(code);
            }
        }
        all
    }

    pub(super) fn of_module<'w>(link: &Link<'w>, module: &'w Module) -> Arc<Registrations> {
        link.shared(&module.path, |link| {
            let mut by_variable: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for code in link.module(&module.path).map(|module| load_time_code(link, module)).unwrap_or_default() {
                for variable in variables_within_reach(link, code) {
                    by_variable.entry(variable).or_default().push(code.id());
                }
            }
            Registrations(by_variable)
        })
    }

    pub(super) fn for_variable(&self, variable: Node<'_>) -> &[NodeId] {
        self.0.get(&variable.id()).map_or(&[], Vec::as_slice)
    }
}

/// The variables that some code names, or the functions that it calls to register something.
fn variables_within_reach<'w>(link: &Link<'w>, code: Node<'w>) -> Vec<NodeId> {
    // To define a variable from others is not to change those, unless the call that gives it is handed code to keep.
    let is_definition = code.is(Kind::Assign) && code.child(Role::Target).is_some_and(|it| it.binding() == Some(it));
    let mut given = code.child(Role::Value).into_iter().flat_map(|call| call.all(Role::Argument));
    let is_handed_on =
        |node: Node<'w>| !matches!(node.role(), Role::Callee | Role::Object | Role::Type) && is_code(link, node);
    let hands_over_code = match code.kind() {
        Kind::Annotation => true,
        _ if is_definition => given.any(|argument| link.value_of(argument).is(Kind::Function)),
        _ => code
            .subtree()
            .skip(1)
            .any(|node| node.is(Kind::Call) && node.role() == Role::Argument || is_handed_on(node)),
    };
    if !hands_over_code {
        return Vec::new();
    }
    let (mut pending, mut seen, mut variables) = (vec![code], FxHashSet::default(), Vec::new());
    while let Some(piece) = pending.pop() {
        for edge in &edges(link, piece).edges {
            // A decorator is named and not called, and the one that a factory makes is written inside it.
            let runs = edge.kind == EdgeKind::Call
                || edge.kind == EdgeKind::Value
                    && code.is(Kind::Annotation)
                    && (piece == code || is_inside(link, edge.to, piece));
            if edge.kind == EdgeKind::Variable && seen.insert(edge.to) {
                variables.push(edge.to);
            } else if runs && seen.insert(edge.to) {
                pending.extend(link.node(edge.to));
            }
        }
    }
    variables
}

fn is_inside<'w>(link: &Link<'w>, inner: NodeId, outer: Node<'w>) -> bool {
    link.node(inner).is_some_and(|inner| outer.contains(inner))
}

/// Whether a node may be a function, a class or an object.
fn is_code<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let value = if node.writer().is_some() { node } else { link.value_of(node) };
    matches!(value.kind(), Kind::Function | Kind::Class | Kind::Construct) || value != node && value.is(Kind::Call)
}

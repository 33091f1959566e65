//! The methods and variables whose value a program exits with.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role};

use crate::discovery::lies_with_tests;
use crate::nodes::bare_name;

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    /// A method, or the declaration of a local variable.
    Declared(NodeId),
    /// An instance variable, with its class.
    Field(NodeId, String),
}

struct ExitCodes(FxHashSet<Holder>);

/// Whether what a method returns, or what a variable holds, gets to `exit` unchanged.
pub(super) fn holds_exit_code<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let is_conditional = || node.ancestors().any(|it| matches!(it.kind(), Kind::Branch | Kind::Case | Kind::Catch));
    let holder = match node.kind() {
        Kind::Function => node.name().map(|_| Holder::Declared(node.id())),
        // A variable may start as a failure that the good path takes back, so only a write under a condition counts.
        _ => variable(node).filter(|_| is_conditional()),
    };
    holder.is_some_and(|holder| {
        let project = link.project_of(node.path());
        link.shared(&*project, |link| in_project(link, &project)).0.contains(&holder)
    })
}

fn variable(node: Node<'_>) -> Option<Holder> {
    match node.kind() {
        Kind::Name => node.binding().filter(|name| name.is(Kind::Name)).map(|name| Holder::Declared(name.id())),
        Kind::Member if node.text().starts_with('@') => {
            Some(Holder::Field(node.enclosing(Kind::Class)?.id(), node.text().to_owned()))
        }
        _ => None,
    }
}

fn in_project(link: &Link<'_>, project: &str) -> ExitCodes {
    let files = link.files_containing(project, "rb", &["exit ", "exit(", "exit!"]);
    let modules = files.into_iter().filter(|file| !lies_with_tests(link, file)).filter_map(|file| link.module(file));
    let is_exit = |node: &Node<'_>| node.is(Kind::Call) && matches!(bare_name(*node), Some("exit" | "exit!"));
    let exits = modules.flat_map(|module| module.root().subtree()).filter(is_exit);
    let mut pending: Vec<_> = exits.filter_map(|exit| exit.argument(0)).collect();
    let mut holders = FxHashSet::default();
    while let Some(code) = pending.pop() {
        if let Some(method) = method_called(link, code) {
            if holders.insert(Holder::Declared(method.id())) {
                pending.extend(results(method));
            }
        } else if variable(code).is_some_and(|variable| holders.insert(variable)) && code.is(Kind::Name) {
            pending.extend(code.writes().filter_map(Node::initializer));
        }
    }
    ExitCodes(holders)
}

/// The method that a call or a bare name runs, also on an object that is built in place.
fn method_called<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Node<'w>> {
    let of_a_new_object = || {
        let made = link.value_of(call.receiver()?);
        let maker = made.child(Role::Callee).filter(|_| made.is(Kind::Construct))?;
        let class = if maker.is(Kind::This) { maker.enclosing(Kind::Class) } else { link.follow(maker).class() }?;
        link.class_member(class, call.name()?)
    };
    let named = link.resolve(call.child(Role::Callee).unwrap_or(call)).node();
    named.or_else(of_a_new_object).filter(|method| method.is(Kind::Function))
}

fn results<'w>(method: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    let returned = method.subtree().filter(|it| it.is(Kind::Return)).filter_map(|it| it.child(Role::Value));
    returned.chain(method.statements().last())
}

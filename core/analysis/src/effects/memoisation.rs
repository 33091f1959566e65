//! Functions that remember something from one call to the next.

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::library::row_of;
use super::variables::first_of_chain;
use crate::language::Behaviour::{Adds, Memoises, Mutates, Sets};

/// Whether a library, or a decorator of the repository, makes a function remember its results.
pub fn is_memoised<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let remembers = |decorator: Node<'w>| {
        let own = || link.follow(decorator.child(Role::Callee).unwrap_or(decorator)).node();
        row_of(link, decorator).contains(&Memoises) || own().is_some_and(|own| keeps_state(link, own))
    };
    row_of(link, function).contains(&Memoises)
        || function.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value)).any(remembers)
}

/// Whether a function or class has a function in it that changes a variable or an object of its maker. What the maker
/// gives is then no plain function.
pub(super) fn keeps_state<'w>(link: &Link<'w>, maker: Node<'w>) -> bool {
    let changed = |node: Node<'w>| match node.kind() {
        Kind::Name | Kind::Member | Kind::Index => node.writer().map(|_| node),
        Kind::Call => {
            node.receiver().filter(|_| row_of(link, node).iter().any(|it| matches!(it, Adds | Mutates | Sets)))
        }
        _ => None,
    };
    let is_of_maker = |inner: Node<'w>, changed: Node<'w>| {
        let first = first_of_chain(changed);
        let is_captured = first.scope().is_some_and(|scope| maker.contains(scope) && !inner.contains(scope));
        let is_own_field = first.is_receiver() && inner.owner() == Some(maker) && !inner.has(Flags::CONSTRUCTOR);
        is_own_field || (is_captured && first.role() != Role::Name && maker.is(Kind::Function))
    };
    let mut inner = maker.subtree().skip(1).filter(|node| node.is(Kind::Function));
    inner.any(|inner| inner.subtree().filter_map(changed).any(|changed| is_of_maker(inner, changed)))
}

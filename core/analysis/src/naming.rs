//! What reports call a function or a class.

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language::{self, Words};

/// A function's own name, or that of the variable or key that holds it, perhaps through a wrapper.
pub(crate) fn own_name<'w>(definition: Node<'w>, words: &Words) -> Option<&'w str> {
    let mut holders =
        definition.ancestors().take(3).take_while(|around| !matches!(around.kind(), Kind::Function | Kind::Block));
    let held = || holders.find(|holder| matches!(holder.kind(), Kind::Assign | Kind::Entry))?.name();
    let is_transparent = |call: &Node<'w>| {
        call.is(Kind::Call) && call.name().is_some_and(|name| words.transparent_takers.contains(&name))
    };
    let is_returned_wrapped =
        || definition.parent().filter(is_transparent).and_then(Node::parent).is_some_and(|it| it.is(Kind::Return));
    let is_given_out = definition.parent().is_some_and(|parent| {
        matches!(parent.kind(), Kind::Module | Kind::Return) || definition.role() == Role::Body || is_returned_wrapped()
    });
    let named_after_maker = || match definition.enclosing(Kind::Function) {
        Some(maker) => own_name(maker, words),
        None => Some(testaudit_ir::path::stem(definition.path())),
    };
    let name = definition.name().or_else(held).or_else(|| is_given_out.then(named_after_maker).flatten());
    name.map(|name| {
        if words.main_exports.contains(&name) && definition.owner().is_none() {
            testaudit_ir::path::stem(definition.path())
        } else {
            name
        }
    })
}

/// The class that a function is a member of. A class is its own.
pub(crate) fn owner<'w>(link: &Link<'w>, definition: Node<'w>) -> Option<Node<'w>> {
    let holder = definition.parent().filter(|_| definition.role() == Role::Value);
    let of_function = || link.frontend().owner(link, definition).or_else(|| holder?.owner());
    if definition.is(Kind::Class) { Some(definition) } else { of_function() }
}

/// `addItem`, `Cart.addItem`, `Cart.size=` or `Cart.new`.
pub(crate) fn qualified_name<'w>(link: &Link<'w>, definition: Node<'w>, name: &str) -> String {
    let (language, owner) = (language::of(link), owner(link, definition));
    let is_constructor = definition.is(Kind::Class) || definition.has(Flags::CONSTRUCTOR);
    let is_its_setter = |owner| language.setter(link, owner, name) == Some(definition);
    match owner.and_then(|owner| own_name(owner, language.words())) {
        Some(class) if owner.is_some_and(is_its_setter) => format!("{class}.{name}="),
        Some(class) => format!("{class}.{}", if is_constructor { "new" } else { name }),
        None => name.to_owned(),
    }
}

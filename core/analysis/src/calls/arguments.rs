//! Which parameter an argument goes to.

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language;

/// The `Parameter` of `callee` that takes an argument, a block or the receiver of `call`. For a class that is built
/// from its fields, it is the field. There is none for a spread argument, or one that follows it.
pub fn parameter_for<'w>(link: &Link<'w>, callee: Node<'w>, call: Node<'w>, argument: Node<'w>) -> Option<Node<'w>> {
    let parameters: Vec<_> =
        if callee.is(Kind::Class) { fields(link, callee) } else { callee.all(Role::Parameter).collect() };
    let tagged = |tag: &str| parameters.iter().copied().find(|parameter| parameter.tag() == tag);
    let positional = || parameters.iter().copied().filter(|it| !matches!(it.tag(), "keyword" | "keywords" | "block"));
    if call.receiver() == Some(argument) {
        return callee.child(Role::Receiver);
    }
    if argument.role() == Role::Block {
        return tagged("block");
    }
    let entry = [Some(argument), argument.parent()]
        .into_iter()
        .flatten()
        .find(|entry| entry.is(Kind::Entry) && entry.parent() == Some(call));
    if let Some(entry) = entry {
        let named = parameters.iter().copied().find(|parameter| parameter.name() == entry.name());
        let gathers = language::of(link).semantics().keywords_form_a_record;
        return named.or_else(|| tagged("keywords")).or_else(|| positional().next_back().filter(|_| gathers));
    }
    let mut position = call.positional().take_while(|it| !it.is(Kind::Spread)).position(|it| it == argument)?;
    if passes_receiver(link, callee, call) {
        let Some(later) = position.checked_sub(1) else { return callee.child(Role::Receiver) };
        position = later;
    }
    positional().take(position).find(|earlier| earlier.tag() == "rest").or_else(|| positional().nth(position))
}

/// Whether an instance method is called on its class, with the receiver as the first argument.
fn passes_receiver<'w>(link: &Link<'w>, method: Node<'w>, call: Node<'w>) -> bool {
    method.child(Role::Receiver).is_some()
        && !method.has(Flags::STATIC)
        && call.name() == method.name()
        && call.receiver().is_some_and(|owner| link.type_definition(owner).class().is_some())
}

/// The declarations of a class's own fields, in order.
pub fn fields<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.frontend().members(link, class).into_iter();
    members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter)).collect()
}

//! The names that stand for what a function was given.

use testaudit_ir::{Kind, Node, Role};

/// The position of the parameter that declares a name. That of a block is no input.
pub(super) fn position_of(name: Node<'_>) -> Option<usize> {
    let parameter =
        name.binding()?.ancestors().take_while(|it| !it.is(Kind::Function)).find(|it| it.is(Kind::Parameter))?;
    let function = parameter.parent().filter(|it| it.is(Kind::Function) && it.role() != Role::Block)?;
    function.all(Role::Parameter).position(|other| other == parameter && parameter.tag() != "block")
}

pub(super) fn is_parameter(name: Node<'_>) -> bool {
    position_of(name).is_some()
}

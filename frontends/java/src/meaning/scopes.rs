//! Names that the IR binds to a local, where Java's own rules may give them another meaning.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::{names, typing};

/// What a use of a local may mean instead.
pub(super) fn other_meaning<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Definition<'w>> {
    let binding = name.binding().filter(|binding| *binding != name)?;
    let declaration = binding.parent().filter(|declaration| declaration.role() != Role::Member)?;
    declaration.enclosing(Kind::Function)?;
    // A label is the constant of an enumeration, whatever variables are in scope.
    if name.role() == Role::Condition && name.parent()?.is(Kind::Case) {
        return Some(typing::free_name(link, name));
    }
    // A pattern variable is in scope only where its pattern is sure to have matched, and a class hides no variable.
    let is_pattern = declaration.is(Kind::Parameter) && declaration.role() != Role::Parameter;
    let may_hide_nothing = is_pattern || declaration.is(Kind::Class) && name.tag() != "type";
    may_hide_nothing.then(|| names::field_in_scope(link, name))?
}

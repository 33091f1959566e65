//! Record types that have no name. Two are one type just when their fields have the same names, so these names count
//! wherever a value of the type can meet one that other code made.

use testaudit_ir::{Flags, Kind, Node, Role};

use crate::language::Idioms;

/// The private fields of a class whose names are a part of its identity, joined.
pub(super) fn identifying_fields(idioms: &Idioms, class: Node<'_>) -> Option<String> {
    if !class.is(Kind::Class) || class.tag() != "struct" {
        return None;
    }
    // A frontend may make up a name, which then has the span of the whole class. `=` makes a name a mere synonym.
    let is_named = class.child(Role::Name).is_some_and(|name| name.span() != class.span())
        && !class.all(Role::Extra).any(|token| token.text() == "=");
    if is_named || is_only_taken_apart(idioms, class) {
        return None;
    }
    let fields = class.all(Role::Member).filter_map(|field| field.child(Role::Target));
    let names: Vec<_> = fields.filter(|name| name.has(Flags::PRIVATE)).map(Node::text).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Whether the type is that of one literal or variable, which the code only loops over or reads members of.
fn is_only_taken_apart(idioms: &Idioms, class: Node<'_>) -> bool {
    let is_type = |outer: &Node<'_>| outer.is(Kind::Index) || outer.is(Kind::Operator) && outer.text() == "*";
    let Some(owner) = class.ancestors().find(|outer| !is_type(outer)) else { return false };
    let declaration = match owner.kind() {
        Kind::Collection | Kind::Record | Kind::Construct if is_taken_apart(idioms, owner) => return true,
        Kind::Collection | Kind::Record | Kind::Construct => owner.parent(),
        _ => Some(owner),
    };
    let variable = declaration.filter(|assign| assign.is(Kind::Assign)).and_then(|assign| assign.child(Role::Target));
    variable
        .and_then(Node::binding)
        .is_some_and(|name| name.occurrences().all(|used| used == name || is_taken_apart(idioms, used)))
}

fn is_taken_apart(idioms: &Idioms, value: Node<'_>) -> bool {
    let measures = |user: Node<'_>| user.name().is_some_and(|name| idioms.length_functions.has(name));
    value.role() == Role::Object || value.parent().is_some_and(|user| user.is(Kind::Loop) || measures(user))
}

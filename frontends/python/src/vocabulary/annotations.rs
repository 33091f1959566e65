//! Written types: what lies inside `Optional` and `Annotated`, and the members of `Literal`.

use testaudit_analysis::evaluate::{Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::names::external_path;

/// Aliases and wrappers around one type.
pub(super) const DEEPEST_TYPE: usize = 8;

/// A written type with its aliases, `Optional` and `Annotated` taken off.
pub(super) struct Unwrapped<'w> {
    pub core: Option<Node<'w>>,
    /// The metadata of `Annotated`, and a default that describes the field.
    pub markers: Vec<Node<'w>>,
    /// It admits `None`.
    pub is_optional: bool,
}

impl<'w> Unwrapped<'w> {
    pub fn of(link: &Link<'w>, declaration: Node<'w>) -> Self {
        let is_marker = |default: &Node<'w>| default.is(Kind::Call) && external_path(link, *default).is_some();
        let mut unwrapped = Unwrapped::of_type(link, declaration.child(Role::Type));
        unwrapped.markers.splice(0..0, declaration.child(Role::Value).filter(is_marker));
        unwrapped
    }

    pub fn of_type(link: &Link<'w>, mut core: Option<Node<'w>>) -> Self {
        let (mut markers, mut is_optional) = (Vec::new(), false);
        for _ in 0..DEEPEST_TYPE {
            let Some(written) = core.map(|written| link.value_of(written)) else { break };
            if wrapper_name(written) == Some("Annotated") {
                markers.extend(written.all(Role::Argument).skip(1).map(|marker| link.value_of(marker)));
            }
            is_optional |= wrapper_name(written) == Some("Optional") || written.children().any(|it| it.is(Kind::Null));
            core = wrapped(written).or(Some(written));
            if core == Some(written) {
                break;
            }
        }
        Unwrapped { core, markers, is_optional }
    }

    pub fn marker(&self, names: &[&str]) -> Option<Node<'w>> {
        self.markers.iter().copied().find(|marker| marker.name().is_some_and(|name| names.contains(&name)))
    }

    /// The value of a keyword in any of its markers.
    pub fn option(&self, keyword: &str) -> Option<Node<'w>> {
        self.markers.iter().find_map(|marker| marker.keyword(keyword))
    }

    /// The name of the type, without its arguments.
    pub fn name(&self) -> &'w str {
        self.core.and_then(|core| wrapper_name(core).or(core.name())).unwrap_or_default()
    }

    /// The types of its elements, or its alternatives.
    pub fn parts(&self) -> impl Iterator<Item = Node<'w>> {
        let parts = self.core.filter(|core| matches!(core.kind(), Kind::Index | Kind::Operator));
        parts.into_iter().flat_map(Node::children).filter(|part| part.role() != Role::Object)
    }
}

fn wrapper_name(written: Node<'_>) -> Option<&str> {
    written.child(Role::Object).filter(|_| written.is(Kind::Index))?.name()
}

/// The one type, `None` aside, inside `Optional`, `Annotated` or a union.
fn wrapped(written: Node<'_>) -> Option<Node<'_>> {
    let role = match wrapper_name(written) {
        Some("Annotated" | "Optional" | "Final") => return written.child(Role::Argument),
        Some("Union") => Role::Argument,
        None if written.is(Kind::Operator) && written.text() == "|" => Role::Operand,
        _ => return None,
    };
    let mut alternatives = written.all(role).filter(|alternative| !alternative.is(Kind::Null));
    alternatives.next().filter(|_| alternatives.next().is_none())
}

pub(super) fn enumeration<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<Vec<Value<'w>>> {
    if wrapper_name(written)? != "Literal" {
        return machine.members_of_type(wrapped(written).filter(|inner| !inner.is(Kind::Text))?);
    }
    let members = written.all(Role::Argument).filter(|member| !member.is(Kind::Null));
    let listed = |member| {
        machine.members_of_type(member).or_else(|| Some(vec![machine.evaluate(member)]).filter(|it| it[0].is_known()))
    };
    Some(members.map(listed).collect::<Option<Vec<_>>>()?.concat())
}

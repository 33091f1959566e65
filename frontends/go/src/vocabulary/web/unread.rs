//! Inside an HTTP handler: the ways of reading a request that have no model.

use testaudit_analysis::evaluate::{LibraryCall, Machine};
use testaudit_analysis::language::WordList;
use testaudit_ir::{Kind, Node, Role};

use super::handlers::{parameter_behind, split};
use super::is_in_a_router_library;

/// They give values of the request by name, which would be parameters.
const READERS: WordList = WordList("QueryParamsBinder PathParamsBinder FormFieldBinder AllParams QueryMap PostFormMap");

/// They give something that is no parameter, such as a header, the raw body or what middleware has stored.
const SOURCES: WordList = WordList(
    "Get GetHeader GetInt* GetUint* GetFloat* GetString MustGet Locals Cookie Cookies Body GetRawData ReadAll",
);

/// The functions through which a value is still the one that the request holds.
const CONVERSIONS: WordList = WordList("len string int* uint* float* Atoi ParseInt ParseUint ParseFloat Trim* Base");

/// Variables and conversions followed from a value to a comparison.
const MAX_STEPS: usize = 12;

pub(super) fn note_call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) {
    let is_given_the_request = call.arguments.values().any(|value| parameter_behind(value).is_some());
    let reads_the_request = is_given_the_request || split(call.path).is_some();
    if reads_the_request && (READERS.has(call.name) || SOURCES.has(call.name) && is_bounded(call.node, MAX_STEPS)) {
        machine.note_unread(call.node);
    }
}

/// A library's function that is given a type argument, as in `fiber.Query[int](c, "page")`, does not reach the models.
pub(super) fn note_generic_readers<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>) {
    let link = machine.link();
    let is_a_reader = |instance: &Node<'w>| {
        instance
            .child(Role::Object)
            .is_some_and(|it| link.follow(it).external_path().is_some_and(is_in_a_router_library))
    };
    let mut instances = handler.subtree().filter(|node| node.is(Kind::Index) && node.role() == Role::Callee);
    instances.find(is_a_reader).and_then(Node::parent).into_iter().for_each(|call| machine.note_unread(call));
}

/// A handler may cut its values out of the path itself.
pub(super) fn note_member<'w>(machine: &mut Machine<'_, 'w>, member: Node<'w>) {
    if matches!(member.text(), "Path" | "RequestURI" | "ContentLength") && is_bounded(member, MAX_STEPS) {
        machine.note_unread(member);
    }
}

/// Whether the function compares a value by order with anything but zero, which only asks if the value is there.
fn is_bounded(value: Node<'_>, steps: usize) -> bool {
    let Some((user, steps)) = value.parent().zip(steps.checked_sub(1)) else { return false };
    match user.kind() {
        Kind::Operator if matches!(user.text(), "<" | "<=" | ">" | ">=") => user.children().all(|it| it.text() != "0"),
        // A type assertion.
        Kind::Operator => user.child(Role::Type).is_some() && is_bounded(user, steps),
        Kind::Call => user.name().is_some_and(|name| CONVERSIONS.has(name)) && is_bounded(user, steps),
        Kind::Index => user.tag() == "slice" && value.role() == Role::Object && is_bounded(user, steps),
        Kind::Assign if value.role() == Role::Value => {
            let first = user.child(Role::Target).map(|target| target.child(Role::Element).unwrap_or(target));
            let mut uses = first.into_iter().filter(|name| name.is(Kind::Name)).flat_map(Node::occurrences);
            uses.any(|name| user.precedes(name) && is_bounded(name, steps))
        }
        _ => false,
    }
}

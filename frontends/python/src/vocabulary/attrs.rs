//! The validators of attrs classes.

use testaudit_analysis::evaluate::{Arguments, Form, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::validators::Checked;
use crate::names::{decorators, external_path, methods};

/// Converters that leave a number or a text as a test wrote it.
const PLAIN_CONVERTERS: &[&str] = &["int", "float", "str", "Decimal", "list", "tuple"];

pub(super) fn is_class<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_of_attrs = |path: &str| path.starts_with("attr.") || path.starts_with("attrs.");
    link.classes_of(class)
        .into_iter()
        .flat_map(decorators)
        .any(|it| external_path(link, it).is_some_and(|it| is_of_attrs(&it)))
}

/// `define` runs the validators at each assignment too, and the older `attr.s` only if it is told to.
pub(super) fn checks_assignments<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let checks = |decorator: Node<'w>| match decorator.keyword("on_setattr") {
        Some(hooks) => hooks.subtree().any(|it| it.text() == "validate"),
        None => matches!(decorator.name(), Some("define" | "mutable")) && decorator.keyword("frozen").is_none(),
    };
    is_class(link, class) && link.classes_of(class).into_iter().flat_map(decorators).any(checks)
}

pub(super) fn describes_a_field(path: &str) -> bool {
    matches!(path, "attrs.field" | "attr.field" | "attr.ib" | "attr.attrib")
}

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, object: &Value<'w>) {
    let link = machine.link();
    for field in machine.data_fields(class) {
        let is_description = |call: &Node<'w>| external_path(link, *call).is_some_and(|it| describes_a_field(&it));
        let Some((name, call)) = field.name().zip(field.child(Role::Value).filter(is_description)) else { continue };
        let input = machine.input_field(object, name);
        machine.declare_alias(
            &input,
            call.keyword("alias").and_then(Node::string).unwrap_or(name.trim_start_matches('_')),
        );
        let is_own_validator = |method: &Node<'w>| {
            let is_of_field = |it: Node<'w>| it.child(Role::Object).is_some_and(|field| field.text() == name);
            decorators(*method).into_iter().any(|it| it.is(Kind::Member) && it.text() == "validator" && is_of_field(it))
        };
        let own: Vec<_> = methods(link, class).into_iter().filter(is_own_validator).collect();
        let converter = call.keyword("converter");
        if let Some(converter) = converter.filter(|it| !it.name().is_some_and(|name| PLAIN_CONVERTERS.contains(&name)))
        {
            // The validators see what the converter makes of the value, and the converter may refuse it too.
            machine.note_unread(converter);
            continue;
        }
        for method in own {
            super::validate(machine, method, object.clone(), Arguments::of([Value::opaque(), input.clone()]));
        }
        if call.keyword("validator").is_some_and(|validator| refuses_null(link, validator)) {
            machine.declare_form(&input, Form::NotNull);
        }
        let checked = Checked { input, leading: vec![object.clone(), Value::opaque()] };
        let checks_converted_type =
            |it: &Node<'w>| converter.is_some() && it.subtree().any(|it| it.text() == "instance_of");
        match call.keyword("validator") {
            Some(validator) if checks_converted_type(&validator) => machine.note_unread(validator),
            validator => validator.into_iter().for_each(|validator| checked.apply(machine, validator)),
        }
    }
}

/// The library's validators refuse `None`, unless one of them makes room for it.
fn refuses_null<'w>(link: &Link<'w>, validator: Node<'w>) -> bool {
    let parts = || link.value_of(validator).subtree();
    let admits = |part: Node<'w>| {
        part.is(Kind::Null) || matches!(part.text(), "optional" | "or_" | "not_" | "NoneType" | "object")
    };
    parts().any(|part| part.is(Kind::Call) && external_path(link, part).is_some()) && !parts().any(admits)
}

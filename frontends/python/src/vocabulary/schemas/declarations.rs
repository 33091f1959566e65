//! The fields of a form, model, serializer or schema: those in its body, and those that it takes from a model.

use testaudit_analysis::evaluate::{Arguments, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::fields::Field;
use super::{Family, family};
use crate::names::{attribute, external_path, is_boolean, last_name, library_bases, methods};
use crate::vocabulary::validate;

/// The modules whose classes are fields.
const MODULES: &[&str] = &[
    "django.forms.",
    "django.db.models.",
    "rest_framework.serializers.",
    "rest_framework.fields.",
    "rest_framework.relations.",
    "marshmallow.fields.",
];

/// Fields that are only ever written out.
const OUTPUTS: &[&str] = &[
    "SerializerMethodField",
    "ReadOnlyField",
    "HiddenField",
    "StringRelatedField",
    "HyperlinkedIdentityField",
    "Method",
    "Function",
    "Constant",
    "AutoField",
    "BigAutoField",
    "Manager",
];

/// The options that keep a field from being filled, each with the value that does so.
const UNFILLED: &[(&str, bool)] = &[
    ("read_only", true),
    ("dump_only", true),
    ("disabled", true),
    ("editable", false),
    ("auto_now", true),
    ("auto_now_add", true),
];

/// Where `Meta` lists the fields that are not filled.
const LEFT_OUT: &[&str] = &["exclude", "read_only_fields", "dump_only"];

/// Where `Meta` lists checks that span fields or objects.
const CHECKS: &[&str] = &["validators", "constraints", "unique_together"];

pub(super) fn note_unread_checks<'w>(machine: &mut Machine<'_, 'w>, meta: Node<'w>) {
    let link = machine.link();
    let lists = CHECKS.iter().filter_map(|name| attribute(link, meta, name));
    for list in lists.filter(|list| !list.is(Kind::Collection) || list.children().next().is_some()) {
        machine.note_unread(list);
        for function in list.children().filter_map(|check| link.follow(check).function()) {
            validate(machine, function, Value::unknown(), Arguments::of([Value::unknown()]));
        }
    }
}

pub(super) fn of_class<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    family: Family,
    meta: Option<Node<'w>>,
) -> Vec<Field<'w>> {
    let mut fields = in_body(machine, class, family);
    let Some(meta) = meta.filter(|_| family != Family::Model) else { return fields };
    if family == Family::Schema {
        fields.retain(|field| is_filled(machine, meta, field.name));
        return fields;
    }
    let link = machine.link();
    fields.extend(of_model(machine, meta, family).into_iter().filter(|it| link.class_member(class, it.name).is_none()));
    fields
}

/// The fields of `holder.model` that `holder` selects, as a form or serializer takes them.
pub(super) fn of_model<'w>(machine: &mut Machine<'_, 'w>, holder: Node<'w>, taker: Family) -> Vec<Field<'w>> {
    let link = machine.link();
    let Some(written) = attribute(link, holder, "model") else { return Vec::new() };
    let model = link.follow(written).class();
    let is_read = |model| library_bases(link, model).iter().all(|base| base.ends_with("models.Model"));
    // A model's form runs its `clean`, on an object that is not followed.
    let cleans = |model| taker == Family::Form && link.class_member(model, "clean").is_some();
    if !model.is_some_and(|model| is_read(model) && !cleans(model)) {
        machine.note_unread(written);
    }
    let meta = model.and_then(|model| link.class_member(model, "Meta"));
    meta.into_iter().for_each(|meta| note_unread_checks(machine, meta));
    let mut fields = model.map(|model| in_body(machine, model, Family::Model)).unwrap_or_default();
    for field in &mut fields {
        field.taker = taker;
        field.overrides = attribute(link, holder, "extra_kwargs").and_then(|all| all.keyword(field.name));
    }
    fields.retain(|field| is_filled(machine, holder, field.name) && is_input(field));
    fields
}

fn is_filled<'w>(machine: &mut Machine<'_, 'w>, meta: Node<'w>, name: &str) -> bool {
    let mut lists = |list: &str| {
        let written = attribute(machine.link(), meta, list).filter(|it| !it.is(Kind::Text))?;
        let names = machine.evaluate(written);
        let names = machine.elements(&names);
        if names.is_none() {
            machine.note_unread(written);
        }
        Some(names?.iter().filter_map(Value::string).any(|listed| listed == name))
    };
    lists("fields").unwrap_or(true) && !LEFT_OUT.iter().any(|list| lists(list) == Some(true))
}

fn in_body<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, family: Family) -> Vec<Field<'w>> {
    let link = machine.link();
    let mut fields = Vec::new();
    for member in link.classes_of(class).into_iter().rev().flat_map(|class| class.all(Role::Member)) {
        let stands = |name: &&str| link.class_member(class, name) == member.child(Role::Target);
        let call = member.child(Role::Value).map(|it| link.value_of(it)).filter(|it| it.is(Kind::Call));
        let Some((name, call)) = member.name().filter(stands).zip(call) else { continue };
        let Some(kind) = kind_of(machine, call) else { continue };
        fields.push(Field { name, call, kind, family, taker: family, overrides: None });
    }
    fields.retain(is_input);
    fields
}

fn is_input(field: &Field<'_>) -> bool {
    let is_unfilled = |&(option, value): &(&str, bool)| field.option(option).is_some_and(|it| is_boolean(it, value));
    !OUTPUTS.contains(&field.kind.as_str()) && !UNFILLED.iter().any(is_unfilled)
}

/// The name of the library's class that a field is of, if the call makes a field.
fn kind_of<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Option<String> {
    let link = machine.link();
    let own = link.follow(call.child(Role::Callee)?).class();
    if own.is_some_and(|class| family(link, class).is_some()) {
        return Some("Nested".to_owned());
    }
    let paths = own.map_or_else(|| external_path(link, call).into_iter().collect(), |class| library_bases(link, class));
    let known = paths.iter().find(|path| MODULES.iter().any(|module| path.starts_with(module)));
    let kind = known.map(|path| last_name(path).to_owned());
    let is_field = |name: &str| name.ends_with("Field") || name.ends_with("_field");
    let is_unread = match (&kind, own) {
        (Some(kind), Some(class)) => kind != "Manager" && !methods(link, class).is_empty(),
        (Some(_), None) => call.positional().any(|it| it.is(Kind::Spread)),
        (None, _) => call.name().is_some_and(is_field),
    };
    if is_unread {
        machine.note_unread(call);
    }
    kind
}

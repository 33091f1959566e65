//! How Jackson fills a model from a request, and writes one that a test sends.
//!
//! Core matches keys whatever their case and punctuation, which covers each of Jackson's own naming strategies.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Data, Form, JsonType, Machine, Nature, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::limits::MAX_FIELD_DEPTH;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::annotation;
use super::models::{declarations_of, field_behind, fields_of, model_class, open_record};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::settings;
use crate::types::Type;

const STRATEGY_SETTING: &str = "spring.jackson.property-naming-strategy";
const UNWRAPPING_SETTING: &str = "spring.jackson.deserialization.unwrap-root-value";
const ROOT_NAME: &str = "com.fasterxml.jackson.annotation.JsonRootName";

/// Annotations that let other code, or other keys, fill a field.
const OTHER_SOURCES: &str = "JacksonInject JsonAnySetter JsonDeserialize JsonUnwrapped";

/// Annotations that let an object be written otherwise than field by field.
const OTHER_WRITERS: &str = "JsonAnyGetter JsonGetter JsonSerialize JsonUnwrapped JsonValue";

/// Library types that give a class no keys.
const PLAIN_BASES: &str = "java.io.Serializable java.lang.*";

/// Whether it is known which keys of a document fill the fields of a model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Known,
    Unknown,
}

/// Declares the JSON document that a request sends, and gives the model in it.
pub(super) fn declare_document<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>) -> Value<'w> {
    let link = machine.link();
    let root = root_key(link, class);
    let model = match &root {
        Some(root) => machine.input(root),
        None => machine.inputs(),
    };
    // Code may turn on the unwrapping that the settings do not.
    let may_be_wrapped = root.is_none() && annotation(link, class, ROOT_NAME).is_some();
    declare_fields(machine, class, &model, if may_be_wrapped { Keys::Unknown } else { Keys::Known });
    model
}

/// The one key under which a document holds the whole model, if the application's settings ask for that.
fn root_key<'w>(link: &Link<'w>, class: Node<'w>) -> Option<String> {
    settings::value(link, class.path(), UNWRAPPING_SETTING).filter(|value| value == "true")?;
    annotation(link, class, ROOT_NAME).and_then(|mark| mark.text(link, "value")).or(class.name().map(str::to_owned))
}

/// Declares under which keys the fields of a model arrive, and what those that are left out hold.
pub(super) fn declare_fields<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, model: &Value<'w>, keys: Keys) {
    let (link, Data::Input(term)) = (machine.link(), &model.data) else { return };
    let are_keys_known = keys == Keys::Known && !has_own_keys(link, class);
    for field in fields_of(link, class).into_iter().filter(|_| term.fields.len() < MAX_FIELD_DEPTH) {
        // A field becomes a parameter only where it is constrained or read.
        let input = Value::from(Data::Input(Rc::new(term.field(field.name().unwrap_or_default()))));
        let marks = marks_of(link, field);
        let names = marks.iter().filter(|mark| lists("JsonProperty JsonSetter JsonAlias", mark.name()));
        let names: Option<Vec<_>> = names.map(|mark| mark.texts(link, "value")).collect();
        names.iter().flatten().flatten().for_each(|key| machine.declare_alias(&input, key));
        let has_other_sources = marks.iter().any(|it| lists(OTHER_SOURCES, it.name())) || has_another_setter(field);
        let is_known = are_keys_known && names.is_some() && !has_other_sources;
        match initial_value(machine, field).filter(|_| is_known) {
            Some(initial) if initial.is_null() => {}
            Some(initial) => machine.declare_default(&input, &initial),
            None => machine.declare_unknown_default(&input),
        }
        if is_known {
            declare_type_of(machine, field, &input);
        }
        if let Some(inner) = model_class(link, field) {
            declare_fields(machine, inner, &input, if is_known { Keys::Known } else { Keys::Unknown });
        }
    }
}

/// Whether a method that Jackson calls for another key assigns to this field.
fn has_another_setter(field: Node<'_>) -> bool {
    let is_a_setter = |method: &Node<'_>| {
        let is_marked = method.all(Role::Annotation).any(|mark| mark.name().is_some_and(|it| it.starts_with("Json")));
        method.child(Role::Parameter).is_some() && (is_marked || method.name().is_some_and(|it| it.starts_with("set")))
    };
    let methods = field.parent().into_iter().flat_map(|class| class.all(Role::Member));
    let written = methods.filter(|it| it.is(Kind::Function) && it.tag().is_empty() && !it.has(Flags::CONSTRUCTOR));
    let others = written.filter(is_a_setter).filter(|setter| field_behind(*setter) != Some(field));
    others.flat_map(Node::subtree).any(|node| assigns_to(node, field))
}

fn assigns_to(node: Node<'_>, field: Node<'_>) -> bool {
    node.is(Kind::Assign) && node.child(Role::Target).map(Node::text) == field.name()
}

/// Spring and Jackson refuse what they cannot convert to a number.
pub(super) fn declare_type_of<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
    let declared = Type::declared(machine.link(), declaration);
    let kind = declaration.child(Role::Type).and_then(|written| machine.type_kind(written));
    let is_plain = declared.primitive().or(declared.unboxed()).is_some()
        && !matches!(declared.path(), Some("char" | "java.lang.Character"));
    if is_plain && matches!(kind, Some(TypeKind::Integer | TypeKind::Float)) {
        machine.declare_form(input, Form::Of(JsonType::Numeric));
    }
}

/// Whether code of the repository decides which key fills which field.
fn has_own_keys<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_own = |mark: &Annotation<'w>| match mark.name() {
        "JsonNaming" => mark.element("value").is_some_and(|strategy| link.type_definition(strategy).class().is_some()),
        name => name == "JsonDeserialize" && mark.element("using").is_some(),
    };
    let is_a_class = |strategy: String| strategy.contains('.') && !strategy.contains(".jackson.databind.");
    link.classes_of(class).into_iter().flat_map(|class| Annotation::all_on(link, class)).any(|mark| is_own(&mark))
        || settings::value(link, class.path(), STRATEGY_SETTING).is_some_and(is_a_class)
}

fn marks_of<'w>(link: &Link<'w>, field: Node<'w>) -> Vec<Annotation<'w>> {
    let all = declarations_of(field).into_iter().flat_map(|declaration| Annotation::all_on(link, declaration));
    all.filter(|mark| mark.path.contains(".jackson.")).collect()
}

/// What a field holds where nothing fills it, if that is known.
fn initial_value<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>) -> Option<Value<'w>> {
    let is_computed = |node: Node<'w>| {
        let is_stored =
            node.child(Role::Value).is_some_and(|value| value.is(Kind::Name) && value.name() == field.name());
        assigns_to(node, field) && !is_stored
    };
    let constructors = field.parent()?.all(Role::Member).filter(|member| member.has(Flags::CONSTRUCTOR));
    if constructors.flat_map(Node::subtree).any(is_computed) {
        return None;
    }
    let initial = match field.child(Role::Value) {
        Some(value) if value.subtree().any(|part| part.child(Role::Callee).is_some()) => return None,
        Some(value) => machine.evaluate(value),
        None if Type::declared(machine.link(), field).primitive().is_some() => {
            machine.zero_value(field.child(Role::Type))
        }
        None => Data::Null.into(),
    };
    Some(initial).filter(|initial| initial.is_known() && !matches!(initial.data, Data::List(_)))
}

/// An object of the repository as the whole document that holds it. Any other value stays as it is.
pub(super) fn document<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>) -> Value<'w> {
    let record = written(machine, value);
    match machine.class_of(value).and_then(|class| root_key(machine.link(), class)) {
        Some(root) => Value::record([(root, record)]),
        None => record,
    }
}

/// An object of the repository as the record that it is written as. Any other value stays as it is.
pub(super) fn written<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>) -> Value<'w> {
    written_at(machine, value, 0)
}

fn written_at<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, depth: usize) -> Value<'w> {
    let (link, Data::Object(object)) = (machine.link(), &value.data) else { return value.clone() };
    let is_in_sight = matches!(object.nature, Nature::Record | Nature::Instance) && depth < MAX_FIELD_DEPTH;
    let Some(class) = object.class.filter(|_| is_in_sight) else { return value.clone() };
    let mut entries = Vec::new();
    for field in fields_of(link, class) {
        let name = field.name().unwrap_or_default();
        // Code that was not run here may have set the fields of any other object, or those of a base.
        let is_unset = object.nature == Nature::Record && field.parent() == Some(class);
        let held = value.field(name).or_else(|| initial_value(machine, field).filter(|_| is_unset)).unwrap_or_default();
        let named = marks_of(link, field).into_iter().filter(|mark| mark.name() == "JsonProperty");
        let key = named.filter_map(|mark| mark.text(link, "value")).next().unwrap_or_else(|| name.to_owned());
        entries.push((key, written_at(machine, &held, depth + 1)));
    }
    if writes_other_keys(link, class) { open_record(entries) } else { Value::record(entries) }
}

/// Whether an object may be written with keys that are none of its fields, as a subclass of a map is.
fn writes_other_keys<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_a_getter = |method: Node<'w>| {
        method.name().is_some_and(|name| lists("get* is*", name)) && method.child(Role::Parameter).is_none()
    };
    let writes_a_key = |member: Node<'w>| {
        member.is(Kind::Function) && is_a_getter(member) && field_behind(member).is_none()
            || Annotation::all_on(link, member).iter().any(|mark| lists(OTHER_WRITERS, mark.name()))
    };
    link.lineage(class).iter().any(|base| match base.class() {
        Some(class) => class.all(Role::Member).chain(class.all(Role::Parameter)).chain([class]).any(writes_a_key),
        None => base.external_path().is_none_or(|path| !lists(PLAIN_BASES, path)),
    })
}

//! The calls that fill a struct with the values of a request.

use testaudit_analysis::evaluate::{Data, Form, JsonType, LibraryCall, Machine, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::{Kind, Node, Role};

use super::handlers::{parameter_behind, split};
use super::{ECHO_CONTEXT, FIBER_CONTEXT, GIN_CONTEXT};
use crate::packages::BASIC_TYPES;
use crate::vocabulary::makers::{parameter_of, pointee};
use crate::vocabulary::{tags, validator};

/// The tags that bind a field to the path or to a header.
const OUTSIDE_THE_BODY: &[&str] = &["uri", "param", "params", "header"];

const TYPE_ARGUMENT: &str = "type argument";

/// Where a call takes the values from, as the keys of the tags that name them. The first gives the name in reports.
type Source = &'static [&'static str];

const JSON: Source = &["json"];
const FORM: Source = &["form"];
/// The request's method and content type choose.
const BODY: Source = &["json", "form"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let failure = || Value::unknown().as_error();
    let (source, position, rules) = match (call.path, split(call.path)) {
        (_, Some((GIN_CONTEXT, "GetRawData"))) => return Some(Value::list(vec![body_of(machine, call)?, failure()])),
        (_, Some((GIN_CONTEXT, method))) => match gin_source(method, call)? {
            Some(source) => (source, 0, Some("binding")),
            None => return unread(machine, call),
        },
        (_, Some((ECHO_CONTEXT, "Bind"))) => (&["json", "query", "param", "form"][..], 0, None),
        (_, Some((ECHO_CONTEXT, "Validate"))) => return validated_by_echo(machine, call),
        (_, Some((FIBER_CONTEXT, method))) => (fiber_source(method)?, 0, method.contains("()").then_some("validate")),
        ("io.ReadAll" | "io/ioutil.ReadAll", _) if is_body(call.argument(0)?) => {
            return Some(Value::list(vec![call.argument(0)?.clone(), failure()]));
        }
        ("net/http.MaxBytesReader", _) => return call.argument(1).cloned(),
        ("io.LimitReader" | "bytes.NewReader", _) if is_body(call.argument(0)?) => return call.argument(0).cloned(),
        _ if call.name == "Decode" && decodes_json_body(call) => (JSON, 0, None),
        _ if matches!(call.name, "Unmarshal" | "DecodeJSON") && is_json(call) && is_body(call.argument(0)?) => {
            (JSON, 1, None)
        }
        _ if call.name == "Decode" && call.argument(1).and_then(parameter_behind).is_some() => {
            (&["schema"][..], 0, None)
        }
        _ if may_decode(machine, call) || decodes_a_raw_part(machine, call) => return unread(machine, call),
        _ => return None,
    };
    let bound = decode(machine, call, position, source)?;
    rules.into_iter().for_each(|key| validator::validate(machine, &bound, key, call.node));
    Some(failure())
}

/// The outer `None` is for a method that binds nothing, and the inner one for a source that is not read.
fn gin_source(method: &str, call: &LibraryCall<'_, '_>) -> Option<Option<Source>> {
    let kind = ["ShouldBind", "MustBind", "Bind"].into_iter().find_map(|start| method.strip_prefix(start))?;
    let kind = match kind.trim_start_matches("Body").strip_prefix("With") {
        Some("") => call.argument(1)?.library().map_or("?", |binding| binding.name()),
        named => named.unwrap_or(kind),
    };
    Some(match kind {
        "" => Some(BODY),
        "JSON" => Some(JSON),
        "Query" | "Form" | "FormPost" | "FormMultipart" => Some(FORM),
        "Uri" => Some(&["uri"]),
        _ => None,
    })
}

fn fiber_source(method: &str) -> Option<Source> {
    Some(match method {
        "BodyParser" | "Bind().Body" => BODY,
        "Bind().JSON" => JSON,
        "Bind().Form" => FORM,
        "QueryParser" | "Bind().Query" => &["query"],
        "ParamsParser" => &["params"],
        "Bind().URI" => &["uri"],
        _ => return None,
    })
}

/// Echo calls the validator that the application has set. Where the struct has no tags, its rules are elsewhere.
fn validated_by_echo<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let value = call.argument(0)?;
    if !machine.class_of(value).is_some_and(|class| validator::has_rules(machine, class, "validate")) {
        return unread(machine, call);
    }
    validator::validate(machine, value, "validate", call.node);
    Some(Data::Null.into())
}

/// The call then goes on like any other of a library.
fn unread<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    machine.note_unread(call.node);
    None
}

/// Whether a library is handed the request's values beside a struct to fill.
fn may_decode<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> bool {
    let reader = call.receiver.and_then(Value::library).and_then(|decoder| decoder.argument(0));
    let is_named_so = ["Bind", "Decode", "Parse", "Read", "Unmarshal"].iter().any(|verb| call.name.starts_with(verb));
    is_named_so
        && call.arguments.values().chain(reader).any(|value| parameter_behind(value).is_some())
        && call.arguments.values().any(|value| machine.class_of(value).is_some())
}

/// Whether a handler decodes a value that it has kept raw, as in a map of `json.RawMessage`.
fn decodes_a_raw_part(machine: &Machine<'_, '_>, call: &LibraryCall<'_, '_>) -> bool {
    let is_in_a_handler = machine.recall(TYPE_ARGUMENT).is_some();
    let is_an_input = call.argument(0).is_some_and(|raw| matches!(raw.data, Data::Input(_)));
    is_in_a_handler && is_an_input && call.name == "Unmarshal"
}

fn body_of<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    Some(machine.library("net/http.Request.Body", parameter_behind(call.receiver?)?))
}

fn is_body(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| matches!(split(&library.path), Some((_, "Body" | "Body()"))))
}

/// The libraries that replace encoding/json keep its names.
fn is_json(call: &LibraryCall<'_, '_>) -> bool {
    ["json", "sonic", "JSON"].iter().any(|word| call.path.contains(word)) && !call.path.contains("protojson")
}

fn decodes_json_body(call: &LibraryCall<'_, '_>) -> bool {
    is_json(call) && call.receiver.and_then(Value::library).and_then(|decoder| decoder.argument(0)).is_some_and(is_body)
}

/// Remembers the struct in `decode[Order](request)`, since types are not followed into a generic helper.
pub(super) fn note_type_argument<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>) {
    let link = machine.link();
    let instances = handler.subtree().filter(|node| node.is(Kind::Index) && node.role() == Role::Callee);
    let mut classes = instances.filter_map(|instance| link.type_definition(instance.argument(0)?).class());
    let only = classes.next().filter(|first| first.tag() == "struct" && classes.all(|other| other == *first));
    machine.remember(TYPE_ARGUMENT, only.map_or(Data::Null, Data::Class).into());
}

/// Fills the struct or map at `position` with the request's values, and gives it.
fn decode<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    position: usize,
    source: Source,
) -> Option<Value<'w>> {
    let given = call.argument(position)?;
    let variable = call.node.argument(position).and_then(pointee);
    let is_generic = variable.and_then(Node::declared_type).and_then(parameter_of).is_some_and(|it| it.tag() == "type");
    let class = match machine.recall(TYPE_ARGUMENT).map(|class| class.data) {
        Some(Data::Class(class)) if is_generic => Some(class),
        _ => machine.class_of(given).filter(|class| class.tag() == "struct"),
    };
    let Some(class) = class else {
        if is_generic {
            machine.note_unread(call.node);
        }
        machine.assign(variable?, machine.inputs());
        return Some(machine.inputs());
    };
    own_decoder(machine, class).into_iter().for_each(|decoder| machine.note_unread(decoder));
    let target = if matches!(given.data, Data::Object(_)) { given.clone() } else { Value::instance(class) };
    for field in machine.data_fields(class) {
        let Some(own) = field.name() else { continue };
        let earlier = target.field(own);
        if let Some(input) = bind(machine, field, earlier, source) {
            machine.set_field(&target, own, input);
        }
    }
    variable.into_iter().for_each(|variable| machine.assign(variable, target.clone()));
    Some(target)
}

fn own_decoder<'w>(machine: &Machine<'_, 'w>, class: Node<'w>) -> Option<Node<'w>> {
    ["UnmarshalJSON", "UnmarshalText", "UnmarshalParam"]
        .iter()
        .find_map(|name| machine.link().class_member(class, name))
}

/// The input that fills a field, which held `earlier` before.
fn bind<'w>(
    machine: &mut Machine<'_, 'w>,
    field: Node<'w>,
    earlier: Option<Value<'w>>,
    source: Source,
) -> Option<Value<'w>> {
    // A library would fill such a field under its own name, but no client means that.
    let is_meant_for_another = OUTSIDE_THE_BODY.contains(&source[0])
        || OUTSIDE_THE_BODY.iter().any(|key| tags::value(field, key).is_some())
        || earlier.as_ref().is_some_and(Value::depends_on_input);
    if is_meant_for_another && source.iter().all(|key| tags::value(field, key).is_none()) {
        return None;
    }
    let (names, written) = (tags::names(field, source), field.child(Role::Type));
    let input = machine.input(names.first()?);
    names[1..].iter().for_each(|name| machine.declare_alias(&input, name));
    let class = written.and_then(|written| machine.link().type_definition(written).class());
    // The request spells such a value in another way than the field holds it, as with an enumeration that goes by names.
    if class.is_some_and(|class| own_decoder(machine, class).is_some()) {
        return Some(Value::derived([&input]));
    }
    let input = machine.declare_type(&input, written);
    let kind = written.and_then(|written| machine.type_kind(written));
    let absent = earlier.unwrap_or_else(|| machine.zero_value(written));
    match tags::default(field, source) {
        Some(default) if source.len() == 1 => machine.declare_default(&input, &parsed(default, kind)),
        None if absent.is_known() || kind.is_none() => machine.declare_default(&input, &absent),
        _ => machine.declare_unknown_default(&input),
    }
    let is_basic = written.is_some_and(|it| BASIC_TYPES.contains(&it.child(Role::Operand).unwrap_or(it).text()));
    let is_typed = source == JSON && !tags::has_option(field, "json", "string");
    forms(kind.filter(|_| is_basic), is_typed).iter().for_each(|form| machine.declare_form(&input, *form));
    declare_inner_names(machine, &input);
    Some(input)
}

/// What a decoder refuses for a field of a basic type. Only JSON tells a number from its text.
fn forms(kind: Option<TypeKind>, is_typed: bool) -> &'static [Form] {
    match (kind, is_typed) {
        (Some(TypeKind::Integer), true) => &[Form::Of(JsonType::Number), Form::Whole],
        (Some(TypeKind::Integer), false) => &[Form::Of(JsonType::Numeric), Form::Whole],
        (Some(TypeKind::Float), true) => &[Form::Of(JsonType::Number)],
        (Some(TypeKind::Float), false) => &[Form::Of(JsonType::Numeric)],
        (Some(TypeKind::Text), true) => &[Form::Of(JsonType::Text)],
        (Some(TypeKind::Boolean), true) => &[Form::Of(JsonType::Boolean)],
        _ => &[],
    }
}

fn parsed<'w>(text: &str, kind: Option<TypeKind>) -> Value<'w> {
    let typed = match kind {
        Some(TypeKind::Integer) => text.parse().ok().map(Data::Integer),
        Some(TypeKind::Float) => text.parse().ok().map(Data::Float),
        Some(TypeKind::Boolean) => text.parse().ok().map(Data::Boolean),
        _ => None,
    };
    typed.map_or_else(|| Value::text(text), Value::from)
}

/// The fields of an inner struct go by their own names, which core matches in any case and without punctuation.
fn declare_inner_names<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>) {
    let class = machine.class_of(input).filter(|class| class.tag() == "struct");
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    for field in class.map(|class| machine.data_fields(class)).unwrap_or_default() {
        let Some((own, key)) = field.name().zip(tags::names(field, JSON).first().copied()) else { continue };
        if letters(own) != letters(key) {
            let inner = machine.input_field(input, own);
            machine.declare_alias(&inner, key);
            declare_inner_names(machine, &inner);
        }
    }
}

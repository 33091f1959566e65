//! Spring's handlers: their inputs, a test's direct call of one, and the responses that reject.

use testaudit_analysis::evaluate::{Arguments, Data, Form, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, Role};

use super::jackson::Keys;
use super::mappings::WEB;
use super::models::{fields_of, holds_many, model_class, open_record};
use super::{groups, jackson, validation};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;
use crate::{http, names};

const RESPONSE: &str = "org.springframework.http.ResponseEntity";
const OPTIONAL: &str = "java.util.Optional";

/// Types that Spring fills from the request value with the parameter's name.
const SIMPLE_TYPES: &str = "java.lang.String java.math.* java.time.* java.util.UUID";

/// Types that take all the request's values at once.
const MAPS: &str = "java.util.Map org.springframework.util.MultiValueMap";

/// What a request gives to one parameter of a handler.
enum Binding<'w> {
    /// The value of this name, with the annotation that asks for it.
    Named(String, Option<Annotation<'w>>),
    /// A value for each field of this class.
    Fields(Node<'w>),
    /// A value for each field of this class, from a JSON document.
    Document(Node<'w>),
    /// A body, a part or a map of values that has no class with fields. Only a direct call shows what it is.
    Whole(String),
}

impl<'w> Binding<'w> {
    fn of(link: &Link<'w>, parameter: Node<'w>) -> Option<Self> {
        let (annotations, declared) = (Annotation::all_on(link, parameter), Type::declared(link, parameter));
        let (binder, own_name) = (annotations.iter().find(|mark| mark.package() == WEB), parameter.name()?.to_owned());
        let is_simple = declared.primitive().or(declared.unboxed()).is_some()
            || declared.path().is_some_and(|path| lists(SIMPLE_TYPES, path))
            || declared.class().is_some_and(|class| class.tag() == "enum");
        let is_plain = annotations.iter().all(|mark| mark.path.contains("validat") || mark.path.contains("swagger"));
        match binder.map(Annotation::name) {
            Some("RequestParam" | "PathVariable") if !declared.path().is_some_and(|path| lists(MAPS, path)) => {
                let given = binder.and_then(|mark| mark.text(link, "value").or_else(|| mark.text(link, "name")));
                Some(Binding::Named(given.unwrap_or(own_name), binder.cloned()))
            }
            None if is_plain && is_simple => Some(Binding::Named(own_name, None)),
            None if !is_plain => None,
            None | Some("ModelAttribute") => model_class(link, parameter).map(Binding::Fields),
            Some("RequestBody") => {
                Some(model_class(link, parameter).map_or(Binding::Whole(own_name), Binding::Document))
            }
            Some("RequestParam" | "RequestPart" | "PathVariable") => Some(Binding::Whole(own_name)),
            Some(_) => None,
        }
    }
}

/// The names of the query or form values that a handler takes as lists.
pub(super) fn lists_of<'w>(link: &Link<'w>, signature: Node<'w>) -> Vec<String> {
    let lists_in = |parameter| match Binding::of(link, parameter) {
        Some(Binding::Named(name, _)) if holds_many(link, parameter) => vec![name],
        Some(Binding::Fields(class)) => {
            let fields = fields_of(link, class).into_iter().filter(|field| holds_many(link, *field));
            fields.filter_map(Node::name).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    };
    signature.all(Role::Parameter).flat_map(lists_in).collect()
}

/// `signature` bears the annotations; it is the handler itself, or the method that this implements.
pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, signature: Node<'w>, handler: Node<'w>) {
    groups::ask_for(machine, &[]);
    let arguments = signature.all(Role::Parameter).map(|parameter| argument(machine, parameter)).collect();
    let handler = machine.function_value(handler, Some(Value::instance(class)));
    machine.run_handler(&handler, arguments);
}

fn argument<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>) -> Value<'w> {
    let input = match Binding::of(machine.link(), parameter) {
        Some(Binding::Named(name, binder)) => {
            let input = machine.input(&name);
            jackson::declare_type_of(machine, parameter, &input);
            binder.into_iter().for_each(|binder| declare_absence(machine, parameter, &binder, &input));
            input
        }
        Some(Binding::Fields(class)) => {
            let fields = machine.inputs();
            jackson::declare_fields(machine, class, &fields, Keys::Known);
            fields
        }
        Some(Binding::Document(class)) => jackson::declare_document(machine, class),
        Some(Binding::Whole(name)) => {
            let input = machine.input(&name);
            machine.declare_unknown_default(&input);
            // The fields of a part are out of sight, as it is itself.
            if let Some(class) = model_class(machine.link(), parameter) {
                jackson::declare_fields(machine, class, &input, Keys::Unknown);
            }
            input
        }
        None => return Value::unknown(),
    };
    let input = machine.declare_type(&input, parameter.child(Role::Type));
    validation::constrain(machine, parameter, &input);
    input
}

/// Declares what becomes of a request that leaves a value out.
fn declare_absence<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>, binder: &Annotation<'w>, input: &Value<'w>) {
    let link = machine.link();
    let is_optional = binder.element("required").is_some_and(|required| required.text() != "true")
        || Type::declared(link, parameter).path() == Some(OPTIONAL)
        || parameter.all(Role::Annotation).any(|mark| mark.name() == Some("Nullable"));
    match (binder.element("defaultValue"), binder.text(link, "defaultValue")) {
        (_, Some(default)) if !default.contains("${") && !default.contains("#{") => {
            machine.declare_default(input, &Value::text(&default))
        }
        (Some(_), _) => machine.declare_unknown_default(input),
        (None, _) if !is_optional => machine.declare_form(input, Form::Present),
        (None, _) => {}
    }
}

/// The route that a handler serves, with the request that would give it these arguments.
pub(super) fn as_request<'w>(
    machine: &mut Machine<'_, 'w>,
    handler: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<(usize, Value<'w>)> {
    let (link, class) = (machine.link(), handler.owner()?);
    // Few classes are worth a search for the project's routes.
    let is_marked = |declaration: Node<'w>| {
        declaration
            .all(Role::Annotation)
            .any(|mark| mark.name().is_some_and(|it| it.ends_with("Controller") || it.ends_with("Mapping")))
    };
    (is_marked(class) || is_marked(handler)).then_some(())?;
    let endpoints = machine.endpoints();
    let position = endpoints.iter().position(|endpoint| endpoint.declaration == handler.id())?;
    let signature = link.node(*endpoints[position].nodes.get(1)?)?;
    let (mut values, mut is_open) = (Vec::new(), false);
    for (parameter, given) in signature.all(Role::Parameter).zip(&arguments.positional) {
        match Binding::of(link, parameter) {
            Some(Binding::Named(name, _)) if Type::declared(link, parameter).path() == Some(OPTIONAL) => {
                let held = machine.elements(given).map(|mut held| held.pop().unwrap_or(Data::Missing.into()));
                values.push((name, held.unwrap_or_default()));
            }
            Some(Binding::Named(name, _) | Binding::Whole(name)) => values.push((name, given.clone())),
            Some(binding) => {
                let write = if matches!(binding, Binding::Document(_)) { jackson::document } else { jackson::written };
                let fields = write(machine, given).fields();
                is_open |= fields.is_empty() && !given.is_null();
                values.extend(fields);
            }
            None => {}
        }
    }
    Some((position, if is_open { open_record(values) } else { Value::record(values) }))
}

/// A response with an error status rejects the request, and a test may ask a status whether it is one.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let status = match (names::split(call.path).0, call.name) {
        (RESPONSE, "status") | (_, "sendError" | "setStatus") => call.argument(0)?.integer()?,
        (RESPONSE, name) => http::status(name)?.into(),
        _ if call.path == RESPONSE => call.arguments.positional.last()?.integer()?,
        _ => return of_status(machine, call),
    };
    if status >= http::FIRST_ERROR.into() {
        machine.reject(call.node);
    }
    None
}

fn of_status<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (receiver, source) = (call.receiver?, call.node.receiver()?);
    let outcome = || machine.is_running_test().then(|| Value::derived([receiver]));
    match call.name {
        "value" if receiver.integer().is_some() => Some(receiver.clone()),
        "getStatusCodeValue" => outcome().map(Value::as_status),
        "is2xxSuccessful" => outcome().map(|it| it.as_failure(false)),
        "is4xxClientError" | "is5xxServerError" => outcome().map(|it| it.as_failure(true)),
        "isError" if source.name() == Some("getStatusCode") => outcome().map(|it| it.as_failure(true)),
        _ => None,
    }
}

//! Spring's controllers: their routes, their inputs, and the responses that reject.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;

use super::{annotation, validation};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;
use crate::{http, names};

const WEB: &str = "org.springframework.web.bind.annotation";
const CONTROLLERS: &str =
    "org.springframework.web.bind.annotation.RestController org.springframework.stereotype.Controller";
const RESPONSE: &str = "org.springframework.http.ResponseEntity";

/// Annotations that take one named value from the request.
const NAMED_VALUES: &str = "RequestParam PathVariable";

/// Types that Spring fills from the request value with the parameter's name.
const SIMPLE_TYPES: &str = "java.lang.String java.math.* java.time.* java.util.UUID";

pub(super) fn of_class<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Endpoint> {
    if annotation(link, class, CONTROLLERS).is_none() {
        return Vec::new();
    }
    let lineage = link.classes_of(class);
    let prefixes = lineage
        .iter()
        .find_map(|class| mapping(link, *class))
        .map_or(vec![String::new()], |mapping| paths(link, &mapping));
    let methods =
        || lineage.iter().flat_map(|class| class.all(Role::Member)).filter(|member| member.is(Kind::Function));
    let mut endpoints: Vec<Endpoint> = Vec::new();
    for signature in methods() {
        let Some(mapping) = mapping(link, signature) else { continue };
        let arity = |method: Node<'w>| method.all(Role::Parameter).count();
        let implements = |method: &Node<'w>| method.name() == signature.name() && arity(*method) == arity(signature);
        let handler = methods().find(implements).filter(|_| signature.owner() != Some(class)).unwrap_or(signature);
        for verb in verbs(&mapping) {
            for path in prefixes
                .iter()
                .flat_map(|prefix| paths(link, &mapping).into_iter().map(move |path| route_path(&[prefix, &path])))
            {
                let kind = EndpointKind::Route { method: verb.clone(), path };
                endpoints.push(Endpoint {
                    kind,
                    declaration: handler.id(),
                    nodes: vec![class.id(), signature.id(), handler.id()],
                });
            }
        }
    }
    endpoints
}

fn mapping<'w>(link: &Link<'w>, declaration: Node<'w>) -> Option<Annotation<'w>> {
    Annotation::all_on(link, declaration)
        .into_iter()
        .find(|mark| mark.package() == WEB && mark.name().ends_with("Mapping"))
}

/// A path that is no constant matches no request, which then has no known route.
fn paths<'w>(link: &Link<'w>, mapping: &Annotation<'w>) -> Vec<String> {
    let given = ["value", "path"].into_iter().find(|name| mapping.element(name).is_some());
    given.map_or(vec![String::new()], |name| mapping.texts(link, name).unwrap_or_default())
}

fn verbs(mapping: &Annotation<'_>) -> Vec<String> {
    let listed: Vec<_> = mapping.values("method").into_iter().filter_map(Node::name).map(str::to_owned).collect();
    match mapping.name().trim_end_matches("Mapping") {
        "Request" if listed.is_empty() => vec![String::new()],
        "Request" => listed,
        verb => vec![verb.to_uppercase()],
    }
}

/// `signature` bears the annotations; it is the handler itself, or the method that this implements.
pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, signature: Node<'w>, handler: Node<'w>) {
    validation::enforce(machine);
    let arguments = signature.all(Role::Parameter).map(|parameter| argument(machine, parameter)).collect();
    let handler = machine.function_value(handler, Some(Value::instance(class)));
    machine.run_handler(&handler, arguments);
}

fn argument<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>) -> Value<'w> {
    let link = machine.link();
    let (annotations, declared) = (Annotation::all_on(link, parameter), Type::declared(link, parameter));
    let binding = annotations.iter().find(|mark| mark.package() == WEB);
    let is_simple = declared.primitive().or(declared.unboxed()).is_some()
        || declared.path().is_some_and(|path| lists(SIMPLE_TYPES, path))
        || declared.class().is_some_and(|class| class.tag() == "enum");
    let is_model = declared.class().is_some() && !is_simple;
    let is_plain = annotations.iter().all(|mark| mark.path.contains("validation") || mark.path.contains("validator"));
    let input = match binding.map(Annotation::name) {
        Some(name) if lists(NAMED_VALUES, name) => {
            let given = binding.and_then(|mark| mark.text(link, "value").or_else(|| mark.text(link, "name")));
            machine.input(given.as_deref().or(parameter.name()).unwrap_or_default())
        }
        Some("RequestBody" | "ModelAttribute") if is_model => machine.inputs(),
        None if is_plain && is_model => machine.inputs(),
        None if is_plain && is_simple => machine.input(parameter.name().unwrap_or_default()),
        _ => return Value::unknown(),
    };
    let input = machine.declare_type(&input, parameter.child(Role::Type));
    if let Some(default) = binding.and_then(|mark| mark.text(link, "defaultValue")) {
        machine.declare_default(&input, &Value::text(&default));
    }
    validation::constrain(machine, parameter, &input);
    input
}

/// A response with an error status rejects the request.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let status = match (names::split(call.path).0, call.name) {
        (RESPONSE, "status") | (_, "sendError" | "setStatus") => call.argument(0)?.integer()?,
        (RESPONSE, name) => http::status(name)?.into(),
        _ if call.path == RESPONSE => call.arguments.positional.last()?.integer()?,
        _ => return None,
    };
    if status >= http::FIRST_ERROR.into() {
        machine.reject(call.node);
    }
    None
}

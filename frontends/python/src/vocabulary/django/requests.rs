//! `reverse`, the test case's client, requests that a test hands to a view itself, and what a view inherits.

use testaudit_analysis::evaluate::{Arguments, Data, Endpoint, EndpointKind, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::{generic, management, urls, views};
use crate::names::{attribute, library_bases};
use crate::vocabulary::routes::VERBS;
use crate::vocabulary::{clients, patterns, schemas};

const FACTORIES: &[&str] = &["RequestFactory()", "fixture.rf.", "fixture.async_rf."];

/// The stand-in for the function that `as_view` gives. Its parent is written where that call is.
const VIEW: &str = "django.view";

/// The stand-in for a method that a form, serializer or view takes from the library through `super()`.
const INHERITED: &str = "django.inherited";

/// How the names end of the classes of other libraries that check a request's values.
const VALIDATOR_ENDINGS: &[&str] = &["Form", "FormSet", "Serializer", "FilterSet"];

/// The field in which a factory's request keeps its HTTP method, its URL and its values.
const SENT: &str = "as sent";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_of_django = call.path.starts_with("django.") || call.path.starts_with("rest_framework.");
    match call.name {
        "reverse" | "reverse_lazy" if is_of_django && !machine.is_reading_contract() => reverse(machine, call),
        _ if machine.is_reading_contract() => in_view(machine, call),
        "as_view" if matches!(call.receiver?.data, Data::Class(_)) => {
            let view = machine.library(VIEW, call.node);
            Some(machine.member(&view, "function", call.node))
        }
        _ if !machine.is_running_test() => None,
        "call_command" if is_of_django => management::call(machine, call.arguments),
        "function" if call.path.starts_with(VIEW) => {
            let view = urls::view_in(machine.link(), call.receiver?.library()?.node, 0);
            Some(
                view.and_then(|(class, actions)| give_to_class(machine, class, &actions, call.arguments))
                    .unwrap_or_else(|| machine.request(&Value::unknown(), &Value::unknown())),
            )
        }
        verb if VERBS.contains(&verb) && FACTORIES.iter().any(|factory| call.path.contains(factory)) => {
            let url = call.argument(0).or(call.arguments.keyword("path")).cloned().unwrap_or_default();
            let parts = clients::parts(call.arguments, 1);
            let request = Value::opaque();
            machine.set_field(&request, SENT, Value::list([Value::text(verb), url].into_iter().chain(parts).collect()));
            Some(request)
        }
        _ => None,
    }
}

fn reverse<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let name = call.argument(0).or(call.arguments.keyword("viewname"))?.string()?;
    let by_position = call.arguments.keyword("args").or(call.argument(2)).filter(|it| !it.is_null());
    let by_position = by_position.map_or(Some(Vec::new()), |values| machine.elements(values))?;
    let by_name = call.arguments.keyword("kwargs").cloned().unwrap_or_default();
    let all = urls::of_project(link, &link.project_of(call.node.path()));
    // Patterns may share a name, and then differ in their variables.
    let count = by_position.len() + by_name.fields().len();
    let named = all.iter().filter(|url| url.name.as_deref() == Some(name));
    let path = named.min_by_key(|url| patterns::variables(&url.path).count() != count).map(|url| &*url.path);
    let path = path.or(name.starts_with("admin:").then_some("/admin/"))?;
    call.arguments.keyword("query").is_none().then(|| Value::text(&patterns::filled(path, &by_position, &by_name)))
}

/// A URL as its pattern declares it, if it has a language in front or, for a viewset, a format at the end.
pub(in crate::vocabulary) fn declared_form<'w>(machine: &Machine<'_, 'w>, url: &Value<'w>) -> Option<Value<'w>> {
    let (url, all) = (url.sketch(), urls::of_project(machine.link(), &machine.project()));
    let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let serves = |url: &urls::Url, path: &str| machine.path_values(&url.path, path).is_some();
    let without_format = || {
        let path = path.trim_end_matches('/').strip_suffix(".json")?;
        all.iter().any(|url| !url.actions.is_empty() && serves(url, path)).then_some(path)
    };
    let without_language = || {
        let (language, _) = path.strip_prefix('/')?.split_once('/')?;
        let rest = &path[1 + language.len()..];
        let is_code = language.split('-').next().is_some_and(|code| code.len() == 2);
        let is_localised = is_code && all.iter().any(|url| url.is_localised && serves(url, rest));
        (is_localised && !all.iter().any(|url| !url.is_localised && serves(url, path))).then_some(rest)
    };
    let path = without_format().or_else(without_language)?;
    Some(Value::text(&format!("{path}{query}")))
}

/// A test calls a function with a factory's request.
pub(in crate::vocabulary) fn called<'w>(
    machine: &mut Machine<'_, 'w>,
    function: Node<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    give(machine, arguments, |endpoint| endpoint.nodes == [function.id()])
}

fn give_to_class<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    actions: &[(String, String)],
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let verb = sent(arguments)?.first()?.sketch();
    let declaration = views::handler_in(machine.link(), class, actions, &verb)?.unwrap_or(class).id();
    give(machine, arguments, |endpoint| endpoint.declaration == declaration && endpoint.nodes.contains(&class.id()))
}

fn sent<'w>(arguments: &Arguments<'w>) -> Option<Vec<Value<'w>>> {
    let Data::List(parts) = arguments.values().next()?.field(SENT)?.data else { return None };
    Some(parts.items.borrow().clone())
}

/// Sends a factory's request to one of the endpoints that serve a view: that with as many variables as it is given.
fn give<'w>(
    machine: &mut Machine<'_, 'w>,
    arguments: &Arguments<'w>,
    serves: impl Fn(&Endpoint) -> bool,
) -> Option<Value<'w>> {
    let sent = sent(arguments)?;
    let ([verb, url, parts @ ..], endpoints) = (&sent[..], machine.endpoints()) else { return None };
    let fitting = endpoints.iter().enumerate().filter_map(|(position, endpoint)| match &endpoint.kind {
        EndpointKind::Route { method, path } if method.is_empty() || method.eq_ignore_ascii_case(&verb.sketch()) => {
            serves(endpoint).then_some((position, path))
        }
        _ => None,
    });
    let (position, path) =
        fitting.min_by_key(|(_, path)| patterns::variables(path).count() + 1 != arguments.values().count())?;
    let response = machine.request_to(position);
    let query = Value::text(url.sketch().split_once('?').map_or("", |(_, query)| query));
    let by_position = Value::record(patterns::variables(path).zip(arguments.positional.iter().skip(1).cloned()));
    for part in [query, by_position, arguments.keyword_record()].iter().chain(parts) {
        machine.add_to_request(&response, part);
    }
    Some(response)
}

pub(in crate::vocabulary) fn member<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    if node.child(Role::Object).is_some_and(|it| it.is(Kind::Super)) {
        let is_modelled = matches!(name, "clean" | "validate" | "get_serializer_class" | "get_form_class");
        return (is_modelled && machine.is_reading_contract()).then(|| machine.library(INHERITED, node));
    }
    let class = matches!(name, "client" | "async_client").then(|| machine.class_of(object)).flatten()?;
    let is_test_case = |base: &str| base.starts_with("django.") || base.starts_with("rest_framework.test.");
    library_bases(machine.link(), class)
        .iter()
        .any(|it| is_test_case(it))
        .then(|| machine.library("django.test.Client()", node))
}

/// The methods that a view, form or serializer takes from the library.
fn in_view<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if call.path == INHERITED {
        let this = machine.this();
        return match call.node.name()? {
            "clean" => this.field("cleaned_data"),
            "validate" => call.argument(0).cloned(),
            _ => Some(machine.evaluate(generic::named_class(machine.link(), &this, machine.class_of(&this)?)?)),
        };
    }
    let is_request_data = |value: &Value<'w>| matches!(value.data, Data::Input(_));
    if VALIDATOR_ENDINGS.iter().any(|end| call.path.ends_with(end)) && call.arguments.values().any(is_request_data) {
        machine.note_unread(call.node);
    }
    let view = call.receiver.filter(|it| it.field(views::PATH).is_some())?;
    let class = machine.class_of(view)?;
    let arguments = match call.name {
        "get_serializer" | "serializer_class" | "form_class" => call.arguments.clone(),
        "get_form" => Arguments::of([machine.inputs()]),
        "get_object" => {
            generic::look_up(machine, view.field(views::PATH)?.string()?, call.node);
            return Some(Value::unknown());
        }
        "filter_queryset" => {
            machine.note_unread(generic::filter_of(machine.link(), class)?);
            return None;
        }
        name => {
            let held = attribute(machine.link(), class, name).filter(|it| it.is(Kind::Class))?;
            return schemas::construct(machine, &Value::instance(held), call.arguments, call.node);
        }
    };
    let is_given_data =
        call.name == "get_form" || arguments.keyword("data").is_some() || arguments.positional.len() > 1;
    let validator = (is_given_data || call.name == "form_class")
        .then(|| generic::validating_class(machine, view, class))
        .flatten()?;
    schemas::construct(machine, &Value::instance(validator), &arguments, call.node)
}

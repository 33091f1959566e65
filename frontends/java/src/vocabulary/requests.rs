//! Requests that tests send: MockMvc, `WebTestClient`, `RestTemplate` and REST Assured.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Data, Endpoint, HOLE, Library, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::mappings::{self, Offer};
use super::{forms, jackson};
use crate::libraries::lists;

const MOCK_REQUESTS: &str = "org.springframework.test.web.servlet.request.MockMvcRequestBuilders.";

const REQUEST_ENTITY: &str = "org.springframework.http.RequestEntity.";

/// Clients on which a chain of calls builds a request, with the calls that send it.
const FLUENT_CLIENTS: [(&str, &str); 4] = [
    ("org.springframework.test.web.reactive.server.WebTestClient*", "exchange"),
    ("org.springframework.test.web.servlet.client.RestTestClient*", "exchange"),
    ("org.springframework.test.web.servlet.assertj.MockMvcTester*", "uri"),
    ("io.restassured.*", VERBS),
];

const TEMPLATES: &str = "org.springframework.boot.test.web.client.TestRestTemplate* \
    org.springframework.boot.resttestclient.TestRestTemplate*";

const PLAIN_TEMPLATE: &str = "org.springframework.web.client.RestTemplate*";

/// Clients whose requests are not read, with the calls that send one.
const OTHER_CLIENTS: [(&str, &str); 5] = [
    ("java.net.http.HttpClient*", "send sendAsync"),
    ("okhttp3.OkHttpClient*", "newCall"),
    ("org.apache.hc.client5.* org.apache.http.client.* org.apache.http.impl.client.*", "execute"),
    ("org.springframework.web.client.RestClient*", "exchange retrieve"),
    ("org.springframework.web.reactive.function.client.WebClient*", "exchange* retrieve"),
];

const VERBS: &str = "get post put patch delete head options";
const VALUES: &str = "param queryParam formParam formField pathParam";
const BODIES: &str = "content body bodyValue params queryParams formParams flashAttr sessionAttr";
const UPLOADS: &str = "file part multiPart";

/// Methods that write an object as JSON. The object itself stands for that text.
const WRITERS: &str = "writeValueAsString writeValueAsBytes";

/// Methods by which a post-processor gives values to a mock request.
const REQUEST_SETTERS: &str = "addParameter* addPart setContent setParameter* setQueryString";

/// Set once a test has added to a request's builder and dropped the result, so that the chain does not show it.
const CHANGED_IN_PLACE: &str = "a request was changed in place";

/// Whether a type is that of a client which production code may use as well as a test.
pub(super) fn is_general_client(path: &str) -> bool {
    lists(PLAIN_TEMPLATE, path) || OTHER_CLIENTS.iter().any(|(client, _)| lists(client, path))
}

pub(super) fn is_client(path: &str) -> bool {
    lists(TEMPLATES, path) || FLUENT_CLIENTS.iter().any(|(client, _)| lists(client, path))
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if !machine.is_running_test() {
        return None;
    }
    if call.name == "perform" {
        let request = call.argument(0)?.library().filter(|request| request.path.starts_with(MOCK_REQUESTS))?;
        return Some(send(machine, &request.calls()));
    }
    if lists(WRITERS, call.name) && matches!(call.argument(0)?.data, Data::Object(_)) {
        return call.argument(0).cloned();
    }
    // A later link is given to the request that the chain has already sent.
    if let Some(response) = call.receiver.filter(|receiver| lists(VALUES, call.name) && machine.is_response(receiver)) {
        machine.add_to_request(response, &named_value(&call.arguments.positional));
        return Some(response.clone());
    }
    let adds_values = [VALUES, BODIES, UPLOADS].iter().any(|names| lists(names, call.name));
    if adds_values && is_dropped(call.node) && (call.path.starts_with(MOCK_REQUESTS) || is_client(call.path)) {
        machine.remember(CHANGED_IN_PLACE, Value::unknown());
    }
    if lists(TEMPLATES, call.path) {
        return send_by_template(machine, call);
    }
    if is_general_client(call.path) {
        return send_by_general_client(machine, call);
    }
    let (_, senders) = FLUENT_CLIENTS.iter().find(|(client, _)| lists(client, call.path))?;
    let (path, parent) = ([call.path, "()"].concat().into(), call.receiver.cloned());
    let chain = Rc::new(Library { path, parent, arguments: Some(call.arguments.clone()), node: call.node });
    Some(if lists(senders, call.name) { send(machine, &chain.calls()) } else { Data::Library(chain).into() })
}

/// Whether a chain of calls on a variable is run for its effect on that variable alone.
fn is_dropped(link: Node<'_>) -> bool {
    let chain = std::iter::successors(Some(link), |inner| {
        inner.parent()?.parent().filter(|outer| outer.receiver() == Some(*inner))
    });
    let goes_on_building = |call: &Node<'_>| call.name().is_some_and(|name| !lists(VERBS, name) && name != "exchange");
    chain
        .take_while(goes_on_building)
        .any(|call| matches!(call.role(), Role::Statement | Role::Then | Role::Else | Role::Body))
}

fn send<'w>(machine: &mut Machine<'_, 'w>, steps: &[Rc<Library<'w>>]) -> Value<'w> {
    let named = |names: &'static str| steps.iter().filter(move |step| lists(names, step.name()));
    let given =
        |step: &Library<'w>| step.arguments.as_ref().map(|arguments| arguments.positional.clone()).unwrap_or_default();
    let starts = named("uri multipart request method").chain(named(VERBS)).map(|step| given(step));
    // The method may stand as a constant before the target, or alone.
    let is_method = |value: &Value<'w>| value.library().is_some_and(|it| it.path.contains("HttpMethod."));
    let (methods, targets): (Vec<_>, Vec<_>) =
        starts.map(|mut target| (target.first().is_some_and(is_method).then(|| target.remove(0)), target)).unzip();
    let method = methods.into_iter().flatten().find_map(|it| Some(Value::text(it.library()?.name())));
    let verb = method.or_else(|| named(VERBS).next_back().map(|step| Value::text(step.name())));
    let is_upload = named("multipart").next().is_some();
    let verb = verb.or_else(|| is_upload.then(|| Value::text("post"))).unwrap_or_default();
    let url = expanded(&targets.into_iter().find(|target| !target.is_empty()).unwrap_or_default());
    let values: Vec<_> = named(VALUES).map(|step| named_value(&given(step))).collect();
    let media = |names| named(names).flat_map(|step| given(step)).map(|medium| spelling(&medium));
    let offer = Offer {
        headers: named("header")
            .flat_map(|step| named_value(&given(step)).fields())
            .map(|(name, it)| (name, spelling(&it)))
            .collect(),
        content_type: if is_upload { "multipart".to_owned() } else { media("contentType").next().unwrap_or_default() },
        accepted: media("accept").collect(),
        ..Offer::default()
    };
    let response = request(machine, (&verb, &url), &values, offer);
    if machine.recall(CHANGED_IN_PLACE).is_some() || steps.iter().any(|step| hides_values(step)) {
        machine.add_to_request(&response, &Value::unknown());
    }
    for step in named(UPLOADS) {
        machine.add_to_request(&response, &upload(&given(step)));
    }
    for step in named(BODIES) {
        add_body(machine, &response, &given(step).pop().unwrap_or_default());
    }
    response
}

fn request<'w>(
    machine: &mut Machine<'_, 'w>,
    (verb, url): (&Value<'w>, &Value<'w>),
    values: &[Value<'w>],
    offer: Offer,
) -> Value<'w> {
    let text = url.sketch();
    let pairs = text.split(['?', '&']).skip(1).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let in_query = pairs.map(|(name, value)| (name.to_owned(), Value::text(value)));
    let given: Vec<_> = in_query.chain(values.iter().flat_map(Value::fields)).collect();
    let parameters = given.iter().map(|(name, value)| (name.clone(), value.sketch())).collect();
    let response = machine.request_among(verb, url, &mappings::paths_for(machine, &Offer { parameters, ..offer }));
    values.iter().for_each(|value| machine.add_to_request(&response, value));
    let lists = mappings::lists_at(machine, text.split('?').next().unwrap_or_default());
    machine.add_to_request(&response, &forms::bound(&given, &lists));
    response
}

/// Whether a step gives the request values that cannot be read from the chain.
fn hides_values(step: &Library<'_>) -> bool {
    match (step.name(), step.argument(0).map(|argument| &argument.data)) {
        ("spec" | "given", Some(_)) => true,
        ("with", Some(Data::Function(processor))) => {
            processor.function.subtree().any(|part| part.is(Kind::Member) && lists(REQUEST_SETTERS, part.text()))
        }
        _ => false,
    }
}

/// A text, or the name of a library's constant.
fn spelling(value: &Value<'_>) -> String {
    value.library().map_or_else(|| value.sketch(), |constant| constant.name().to_owned())
}

fn add_body<'w>(machine: &mut Machine<'_, 'w>, response: &Value<'w>, body: &Value<'w>) {
    let entity = body.library().filter(|entity| entity.name() == "HttpEntity");
    let body = jackson::document(machine, entity.and_then(|entity| entity.argument(0)).unwrap_or(body));
    machine.add_to_request(response, &body);
}

/// A file under its name, which is the first argument of the step or of the file's constructor.
fn upload<'w>(arguments: &[Value<'w>]) -> Value<'w> {
    let name = arguments.first().map(|first| first.library().and_then(|file| file.argument(0)).unwrap_or(first));
    name.and_then(Value::string).map(|name| Value::record([(name, Value::opaque())])).unwrap_or_default()
}

fn named_value<'w>(arguments: &[Value<'w>]) -> Value<'w> {
    match arguments {
        [name, value] => name.string().map(|name| Value::record([(name, value.clone())])).unwrap_or_default(),
        [name, values @ ..] => {
            name.string().map(|name| Value::record([(name, Value::list(values.to_vec()))])).unwrap_or_default()
        }
        [] => Value::unknown(),
    }
}

/// A URI template with its variables filled in, in order.
fn expanded<'w>(target: &[Value<'w>]) -> Value<'w> {
    let Some((template, variables)) = target.split_first() else { return Value::unknown() };
    let (template, mut variables) = (template.sketch(), variables.iter());
    let mut parts = template.split('{');
    let mut url = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        url += &variables.next().map_or(HOLE.to_string(), Value::sketch);
        url += part.split_once('}').map_or(part, |(_, rest)| rest);
    }
    Value::text(&url)
}

/// `getForEntity(url, type, variables…)`, `postForEntity(url, body, type, variables…)` and their kin.
fn send_by_template<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(entity) = call.argument(0)?.library().filter(|entity| entity.path.starts_with(REQUEST_ENTITY)) {
        return Some(send(machine, &entity.calls()));
    }
    let verb = call.name.split("For").next().filter(|verb| *verb == "exchange" || lists(VERBS, verb))?;
    let (verb, body, first_variable) = match verb {
        "exchange" => (
            call.argument(1).and_then(Value::library).map(|method| Value::text(method.name())),
            call.argument(2).cloned(),
            4,
        ),
        "get" => (Some(Value::text(verb)), None, 2),
        "delete" | "head" | "options" => (Some(Value::text(verb)), None, 1),
        _ => (
            Some(Value::text(verb)),
            call.argument(1).cloned(),
            if lists("put postForLocation", call.name) { 2 } else { 3 },
        ),
    };
    let target: Vec<_> =
        call.argument(0).into_iter().chain(call.arguments.positional.iter().skip(first_variable)).cloned().collect();
    let offer = Offer { content_type: "json".to_owned(), ..Offer::default() };
    let response = request(machine, (&verb.unwrap_or_default(), &expanded(&target)), &[], offer);
    body.into_iter().for_each(|body| add_body(machine, &response, &body));
    Some(response)
}

/// In a project without routes, such a client only talks to a stand-in for some other server.
fn send_by_general_client<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    machine.endpoints().iter().find_map(Endpoint::path)?;
    if lists(PLAIN_TEMPLATE, call.path) {
        return send_by_template(machine, call);
    }
    let sends = OTHER_CLIENTS.iter().any(|(client, senders)| lists(client, call.path) && lists(senders, call.name));
    sends.then(|| machine.request(&Value::unknown(), &Value::unknown()))
}

//! Inside a test: the requests that it builds and sends with net/http and httptest.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Data, HOLE, Library, LibraryCall, Machine, Value};
use testaudit_ir::Node;
use testaudit_syntax::routes;

use super::tags;

const MARSHALLED: &str = "encoding/json.Marshal()";

/// The functions whose result reads or holds what their first argument does.
const READERS: &[&str] = &["NewReader", "NewBuffer", "NewBufferString", "NopCloser", "Marshal"];

/// The field under which a recorder keeps its response. No Go field can be spelt so.
const RESPONSE: &str = "the response";
/// The field under which a request keeps the values that a test set for its path.
const PATH_VALUES: &str = "the path values";
/// The field under which a buffer keeps what was encoded into it.
const ENCODED: &str = "the encoded value";

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let given = call.arguments.positional.as_slice();
    let without_error = |value| Value::list(vec![value, Data::Null.into()]);
    let is_client = || {
        call.path.starts_with("net/http.") || call.receiver.is_some_and(|client| client.field("Transport").is_some())
    };
    Some(match (call.path, call.name, given) {
        ("net/http/httptest.NewRequest" | "net/http/httptest.NewRequestWithContext", _, [.., method, url, body]) => {
            request(machine, method, url, body)
        }
        ("net/http.NewRequest" | "net/http.NewRequestWithContext", _, [.., method, url, body]) => {
            without_error(request(machine, method, url, body))
        }
        ("net/http/httptest.NewRecorder", ..) => Value::opaque(),
        (
            "net/http/httptest.NewServer" | "net/http/httptest.NewTLSServer" | "net/http/httptest.NewUnstartedServer",
            ..,
        ) => object(machine, [("URL", Value::text(&format!("http://{HOLE}")))]),
        (_, "Client", []) if call.receiver?.field("URL").is_some() => object(machine, [("Transport", Value::opaque())]),
        ("encoding/json.Marshal", _, [value]) => {
            let library = Library {
                path: MARSHALLED.into(),
                parent: None,
                arguments: Some(call.arguments.clone()),
                node: call.node,
            };
            let error = Value::derived([value]).as_error();
            Value::list(vec![Value::from(Data::Library(Rc::new(library))).traced_to(value), error])
        }
        ("encoding/json.NewEncoder().Encode", _, [value]) => {
            machine.set_field(call.receiver?.library()?.argument(0)?, ENCODED, value.clone());
            return None;
        }
        (_, "ServeHTTP", [_, _]) if matches!(call.receiver?.data, Data::Function(_)) => {
            machine.call(call.receiver?, call.arguments.clone(), call.node)
        }
        (_, "ServeHTTP", [recorder, request]) => serve(machine, recorder, request)?,
        (_, "SetPathValue", [name, value]) => {
            let request = call.receiver?;
            let earlier = request.field(PATH_VALUES).map(|values| values.fields()).unwrap_or_default();
            let values =
                name.string().map(|name| Value::record(earlier.into_iter().chain([(name.to_owned(), value.clone())])));
            machine.set_field(request, PATH_VALUES, values.unwrap_or_default());
            Value::unknown()
        }
        (_, "Result", []) => call.receiver?.field(RESPONSE)?,
        (_, "Do", [request]) => without_error(send(machine, request)?),
        (_, "Get" | "Head" | "Post" | "PostForm", [url, rest @ ..]) if is_client() && url.sketch().contains('/') => {
            let method = Value::text(call.name.trim_end_matches("Form"));
            let request = request(machine, &method, url, &rest.last().cloned().unwrap_or(Data::Null.into()));
            without_error(send(machine, &request)?)
        }
        _ => return None,
    })
}

fn object<'w>(machine: &mut Machine<'_, 'w>, fields: impl IntoIterator<Item = (&'static str, Value<'w>)>) -> Value<'w> {
    let object = Value::opaque();
    fields.into_iter().for_each(|(name, value)| machine.set_field(&object, name, value));
    object
}

fn request<'w>(machine: &mut Machine<'_, 'w>, method: &Value<'w>, url: &Value<'w>, body: &Value<'w>) -> Value<'w> {
    object(
        machine,
        [("Method", method.clone()), ("RequestURI", url.clone()), ("URL", Value::opaque()), ("Body", body.clone())],
    )
}

/// Sends a request to the project's routes. There is no response where it can reach none.
fn send<'w>(machine: &mut Machine<'_, 'w>, request: &Value<'w>) -> Option<Value<'w>> {
    let response = routes::send(machine, &request.field("Method")?, &request.field("RequestURI")?);
    add_values(machine, &response, request);
    Some(response).filter(|response| machine.is_response(response))
}

fn add_values<'w>(machine: &mut Machine<'_, 'w>, response: &Value<'w>, request: &Value<'w>) {
    let query = request.field("URL").and_then(|url| url.field("RawQuery"));
    for values in
        ["Body", "Form", "PostForm", PATH_VALUES].into_iter().filter_map(|name| request.field(name)).chain(query)
    {
        let content = content(machine, values);
        machine.add_to_request(response, &content);
    }
}

/// `router.ServeHTTP(recorder, request)`.
pub(super) fn serve<'w>(machine: &mut Machine<'_, 'w>, recorder: &Value<'w>, request: &Value<'w>) -> Option<Value<'w>> {
    let response = send(machine, request)?;
    Some(record(machine, recorder, response))
}

/// `handler(recorder, request)`. A request that other code made, or gave a context, may hold any values.
pub(super) fn hand_over<'w>(
    machine: &mut Machine<'_, 'w>,
    handler: Node<'w>,
    recorder: &Value<'w>,
    request: &Value<'w>,
) -> Value<'w> {
    let response = machine.request_handled_by(handler, &request.field("RequestURI").unwrap_or_default());
    add_values(machine, &response, request);
    record(machine, recorder, response)
}

fn record<'w>(machine: &mut Machine<'_, 'w>, recorder: &Value<'w>, response: Value<'w>) -> Value<'w> {
    machine.set_field(recorder, "Code", Value::derived([&response]).as_status());
    machine.set_field(recorder, "Body", response.clone());
    machine.set_field(recorder, RESPONSE, response.clone());
    response
}

/// What a body holds, behind its readers; a struct's fields go by their names in the request.
fn content<'w>(machine: &Machine<'_, 'w>, body: Value<'w>) -> Value<'w> {
    let inner =
        |value: &Value<'w>| value.library().filter(|library| READERS.contains(&library.name()))?.argument(0).cloned();
    let value = std::iter::successors(Some(body), inner).last().unwrap_or_default();
    let value = value.field(ENCODED).unwrap_or(value);
    let is_whole = matches!(&value.data, Data::Object(object) if !object.open.get());
    match machine.class_of(&value).filter(|class| is_whole && class.tag() == "struct") {
        Some(class) => {
            let fields = machine.data_fields(class).into_iter();
            Value::record(fields.filter_map(|field| Some((tags::name_in_request(field)?, value.field(field.name()?)?))))
        }
        None => value,
    }
}

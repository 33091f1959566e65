//! Inside a test: the requests that it builds, and the values in them.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Data, HOLE, Library, LibraryCall, Machine, Value};
use testaudit_ir::{Node, Role};

use super::contexts;
use crate::vocabulary::tags;

const MARSHALLED: &str = "encoding/json.Marshal()";

/// The functions whose result reads or holds what their first argument does.
const READERS: &[&str] = &["NewReader", "NewBuffer", "NewBufferString", "NopCloser", "Marshal"];

/// The frameworks' names for `map[string]any`.
const MAPS: &[&str] = &["github.com/gin-gonic/gin.H", "github.com/gofiber/fiber.Map", "github.com/labstack/echo.Map"];

/// The field under which a buffer keeps what was encoded into it. No Go field can be spelt so.
const ENCODED: &str = "the encoded value";
/// The field that marks a `url.Values`. It is true while all of its keys are known.
const IS_WHOLE: &str = "all keys are known";

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    Some(match (call.path, call.name, call.arguments.positional.as_slice()) {
        (
            "net/http/httptest.NewRequest" | "net/http/httptest.NewRequestWithContext",
            _,
            [context @ .., method, url, body],
        ) => request(machine, context.first(), method, url, body),
        ("net/http.NewRequest" | "net/http.NewRequestWithContext", _, [context @ .., method, url, body]) => {
            without_error(request(machine, context.first(), method, url, body))
        }
        ("net/http.Request", _, []) => literal_request(machine, call),
        (path, _, []) if MAPS.contains(&path) && !call.arguments.open => call.arguments.keyword_record(),
        ("net/http/httptest.NewRecorder", ..) => Value::opaque(),
        // An empty buffer that the test keeps is there to be written.
        ("bytes.NewBuffer" | "bytes.NewBufferString", _, [start]) if call.node.role() != Role::Argument => {
            let is_empty = start.is_null() || start.string() == Some("");
            (is_empty || machine.elements(start).is_some_and(|all| all.is_empty())).then(Value::opaque)?
        }
        (_, "ParseForm", []) if call.receiver.is_some_and(is_request) => {
            add_empty_forms(machine, call.receiver?);
            Value::unknown().as_error()
        }
        ("encoding/json.Marshal", _, [value]) => {
            let arguments = Some(call.arguments.clone());
            let library = Library { path: MARSHALLED.into(), parent: None, arguments, node: call.node };
            let error = Value::derived([value]).as_error();
            Value::list(vec![Value::from(Data::Library(Rc::new(library))).traced_to(value), error])
        }
        ("encoding/json.NewEncoder().Encode", _, [value]) => {
            machine.set_field(call.receiver?.library()?.argument(0)?, ENCODED, value.clone());
            return None;
        }
        _ => return query(machine, call),
    })
}

/// What `ParseForm` finds is in the query and the body already, so the forms only hold what the test adds to them.
fn add_empty_forms<'w>(machine: &mut Machine<'_, 'w>, request: &Value<'w>) {
    for name in ["Form", "PostForm"].into_iter().filter(|name| request.field(name).is_none()) {
        let values = object(machine, [(IS_WHOLE, Data::Boolean(true).into())]);
        machine.set_field(request, name, values);
    }
}

pub(super) fn without_error(value: Value<'_>) -> Value<'_> {
    Value::list(vec![value, Data::Null.into()])
}

/// An object of a library, with the fields that matter here.
pub(super) fn object<'w, K: AsRef<str>>(
    machine: &mut Machine<'_, 'w>,
    fields: impl IntoIterator<Item = (K, Value<'w>)>,
) -> Value<'w> {
    let object = Value::opaque();
    fields.into_iter().for_each(|(name, value)| machine.set_field(&object, name.as_ref(), value));
    object
}

/// A field of an object, or of the literal of a library's struct.
pub(super) fn part<'w>(value: &Value<'w>, name: &str) -> Option<Value<'w>> {
    value.field(name).or_else(|| value.library()?.keyword(name).cloned())
}

pub(super) fn is_request(value: &Value<'_>) -> bool {
    value.field("RequestURI").is_some()
}

/// The path and query of a request's address.
pub(super) fn without_host<'w>(request: &Value<'w>) -> Value<'w> {
    let url = request.field("RequestURI").unwrap_or_default();
    if let Some(path) = request.field("URL").and_then(|parsed| part(&parsed, "Path")) {
        let query = url.sketch().split_once('?').map(|(_, query)| format!("?{query}")).unwrap_or_default();
        return Value::text(&(path.sketch() + &query));
    }
    match url.sketch().split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
        Some((_, rest)) => match rest.find(['/', '?']) {
            Some(start) => Value::text(&format!("/{}", rest[start..].trim_start_matches('/'))),
            // A host that is not known has one hole, and a further one may be any path.
            None if rest.matches(HOLE).count() > 1 => Value::unknown(),
            None => Value::text("/"),
        },
        None => url,
    }
}

pub(super) fn path_of(request: &Value<'_>) -> String {
    without_host(request).sketch().split(['?', '#']).next().unwrap_or_default().trim_start_matches(HOLE).to_owned()
}

/// Whether a route with this method, which is empty for any, takes a request.
pub(super) fn takes_method(own: &str, request: &Value<'_>) -> bool {
    own.is_empty() || request.field("Method").is_some_and(|method| method.string() == Some(own))
}

pub(super) fn request<'w>(
    machine: &mut Machine<'_, 'w>,
    context: Option<&Value<'w>>,
    method: &Value<'w>,
    url: &Value<'w>,
    body: &Value<'w>,
) -> Value<'w> {
    let method = if method.string() == Some("") { Value::text("GET") } else { method.clone() };
    let parsed = object(machine, [("RawQuery", Value::text(""))]);
    let fields = [("Method", method), ("RequestURI", url.clone()), ("URL", parsed), ("Body", body.clone())];
    object(machine, fields.into_iter().chain(context.map(|context| (contexts::CONTEXT, context.clone()))))
}

/// `&http.Request{…}`.
fn literal_request<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Value<'w> {
    let url = call.arguments.keyword("URL");
    let address = match url {
        Some(url) if !is_url_literal(url) => Value::unknown(),
        _ => {
            let [path, query] =
                ["Path", "RawQuery"].map(|name| url.and_then(|url| part(url, name)).map(|it| it.sketch()));
            Value::text(&format!("{}?{}", path.as_deref().unwrap_or("/"), query.unwrap_or_default()))
        }
    };
    let request = request(machine, None, &Value::text(""), &address, &Data::Null.into());
    for (name, value) in call.arguments.keywords.iter().filter(|(name, _)| !matches!(&**name, "URL" | "RequestURI")) {
        machine.set_field(&request, name, value.clone());
    }
    request
}

/// The calls that make and fill a `url.Values`. Only the first value of a key is kept, which is the one that handlers get.
fn query<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let values = call.receiver.filter(|receiver| receiver.field(IS_WHOLE).is_some());
    match (call.name, call.arguments.positional.as_slice()) {
        ("Values", unnamed) if call.path == "net/url.Values" => {
            let named = call.arguments.keywords.iter().map(|(key, value)| (&**key, value.clone()));
            Some(object(machine, named.chain([(IS_WHOLE, Data::Boolean(unnamed.is_empty()).into())])))
        }
        ("Query", []) => {
            let earlier = call.receiver?.field("RawQuery")?;
            Some(object(machine, [(IS_WHOLE, Data::Boolean(earlier.string() == Some("")).into())]))
        }
        ("Add" | "Set", [key, value]) => {
            match key.string() {
                Some(key) if call.name == "Add" && values?.field(key).is_some() => {}
                Some(key) => machine.set_field(values?, key, Value::list(vec![value.clone()])),
                None => machine.set_field(values?, IS_WHOLE, Data::Boolean(false).into()),
            }
            Some(Value::unknown())
        }
        ("Del", _) => {
            machine.set_field(values?, IS_WHOLE, Data::Boolean(false).into());
            Some(Value::unknown())
        }
        ("Encode", []) => Some(encoded(machine, values?)),
        _ => None,
    }
}

fn encoded<'w>(machine: &mut Machine<'_, 'w>, values: &Value<'w>) -> Value<'w> {
    if !values.field(IS_WHOLE).is_some_and(|is_whole| matches!(is_whole.data, Data::Boolean(true))) {
        return Value::unknown();
    }
    let mut fields: Vec<_> = values.fields().into_iter().filter(|(key, _)| key != IS_WHOLE).collect();
    fields.sort_by(|one, other| one.0.cmp(&other.0));
    let pair = |(key, all): (String, Value<'w>)| {
        let first = machine.elements(&all).and_then(|all| all.first().cloned()).unwrap_or_default().sketch();
        let escaped =
            ['%', '&', '+', '#'].iter().fold(first, |text, it| text.replace(*it, &format!("%{:X}", *it as u8)));
        format!("{key}={escaped}")
    };
    Value::text(&fields.into_iter().map(pair).collect::<Vec<_>>().join("&"))
}

/// The query of a request's `URL`, which the test may have replaced by a literal.
fn query_in<'w>(url: &Value<'w>) -> Value<'w> {
    part(url, "RawQuery").or_else(|| is_url_literal(url).then(|| Value::text(""))).unwrap_or_default()
}

fn is_url_literal(url: &Value<'_>) -> bool {
    url.library().is_some_and(|library| &*library.path == "net/url.URL()")
}

/// Adds what a request holds, besides its address, to the call behind `response`.
pub(super) fn add_values<'w>(machine: &mut Machine<'_, 'w>, response: &Value<'w>, request: &Value<'w>) {
    let query = request.field("URL").map(|url| query_in(&url));
    let bodies = ["Body", "Form", "PostForm"].into_iter().filter_map(|name| request.field(name));
    for values in bodies.chain(query).chain(contexts::path_values(machine, request)) {
        let content = content(machine, values);
        machine.add_to_request(response, &content);
    }
}

/// What a body holds, behind its readers; a struct's fields go by their names in JSON.
fn content<'w>(machine: &mut Machine<'_, 'w>, body: Value<'w>) -> Value<'w> {
    let inner =
        |value: &Value<'w>| value.library().filter(|library| READERS.contains(&library.name()))?.argument(0).cloned();
    let value = std::iter::successors(Some(body), inner).last().unwrap_or_default();
    let value = value.field(ENCODED).unwrap_or(value);
    let is_whole = matches!(&value.data, Data::Object(object) if !object.open.get());
    match machine.class_of(&value).filter(|class| is_whole && class.tag() == "struct") {
        Some(class) => Value::record(json_fields(machine, class, &value)),
        None if value.field(IS_WHOLE).is_some() => encoded(machine, &value),
        None if value.string().is_some_and(|text| text.trim_start().starts_with('<')) => Value::unknown(),
        None => value,
    }
}

fn json_fields<'w>(machine: &Machine<'_, 'w>, class: Node<'w>, value: &Value<'w>) -> Vec<(&'w str, Value<'w>)> {
    let fields = machine.data_fields(class);
    let embedded = fields.iter().filter(|field| field.tag() == "embedded").filter_map(|it| value.field(it.name()?));
    // The fields of an embedded struct stand beside the outer ones.
    let holders: Vec<_> = embedded.chain([value.clone()]).collect();
    let written = |field: &Node<'w>| {
        let given = holders.iter().find_map(|holder| holder.field(field.name()?))?;
        let is_pointer = field.child(Role::Type).is_some_and(|written| written.text() == "*");
        let is_empty = given.is_null() || !is_pointer && matches!(machine.truth(&given).data, Data::Boolean(false));
        let is_left_out = is_empty && ["omitempty", "omitzero"].iter().any(|it| tags::has_option(*field, "json", it));
        Some((*tags::names(*field, &["json"]).first()?, given)).filter(|_| !is_left_out)
    };
    fields.iter().filter_map(written).collect()
}

//! Inside an HTTP handler: the values that it reads, and the responses that reject.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, NodeId, Role};
use testaudit_syntax::http::FIRST_ERROR;

use super::registrations::query_variables;
use super::{CHI, ECHO_CONTEXT, FIBER, FIBER_CONTEXT, GIN_CONTEXT, HTTPROUTER_PARAMS, REQUEST, WRITER};
use super::{binding, library_type, unread};

const GORILLA_VARIABLES: &str = "github.com/gorilla/mux.Vars()";

/// How a method gives the request's value of a name. A second argument is the default.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Text,
    Number,
    /// The text, and whether the request has it.
    TextAndPresence,
    NumberAndError,
    Presence,
    /// A file, or every value of that name.
    Other,
}

#[rustfmt::skip]
const READERS: &[(&str, Reading, &[&str])] = &[
    (REQUEST, Reading::Text, &["PathValue", "FormValue", "PostFormValue", "URL.Query().Get", "Form.Get", "PostForm.Get"]),
    (REQUEST, Reading::Presence, &["URL.Query().Has", "Form.Has", "PostForm.Has"]),
    (REQUEST, Reading::Other, &["FormFile"]),
    (GIN_CONTEXT, Reading::Text, &["Param", "Query", "PostForm", "DefaultQuery", "DefaultPostForm", "Params.ByName"]),
    (GIN_CONTEXT, Reading::TextAndPresence, &["GetQuery", "GetPostForm", "Params.Get"]),
    (GIN_CONTEXT, Reading::Other, &["FormFile", "QueryArray", "PostFormArray", "GetQueryArray", "GetPostFormArray"]),
    (ECHO_CONTEXT, Reading::Text, &["Param", "QueryParam", "FormValue", "QueryParams().Get"]),
    (ECHO_CONTEXT, Reading::Other, &["FormFile"]),
    (FIBER_CONTEXT, Reading::Other, &["FormFile", "QueryBool"]),
    (FIBER_CONTEXT, Reading::Text, &["Params", "Query", "FormValue"]),
    (FIBER_CONTEXT, Reading::Number, &["QueryInt", "QueryFloat"]),
    (FIBER_CONTEXT, Reading::NumberAndError, &["ParamsInt"]),
    (HTTPROUTER_PARAMS, Reading::Text, &["ByName"]),
];

/// The methods of each context whose first argument is the status.
#[rustfmt::skip]
const RESPONDERS: &[(&str, &[&str])] = &[
    (WRITER, &["WriteHeader"]),
    (GIN_CONTEXT, &[
        "AbortWithError", "AbortWithStatus", "AbortWithStatusJSON", "AsciiJSON", "Data", "HTML", "IndentedJSON", "JSON",
        "JSONP", "ProtoBuf", "PureJSON", "Render", "SecureJSON", "Status", "String", "TOML", "XML", "YAML",
    ]),
    (ECHO_CONTEXT, &[
        "Blob", "HTML", "HTMLBlob", "JSON", "JSONBlob", "JSONP", "JSONPretty", "NoContent", "Redirect", "Render", "Stream",
        "String", "XML", "XMLBlob", "XMLPretty",
    ]),
    (FIBER_CONTEXT, &["SendStatus", "Status"]),
];

/// The other methods whose result a handler returns when all went well.
#[rustfmt::skip]
const SENDERS: &[(&str, &[&str])] = &[
    (ECHO_CONTEXT, &["Attachment", "File", "Inline"]),
    (FIBER_CONTEXT, &[
        "Download", "Format", "JSON", "JSONP", "Next", "Redirect", "Render", "Send", "SendFile", "SendStream", "SendString", "XML",
    ]),
];

/// The members and methods that give a part of the request which holds values.
const PARTS: &[&str] = &["Body", "Form", "PostForm", "Queries", "Query", "QueryParams", "RawQuery", "Request", "URL"];

pub(in crate::vocabulary) fn enter<'w>(machine: &mut Machine<'_, 'w>, declaration: NodeId, handlers: &[Node<'w>]) {
    let Some(registration) = machine.link().node(declaration) else { return };
    if handlers.is_empty() {
        machine.note_unread(registration);
    }
    for (key, variable) in query_variables(registration) {
        let input = machine.input(variable);
        machine.declare_alias(&input, key);
    }
    for &handler in handlers {
        binding::note_type_argument(machine, handler);
        unread::note_generic_readers(machine, handler);
        let stand_in = |parameter: Node<'w>| match library_type(machine.link(), parameter.child(Role::Type)) {
            Some(path) => machine.library(&path, parameter),
            None => Value::unknown(),
        };
        let arguments = handler.all(Role::Parameter).map(stand_in).collect();
        let handler = machine.function_value(handler, None);
        machine.run_handler(&handler, arguments);
    }
}

/// The type that a handler was given, and the way from it to this path. A context's request counts as a request.
pub(super) fn split(path: &str) -> Option<(&'static str, &str)> {
    let owners = [REQUEST, GIN_CONTEXT, ECHO_CONTEXT, FIBER_CONTEXT, HTTPROUTER_PARAMS];
    let (owner, way) = owners.into_iter().find_map(|it| Some((it, path.strip_prefix(it)?.strip_prefix('.')?)))?;
    let of_request = way.strip_prefix("Request.").or(way.strip_prefix("Request()."));
    Some(of_request.map_or((owner, way), |way| (REQUEST, way)))
}

/// The handler's parameter that a value is, or is a part of.
pub(super) fn parameter_behind<'w>(value: &Value<'w>) -> Option<Node<'w>> {
    value.library().map(|library| library.node).filter(|node| node.is(Kind::Parameter))
}

/// A member of a stand-in, or an element of one of its maps.
pub(in crate::vocabulary) fn member<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let (parameter, path) = (parameter_behind(object)?, &*object.library()?.path);
    match split(path) {
        _ if path == GORILLA_VARIABLES => Some(named_input(machine, name, Value::text(""))),
        Some((FIBER_CONTEXT, "Queries()")) => Some(named_input(machine, name, Value::text(""))),
        Some((_, "URL.Query()" | "Form" | "PostForm" | "QueryParams()")) if node.is(Kind::Index) => {
            Some(Value::derived([&machine.input(name)]))
        }
        // A helper that is given such a part is then followed, like one that is given the request.
        _ if PARTS.contains(&name) => Some(machine.library(&format!("{path}.{name}"), parameter)),
        _ => {
            unread::note_member(machine, node);
            None
        }
    }
}

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    respond(machine, call).or_else(|| read(machine, call)).or_else(|| {
        unread::note_call(machine, call);
        binding::call(machine, call)
    })
}

fn respond<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    // The receiver may be a stand-in, or a function's own parameter.
    let declared = library_type(machine.link(), call.receiver.and_then(|receiver| receiver.declared));
    let owner = call.path.rsplit_once('.').map(|(owner, _)| owner);
    let is_among = |table: &[(&str, &[&str])]| {
        let is_on = |listed: &str| owner == Some(listed) || declared.as_deref() == Some(listed);
        table.iter().any(|(listed, names)| names.contains(&call.name) && is_on(listed))
    };
    let status = match call.path {
        "net/http.Error" => call.argument(2)?.clone(),
        "net/http.NotFound" => Data::Integer(404).into(),
        "github.com/go-chi/render.Status" => call.argument(1)?.clone(),
        _ if is_among(RESPONDERS) || call.name == "WriteHeader" && split(call.path).is_some() => {
            call.argument(0)?.clone()
        }
        _ => return is_among(SENDERS).then(|| Data::Null.into()),
    };
    // A status that is computed, as from the kind of an error, is no success under `if err != nil`.
    let may_be_an_error = || !status.depends_on_input() && call.node.enclosing(Kind::Branch).is_some();
    if status.integer().map_or_else(may_be_an_error, |status| status >= FIRST_ERROR.into()) {
        machine.reject_and_stop(call.node);
    }
    // Fiber's `Status` gives the context back, and the other methods an error that is not the handler's own.
    Some(call.receiver.filter(|_| call.name == "Status").cloned().unwrap_or(Data::Null.into()))
}

fn read<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (reading, position) = match (call.path, split(call.path)) {
        ("github.com/gorilla/mux.Vars", _) => {
            return Some(machine.library(GORILLA_VARIABLES, parameter_behind(call.argument(0)?)?));
        }
        ("net/url.ParseQuery", _) => {
            let values = machine.library("net/http.Request.URL.Query()", parameter_behind(call.argument(0)?)?);
            return Some(Value::list(vec![values, Value::unknown().as_error()]));
        }
        (path, _) if matches!(path.strip_prefix(FIBER), Some(".Query" | ".Params")) => {
            (parameter_behind(call.argument(0)?).map(|_| Reading::Text)?, 1)
        }
        ("github.com/julienschmidt/httprouter.ParamsFromContext().ByName", _) => (Reading::Text, 0),
        (path, _) if matches!(path.strip_prefix(CHI), Some(".URLParam" | ".URLParamFromCtx")) => {
            (call.argument(0)?.library().map(|_| Reading::Text)?, 1)
        }
        (path, Some(_)) if PARTS.contains(&call.name) && call.argument(0).is_none() => {
            return Some(machine.library(&format!("{path}()"), parameter_behind(call.receiver?)?));
        }
        (_, Some((owner, way))) => (READERS.iter().find(|(of, _, ways)| *of == owner && ways.contains(&way))?.1, 0),
        _ => return None,
    };
    let is_number = matches!(reading, Reading::Number | Reading::NumberAndError);
    let zero = if is_number { Data::Integer(0).into() } else { Value::text("") };
    let default = call.argument(position + 1).cloned().unwrap_or(zero);
    let Some(name) = call.argument(position)?.string() else {
        machine.note_unread(call.node);
        return None;
    };
    let input = named_input(machine, name, default);
    Some(match reading {
        Reading::Text | Reading::Number => input,
        Reading::TextAndPresence => Value::list(vec![input.clone(), machine.truth(&input)]),
        Reading::NumberAndError => Value::list(vec![input.clone(), Value::derived([&input]).as_error()]),
        Reading::Presence => machine.truth(&input),
        Reading::Other => Value::derived([&input]),
    })
}

fn named_input<'w>(machine: &mut Machine<'_, 'w>, name: &str, default: Value<'w>) -> Value<'w> {
    let input = machine.input(name);
    if default.is_known() {
        machine.declare_default(&input, &default);
    } else {
        machine.declare_unknown_default(&input);
    }
    input
}

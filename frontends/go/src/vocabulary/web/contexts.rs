//! Inside a test: the contexts that it builds for a handler, and the path values that it puts into them.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Nature, Value};

use super::requests::{is_request, object, part};

// The fields under which the objects here keep their parts. No Go field can be spelt so.
pub(super) const CONTEXT: &str = "the context";
pub(super) const RECORDER: &str = "the recorder";
/// In a `context.Context`, the router's own context or its list of values.
const ROUTING: &str = "the routing";
/// A list of the keys and values that were set one by one.
const PATH_VALUES: &str = "the path values";

/// The last names of the keys under which chi and httprouter keep the values of the path.
const ROUTING_KEYS: &[&str] = &["RouteCtxKey", "ParamsKey"];

pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let empty = || Value::list(Vec::new());
    Some(match (call.path, call.arguments.positional.as_slice()) {
        ("context.WithValue", [parent, key, value]) => {
            let is_routing = key.library().is_some_and(|key| ROUTING_KEYS.contains(&key.name()));
            if is_routing {
                machine.remember(ROUTING, value.clone());
            }
            let routing = if is_routing { Some(value.clone()) } else { routing_in(machine, parent) };
            object(machine, routing.map(|routing| (ROUTING, routing)))
        }
        ("context.WithCancel" | "context.WithTimeout" | "context.WithDeadline", [parent, ..]) => {
            let routing = routing_in(machine, parent)?;
            Value::list(vec![object(machine, [(ROUTING, routing)]), Value::opaque()])
        }
        ("github.com/go-chi/chi.NewRouteContext", _) => {
            let values = object(machine, [("Keys", empty()), ("Values", empty())]);
            object(machine, [("URLParams", values)])
        }
        ("github.com/gorilla/mux.SetURLVars", [request, values]) if is_request(request) => {
            let copy = object(machine, request.fields());
            add_path_values(machine, &copy, values.clone());
            copy
        }
        ("github.com/gin-gonic/gin.CreateTestContext", [recorder]) => {
            let context = object(machine, [(RECORDER, recorder.clone()), ("Params", empty())]);
            Value::list(vec![context, machine.library("github.com/gin-gonic/gin.New()", call.node)])
        }
        ("github.com/gin-gonic/gin.CreateTestContextOnly", [recorder, _]) => {
            object(machine, [(RECORDER, recorder.clone()), ("Params", empty())])
        }
        _ => return method(machine, call),
    })
}

fn method<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let receiver = call.receiver?;
    let is_context = receiver.field(RECORDER).is_some();
    let given = call.arguments.positional.as_slice();
    let listed = || if call.arguments.open { Value::unknown() } else { Value::list(given.to_vec()) };
    match (call.name, given) {
        ("Context", []) if is_request(receiver) => return Some(receiver.field(CONTEXT).unwrap_or_else(Value::opaque)),
        ("WithContext" | "Clone", [context]) if is_request(receiver) => {
            return Some(object(machine, receiver.fields().into_iter().chain([(CONTEXT.to_owned(), context.clone())])));
        }
        ("NewContext", [request, recorder]) if is_request(request) || request.is_null() => {
            return Some(object(machine, [(RECORDER, recorder.clone()), ("Request", request.clone())]));
        }
        ("Request", []) if is_context => return receiver.field("Request"),
        ("Response", []) if is_context => return receiver.field("Writer"),
        ("SetRequest", [request]) if is_context => machine.set_field(receiver, "Request", request.clone()),
        ("SetParamNames", _) if is_context => machine.set_field(receiver, "Keys", listed()),
        ("SetParamValues", _) if is_context => machine.set_field(receiver, "Values", listed()),
        ("SetPathValue" | "AddParam", [key, value]) => add_path_values(machine, receiver, pair(key, value)),
        ("Add", [key, value]) if receiver.field("Keys").is_some() => {
            add_path_values(machine, receiver, pair(key, value))
        }
        _ => return None,
    }
    Some(Value::unknown())
}

/// A context that other code made may still hold the routing that the test gave it.
fn routing_in<'w>(machine: &Machine<'_, 'w>, context: &Value<'w>) -> Option<Value<'w>> {
    match &context.data {
        Data::Object(object) if object.nature == Nature::Opaque => context.field(ROUTING),
        _ => machine.recall(ROUTING).map(|_| Value::unknown()),
    }
}

fn pair<'w>(key: &Value<'w>, value: &Value<'w>) -> Value<'w> {
    key.string().map(|key| Value::record([(key, value.clone())])).unwrap_or_default()
}

fn add_path_values<'w>(machine: &mut Machine<'_, 'w>, holder: &Value<'w>, values: Value<'w>) {
    let earlier = holder.field(PATH_VALUES).and_then(|list| machine.elements(&list)).unwrap_or_default();
    machine.set_field(holder, PATH_VALUES, Value::list([earlier, vec![values]].concat()));
}

/// The path values that a request or a context holds, as records. One that is not known may hold any.
pub(super) fn path_values<'w>(machine: &mut Machine<'_, 'w>, holder: &Value<'w>) -> Vec<Value<'w>> {
    let mut all = holder.field(PATH_VALUES).and_then(|list| machine.elements(&list)).unwrap_or_default();
    // gin's context has a field `Keys` too, but no `Values`.
    if let Some((keys, values)) = part(holder, "Keys").zip(part(holder, "Values")) {
        match machine.elements(&keys).zip(machine.elements(&values)) {
            Some((keys, values)) => all.extend(keys.iter().zip(&values).map(|(key, value)| pair(key, value))),
            None => all.push(Value::unknown()),
        }
    }
    all.extend(holder.field("Params").into_iter().flat_map(|list| parameters(machine, &list)));
    if let Some(routing) = holder.field(CONTEXT).and_then(|context| routing_in(machine, &context)) {
        all.extend(match part(&routing, "URLParams") {
            Some(values) => path_values(machine, &values),
            None => parameters(machine, &routing),
        });
    }
    all
}

/// The values in the `Params` of gin or httprouter.
pub(super) fn parameters<'w>(machine: &mut Machine<'_, 'w>, list: &Value<'w>) -> Vec<Value<'w>> {
    let mut elements = |value: &Value<'w>| match value.library() {
        Some(literal) if literal.name().starts_with("Param") => Some(literal.arguments.as_ref()?.positional.clone()),
        _ if value.is_null() => Some(Vec::new()),
        _ => machine.elements(value),
    };
    let Some(all) = elements(list) else { return vec![Value::unknown()] };
    let of_one = |parameter: &Value<'w>| match part(parameter, "Key").zip(part(parameter, "Value")) {
        Some((key, value)) => pair(&key, &value),
        None => match elements(parameter).as_deref() {
            Some([key, value]) => pair(key, value),
            _ => Value::unknown(),
        },
    };
    all.iter().map(of_one).collect()
}

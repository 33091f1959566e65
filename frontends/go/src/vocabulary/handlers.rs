//! Inside an HTTP handler: the values that it reads, and the responses that reject.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::routes::CHI;
use super::{pointee, tags};

const REQUEST: &str = "net/http.Request";
const WRITER: &str = "net/http.ResponseWriter";
const GIN_CONTEXT: &str = "github.com/gin-gonic/gin.Context";

/// The methods that give the request's value of a name.
const REQUEST_READERS: &[&str] =
    &["PathValue", "FormValue", "PostFormValue", "URL.Query().Get", "Form.Get", "PostForm.Get"];
const GIN_READERS: &[&str] = &["Param", "Query", "PostForm", "DefaultQuery", "DefaultPostForm", "Params.ByName"];

/// The methods of gin's context whose first argument is the status.
#[rustfmt::skip]
const GIN_RESPONDERS: &[&str] = &[
    "AbortWithError", "AbortWithStatus", "AbortWithStatusJSON", "Data", "HTML", "IndentedJSON", "JSON", "PureJSON",
    "SecureJSON", "Status", "String", "XML", "YAML",
];

const FIRST_ERROR_STATUS: i128 = 400;

/// One that returns something is a helper of other handlers.
pub(super) fn is_handler<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let types = function.all(Role::Parameter).map(|parameter| parameter.child(Role::Type));
    let is_of =
        |(written, path): (Option<Node<'w>>, _)| written.is_some_and(|it| link.type_definition(it).is_external(path));
    function.child(Role::Type).is_none()
        && function.all(Role::Parameter).count() == 2
        && types.zip([WRITER, REQUEST]).all(is_of)
}

pub(super) fn enter<'w>(machine: &mut Machine<'_, 'w>, handler: Node<'w>) {
    let stand_in = |parameter: Node<'w>| match library_type(machine, parameter.child(Role::Type)) {
        Some(path) => machine.library(&path, parameter),
        None => Value::unknown(),
    };
    let arguments = handler.all(Role::Parameter).map(stand_in).collect();
    let handler = machine.function_value(handler, None);
    machine.run_handler(&handler, arguments);
}

fn library_type<'w>(machine: &Machine<'_, 'w>, written: Option<Node<'w>>) -> Option<String> {
    machine.link().type_definition(written?).external_path().map(str::to_owned)
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(status) = status_sent(machine, call) {
        // A status that is computed, as from the kind of an error, is no success under `if err != nil`.
        let is_in_branch = || call.node.enclosing(Kind::Branch).is_some();
        if status
            .integer()
            .map_or_else(|| !status.depends_on_input() && is_in_branch(), |status| status >= FIRST_ERROR_STATUS)
        {
            machine.reject_and_stop(call.node);
        }
        return Some(Value::unknown());
    }
    let method_of = |owner: &str| call.path.strip_prefix(owner)?.strip_prefix('.');
    let is_body = |value: Option<&Value<'w>>| {
        let from_reader = |value: &Value<'w>| value.library().map(|library| library.path.ends_with(".Request.Body"));
        value.is_some_and(|value| from_reader(value) == Some(true))
    };
    let failure = || Value::unknown().as_error();
    match (
        method_of(REQUEST).or_else(|| method_of(GIN_CONTEXT)?.strip_prefix("Request.")),
        method_of(GIN_CONTEXT),
        call.path,
    ) {
        (Some(reader), ..) if REQUEST_READERS.contains(&reader) => named_input(machine, call, 0),
        (_, Some(reader), _) if GIN_READERS.contains(&reader) => named_input(machine, call, 0),
        (_, Some("GetQuery" | "GetPostForm"), _) => {
            let input = named_input(machine, call, 0)?;
            Some(Value::list(vec![input.clone(), machine.truth(&input)]))
        }
        (_, Some(binder), _) if binder.starts_with("ShouldBind") || binder.starts_with("Bind") => {
            let bound = decode(machine, call, 0)?;
            tags::validate(machine, &bound, "binding", call.node);
            Some(failure())
        }
        (.., path) if path.strip_prefix(CHI) == Some(".URLParam") && call.argument(0)?.library().is_some() => {
            named_input(machine, call, 1)
        }
        (.., "io.ReadAll" | "io/ioutil.ReadAll") if is_body(call.argument(0)) => {
            Some(Value::list(vec![call.argument(0)?.clone(), failure()]))
        }
        (.., "net/http.MaxBytesReader") => call.argument(1).cloned(),
        (.., "io.LimitReader") if is_body(call.argument(0)) => call.argument(0).cloned(),
        (.., "encoding/json.Unmarshal") if is_body(call.argument(0)) => decode(machine, call, 1).map(|_| failure()),
        (.., "encoding/json.NewDecoder().Decode") if is_body(call.receiver?.library()?.argument(0)) => {
            decode(machine, call, 0).map(|_| failure())
        }
        _ => None,
    }
}

/// The status of a call that responds. The writer may be a stand-in, or a function's own parameter.
fn status_sent<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_on = |owner: &str| {
        call.path.strip_suffix(call.name).and_then(|path| path.strip_suffix('.')) == Some(owner)
            || library_type(machine, call.receiver.and_then(|receiver| receiver.declared)).as_deref() == Some(owner)
    };
    match (call.path, call.name) {
        ("net/http.Error", _) => call.argument(2).cloned(),
        ("net/http.NotFound", _) => Some(Data::Integer(404).into()),
        (_, "WriteHeader") if is_on(WRITER) || call.path.starts_with(GIN_CONTEXT) => call.argument(0).cloned(),
        (_, name) if GIN_RESPONDERS.contains(&name) && is_on(GIN_CONTEXT) => call.argument(0).cloned(),
        _ => None,
    }
}

/// The input that the argument at `position` names. The next argument, if any, is its default.
fn named_input<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, position: usize) -> Option<Value<'w>> {
    let input = machine.input(call.argument(position)?.string()?);
    machine.declare_default(&input, &call.argument(position + 1).cloned().unwrap_or_else(|| Value::text("")));
    Some(input)
}

/// Fills the struct or map at `position` with the request's values, and gives it.
fn decode<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, position: usize) -> Option<Value<'w>> {
    let given = call.argument(position)?;
    let variable = call.node.argument(position).and_then(pointee);
    let Some(class) = machine.class_of(given).filter(|class| class.tag() == "struct") else {
        machine.assign(variable?, machine.inputs());
        return Some(machine.inputs());
    };
    let target = if matches!(given.data, Data::Object(_)) { given.clone() } else { Value::instance(class) };
    for field in machine.data_fields(class) {
        let (Some(own), Some(name)) = (field.name(), tags::name_in_request(field)) else { continue };
        let input = machine.input(name);
        let input = machine.declare_type(&input, field.child(Role::Type));
        let absent = target.field(own).unwrap_or_else(|| machine.zero_value(field.child(Role::Type)));
        machine.declare_default(&input, &absent);
        machine.set_field(&target, own, input);
    }
    variable.into_iter().for_each(|variable| machine.assign(variable, target.clone()));
    Some(target)
}

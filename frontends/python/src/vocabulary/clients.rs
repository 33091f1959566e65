//! Inside a test: the clients that send requests and run commands, and the fixtures that capture output.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, Library, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::routes;

use super::routes::VERBS;
use super::{argparse, command_lines, django, options, patterns, tools};

/// A library's value is an in-process HTTP client if its path holds one of these.
#[rustfmt::skip]
const CLIENTS: &[&str] = &[
    "TestClient", "test_client", "httpx.AsyncClient", "httpx.Client", "werkzeug.test.Client", "django.test.Client",
    "django.test.AsyncClient", "django.test.client.Client", "rest_framework.test.APIClient", "fixture.client.",
    "fixture.admin_client.", "fixture.async_client.",
];

const RUNNERS: &[&str] = &["CliRunner", "test_cli_runner", "fixture.cli_runner."];

/// The keywords under which a client takes a request's values.
const REQUEST_PARTS: &[&str] = &["json", "data", "content", "params", "query_string", "query_params", "files"];

/// The headers that a test has told its client to send with each request.
const CREDENTIALS: &str = "client credentials";

/// The command line that a test has put in `sys.argv`.
pub(super) const ARGV: &str = "sys.argv";

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_from = |makers: &[&str]| makers.iter().any(|maker| call.path.contains(maker));
    let given = |position, keyword| call.argument(position).or_else(|| call.arguments.keyword(keyword));
    match call.name {
        "test_client" | "test_cli_runner" if call.path.is_empty() => {
            Some(machine.library(&format!("flask.{}()", call.name), call.node))
        }
        _ if !machine.is_running_test() => None,
        "invoke" if is_from(RUNNERS) => {
            let is_flask = is_from(&["test_cli_runner"]) && given(0, "cli").is_none();
            let line = given(1, "args").cloned().unwrap_or_else(|| Data::Missing.into());
            let outcome = if is_flask {
                machine.command(&line, None)
            } else {
                command_lines::invoke(machine, given(0, "cli")?, &line)
            };
            if options::OTHER_SOURCES_OF_ALL.iter().any(|source| call.arguments.keyword(source).is_some()) {
                machine.add_to_request(&outcome, &Value::unknown());
            }
            Some(outcome)
        }
        "parse_args" | "parse_known_args" => argparse::parse(machine, given(0, "args")),
        "setattr" | "patch" | "object"
            if call.arguments.positional.iter().any(|it| matches!(it.string(), Some("argv" | ARGV))) =>
        {
            machine.remember(ARGV, call.arguments.values().last()?.clone());
            Some(Value::opaque())
        }
        "url_for" | "url_path_for" => super::routes::url_for(machine, given(0, "endpoint")?.string()?, call.arguments),
        "readouterr" => Some(Value::unknown().traced_to(&last_outcome(machine, call.node))),
        "request" | "generic" | "stream" if is_from(CLIENTS) => {
            let url = given(1, "url").or_else(|| call.arguments.keyword("path"))?;
            Some(send(machine, call, given(0, "method")?, url, 2))
        }
        "credentials" if is_from(CLIENTS) => {
            machine.remember(CREDENTIALS, Value::list(headers(call.arguments)));
            Some(Value::unknown())
        }
        "open" if is_from(CLIENTS) => {
            let method = call.arguments.keyword("method").cloned().unwrap_or_else(|| Value::text("GET"));
            Some(send(machine, call, &method, given(0, "path")?, usize::MAX))
        }
        verb if VERBS.contains(&verb) => {
            let url = given(0, "url").or_else(|| call.arguments.keyword("path"))?;
            // A client that a factory out of sight has made is known by its name and its URL.
            let is_named =
                call.node.receiver().is_some_and(|it| it.text().ends_with("client")) && url.sketch().starts_with('/');
            let is_client =
                is_from(CLIENTS) && !machine.is_response(call.receiver?) || is_named && call.path.is_empty();
            is_client.then(|| send(machine, call, &Value::text(verb), url, 1))
        }
        _ => tools::call(machine, call),
    }
}

fn send<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    method: &Value<'w>,
    url: &Value<'w>,
    position_of_data: usize,
) -> Value<'w> {
    let url = django::declared_form(machine, url).unwrap_or_else(|| url.clone());
    let response = routes::send_among(machine, method, &url, &routes_that_convert(machine, &url));
    let client = call.receiver.and_then(Value::library).map(Library::calls).unwrap_or_default();
    let mut all: Vec<_> = client.iter().filter_map(|step| step.arguments.as_ref()).flat_map(headers).collect();
    all.extend(machine.recall(CREDENTIALS).and_then(|kept| machine.elements(&kept)).unwrap_or_default());
    all.extend(parts(call.arguments, position_of_data));
    all.iter().for_each(|part| machine.add_to_request(&response, part));
    response
}

/// If a route's converter refuses a part of the URL, all the other routes, which are then tried first.
fn routes_that_convert<'w>(machine: &Machine<'_, 'w>, url: &Value<'w>) -> Vec<(usize, String)> {
    let (endpoints, url) = (machine.endpoints(), url.sketch());
    let paths = endpoints.iter().enumerate().filter_map(|(position, endpoint)| Some((position, endpoint.path()?)));
    let (refusing, others): (Vec<_>, Vec<_>) = paths.partition(|(_, path)| patterns::converter_refuses(path, &url));
    others.into_iter().filter(|_| !refusing.is_empty()).map(|(position, path)| (position, path.to_owned())).collect()
}

/// The values of a request that the arguments of a client's call hold.
pub(super) fn parts<'w>(arguments: &Arguments<'w>, position_of_data: usize) -> Vec<Value<'w>> {
    let named = REQUEST_PARTS.iter().filter_map(|keyword| arguments.keyword(keyword));
    let unencoded = |part: &Value<'w>| {
        part.library().filter(|it| &*it.path == "json.dumps()").and_then(|it| it.argument(0)).unwrap_or(part).clone()
    };
    let mut parts: Vec<_> =
        arguments.positional.get(position_of_data).into_iter().chain(named).map(unencoded).collect();
    parts.extend(headers(arguments));
    parts.extend(arguments.open.then(Value::unknown));
    parts
}

/// The headers among the arguments of a request, or of the client that sends it.
fn headers<'w>(arguments: &Arguments<'w>) -> Vec<Value<'w>> {
    let mut parts = Vec::new();
    if let Some(headers) = arguments.keyword("headers") {
        // FastAPI reads the header `X-Token` into the parameter `x_token`.
        let both = |(name, value): (String, Value<'w>)| {
            [(name.to_lowercase().replace('-', "_"), value.clone()), (name, value)]
        };
        let fields = headers.fields();
        parts.push(if fields.is_empty() { headers.clone() } else { Value::record(fields.into_iter().flat_map(both)) });
    }
    // Django takes the header `X-Token` as the keyword `HTTP_X_TOKEN`.
    let of_django =
        arguments.keywords.iter().filter_map(|(name, value)| Some((name.strip_prefix("HTTP_")?, value.clone())));
    parts.push(Value::record(of_django));
    parts
}

/// What `caplog` holds comes from the last call, and is its error where the test looks at that level.
pub(super) fn member<'w>(
    machine: &mut Machine<'_, 'w>,
    object: &Value<'w>,
    name: &str,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let is_log = object.library()?.path.starts_with("fixture.caplog.")
        && matches!(name, "text" | "records" | "messages" | "record_tuples");
    let test = node.enclosing(Kind::Function).filter(|_| is_log)?.child(Role::Body)?;
    let mentions = |levels: &[&str]| test.subtree().any(|node| levels.contains(&node.text()));
    let outcome = last_outcome(machine, node);
    let is_routine = mentions(&["DEBUG", "INFO"]) && !mentions(&["WARNING", "ERROR", "CRITICAL"]);
    Some(if is_routine { Value::unknown().traced_to(&outcome) } else { outcome })
}

/// An error that is tied to the last call into production code.
fn last_outcome<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Value<'w> {
    machine.builtin(Builtin::Caught, None, &Arguments::default(), node)
}

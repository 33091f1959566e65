//! Handlers that take the web's `Request` and give its `Response`, which tests call as functions.

use testaudit_analysis::evaluate::{Arguments, Data, HOLE, Machine, Nature, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::routes::files;
use crate::nodes::{external_path, uncast};

const REQUESTS: &[&str] = &["Request", "next/server.NextRequest"];

/// Functions that replace a member of the object that they are given.
const PATCHERS: &[&str] = &["spyOn", "stub", "assign", "defineProperty", "defineProperties"];

/// The names of the handlers that take an event which holds the request, beside those that are named after a method.
const EVENT_HANDLERS: &[&str] = &["loader", "action"];

/// Whether all of a function's inputs come in a request, which it answers.
pub(super) fn is_handler<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let Some(first) = function.child(Role::Parameter) else { return false };
    let name = function.name().or_else(|| function.parent()?.name()).unwrap_or_default();
    if first.child(Role::Target).is_some_and(|pattern| pattern.keyword("request").is_some()) {
        return files::METHODS.contains(&name) || EVENT_HANDLERS.contains(&name);
    }
    let takes_a_request = match first.child(Role::Type) {
        Some(written) => external_path(link, written).is_some_and(|path| REQUESTS.contains(&path.as_str())),
        None => name == "fetch" && first.name().is_some_and(|name| name.starts_with("req")),
    };
    // A parameter of a plain type would be an input of its own.
    let is_plain = |written: Node<'w>| matches!(written.text(), "string" | "number" | "boolean" | "|");
    takes_a_request
        && !function.all(Role::Parameter).skip(1).any(|other| other.child(Role::Type).is_some_and(is_plain))
        && function.subtree().any(|it| it.is(Kind::Name) && matches!(it.text(), "Response" | "NextResponse"))
}

/// Models a test's call at `site`, if that is of a handler. `function` is its callee, where no library wraps that.
pub(super) fn call<'w>(
    machine: &mut Machine<'_, 'w>,
    site: Node<'w>,
    function: Option<Node<'w>>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let route = files::called_at(machine, site);
    let handler = function.filter(|function| route.is_none() && is_handler(machine.link(), *function));
    let response = match (route, handler) {
        (Some(route), _) => machine.request_to(route),
        (_, Some(handler)) => machine.request_handled_by(handler, &Value::text("")),
        _ => return None,
    };
    let first = arguments.positional.first().cloned().unwrap_or(Data::Missing.into());
    let contexts = arguments.positional.iter().take(2);
    let mut all: Vec<_> = contexts.filter_map(|context| context.field("params")).collect();
    all.extend(first.field("url").map(|url| query_of(&url)));
    all.extend(values_of(machine, &first.field("request").unwrap_or(first), site));
    all.extend(site.argument(0).filter(|request| is_changed(*request)).map(|_| Value::unknown()));
    all.iter().for_each(|values| machine.add_to_request(&response, values));
    Some(response)
}

/// The records and texts that hold the values of a `Request`, or of a record that stands in for one.
fn values_of<'w>(machine: &mut Machine<'_, 'w>, request: &Value<'w>, site: Node<'w>) -> Vec<Value<'w>> {
    if let Some((url, options)) = parts_of(request) {
        let variable = request.library().and_then(|made| made.node.enclosing(Kind::Assign)?.child(Role::Target));
        let changed = variable.filter(|variable| is_changed(*variable)).map(|_| Value::unknown());
        return [query_of(url)].into_iter().chain(body_in(options)).chain(changed).collect();
    }
    if !matches!(&request.data, Data::Object(object) if object.nature == Nature::Record) {
        return vec![request.clone()];
    }
    let value = |(name, field): (String, Value<'w>)| match name.as_str() {
        "json" | "text" | "formData" => Some(machine.call(&field, Arguments::default(), site)),
        "nextUrl" => Some(query_of(&field)),
        _ => None,
    };
    request.fields().into_iter().filter_map(value).collect()
}

/// Whether code replaces the body of the request that a variable holds, or reaches into its URL.
fn is_changed(variable: Node<'_>) -> bool {
    let changes_it = |used: Node<'_>| {
        let user = used.ancestors().find(|outer| uncast(*outer) != used);
        user.is_some_and(|user| match user.kind() {
            Kind::Member => user.writer().is_some() || user.text() == "nextUrl",
            _ => user.is(Kind::Call) && user.name().is_some_and(|name| PATCHERS.contains(&name)),
        })
    };
    uncast(variable).binding().is_some_and(|binding| binding.occurrences().any(changes_it))
}

pub(super) fn body_in<'w>(options: Option<&Value<'w>>) -> Option<Value<'w>> {
    options.and_then(|options| if options.is_known() { options.field("body") } else { Some(Value::unknown()) })
}

/// The URL and the options of a `Request`.
pub(super) fn parts_of<'v, 'w>(request: &'v Value<'w>) -> Option<(&'v Value<'w>, Option<&'v Value<'w>>)> {
    let made = request.library().filter(|made| matches!(made.name(), "Request" | "NextRequest"))?;
    Some((made.argument(0)?, made.argument(1)))
}

/// The text of a URL. A `URL` object that a variable holds may have been given a query since it was made.
pub(super) fn url_of<'w>(url: &Value<'w>) -> Value<'w> {
    let Some(made) = url.library().filter(|made| made.name() == "URL") else { return url.clone() };
    let text = made.argument(0).cloned().unwrap_or_default().sketch();
    let separator = if text.contains('?') { '&' } else { '?' };
    let is_held = made.node.parent().is_some_and(|holder| holder.is(Kind::Assign));
    Value::text(&if is_held { format!("{text}{separator}{HOLE}") } else { text })
}

fn query_of<'w>(url: &Value<'w>) -> Value<'w> {
    let url = url_of(url).sketch();
    match url.split_once('?') {
        Some((_, query)) => Value::text(query),
        None if url.ends_with(HOLE) => Value::unknown(),
        None => Data::Missing.into(),
    }
}

//! The request that rswag builds for an example, from its groups and its `let`s.

use testaudit_analysis::evaluate::{Data, HOLE, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use super::rails;
use crate::http::VERBS;
use crate::suite::REQUEST_PARTS;

/// What the groups around an example say of its request.
#[derive(Default)]
struct Operation<'w> {
    verb: Value<'w>,
    template: Value<'w>,
    /// Each with where it goes (`path`, `query`, `body`…) and its name.
    parameters: Vec<(String, String, Value<'w>)>,
    /// It may have parameters that were not read.
    is_open: bool,
}

pub(super) fn submit<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Value<'w> {
    let operation = read(machine, node);
    let values_in = |places: &[&str]| {
        let found = operation.parameters.iter().filter(|(place, ..)| places.contains(&place.as_str()));
        found.map(|(_, name, value)| (name.clone(), value.clone())).collect::<Vec<_>>()
    };
    let (verb, path) = (operation.verb.sketch(), filled(&operation.template.sketch(), &values_in(&["path"])));
    // The description of the API may give all its paths a base.
    let prefixes = rails::prefixes(machine.link(), &verb, &path, node);
    let url = Value::text(&match &prefixes[..] {
        [only] => format!("{only}{path}"),
        [first, ..] if !first.is_empty() => HOLE.to_string(),
        _ => path,
    });
    let request = rails::request(machine, &verb, &url, node);
    let response = request.as_ref().map_or_else(|| machine.request(&operation.verb, &url), |it| it.response.clone());
    machine.add_to_request(&response, &Value::record(values_in(&["query", "formData"])));
    for (_, body) in values_in(&["body"]) {
        match &request {
            Some(request) => request.add_json(machine, &body),
            None => machine.add_to_request(&response, &body),
        }
    }
    if operation.is_open {
        machine.add_to_request(&response, &Value::unknown());
    }
    response
}

/// Runs the `let`s that the request is made from, which a probe would pass over with the request.
pub(super) fn run_parameters<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) {
    let operation = read(machine, node);
    machine.release(operation.parameters.iter().map(|(.., value)| value));
}

fn read<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Operation<'w> {
    let (mut operation, mut declared) = (Operation::default(), Vec::new());
    for callee in machine.providers_of(REQUEST_PARTS) {
        let call = callee.parent().filter(|call| call.is(Kind::Call) && callee.role() == Role::Callee);
        match (callee.text(), call) {
            ("path", Some(call)) => operation.template = machine.evaluate_child(call, Role::Argument),
            ("parameter", Some(call)) => declared.push(settings(machine, call)),
            (verb, _) if VERBS.contains(&verb) => operation.verb = Value::text(verb),
            _ => operation.is_open = true,
        }
    }
    // Since version 3 the values stand in one hash.
    let gathered = machine.ask_provider("request_params", node);
    for settings in declared {
        let text = |key| settings.field(key).and_then(|value| value.string().map(str::to_owned));
        let Some((place, name)) = text("in").zip(text("name")) else {
            operation.is_open = true;
            continue;
        };
        let value = machine.ask_provider(&text("getter").unwrap_or_else(|| name.clone()), node);
        let value = value.or_else(|| Some(machine.element(gathered.as_ref()?, &Value::text(&name), node)));
        operation.parameters.extend(value.filter(|it| !matches!(it.data, Data::Missing)).map(|it| (place, name, it)));
    }
    operation
}

/// The options of a `parameter` that say where it goes. Its schema is not evaluated.
fn settings<'w>(machine: &mut Machine<'_, 'w>, parameter: Node<'w>) -> Value<'w> {
    let written = parameter.all(Role::Argument).filter(|argument| argument.name() != Some("schema"));
    let arguments = machine.listed_arguments(written);
    arguments.positional.first().cloned().unwrap_or_else(|| arguments.keyword_record())
}

/// The path with a value in the place of each `{name}`.
fn filled(template: &str, values: &[(String, Value<'_>)]) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |path, piece| {
        let (name, after) = piece.split_once('}').unwrap_or((piece, ""));
        let value = values.iter().find(|(own, _)| own == name).map_or(HOLE.to_string(), |(_, value)| value.sketch());
        format!("{path}{value}{after}")
    })
}

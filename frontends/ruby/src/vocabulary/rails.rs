//! Which route of a Rails application a request reaches, by its URL, its helper or its action.

use std::sync::Arc;

use testaudit_analysis::evaluate::{Data, Endpoint, EndpointKind, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::routes::{self, Route};
use super::words;
use crate::resolve::class_named;
use crate::spelling::camel_case;

/// Each optional part of a path doubles its spellings.
const MOST_SPELLINGS: usize = 32;

fn routes(link: &Link<'_>, project: &str) -> Arc<Vec<Route>> {
    link.shared(project, |link| routes::read(link, project))
}

fn controller_name(route: &Route) -> String {
    camel_case(&route.controller) + "Controller"
}

pub(super) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let endpoint = |route: &Route| {
        let controller = link
            .node(route.declaration)
            .and_then(|declaration| class_named(link, declaration, &controller_name(route)));
        let handler = controller
            .and_then(|controller| Some([link.class_member(controller, &route.action)?.id(), controller.id()]));
        let kind = EndpointKind::Route { method: route.verb.to_uppercase(), path: route.path.clone() };
        Endpoint { kind, declaration: route.declaration, nodes: handler.into_iter().flatten().collect() }
    };
    routes(link, project).iter().map(endpoint).collect()
}

/// The controller's own `before_action` methods for an action. One that reads no value of the request,
/// such as a login check, is not this route's contract.
pub(super) fn filters<'w>(link: &Link<'w>, controller: Node<'w>, action: Node<'w>) -> Vec<Node<'w>> {
    let lists = |call: Node<'w>, keyword| {
        call.keyword(keyword).map(|actions| words(actions).any(|listed| Some(listed) == action.name()))
    };
    let is_conditional = |call: Node<'w>| call.keyword("if").or(call.keyword("unless")).is_some();
    let applies = |call: &Node<'w>| {
        call.name() == Some("before_action")
            && !is_conditional(*call)
            && lists(*call, "only") != Some(false)
            && lists(*call, "except") != Some(true)
    };
    let names = controller.all(Role::Member).filter(applies).flat_map(Node::positional).flat_map(words);
    names
        .filter_map(|name| link.class_member(controller, name))
        .filter(|method| method.subtree().any(|node| node.text() == "params"))
        .collect()
}

/// Sends a request to the first route that takes it. A controller's spec names an action and no URL.
pub(super) fn request<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    target: &Value<'w>,
) -> Option<Value<'w>> {
    let routes = routes(machine.link(), &machine.link().project_of(call.node.path()));
    let mut candidates =
        routes.iter().enumerate().filter(|(_, route)| route.verb.is_empty() || route.verb == call.name);
    if let Data::Symbol(action) = &target.data {
        let described = described_controller(call.node)?;
        let (position, _) =
            candidates.find(|(_, route)| route.action == **action && controller_name(route).ends_with(described))?;
        return Some(machine.request_to(position));
    }
    let url = target.sketch();
    let (path, query) = url.split_once('?').unwrap_or((&url, ""));
    let path = Some(path).filter(|path| path.starts_with('/'))?;
    let values_for = |route: &Route| spellings(&route.path).iter().find_map(|pattern| path_values(pattern, path));
    let (position, values) = candidates.find_map(|(position, route)| Some((position, values_for(route)?)))?;
    let response = machine.request_to(position);
    machine.add_to_request(&response, &Value::record(values.iter().map(|(name, value)| (name, Value::text(value)))));
    machine.add_to_request(&response, &Value::text(query));
    Some(response)
}

fn described_controller(request: Node<'_>) -> Option<&str> {
    let groups = request.ancestors().filter(|group| group.is(Kind::Call) && group.name() == Some("describe"));
    groups.filter_map(|group| Some(group.argument(0)?.text())).find(|described| described.ends_with("Controller"))
}

/// The URL that a helper such as `story_path(story, page: 2)` gives.
pub(super) fn path_helper<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let helper = call.name.strip_suffix("_path").or_else(|| call.name.strip_suffix("_url"))?;
    let routes = routes(machine.link(), &machine.link().project_of(call.node.path()));
    let pattern = spellings(&routes.iter().find(|route| route.helper == helper)?.path).pop()?;
    let (mut positional, mut keywords) = (call.arguments.positional.iter(), call.arguments.keywords.clone());
    let mut segment = |segment: &str| {
        let Some((before, name, after)) = variable(segment) else { return segment.to_owned() };
        let named = keywords.iter().position(|(keyword, _)| **keyword == *name).map(|found| keywords.remove(found).1);
        format!(
            "{before}{}{after}",
            named.as_ref().or_else(|| positional.next()).map_or(HOLE.to_string(), Value::sketch)
        )
    };
    let path = pattern.split('/').map(&mut segment).collect::<Vec<_>>().join("/");
    let query: Vec<_> = keywords.iter().map(|(name, value)| format!("{name}={}", value.sketch())).collect();
    Some(Value::text(&format!("{path}?{}", query.join("&"))))
}

/// The path with and without each part in parentheses; the shortest is last.
fn spellings(path: &str) -> Vec<String> {
    let (mut pending, mut spellings) = (vec![path.to_owned()], Vec::new());
    while let Some(path) = pending.pop().filter(|_| spellings.len() < MOST_SPELLINGS) {
        match path.rsplit_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?))) {
            Some((before, (optional, after))) => {
                pending.extend([format!("{before}{after}"), format!("{before}{optional}{after}")])
            }
            None => spellings.push(path),
        }
    }
    spellings
}

/// The text before a segment's variable, its name, and the text after it.
fn variable(segment: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = segment.split_once([':', '*'])?;
    let (name, after) = rest
        .split_at(rest.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(rest.len()));
    Some((before, name, after))
}

fn path_values(pattern: &str, path: &str) -> Option<Vec<(String, String)>> {
    const FORMATS: &[&str] = &["json", "html", "xml", "rss", "atom", "csv", "js", "txt"];
    let without_format =
        path.rsplit_once('.').filter(|(_, format)| FORMATS.contains(format) && !pattern.ends_with(format));
    let mut segments = without_format.map_or(path, |(path, _)| path).split('/').filter(|segment| !segment.is_empty());
    let mut values = Vec::new();
    for part in pattern.split('/').filter(|part| !part.is_empty()) {
        let segment = segments.next()?;
        match variable(part) {
            Some((_, name, _)) if part.starts_with('*') => {
                values.push((
                    name.to_owned(),
                    [segment].into_iter().chain(segments.by_ref()).collect::<Vec<_>>().join("/"),
                ));
            }
            Some((before, name, after)) => {
                values.push((name.to_owned(), segment.strip_prefix(before)?.strip_suffix(after)?.to_owned()))
            }
            None if part == segment => {}
            None => return None,
        }
    }
    segments.next().is_none().then_some(values)
}

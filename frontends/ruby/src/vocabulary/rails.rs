//! Which route of a Rails application a request reaches, by its URL, its helper or its action.

use std::sync::Arc;

use regex_lite::Regex;
use testaudit_analysis::evaluate::{Data, Endpoint, EndpointKind, HOLE, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::routes::{self, Route, Server};
use crate::resolve::class_named;
use crate::spelling::{camel_case, singular};

/// Each optional part of a path doubles its spellings.
const MOST_SPELLINGS: usize = 32;

fn routes(link: &Link<'_>, project: &str) -> Arc<Vec<Route>> {
    link.shared(project, |link| routes::read(link, project))
}

fn controller_name(route: &Route) -> String {
    camel_case(&route.controller) + "Controller"
}

/// The nodes of a route are its action and its controller, as far as the repository has them.
pub(super) fn endpoints(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let endpoint = |route: &Route| {
        let declaration = link.node(route.declaration).filter(|_| !route.controller.is_empty());
        let controller = declaration.and_then(|declaration| class_named(link, declaration, &controller_name(route)));
        let action = controller.and_then(|controller| link.class_member(controller, &route.action));
        let kind = EndpointKind::Route { method: route.verb.to_uppercase(), path: route.path.clone() };
        Endpoint {
            kind,
            declaration: route.declaration,
            nodes: action.into_iter().chain(controller).map(Node::id).collect(),
        }
    };
    routes(link, project).iter().filter(|route| route.server == Server::Own).map(endpoint).collect()
}

/// The name of the action that serves an endpoint, if that is a route of Rails. It is empty for a redirect.
pub(super) fn action_of(link: &Link<'_>, endpoint: &Endpoint) -> Option<String> {
    let routes = routes(link, &link.project_of(link.node(endpoint.declaration)?.path()));
    let is_it = |route: &&Route| {
        matches!(&endpoint.kind, EndpointKind::Route { method, path }
            if route.declaration == endpoint.declaration && *path == route.path && method.eq_ignore_ascii_case(&route.verb))
    };
    routes.iter().find(is_it).map(|route| route.action.clone())
}

/// A request that is on its way to a route.
pub(super) struct Request<'w> {
    pub response: Value<'w>,
    /// The key under which its controller also finds the values of a JSON body.
    wrapper: String,
}

impl<'w> Request<'w> {
    pub fn add_json(&self, machine: &mut Machine<'_, 'w>, body: &Value<'w>) {
        if matches!(body.data, Data::Object(_)) && body.field(&self.wrapper).is_none() && !body.fields().is_empty() {
            machine.add_to_request(&self.response, &Value::record([(&self.wrapper, body.clone())]));
        }
        machine.add_to_request(&self.response, body);
    }
}

/// Sends a request to the first route that takes it. A controller's test names an action and no URL.
pub(super) fn request<'w>(
    machine: &mut Machine<'_, 'w>,
    verb: &str,
    target: &Value<'w>,
    node: Node<'w>,
) -> Option<Request<'w>> {
    let routes = routes(machine.link(), &machine.link().project_of(node.path()));
    let mut candidates = routes.iter().enumerate().filter(|(_, route)| takes(route, verb));
    if let Some(action) = target.string().filter(|name| !name.is_empty() && !name.contains(['/', '?'])) {
        let described = described_controller(node)?;
        let is_described = |route: &Route| format!("::{}", controller_name(route)).ends_with(&format!("::{described}"));
        let (position, _) = candidates.find(|(_, route)| route.action == action && is_described(route))?;
        return Some(send(machine, &routes, position));
    }
    let url = target.sketch();
    let url = url.split_once("://").map_or(&*url, |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..]));
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let path = Some(path).filter(|path| path.starts_with('/'))?;
    let (position, values) = candidates.find_map(|(position, route)| Some((position, values_for(route, path)?)))?;
    let request = send(machine, &routes, position);
    let values = Value::record(values.iter().map(|(name, value)| (name, Value::text(value))));
    machine.add_to_request(&request.response, &values);
    machine.add_to_request(&request.response, &Value::text(query));
    Some(request)
}

/// What must stand before a path for some route to take it, as the base path of an API does.
pub(super) fn prefixes(link: &Link<'_>, verb: &str, path: &str, node: Node<'_>) -> Vec<String> {
    let mut prefixes = Vec::new();
    for route in routes(link, &link.project_of(node.path())).iter().filter(|route| takes(route, verb)) {
        let fixed = route.path.split([':', '*', '(']).next().unwrap_or_default();
        let starts = fixed.match_indices('/').map(|(end, _)| &fixed[..end]);
        let is_whole = |start: &&str| !route.path[start.len()..].starts_with("/:") && route.server == Server::Own;
        let fitting = starts.filter(is_whole).filter(|start| values_for(route, &format!("{start}{path}")).is_some());
        prefixes.extend(fitting.map(str::to_owned));
    }
    prefixes.sort();
    prefixes.dedup();
    prefixes
}

fn takes(route: &Route, verb: &str) -> bool {
    route.verb.is_empty() || route.verb == verb || verb == "head" && route.verb == "get"
}

fn values_for(route: &Route, path: &str) -> Option<Vec<(String, String)>> {
    let values = spellings(&route.path).iter().find_map(|pattern| path_values(pattern, path))?;
    let is_broken = |(name, pattern): &(String, String)| {
        let value = values.iter().find(|(own, value)| own == name && !value.contains(HOLE));
        value.is_some_and(|(_, value)| Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|it| !it.is_match(value)))
    };
    (!route.requirements.iter().any(is_broken)).then_some(values)
}

fn send<'w>(machine: &mut Machine<'_, 'w>, routes: &[Route], position: usize) -> Request<'w> {
    let route = &routes[position];
    let response = match route.server {
        Server::Own => machine.request_to(routes[..position].iter().filter(|it| it.server == Server::Own).count()),
        // The route's own path leads to none of the endpoints.
        Server::Gem => machine.request(&Value::text(&route.verb), &Value::text(&route.path)),
        Server::Unread => machine.request(&Value::unknown(), &Value::unknown()),
    };
    Request { response, wrapper: singular(route.controller.rsplit('/').next().unwrap_or_default()) }
}

/// The controller that a group describes, that a class says it `tests`, or that the class is named after.
fn described_controller(request: Node<'_>) -> Option<&str> {
    let names = request.ancestors().filter_map(|outer| match outer.kind() {
        Kind::Call if outer.name() == Some("describe") => Some(outer.argument(0)?.text()),
        Kind::Class => match outer.all(Role::Member).find(|member| member.name() == Some("tests")) {
            Some(tests) => Some(tests.argument(0)?.text()),
            None => outer.child(Role::Extra).unwrap_or(outer).name()?.strip_suffix("Test"),
        },
        _ => None,
    });
    names.map(|name| name.trim_start_matches("::")).find(|name| name.ends_with("Controller"))
}

/// The URL that a helper such as `story_path(story, page: 2)` gives.
pub(super) fn path_helper<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let helper =
        call.name.strip_suffix("_path").or_else(|| call.name.strip_suffix("_url")).filter(|it| !it.is_empty())?;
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
    let given = keywords.iter().filter(|(_, value)| !value.is_null());
    let query = given.map(|(name, value)| format!("{name}={}", value.sketch().replace('%', "%25").replace('&', "%26")));
    let has_more = call.arguments.open || positional.next().is_some();
    let query: Vec<_> = query.chain(has_more.then(|| HOLE.to_string())).collect();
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
    const FORMATS: &[&str] = &["json", "html", "xml", "rss", "atom", "csv", "js", "txt", "pdf", "turbo_stream"];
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

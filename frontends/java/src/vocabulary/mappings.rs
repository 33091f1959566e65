//! Spring's request mappings: the routes of a controller, and which of them a request may meet.

use std::cmp::Reverse;
use std::sync::Arc;

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, Machine};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::route_path;

use super::{annotation, routes};
use crate::annotations::{Annotation, constant_text};
use crate::settings;

pub(super) const WEB: &str = "org.springframework.web.bind.annotation";
const CONTROLLERS: &str =
    "org.springframework.web.bind.annotation.RestController org.springframework.stereotype.Controller";

/// Words by which media types are told apart, however they are spelt.
const MEDIA: [&str; 5] = ["json", "xml", "multipart", "urlencoded", "plain"];

/// One path at which an endpoint is served, with what else the request must have there.
struct Mount {
    endpoint: usize,
    path: String,
    /// `name`, `!name`, `name=value` or `name!=value`.
    parameters: Vec<String>,
    /// Conditions of the same form.
    headers: Vec<String>,
    consumed: Vec<&'static str>,
    produced: Vec<String>,
    /// The names of the values that its handler takes as lists.
    lists: Vec<String>,
}

/// What a request offers to the conditions of a mapping.
#[derive(Default)]
pub(super) struct Offer {
    pub parameters: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub content_type: String,
    pub accepted: Vec<String>,
}

/// A handler with several paths is one route, named by the first.
pub(super) fn of_class<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Endpoint> {
    if annotation(link, class, CONTROLLERS).is_none() {
        return Vec::new();
    }
    let lineage = link.classes_of(class);
    let methods =
        || lineage.iter().flat_map(|class| class.all(Role::Member)).filter(|member| member.is(Kind::Function));
    let mut endpoints: Vec<Endpoint> = Vec::new();
    for signature in methods() {
        let Some(mapping) = mapping(link, signature) else { continue };
        let Some(path) = full_paths(link, class, &mapping).into_iter().next() else { continue };
        let arity = |method: Node<'w>| method.all(Role::Parameter).count();
        let implements = |method: &Node<'w>| method.name() == signature.name() && arity(*method) == arity(signature);
        let handler = methods().find(implements).filter(|_| signature.owner() != Some(class)).unwrap_or(signature);
        endpoints.extend(verbs(&mapping).into_iter().map(|method| Endpoint {
            kind: EndpointKind::Route { method, path: path.clone() },
            declaration: handler.id(),
            nodes: vec![class.id(), signature.id(), handler.id()],
        }));
    }
    endpoints
}

/// Every path of every route, in the order in which a request tries them: those whose conditions it meets come first.
pub(super) fn paths_for(machine: &Machine<'_, '_>, offer: &Offer) -> Vec<(usize, String)> {
    let mounts = all_mounts(machine);
    let mut ordered: Vec<_> = mounts.iter().collect();
    ordered.sort_by_key(|mount| (!mount.accepts(offer), Reverse(mount.conditions_met_by(offer))));
    ordered.into_iter().map(|mount| (mount.endpoint, mount.path.clone())).collect()
}

/// The names of the values that a handler at this path takes as lists.
pub(super) fn lists_at(machine: &Machine<'_, '_>, path: &str) -> Vec<String> {
    let start = path.split_once("://").map_or(0, |(scheme, _)| scheme.len() + "://".len());
    let path = path[start..].find('/').map_or("", |slash| &path[start + slash..]);
    let mounts = all_mounts(machine);
    let fitting = mounts.iter().filter(|it| !it.lists.is_empty() && machine.path_values(&it.path, path).is_some());
    fitting.flat_map(|mount| mount.lists.clone()).collect()
}

fn all_mounts(machine: &Machine<'_, '_>) -> Arc<Vec<Mount>> {
    let endpoints = machine.endpoints();
    let key: Vec<_> = endpoints.iter().map(|endpoint| endpoint.declaration).collect();
    machine
        .link()
        .shared(key, |link| endpoints.iter().enumerate().filter_map(|it| mounts(link, it)).flatten().collect())
}

fn mounts(link: &Link<'_>, (position, endpoint): (usize, &Endpoint)) -> Option<Vec<Mount>> {
    let (&[class, signature, _], EndpointKind::Route { .. }) = (&endpoint.nodes[..], &endpoint.kind) else {
        return None;
    };
    let signature = link.node(signature)?;
    let mapping = mapping(link, signature)?;
    let spelling = |written| constant_text(link, written).unwrap_or_else(|| written.text().to_owned());
    let mount = |path| Mount {
        endpoint: position,
        path,
        parameters: mapping.texts(link, "params").unwrap_or_default(),
        lists: routes::lists_of(link, signature),
        headers: mapping.texts(link, "headers").unwrap_or_default(),
        produced: mapping.values("produces").into_iter().map(|written| letters(&spelling(written))).collect(),
        consumed: mapping.values("consumes").into_iter().filter_map(|written| medium(&spelling(written))).collect(),
    };
    Some(full_paths(link, link.node(class)?, &mapping).into_iter().map(mount).collect())
}

impl Mount {
    fn accepts(&self, offer: &Offer) -> bool {
        self.parameters.iter().all(|condition| holds(condition, &offer.parameters))
            && self.headers.iter().all(|condition| holds(condition, &offer.headers))
            && (self.consumed.is_empty() || medium(&offer.content_type).is_some_and(|it| self.consumed.contains(&it)))
    }

    /// Of the mappings that accept a request, the most specific serves it.
    fn conditions_met_by(&self, offer: &Offer) -> usize {
        let in_headers = offer.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("accept")).map(|it| &it.1);
        let is_wanted = offer.accepted.iter().chain(in_headers).any(|wanted| self.produced.contains(&letters(wanted)));
        self.parameters.len() + self.headers.len() + self.consumed.len().min(1) + usize::from(is_wanted)
    }
}

fn holds(condition: &str, given: &[(String, String)]) -> bool {
    let (name, wanted) = condition.split_once('=').map_or((condition, None), |(name, value)| (name, Some(value)));
    let is_given = |(key, value): &(String, String)| {
        key.eq_ignore_ascii_case(name.trim_matches('!')) && wanted.is_none_or(|wanted| wanted == value)
    };
    given.iter().any(is_given) != name.contains('!')
}

/// One spelling for `text/plain`, `TEXT_PLAIN` and `TEXT_PLAIN_VALUE`.
fn letters(media_type: &str) -> String {
    media_type.trim_end_matches("_VALUE").replace(|it: char| !it.is_alphanumeric(), "").to_lowercase()
}

fn medium(spelling: &str) -> Option<&'static str> {
    MEDIA.into_iter().find(|word| spelling.to_lowercase().contains(word))
}

fn mapping<'w>(link: &Link<'w>, declaration: Node<'w>) -> Option<Annotation<'w>> {
    Annotation::all_on(link, declaration)
        .into_iter()
        .find(|mark| mark.package() == WEB && mark.name().ends_with("Mapping"))
}

fn full_paths<'w>(link: &Link<'w>, class: Node<'w>, own: &Annotation<'w>) -> Vec<String> {
    let of_class = link.classes_of(class).into_iter().find_map(|class| mapping(link, class));
    let (prefixes, ends) = (of_class.map_or(vec![String::new()], |it| paths(link, &it)), paths(link, own));
    let joined = prefixes.iter().flat_map(|prefix| ends.iter().map(move |end| [prefix, end]));
    let filled = joined.map(|parts| parts.map(|part| settings::filled(link, class.path(), part)));
    filled.map(|[prefix, end]| route_path(&[&prefix, &end])).collect()
}

/// A path that is no constant matches no request, which then has no known route.
fn paths<'w>(link: &Link<'w>, mapping: &Annotation<'w>) -> Vec<String> {
    let given = ["value", "path"].into_iter().find(|name| !mapping.values(name).is_empty());
    given.map_or(vec![String::new()], |name| mapping.texts(link, name).unwrap_or_default())
}

fn verbs(mapping: &Annotation<'_>) -> Vec<String> {
    let listed: Vec<_> = mapping.values("method").into_iter().filter_map(Node::name).map(str::to_owned).collect();
    match mapping.name().trim_end_matches("Mapping") {
        "Request" if listed.is_empty() => vec![String::new()],
        "Request" => listed,
        verb => vec![verb.to_uppercase()],
    }
}

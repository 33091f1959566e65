//! Routes that a file's place declares, in Next.js and SvelteKit. The file exports a handler for each method.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, Machine};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};
use testaudit_syntax::http::route_path;

use crate::exports;
use crate::files::EXTENSIONS;
use crate::nodes::uncast;

pub(in crate::vocabulary) const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// The name of such a file, and that of the folder where the paths start.
const CONVENTIONS: &[(&str, &str)] = &[("route", "app"), ("+server", "routes")];

pub(in crate::vocabulary) fn find(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let names = CONVENTIONS.iter().flat_map(|(stem, _)| EXTENSIONS.iter().map(move |it| format!("{stem}.{it}")));
    let mut endpoints = Vec::new();
    for file in names.flat_map(|name| link.files_named(&name)) {
        let Some(path) = path_of(project, file).filter(|_| !link.frontend().is_test_code(link, file)) else { continue };
        for &method in METHODS {
            let exported = link.follow_definition(exports::member(link, file, method)).node();
            let kind = EndpointKind::Route { method: method.to_owned(), path: path.clone() };
            let endpoint = |it: Node<'_>| Endpoint { kind, declaration: it.id(), nodes: vec![it.id()] };
            endpoints.extend(exported.and_then(handler).map(endpoint));
        }
    }
    endpoints
}

/// A folder in parentheses only groups routes, and one that starts with `@` is a slot.
fn path_of(project: &str, file: &str) -> Option<String> {
    let (_, start) = CONVENTIONS.iter().find(|(stem, _)| *stem == path::stem(file))?;
    let mut folders = path::folder(path::below(project, file)?).split('/').skip_while(|folder| folder != start);
    folders.next()?;
    Some(route_path(&folders.filter(|folder| !folder.starts_with(['(', '@'])).collect::<Vec<_>>()))
}

/// A function, or the call that wraps one.
fn handler(exported: Node<'_>) -> Option<Node<'_>> {
    if exported.is(Kind::Name) { exported.only_value().map(uncast) } else { Some(exported) }
}

/// The position of the endpoint whose handler a test calls at `site`.
pub(in crate::vocabulary) fn called_at<'w>(machine: &Machine<'_, 'w>, site: Node<'w>) -> Option<usize> {
    let (link, callee) = (machine.link(), site.child(Role::Callee)?);
    let called = link.follow(callee).node()?;
    let is_in_such_a_file = CONVENTIONS.iter().any(|(stem, _)| *stem == path::stem(called.path()));
    let declaration = handler(called).filter(|_| is_in_such_a_file || METHODS.contains(&callee.text()))?.id();
    let endpoints = machine.endpoints();
    // One function may be exported for several methods.
    let is_named = |it: &Endpoint| matches!(&it.kind, EndpointKind::Route { method, .. } if method == callee.text());
    let own = endpoints.iter().enumerate().filter(|(_, endpoint)| endpoint.declaration == declaration);
    own.min_by_key(|(_, endpoint)| !is_named(endpoint)).map(|(position, _)| position)
}

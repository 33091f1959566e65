//! Reads `config/routes.rb` into a list of routes.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role, path};

use super::{covers_action, words};
use crate::http::VERBS;
use crate::spelling::{plural, singular};

mod devise;

/// The routes of a resource, as (action, verb, whether it is about one member, the end of its path).
const ACTIONS: &[(&str, &str, bool, &str)] = &[
    ("index", "get", false, ""),
    ("create", "post", false, ""),
    ("new", "get", false, "new"),
    ("edit", "get", true, "edit"),
    ("show", "get", true, ""),
    ("update", "patch", true, ""),
    ("update", "put", true, ""),
    ("destroy", "delete", true, ""),
];

/// Files of routes, and concerns, that take each other in.
const DEEPEST_INCLUSION: usize = 6;

pub(super) struct Route {
    /// In lower case; empty for any.
    pub verb: String,
    pub path: String,
    /// `admin/users`
    pub controller: String,
    pub action: String,
    /// What stands before `_path` in the name of its helper.
    pub helper: String,
    pub declaration: NodeId,
    pub server: Server,
    /// The patterns that the variables of its path must match.
    pub requirements: Vec<(String, String)>,
}

/// What answers the requests of a route.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Server {
    /// The application's own code.
    Own,
    Gem,
    /// An engine or a Rack application of the repository, whose routes are not read.
    Unread,
}

/// What the blocks around a route add to it.
#[derive(Clone, Default)]
struct Scope {
    path: String,
    module: String,
    helper: String,
    controller: Option<String>,
    /// Inside a resource: the scopes of its `member` and `collection` routes.
    resource: Option<Box<(Scope, Scope)>>,
    /// Whether a route's own name goes before the scope's, as in `edit_user`.
    names_first: bool,
    /// The routes that stand directly in a singular resource are those of its member.
    is_single: bool,
    /// Whether the members of a nested resource lie outside the resources around it.
    is_shallow: bool,
    /// The path and the helper that namespaces alone give.
    outside_resources: (String, String),
    requirements: Vec<(String, String)>,
    inclusions: usize,
}

pub(super) fn read(link: &Link<'_>, project: &str) -> Vec<Route> {
    let mut reader = Reader { link, project, routes: Vec::new(), concerns: Vec::new() };
    reader.file("config/routes.rb", &Scope::default());
    reader.routes
}

struct Reader<'a, 'w> {
    link: &'a Link<'w>,
    project: &'a str,
    routes: Vec<Route>,
    /// The block of each concern, by its name.
    concerns: Vec<(&'w str, Node<'w>)>,
}

impl<'w> Reader<'_, 'w> {
    fn file(&mut self, name: &str, scope: &Scope) {
        let module = self.link.module(&path::child(self.project, name));
        module.into_iter().for_each(|module| self.include(module.root(), scope));
    }

    fn include(&mut self, code: Node<'w>, scope: &Scope) {
        if scope.inclusions < DEEPEST_INCLUSION {
            self.inside(code, &Scope { inclusions: scope.inclusions + 1, ..scope.clone() });
        }
    }

    fn include_concerns(&mut self, names: impl Iterator<Item = &'w str>, scope: &Scope) {
        for name in names {
            let block = self.concerns.iter().rfind(|(known, _)| *known == name).map(|(_, block)| *block);
            block.into_iter().for_each(|block| self.include(block, scope));
        }
    }

    fn inside(&mut self, node: Node<'w>, scope: &Scope) {
        for child in node.children() {
            if child.is(Kind::Call) { self.call(child, scope) } else { self.inside(child, scope) }
        }
    }

    fn call(&mut self, call: Node<'w>, scope: &Scope) {
        let (name, first) = (call.name().unwrap_or_default(), call.argument(0).and_then(|first| self.text(first)));
        let inner = match (name, first, &scope.resource) {
            ("resources" | "resource", ..) => {
                return call.positional().flat_map(words).for_each(|name| self.resource(call, name, scope));
            }
            ("root", ..) => return self.route(call, "get", "/", scope),
            ("draw", Some(file), _) => return self.file(&format!("config/routes/{file}.rb"), scope),
            _ if name == "match" || VERBS.contains(&name) => return self.verb(call, name, scope),
            ("concern", Some(name), _) => return self.concerns.extend(call.child(Role::Block).map(|it| (name, it))),
            ("concerns", ..) => return self.include_concerns(call.positional().flat_map(words), scope),
            ("devise_for", ..) => return call.positional().flat_map(words).for_each(|it| self.devise(call, it, scope)),
            ("mount", ..) => return self.mount(call, scope).unwrap_or_default(),
            ("namespace", Some(name), _) => {
                let own = |keyword| self.option_or(call, keyword, name);
                scope.named(own("path"), own("module"), own("as")).with_options(call)
            }
            ("scope", ..) => {
                let own = |keyword| self.option_or(call, keyword, "");
                let inner = scope.named(first.unwrap_or(own("path")), own("module"), own("as")).with_options(call);
                Scope { controller: option(call, "controller").map(str::to_owned).or(inner.controller), ..inner }
            }
            ("shallow", ..) => Scope { is_shallow: true, ..scope.clone() },
            ("constraints", ..) => scope.clone().with_options(call),
            ("controller", Some(name), _) => Scope { controller: Some(name.to_owned()), ..scope.clone() },
            ("member", _, Some(resource)) => resource.0.clone(),
            ("collection", _, Some(resource)) => resource.1.clone(),
            _ => scope.clone(),
        };
        call.all(Role::Block).for_each(|block| self.inside(block, &inner));
    }

    /// A literal, or a constant that holds one.
    fn text(&self, written: Node<'w>) -> Option<&'w str> {
        self.link.value_of(written).string()
    }

    /// An option that is `nil` takes the usual value away.
    fn option_or(&self, call: Node<'w>, keyword: &str, usual: &'w str) -> &'w str {
        call.keyword(keyword).map_or(usual, |value| self.text(value).unwrap_or_default())
    }

    fn resource(&mut self, call: Node<'w>, name: &'w str, outer: &Scope) {
        let (is_single, scope) = (call.name() == Some("resource"), &outer.clone().with_options(call));
        let (segment, key) = (self.option_or(call, "path", name), option(call, "param").unwrap_or("id"));
        let controller = if is_single { plural(name) } else { name.to_owned() };
        let at = |base: &Scope, variable: &str, helper: &str| Scope {
            controller: Some(option(call, "controller").unwrap_or(&controller).to_owned()),
            names_first: true,
            resource: None,
            is_single,
            ..base.nested(
                &joined(segment, if is_single { "" } else { variable }, "/"),
                option(call, "module").unwrap_or_default(),
                helper,
            )
        };
        let many = option(call, "as").unwrap_or(name);
        let one = if is_single { many.to_owned() } else { singular(many) };
        let (path, helper) = scope.outside_resources.clone();
        let of_members =
            if scope.is_shallow && !is_single { Scope { path, helper, ..scope.clone() } } else { scope.clone() };
        let member = at(&of_members, &format!(":{key}"), &one);
        let collection =
            at(scope, "", &if one == many && !is_single { format!("{many}_index") } else { many.to_owned() });
        self.actions(call, [&member, &collection, &at(scope, "", &one)]);
        let resource = Some(Box::new((member, collection)));
        let nested = Scope { names_first: false, resource, ..at(&of_members, &format!(":{one}_{key}"), &one) };
        let before = self.routes.len();
        call.all(Role::Block).for_each(|block| self.inside(block, &nested));
        self.include_concerns(call.keyword("concerns").into_iter().flat_map(words), &nested);
        // The routes of the block are tried first, so that `photos/search` is not the photo with that id.
        let own = self.routes[..before].iter().rev().take_while(|route| route.declaration == call.id()).count();
        self.routes[before - own..].rotate_left(own);
    }

    fn actions(&mut self, call: Node<'w>, [member, collection, new]: [&Scope; 3]) {
        for &(action, verb, is_member, end) in ACTIONS {
            if !covers_action(self.link, call, action) || member.is_single && action == "index" {
                continue;
            }
            let base = if is_member {
                member
            } else if action == "new" {
                new
            } else {
                collection
            };
            let route = base.route(call, verb, end, base.controller.as_deref().unwrap_or_default(), action);
            self.routes.push(Route { helper: joined(end, &base.helper, "_"), ..route });
        }
    }

    /// `mount App => "/path"`, or `mount App, at: "/path"`.
    fn mount(&mut self, call: Node<'w>, scope: &Scope) -> Option<()> {
        let pair = call.child(Role::Argument).filter(|first| first.is(Kind::Entry));
        let application = call.argument(0).or_else(|| pair?.child(Role::Key))?;
        let path = self.text(call.keyword("at").or_else(|| pair?.child(Role::Value))?)?;
        let is_own = application.chain().any(|part| self.link.resolve(part).node().is_some());
        let route = scope.route(call, "", &format!("{}(/*rest)", path.trim_matches('/')), "", "");
        self.routes.push(Route { server: if is_own { Server::Unread } else { Server::Gem }, ..route });
        Some(())
    }

    fn verb(&mut self, call: Node<'w>, name: &str, scope: &Scope) {
        let Some(path) = call.argument(0).or_else(|| arrow(call)?.child(Role::Key)).and_then(|it| self.text(it)) else {
            return;
        };
        let scope = match (option(call, "on"), &scope.resource) {
            (Some("member"), Some(resource)) => &resource.0,
            (Some("collection"), Some(resource)) => &resource.1,
            (None, Some(resource)) if scope.is_single => &Scope { module: scope.module.clone(), ..resource.0.clone() },
            _ => scope,
        };
        let verbs: Vec<_> =
            call.keyword("via").filter(|_| name == "match").map_or(vec![name], |via| words(via).collect());
        verbs.into_iter().for_each(|verb| self.route(call, if verb == "all" { "" } else { verb }, path, scope));
    }

    fn route(&mut self, call: Node<'w>, verb: &str, path: &str, scope: &Scope) {
        let is_root = call.name() == Some("root");
        let target =
            call.keyword("to").or_else(|| arrow(call)?.child(Role::Value)).or(call.argument(0).filter(|_| is_root));
        let plain = path.split('(').next().unwrap_or_default().trim_matches('/').replace('-', "_");
        let (controller, action) = match (target.map(Node::string), plain.rsplit_once('/')) {
            (Some(Some(target)), _) => {
                target.split_once('#').unwrap_or((scope.controller.as_deref().unwrap_or_default(), target))
            }
            (Some(None), _) => ("", ""),
            (None, Some(implied)) if scope.controller.is_none() && call.keyword("controller").is_none() => implied,
            (None, _) => {
                (option(call, "controller").or(scope.controller.as_deref()).unwrap_or_default(), plain.as_str())
            }
        };
        let implied_name = if is_root { "root".to_owned() } else { plain.replace('/', "_") };
        let name = option(call, "as").unwrap_or(&implied_name);
        let helper =
            if scope.names_first { joined(name, &scope.helper, "_") } else { joined(&scope.helper, name, "_") };
        let action = option(call, "action").unwrap_or(action);
        let route = scope.clone().with_options(call).route(call, verb, path, controller, action);
        self.routes.push(Route { helper, ..route });
    }
}

impl Scope {
    fn nested(&self, path: &str, module: &str, helper: &str) -> Scope {
        let (path, module) = (joined(&self.path, path.trim_matches('/'), "/"), joined(&self.module, module, "/"));
        Scope { path, module, helper: joined(&self.helper, helper, "_"), ..self.clone() }
    }

    /// A namespace or a scope, which also holds what lies outside the resources in it.
    fn named(&self, path: &str, module: &str, helper: &str) -> Scope {
        let (outer_path, outer_helper) = &self.outside_resources;
        let outside_resources = (joined(outer_path, path.trim_matches('/'), "/"), joined(outer_helper, helper, "_"));
        let is_single = self.is_single && path.is_empty();
        Scope { outside_resources, is_single, ..self.nested(path, module, helper) }
    }

    /// Adds `shallow:`, and the patterns for variables, which may stand within `constraints:` or by themselves.
    fn with_options(mut self, call: Node<'_>) -> Scope {
        self.is_shallow = call.keyword("shallow").map_or(self.is_shallow, |value| value.text() == "true");
        let entries = call.all(Role::Argument).chain(call.keyword("constraints").into_iter().flat_map(Node::children));
        let requirement = |entry: Node<'_>| {
            let pattern = entry.child(Role::Value).filter(|value| value.is(Kind::Pattern) && value.tag().is_empty())?;
            Some((entry.name()?.to_owned(), pattern.text().to_owned()))
        };
        self.requirements.extend(entries.filter_map(requirement));
        self
    }

    /// A route in this scope that has no helper.
    fn route(&self, call: Node<'_>, verb: &str, path: &str, controller: &str, action: &str) -> Route {
        let module = if controller.is_empty() || controller.starts_with('/') { "" } else { &self.module };
        let separator = if path.starts_with("(/") { "" } else { "/" };
        Route {
            verb: verb.to_owned(),
            path: format!("/{}", joined(&self.path, path.trim_matches('/'), separator)),
            controller: joined(module, controller.trim_start_matches('/'), "/"),
            action: action.to_owned(),
            helper: String::new(),
            declaration: call.id(),
            server: Server::Own,
            requirements: self.requirements.clone(),
        }
    }
}

fn option<'w>(call: Node<'w>, name: &str) -> Option<&'w str> {
    call.keyword(name)?.string()
}

/// The pair in `get "/about" => "pages#about"`.
fn arrow(call: Node<'_>) -> Option<Node<'_>> {
    call.all(Role::Argument).find(|entry| entry.child(Role::Key).is_some_and(|key| key.is(Kind::Text)))
}

fn joined(first: &str, second: &str, separator: &str) -> String {
    [first, if first.is_empty() || second.is_empty() { "" } else { separator }, second].concat()
}

//! Reads `config/routes.rb` into a list of routes.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role, path};

use super::requests::VERBS;
use super::words;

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

/// Files of routes that `draw` loads from each other.
const DEEPEST_FILE: usize = 4;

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
    files: usize,
}

pub(super) fn read(link: &Link<'_>, project: &str) -> Vec<Route> {
    let mut reader = Reader { link, project, routes: Vec::new() };
    reader.file("config/routes.rb", &Scope::default());
    reader.routes
}

struct Reader<'a, 'w> {
    link: &'a Link<'w>,
    project: &'a str,
    routes: Vec<Route>,
}

impl<'w> Reader<'_, 'w> {
    fn file(&mut self, name: &str, scope: &Scope) {
        if let Some(module) = self.link.module(&path::child(self.project, name)).filter(|_| scope.files < DEEPEST_FILE)
        {
            self.inside(module.root(), &Scope { files: scope.files + 1, ..scope.clone() });
        }
    }

    fn inside(&mut self, node: Node<'w>, scope: &Scope) {
        for child in node.children() {
            if child.is(Kind::Call) { self.call(child, scope) } else { self.inside(child, scope) }
        }
    }

    fn call(&mut self, call: Node<'w>, scope: &Scope) {
        let (name, first) = (call.name().unwrap_or_default(), call.argument(0).and_then(Node::string));
        let inner = match (name, first, &scope.resource) {
            ("resources" | "resource", ..) => {
                return call.positional().flat_map(words).for_each(|name| self.resource(call, name, scope));
            }
            ("root", ..) => return self.route(call, "get", "/", scope),
            ("draw", Some(file), _) => return self.file(&format!("config/routes/{file}.rb"), scope),
            _ if name == "match" || VERBS.contains(&name) => return self.verb(call, name, scope),
            ("namespace", Some(name), _) => {
                scope.nested(option(call, "path").unwrap_or(name), option(call, "module").unwrap_or(name), name)
            }
            ("scope", ..) => {
                let path = first.or(option(call, "path")).unwrap_or_default();
                let inner = scope.nested(
                    path,
                    option(call, "module").unwrap_or_default(),
                    option(call, "as").unwrap_or_default(),
                );
                Scope { controller: option(call, "controller").map(str::to_owned).or(inner.controller), ..inner }
            }
            ("controller", Some(name), _) => Scope { controller: Some(name.to_owned()), ..scope.clone() },
            ("member", _, Some(resource)) => resource.0.clone(),
            ("collection", _, Some(resource)) => resource.1.clone(),
            _ => scope.clone(),
        };
        call.all(Role::Block).for_each(|block| self.inside(block, &inner));
    }

    fn resource(&mut self, call: Node<'w>, name: &str, scope: &Scope) {
        let is_single = call.name() == Some("resource");
        let (one, many) = if is_single { (name.to_owned(), plural(name)) } else { (singular(name), name.to_owned()) };
        let (segment, key) = (option(call, "path").unwrap_or(name), option(call, "param").unwrap_or("id"));
        let at = |variable: String, helper: &str| Scope {
            controller: Some(option(call, "controller").unwrap_or(&many).to_owned()),
            names_first: true,
            resource: None,
            ..scope.nested(
                &joined(segment, if is_single { "" } else { &variable }, "/"),
                option(call, "module").unwrap_or_default(),
                helper,
            )
        };
        let (helper, one) = option(call, "as").map_or((name, one), |helper| (helper, singular(helper)));
        let (member, collection) = (at(format!(":{key}"), &one), at(String::new(), helper));
        let lists =
            |keyword, action| call.keyword(keyword).map(|actions| words(actions).any(|listed| listed == action));
        for &(action, verb, is_member, end) in ACTIONS {
            if lists("only", action) != Some(false)
                && lists("except", action) != Some(true)
                && !(is_single && action == "index")
            {
                let base = if is_member { &member } else { &collection };
                let helper = joined(end, if action == "new" { &member.helper } else { &base.helper }, "_");
                let controller = joined(&base.module, base.controller.as_deref().unwrap_or_default(), "/");
                let path = format!("/{}", joined(&base.path, end, "/"));
                self.routes.push(Route {
                    verb: verb.to_owned(),
                    path,
                    controller,
                    action: action.to_owned(),
                    helper,
                    declaration: call.id(),
                });
            }
        }
        let nested = Scope {
            names_first: false,
            resource: Some(Box::new((member, collection))),
            ..at(format!(":{one}_{key}"), &one)
        };
        call.all(Role::Block).for_each(|block| self.inside(block, &nested));
    }

    fn verb(&mut self, call: Node<'w>, name: &str, scope: &Scope) {
        let Some(path) = call.argument(0).or_else(|| arrow(call)?.child(Role::Key)).and_then(Node::string) else {
            return;
        };
        let scope = match (option(call, "on"), &scope.resource) {
            (Some("member"), Some(resource)) => &resource.0,
            (Some("collection"), Some(resource)) => &resource.1,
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
        let plain = path.trim_matches('/').replace('-', "_");
        let (controller, action) = match (target.map(Node::string), plain.rsplit_once('/')) {
            (Some(target), _) => target.and_then(|target| target.split_once('#')).unwrap_or_default(),
            (None, Some(implied)) if scope.controller.is_none() => implied,
            (None, _) => {
                (option(call, "controller").or(scope.controller.as_deref()).unwrap_or_default(), plain.as_str())
            }
        };
        let implied_name = if is_root { "root".to_owned() } else { plain.replace('/', "_") };
        let name = option(call, "as").unwrap_or(&implied_name);
        self.routes.push(Route {
            verb: verb.to_owned(),
            path: format!("/{}", joined(&scope.path, path.trim_matches('/'), "/")),
            controller: joined(&scope.module, controller, "/"),
            action: option(call, "action").unwrap_or(action).to_owned(),
            helper: if scope.names_first { joined(name, &scope.helper, "_") } else { joined(&scope.helper, name, "_") },
            declaration: call.id(),
        });
    }
}

impl Scope {
    fn nested(&self, path: &str, module: &str, helper: &str) -> Scope {
        let (path, module) = (joined(&self.path, path.trim_matches('/'), "/"), joined(&self.module, module, "/"));
        Scope { path, module, helper: joined(&self.helper, helper, "_"), ..self.clone() }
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

/// Plural endings with their singular ones; the first that fits applies.
const ENDINGS: &[(&str, &str)] = &[
    ("people", "person"),
    ("ies", "y"),
    ("lves", "lf"),
    ("sses", "ss"),
    ("tuses", "tus"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("s", ""),
];

fn singular(word: &str) -> String {
    ENDINGS
        .iter()
        .find_map(|(many, one)| Some(format!("{}{one}", word.strip_suffix(many)?)))
        .unwrap_or_else(|| word.to_owned())
}

fn plural(word: &str) -> String {
    let is_plural = word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
    let changed = ENDINGS.iter().find_map(|(many, one)| Some(format!("{}{many}", word.strip_suffix(one)?)));
    changed.filter(|_| !is_plural).unwrap_or_else(|| word.to_owned())
}

//! A project's URL patterns, from the outermost `urlpatterns` through each `include` and router.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_analysis::evaluate::{HOLE, Machine};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Module, Node, NodeId, Role};

use super::generic::{self, ACTIONS};
use crate::names::{argument, attribute, decorators, external_path, is_boolean, methods, strings};
use crate::vocabulary::patterns;
use crate::vocabulary::{own_modules, text_of};

/// Lists and includes within each other, which may form a cycle.
const DEEPEST_INCLUDE: usize = 24;

pub(super) struct Url {
    pub path: String,
    /// What `reverse` knows it by, with its namespaces.
    pub name: Option<String>,
    /// The function or class, unless it is a library's.
    pub view: Option<NodeId>,
    /// For a viewset, the action of each HTTP method.
    pub actions: Vec<(String, String)>,
    /// A request puts the code of a language before the path.
    pub is_localised: bool,
}

/// What the patterns around a pattern put before its path and its name.
#[derive(Clone, Default)]
struct Prefix {
    path: String,
    namespace: String,
    is_localised: bool,
    depth: usize,
}

struct Walk<'l, 'w> {
    link: &'l Link<'w>,
    /// The calls of `register` in the project, which fill routers.
    registrations: Vec<Node<'w>>,
    included: FxHashSet<&'w str>,
    urls: Vec<Url>,
    steps_left: usize,
}

pub(super) fn of_project(link: &Link<'_>, project: &str) -> Arc<Vec<Url>> {
    link.shared(format!("URL patterns of {project}"), |link| {
        let modules = own_modules(link, project, &["urlpatterns"]);
        let with_routers = if modules.is_empty() { Vec::new() } else { own_modules(link, project, &["outer"]) };
        let nodes = with_routers.into_iter().flat_map(|module| module.root().subtree());
        let registrations = nodes.filter(|it| it.is(Kind::Call) && it.name() == Some("register")).collect();
        let mut walk = Walk { link, registrations, included: FxHashSet::default(), urls: Vec::new(), steps_left: 0 };
        let by_module: Vec<_> = modules.into_iter().map(|module| (module, walk.start_at(module))).collect();
        let outermost = by_module.into_iter().filter(|(module, _)| !walk.included.contains(&*module.path));
        outermost.flat_map(|(_, urls)| urls).collect()
    })
}

impl<'w> Walk<'_, 'w> {
    fn start_at(&mut self, module: &'w Module) -> Vec<Url> {
        self.steps_left = self.link.limits().steps_per_function;
        module.top_level("urlpatterns").into_iter().for_each(|list| self.add(list, &Prefix::default()));
        std::mem::take(&mut self.urls)
    }

    /// Adds what an expression holds: a pattern, or a list of them.
    fn add(&mut self, written: Node<'w>, outer: &Prefix) {
        if outer.depth > DEEPEST_INCLUDE || self.steps_left == 0 {
            return;
        }
        self.steps_left -= 1;
        let is_localised = outer.is_localised || written.name() == Some("i18n_patterns");
        let prefix = &Prefix { depth: outer.depth + 1, is_localised, ..outer.clone() };
        match (written.kind(), written.name()) {
            (Kind::Member, Some("urls")) if self.add_router(written, prefix).is_some() => {}
            (Kind::Name | Kind::Member, _) => self.add_variable(written, prefix),
            (Kind::Call, Some("path" | "re_path" | "url")) => drop(self.add_pattern(written, prefix)),
            // Such a call hands on the patterns that it is given, as `format_suffix_patterns` does.
            (Kind::Call, _) => written.positional().for_each(|part| self.add(part, prefix)),
            (Kind::Collection | Kind::Operator | Kind::Spread, _) => {
                written.children().for_each(|it| self.add(it, prefix))
            }
            _ => {}
        }
    }

    /// Adds what a variable holds where it is read, or else at the end of its file.
    fn add_variable(&mut self, written: Node<'w>, prefix: &Prefix) {
        let Some(variable) = self.link.resolve(written).node().filter(|it| it.is(Kind::Name)) else { return };
        let is_read_here = variable.path() == written.path() && written.role() != Role::Target;
        if variable.path() != written.path() && variable.text() == "urlpatterns" {
            self.included.insert(variable.path());
        }
        let mut parts = Vec::new();
        for (statement, part) in variable.occurrences().filter_map(addition) {
            let replaces = statement.is(Kind::Assign) && statement.text().is_empty();
            let is_sure = statement.parent().is_some_and(|it| it.is(Kind::Module));
            if is_read_here && !statement.precedes(written) {
                break;
            } else if replaces && is_sure {
                parts.clear();
            } else if replaces && part.subtree().any(|it| it.binding() == Some(variable)) {
                // A setting that wraps all the patterns, as in a prefix, is taken to be off.
                continue;
            }
            parts.push(part);
        }
        parts.into_iter().for_each(|part| self.add(part, prefix));
    }

    fn add_pattern(&mut self, call: Node<'w>, outer: &Prefix) -> Option<()> {
        let view = self.link.value_of(argument(call, 1, "view")?);
        let includes = view.is(Kind::Call) && view.name() == Some("include");
        let written = self.route(argument(call, 0, "route")?, includes)?;
        let own = if call.name() == Some("path") { written } else { patterns::from_regex(&written)? };
        let prefix = Prefix { path: outer.path.clone() + &own, ..outer.clone() };
        if includes {
            return self.add_included(view, prefix);
        }
        let name = argument(call, 3, "name").and_then(|name| text_of(self.link, name));
        let (view, actions) = view_in(self.link, view, 0).unzip();
        self.push(&prefix, "", name, view, actions.unwrap_or_default());
        Some(())
    }

    /// A start that is not known is taken for the prefix of a deployment, which tests run without.
    fn route(&self, written: Node<'w>, includes: bool) -> Option<String> {
        let sketch = written.string().map_or_else(|| Machine::new(self.link).evaluate(written).sketch(), str::to_owned);
        let known = sketch.trim_start_matches(HOLE);
        let is_lost = known.contains(HOLE) || known.is_empty() && !sketch.is_empty() && !includes;
        (!is_lost).then(|| known.to_owned())
    }

    fn add_included(&mut self, include: Node<'w>, mut prefix: Prefix) -> Option<()> {
        let given = argument(include, 0, "arg")?;
        let pair =
            Some(given).filter(|it| it.tag() == "tuple").and_then(|it| it.children().next().zip(it.children().nth(1)));
        let pair = pair.filter(|(_, name)| name.is(Kind::Text));
        let given = pair.map_or(given, |(patterns, _)| patterns);
        let named = given
            .string()
            .map_or_else(|| self.link.follow(given), |it| crate::imports::module(self.link, given.path(), it));
        let module = if let Definition::Namespace(key) = named { self.link.module(&key) } else { None };
        let application = module.and_then(|it| it.top_level("app_name")?.only_value()).or(pair.map(|(_, name)| name));
        if let Some(namespace) = argument(include, 1, "namespace").or(application).and_then(Node::string) {
            prefix.namespace += &format!("{namespace}:");
        }
        self.included.extend(module.map(|module| &*module.path));
        self.add(module.map_or(Some(given), |module| module.top_level("urlpatterns"))?, &prefix);
        Some(())
    }

    /// Adds the viewsets of the router in `router.urls`.
    fn add_router(&mut self, urls: Node<'w>, prefix: &Prefix) -> Option<()> {
        let (link, router) = (self.link, self.link.value_of(urls.child(Role::Object)?));
        let is_on_it = |call: &&Node<'w>| call.receiver().is_some_and(|it| link.value_of(it) == router);
        let registrations: Vec<_> = self.registrations.iter().filter(is_on_it).copied().collect();
        let slash = if router.keyword("trailing_slash").is_some_and(|it| is_boolean(it, false)) { "" } else { "/" };
        // A nested router's paths start with those of its parent, which are not read.
        for &call in registrations.iter().filter(|_| !router.name().is_some_and(|name| name.starts_with("Nested"))) {
            self.add_viewset(call, prefix, slash);
        }
        (!registrations.is_empty()).then_some(())
    }

    fn add_viewset(&mut self, call: Node<'w>, outer: &Prefix, slash: &str) -> Option<()> {
        let link = self.link;
        let own = patterns::from_regex(&text_of(link, argument(call, 0, "prefix")?)?)?;
        let class = link.follow(argument(call, 1, "viewset")?).class()?;
        let of_model = || {
            let query = attribute(link, class, "queryset")?;
            let own = query.chain().find_map(|step| link.follow(step).class()?.name());
            let manager = || query.chain().find(|step| step.text() == "objects")?.child(Role::Object);
            Some(own.or_else(|| Some(manager()?.text()))?.to_lowercase())
        };
        let base = argument(call, 2, "basename").and_then(|name| text_of(link, name)).or_else(of_model);
        let lookup = ["lookup_url_kwarg", "lookup_field"].iter().find_map(|it| attribute(link, class, it)?.string());
        let mut push = |is_detail: bool, last: &str, name: &str, actions: Vec<(String, String)>| {
            let key = if is_detail { format!("<{}>", lookup.unwrap_or("pk")) } else { String::new() };
            let parts: Vec<_> = [&*own, &key, last].into_iter().filter(|part| !part.is_empty()).collect();
            let path = if parts.is_empty() { String::new() } else { parts.join("/") + slash };
            self.push(outer, &path, base.as_ref().map(|base| format!("{base}-{name}")), Some(class), actions);
        };
        for (is_detail, name) in [(false, "list"), (true, "detail")] {
            let offered = ACTIONS.iter().filter(|it| it.is_detail == is_detail && generic::offers(link, class, it));
            push(is_detail, "", name, offered.map(|it| (it.verb.to_owned(), it.name.to_owned())).collect());
        }
        for method in methods(link, class) {
            let marker = decorators(method).into_iter().find(|it| it.name() == Some("action"));
            let Some((marker, name)) = marker.zip(method.name()) else { continue };
            let text = |keyword| marker.keyword(keyword).and_then(Node::string);
            let Some(last) = patterns::from_regex(text("url_path").unwrap_or(name)) else { continue };
            let is_detail = argument(marker, 1, "detail").is_some_and(|it| is_boolean(it, true));
            push(
                is_detail,
                &last,
                text("url_name").unwrap_or(&name.replace('_', "-")),
                extra_actions(link, class, marker, name),
            );
        }
        Some(())
    }

    fn push(
        &mut self,
        prefix: &Prefix,
        path: &str,
        name: Option<String>,
        view: Option<Node<'w>>,
        actions: Vec<(String, String)>,
    ) {
        let (path, name) = (format!("/{}{path}", prefix.path), name.map(|name| prefix.namespace.clone() + &name));
        self.urls.push(Url { path, name, view: view.map(Node::id), actions, is_localised: prefix.is_localised });
    }
}

/// The statement in which this use of a list assigns or adds to it, and the expression that it takes in.
fn addition(list: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if let Some(assignment) = list.writer() {
        return Some((assignment, assignment.child(Role::Value)?));
    }
    let call = list.parent().filter(|it| matches!(it.text(), "append" | "extend" | "insert"))?.parent()?;
    Some((call, call.positional().last()?))
}

/// The HTTP methods that `@action` lists, and those that `@name.mapping.delete` and its kin add.
fn extra_actions<'w>(link: &Link<'w>, class: Node<'w>, marker: Node<'w>, name: &str) -> Vec<(String, String)> {
    let verbs = argument(marker, 0, "methods").map_or_else(|| vec!["get"], |listed| verbs_in(link, listed));
    let mapped = methods(link, class).into_iter().filter_map(|method| {
        let is_mapping = |it: &Node<'w>| it.objects().map(Node::text).skip(1).eq(["mapping", name]);
        Some((decorators(method).into_iter().find(is_mapping)?.text(), method.name()?))
    });
    let all = verbs.into_iter().map(|verb| (verb, name)).chain(mapped);
    all.map(|(verb, action)| (verb.to_lowercase(), action.to_owned())).collect()
}

/// A list of HTTP methods, as texts or as members of `HTTPMethod`.
pub(super) fn verbs_in<'w>(link: &Link<'w>, listed: Node<'w>) -> Vec<&'w str> {
    let listed = link.value_of(listed);
    strings(listed).chain(listed.all(Role::Element).filter(|it| it.is(Kind::Member)).map(Node::text)).collect()
}

/// The function or class behind a view and the decorators that are called on it, with a viewset's actions.
pub(super) fn view_in<'w>(
    link: &Link<'w>,
    written: Node<'w>,
    depth: usize,
) -> Option<(Node<'w>, Vec<(String, String)>)> {
    let view = link.value_of(written);
    match view.kind() {
        Kind::Function => Some((view, Vec::new())),
        Kind::Call if view.name() == Some("as_view") => {
            let entries = argument(view, 0, "actions").into_iter().flat_map(|it| link.value_of(it).children());
            let action =
                |entry: Node<'w>| Some((entry.name()?.to_owned(), entry.child(Role::Value)?.string()?.to_owned()));
            Some((link.follow(view.receiver()?).class()?, entries.filter_map(action).collect()))
        }
        Kind::Call if let Some(class) = link.follow(view.child(Role::Callee)?).class() => Some((class, Vec::new())),
        Kind::Call if depth < DEEPEST_INCLUDE && external_path(link, view).as_deref() != Some("functools.partial") => {
            view_in(link, view.argument(0)?, depth + 1)
        }
        _ => None,
    }
}

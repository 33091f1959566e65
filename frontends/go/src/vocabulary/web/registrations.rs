//! The calls that give a path a handler.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::http::path_variable;
use testaudit_syntax::texts::constant_text;

use super::{
    METHODS, ROUTERS, STANDARD, is_handler, is_in_a_router_library, method_registered_by, router_library, split_pattern,
};
use crate::vocabulary::makers::{Calls, Pass, elements_of, function_named, maker_of, parameter_of, result_of};
use crate::{packages, typing};

/// The functions that take a method, a path and handlers.
const METHOD_FIRST: &[&str] = &["Add", "Handle", "Handler", "HandlerFunc", "Match", "Method", "MethodFunc"];

/// The methods by which gorilla/mux builds one route, in any order.
#[rustfmt::skip]
const BUILDERS: &[&str] = &[
    "Handle", "HandleFunc", "Handler", "HandlerFunc", "Headers", "HeadersRegexp", "Host", "MatcherFunc", "Methods", "Name",
    "NewRoute", "Path", "PathPrefix", "Queries", "Schemes", "Subrouter",
];

/// Wrappers followed from one route to its handler, and groups followed from a router to its library.
const MAX_STEPS: usize = 12;

pub(super) struct Registration<'w> {
    /// The expression of the router.
    pub receiver: Node<'w>,
    /// In capitals. An empty one stands for any.
    pub methods: Vec<String>,
    pub pattern: String,
    /// It also serves every path below its own.
    pub is_subtree: bool,
    /// The handler, and the middleware that has the form of one. It is empty if the handler was not found.
    pub handlers: Vec<Node<'w>>,
    /// The function that is given the handler behind an interface.
    pub injected_into: Option<Node<'w>>,
}

impl<'w> Registration<'w> {
    fn new(receiver: Node<'w>, methods: Vec<String>, pattern: String) -> Self {
        Registration { receiver, methods, pattern, is_subtree: false, handlers: Vec::new(), injected_into: None }
    }
}

/// What a call registers: one route, or one for each row of the table that it loops over.
pub(super) fn of<'w>(link: &Link<'w>, calls: &Calls<'w>, call: Node<'w>) -> Vec<Registration<'w>> {
    let may_register =
        |name: &str| name == "HandleFunc" || METHOD_FIRST.contains(&name) || method_registered_by(name).is_some();
    if !call.name().is_some_and(may_register) {
        return Vec::new();
    }
    Pass::around(link, call).iter().filter_map(|pass| in_pass(link, calls, call, pass)).collect()
}

fn in_pass<'w>(link: &Link<'w>, calls: &Calls<'w>, call: Node<'w>, pass: &Pass<'w>) -> Option<Registration<'w>> {
    let (name, count) = (call.name()?, call.positional().count());
    let text = |position| constant_text(link, pass.cell(link, call.argument(position)?));
    let plain = |methods, pattern| Some(Registration::new(call.receiver()?, methods, pattern));
    let (route, first_handler) = match (name, method_registered_by(name)) {
        (_, Some(method)) if count > 1 => (plain(vec![method.to_owned()], text(0)?)?, 1),
        _ if count > 2 && METHOD_FIRST.contains(&name) => {
            (plain(methods_in(link, call.argument(0)?, pass)?, text(1)?)?, 2)
        }
        ("Handle" | "HandleFunc" | "Handler" | "HandlerFunc", _) => (built(link, call, pass)?, count.checked_sub(1)?),
        _ => return None,
    };
    let given: Vec<_> = call.positional().skip(first_handler).map(|given| pass.cell(link, given)).collect();
    let mut handlers: Vec<_> = given.iter().filter_map(|given| handler(link, *given, MAX_STEPS)).collect();
    let injected = given.last()?.subtree().find_map(|member| injected(link, calls, member));
    handlers.extend(injected.map(|(method, _)| method));
    let is_route = match library_of(link, route.receiver) {
        // The package's other functions send requests, or convert handlers.
        Some(STANDARD) if !matches!(name, "Handle" | "HandleFunc") => false,
        // A router that is handed a part of the paths has routes of its own.
        Some(_) => !given.iter().any(|given| library_of(link, *given).is_some()),
        None if route.pattern.is_empty() && route.is_subtree => false,
        None => handlers.iter().any(|handler| is_handler(link, *handler)),
    };
    is_route.then_some(Registration { handlers, injected_into: injected.map(|(_, function)| function), ..route })
}

/// For a method of an interface that a function is given, the one handler that its callers mean, and that function.
fn injected<'w>(link: &Link<'w>, calls: &Calls<'w>, member: Node<'w>) -> Option<(Node<'w>, Node<'w>)> {
    let parameter = parameter_of(member.child(Role::Object)?)?;
    function_named(link, member).filter(|method| method.child(Role::Body).is_none() && is_handler(link, *method))?;
    let method_of = |(_, given)| link.class_member(typing::type_of(link, given).class()?, member.text());
    let methods: Vec<_> = calls.giving(link, parameter).into_iter().map(method_of).collect::<Option<_>>()?;
    let only =
        methods.first().filter(|first| first.child(Role::Body).is_some() && methods.iter().all(|it| it == *first))?;
    Some((*only, parameter.parent()?))
}

/// The methods that an argument names, alone or in a slice.
fn methods_in<'w>(link: &Link<'w>, argument: Node<'w>, pass: &Pass<'w>) -> Option<Vec<String>> {
    let written =
        pass.cell(link, argument.child(Role::Value).filter(|_| argument.is(Kind::Spread)).unwrap_or(argument));
    let written = written.argument(0).filter(|_| written.name() == Some("ToUpper")).unwrap_or(written);
    let listed = Some(elements_of(link, written)).filter(|listed| !listed.is_empty()).unwrap_or_else(|| vec![written]);
    let method = |name: Node<'w>| Some(constant_text(link, name)?.to_uppercase()).filter(|it| METHODS.contains(&&**it));
    listed.into_iter().map(method).collect()
}

/// A route of net/http or chi, or one that gorilla/mux builds by a chain of calls.
fn built<'w>(link: &Link<'w>, call: Node<'w>, pass: &Pass<'w>) -> Option<Registration<'w>> {
    let chain = Chain::around(call)?;
    let pattern = chain.path(link, pass)?;
    let (method, path) = split_pattern(&pattern).or(pattern.is_empty().then_some(("", "")))?;
    let subrouter = |chain: &Chain<'w>| Chain::ending_in(maker_of(link, chain.receiver));
    let mut chains = std::iter::successors(Some(chain.clone()), subrouter).take(MAX_STEPS);
    let methods = chains.find_map(|chain| chain.methods(link, pass)).unwrap_or_else(|| vec![method.to_owned()]);
    let uses_others = || packages::imports(call.module()).any(|import| is_of_another_router(import.text()));
    let is_standard = library_of(link, chain.receiver).map_or_else(|| !uses_others(), |library| library == STANDARD);
    let has_path = chain.steps.iter().any(|step| matches!(step.name(), Some("Path" | "Handle" | "HandleFunc")));
    let is_subtree = !has_path || is_standard && path.ends_with('/');
    Some(Registration { is_subtree, ..Registration::new(chain.receiver, methods, path.to_owned()) })
}

/// The keys in gorilla/mux's `Queries("page", "{number}")`, each with the variable under which a handler finds its value.
pub(super) fn query_variables(call: Node<'_>) -> Vec<(&str, &str)> {
    let steps = Chain::around(call).map(|chain| chain.steps).unwrap_or_default();
    let given: Vec<_> = steps.iter().filter(|it| it.name() == Some("Queries")).flat_map(|it| it.positional()).collect();
    given.chunks(2).filter_map(|pair| Some((pair[0].string()?, path_variable(pair.get(1)?.string()?)?.name))).collect()
}

fn is_of_another_router(import: &str) -> bool {
    ROUTERS.iter().any(|(library, _)| *library != STANDARD && import.starts_with(library))
}

fn is_builder(call: &Node<'_>) -> bool {
    call.is(Kind::Call) && call.name().is_some_and(|name| BUILDERS.contains(&name))
}

/// The calls that build one route or subrouter of gorilla/mux.
#[derive(Clone)]
pub(super) struct Chain<'w> {
    /// The router that it starts from.
    pub receiver: Node<'w>,
    /// First to last.
    steps: Vec<Node<'w>>,
}

impl<'w> Chain<'w> {
    fn around(call: Node<'w>) -> Option<Chain<'w>> {
        let next = |step: &Node<'w>| step.parent().filter(|_| step.role() == Role::Object)?.parent().filter(is_builder);
        Chain::ending_in(std::iter::successors(Some(call), next).last()?)
    }

    pub fn ending_in(last: Node<'w>) -> Option<Chain<'w>> {
        let earlier = |step: &Node<'w>| step.receiver().filter(|it| is_builder(it) && it.name() != Some("Subrouter"));
        let mut steps: Vec<_> = std::iter::successors(Some(last).filter(is_builder), earlier).collect();
        steps.reverse();
        Some(Chain { receiver: steps.first()?.receiver()?, steps })
    }

    pub fn path(&self, link: &Link<'w>, pass: &Pass<'w>) -> Option<String> {
        let adds_path = |step: &&Node<'w>| matches!(step.name(), Some("Path" | "PathPrefix" | "Handle" | "HandleFunc"));
        self.steps
            .iter()
            .filter(adds_path)
            .map(|step| constant_text(link, pass.cell(link, step.argument(0)?)))
            .collect()
    }

    fn methods(&self, link: &Link<'w>, pass: &Pass<'w>) -> Option<Vec<String>> {
        let step = self.steps.iter().find(|step| step.name() == Some("Methods"))?;
        let methods = step.positional().map(|given| methods_in(link, given, pass)).collect::<Option<Vec<_>>>()?;
        Some(methods.concat())
    }
}

/// The library of a router, by its type or by the call that made it or its parent.
pub(super) fn library_of<'w>(link: &Link<'w>, router: Node<'w>) -> Option<&'static str> {
    if link.resolve(router).is_external(STANDARD) {
        return Some(STANDARD);
    }
    let of_one = |value: Node<'w>| {
        let maker = maker_of(link, value);
        let definitions = [typing::type_of(link, value), link.follow(maker.child(Role::Callee).unwrap_or(maker))];
        definitions.iter().find_map(|definition| router_library(definition.external_path()?))
    };
    let parent = |value: &Node<'w>| {
        let maker = maker_of(link, *value);
        maker
            .receiver()
            .filter(|_| is_builder(&maker) || matches!(maker.name(), Some("Group" | "Route" | "Use" | "With")))
    };
    std::iter::successors(Some(router), parent).take(MAX_STEPS).find_map(of_one)
}

/// The function that serves a request, through conversions, middleware and factories.
fn handler<'w>(link: &Link<'w>, expression: Node<'w>, depth: usize) -> Option<Node<'w>> {
    let depth = depth.checked_sub(1)?;
    let serves = |function: &Node<'w>| {
        function.all(Role::Type).all(|result| result.text() == "error") && function.child(Role::Body).is_some()
    };
    let method = || link.class_member(typing::type_of(link, expression).class()?, "ServeHTTP").filter(serves);
    if let Some(function) = function_named(link, expression).filter(serves) {
        return Some(function);
    }
    if !expression.is(Kind::Call) {
        let value = || link.resolve(expression).node().and_then(Node::initializer);
        let maker = || Some(maker_of(link, expression)).filter(|maker| *maker != expression);
        return method().or_else(|| handler(link, value().or_else(maker)?, depth));
    }
    let wrapped = expression.positional().filter_map(|inner| handler(link, inner, depth)).last();
    let returned = || handler(link, result_of(function_named(link, expression.child(Role::Callee)?)?)?, depth.min(3));
    wrapped.filter(|inner| takes_a_request(link, *inner)).or_else(method).or_else(returned).or(wrapped)
}

/// A factory may also be given functions that it only uses, such as a clock.
fn takes_a_request<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let mut types = function.all(Role::Parameter).filter_map(|it| super::library_type(link, it.child(Role::Type)));
    types.any(|path| is_in_a_router_library(&path))
}

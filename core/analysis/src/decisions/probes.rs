//! Probes the tests of one file, and keeps what they met as facts.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Role};

use super::checks::Tolerance;
use super::expectations::{Expectations, KnownHandlers};
use super::{Destination, Mark, Probes, Requests, Tolerated, handlers, leads, rejections};
use crate::calls::{self, tools};
use crate::evaluate::{Callee, Discounts, Endpoint, EndpointKind, Event, Machine, Nearness, Probed, Trace};
use crate::language::{self, Dispatch};
use crate::targets::Target;

pub(crate) struct Prober<'l, 'w> {
    link: &'l Link<'w>,
    machine: Machine<'l, 'w>,
    probes: Probes,
    /// The position of the running test, and whether it is marked as an integration test.
    run: (u32, bool),
    tolerances: FxHashMap<Tolerance, u32>,
    handlers: KnownHandlers<'w>,
    seen: FxHashSet<(Mark, bool)>,
    nearest: FxHashMap<(Target, bool), Nearness>,
    /// The test code that was searched by the call graph, each with a tolerance.
    searched: FxHashSet<(Node<'w>, u32, bool)>,
    test_classes: FxHashSet<Node<'w>>,
    /// The code that shared set-up gave to a library, which any test may then have called, with the first such test.
    lent_to_all: Vec<(Node<'w>, (u32, bool))>,
}

/// What one test allows, as positions among the tolerances.
#[derive(Clone, Copy)]
struct Allowed {
    anywhere: u32,
    behind_libraries: u32,
}

impl<'l, 'w> Prober<'l, 'w> {
    pub fn new(link: &'l Link<'w>, runs: &[TestRun<'w>], project: Arc<String>, discounts: Rc<Discounts>) -> Self {
        let mut machine = Machine::new(link);
        machine.discounts = discounts;
        machine.prepare(runs, project);
        let (probes, run, tolerances, handlers, seen, nearest, searched) = Default::default();
        let test_classes = runs.iter().filter_map(|run| run.class).collect();
        Prober {
            link,
            machine,
            test_classes,
            lent_to_all: Vec::new(),
            probes,
            run,
            tolerances,
            handlers,
            seen,
            nearest,
            searched,
        }
    }

    pub fn finish(mut self) -> Probes {
        for (code, run) in std::mem::take(&mut self.lent_to_all) {
            let tolerance = self.position_of(&self.probes.behind_libraries[usize::from(run.1)].clone());
            self.run = run;
            self.lead(Destination::Lent(code), tolerance);
        }
        self.probes
    }

    /// It takes the calls out of the trace that stand after the one which raises.
    pub fn probe(&mut self, position: usize, run: &'l TestRun<'w>, trace: &mut Trace<'w>) {
        self.run = (position as u32, run.is_marked_as_integration());
        let probed = self.machine.probe_test(run, trace, rejections::rejects);
        trace.drop_calls_after_the_raise(&probed);
        trace.mark_stubbed_calls(&probed);
        let trace = &*trace;
        let mut expectations = Expectations::new(self.link, trace, &probed);
        let (anywhere, behind_libraries) = (expectations.anywhere(), expectations.behind_libraries.clone());
        let allowed =
            Allowed { anywhere: self.position_of(&anywhere), behind_libraries: self.position_of(&behind_libraries) };
        self.probes.behind_libraries[usize::from(self.run.1)].extend(behind_libraries);
        let mut events: Vec<_> = probed.events.iter().copied().collect();
        events.sort_unstable_by_key(Event::order);
        events.into_iter().for_each(|event| self.add_event(event, &mut expectations, allowed));
        self.lent_to_all.extend(
            probed.lent_to_all.iter().filter(|code| !tools::is_tool(self.link, **code)).map(|code| (*code, self.run)),
        );
        self.add_comparisons(&probed);
        self.add_requests(run, trace, &probed, &expectations);
        for code in run.code().filter(|code| !code.is(Kind::Class)) {
            let tools = tools::taken_by(self.link, code).into_iter().map(Destination::Runs);
            tools.chain(leads::of_class_blocks(code)).for_each(|to| self.lead(to, allowed.behind_libraries));
        }
        let nothing = self.position_of(&Tolerance::new());
        for code in run.code() {
            self.lead(Destination::Runs(code.module().root()), nothing);
        }
        self.probes.cut_short.extend((probed.met_a_limit || trace.limit_met.is_some()).then_some(self.run.0));
        if probed.is_lost {
            run.code().filter(|code| !code.is(Kind::Class)).for_each(|code| self.search(code, allowed.anywhere));
            // The trace also knows the callees that the test takes from a table or a variable.
            for call in &trace.calls {
                if let Callee::Definition(callee) | Callee::Possibly(callee) = call.callee {
                    self.enter(callee, allowed.anywhere);
                }
            }
        }
    }

    fn add_event(&mut self, event: Event<'w>, expectations: &mut Expectations<'_, 'w>, allowed: Allowed) {
        let mut tolerance = |this: &mut Self, caller| {
            let tolerance = expectations.of_caller(caller, &mut this.handlers);
            this.position_of(&tolerance)
        };
        let mark = match event {
            Event::Runs(function) => Mark::Runs(self.probes.targets.of(function)),
            Event::Rejects { site, is_sure, caller } => Mark::Rejects {
                site: self.probes.targets.of(site),
                tolerance: (!is_sure).then(|| tolerance(self, caller)),
            },
            Event::Takes { site, holds } => Mark::Takes { site: self.probes.targets.of(site), holds },
            Event::Enters { function, caller } => {
                // A helper of the test that was not followed may hold the check that expects a failure.
                if function.is(Kind::Function) && self.link.is_test_code(function) {
                    self.enter(function, allowed.anywhere);
                }
                let tolerance = tolerance(self, caller);
                return self.enter(function, tolerance);
            }
            Event::CallsUnknown { site, caller } => {
                let tolerance = tolerance(self, caller);
                return self.add_unknown_call(site, tolerance);
            }
            Event::Escapes(function) | Event::Lends { function, .. }
                if tools::is_tool(self.link, function) || leads::stays_local(function) =>
            {
                return;
            }
            Event::Escapes(code) if code.is(Kind::Class) || self.link.is_test_code(code) => {
                return self.lead(Destination::Lent(code), allowed.behind_libraries);
            }
            Event::Escapes(function) => {
                let tolerance = self.position_of(&[Tolerated::default()].into());
                return self.lead(Destination::Escapes(function), tolerance);
            }
            // A handler that a test gives to a router of its own runs for requests that no route is known to take.
            Event::Lends { function, is_by_the_test: true } => {
                return self.lead(Destination::Runs(function), allowed.behind_libraries);
            }
            Event::Lends { function, .. } => return self.lead(Destination::Lent(function), allowed.behind_libraries),
            Event::Builds(class) => {
                let methods = self.syntax_methods(class).into_iter();
                return methods.for_each(|method| self.lead(Destination::Runs(method), allowed.anywhere));
            }
        };
        self.mark(mark);
    }

    /// Code that is no function has no unit of its own.
    fn enter(&mut self, code: Node<'w>, tolerance: u32) {
        if matches!(code.kind(), Kind::Function | Kind::Module) {
            self.lead(Destination::Runs(code), tolerance)
        } else {
            self.search(code, tolerance)
        }
    }

    fn syntax_methods(&self, class: Node<'w>) -> Vec<Node<'w>> {
        let language = language::of(self.link);
        let is_followed =
            |name| language.operator_method("()") == Some(name) || language.words().after_construction == Some(name);
        let Dispatch { syntax_methods, fallback_methods, .. } = language.dispatch_rules();
        let is_listed = |name| Dispatch::lists(syntax_methods, name) || Dispatch::lists(fallback_methods, name);
        let is_unseen = |method: &Node<'w>| {
            method.name().is_none_or(|name| name.is_empty() || is_listed(name) && !is_followed(name))
        };
        calls::methods_of(self.link, class).into_iter().filter(is_unseen).collect()
    }

    fn add_unknown_call(&mut self, site: Node<'w>, tolerance: u32) {
        match site.enclosing(Kind::Function).filter(|_| !self.link.is_test_code(site)) {
            Some(function) => {
                let unit = self.probes.targets.of(function);
                self.mark(Mark::Calls { unit, site: site.key(), tolerance });
            }
            None if self.searched.insert((site, tolerance, self.run.1)) => {
                let is_own = |own: Node<'w>| own == site || own.parent() == Some(site) && own.role() == Role::Callee;
                let own = leads::of_code(self.link, site).into_iter().filter(|(own, _)| is_own(*own));
                own.for_each(|(_, to)| self.lead(to, tolerance));
            }
            None => {}
        }
    }

    fn add_comparisons(&mut self, probed: &Probed<'w>) {
        let mut comparisons: Vec<_> = probed.comparisons.iter().collect();
        comparisons.sort_by_key(|(site, _)| (site.path(), site.key()));
        for (site, nearness) in comparisons {
            let site = self.probes.targets.of(*site);
            let known = self.nearest.entry((site, self.run.1)).or_default();
            let before = *known;
            known.add(*nearness);
            self.probes.comparisons.extend((*known != before).then_some((site, *nearness, self.run.0)));
        }
    }

    fn add_requests(
        &mut self,
        run: &TestRun<'w>,
        trace: &Trace<'w>,
        probed: &Probed<'w>,
        expectations: &Expectations<'_, 'w>,
    ) {
        let mut is_any_matched = false;
        for (position, call) in trace.calls.iter().enumerate() {
            if call.as_request.is_some() {
                self.probes.requests = self.probes.requests.max(Requests::InProcess);
            }
            let endpoint = match call.callee {
                Callee::Endpoint(endpoint) => Some(endpoint),
                Callee::AnyEndpoint(_) => None,
                _ => continue,
            };
            let allowed = expectations.of_request(position);
            let (tolerance, endpoints) = (self.position_of(&allowed), self.routes());
            let Some(endpoint) = endpoint else {
                self.mark(Mark::Requests { segment: None, tolerance });
                continue;
            };
            // A schema that a variable holds is called in place, so nothing is requested.
            if endpoints[endpoint].nodes.is_empty()
                && self.link.node(endpoints[endpoint].declaration).is_some_and(|it| it.is(Kind::Name))
            {
                continue;
            }
            let is_followed = |function: Node<'w>| {
                !probed.is_lost
                    && probed.served.contains(&(position, function))
                    && call.site.is_some_and(|it| expectations.agrees_on(it))
            };
            let code = self.code_of(&endpoints[endpoint]).into_iter().filter(|code| !is_followed(*code));
            code.collect::<Vec<_>>().into_iter().for_each(|code| self.lead(Destination::Runs(code), tolerance));
            is_any_matched = true;
            if !matches!(endpoints[endpoint].kind, EndpointKind::Command { .. }) {
                let extent = if call.is_remote { Requests::Remote } else { Requests::InProcess };
                self.probes.requests = self.probes.requests.max(extent);
            }
        }
        // A client that is not understood still needs a path.
        let paths =
            run.code().filter(|code| !code.is(Kind::Class)).flat_map(Node::subtree).filter(|it| it.is(Kind::Text));
        let paths = paths.filter(|text| !is_any_matched && is_path(*text)).map(Node::text);
        let segments: BTreeSet<_> = paths.flat_map(|path| path.split(['/', '?'])).collect();
        for segment in segments {
            let tolerance = self.position_of(&expectations.behind_libraries);
            self.mark(Mark::Requests { segment: Some(segment.to_owned()), tolerance });
        }
    }

    /// The project's endpoints. Their routes are kept in the facts.
    fn routes(&mut self) -> Arc<Vec<Endpoint>> {
        let endpoints = self.machine.endpoints();
        if !self.probes.routes.is_empty() {
            return endpoints;
        }
        for endpoint in endpoints.iter() {
            let is_fixed = |part: &&str| !part.is_empty() && (self.machine.words.path_variable)(part).is_none();
            let segment = match &endpoint.kind {
                EndpointKind::Route { path, .. } => Some(
                    path.rsplit('/')
                        .find(is_fixed)
                        .filter(|it| !it.contains(crate::evaluate::HOLE))
                        .unwrap_or_default(),
                ),
                EndpointKind::Command { .. } | EndpointKind::Procedure { .. } => None,
            };
            // Those before the last are middleware, which other code may use too.
            let handler = self.code_of(endpoint).into_iter().rfind(|code| code.is(Kind::Function));
            // The probe itself runs each tool that a call may ask for.
            if let Some(handler) = handler.filter(|handler| !tools::is_tool(self.link, *handler)) {
                self.probes.routes.push((self.probes.targets.of(handler), segment.map(str::to_owned)));
            }
        }
        endpoints
    }

    /// The functions and classes that serve an endpoint.
    fn code_of(&self, endpoint: &Endpoint) -> Vec<Node<'w>> {
        let is_code = |node: Node<'w>| matches!(node.kind(), Kind::Function | Kind::Class);
        let written = endpoint.nodes.iter().filter_map(|id| self.link.node(*id)).flat_map(|node| node.pruned(is_code));
        let named = written.filter(|part| part.role() != Role::Callee).map(|part| self.link.value_of(part));
        named.filter(|it| is_code(*it)).chain(self.machine.handler_of(endpoint)).collect()
    }

    fn lead(&mut self, to: Destination<Node<'w>>, tolerance: u32) {
        match to.code() {
            Some(code) if self.link.is_test_code(code) => self.search(code, tolerance),
            _ => {
                let to = to.map(|code| self.probes.targets.of(code));
                self.mark(Mark::Leads { to, tolerance });
            }
        }
    }

    /// Follows code that no unit holds, by the call graph.
    fn search(&mut self, code: Node<'w>, tolerance: u32) {
        if !self.searched.insert((code, tolerance, self.run.1)) {
            return;
        }
        if code.is(Kind::Module) {
            return leads::imported(self.link, code)
                .into_iter()
                .for_each(|it| self.lead(Destination::Runs(it), tolerance));
        }
        // What the runner calls of a class of tests is probed.
        if self.test_classes.contains(&code) {
            return;
        }
        if code.is(Kind::Class) {
            // Code out of sight may call any method of a test's own class, and the implicit ones that it inherits.
            let own = calls::methods_of(self.link, code).into_iter().filter(|method| self.link.is_test_code(*method));
            let own: Vec<_> = own.map(|method| (code, Destination::Runs(method))).collect();
            return own
                .into_iter()
                .chain(leads::of_class(self.link, code))
                .for_each(|(_, to)| self.lead(to, tolerance));
        }
        for (site, to) in leads::of_code(self.link, code) {
            let (is_written_here, tolerance) = (to.code() == Some(site), self.below_handlers(site, tolerance));
            self.lead(if is_written_here { Destination::Runs(site) } else { to }, tolerance);
        }
        // The calls of a local function have no lead of their own where its variable is declared outside.
        let variables = code
            .subtree()
            .filter_map(|name| name.binding())
            .filter(|it| !code.contains(*it) && self.link.is_test_code(*it));
        let values: Vec<_> = variables.flat_map(Node::writes).filter_map(Node::initializer).collect();
        values.into_iter().filter(|it| !it.kind().is_literal()).for_each(|value| self.search(value, tolerance));
    }

    /// What is allowed at a site of test code, where `above` is allowed of its function.
    fn below_handlers(&mut self, site: Node<'w>, above: u32) -> u32 {
        let handlers = self.handlers.entry(site).or_insert_with(|| handlers::around(self.link, site));
        if handlers.is_empty() {
            return above;
        }
        let mut tolerance: Tolerance = self.probes.tolerances[above as usize].iter().cloned().collect();
        handlers.iter().for_each(|handler| tolerance.extend(handler.adds_to_any(tolerance.iter())));
        self.position_of(&tolerance)
    }

    fn mark(&mut self, mark: Mark) {
        if self.seen.insert((mark.clone(), self.run.1)) {
            self.probes.marks.push((mark, self.run.0));
        }
    }

    fn position_of(&mut self, tolerance: &Tolerance) -> u32 {
        if let Some(known) = self.tolerances.get(tolerance) {
            return *known;
        }
        self.probes.tolerances.push(tolerance.iter().cloned().collect());
        *self.tolerances.entry(tolerance.clone()).or_insert(self.probes.tolerances.len() as u32 - 1)
    }
}

/// Whether a text may be the path of a request, or a part of one.
fn is_path(text: Node<'_>) -> bool {
    // A key, as in `description.paths["/items"]`, requests nothing.
    if text.parent().is_some_and(|user| user.is(Kind::Index)) {
        return false;
    }
    let is_given = text.ancestors().take(2).any(|outer| outer.is(Kind::Call))
        || text.parent().is_some_and(|it| it.is(Kind::Template) || it.is(Kind::Operator));
    is_given && (text.text().starts_with('/') || text.text().starts_with("http")) && !text.text().contains(' ')
}

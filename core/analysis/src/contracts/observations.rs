//! What the tests of one file pass to production code, and what they assert of it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Diagnostic, Kind, Node, Role};

use super::checks::CheckRecorder;
use super::{Called, FunctionFacts, LiveChecks, Targets, summarise_endpoint};
use crate::credentials::{self, Literals};
use crate::decisions::{Prober, Probes};
use crate::evaluate::{Callee, Machine, Observed, Passed, Polarity, Trace};
use crate::liveness::{Fault, Liveness};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observations {
    pub targets: Targets,
    /// Each distinct argument once.
    pub values: Vec<Observed>,
    /// The routes and commands that these tests reach.
    pub endpoints: Vec<FunctionFacts>,
    pub calls: Vec<ObservedCall>,
    pub probes: Probes,
    pub checks: LiveChecks,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObservedCall {
    pub callee: Called,
    /// Positions in [`Observations::values`], one for each parameter.
    pub arguments: Vec<u32>,
    pub run: u32,
    /// The line and class of each assertion on it.
    pub checks: Vec<(u32, Polarity)>,
    /// It stands in a block that must raise, before the block's last call.
    pub may_have_raised: bool,
    /// A limit cut its test short, so neither its values nor what is asserted of it are known.
    pub is_cut_short: bool,
    /// It calls an endpoint's handler itself, so no framework checks the declared constraints.
    pub skips_validation: bool,
    /// The name of the one input that it is evidence for, if it is none for the others.
    pub only_input: Option<String>,
}

pub(crate) fn observe<'w>(
    link: &Link<'w>,
    runs: &[TestRun<'w>],
    liveness: &Liveness,
    diagnostics: &mut Vec<Diagnostic>,
) -> Observations {
    let Some(first) = runs.first() else { return Observations::default() };
    let mut machine = Machine::new(link);
    machine.discounts = Rc::clone(&liveness.discounts);
    let mut recorder = Recorder::default();
    let mut live = machine.prepare(runs, link.project_of(first.declaration.path()));
    let mut prober = Prober::new(link, runs, link.project_of(first.declaration.path()), Rc::clone(&liveness.discounts));
    // A hollow test earns production code nothing, even where its own app has the paths of the real one.
    let is_hollow = |position: usize| matches!(liveness.faults[position], Some(Fault::Hollow(_)));
    live.retain(|&position| !is_hollow(position));
    let mut checks = CheckRecorder::new(&machine, runs, is_hollow);
    for &position in &live {
        let run = &runs[position];
        let mut trace = machine.run_test(position, run);
        prober.probe(position, run, &mut trace);

        if let Some(limit) = trace.limit_met {
            let message = format!("`{}` is not fully evaluated: {limit}", run.title);
            diagnostics.push(Diagnostic::incomplete(
                run.declaration.path(),
                Some(run.declaration.line()),
                "limit",
                message,
            ));
        }
        recorder.is_cut_short = trace.limit_met.is_some() || link.went_too_deep();
        if recorder.is_cut_short {
            run.code().for_each(|code| recorder.add_possible_calls(link, code, position));
        }
        checks.add(&machine, position, &trace);
        recorder.add(&mut machine, &trace, run.is_marked_as_integration());
    }
    recorder.observations.probes = prober.finish();
    recorder.observations.checks = checks.finish(&machine);
    recorder.is_cut_short = false;
    if let Some(&position) = live.first() {
        for code in left_to_others(&machine, first.declaration.module().root(), runs) {
            recorder.add_possible_calls(link, code, position);
        }
    }
    // Only here is it still known what the tests call each value.
    let named = Literals::of_tests(link, first.declaration.module().root(), runs);
    recorder.observations.values.iter_mut().for_each(|value| credentials::observed::label(value, &named));
    recorder.observations
}

/// Test code that was not run here, though a framework or the code under test may run it: a function
/// that a test made, and the members of a class that extends another and holds no test.
fn left_to_others<'w>(machine: &Machine<'_, 'w>, root: Node<'w>, runs: &[TestRun<'w>]) -> Vec<Node<'w>> {
    let tests: FxHashSet<_> =
        runs.iter().flat_map(|run| [run.function, run.class, run.declaration.owner()]).flatten().collect();
    let has_run = |function: Node<'w>| machine.entered.contains(&function.id());
    let is_left = |node: &Node<'w>| match node.owner().filter(|_| node.role() == Role::Member) {
        Some(class) => {
            !tests.contains(&class)
                && class.child(Role::Base).is_some()
                && class.enclosing(Kind::Function).is_none_or(has_run)
                && !node.is(Kind::Class)
        }
        None => {
            node.is(Kind::Function)
                && !is_unused(*node)
                && !machine.discounts.idle.contains(&node.id())
                && !tests.contains(node)
                && node.enclosing(Kind::Function).is_some_and(has_run)
        }
    };
    root.subtree().filter(|node| is_left(node) && !has_run(*node) && machine.link().is_test_code(*node)).collect()
}

/// A definition that nothing names or decorates, such as one that only checks types.
fn is_unused(function: Node<'_>) -> bool {
    let is_named_once = function.child(Role::Name).is_some_and(|name| name.occurrences().all(|other| other == name));
    function.role() == Role::Statement && function.child(Role::Annotation).is_none() && is_named_once
}

#[derive(Default)]
struct Recorder {
    observations: Observations,
    values: FxHashMap<Observed, u32>,
    endpoints: FxHashMap<usize, u32>,
    seen: FxHashSet<ObservedCall>,
    /// Whether a limit cut the current test short.
    is_cut_short: bool,
}

impl Recorder {
    fn add<'w>(&mut self, machine: &mut Machine<'_, 'w>, trace: &Trace<'w>, is_marked_as_integration: bool) {
        let mut checks = vec![Vec::new(); trace.calls.len()];
        let mut may_have_raised = vec![false; trace.calls.len()];
        for assertion in &trace.assertions {
            let polarity = if self.is_cut_short { Polarity::Unclear } else { assertion.polarity };
            assertion
                .calls
                .iter()
                .for_each(|&call| checks[call].push((assertion.node.line(), polarity, assertion.run)));
            if assertion.polarity != Polarity::Positive {
                may_have_raised[assertion.earlier.clone()].fill(true);
            }
        }
        for ((call, mut checks), may_have_raised) in trace.calls.iter().zip(checks).zip(may_have_raised) {
            if call.never_runs || call.is_swallowed {
                continue;
            }
            checks.sort_unstable_by_key(|&(line, polarity, run)| (run, line, polarity));
            checks.dedup();
            let (callee, arguments) = match &call.as_request {
                Some((endpoint, values)) => (&Callee::Endpoint(*endpoint), std::slice::from_ref(values)),
                None => (&call.callee, &call.arguments[..]),
            };
            let observed = ObservedCall {
                callee: self.callee(machine, callee, arguments.len()),
                arguments: arguments.iter().map(|argument| self.value(argument)).collect(),
                skips_validation: call.skips_validation,
                only_input: call.only_input.clone(),
                run: call.run as u32,
                checks: Vec::new(),
                may_have_raised,
                is_cut_short: self.is_cut_short,
            };
            // Set-up repeats for each test; once is enough where nothing checks it.
            if checks.is_empty()
                && self
                    .seen
                    .insert(ObservedCall { run: u32::MAX - u32::from(is_marked_as_integration), ..observed.clone() })
            {
                self.observations.calls.push(observed.clone());
            }
            for of_one_run in checks.chunk_by(|first, second| first.2 == second.2) {
                let checks = of_one_run.iter().map(|&(line, polarity, _)| (line, polarity)).collect();
                self.push(ObservedCall { run: of_one_run[0].2 as u32, checks, ..observed.clone() });
            }
        }
    }

    fn push(&mut self, call: ObservedCall) {
        if self.seen.insert(call.clone()) {
            self.observations.calls.push(call);
        }
    }

    fn callee<'w>(&mut self, machine: &mut Machine<'_, 'w>, callee: &Callee<'w>, arguments: usize) -> Called {
        let Callee::Endpoint(position) = *callee else { return self.observations.targets.called(callee, arguments) };
        let Observations { targets, endpoints, .. } = &mut self.observations;
        let known = self.endpoints.entry(position).or_insert_with(|| {
            endpoints.push(summarise_endpoint(machine, position, targets));
            endpoints.len() as u32 - 1
        });
        Called::Endpoint(*known)
    }

    fn value(&mut self, passed: &Passed) -> u32 {
        let value = match passed {
            Passed::Value(value) | Passed::Default(value) if !self.is_cut_short => value,
            _ => &Observed::Unknown,
        };
        if let Some(&known) = self.values.get(value) {
            return known;
        }
        self.observations.values.push(value.clone());
        self.values.insert(value.clone(), self.observations.values.len() as u32 - 1);
        self.observations.values.len() as u32 - 1
    }

    /// Code that was not followed to its end may have called anything that it or its helpers name, with any values.
    fn add_possible_calls<'w>(&mut self, link: &Link<'w>, code: Node<'w>, position: usize) {
        let (mut pending, mut seen) = (vec![code], FxHashSet::default());
        while let Some(code) = pending.pop() {
            for call in code.subtree().filter(|node| node.child(Role::Callee).is_some()) {
                let named = call
                    .child(Role::Callee)
                    .and_then(|callee| link.follow(callee).node())
                    .filter(|named| matches!(named.kind(), Kind::Function | Kind::Class));
                let callee = match (named, call.name()) {
                    (Some(helper), _) if link.is_test_code(helper) => {
                        pending.extend(seen.insert(helper).then_some(helper));
                        continue;
                    }
                    (Some(class), _) if class.is(Kind::Class) && self.is_cut_short => Callee::AnyIn(class),
                    (Some(function), _) if function.is(Kind::Function) => Callee::Possibly(function),
                    (_, Some(name)) => Callee::Named(name.to_owned()),
                    _ => continue,
                };
                let callee = self.observations.targets.called(&callee, call.all(Role::Argument).count());
                self.push(ObservedCall {
                    callee,
                    arguments: Vec::new(),
                    run: position as u32,
                    checks: Vec::new(),
                    may_have_raised: true,
                    skips_validation: false,
                    only_input: None,
                    is_cut_short: self.is_cut_short,
                });
            }
        }
    }
}

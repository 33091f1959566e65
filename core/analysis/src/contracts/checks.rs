//! The live checks of a file's tests, by which one version of a suite is compared with another.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node, Role};

use crate::evaluate::{Assertion, Callee, Claim, Machine, Polarity, Trace};
use crate::liveness::is_assertion;
use crate::targets::{Target, Targets};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LiveChecks {
    pub targets: Targets,
    /// One for each run. `None` if it is skipped, hidden, hollow or expected to fail.
    pub runs: Vec<Option<LiveRun>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LiveRun {
    /// Each distinct one once.
    pub checks: Vec<LiveCheck>,
    /// All the production code that it is known to call, checked or not.
    pub calls: Vec<Target>,
    /// A limit kept a part of it from being evaluated, so it may make more checks.
    pub is_cut_short: bool,
    pub is_deselected: bool,
    /// A marker, or a call in it or in a hook, skips it under some condition.
    pub may_be_skipped: bool,
    pub awaits_a_throw: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LiveCheck {
    /// `None` where it stands in another file than its test.
    pub line: Option<u32>,
    /// The last production code whose outcome it checks, if that is known.
    pub act: Option<Target>,
    /// That code is only handed to a library, which may or may not call it.
    pub is_guessed: bool,
    /// A hash of the values that were passed in all the calls that it checks.
    pub inputs: u64,
    pub polarity: Polarity,
    /// It only says that a step had no error.
    pub expects_success: bool,
    pub claim: Claim,
}

impl LiveCheck {
    fn of_unknown_code(claim: Claim) -> Self {
        let polarity = Polarity::Unclear;
        LiveCheck { line: None, act: None, is_guessed: false, inputs: 0, polarity, expects_success: false, claim }
    }
}

pub(super) struct CheckRecorder<'r, 'w> {
    runs: &'r [TestRun<'w>],
    checks: LiveChecks,
    seen: FxHashSet<(usize, LiveCheck)>,
    evaluated: FxHashSet<Node<'w>>,
}

impl<'r, 'w> CheckRecorder<'r, 'w> {
    pub fn new(machine: &Machine<'_, 'w>, runs: &'r [TestRun<'w>], is_hollow: impl Fn(usize) -> bool) -> Self {
        let live = |(position, run): (usize, &TestRun<'w>)| {
            (machine.is_meant_to_pass(run) && !is_hollow(position)).then(|| LiveRun {
                is_deselected: run.is_deselected,
                may_be_skipped: may_be_skipped(machine, run),
                ..LiveRun::default()
            })
        };
        let checks = LiveChecks { runs: runs.iter().enumerate().map(live).collect(), ..LiveChecks::default() };
        CheckRecorder { runs, checks, seen: FxHashSet::default(), evaluated: FxHashSet::default() }
    }

    /// Adds what the run at `position` did, with the subtests in it.
    pub fn add(&mut self, machine: &Machine<'_, 'w>, position: usize, trace: &Trace<'w>) {
        let callees: Vec<_> = trace.calls.iter().map(|call| self.target_of(machine, &call.callee)).collect();
        for assertion in trace.assertions.iter().filter(|it| !machine.discounts.unforced.contains(&it.node.id())) {
            self.add_assertion(assertion, trace, &callees);
        }
        let made = trace.calls.iter().zip(&callees).filter_map(|(call, callee)| Some((call.run, (*callee)?)));
        for (run, callee) in made {
            if let Some(live) = self.checks.runs[run].as_mut().filter(|live| !live.calls.contains(&callee)) {
                live.calls.push(callee);
            }
        }
        if trace.limit_met.is_some() {
            let whole = self.runs[position].declaration;
            let within = self.runs.iter().zip(&mut self.checks.runs).filter(|(run, _)| whole.contains(run.declaration));
            within.filter_map(|(_, live)| live.as_mut()).for_each(|live| live.is_cut_short = true);
        }
    }

    fn add_assertion(&mut self, assertion: &Assertion<'w>, trace: &Trace<'w>, callees: &[Option<Target>]) {
        let Assertion { polarity, expects_success, run, node, .. } = *assertion;
        let mut calls = assertion.calls.clone();
        calls.sort_unstable();
        self.evaluated.insert(node);
        self.checks.runs[run].iter_mut().for_each(|live| live.awaits_a_throw |= assertion.awaits_a_throw());
        if calls.last().is_some_and(|last| trace.calls[*last].is_stubbed) {
            return;
        }
        let last = calls.iter().copied().rfind(|call| callees[*call].is_some());
        let act = last.and_then(|call| callees[call]);
        let is_guessed =
            last.map(|call| &trace.calls[call]).is_some_and(|it| it.is_a_callback || !it.is_made_at_its_site());
        let inputs = FxBuildHasher.hash_one(Vec::from_iter(calls.iter().flat_map(|it| &trace.calls[*it].arguments)));
        for claim in assertion.claims.iter().cloned() {
            self.push(run, node, LiveCheck { line: None, act, is_guessed, inputs, polarity, expects_success, claim });
        }
    }

    /// Adds the checks that evaluation did not get to, such as those in a callback that a library runs.
    pub fn finish(mut self, machine: &Machine<'_, 'w>) -> LiveChecks {
        let tests: FxHashSet<_> = self.runs.iter().filter_map(|run| run.function).collect();
        let is_other_test = |node: Node<'w>| node.is(Kind::Function) && tests.contains(&node);
        let discounted = [&machine.discounts.void, &machine.discounts.unforced];
        for (position, run) in self.runs.iter().enumerate() {
            let is_cut_short = self.checks.runs[position].as_ref().is_some_and(|live| live.is_cut_short);
            let body = run.function.and_then(|function| function.child(Role::Body));
            for node in body.into_iter().flat_map(|body| body.pruned(is_other_test)) {
                // In a function that was run, evaluation passes over a check only where the test does too.
                if !is_cut_short && node.enclosing(Kind::Function).is_some_and(|it| machine.entered.contains(&it.id()))
                    || !is_assertion(machine.link(), node)
                    || self.evaluated.contains(&node)
                    || discounted.iter().any(|checks| checks.contains(&node.id()))
                {
                    continue;
                }
                for claim in machine.claims(node) {
                    self.push(position, node, LiveCheck::of_unknown_code(claim));
                }
            }
        }
        self.checks
    }

    fn target_of(&mut self, machine: &Machine<'_, 'w>, callee: &Callee<'w>) -> Option<Target> {
        let code = match *callee {
            Callee::Definition(code) | Callee::Possibly(code) => code,
            Callee::Endpoint(position) => machine.handler_of(&machine.endpoints()[position])?,
            Callee::AnyIn(_) | Callee::Named(_) | Callee::AnyEndpoint(_) => return None,
        };
        (!machine.link().is_test_code(code)).then(|| self.checks.targets.of(code))
    }

    fn push(&mut self, run: usize, node: Node<'w>, check: LiveCheck) {
        let line = (node.path() == self.runs[run].declaration.path()).then(|| node.line());
        if let Some(live) = self.checks.runs[run].as_mut().filter(|_| self.seen.insert((run, check.clone()))) {
            live.checks.push(LiveCheck { line, ..check });
        }
    }
}

fn may_be_skipped<'w>(machine: &Machine<'_, 'w>, run: &TestRun<'w>) -> bool {
    let is_a_mark = |name: &str| machine.words.skip_marks.iter().any(|mark| name.starts_with(mark));
    let is_marked = run.full_context().any(|context| match context {
        Context::Modifier(marker) => marker.name().is_some_and(is_a_mark),
        Context::Token(word) => is_a_mark(word),
        _ => false,
    });
    let skips = |call: Node<'w>| {
        let is_the_frameworks = || match machine.link().meaning(call).as_deref() {
            Some(meaning) => matches!(meaning, Meaning::Skip(_)),
            None => {
                call.receiver().is_none()
                    && call.all(Role::Callee).any(|it| machine.link().resolve(it).external_path().is_some())
            }
        };
        call.role() == Role::Statement && call.name().is_some_and(is_a_mark) && is_the_frameworks()
    };
    is_marked || run.function.into_iter().chain(run.hooks()).flat_map(Node::subtree).any(skips)
}

//! The failures that a passing test allows at each point: those that it expects, and those that some code swallows.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::Node;
use testaudit_ir::link::Link;

use super::checks::{self, Checks, Tolerance};
use super::{Channel, Handler, Tolerated, handlers};
use crate::calls::tools;
use crate::evaluate::{Callee, CallerId, Probed, Step, Trace};

/// The handlers around each call that was met so far.
pub(super) type KnownHandlers<'w> = FxHashMap<Node<'w>, Vec<Handler>>;

pub(super) struct Expectations<'a, 'w> {
    link: &'a Link<'w>,
    probed: &'a Probed<'w>,
    /// For each call of the trace, what the checks on it say.
    of_calls: Vec<Checks>,
    /// For each call of the trace, whether it is a request, whose framework turns a throw into a response.
    are_requests: Vec<bool>,
    /// The positions of the trace's calls, by where they are written, and what the checks on any of them allow.
    calls_at: FxHashMap<Node<'w>, (Vec<usize>, Tolerance)>,
    of_callers: FxHashMap<CallerId, Rc<Tolerance>>,
    /// What is allowed of code that a library calls for the test.
    pub behind_libraries: Tolerance,
    /// What is allowed of a call that no check is on.
    unchecked: Tolerance,
}

impl<'a, 'w> Expectations<'a, 'w> {
    pub fn new(link: &'a Link<'w>, trace: &Trace<'w>, probed: &'a Probed<'w>) -> Self {
        let of_calls = checks::on_each_call(trace);
        let of_the_test = checks::of_the_test(trace, &of_calls);
        // The rest of a trace that was cut short may expect any failure.
        let at_the_start: Tolerance = trace.limit_met.map(|_| Tolerated::default()).into_iter().collect();
        let mut this = Expectations {
            link,
            probed,
            of_calls,
            are_requests: trace.calls.iter().map(|call| matches!(call.callee, Callee::Endpoint(_))).collect(),
            calls_at: FxHashMap::default(),
            unchecked: checks::unchecked(&of_the_test),
            behind_libraries: at_the_start.clone(),
            of_callers: FxHashMap::from_iter([(0, Rc::new(at_the_start))]),
        };
        for (position, call) in trace.calls.iter().enumerate().filter(|(_, call)| call.is_made_at_its_site()) {
            let (Some(site), allowed) = (call.site, this.of_call(position)) else { continue };
            let (calls, of_any) = this.calls_at.entry(site).or_default();
            calls.push(position);
            of_any.extend(allowed);
        }
        let converted: Vec<_> = of_the_test.into_iter().chain(this.awaited()).map(|it| this.converted(it)).collect();
        this.behind_libraries.extend(converted.into_iter().chain([Tolerated::on(Channel::Returned)]));
        this
    }

    /// What is allowed anywhere in the test, of code that it calls.
    pub fn anywhere(&self) -> Tolerance {
        let of_calls = self.of_calls.iter().filter(|checks| checks.is_checked()).flat_map(Checks::allow_directly);
        of_calls.chain(self.awaited()).chain(self.unchecked.iter().chain(self.of_callers[&0].iter()).cloned()).collect()
    }

    /// A library may turn a failure into an error of its own, or into a result.
    fn converted(&self, mut tolerated: Tolerated) -> Tolerated {
        let words = crate::language::of(self.link).words();
        if tolerated.types.iter().any(|(name, is_own)| !is_own && words.error_lineage(name).is_none()) {
            tolerated.types.clear();
        }
        Tolerated { channel: tolerated.channel.filter(|it| *it != Channel::Thrown), ..tolerated }
    }

    pub fn of_request(&self, position: usize) -> Tolerance {
        let checks = &self.of_calls[position];
        if checks.is_checked() { checks.allow_behind_a_framework() } else { self.behind_libraries.clone() }
    }

    fn of_call(&self, position: usize) -> Tolerance {
        let checks = &self.of_calls[position];
        if !checks.is_checked() {
            return self.unchecked.clone();
        }
        let converted = self.are_requests[position].then(|| checks.allow_behind_a_framework());
        checks.allow_directly().into_iter().chain(converted.into_iter().flatten()).collect()
    }

    /// The throws that the test waits for, unless the checks on a call say more of them.
    fn awaited(&self) -> impl Iterator<Item = Tolerated> {
        let callers = self.probed.callers.iter().enumerate();
        let acts = callers.clone().filter(|(_, (_, step))| self.is_awaited_act(step));
        let told: BTreeSet<_> = acts.filter_map(|(_, (outer, _))| self.expectation_around(*outer)).collect();
        callers.filter_map(move |(position, (_, step))| match step {
            Step::Expects(clues) if !told.contains(&(position + 1)) => Some(checks::thrown(clues)),
            _ => None,
        })
    }

    fn is_awaited_act(&self, step: &Step<'w>) -> bool {
        let Step::Act(site, earlier) = step else { return false };
        let calls = self.calls_at.get(site).filter(|_| self.agrees_on(*site));
        calls.is_some_and(|(calls, _)| self.of_calls[calls[*earlier]].awaits_a_throw)
    }

    /// The nearest step before a caller that waits for a throw.
    fn expectation_around(&self, caller: CallerId) -> Option<CallerId> {
        let step_of = |caller: CallerId| self.probed.callers.get(caller.checked_sub(1)?);
        let mut way = std::iter::successors(Some(caller), |inner| Some(step_of(*inner)?.0));
        way.find(|caller| matches!(step_of(*caller), Some((_, Step::Expects(_)))))
    }

    pub fn of_caller(&mut self, caller: CallerId, known: &mut KnownHandlers<'w>) -> Rc<Tolerance> {
        if let Some(tolerance) = self.of_callers.get(&caller) {
            return Rc::clone(tolerance);
        }
        let (outer, step) = &self.probed.callers[caller - 1];
        let mut tolerance = self.of_caller(*outer, known);
        // The checks on the call itself also know what the test goes on to ask of the error.
        if let Some(around) = self.is_awaited_act(step).then(|| self.expectation_around(*outer)).flatten()
            && let (_, Step::Expects(clues)) = &self.probed.callers[around - 1]
        {
            Rc::make_mut(&mut tolerance).remove(&checks::thrown(clues));
        }
        let mut added = match step {
            Step::Expects(clues) => [checks::thrown(clues)].into(),
            Step::Act(site, earlier) => self.of_act(*site, *earlier),
            Step::Call(_) => Tolerance::new(),
        };
        if let Step::Call(site) | Step::Act(site, _) = step {
            for handler in known.entry(*site).or_insert_with(|| handlers::around(self.link, *site)) {
                added.extend(handler.adds_to_any(tolerance.iter().chain(&added)));
            }
        }
        if !added.is_subset(&tolerance) {
            Rc::make_mut(&mut tolerance).extend(added);
        }
        self.of_callers.insert(caller, Rc::clone(&tolerance));
        tolerance
    }

    fn of_act(&self, site: Node<'w>, earlier: usize) -> Tolerance {
        match self.calls_at.get(&site) {
            _ if tools::asks_for_a_tool(self.link, site) => self.behind_libraries.clone(),
            None => self.unchecked.clone(),
            Some((calls, _)) if self.agrees_on(site) => self.of_call(calls[earlier]),
            Some((_, of_any)) => of_any.clone(),
        }
    }

    /// Whether the probe made a call as often as the trace did, so that each is the same call in both.
    pub fn agrees_on(&self, site: Node<'w>) -> bool {
        self.calls_at.get(&site).map(|(calls, _)| calls.len()) == self.probed.acts.get(&site).copied()
    }
}

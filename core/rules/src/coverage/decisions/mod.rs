//! Judges each decision once, over the whole suite.

mod flow;
mod graph;
mod marks;
mod wording;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::contracts::{FunctionFacts, Guard};
use testaudit_analysis::decisions::{Decision, DecisionKind, Rejection, Threshold};
use testaudit_analysis::evaluate::Nearness;
use testaudit_ir::Place;

use self::flow::{ANY, Arrival, Flow, Origin};
pub(super) use self::graph::{Code, Graph};
use self::marks::{Marks, Seen};
pub(super) use self::wording::{number, published};
use crate::evidence::Evidence;
use crate::verdicts::Test;

/// A fraction this near to a threshold counts as on it.
pub(super) const NEARNESS: f64 = 0.01 + 1e-9;

#[derive(Clone, Copy)]
pub(super) enum State {
    Tested,
    Unknown(Doubt),
    /// For a branch, the value that its condition never has.
    Untested(bool),
    /// Its function runs, and never gets to it. Whatever keeps it from running is the gap.
    Bypassed,
    /// No unit test can reach its function.
    Unreached,
}

#[derive(Clone, Copy)]
pub(super) enum Doubt {
    /// This test gets there with a value that is not known.
    Value(usize),
    /// Its function may run out of sight.
    Call(Arrival),
}

pub(super) struct Judged<'a> {
    pub decision: &'a Decision,
    /// A position in [`Graph::units`].
    pub unit: usize,
    pub state: State,
    pub seen: Seen,
}

/// How tests get to a unit.
#[derive(Clone, Default)]
pub(super) struct Reach {
    /// For each test file that was followed into it, the first such test.
    pub followed: Vec<usize>,
    pub first_arrival: Option<Arrival>,
    pub by_integration_tests: bool,
    /// Code out of sight may call it, or a function that leads to it.
    pub is_called_back: bool,
}

pub(super) struct Decisions<'a> {
    pub graph: Graph<'a>,
    /// In order of unit.
    pub all: Vec<Judged<'a>>,
    /// By unit.
    pub reach: Vec<Reach>,
    /// The first test with a request that no route is known to take.
    pub stray_request: Option<usize>,
    /// The tests in which a limit kept some code from being followed.
    cut_short: FxHashSet<usize>,
}

impl<'a> Decisions<'a> {
    /// `unread` has the functions that tests which were not read may call, each with those tests' source file.
    pub fn judge(
        evidence: &Evidence<'a>,
        tests: &[Test],
        unread: impl Iterator<Item = (&'a FunctionFacts, usize)>,
    ) -> Self {
        let graph = Graph::new(evidence.source_files);
        let (explained, reserved) = (RefCell::default(), marks::reserved(&graph, evidence));
        let is_explained = |text: &str| explains(&graph, &explained, text);
        let [mut flow, mut integration] = [(); 2].map(|()| Flow::new(&graph, &reserved, &is_explained));
        for (function, source) in unread {
            graph
                .unit_at(&function.place.file, function.node)
                .into_iter()
                .for_each(|unit| flow.enter(unit, ANY, Origin::Unread(source), None));
        }
        let marks = Marks::gather(&graph, evidence, tests, &mut flow, false);
        let of_integration = Marks::gather(&graph, evidence, tests, &mut integration, true);
        let reach_of = |unit: usize| Reach {
            followed: marks.followed[unit].clone(),
            first_arrival: flow.arrivals[unit].first().copied(),
            is_called_back: flow.called_back[unit],
            by_integration_tests: !of_integration.followed[unit].is_empty() || !integration.arrivals[unit].is_empty(),
        };
        let reach: Vec<_> = (0..graph.units.len()).map(reach_of).collect();
        let mut all = Vec::new();
        for (unit, code) in graph.units.iter().enumerate() {
            // What a file does as it is loaded is not probed, so it is judged only where no test loads the file.
            for decision in code.unit.decisions.iter().filter(|_| code.unit.is_function() || !reach[unit].is_reached())
            {
                let seen = marks.at(code, decision);
                let state = match &decision.kind {
                    _ if !reach[unit].is_reached() => State::Unreached,
                    DecisionKind::Rejection(rejection) => of_rejection(rejection, (unit, code), &seen, &mut flow),
                    DecisionKind::Threshold(_) => of_threshold(&seen, &reach[unit]),
                    DecisionKind::Branch(branch) => of_branch(branch.is_case, &seen, &reach[unit]),
                };
                all.push(Judged { decision, unit, state, seen });
            }
        }
        Decisions { all, reach, stray_request: marks.stray_request, cut_short: marks.cut_short, graph }
    }

    pub fn is_due_to_a_limit(&self, doubt: Doubt) -> bool {
        matches!(doubt, Doubt::Value(test) | Doubt::Call(Arrival { origin: Origin::Test(test), .. }) if self.cut_short.contains(&test))
    }

    pub fn of_unit(&self, unit: usize) -> &[Judged<'a>] {
        &self.all[self.all.partition_point(|it| it.unit < unit)..self.all.partition_point(|it| it.unit <= unit)]
    }

    /// The decisions that are written within a place, or around it.
    pub fn at<'s>(&'s self, place: &'s Place) -> impl Iterator<Item = &'s Judged<'a>> {
        let units = self
            .graph
            .units_in(&place.file)
            .filter(|unit| self.graph.units[*unit].unit.place.span.contains(place.span));
        let overlaps = |it: &&Judged<'a>| {
            it.decision.place.span.contains(place.span) || place.span.contains(it.decision.place.span)
        };
        units.flat_map(|unit| self.of_unit(unit)).filter(overlaps)
    }

    /// The rejection that a guard of a contract stands for, if that is a decision of its own. A helper may send it.
    pub fn rejection_of<'s>(&'s self, guard: &'s Guard) -> Option<&'s Judged<'a>> {
        let follows_it = |judged: &&Judged<'a>| {
            let condition = judged.rejection().and_then(|rejection| rejection.guard.as_ref());
            condition.is_some_and(|(_, place, _)| place.span.contains(guard.place.span))
        };
        let in_its_function = || self.of_unit(self.function_around(&guard.place)?).iter().find(follows_it);
        let at_its_place = self.at(&guard.raised_at).find(|it| it.rejection().is_some());
        at_its_place.or_else(in_its_function)
    }

    /// Whether a function that calls this rejection's own has the same guard with the same message.
    pub fn is_repeated(&self, judged: &Judged<'a>) -> bool {
        let Some(Rejection { failure, guard: Some((condition, ..)), .. }) = judged.rejection() else { return false };
        let is_the_same = |other: &&Judged<'a>| {
            other.unit != judged.unit
                && other.rejection().is_some_and(|it| {
                    it.failure == *failure && it.guard.as_ref().is_some_and(|(other, ..)| **other == **condition)
                })
        };
        let file = self.graph.units_in(&judged.decision.place.file);
        let mut same = file.flat_map(|unit| self.of_unit(unit)).filter(is_the_same);
        same.any(|other| self.graph.called_from(vec![other.unit]).contains(&judged.unit))
    }

    /// The innermost function around a place.
    pub fn function_around(&self, place: &Place) -> Option<usize> {
        self.graph.units_in(&place.file).rfind(|unit| {
            let unit = self.graph.units[*unit].unit;
            unit.is_function() && unit.place.span.contains(place.span)
        })
    }
}

impl Doubt {
    /// The test that it starts from, unless that was not read or gets there through other code.
    pub fn direct_test(self) -> Option<usize> {
        match self {
            Doubt::Value(test) | Doubt::Call(Arrival { origin: Origin::Test(test), caller: None, .. }) => Some(test),
            Doubt::Call(_) => None,
        }
    }
}

impl Reach {
    pub fn is_reached(&self) -> bool {
        !self.followed.is_empty() || self.first_arrival.is_some()
    }
}

impl<'a> Judged<'a> {
    pub fn rejection(&self) -> Option<&'a Rejection> {
        self.decision.rejection()
    }

    pub fn threshold(&self) -> Option<&'a Threshold> {
        if let DecisionKind::Threshold(threshold) = &self.decision.kind { Some(threshold) } else { None }
    }

    /// Whether a test gives a threshold a value on it, or the next one on its other side.
    pub fn is_met_from_a_side(&self) -> bool {
        let Nearness { below, above, .. } = self.seen.nearness;
        let is_next = |threshold: &Threshold| [below, above].contains(&Some(threshold.other_side));
        matches!(self.state, State::Tested) || self.threshold().is_some_and(is_next)
    }
}

/// Whether the fixed text of some rejection accounts for a text that a test expects.
fn explains(graph: &Graph<'_>, known: &RefCell<FxHashMap<String, bool>>, text: &str) -> bool {
    if let Some(answer) = known.borrow().get(text) {
        return *answer;
    }
    let answer = graph.failures.iter().any(|failure| failure.explains(text));
    *known.borrow_mut().entry(text.to_owned()).or_insert(answer)
}

fn of_rejection(
    rejection: &Rejection,
    (unit, code): (usize, &Code<'_>),
    seen: &Seen,
    flow: &mut Flow<'_, '_>,
) -> State {
    if !seen.holds.is_empty() {
        return State::Tested;
    }
    let (handlers, failure) = (&code.inventory.handlers[rejection.handlers as usize], &rejection.failure);
    let by_value = seen.allowed.iter().find(|(allowance, _)| flow.admits(*allowance, handlers, failure));
    let doubt = by_value.map(|(_, test)| Doubt::Value(*test));
    doubt
        .or_else(|| flow.arrival_with(unit, handlers, failure).map(Doubt::Call))
        .map_or(State::Untested(true), State::Unknown)
}

fn of_threshold(seen: &Seen, reach: &Reach) -> State {
    let Nearness { below, above, is_equal, .. } = seen.nearness;
    match doubt(seen, reach) {
        _ if is_equal || below.into_iter().chain(above).any(|distance| distance.abs() <= NEARNESS) => State::Tested,
        Some(doubt) => State::Unknown(doubt),
        None if below.is_none() && above.is_none() => State::Bypassed,
        None => State::Untested(true),
    }
}

fn of_branch(is_case: bool, seen: &Seen, reach: &Reach) -> State {
    match (!seen.holds.is_empty(), !seen.fails.is_empty() || is_case, doubt(seen, reach)) {
        (true, true, _) => State::Tested,
        (.., Some(doubt)) => State::Unknown(doubt),
        (false, ..) if seen.fails.is_empty() => State::Bypassed,
        (holds, ..) => State::Untested(!holds),
    }
}

fn doubt(seen: &Seen, reach: &Reach) -> Option<Doubt> {
    seen.unknown.first().map(|test| Doubt::Value(*test)).or(reach.first_arrival.map(Doubt::Call))
}

/// The tests that a judgement rests on, and the unread ones as positions among the source files.
pub(super) fn origins(reach: &Reach) -> (FxHashSet<usize>, Option<usize>) {
    let mut tests: FxHashSet<_> = reach.followed.iter().copied().collect();
    match reach.first_arrival.map(|arrival| arrival.origin) {
        Some(Origin::Unread(source)) => return (tests, Some(source)),
        Some(Origin::Test(test)) => drop(tests.insert(test)),
        None => {}
    }
    (tests, None)
}

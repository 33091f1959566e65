//! A decision's state in words.

use testaudit_analysis::decisions::{DecisionKind, Threshold};
use testaudit_analysis::evaluate::Nearness;

use super::flow::Origin;
use super::{Decisions, Doubt, Judged, State};
use crate::evidence::Evidence;
use crate::verdicts::{self, DecisionState, GapKind, Test};

impl Judged<'_> {
    pub fn kind(&self) -> GapKind {
        match self.decision.kind {
            DecisionKind::Rejection(_) => GapKind::Rejection,
            DecisionKind::Threshold(_) => GapKind::Boundary,
            DecisionKind::Branch(_) => GapKind::Branch,
        }
    }

    /// What no test does, if it is untested.
    pub fn lack(&self) -> String {
        let text = &self.decision.text;
        match (&self.decision.kind, self.state) {
            (DecisionKind::Threshold(threshold), _) => {
                let nearest = match values(threshold, self.seen.nearness)[..] {
                    [] => String::new(),
                    [ref only] => format!("; the nearest is {only}"),
                    ref both => format!("; the nearest are {}", both.join(" and ")),
                };
                if threshold.is_an_end {
                    format!(
                        "no test gives `{}` the value {}, an end of `{text}`{nearest}",
                        threshold.operand,
                        value(threshold, 0.0)
                    )
                } else {
                    format!("no test makes the two sides of `{text}` equal{nearest}")
                }
            }
            (DecisionKind::Branch(branch), _) if branch.is_case => format!("no test takes the case `{text}`"),
            (DecisionKind::Branch(_), state) => {
                let is_always_true = matches!(state, State::Untested(false)) || !self.seen.holds.is_empty();
                format!("no test makes `{text}` {}", !is_always_true)
            }
            (DecisionKind::Rejection(_), _) => format!("no test triggers `{text}`"),
        }
    }

    /// The case that would test it.
    pub fn case_to_add(&self) -> String {
        let text = &self.decision.text;
        match &self.decision.kind {
            DecisionKind::Threshold(threshold) => format!("`{}` = {}", threshold.operand, value(threshold, 0.0)),
            DecisionKind::Branch(branch) if branch.is_case => format!("the case `{text}`"),
            DecisionKind::Branch(_) => {
                format!("a value for which `{text}` is {}", !matches!(self.state, State::Untested(false)))
            }
            DecisionKind::Rejection(rejection) => match &rejection.guard {
                Some((condition, _, holds)) => {
                    format!("one that makes `{condition}` {holds} and expects the failure")
                }
                None => "one that expects this failure".to_owned(),
            },
        }
    }
}

impl Decisions<'_> {
    pub fn doubt_in_words(&self, doubt: Doubt, evidence: &Evidence<'_>, tests: &[Test]) -> String {
        let test_at = |test: usize| format!("the test at {}:{}", tests[test].place.file, tests[test].place.line);
        let arrival = match doubt {
            Doubt::Value(test) => return format!("{} gets there with a value that was not evaluated", test_at(test)),
            Doubt::Call(arrival) => arrival,
        };
        let through = arrival.caller.map(|caller| format!(" through `{}`", self.graph.units[caller].unit.title));
        let who = match arrival.origin {
            Origin::Test(test) => test_at(test),
            Origin::Unread(source) => {
                let file = evidence.source_files[source].unread.as_ref().map_or("", |unread| &unread.file);
                format!("a test in {file} that was not read")
            }
        };
        format!("{who} may reach it{}, with values that were not followed", through.unwrap_or_default())
    }
}

pub(in crate::coverage) fn published(
    judged: &Judged<'_>,
    all: &Decisions<'_>,
    evidence: &Evidence<'_>,
    tests: &[Test],
) -> verdicts::Decision {
    let (state, reason) = match judged.state {
        State::Tested => (DecisionState::Tested, String::new()),
        State::Unknown(doubt) => (DecisionState::Unknown, all.doubt_in_words(doubt, evidence, tests)),
        State::Untested(_) => (DecisionState::Untested, judged.lack()),
        State::Bypassed => (DecisionState::Untested, "tests run its function, and none gets to this line".to_owned()),
        State::Unreached => (DecisionState::Untested, "no unit test can reach its function".to_owned()),
    };
    let (seen, is_rejection) = (&judged.seen, judged.rejection().is_some());
    let lists = [
        (&seen.holds, if is_rejection { "triggers it" } else { "makes it true" }),
        (&seen.fails, "makes it false"),
        (&seen.unknown, "gives it a value that was not evaluated"),
    ];
    let mut visits: Vec<_> =
        lists.into_iter().flat_map(|(tests, what)| tests.iter().map(|test| (*test, what.to_owned()))).collect();
    for (threshold, (nearness, test)) in judged.threshold().into_iter().cycle().zip(&seen.comparisons) {
        let values = values(threshold, *nearness);
        visits.extend(
            (!values.is_empty()).then(|| (*test, format!("gives `{}` {}", threshold.operand, values.join(", ")))),
        );
    }
    let others = all.reach[judged.unit].followed.iter().filter(|_| visits.is_empty() && is_rejection);
    visits.extend(others.map(|test| (*test, "runs its function".to_owned())).collect::<Vec<_>>());
    verdicts::Decision {
        place: judged.decision.place.clone(),
        guard: judged.rejection().and_then(|rejection| rejection.guard.as_ref()).map(|(_, place, _)| place.clone()),
        kind: judged.kind(),
        function: all.graph.units[judged.unit].unit.title.clone(),
        state,
        reason,
        visits: visits.into_iter().map(|(test, what)| (tests[test].place.clone(), what)).collect(),
    }
}

/// The known values that came nearest to a threshold, in order.
fn values(threshold: &Threshold, nearness: Nearness) -> Vec<String> {
    let mut differences: Vec<_> =
        [nearness.below, nearness.is_equal.then_some(0.0), nearness.above].into_iter().flatten().collect();
    if threshold.limit_is_first {
        differences.reverse();
    }
    differences.into_iter().map(|difference| value(threshold, difference)).collect()
}

/// The operand's value at which the left side minus the right one is `difference`.
fn value(threshold: &Threshold, difference: f64) -> String {
    let value = threshold.limit + if threshold.limit_is_first { -difference } else { difference };
    match char::from_u32(value as u32).filter(|_| threshold.is_character && value >= 0.0) {
        Some(character) => format!("{character:?}"),
        None => number(value),
    }
}

pub(in crate::coverage) fn number(value: f64) -> String {
    let rounded = if value.abs() < 1e9 { (value * 1e6).round() / 1e6 } else { value };
    if rounded.abs() >= 1e21 || rounded == 0.0 && value != 0.0 {
        format!("{value:e}")
    } else {
        (rounded + 0.0).to_string()
    }
}

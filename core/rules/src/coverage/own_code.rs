//! What the decisions in an entry point's own code add to its axes.

use testaudit_analysis::contracts::Guard;
use testaudit_analysis::decisions::DecisionKind;
use testaudit_analysis::evaluate::{Comparison, Observed, Term};
use testaudit_ir::Place;

use super::decisions::{Judged, NEARNESS, State, number};
use super::domain::Input;
use super::scores::Scored;
use super::subject::Subject;
use super::uses::{Route, Use};
use crate::verdicts::Outcome;

/// The units of the entry point's body, and of the private functions and validation helpers that it calls.
pub(super) fn units(subject: &Subject<'_, '_>) -> Vec<usize> {
    let (graph, summary) = (&subject.decisions.graph, subject.domain.summary);
    let targets = subject.program.functions[subject.function].targets;
    let called = summary.handlers.iter().chain(summary.guards.iter().filter_map(|guard| guard.helper.as_ref()));
    let body = graph.unit_at(&summary.place.file, summary.node).filter(|unit| graph.units[*unit].unit.is_function());
    graph.own_code(called.filter_map(|target| graph.find(targets, *target)).chain(body))
}

fn decisions<'s, 'a>(subject: &'s Subject<'_, 'a>, units: &'s [usize]) -> impl Iterator<Item = &'s Judged<'a>> {
    units.iter().flat_map(|unit| subject.decisions.of_unit(*unit))
}

/// Whether a parameter of a decision's function holds one of the entry point's own, unchanged.
fn is_an_input(subject: &Subject<'_, '_>, judged: &Judged<'_>, parameter: Option<usize>) -> bool {
    let (unit, summary) = (subject.decisions.graph.units[judged.unit].unit, subject.domain.summary);
    let is_its_own = summary.place.contains(&unit.place);
    let mut helpers = subject
        .program
        .functions_in(&unit.place.file)
        .filter(|it| subject.program.functions[*it].summary.node == unit.node);
    let is_forwarded = |call: &Use<'_>, parameter| {
        call.root == subject.function && matches!(call.route, Route::Forwarded(_)) && !call.is_chosen_by_code(parameter)
    };
    parameter.is_some_and(|parameter| {
        is_its_own || helpers.any(|helper| subject.all_uses.of[helper].iter().any(|call| is_forwarded(call, parameter)))
    })
}

/// For BVA, each threshold on a parameter that is no declared bound.
pub(super) fn thresholds(subject: &Subject<'_, '_>, units: &[usize]) -> Vec<Scored> {
    let guards = &subject.domain.summary.guards;
    let is_in_a_guard = |place: &Place| guards.iter().any(|guard| guard.place.contains(place));
    let is_own =
        |place: &Place| units.iter().any(|unit| subject.decisions.graph.units[*unit].unit.place.contains(place));
    let mut on_requests: Vec<_> = subject.domain.summary.thresholds.iter().collect();
    on_requests.retain(|(term, _, place)| is_own(place) && !is_in_a_guard(place) && input_of(subject, term).is_some());
    let mut settled = Vec::new();
    let score = |judged: &Judged<'_>| {
        let (place, text) = (&judged.decision.place, &judged.decision.text);
        let threshold = judged.threshold().filter(|threshold| {
            is_an_input(subject, judged, threshold.parameter) && !is_in_a_guard(place) && subject.has_inputs()
        })?;
        let on_request =
            on_requests.iter().position(|(_, own, around)| around.contains(place) && own.threshold == threshold.limit);
        let lack = || format!("{} ({})", judged.lack(), subject.at(place));
        let scored = match judged.state {
            _ if judged.is_met_from_a_side() => Scored::pass(format!("`{text}` ({}): met", subject.at(place))),
            // A probe may not know a request's value that its test spells out.
            State::Unknown(_) if on_request.is_some() => return None,
            State::Unknown(doubt) => Scored::unknown(format!("{}, but {}", lack(), subject.doubt_in_words(doubt))),
            State::Unreached => return None,
            _ => Scored::shallow(lack(), judged.case_to_add()),
        };
        settled.extend(on_request);
        Some(scored)
    };
    let mut scores: Vec<_> = decisions(subject, units).filter_map(score).collect();
    let open = on_requests.iter().enumerate().filter(|(position, _)| !settled.contains(position));
    scores.extend(open.filter_map(|(_, threshold)| request_threshold(subject, threshold)));
    scores
}

fn input_of<'s, 'a>(subject: &'s Subject<'_, 'a>, term: &Term) -> Option<&'s Input<'a>> {
    subject.domain.inputs.iter().find(|input| input.term == term.whole())
}

/// A threshold on a value that a handler reads from its request or command line, by the values that the tests send.
fn request_threshold(
    subject: &Subject<'_, '_>,
    (term, comparison, place): &(Term, Comparison, Place),
) -> Option<Scored> {
    let input = input_of(subject, term)?;
    // The next whole number on the side on which the threshold itself does not lie.
    let limit = comparison.threshold;
    let across = if comparison.holds(limit + 1.0) == comparison.holds(limit) { limit - 1.0 } else { limit + 1.0 };
    let measure = |value: &Observed| if term.length && value.is_null() { Some(0.0) } else { term.measure(value) };
    let meets = |value: f64| value == across || (value - limit).abs() <= NEARNESS;
    let (name, of_length) = (&input.name, if term.length { "the length of " } else { "" });
    let threshold = format!("{of_length}`{name}` is compared with {} ({})", number(limit), subject.at(place));
    if subject.tested(input).filter_map(|(_, value)| measure(value)).any(meets) {
        return Some(Scored::pass(format!("{threshold}: met")));
    }
    let lack = format!("{threshold}, and no test passes {} or {}", number(limit), number(across));
    Some(match subject.doubt(input, |_, value| matches!(value, Observed::Unknown | Observed::Opaque(_))) {
        Some(doubt) => Scored::unknown(format!("{lack}, but {doubt}")),
        None => {
            Scored::shallow(lack, format!("`{name}` {} {}", if term.length { "of length" } else { "=" }, number(limit)))
        }
    })
}

/// For EP, each untested branch on a parameter, and where NEG passes each untested rejection. One that a
/// limit hides is no pass, and nor is one that would count if an unknown NEG passed.
pub(super) fn untaken_paths(subject: &Subject<'_, '_>, units: &[usize], neg: Outcome) -> Vec<Scored> {
    let counts = |judged: &&Judged<'_>| match &judged.decision.kind {
        _ if !matches!(judged.state, State::Untested(_) | State::Unknown(_)) => false,
        DecisionKind::Branch(branch) => is_an_input(subject, judged, branch.parameter),
        DecisionKind::Rejection(_) => matches!(neg, Outcome::Pass | Outcome::Unknown),
        DecisionKind::Threshold(_) => false,
    };
    let score = |judged: &Judged<'_>| {
        let lack = || format!("{} ({})", judged.lack(), subject.at(&judged.decision.place));
        match judged.state {
            State::Unknown(doubt) => subject
                .decisions
                .is_due_to_a_limit(doubt)
                .then(|| Scored::unknown(format!("{}, but {}", lack(), subject.doubt_in_words(doubt)))),
            _ if judged.rejection().is_some() && neg == Outcome::Unknown => Some(Scored::unknown(lack())),
            _ => Some(Scored::shallow(lack(), judged.case_to_add())),
        }
    };
    decisions(subject, units).filter(counts).filter_map(score).collect()
}

/// Whether some decision that makes the entry point SHALLOW is tested through no other.
pub(super) fn has_gaps(subject: &Subject<'_, '_>, units: &[usize], neg: Outcome) -> bool {
    let is_open = |guard: &Guard| match subject.decisions.rejection_of(guard).map(|judged| judged.state) {
        Some(State::Tested) => false,
        Some(state) => neg == Outcome::Shallow || matches!(state, State::Untested(_)),
        None => neg == Outcome::Shallow && !guard.is_declared,
    };
    let mut scores = thresholds(subject, units).into_iter().chain(untaken_paths(subject, units, neg));
    scores.any(|scored| scored.result == Outcome::Shallow) || subject.domain.summary.guards.iter().any(is_open)
}

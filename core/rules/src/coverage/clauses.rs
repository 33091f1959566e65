//! Enters an entry point's contract, and the gaps in it, in the ledger.

use testaudit_analysis::contracts::Guard;
use testaudit_analysis::evaluate::{Polarity, Strength, Term};

use super::causes::Cause;
use super::domain::{Enumeration, Input, Limit};
use super::ledger::{Clause, ClauseKind, Ledger, Share};
use super::scores::{Gap, ceiling};
use super::subject::Subject;
use super::uses::{Route, Use};
use super::{findings, rules};

use crate::verdicts::{EntryPoint, Former, Outcome};

/// What tells the fields apart that one schema constrains at one place.
fn field_of(input: &Input<'_>, guard: Option<&Guard>) -> String {
    let is_a_field = guard.is_none_or(|guard| guard.is_declared) && input.term.fields != [Term::WHOLE_INPUT];
    input.term.fields.last().filter(|_| is_a_field).cloned().unwrap_or_default()
}

pub(super) fn of_bound(input: &Input<'_>, limit: &Limit<'_>) -> Clause {
    let detail = format!("{} {}", limit.rejected.above, limit.rejected.threshold);
    Clause { place: limit.place.clone(), kind: ClauseKind::Bound, field: field_of(input, limit.guard), detail }
}

pub(super) fn of_members(input: &Input<'_>, enumeration: &Enumeration<'_>) -> Clause {
    let field = field_of(input, enumeration.guard);
    Clause { place: enumeration.place.clone(), kind: ClauseKind::Members, field, detail: String::new() }
}

/// A guard may get its valid value through one entry point, and its invalid one through another.
pub(super) fn of_validity(input: &Input<'_>, guard: &Guard, class: &str) -> Clause {
    let field = field_of(input, Some(guard));
    Clause { place: guard.place.clone(), kind: ClauseKind::Validity, field, detail: class.to_owned() }
}

/// All the constraints of one field are one rejection, which stands at the first of them.
pub(super) fn of_rejection<'a>(subject: &Subject<'_, 'a>, guard: &'a Guard) -> Clause {
    let input = subject
        .domain
        .inputs
        .iter()
        .find(|input| guard.is_declared && subject.domain.guards_of(input).any(|it| std::ptr::eq(it, guard)));
    let declared =
        input.into_iter().flat_map(|input| subject.domain.guards_of(input)).filter(|other| other.is_declared);
    let place = declared.map(|other| &other.raised_at).min().unwrap_or(&guard.raised_at).clone();
    Clause {
        place,
        kind: ClauseKind::Rejection,
        field: input.map(|input| field_of(input, Some(guard))).unwrap_or_default(),
        detail: String::new(),
    }
}

/// It gives back the gaps that concern this entry point alone.
pub(super) fn enter<'a>(
    ledger: &mut Ledger,
    subject: &Subject<'_, 'a>,
    (position, entry): (usize, &EntryPoint),
    mut gaps: Vec<Gap>,
) -> Vec<Gap> {
    let former = |guard: &Guard| former_findings(subject, entry, guard);
    for guard in &subject.domain.summary.guards {
        let Some(judged) = subject.decisions.rejection_of(guard).filter(|_| !guard.is_declared) else {
            continue;
        };
        let example = subject.domain.causes_of(guard).find_map(|cause| subject.domain.example(cause));
        let is_weak = guard.strength != Strength::Enforced || subject.is_ruled_out(guard);
        let share = Share { entry_point: position, former: former(guard), example, is_weak };
        ledger.shares.entry(judged.decision.place.clone()).or_default().push(share);
    }
    let rejections = stated_rejections(subject);
    if entry.verdict != Outcome::Exempt {
        gaps.extend(rejections.iter().filter_map(|(clause, guards)| rejection_gap(subject, entry, clause, guards)));
    }
    let mut clauses: Vec<_> = rejections.into_iter().map(|(clause, _)| clause).collect();
    for input in &subject.domain.inputs {
        clauses.extend(input.limits.iter().map(|limit| of_bound(input, limit)));
        clauses.extend(input.enumeration.iter().map(|enumeration| of_members(input, enumeration)));
        for class in ["valid", "invalid"] {
            clauses.extend(subject.domain.guards_of(input).map(|guard| of_validity(input, guard, class)));
        }
    }
    let is_open = |clause: &Clause| gaps.iter().any(|gap| gap.clause.as_ref() == Some(clause));
    ledger.settled.extend(clauses.into_iter().filter(|clause| !is_open(clause) && entry.verdict != Outcome::Exempt));
    for gap in gaps.extract_if(.., |gap| gap.clause.is_some()) {
        let Some(clause) = gap.clause.clone() else { continue };
        if let Some(threshold) = findings::threshold_of(&clause, &gap, subject.decisions) {
            let parts = entry.names().map(|name| findings::fingerprint(gap.rule, name, &gap.key));
            let known = ledger.former_bounds.entry(threshold.decision.place.clone()).or_default();
            known.extend(parts.map(|part| Former { rule: gap.rule.id, part, stands_for: 0 }));
        }
        if !gap.is_judged_as_a_decision {
            ledger.open.entry(clause).or_default().push((position, gap));
        }
    }
    gaps
}

/// The rejections that only the contract knows: constraints, doc tags, and results that spell out a failure.
fn stated_rejections<'a>(subject: &Subject<'_, 'a>) -> Vec<(Clause, Vec<&'a Guard>)> {
    let guards = &subject.domain.summary.guards;
    let is_told_by_code =
        guards.iter().any(|guard| guard.strength != Strength::Documented || !guard.conditions.is_empty());
    let is_stated = |guard: &&Guard| match guard.is_declared {
        true if guard.conditions.is_empty() => !is_told_by_code,
        true => !subject.domain.causes_of(guard).all(Cause::is_about_presence),
        false => guard.strength != Strength::PassedUp && subject.decisions.rejection_of(guard).is_none(),
    };
    let mut stated: Vec<(Clause, Vec<&Guard>)> = Vec::new();
    for (clause, guard) in guards.iter().filter(is_stated).map(|guard| (of_rejection(subject, guard), guard)) {
        match stated.iter_mut().find(|(known, _)| *known == clause) {
            Some((_, same)) => same.push(guard),
            None => stated.push((clause, vec![guard])),
        }
    }
    stated
}

fn rejection_gap<'a>(
    subject: &Subject<'_, 'a>,
    entry: &EntryPoint,
    clause: &Clause,
    guards: &[&'a Guard],
) -> Option<Gap> {
    let (domain, guard) = (&subject.domain, guards[0]);
    let field = domain
        .inputs
        .iter()
        .find(|input| guard.is_declared && domain.guards_of(input).any(|it| std::ptr::eq(it, guard)));
    let all: Vec<_> = field
        .into_iter()
        .flat_map(|input| domain.guards_of(input))
        .filter(|it| it.is_declared)
        .chain(guards.iter().copied())
        .collect();
    let causes = || all.iter().flat_map(|guard| domain.causes_of(guard));
    // A result that spells out a failure may be checked in any way, and a caller may make anything of it.
    let may_trigger = |call: &Use<'a>| {
        let is_unchecked = !guard.is_declared || call.route != Route::Direct;
        let may_fail = is_unchecked || call.may_have_raised || call.polarity() > Some(Polarity::Positive);
        let lacks_its_form = |field: &Input<'a>| field.lacks_its_form_in(call) && !domain.is_masked(field, call);
        causes().any(|cause| cause.holds(call).unwrap_or(may_fail)) || may_fail && field.is_some_and(lacks_its_form)
    };
    let mut uses = subject.uses.iter().filter(|call| field.is_none_or(|field| field.is_checked_in(call)));
    let rule = match entry.neg.result {
        Outcome::Shallow => &rules::UNTESTED_ERROR,
        Outcome::Pass if subject.unseen_caller.is_none() && !uses.any(may_trigger) => &rules::UNASSERTED_ERROR,
        _ => return None,
    };
    if field.is_some_and(|field| subject.unexplained_failure(field).is_some()) {
        return None;
    }
    // A result that reports what other code did is passed up, and a blank text is as good as a missing one.
    let is_weak = |guard: &&Guard| {
        let is_passed_up = !guard.is_declared && domain.causes_of(guard).all(|cause| cause.subjects.is_empty());
        subject.is_weak(guard) || is_passed_up || domain.causes_of(guard).all(Cause::is_about_blankness)
    };
    let example = causes().find_map(|cause| domain.example(cause)).map(|example| format!(", as with {example}"));
    let is_quoted = !guard.conditions.is_empty() || !guard.raised.starts_with("an error");
    let what = if is_quoted { format!("`{}`", guard.raised) } else { guard.raised.clone() };
    Some(Gap {
        message: match field {
            Some(field) if is_quoted => format!("no test gives `{}` a value that {} rejects", field.name, either(&all)),
            Some(field) => format!("no test gives `{}` a value that {what} rejects", field.name),
            None => format!("no test triggers {what}"),
        },
        to_add: format!("one that expects this failure{}", example.unwrap_or_default()),
        key: format!("{} {}", field.map_or("", |field| &field.name), guard.text.split_whitespace().collect::<String>()),
        ceiling: ceiling(guards.iter().all(is_weak)),
        clause: Some(clause.clone()),
        former: all.iter().flat_map(|guard| former_findings(subject, entry, guard)).collect(),
        ..Gap::new(rule, &clause.place)
    })
}

/// The constraints of one field as they are written. Those of a chain lie within its last call.
fn either(constraints: &[&Guard]) -> String {
    let lies_in_another = |inner: &Guard| {
        constraints.iter().any(|outer| outer.raised != inner.raised && outer.raised.contains(&inner.raised))
    };
    let mut outermost: Vec<_> = constraints.iter().filter(|guard| !lies_in_another(guard)).collect();
    outermost.sort_by_key(|guard| &guard.raised_at);
    let mut texts: Vec<_> = outermost.iter().map(|guard| format!("`{}`", guard.raised)).collect();
    texts.dedup();
    texts.join(" or ")
}

/// Baselines and comments name a rejection by its entry point, under any of three rules.
fn former_findings(subject: &Subject<'_, '_>, entry: &EntryPoint, guard: &Guard) -> Vec<Former> {
    entry.names().flat_map(|name| former_findings_of(subject, (entry, name), guard)).collect()
}

fn former_findings_of(subject: &Subject<'_, '_>, (entry, name): (&EntryPoint, &str), guard: &Guard) -> Vec<Former> {
    let whole = |rule, key: &str| findings::fingerprint(rule, name, key);
    let text: String = guard.text.split_whitespace().collect();
    let [untested, unasserted] = findings::WHOLE_KEYS.map(|(rule, key)| (rule, whole(rule, key)));
    let mut parts = vec![(unasserted.0, findings::part(unasserted.1, &text))];
    parts.extend((entry.neg.result == Outcome::Shallow).then_some(untested));
    let guarded =
        subject.domain.inputs.iter().filter(|input| subject.domain.guards_of(input).any(|it| std::ptr::eq(it, guard)));
    let keys: Vec<_> = guarded.map(|input| format!("{} invalid", input.name)).collect();
    // The inputs of one guard shared a finding, which took the key of the first.
    for (first, key) in keys.iter().flat_map(|first| keys.iter().map(move |key| (first, key))) {
        parts.push((&rules::UNTESTED_PARTITION, findings::part(whole(&rules::UNTESTED_PARTITION, first), key)));
    }
    parts.into_iter().map(|(rule, part)| Former { rule: rule.id, part, stands_for: 0 }).collect()
}

//! EP: whether each input gets values from each of its classes.

use std::collections::BTreeMap;

use testaudit_analysis::credentials::observed::{self, unlabelled};
use testaudit_analysis::evaluate::Observed;

use super::domain::{Enumeration, Input};
use super::scores::{Gap, Scored, ceiling, listed, sort_once};
use super::subject::Subject;
use super::{clauses, guarded, rules, unvaried};
use crate::rule::Severity;
use crate::verdicts::{Outcome, Parameter, PassedValue};

/// An enumeration with more members than this is seldom meant to be tested member by member.
const MOST_REQUIRED_MEMBERS: usize = 12;

pub(super) fn score<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let parts = [
        input.enumeration.as_ref().map(|enumeration| members(subject, input, enumeration)),
        (!input.causes.is_empty() && !is_exhaustive(subject, input)).then(|| guarded::score(subject, input)),
    ];
    let mut scored = parts.into_iter().flatten().reduce(Scored::and).unwrap_or_else(|| unvaried::score(subject, input));
    let gaps = scored.gaps.iter_mut().flat_map(|gap| [&mut gap.message, &mut gap.to_add]);
    hide_credentials(subject, input, gaps.chain([&mut scored.evidence]));
    scored
}

/// What to show in place of a value of this input, if it is a credential.
pub(super) fn mask_of(input: &Input<'_>, value: &Observed) -> Option<String> {
    // A type lists choices, as in `credential: "key" | "certificate"`. A guard may list the keys that it accepts.
    let declared = input.enumeration.iter().filter(|enumeration| enumeration.guard.is_none());
    let is_choice = declared.flat_map(|enumeration| &enumeration.members).any(|member| *member == value);
    observed::mask_of(if is_choice { "" } else { &input.name }, value)
}

fn hide_credentials<'a, 't>(subject: &Subject<'_, 'a>, input: &Input<'a>, texts: impl Iterator<Item = &'t mut String>) {
    let members = input.enumeration.iter().flat_map(|enumeration| enumeration.members.iter().copied());
    let values = subject.known_values(input).into_iter().chain(members);
    let masks: Vec<_> =
        values.filter_map(|value| mask_of(input, value).map(|mask| (unlabelled(value).to_string(), mask))).collect();
    for text in texts {
        masks.iter().for_each(|(written, mask)| observed::replace(text, written, mask));
    }
}

/// Whether the only guard rejects what the input's type already rules out, as a switch's default does.
pub(super) fn is_exhaustive<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> bool {
    let declared = subject.domain.summary.enumerations.iter().find(|(term, ..)| *term == input.term);
    let Some(((_, declared, _), guarded)) =
        declared.zip(input.enumeration.as_ref().filter(|enumeration| enumeration.guard.is_some()))
    else {
        return false;
    };
    input.causes.len() == 1
        && declared.iter().all(|member| guarded.members.iter().any(|known| known.equals(member) == Some(true)))
}

fn members<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, enumeration: &Enumeration<'a>) -> Scored {
    // The code may choose a member itself, in place of what it was given.
    let substitutes = subject
        .domain
        .summary
        .substitutes
        .iter()
        .filter(|(term, _)| *term == input.term && enumeration.guard.is_some());
    let accepted = subject.tested(input).filter(|(call, _)| !input.is_refused_in(call));
    let values = accepted.map(|(_, value)| value).chain(substitutes.map(|(_, value)| value));
    let is_passed =
        |member: &&&Observed| values.clone().any(|value| enumeration.term.is_member(member, value) == Some(true));
    let missing: Vec<&&Observed> = enumeration.members.iter().filter(|member| !is_passed(member)).collect();
    let (name, declared) = (&input.name, enumeration.members.len());
    let count = format!("`{name}` gets {} of {declared} members", declared - missing.len());
    if missing.is_empty() {
        return Scored::pass(count);
    }
    let gap = Gap {
        message: format!("{count} ({}); never {}", subject.at(enumeration.place), listed(&missing)),
        to_add: format!("`{name}` = {}", listed(&missing)),
        key: format!("{name} members"),
        parts: missing.iter().map(ToString::to_string).collect(),
        ceiling: match enumeration.guard {
            None if subject.is_not_told_apart(input) => Severity::Info,
            guard => ceiling(declared > MOST_REQUIRED_MEMBERS || guard.is_some_and(|guard| subject.is_weak(guard))),
        },
        clause: Some(clauses::of_members(input, enumeration)),
        ..Gap::new(&rules::UNTESTED_PARTITION, enumeration.place)
    };
    let unread = subject.doubt(input, |_, value| missing.iter().any(|member| member.equals(value).is_none()));
    let walks_a_tree = !input.term.fields.is_empty() && subject.is_recursive();
    Scored::short(gap, unread.or_else(|| walks_a_tree.then(|| "it calls itself on parts of its input".to_owned())))
}

/// The input as reports show it; its bounds are added by [`super::boundaries`].
///
/// A credential has its mask for a cluster, and keeps its text: `fix` tells values apart by it, and
/// reports need it to hide the same value in titles and code.
pub(super) fn describe<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, result: Outcome) -> Parameter {
    let mut values: BTreeMap<&Observed, PassedValue> = BTreeMap::new();
    let on_length = input.limits.iter().any(|limit| limit.term.length);
    for (call, value) in subject.tested(input) {
        let passed = values.entry(unlabelled(value)).or_insert_with(|| PassedValue {
            text: unlabelled(value).to_string(),
            cluster: unvaried::cluster_of(subject, input, value).unwrap_or_else(|| "unknown".to_owned()),
            measure: if on_length {
                value.length().map(|length| length as f64)
            } else {
                value.number().filter(|number| number.is_finite())
            },
            invalid: false,
            tests: Vec::new(),
        });
        if let Some(mask) =
            (passed.tests.is_empty() || unlabelled(value) != value).then(|| mask_of(input, value)).flatten()
        {
            passed.cluster = mask;
        }
        passed.invalid |= !input.causes.is_empty() && guarded::validity(subject, input, call).invalid;
        passed.invalid |= input.lacks_its_form_in(call);
        passed.tests.push(call.test);
    }
    values.values_mut().for_each(|value| sort_once(&mut value.tests));
    let guards = input.causes.iter().map(|cause| subject.domain.causes[*cause].guard);
    let mut contract: Vec<_> =
        guards.map(|guard| (format!("rejected by `{}`", guard.text), guard.place.clone())).collect();
    contract.dedup();
    contract.extend(
        input
            .enumeration
            .iter()
            .map(|enumeration| (format!("one of {}", listed(&enumeration.members)), enumeration.place.clone())),
    );
    hide_credentials(subject, input, contract.iter_mut().map(|(text, _)| text));
    Parameter { name: input.name.clone(), result, contract, bounds: Vec::new(), values: values.into_values().collect() }
}

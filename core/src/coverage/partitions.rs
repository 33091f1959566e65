//! EP: whether each input gets values from each of its classes.

use std::collections::{BTreeMap, BTreeSet};

use super::clusters::{cluster, cluster_of_parsed};
use super::domain::{Enumeration, Input};
use super::entry_points::{Gap, Scored, Subject, listed};
use super::rules;
use super::uses::{Route, Use};
use crate::evaluate::{Observed, Polarity, Strength};
use crate::verdicts::{EntryKind, Outcome, Parameter, PassedValue};

/// An enumeration with more members than this is seldom meant to be tested member by member.
const MOST_REQUIRED_MEMBERS: usize = 12;

pub(super) fn score<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let parts = [
        input.enumeration.as_ref().map(|enumeration| members(subject, input, enumeration)),
        (!input.causes.is_empty() && !is_exhaustive(subject, input)).then(|| valid_and_invalid(subject, input)),
    ];
    parts.into_iter().flatten().reduce(Scored::and).unwrap_or_else(|| clusters(subject, input))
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

/// The uses whose value for this input came from a test.
pub(super) fn tested<'s, 'a>(
    subject: &'s Subject<'_, 'a>,
    input: &'s Input<'a>,
) -> impl Iterator<Item = (&'s Use<'a>, &'a Observed)> + Clone {
    let is_tested = |call: &&Use<'a>| {
        matches!(call.route, Route::Direct | Route::Forwarded(_)) && !call.is_chosen_by_code(input.term.parameter)
    };
    subject.uses.iter().filter(is_tested).map(|call| (call, input.value_in(call)))
}

/// Why a gap against the input's contract is not sure, if it is not. `is_unread` says which of the
/// tests' own values might fill it.
pub(super) fn doubt<'a>(
    subject: &Subject<'_, 'a>,
    input: &Input<'a>,
    is_unread: impl Fn(&Use<'a>, &Observed) -> bool,
) -> Option<String> {
    let unread = tested(subject, input).find(|(call, value)| is_unread(call, value)).map(|(call, _)| call);
    let is_indirect = |call: &&Use<'a>| {
        !matches!(call.route, Route::Direct | Route::Forwarded(_)) || call.is_chosen_by_code(input.term.parameter)
    };
    match (unread, subject.uses.iter().find(is_indirect)) {
        (Some(call), _) => Some(format!("{} passes a value that was not evaluated", subject.test_at(call))),
        (None, Some(call)) => Some(subject.indirect_path(call)),
        (None, None) => subject.unseen_caller.clone(),
    }
}

fn members<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, enumeration: &Enumeration<'a>) -> Scored {
    // The code may choose a member itself, in place of what it was given.
    let substitutes = subject
        .domain
        .summary
        .substitutes
        .iter()
        .filter(|(term, _)| *term == input.term && enumeration.guard.is_some());
    let values = tested(subject, input).map(|(_, value)| value).chain(substitutes.map(|(_, value)| value));
    let is_passed = |member: &&&Observed| values.clone().any(|value| member.equals(value) == Some(true));
    let missing: Vec<&&Observed> = enumeration.members.iter().filter(|member| !is_passed(member)).collect();
    let (name, declared) = (&input.name, enumeration.members.len());
    let count = format!("`{name}` gets {} of {declared} members", declared - missing.len());
    if missing.is_empty() {
        return Scored::pass(count);
    }
    let gap = Gap {
        rule: &rules::UNTESTED_PARTITION,
        message: format!("{count} ({}); never {}", subject.at(enumeration.place), listed(&missing)),
        to_add: format!("`{name}` = {}", listed(&missing)),
        key: format!("{name} members"),
        parts: missing.iter().map(ToString::to_string).collect(),
        place: enumeration.place.clone(),
        is_weak: declared > MOST_REQUIRED_MEMBERS || enumeration.guard.is_some_and(|guard| subject.is_weak(guard)),
    };
    Scored::short(gap, doubt(subject, input, |_, value| missing.iter().any(|member| member.equals(value).is_none())))
}

/// Whether the call's value for the input is valid, and whether it is invalid. Where the guard is not
/// understood, the test's own expectation tells.
pub(super) fn validity<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, call: &Use<'a>) -> (bool, bool) {
    let expects_failure = call.polarity() == Some(Polarity::Negative);
    let is_unread = *input.value_in(call) == Observed::Unknown && !input.is_hidden_in(call);

    match subject.domain.rejects_input(input, call) {
        // A test that expects success of it shows that the guard was misread.
        Some(true) => (call.route == Route::Direct && call.polarity() == Some(Polarity::Positive), true),
        // Guards are read as if their input were never trimmed.
        Some(false) if expects_failure && input.value_in(call).whole_text().is_some_and(|text| text != text.trim()) => {
            (false, true)
        }
        Some(false) => (true, false),
        None if is_unread && !input.limits.is_empty() => (false, false),
        None if is_unread && !is_object(subject, input) => {
            (call.route == Route::Direct && call.polarity() == Some(Polarity::Positive), false)
        }
        None => (!expects_failure, expects_failure),
    }
}

fn is_object(subject: &Subject<'_, '_>, input: &Input<'_>) -> bool {
    input.term.fields.is_empty()
        && subject.domain.summary.parameters.get(input.term.parameter).is_some_and(|parameter| parameter.is_object)
}

fn valid_and_invalid<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let (domain, name) = (&subject.domain, &input.name);
    let valid = tested(subject, input).find(|(call, _)| validity(subject, input, call).0);
    let mut invalid = tested(subject, input).filter(|(call, _)| validity(subject, input, call).1);
    let is_only_masked = invalid.clone().next().is_some();
    let invalid = invalid.find(|(call, _)| !domain.is_masked(input, call));
    if let (Some((_, valid)), Some((_, invalid))) = (valid, invalid) {
        return Scored::pass(format!("`{name}` gets valid {valid} and invalid {invalid}"));
    }
    let rated = input
        .causes
        .iter()
        .map(|cause| &domain.causes[*cause])
        .map(|cause| (subject.is_weak(cause.guard) || !cause.is_plainly_about(input), cause.guard));
    let Some((is_weak, guard)) = rated.min_by_key(|(is_weak, _)| *is_weak) else { return Scored::not_applicable() };
    let (wanted, rule) = (
        if invalid.is_none() { "invalid" } else { "valid" },
        format!("`{}` ({})", guard.text, subject.at(&guard.place)),
    );
    let found = match invalid {
        None if is_only_masked => "is invalid only beside another invalid argument".to_owned(),
        None => format!("gets {}, and no value rejected by", values_in_words(subject, input)),
        Some(_) => "gets only values rejected by".to_owned(),
    };
    let gap = Gap {
        rule: &rules::UNTESTED_PARTITION,
        message: format!(
            "`{name}` {found}{} {rule}",
            if invalid.is_none() && is_only_masked { ", which masks" } else { "" }
        ),
        to_add: format!(
            "{} `{name}` for `{}`{}",
            if invalid.is_none() { "an invalid" } else { "a valid" },
            guard.text,
            if domain.inputs.len() > 1 { ", with the other arguments valid" } else { "" }
        ),
        key: format!("{name} {wanted}"),
        parts: Vec::new(),
        place: guard.place.clone(),
        // A validator reports every broken constraint at once, so there one seldom hides another.
        is_weak: is_weak || invalid.is_none() && is_only_masked && guard.is_declared,
    };
    let might_fill = |call: &Use<'a>, _: &Observed| {
        let is_undecided = domain.rejects_input(input, call).is_none();
        let expectation_is_unread =
            call.may_have_raised || call.polarity() == Some(Polarity::Unclear) || call.route != Route::Direct;
        let is_unread =
            *input.value_in(call) == Observed::Unknown && !is_object(subject, input) && !input.is_hidden_in(call);
        is_undecided && (is_unread || expectation_is_unread || validity(subject, input, call) == (false, false))
    };
    Scored::short(gap, doubt(subject, input, might_fill))
}

fn cluster_of<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, value: &Observed) -> Option<String> {
    match (value, subject.domain.summary.kind) {
        // What a library returns for a scalar parameter is a scalar that was not evaluated.
        (Observed::Opaque(_), _) if input.kind.is_some() => None,
        (_, EntryKind::Route | EntryKind::Command) => cluster_of_parsed(value),
        _ => cluster(value),
    }
}

fn clusters<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let (name, parameter) = (&input.name, subject.domain.summary.parameters.get(input.term.parameter));
    let is_endpoint = matches!(subject.domain.summary.kind, EntryKind::Route | EntryKind::Command);
    let takes_objects = parameter.is_some_and(|parameter| parameter.is_object) && input.kind.is_none() && !is_endpoint;
    let is_opaque = |(call, value): (&Use<'a>, &Observed)| match value {
        Observed::Opaque(_) | Observed::Record { class: Some(_), .. } => input.kind.is_none(),
        // An object literal of nothing but functions and mocks is a stand-in.
        Observed::Record { fields, .. } => {
            !fields.is_empty() && fields.iter().all(|(_, field)| matches!(field, Observed::Opaque(_)))
        }
        Observed::Unknown | Observed::Member { value: None, .. } => takes_objects || input.is_hidden_in(call),
        _ => false,
    };
    let direct = tested(subject, input).filter(|(call, _)| call.route == Route::Direct);
    if input.limits.is_empty() && direct.clone().all(is_opaque) {
        return Scored::not_applicable();
    }
    // Whatever a test builds for a parameter that takes objects is at least not null.
    let of_unread = |value: &Observed| (takes_objects && *value == Observed::Unknown).then(|| "an object".to_owned());
    let is_built = |call: &Use<'a>| call.route == Route::Direct && !input.is_hidden_in(call);
    let of_call = |(call, value): (&Use<'a>, &Observed)| {
        cluster_of(subject, input, value).or_else(|| of_unread(value).filter(|_| is_built(call)))
    };
    let mut found: Vec<String> = tested(subject, input).filter_map(of_call).collect();
    found.sort();
    found.dedup();
    let spans_its_range =
        !input.limits.is_empty() && input.limits.iter().all(|limit| super::boundaries::is_met(subject, input, limit));
    if found.len() > 1 || spans_its_range {
        return Scored::pass(format!("`{name}` gets {}", values_in_words(subject, input)));
    }
    let is_documented_as_rejecting =
        subject.domain.summary.guards.iter().any(|guard| guard.strength == Strength::Documented)
            && !input.limits.is_empty();
    let gap = Gap {
        rule: if is_documented_as_rejecting { &rules::UNTESTED_PARTITION } else { &rules::UNVARIED_INPUT },
        message: match (values_in_words(subject, input), found.first()) {
            (values, Some(only)) if known_values(subject, input).len() > 1 => {
                format!("`{name}` gets {values}, all in one cluster ({only})")
            }
            (values, _) if values == Observed::Missing.to_string() => format!("`{name}` is never passed"),
            (nothing, None) => format!("`{name}` gets {nothing}"),
            (value, _) => format!("`{name}` only gets {value}"),
        },
        to_add: format!(
            "`{name}` from another cluster: {}",
            another_cluster(direct.map(|(_, value)| value).find(|value| **value != Observed::Unknown))
        ),
        key: "clusters".to_owned(),
        parts: vec![name.clone()],
        place: subject.domain.summary.place.clone(),
        is_weak: is_documented_as_rejecting || parameter.is_some_and(|parameter| parameter.is_only_passed_on),
    };
    let adds_a_cluster = |call: &&Use<'a>| {
        cluster_of(subject, input, input.value_in(call)).is_none_or(|cluster| !found.contains(&cluster))
    };
    let reason = |call: &Use<'a>| match call.route {
        Route::Direct => format!("{} passes a value that was not evaluated", subject.test_at(call)),
        _ => subject.indirect_path(call),
    };
    Scored::short(gap, subject.uses.iter().find(adds_a_cluster).map(reason))
}

fn another_cluster(known: Option<&Observed>) -> &'static str {
    match known {
        Some(Observed::Integer(_) | Observed::Float(_)) => "zero, the other sign, or another order of magnitude",
        Some(Observed::Text { length: 0, .. }) => "any text",
        Some(Observed::Text { .. }) => "empty text, other kinds of characters, or a much longer text",
        Some(Observed::Boolean(true)) => "false",
        Some(Observed::Boolean(false)) => "true",
        Some(Observed::List { .. } | Observed::Record { .. }) => "none, one or many elements",
        Some(Observed::Null | Observed::Missing) => "any value",
        _ => "another kind of value",
    }
}

fn known_values<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Vec<&'a Observed> {
    let known: BTreeSet<_> =
        tested(subject, input).map(|(_, value)| value).filter(|value| **value != Observed::Unknown).collect();
    known.into_iter().collect()
}

fn values_in_words<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> String {
    let values = known_values(subject, input);
    if values.is_empty() { "no value that could be evaluated".to_owned() } else { listed(&values) }
}

/// The input as reports show it; its bounds are added by [`super::boundaries`].
pub(super) fn describe<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, result: Outcome) -> Parameter {
    let mut values: BTreeMap<&Observed, PassedValue> = BTreeMap::new();
    let on_length = input.limits.iter().any(|limit| limit.term.length);
    for (call, value) in tested(subject, input) {
        let passed = values.entry(value).or_insert_with(|| PassedValue {
            text: value.to_string(),
            cluster: cluster_of(subject, input, value).unwrap_or_else(|| "unknown".to_owned()),
            measure: if on_length {
                value.length().map(|length| length as f64)
            } else {
                value.number().filter(|number| number.is_finite())
            },
            invalid: false,
            tests: Vec::new(),
        });
        passed.invalid |= !input.causes.is_empty() && validity(subject, input, call).1;
        passed.tests.push(call.test);
    }
    values.values_mut().for_each(|value| super::entry_points::sort_once(&mut value.tests));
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
    Parameter { name: input.name.clone(), result, contract, bounds: Vec::new(), values: values.into_values().collect() }
}

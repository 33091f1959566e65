//! EP for an input with no guard and no members: it needs values from two clusters.

use std::collections::BTreeSet;

use testaudit_analysis::credentials::observed::unlabelled;
use testaudit_analysis::evaluate::{Observed, Strength};

use super::clusters::{cluster, cluster_of_parsed};
use super::domain::Input;
use super::scores::{Gap, Scored};
use super::subject::Subject;
use super::uses::{Route, Use};
use super::{boundaries, partitions, rules};

pub(super) fn score<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let mut direct = subject.tested(input).filter(|(call, _)| call.route == Route::Direct);
    if input.limits.is_empty() && direct.all(|(call, _)| is_opaque(subject, input, call)) {
        return Scored::not_applicable();
    }
    let found: BTreeSet<String> =
        subject.tested(input).filter_map(|(call, _)| cluster_in(subject, input, call)).collect();
    let spans_its_range =
        !input.limits.is_empty() && input.limits.iter().all(|limit| boundaries::is_met(subject, input, limit));
    if found.len() > 1 || spans_its_range {
        return Scored::pass(format!("`{}` gets {}", input.name, subject.values_in_words(input)));
    }
    let may_add_a_cluster = |call: &&Use<'a>| {
        cluster_of(subject, input, input.value_in(call)).is_none_or(|cluster| !found.contains(&cluster))
    };
    let reason = |call: &Use<'a>| match call.route {
        Route::Direct => subject.unread_value(call),
        _ => subject.indirect_path(call),
    };
    Scored::short(gap(subject, input, found.first()), subject.uses.iter().find(may_add_a_cluster).map(reason))
}

fn takes_objects(subject: &Subject<'_, '_>, input: &Input<'_>) -> bool {
    subject.parameter_of(input).is_some_and(|parameter| parameter.is_object)
        && input.kind.is_none()
        && !subject.is_endpoint()
}

fn is_opaque<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, call: &Use<'a>) -> bool {
    match input.value_in(call) {
        Observed::Opaque(_) | Observed::Record { class: Some(_), .. } => input.kind.is_none(),
        // An object literal of nothing but functions and mocks is a stand-in.
        Observed::Record { fields, .. } => {
            !fields.is_empty() && fields.iter().all(|(_, field)| matches!(field, Observed::Opaque(_)))
        }
        Observed::Unknown | Observed::Member { value: None, .. } => {
            takes_objects(subject, input) || input.is_hidden_in(call)
        }
        _ => false,
    }
}

/// Whatever a test builds for a parameter that takes objects is at least not null.
fn cluster_in<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, call: &Use<'a>) -> Option<String> {
    let is_built =
        call.route == Route::Direct && !call.is_cut_short && !input.is_hidden_in(call) && takes_objects(subject, input);
    cluster_of(subject, input, input.value_in(call)).or_else(|| is_built.then(|| "an object".to_owned()))
}

pub(super) fn cluster_of<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, value: &Observed) -> Option<String> {
    match value {
        // What a library returns for a scalar parameter is a scalar that was not evaluated.
        Observed::Opaque(_) if input.kind.is_some() => None,
        _ if subject.is_endpoint() => cluster_of_parsed(value),
        _ => cluster(value),
    }
}

fn gap<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, only_cluster: Option<&String>) -> Gap {
    let (name, summary, values) = (&input.name, subject.domain.summary, subject.known_values(input));
    // A documented range with a documented error is a contract, though no guard is in sight.
    let is_documented =
        !input.limits.is_empty() && summary.guards.iter().any(|guard| guard.strength == Strength::Documented);
    Gap {
        message: match (&values[..], only_cluster) {
            ([Observed::Missing], _) => format!("`{name}` is never passed"),
            ([only], _) => format!("`{name}` only gets {only}"),
            // The cluster would tell which characters a credential is made of.
            ([_, ..], Some(_)) if values.iter().any(|value| partitions::mask_of(input, value).is_some()) => {
                format!("`{name}` gets {}, all in one cluster", subject.values_in_words(input))
            }
            ([_, ..], Some(cluster)) => {
                format!("`{name}` gets {}, all in one cluster ({cluster})", subject.values_in_words(input))
            }
            _ => format!("`{name}` gets {}", subject.values_in_words(input)),
        },
        to_add: format!("`{name}` from another cluster: {}", another_cluster(values.first().copied())),
        key: "clusters".to_owned(),
        parts: vec![name.clone()],
        ceiling: crate::rule::Severity::Warning,
        ..Gap::new(if is_documented { &rules::UNTESTED_PARTITION } else { &rules::UNVARIED_INPUT }, &summary.place)
    }
}

fn another_cluster(known: Option<&Observed>) -> &'static str {
    match known.map(unlabelled) {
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

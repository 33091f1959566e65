//! BVA: whether each declared bound has a value on it or just outside it.

use testaudit_analysis::evaluate::{Notation, Observed};
use testaudit_analysis::language::TypeKind;

use super::decisions::{NEARNESS, number};
use super::domain::{Input, Limit};
use super::scores::{Gap, Scored, ceiling};
use super::subject::Subject;
use super::uses::Use;
use super::{BoundaryLevel, clauses, rules};
use crate::rule::Severity;
use crate::verdicts::Bound;

/// The values around one bound.
struct Edge {
    on: f64,
    outside: f64,
    inside: f64,
    is_whole: bool,
}

fn edge(input: &Input<'_>, limit: &Limit<'_>) -> Edge {
    let rejected = limit.rejected;
    let outwards = if rejected.above { 1.0 } else { -1.0 };
    let is_whole = limit.term.length || rejected.notation != Notation::Fraction && input.kind != Some(TypeKind::Float);
    let step = if is_whole { outwards } else { outwards / 100.0 };
    let on = if rejected.or_equal { rejected.threshold - step } else { rejected.threshold };
    Edge { on, outside: on + step, inside: on - step, is_whole }
}

/// No framework checks a declared bound where a test calls the handler itself.
fn applies(limit: &Limit<'_>, call: &Use<'_>) -> bool {
    !call.skips_validation || limit.guard.is_none_or(|guard| !guard.is_declared)
}

/// The values that a bound lacks, and whether any one of them will do.
fn missing<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, limit: &Limit<'a>) -> (Vec<f64>, bool) {
    let (edge, rejected) = (edge(input, limit), limit.rejected);
    let (mut on, mut outside, mut inside) = (false, false, false);
    for (call, value) in subject.tested(input).filter(|(call, _)| applies(limit, call) && !input.is_refused_in(call)) {
        let Some(number) = limit.term.measure(value) else { continue };
        let distance = (number - rejected.threshold).abs();
        let is_near = distance <= NEARNESS && (!edge.is_whole || number.fract() != 0.0)
            || !edge.is_whole && distance == 1.0 && rejected.holds(number);
        if rejected.holds(number) {
            outside |= (number == edge.outside || is_near) && !subject.domain.is_masked(input, call);
        } else {
            on |= number == edge.on || is_near;
            inside |= number == edge.inside || !edge.is_whole && distance > 0.0 && distance <= 1.0;
        }
    }
    // Nothing rejects a value beyond a type's range, so no test can be asked to pass one.
    let has_outside = limit.guard.is_some() || limit.is_documented;
    let wanted = match subject.settings.boundary_level {
        BoundaryLevel::Either if on || outside => Vec::new(),
        BoundaryLevel::Either | BoundaryLevel::TwoValue => vec![(edge.on, on), (edge.outside, outside)],
        BoundaryLevel::ThreeValue => vec![
            (edge.inside, inside || limit.term.length && edge.inside < 0.0),
            (edge.on, on),
            (edge.outside, outside),
        ],
    };
    (
        wanted
            .into_iter()
            .filter(|&(value, is_met)| !is_met && (has_outside || value != edge.outside))
            .map(|(value, _)| value)
            .collect(),
        subject.settings.boundary_level == BoundaryLevel::Either,
    )
}

pub(super) fn is_met<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, limit: &Limit<'a>) -> bool {
    missing(subject, input, limit).0.is_empty()
}

/// Each distinct bound of the input, with its score.
pub(super) fn score<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Vec<(Bound, Scored)> {
    let mut scored: Vec<(Bound, Scored)> = Vec::new();
    for limit in &input.limits {
        let (on, is_maximum, on_length) = (edge(input, limit).on, limit.rejected.above, limit.term.length);
        if !scored
            .iter()
            .any(|(known, _)| (known.limit, known.is_maximum, known.on_length) == (on, is_maximum, on_length))
        {
            let bound = Bound {
                limit: on,
                is_maximum,
                on_length,
                met: is_met(subject, input, limit),
                place: limit.place.clone(),
            };
            scored.push((bound, score_one(subject, input, limit)));
        }
    }
    scored
}

fn score_one<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, limit: &Limit<'a>) -> Scored {
    let (edge, name) = (edge(input, limit), &input.name);
    let (side, measure) =
        (if limit.rejected.above { "maximum" } else { "minimum" }, if limit.term.length { " length" } else { "" });
    let number = |value: f64| match char::from_u32(value as u32) {
        Some(character) if limit.rejected.notation == Notation::Character && value >= 0.0 => format!("{character:?}"),
        _ => number(value),
    };
    let limit_in_words = number(if edge.is_whole { edge.on } else { limit.rejected.threshold });
    let bound = format!("`{name}` has {side}{measure} {limit_in_words} ({})", subject.at(limit.place));
    let (missing, either) = missing(subject, input, limit);
    if missing.is_empty() {
        return Scored::pass(format!("{bound}: met"));
    }
    let (checked, unchecked): (Vec<_>, Vec<_>) = subject.tested(input).partition(|(call, _)| applies(limit, call));
    let measures =
        checked.into_iter().filter_map(|(_, value)| limit.term.measure(value)).filter(|value| value.is_finite());
    let nearest = measures.min_by(|first, second| (first - edge.on).abs().total_cmp(&(second - edge.on).abs()));
    let wanted = missing.into_iter().map(number).collect::<Vec<_>>().join(if either { " or " } else { " and " });
    let gap = Gap {
        message: match nearest {
            Some(nearest) if nearest == edge.outside && either => {
                format!("{bound}, and {} is only passed beside another invalid argument", number(nearest))
            }
            Some(nearest) => format!("{bound}, and no test passes {wanted}; the nearest is {}", number(nearest)),
            None if unchecked.is_empty() => format!("{bound}, and no test passes {wanted}"),
            None => format!("{bound}, and no request passes {wanted}; a direct call of the handler is not validated"),
        },
        to_add: format!("`{name}` {} {wanted}", if limit.term.length { "of length" } else { "=" }),
        key: format!("{name} {side}{measure} {limit_in_words}"),
        ceiling: match limit.guard {
            None if !limit.is_documented && subject.is_not_told_apart(input) => Severity::Info,
            guard => ceiling(limit.is_documented || guard.is_some_and(|guard| subject.is_weak(guard))),
        },
        clause: Some(clauses::of_bound(input, limit)),
        threshold: Some(limit.rejected.threshold),
        wants_more: !either,
        ..Gap::new(&rules::UNTESTED_BOUNDARY, limit.place)
    };
    let is_unread = |value: &Observed| {
        limit.term.measure(value).is_none()
            && matches!(
                value,
                Observed::Unknown
                    | Observed::Opaque(_)
                    | Observed::Member { value: None, .. }
                    | Observed::Record { .. }
            )
    };
    // Outside a parameter that takes a number, a character's code is not kept.
    let is_character = |value: &Observed| !limit.term.length && value.length() == Some(1) && value.number().is_none();
    // A value of another type may fail for that, or be converted and fail at the bound.
    let may_be_converted = |call: &Use<'a>, value: &Observed| {
        input.is_refused_in(call) && limit.term.measure(value).is_some_and(|it| it == edge.on || it == edge.outside)
    };
    let doubt = subject.doubt(input, |call, value| {
        applies(limit, call) && (is_unread(value) || is_character(value) || may_be_converted(call, value))
    });
    Scored::short(gap, doubt.or_else(|| subject.reached_by_others(limit.guard?)))
}

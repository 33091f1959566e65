//! EP for an input with a guard: it needs a valid and an invalid value.

use testaudit_analysis::contracts::Guard;
use testaudit_analysis::evaluate::{Observed, Polarity};

use super::domain::Input;
use super::scores::{Gap, Scored, ceiling};
use super::subject::Subject;
use super::uses::{Route, Use};
use super::{clauses, rules};

/// What one call shows of its value. It is both where the guard and the test disagree.
#[derive(Default, PartialEq)]
pub(super) struct Validity {
    pub valid: bool,
    pub invalid: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Valid,
    Invalid,
    /// Every invalid value stands beside another invalid argument.
    UnmaskedInvalid,
}

/// Where the guard is not understood, the test's own expectation tells.
pub(super) fn validity<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, call: &Use<'a>) -> Validity {
    let expects_failure = call.polarity() == Some(Polarity::Negative);
    let expects_success = call.route == Route::Direct && call.polarity() == Some(Polarity::Positive);
    // Guards are read as if their input were never trimmed.
    let is_padded = input.value_in(call).whole_text().is_some_and(|text| text != text.trim());
    let (valid, invalid) = match subject.domain.rejects_input(input, call) {
        Some(true) => (expects_success && !subject.domain.collects_an_error(call), true),
        Some(false) if expects_failure && is_padded => (false, true),
        // Guards are read without the value that an input has where it is left out.
        Some(false) if expects_failure && input.is_defaulted_in(call) && !subject.domain.is_masked(input, call) => {
            (false, false)
        }
        Some(false) => (true, false),
        None if input.lacks_its_form_in(call) => (expects_success, expects_failure),
        None if is_unread(input, call) && !input.limits.is_empty() => (false, false),
        None if is_unread(input, call) && !is_object(subject, input) => (expects_success, false),
        None => (!expects_failure, expects_failure),
    };
    Validity { valid, invalid }
}

fn is_unread<'a>(input: &Input<'a>, call: &Use<'a>) -> bool {
    *input.value_in(call) == Observed::Unknown && !input.is_hidden_in(call)
}

fn is_object(subject: &Subject<'_, '_>, input: &Input<'_>) -> bool {
    input.term.fields.is_empty() && subject.parameter_of(input).is_some_and(|parameter| parameter.is_object)
}

pub(super) fn score<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>) -> Scored {
    let valid = subject.tested(input).find(|(call, _)| validity(subject, input, call).valid);
    let mut invalid = subject.tested(input).filter(|(call, _)| validity(subject, input, call).invalid).peekable();
    let has_invalid = invalid.peek().is_some();
    let lack = match (valid, invalid.find(|(call, _)| !subject.domain.is_masked(input, call))) {
        (Some(_), Some((_, invalid))) => return passed(subject, input, invalid),
        (None, Some(_)) => Lack::Valid,
        (_, None) if has_invalid => Lack::UnmaskedInvalid,
        (_, None) => Lack::Invalid,
    };
    let causes = input.causes.iter().map(|cause| &subject.domain.causes[*cause]);
    let rated = causes.map(|cause| (subject.is_weak(cause.guard) || !cause.is_plainly_about(input), cause.guard));
    let Some((is_weak, guard)) = rated.min_by_key(|(is_weak, _)| *is_weak) else { return Scored::not_applicable() };
    // A validator reports every broken constraint at once, so there one seldom hides another.
    // Where only the tests' expectations call a value invalid, it is not known that one was masked.
    let is_surely_rejected =
        || subject.tested(input).any(|(call, _)| subject.domain.rejects_input(input, call) == Some(true));
    let is_weak = is_weak || lack == Lack::UnmaskedInvalid && (guard.is_declared || !is_surely_rejected());
    // A guard on several inputs may have been triggered by another.
    let is_alone = subject.domain.causes_of(guard).flat_map(|cause| &cause.subjects).all(|term| *term == input.term);
    let by_others = || subject.triggered_by_others(guard).filter(|_| lack == Lack::Invalid && is_alone);
    let unexplained = || (guard.is_declared && lack != Lack::Valid).then(|| subject.unexplained_failure(input))?;
    Scored::short(
        Gap { ceiling: ceiling(is_weak), ..gap(subject, input, guard, lack) },
        subject.doubt(input, |call, _| might_fill(subject, input, call, lack)).or_else(by_others).or_else(unexplained),
    )
}

/// One value may be valid in one call and invalid in another, where a guard depends on more than the value.
fn passed<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, invalid: &Observed) -> Scored {
    let name = &input.name;
    let valid = || subject.tested(input).filter(|(call, _)| validity(subject, input, call).valid);
    if let Some((_, valid)) = valid().find(|(_, value)| *value != invalid) {
        Scored::pass(format!("`{name}` gets valid {valid} and invalid {invalid}"))
    } else if valid().any(|(call, _)| !validity(subject, input, call).invalid) {
        Scored::pass(format!("`{name}` gets {invalid}, which is accepted in one call and rejected in another"))
    } else {
        Scored::unknown(format!(
            "`{name}` gets {invalid}, which its guard seems to reject though a test has it accepted"
        ))
    }
}

fn gap<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, guard: &'a Guard, lack: Lack) -> Gap {
    let (name, rule) = (&input.name, format!("`{}` ({})", guard.text, subject.at(&guard.place)));
    let (article, wanted) = if lack == Lack::Valid { ("a", "valid") } else { ("an", "invalid") };
    // Being required is no decision.
    let is_a_decision = match guard.is_declared {
        true => subject.domain.causes_of(guard).all(super::causes::Cause::is_about_presence),
        false => subject.decisions.rejection_of(guard).is_some(),
    };
    let others = if subject.domain.inputs.len() > 1 { ", with the other arguments valid" } else { "" };
    Gap {
        message: match lack {
            Lack::Valid => format!("`{name}` gets only values rejected at {rule}"),
            Lack::Invalid => {
                format!("`{name}` gets {}, and no value rejected at {rule}", subject.values_in_words(input))
            }
            Lack::UnmaskedInvalid => {
                format!("`{name}` is invalid only beside another invalid argument, which masks {rule}")
            }
        },
        to_add: format!("{article} {wanted} `{name}` for `{}`{others}", guard.text),
        key: format!("{name} {wanted}"),
        clause: Some(clauses::of_validity(input, guard, wanted)),
        rejection: (lack != Lack::Valid).then(|| clauses::of_rejection(subject, guard)),
        is_judged_as_a_decision: lack != Lack::Valid && is_a_decision,
        ..Gap::new(&rules::UNTESTED_PARTITION, &guard.place)
    }
}

/// Whether neither the guard nor the test's expectation settles what the call's value is.
fn might_fill<'a>(subject: &Subject<'_, 'a>, input: &Input<'a>, call: &Use<'a>, lack: Lack) -> bool {
    let expectation_is_unread =
        call.may_have_raised || call.polarity() == Some(Polarity::Unclear) || call.route != Route::Direct;
    let value_is_unread =
        is_unread(input, call) && !is_object(subject, input) || validity(subject, input, call) == Validity::default();
    // A call that is expected to fail may fail for another reason, and so have a valid value here.
    let is_open =
        subject.domain.rejects_input(input, call).is_none() || validity(subject, input, call) == Validity::default();
    is_open && (value_is_unread || expectation_is_unread || lack == Lack::Valid)
}

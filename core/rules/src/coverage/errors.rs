//! NEG: whether any assertion expects the entry point to fail.

use rustc_hash::FxHashSet;
use testaudit_analysis::contracts::Guard;
use testaudit_analysis::evaluate::{Polarity, Strength};

use super::scores::Scored;
use super::subject::Subject;
use super::uses::{Route, Use};
use crate::verdicts::AssertionUse;

/// Each assertion that counts for the entry point.
pub(super) fn assertions(subject: &Subject<'_, '_>) -> Vec<AssertionUse> {
    let mut found = Vec::new();
    for call in subject.uses {
        let rejects = subject.domain.rejects(call);
        let reads_a_message = call.route == Route::Direct && subject.domain.collects_an_error(call);
        let counts = |polarity: Polarity| match call.route {
            Route::Direct => true,
            // The caller's failure is this function's only if the forwarded values can cause it.
            Route::Forwarded(_) => polarity != Polarity::Negative || rejects != Some(false),
            Route::Computed(_) | Route::Dynamic => false,
        };
        let checks = call.checks.iter().filter(|(_, polarity)| counts(*polarity));
        found.extend(checks.map(|&(line, polarity)| AssertionUse {
            test: call.test,
            line,
            negative: polarity == Polarity::Negative || reads_a_message,
        }));
        if call.may_have_raised
            && rejects == Some(true)
            && counts(Polarity::Negative)
            && call.polarity() != Some(Polarity::Negative)
        {
            found.push(AssertionUse { test: call.test, line: subject.tests[call.test].place.line, negative: true });
        }
    }
    found
}

pub(super) fn score(subject: &Subject<'_, '_>, assertions: &[AssertionUse]) -> Scored {
    let (negative, total) = (assertions.iter().filter(|assertion| assertion.negative).count(), assertions.len());
    let count = format!("{negative} of {total} assertion{} negative", if total == 1 { " is" } else { "s are" });
    let guards = &subject.domain.summary.guards;
    if negative > 0 {
        return Scored::pass(count);
    }
    let Some(guard) = guards.iter().min_by_key(|guard| (subject.is_weak(guard), guard.strength)) else {
        return Scored { evidence: format!("{count}; no error is declared"), ..Scored::not_applicable() };
    };
    // Many paths may lead to one rejection.
    let places: FxHashSet<_> =
        guards.iter().map(|guard| (&guard.raised_at.file, guard.raised_at.span.range())).collect();
    let more = if places.len() > 1 { format!(" and {} more", places.len() - 1) } else { String::new() };
    let lack = format!("{count}; nothing asserts {}{more}", in_words(subject, guard));
    let is_enforced = guard.strength == Strength::Enforced;
    let reason = subject.uses.iter().find_map(|call| doubt(subject, call, is_enforced));
    match reason
        .or_else(|| subject.unseen_caller.clone().filter(|_| is_enforced))
        .or_else(|| guards.iter().find_map(|guard| subject.triggered_by_others(guard)))
    {
        Some(doubt) => Scored::unknown(format!("{lack}, but {doubt}")),
        None if guard.conditions.is_empty() || guard.strength == Strength::PassedUp => {
            Scored::shallow(lack, "a test that expects it to fail".to_owned())
        }
        None => Scored::shallow(lack, format!("a test that expects the failure at `{}`", guard.text)),
    }
}

fn in_words(subject: &Subject<'_, '_>, guard: &Guard) -> String {
    let quote = if guard.conditions.is_empty() && guard.raised.starts_with("an error") { "" } else { "`" };
    format!("{quote}{}{quote} ({})", guard.raised, subject.at(&guard.raised_at))
}

/// Why this call might check an error after all.
fn doubt<'a>(subject: &Subject<'_, 'a>, call: &Use<'a>, is_enforced: bool) -> Option<String> {
    let rejects = subject.domain.rejects(call);
    let expects_failure = call.may_have_raised || call.polarity() > Some(Polarity::Positive);
    match call.route {
        Route::Computed(_) | Route::Dynamic => (expects_failure || is_enforced).then(|| subject.indirect_path(call)),
        _ if rejects == Some(false) => None,
        _ if expects_failure => Some(format!(
            "{} has an assertion on an error that could not be tied to one call or evaluated",
            subject.test_at(call)
        )),
        _ if rejects == Some(true) => Some(format!(
            "{} passes a rejected value, but none of its assertions was read as negative",
            subject.test_at(call)
        )),
        Route::Forwarded(_)
            if is_enforced && (0..call.arguments.len()).any(|parameter| call.is_chosen_by_code(parameter)) =>
        {
            Some(subject.indirect_path(call))
        }
        _ => None,
    }
}

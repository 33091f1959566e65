//! Which calls an assertion counts for, where its subject does not say.

use std::ops::Range;

use testaudit_ir::Flags;

use super::Callee;
use super::production::Call;
use super::runs::Assertion;

/// A chain of calls on objects of unknown class is followed this far back.
const MOST_TIES: usize = 32;

/// Completes the assertions of one row, whose hooks made the calls in `set_up`.
pub(super) fn tie(assertions: &mut [Assertion<'_>], calls: &[Call<'_>], set_up: Range<usize>) {
    let of_kind = |fits: fn(&Callee<'_>) -> bool| {
        (set_up.start..calls.len()).filter(|call| fits(&calls[*call].callee)).collect::<Vec<_>>()
    };
    let acts = of_kind(|callee| matches!(callee, Callee::Definition(_) | Callee::Endpoint(_)));
    let requests = of_kind(|callee| matches!(callee, Callee::Endpoint(_)));
    for assertion in assertions {
        if assertion.calls.is_empty() {
            assertion.calls.extend(effect_of(assertion, &acts, &set_up));
        }
        // What is asserted of the calls that built a program checks the command that it ran.
        if let Some(request) = last_within(&requests, set_up.start..assertion.calls_before) {
            let built_it = |call: &&mut usize| calls[request].behind.contains(call);
            assertion.calls.iter_mut().filter(built_it).for_each(|call| *call = request);
        }
        add_calls_behind(&mut assertion.calls, calls);
    }
}

/// An assertion on something that no call produced checks an effect: that of the last call before
/// it, or, where it is set up in advance, that of the test's last call.
fn effect_of(assertion: &Assertion<'_>, acts: &[usize], set_up: &Range<usize>) -> Option<usize> {
    let before = last_within(acts, set_up.end..assertion.calls_before).filter(|_| !assertion.is_pending);
    before
        .or_else(|| last_within(acts, assertion.calls_before..usize::MAX))
        .or_else(|| last_within(acts, set_up.clone()))
}

fn last_within(sorted: &[usize], range: Range<usize>) -> Option<usize> {
    sorted[..sorted.partition_point(|call| *call < range.end)].last().copied().filter(|call| *call >= range.start)
}

/// Where a method is not known or not public, the check falls to the calls that made its object.
fn add_calls_behind(tied: &mut Vec<usize>, calls: &[Call<'_>]) {
    for next in 0..MOST_TIES {
        let Some(call) = tied.get(next).map(|call| &calls[*call]) else { return };
        let is_internal = matches!(call.callee, Callee::Definition(function) if function.has(Flags::INTERNAL));
        if is_internal || matches!(call.callee, Callee::Named(_)) {
            let fresh: Vec<_> = call.behind.iter().copied().filter(|behind| !tied.contains(behind)).collect();
            tied.extend(fresh);
        }
    }
}

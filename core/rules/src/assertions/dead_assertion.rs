use std::collections::BTreeMap;

use testaudit_analysis::liveness::{Cause, DeadCheck, Fault};

use super::Faulty;
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::{Finding, Test};
use crate::wording::{listed, quoted};

pub(super) const RULE: Rule = Rule {
    id: "dead-assertion",
    audit: Audit::Assertions,
    verdict: "review",
    default: Severity::Error,
    summary: "A check of production code cannot fail, or never runs.",
    doc: include_str!("dead_assertion.md"),
};

/// One finding holds the checks of a test that are dead for one cause. A check in a helper has one for all its tests.
pub(super) fn check(faulty: &[Faulty<'_>], tests: &[Test]) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, (Vec<&DeadCheck>, Vec<usize>)>::new();
    for Faulty { test, fault, .. } in faulty {
        let (Fault::Dead { checks, .. }, own) = (fault, &tests[*test].place) else { continue };
        for check in checks {
            let is_in_the_test = own.contains(&check.place);
            let (dead, held) =
                groups.entry((if is_in_the_test { own } else { &check.culprit }, check.cause)).or_default();
            dead.extend(dead.iter().all(|known| known.place != check.place).then_some(check));
            held.extend((held.last() != Some(test)).then_some(*test));
        }
    }
    groups.into_values().map(|(dead, held)| finding(&dead, held, tests)).collect()
}

fn finding(dead: &[&DeadCheck], held: Vec<usize>, tests: &[Test]) -> Finding {
    let first = dead[0];
    let titles = listed(held.iter().map(|&test| quoted(&tests[test].title)));
    let cause = cause_in_words(first.cause, first.culprit.line);
    let lines = listed(dead.iter().map(|check| check.place.line.to_string()));
    Finding {
        message: match dead {
            [_] => format!("A check of {titles} cannot fail: {cause}"),
            _ => format!("The checks of {titles} on lines {lines} cannot fail, all for one cause: {cause}"),
        },
        remedy: remedy(first.cause).to_owned(),
        parts: dead.iter().map(|check| check.print).collect(),
        ..Finding::about_tests(&RULE, &first.place, held, first.print, tests)
    }
}

/// `line` is that of the code which makes the check dead.
pub fn cause_in_words(cause: Cause, line: u32) -> String {
    match cause {
        Cause::Swallowed => format!("the handler on line {line} swallows the failure"),
        Cause::NoMatcher => format!("on line {line}, the matcher is missing or is never called"),
        Cause::AlwaysTrue => format!("what line {line} asserts is true by its form, whatever the values are"),
        Cause::ComparedWithItself => format!("line {line} compares a value with itself"),
        Cause::Unreachable => format!("line {line} keeps the test from getting there"),
        Cause::AfterTheRaise => format!("in the block on line {line}, an earlier call raises before the check runs"),
        Cause::NeverCalled => format!("nothing calls the function on line {line}"),
        Cause::NotCollected => format!("line {line} only records a failure, and nothing collects it"),
        Cause::InAnotherThread => format!("line {line} runs in another thread, and the test never asks how that ended"),
        Cause::NotAwaited => format!("the test ends without waiting for line {line}"),
    }
}

fn remedy(cause: Cause) -> &'static str {
    match cause {
        Cause::Swallowed => {
            "Take the check out of the handler's reach. To expect an error, use the framework's check for one."
        }
        Cause::NoMatcher => "Add the matcher, or the brackets that call it.",
        Cause::AlwaysTrue => "Assert the condition itself, with no tuple, function or constant alternative around it.",
        Cause::ComparedWithItself => "Compare it with a value that the test states.",
        Cause::Unreachable => "Let the test reach the check, or mark the test as skipped.",
        Cause::AfterTheRaise => "Move the check below the block.",
        Cause::NeverCalled => "Call the function, or move its checks into the test.",
        Cause::NotCollected => "Collect the soft assertions at the end of the test.",
        Cause::InAnotherThread => "Hand the value back to the test's own thread, and check it there.",
        Cause::NotAwaited => "Await it, or return its promise.",
    }
}

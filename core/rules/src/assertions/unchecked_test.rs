use testaudit_analysis::liveness::{Fault, Unchecked};

use super::Faulty;
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::{Finding, Test};
use crate::wording::quoted;

pub(super) const RULE: Rule = Rule {
    id: "unchecked-test",
    audit: Audit::Assertions,
    verdict: "review",
    default: Severity::Warning,
    summary: "A test runs production code, and can pass with no live assertion.",
    doc: include_str!("unchecked_test.md"),
};

pub(super) fn check(faulty: &[Faulty<'_>], tests: &[Test]) -> Vec<Finding> {
    let finding = |Faulty { test, fault, print }: &Faulty<'_>| {
        let Fault::Unchecked { reason, is_deliberate } = fault else { return None };
        let (proof, remedy) = in_words(reason);
        let excuse = if *is_deliberate { "; its title or a comment says that the code only must not fail" } else { "" };
        Some(Finding {
            severity: if *is_deliberate { Severity::Info } else { RULE.default },
            message: format!("{} runs production code, and {proof}{excuse}", quoted(&tests[*test].title)),
            remedy: if *is_deliberate { DELIBERATE } else { remedy }.to_owned(),
            ..Finding::about_tests(&RULE, &tests[*test].place, vec![*test], *print, tests)
        })
    };
    faulty.iter().filter_map(finding).collect()
}

const DELIBERATE: &str = "Check the result too, if there is one.";

fn in_words(reason: &Unchecked) -> (String, &'static str) {
    match reason {
        Unchecked::NoAssertion => (
            "asserts nothing".to_owned(),
            "Assert its result or its effect. If the code only must not fail, say so in the title.",
        ),
        Unchecked::OnlyConstant(check) => (
            format!("that code has no effect on what it asserts (line {})", check.line),
            "Assert something that the code returns or changes.",
        ),
        Unchecked::OnlyInHandler(handler) => (
            format!("passes unchecked if no error comes: it asserts only in a handler (line {})", handler.line),
            "Use the framework's check for an expected error, or fail the test after the call.",
        ),
        Unchecked::OnlyInBranch(branch) => (
            format!("passes unchecked if that code does not take the branch on line {}", branch.line),
            "Assert the condition, and then make the checks with no branch around them.",
        ),
        Unchecked::ReturnsEarly(exit) => (
            format!("passes unchecked if that code makes it return on line {}", exit.line),
            "Fail or skip the test there, instead of returning.",
        ),
    }
}

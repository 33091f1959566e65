//! The rules about tests that cannot fail.

mod dead_assertion;
mod hollow_test;
mod unchecked_test;

use testaudit_analysis::facts::TestStatus;
use testaudit_analysis::liveness::Fault;
use testaudit_ir::hash::Digest;

pub use self::dead_assertion::cause_in_words;
pub use self::hollow_test::excuse_hollow_tests;
use crate::evidence::Evidence;
use crate::rule::Rule;
use crate::verdicts::{Finding, Verdicts};

pub(crate) const RULES: &[&Rule] = &[&hollow_test::RULE, &dead_assertion::RULE, &unchecked_test::RULE];

/// A test that has the same kind of fault in every context that runs it.
struct Faulty<'a> {
    /// A position in [`Verdicts::tests`].
    test: usize,
    fault: &'a Fault,
    print: Digest,
}

pub(crate) fn judge(evidence: &Evidence<'_>, verdicts: &mut Verdicts) {
    let faulty: Vec<_> = (0..verdicts.tests.len()).filter_map(|test| faulty(evidence, test)).collect();
    for Faulty { test, fault, .. } in &faulty {
        let (rule, cannot_fail) = match fault {
            Fault::Hollow(_) => (hollow_test::RULE, true),
            Fault::Dead { has_another_check, .. } => (dead_assertion::RULE, !has_another_check),
            Fault::Unchecked { is_deliberate, .. } => (unchecked_test::RULE, !is_deliberate),
        };
        verdicts.tests[*test].cannot_fail = cannot_fail && (evidence.is_enabled)(rule.id);
    }
    let checks = [hollow_test::check, dead_assertion::check, unchecked_test::check];
    let findings: Vec<Finding> = checks.iter().flat_map(|check| check(&faulty, &verdicts.tests)).collect();
    verdicts.findings.extend(findings);
}

fn faulty<'a>(evidence: &Evidence<'a>, test: usize) -> Option<Faulty<'a>> {
    let mut runs = evidence.runs_of(test).filter(|run| run.status != TestStatus::Skipped);
    let first = runs.next()?;
    let fault = first.fault.as_deref()?;
    let is_alike = |other: &Fault| std::mem::discriminant(other) == std::mem::discriminant(fault);
    let is_always_so = runs.all(|run| run.fault.as_deref().is_some_and(is_alike));
    is_always_so.then_some(Faulty { test, fault, print: first.comparison.prints.whole })
}

use super::{RuleContext, Subject, location};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::Finding;

pub(super) const RULE: Rule = Rule {
    id: "degenerate-dimension",
    audit: Audit::Redundancy,
    verdict: "review",
    default: Severity::Info,
    summary: "A test adds an input to another, and the code only multiplies that input by zero.",
    doc: include_str!("degenerate_dimension.md"),
};

pub(super) fn check(ctx: &mut RuleContext<'_>, subjects: &[&Subject<'_>]) {
    for subject in subjects {
        let inputs = ctx.evidence.runs_of(subject.test).map(|run| run.comparison.idle_input.as_deref());
        let Some(idle) = inputs.reduce(Option::and).flatten() else { continue };
        let Ok(base) = subjects.binary_search_by_key(&&idle.base, |base| base.place).map(|found| subjects[found])
        else {
            continue;
        };
        let (test, base_case) = (subject.seen_from(subject.place), base.seen_from(subject.place));
        let product = location(&idle.product, subject.place);
        ctx.findings.push(Finding {
            message: format!(
                "{test} adds {} to {base_case}, but the code only multiplies it by zero, at {product}",
                idle.input
            ),
            remedy: "Give the test a base value that is not zero, so that a wrong use of this input would show."
                .to_owned(),
            ..ctx.finding(&RULE, subject.place, vec![subject.test, base.test], subject.prints.whole)
        });
    }
}

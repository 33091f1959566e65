use super::{RuleContext, location, quoted};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::Finding;

pub(super) const RULE: Rule = Rule {
    id: "shadowed-test",
    audit: Audit::Redundancy,
    verdict: "review",
    default: Severity::Error,
    summary: "A later definition of the same name keeps a test from ever running.",
    doc: include_str!("shadowed_test.md"),
};

pub(super) fn check(ctx: &mut RuleContext<'_>) {
    for (position, test) in ctx.tests.iter().enumerate() {
        let runs = || ctx.evidence.runs_of(position);
        let Some(run) = runs().next().filter(|_| runs().all(|run| run.shadowed_by.is_some())) else { continue };
        let Some(later) = &run.shadowed_by else { continue };
        ctx.findings.push(Finding {
            message: format!(
                "{} never runs: the definition at {} takes its name",
                quoted(&test.title),
                location(later, &test.place)
            ),
            remedy: "Rename one of the two so that both run, or delete this one if it is out of date.".to_owned(),
            ..ctx.finding(&RULE, &test.place, vec![position], run.comparison.prints.whole)
        });
    }
}

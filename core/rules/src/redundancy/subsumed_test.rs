use rustc_hash::FxHashMap;
use testaudit_analysis::comparison::Profile;

use super::{RuleContext, Subject};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::Finding;

pub(super) const RULE: Rule = Rule {
    id: "subsumed-test",
    audit: Audit::Redundancy,
    verdict: "review",
    default: Severity::Info,
    summary: "Another test takes all of a test's steps and makes all its checks.",
    doc: include_str!("subsumed_test.md"),
};

/// The longer tests that each test is held against.
const CANDIDATES: usize = 64;

/// A test that subsumes this one takes all its steps, so any one of them finds it.
pub(super) fn key(profile: &Profile) -> Option<u64> {
    profile.steps.as_ref()?.chain.last().copied()
}

/// The further steps by which a shorter test may find this one.
pub(super) fn answers(profile: &Profile) -> impl Iterator<Item = u64> {
    profile.steps.iter().flat_map(|steps| steps.chain.iter().rev().skip(1).copied())
}

pub(super) fn check(ctx: &mut RuleContext<'_>, subjects: &[&Subject<'_>]) {
    let subjects = || {
        subjects.iter().copied().filter(|subject| {
            subject.reads_title.is_none() && subject.shared_state.is_none() && !subject.profile.holds_tests
        })
    };
    let mut takers: FxHashMap<_, Vec<&Subject<'_>>> = FxHashMap::default();
    for subject in subjects() {
        for &step in chain(subject) {
            takers.entry(subject.steps_key(step)).or_default().push(subject);
        }
    }
    for short in subjects() {
        let rarest = chain(short).iter().map(|&step| &takers[&short.steps_key(step)]).min_by_key(|takers| takers.len());
        let candidates = rarest.into_iter().flatten().take(CANDIDATES);
        let longer = candidates.filter(|long| is_strict_subsequence(chain(short), chain(long)));
        if let Some(long) = longer.min_by_key(|long| (long.place.file != short.place.file, chain(long).len())) {
            report(ctx, short, long);
        }
    }
}

fn chain<'a>(subject: &Subject<'a>) -> &'a [u64] {
    subject.profile.steps.as_ref().map_or(&[], |steps| &steps.chain)
}

fn is_strict_subsequence(short: &[u64], long: &[u64]) -> bool {
    let mut rest = long.iter();
    short.len() < long.len() && short.iter().all(|step| rest.any(|known| known == step))
}

fn report(ctx: &mut RuleContext<'_>, short: &Subject<'_>, long: &Subject<'_>) {
    let (shorter, longer) = (short.seen_from(short.place), long.seen_from(short.place));
    ctx.findings.push(Finding {
        message: format!("{longer} takes every step of {shorter} with the same values, and more"),
        remedy: "Keep the shorter test if it points at a failure more clearly; it checks nothing that the longer one does not.".to_owned(),
        ..ctx.finding(&RULE, short.place, vec![short.test, long.test], short.prints.whole)
    });
}

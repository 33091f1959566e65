use std::cmp::Reverse;

use testaudit_analysis::comparison::titles::Promise;
use testaudit_analysis::comparison::{Profile, short};

use super::{RuleContext, Subject, keep_originals, listed, place_of, quoted, sole_exports};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::{Detail, Finding};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-test",
    audit: Audit::Redundancy,
    verdict: "redundant",
    default: Severity::Error,
    summary: "A test has the same body and the same context as another.",
    doc: include_str!("duplicate_test.md"),
};

/// What all copies share. The check also asks that nothing keeps them from being proven equal.
pub(super) fn key(profile: &Profile) -> Option<u64> {
    Some(short(profile.body))
}

pub(super) fn check<'s, 'a>(ctx: &mut RuleContext<'_>, subjects: Vec<&'s Subject<'a>>) -> Vec<&'s Subject<'a>> {
    let claims = sole_exports::claims(&subjects);
    let claim = |subject: &Subject<'_>| claims.get(&subject.test).copied().unwrap_or_default();
    let is_provable = |subject: &Subject<'_>| {
        subject.shared_state.is_none()
            && subject.lasting(|it| &it.carried).is_none()
            && subject.reads_title.is_none()
            && subject.profile.damaged_settings.is_none()
    };
    let key = |subject: &Subject<'a>| {
        let home = subject.lasting(|it| &it.exposed).map(|_| &subject.place.file);
        let key = (subject.whole, subject.changes(), home, subject.is_integration, claim(subject).set);
        let repetition = subject.titled.known.repetition;
        let names = subject.profile.read_names.as_ref().map(|names| names.digest);
        (is_provable(subject) && !repetition.is_claimed()).then_some((key, repetition, names))
    };
    keep_originals(subjects, key, |group| {
        let kept = best_to_keep(group, |subject| claim(subject).is_needed);
        let is_held = |subject: &&Subject<'_>| subject.test == kept.test || !subject.profile.is_relied_on;
        let group: Vec<_> = group.iter().copied().filter(is_held).collect();
        if group.len() > 1 {
            report(ctx, &group, kept);
        }
        kept.test
    })
}

/// First a test that cannot go; then one whose title fits, that the change did not add, and that stands beside its code.
fn best_to_keep<'s, 'a>(group: &[&'s Subject<'a>], is_needed: impl Fn(&Subject<'_>) -> bool) -> &'s Subject<'a> {
    let rank = |subject: &&Subject<'a>| {
        let promise = subject.promise(group);
        let is_broken = matches!(promise, Some(Promise::Broken(_)));
        let Subject { profile, is_changed, .. } = subject;
        (
            !is_needed(subject),
            !profile.is_relied_on,
            is_broken,
            *is_changed,
            promise.is_some(),
            Reverse(profile.nearness),
        )
    };
    group.iter().copied().min_by_key(rank).unwrap_or(group[0])
}

fn report(ctx: &mut RuleContext<'_>, group: &[&Subject<'_>], kept: &Subject<'_>) {
    let copies: Vec<_> = group.iter().copied().filter(|subject| subject.test != kept.test).collect();
    let promises = copies.iter().filter_map(|&copy| Some((copy, copy.promise(&[kept])?)));
    let (unsure, broken): (Vec<_>, Vec<_>) = promises.partition(|(_, promise)| *promise == Promise::Unsure);
    let tests = |copies: &[(&Subject<'_>, Promise<'_>)]| copies.iter().map(|(copy, _)| copy.test).collect();
    let gravest = broken.first().or(unsure.first());
    let place = place_of(&copies, gravest.map_or(copies[0], |(copy, _)| copy));
    let (original, verb) = (kept.seen_from(place), if copies.len() == 1 { "has" } else { "have" });
    let named = listed(copies.iter().map(|copy| copy.seen_from(place)));
    let remedy = match (gravest, copies.len()) {
        (Some((copy, Promise::Broken(word))), _) => format!(
            "Repair {}: its title says \"{word}\", which its body lacks. If that case is not wanted, delete it. Keep {original}.",
            quoted(copy.title)
        ),
        (Some((copy, Promise::Unsure)), _) => format!(
            "Read {}: its title may promise another case than the body shows. \
             If it does, make the test check that case; if not, delete it. Keep {original}.",
            quoted(copy.title)
        ),
        (None, 1) => format!("Delete the copy and keep {original}."),
        (None, count) => format!("Delete the {count} copies and keep {original}."),
    };
    let print = group.iter().map(|subject| subject.prints.whole).min().unwrap_or_default();
    ctx.findings.push(Finding {
        message: format!("{named} {verb} the same body and context as {original}"),
        remedy,
        detail: Detail::Duplicates { keep: kept.test, repair: tests(&broken), unsure: tests(&unsure) },
        ..ctx.finding_of(&RULE, place, group, print)
    });
}

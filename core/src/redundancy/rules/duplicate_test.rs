use super::{Court, Subject, listed, place_of, quoted, weed};
use crate::redundancy::titles;
use crate::rules::{Audit, Rule, Severity};
use crate::verdicts::{Detail, Finding};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-test",
    audit: Audit::Redundancy,
    verdict: "redundant",
    default: Severity::Error,
    summary: "A test has the same body and the same context as another.",
    doc: include_str!("duplicate_test.md"),
};

/// The titles that each copy's own is held against.
const RIVALS: usize = 8;

pub(super) fn check<'s, 'a>(court: &mut Court<'_>, subjects: Vec<&'s Subject<'a>>) -> Vec<&'s Subject<'a>> {
    let is_provable = |subject: &Subject<'_>| subject.shared_state.is_none() && subject.reads_title.is_none();
    let key = |subject: &Subject<'a>| is_provable(subject).then_some((subject.whole, &subject.profile.left_behind));
    weed(subjects, key, |copies| report(court, copies))
}

fn report(court: &mut Court<'_>, group: &[&Subject<'_>]) -> usize {
    let is_true_to_title =
        |subject: &Subject<'_>| group.iter().take(RIVALS).all(|rival| broken_promise(subject, rival).is_none());
    let kept = *(group.iter().find(|subject| subject.profile.is_relied_on))
        .or_else(|| group.iter().find(|subject| is_true_to_title(subject)))
        .unwrap_or(&group[0]);
    let group: Vec<_> =
        group.iter().copied().filter(|subject| subject.test == kept.test || !subject.profile.is_relied_on).collect();
    let copies: Vec<_> = group.iter().copied().filter(|subject| subject.test != kept.test).collect();
    if copies.is_empty() {
        return kept.test;
    }
    let repairs: Vec<_> = copies.iter().filter_map(|copy| Some((*copy, broken_promise(copy, kept)?))).collect();
    let place = place_of(&copies, repairs.first().map_or(copies[0], |(copy, _)| copy));
    let (original, verb) = (kept.seen_from(place), if copies.len() == 1 { "has" } else { "have" });
    let named = listed(copies.iter().map(|copy| copy.seen_from(place)));
    let remedy = match (repairs.first(), copies.len()) {
        (Some((copy, word)), _) => format!(
            "Repair {}: its title says \"{word}\", which its body lacks. If that case is not wanted, delete it. Keep {original}.",
            quoted(copy.title)
        ),
        (None, 1) => format!("Delete the copy and keep {original}."),
        (None, count) => format!("Delete the {count} copies and keep {original}."),
    };
    court.findings.push(Finding {
        message: format!("{named} {verb} the same body and context as {original}"),
        remedy,
        detail: Detail::Duplicates { keep: kept.test, repair: repairs.iter().map(|(copy, _)| copy.test).collect() },
        ..court.finding_of(
            &RULE,
            place,
            &group,
            group.iter().map(|subject| subject.prints.whole).min().unwrap_or_default(),
        )
    });
    kept.test
}

fn broken_promise<'a>(copy: &Subject<'a>, original: &Subject<'_>) -> Option<&'a str> {
    titles::broken_promise((copy.title, copy.profile.title), (original.title, original.profile.title))
}

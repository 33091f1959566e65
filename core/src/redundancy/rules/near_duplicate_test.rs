use super::{Court, Subject, listed, place_of, weed};
use crate::rules::{Audit, Rule, Severity};
use crate::verdicts::Finding;

pub(super) const RULE: Rule = Rule {
    id: "near-duplicate-test",
    audit: Audit::Redundancy,
    verdict: "review",
    default: Severity::Warning,
    summary: "Two tests make the same calls and checks, but are not proven equal.",
    doc: include_str!("near_duplicate_test.md"),
};

pub(super) fn check<'s, 'a>(court: &mut Court<'_>, subjects: Vec<&'s Subject<'a>>) -> Vec<&'s Subject<'a>> {
    let key = |subject: &Subject<'_>| {
        Some(subject.steps_key(
            subject.profile.steps.as_ref().map_or(crate::redundancy::short(subject.whole), |steps| steps.loose),
        ))
    };
    weed(subjects, key, |group| {
        let alike: Vec<_> = group.iter().copied().filter(|subject| !differ_in_types(subject, group[0])).collect();
        if alike.len() > 1 {
            report(court, &alike);
        }
        group[0].test
    })
}

/// The same temporaries with other declared types may call other overloads.
fn differ_in_types(first: &Subject<'_>, second: &Subject<'_>) -> bool {
    let typed = |subject: &Subject<'_>| subject.profile.steps.as_ref().map(|steps| steps.typed).unwrap_or_default();
    let ((count, types), (other_count, other_types)) = (typed(first), typed(second));
    count == other_count && types != other_types
}

fn report(court: &mut Court<'_>, group: &[&Subject<'_>]) {
    let place = place_of(group, group[1]);
    let named = listed(group.iter().map(|subject| subject.seen_from(place)));
    let are_identical = group.iter().all(|subject| subject.whole == group[0].whole);
    let state = group.iter().find_map(|subject| subject.shared_state);
    let title = group.iter().find_map(|subject| subject.reads_title);
    let alike =
        if are_identical { "have the same body" } else { "make the same calls and checks with the same values" };
    let changes = || group.iter().map(|subject| subject.profile.left_behind.as_deref());
    let change = changes().rev().flatten().next().filter(|last| changes().any(|change| change != Some(last)));
    let (doubt, remedy) = match (title, state, change) {
        (Some(how), ..) => (
            format!("their titles may change what they do ({how})"),
            "If what each title selects is the same too, keep one.",
        ),
        (_, Some(state), _) => {
            (format!("one may see what another left in {state}"), "If none depends on running after another, keep one.")
        }
        (.., Some(place)) => (
            format!("not all run after the lasting change that another test makes at {place}"),
            "If that change makes no difference to them, keep one.",
        ),
        _ => (
            "they are written differently, so they are not proven equal".to_owned(),
            "Read them side by side; if they check the same thing, keep the clearer one.",
        ),
    };
    court.findings.push(Finding {
        message: format!("{named} {alike}, but {doubt}"),
        remedy: remedy.to_owned(),
        ..court.finding_of(
            &RULE,
            place,
            group,
            group.iter().map(|subject| subject.prints.whole).min().unwrap_or_default(),
        )
    });
}

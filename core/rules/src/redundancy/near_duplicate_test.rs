use testaudit_analysis::comparison::lasting::Lasting;
use testaudit_analysis::comparison::reflection::ReadNames;
use testaudit_analysis::comparison::titles::Promise;
use testaudit_analysis::comparison::{Profile, short};

use super::{RuleContext, Subject, duplicate_test, keep_originals, listed, place_of, quoted};
use crate::rule::{Audit, Rule, Severity};
use crate::verdicts::Finding;

pub(super) const RULE: Rule = Rule {
    id: "near-duplicate-test",
    audit: Audit::Redundancy,
    verdict: "review",
    default: Severity::Warning,
    summary: "Two tests make the same calls and checks, but are not proven equal.",
    doc: include_str!("near_duplicate_test.md"),
};

/// A test whose steps are not known pairs only with identical ones, which [`duplicate_test::key`] finds.
pub(super) fn key(profile: &Profile) -> Option<u64> {
    Some(profile.steps.as_ref()?.loose)
}

pub(super) fn check<'s, 'a>(ctx: &mut RuleContext<'_>, subjects: Vec<&'s Subject<'a>>) -> Vec<&'s Subject<'a>> {
    let key = |subject: &Subject<'_>| Some(subject.steps_key(key(subject.profile).unwrap_or(short(subject.whole))));
    keep_originals(subjects, key, |group| {
        let alike: Vec<_> = group.iter().copied().filter(|subject| !differ_in_types(subject, group[0])).collect();
        if alike.len() > 1 {
            report(ctx, &alike);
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

fn report(ctx: &mut RuleContext<'_>, group: &[&Subject<'_>]) {
    let place = place_of(group, group[1]);
    let named = listed(group.iter().map(|subject| subject.seen_from(place)));
    let are_identical = group.iter().all(|subject| subject.whole == group[0].whole);
    let alike =
        if are_identical { "have the same body" } else { "make the same calls and checks with the same values" };
    let doubt = doubt_of_state(group, are_identical).or_else(|| doubt_of_runs(group, are_identical));
    let later_doubt = || doubt_of_lasting_state(group).or_else(|| doubt_of_words(group));
    let of_copies = (are_identical && doubt.is_none()).then(later_doubt).flatten();
    let was_duplicate = of_copies.is_some();
    let (doubt, remedy) = doubt.or(of_copies).unwrap_or_else(|| {
        let remedy = "Read them side by side; if they check the same thing, keep the clearer one.";
        ("they are written differently, so they are not proven equal".to_owned(), remedy)
    });
    let unfulfilled = are_identical.then(|| unfulfilled_title(group)).flatten().unwrap_or_default();
    let print = group.iter().map(|subject| subject.prints.whole).min().unwrap_or_default();
    // Baselines know such tests by the fingerprint of a duplicate, which stays theirs unless other copies have it.
    let as_duplicate = was_duplicate.then(|| ctx.finding_of(&duplicate_test::RULE, place, group, print).fingerprint);
    let is_free = |fingerprint: &_| ctx.findings.iter().all(|other| other.fingerprint != *fingerprint);
    let finding = ctx.finding_of(&RULE, place, group, print);
    let fingerprint = as_duplicate.filter(is_free).unwrap_or(finding.fingerprint);
    ctx.findings.push(Finding {
        fingerprint,
        message: format!("{named} {alike}, but {doubt}"),
        remedy: format!("{remedy}{unfulfilled}"),
        ..finding
    });
}

/// Why equal code may do different things, and the remedy.
fn doubt_of_state(group: &[&Subject<'_>], are_identical: bool) -> Option<(String, &'static str)> {
    if let Some(how) = group.iter().find_map(|subject| subject.reads_title) {
        let remedy = "If what each title selects is the same too, keep one.";
        return Some((format!("their titles may change what they do ({how})"), remedy));
    }
    if let Some(state) = group.iter().find_map(|subject| subject.shared_state) {
        let remedy = "If none depends on running after another, keep one.";
        return Some((format!("one may see what another left in {state}"), remedy));
    }
    let differs = |field: fn(&Lasting) -> &Option<Box<str>>| {
        let changes = || group.iter().map(|subject| subject.lasting(field));
        changes().rev().flatten().next().filter(|last| are_identical && changes().any(|change| change != Some(last)))
    };
    let remedy = "If that change makes no difference to them, keep one.";
    if let Some(change) = differs(|it| &it.left_behind) {
        return Some((format!("not all run after the lasting change to {change}"), remedy));
    }
    differs(|it| &it.loaded).map(|change| (format!("their files load different code, and {change}"), remedy))
}

/// Why the state of the code under test may make identical tests differ, and the remedy.
fn doubt_of_lasting_state(group: &[&Subject<'_>]) -> Option<(String, &'static str)> {
    if let Some(state) = group.iter().find_map(|subject| subject.lasting(|it| &it.carried)) {
        let remedy = "If none depends on running after another, keep one.";
        return Some((format!("one may see what an earlier test left in {state}"), remedy));
    }
    let are_apart = group.iter().any(|subject| subject.place.file != group[0].place.file);
    let state = group.iter().find_map(|subject| subject.lasting(|it| &it.exposed)).filter(|_| are_apart)?;
    let remedy = "If no test changes that in a way that matters to them, keep one.";
    Some((format!("the tests that run between their files may change {state}"), remedy))
}

/// Why one test may not stand in for another that does the same, and the remedy.
fn doubt_of_runs(group: &[&Subject<'_>], are_identical: bool) -> Option<(String, &'static str)> {
    if group.iter().any(|subject| subject.is_integration != group[0].is_integration) {
        let remedy = "If every run of one takes the other too, keep one.";
        return Some(("only some are integration tests, which may run apart".to_owned(), remedy));
    }
    if let Some(file) = group.iter().find_map(|subject| subject.profile.damaged_settings.as_deref()) {
        let remedy = "Mend that file, and audit again.";
        return are_identical.then(|| (format!("{file} cannot be read, and may keep one from running"), remedy));
    }
    let remedy = "If both exports are meant to stay, keep a test for each.";
    let differ = are_identical && group.iter().any(|subject| subject.profile.exports != group[0].profile.exports);
    differ.then(|| ("they reach the code through different exports, which no other test uses".to_owned(), remedy))
}

/// Why the words in which identical tests differ may matter, and the remedy.
fn doubt_of_words(group: &[&Subject<'_>]) -> Option<(String, &'static str)> {
    let names = || group.iter().map(|subject| subject.profile.read_names.as_deref());
    let differs = |read: &&ReadNames| names().any(|other| other.is_none_or(|other| other.digest != read.digest));
    if let Some(ReadNames { reader, .. }) = names().flatten().find(differs) {
        let remedy = "If those names make no difference to that code, keep one.";
        return Some((
            format!("they differ in names or text that the code at {reader} may read by reflection"),
            remedy,
        ));
    }
    let repetition = |subject: &Subject<'_>| subject.titled.known.repetition;
    let says_repeat = |subject| group.iter().find_map(|other| repetition(subject).word_beside(repetition(other)));
    let (title, word) = group.iter().rev().find_map(|subject| Some((quoted(subject.title), says_repeat(subject)?)))?;
    let remedy = "If the second run shows nothing that the first does not, keep one.";
    Some((format!("the title of {title} says \"{word}\", so it may be a repeat on purpose"), remedy))
}

/// A sentence to add to the remedy.
fn unfulfilled_title(group: &[&Subject<'_>]) -> Option<String> {
    group.iter().find_map(|subject| match subject.promise(group)? {
        Promise::Broken(word) => {
            Some(format!(" The title of {} says \"{word}\", which its body lacks.", quoted(subject.title)))
        }
        Promise::Unsure => None,
    })
}

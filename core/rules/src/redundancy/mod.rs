//! The rules. They read comparisons only, and pair tests by hash or within a bounded bucket.

mod degenerate_dimension;
mod duplicate_row;
mod duplicate_test;
mod grouping;
mod near_duplicate_test;
mod parameterization_candidate;
mod shadowed_test;
mod sole_exports;
mod subsumed_test;

use std::hash::Hash;

use rustc_hash::FxHashMap;
use testaudit_analysis::comparison::lasting::Lasting;
use testaudit_analysis::comparison::prints::Fingerprints;
use testaudit_analysis::comparison::titles::{self, Promise, Titled};
use testaudit_analysis::comparison::{Profile, short};
use testaudit_analysis::facts::TestStatus;
use testaudit_ir::Place;
use testaudit_ir::hash::{Digest, Hasher};

pub use self::grouping::index_test_file;
use crate::evidence::Evidence;
use crate::rule::Rule;
use crate::verdicts::{Finding, Test, Verdicts};
use crate::wording::{listed, location, quoted};

pub(crate) const RULES: &[&Rule] = &[
    &duplicate_test::RULE,
    &duplicate_row::RULE,
    &parameterization_candidate::RULE,
    &near_duplicate_test::RULE,
    &subsumed_test::RULE,
    &degenerate_dimension::RULE,
    &shadowed_test::RULE,
];

/// The rules that report a copy of a whole test, proven or not.
pub(crate) const COPY_RULES: &[&Rule] = &[&duplicate_test::RULE, &near_duplicate_test::RULE];

pub(crate) fn judge(evidence: &Evidence<'_>, verdicts: &mut Verdicts) {
    let mut ctx = RuleContext { evidence, tests: &verdicts.tests, findings: Vec::new() };
    let subjects: Vec<_> = (0..ctx.tests.len()).filter_map(|test| ctx.subject(test)).collect();
    // Each rule hands on the tests that it has not already called a copy of another.
    let originals = duplicate_test::check(&mut ctx, subjects.iter().collect());
    let distinct = near_duplicate_test::check(&mut ctx, originals.clone());
    parameterization_candidate::check(&mut ctx, &originals);
    if (evidence.is_enabled)(subsumed_test::RULE.id) {
        subsumed_test::check(&mut ctx, &distinct);
    }
    degenerate_dimension::check(&mut ctx, &distinct);
    duplicate_row::check(&mut ctx);
    shadowed_test::check(&mut ctx);
    verdicts.findings.append(&mut ctx.findings);
}

struct RuleContext<'a> {
    evidence: &'a Evidence<'a>,
    tests: &'a [Test],
    findings: Vec<Finding>,
}

/// A test that takes part in comparison.
struct Subject<'a> {
    /// A position in [`Verdicts::tests`].
    test: usize,
    place: &'a Place,
    title: &'a str,
    /// The titles of its first run.
    titled: Titled<'a>,
    prints: Fingerprints,
    /// Of its frontend, its project, and the contexts of all its runs.
    context: Digest,
    /// Of the same, each context with the body as it reads there.
    whole: Digest,
    /// That of its first run.
    profile: &'a Profile,
    shared_state: Option<&'a str>,
    reads_title: Option<&'a str>,
    /// Of each of its runs.
    lasting: Vec<&'a Lasting>,
    is_changed: bool,
    is_integration: bool,
}

impl<'a> RuleContext<'a> {
    fn subject(&self, test: usize) -> Option<Subject<'a>> {
        let runs =
            || self.evidence.runs_of(test).filter(|run| run.status != TestStatus::Skipped && run.shadowed_by.is_none());
        let mut profiles: Vec<&Profile> = runs().map(|run| run.comparison.profile.as_deref()).collect::<Option<_>>()?;
        profiles.sort_by_key(|profile| (profile.context, profile.body));
        let about = &self.evidence.test_files[self.evidence.runs[test][0].0].about;
        let (mut context, mut bodies) = (Hasher::default(), Hasher::default());
        context.text(&about.frontend).text(&about.project);
        for profile in &profiles {
            context.digest(profile.context);
            bodies.digest(profile.body);
        }
        let context = context.finish();
        let first = runs().next()?;
        Some(Subject {
            test,
            place: &self.tests[test].place,
            title: &self.tests[test].title,
            titled: Titled {
                title: &first.title,
                groups: &first.groups,
                known: first.comparison.profile.as_ref()?.title,
            },
            prints: first.comparison.prints,
            context,
            whole: bodies.digest(context).finish(),
            profile: profiles.first()?,
            is_changed: (self.evidence.is_changed)(&self.tests[test].place.file),
            is_integration: self.tests[test].runs_apart,
            lasting: profiles.iter().filter_map(|profile| profile.lasting.as_deref()).collect(),
            shared_state: profiles.iter().find_map(|profile| profile.shared_state.as_deref()),
            reads_title: profiles.iter().find_map(|profile| profile.reads_title.as_deref()),
        })
    }

    /// A finding with the rule's defaults, whose fingerprint is made of `print`.
    fn finding(&self, rule: &'static Rule, place: &Place, tests: Vec<usize>, print: Digest) -> Finding {
        Finding::about_tests(rule, place, tests, print, self.tests)
    }

    /// A finding that holds a whole group, with a part for each test.
    fn finding_of(&self, rule: &'static Rule, place: &Place, group: &[&Subject<'_>], print: Digest) -> Finding {
        let tests = group.iter().map(|subject| subject.test).collect();
        Finding {
            parts: group.iter().map(|subject| subject.prints.whole).collect(),
            ..self.finding(rule, place, tests, print)
        }
    }
}

impl<'a> Subject<'a> {
    /// The gravest thing that its title promises beyond those of these identical tests.
    fn promise(&self, rivals: &[&Subject<'_>]) -> Option<Promise<'a>> {
        const MAX_RIVALS: usize = 8;
        rivals.iter().take(MAX_RIVALS).filter_map(|rival| titles::promise(self.titled, rival.titled)).max()
    }

    /// The first description that one of its runs has in this field.
    fn lasting(&self, field: impl Fn(&'a Lasting) -> &'a Option<Box<str>>) -> Option<&'a str> {
        self.lasting.iter().find_map(|lasting| field(lasting).as_deref())
    }

    /// The changes of other tests, hooks and imports that it runs after.
    fn changes(&self) -> Vec<&'a str> {
        self.lasting
            .iter()
            .flat_map(|lasting| [&lasting.left_behind, &lasting.loaded])
            .flatten()
            .map(|it| &**it)
            .collect()
    }

    fn holds(&self, other: &Subject<'_>) -> bool {
        self.profile.holds_tests && self.place.contains(other.place)
    }

    /// Its title and line, with the file if that is not the file of `from`.
    fn seen_from(&self, from: &Place) -> String {
        format!("{} ({})", quoted(self.title), location(self.place, from))
    }

    fn steps_key(&self, hash: u64) -> (u64, u64) {
        (short(self.context), hash)
    }
}

/// Where a group's finding points: at the last test that the change touches, else at `usual`.
fn place_of<'a>(group: &[&Subject<'a>], usual: &Subject<'a>) -> &'a Place {
    group.iter().rfind(|subject| subject.is_changed).map_or(usual.place, |subject| subject.place)
}

/// The subjects with equal keys, in the order of their first.
fn groups<'s, 'a, K: Eq + Hash>(
    subjects: &[&'s Subject<'a>],
    key: impl Fn(&Subject<'a>) -> Option<K>,
) -> Vec<Vec<&'s Subject<'a>>> {
    let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Vec<_>>::new());
    for (key, &subject) in subjects.iter().filter_map(|subject| Some((key(subject)?, subject))) {
        let position = *positions.entry(key).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(subject),
            None => groups.push(vec![subject]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Groups subjects, has `report` name the one of each group that stays, and gives those that stay.
/// The subtests of a copied parent go with it, so that no copy is reported twice.
fn keep_originals<'s, 'a, K: Eq + Hash>(
    mut subjects: Vec<&'s Subject<'a>>,
    key: impl Fn(&Subject<'a>) -> Option<K>,
    mut report: impl FnMut(&[&'s Subject<'a>]) -> usize,
) -> Vec<&'s Subject<'a>> {
    let mut groups = groups(&subjects, key);
    // Outer parents first; a copy may differ in length, but never so much as to pass its own parent.
    groups.sort_by_key(|group| {
        std::cmp::Reverse(
            group
                .iter()
                .filter(|subject| subject.profile.holds_tests)
                .map(|subject| subject.place.span.range().len())
                .max(),
        )
    });
    let mut is_gone = vec![false; subjects.last().map_or(0, |subject| subject.test + 1)];
    for mut group in groups {
        group.retain(|subject| !is_gone[subject.test]);
        if group.len() < 2 {
            continue;
        }
        group.sort_by_key(|subject| subject.is_changed);
        let kept = report(&group);
        for copy in group.iter().filter(|subject| subject.test != kept) {
            let later = &subjects[subjects.partition_point(|subject| subject.test <= copy.test)..];
            for gone in later.iter().take_while(|subject| copy.holds(subject)).chain([copy]) {
                is_gone[gone.test] = true;
            }
        }
    }
    subjects.retain(|subject| !is_gone[subject.test]);
    subjects
}

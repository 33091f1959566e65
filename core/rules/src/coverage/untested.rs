//! The findings on decisions that no test meets.

use testaudit_analysis::decisions::{DecisionKind, Purpose};
use testaudit_ir::Place;
use testaudit_ir::hash::{Digest, Hasher};

use super::decisions::{self, Decisions, Doubt, Judged, State};
use super::ledger::{Ledger, Share};
use super::{findings, rules};
use crate::rule::{Rule, Severity};
use crate::verdicts::{Basis, Detail, Finding, Former, Gap, Gaps, Outcome, Verdicts, survey};

/// Survives moves and new layout, and is the same whichever rule reports the decision.
pub(super) fn identity(judged: &Judged<'_>, decisions: &Decisions<'_>) -> Digest {
    let tokens = |text: &str| {
        text.chars().filter(|it| it.is_alphanumeric() || "<>=!&|".contains(*it)).take(48).collect::<String>()
    };
    let guard = judged.rejection().and_then(|rejection| rejection.guard.as_ref());
    // A rejection goes by its condition, so that a new wording of its message changes nothing.
    let text = guard.map_or(&judged.decision.text, |(condition, ..)| condition);
    Hasher::default()
        .tag(judged.kind() as u8)
        .text(&decisions.graph.units[judged.unit].unit.title)
        .text(&tokens(text))
        .finish()
}

pub(super) fn aliases(judged: &Judged<'_>, decisions: &Decisions<'_>) -> Vec<Digest> {
    let (title, decision) = (&decisions.graph.units[judged.unit].unit.title, judged.decision);
    survey::aliases(judged.kind(), title, decision.shape, decision.message)
}

/// Tells a decision from all others in one run.
pub(super) fn site_key(judged: &Judged<'_>) -> Digest {
    let mut hasher = Hasher::default();
    judged.decision.node.write(hasher.text(&judged.decision.place.file).tag(judged.kind() as u8)).finish()
}

pub(super) struct Reporter<'r, 'a> {
    pub decisions: &'r Decisions<'a>,
    pub ledger: &'r Ledger,
    pub verdicts: &'r Verdicts,
}

impl<'r, 'a> Reporter<'r, 'a> {
    /// Leaves out the thresholds that findings on bounds stand for.
    pub fn findings(&self, covered: &[&Judged<'a>]) -> Vec<Finding> {
        let is_covered =
            |judged: &Judged<'a>| judged.threshold().is_some() && covered.iter().any(|it| std::ptr::eq(*it, judged));
        let untested = self.decisions.all.iter().filter(|it| matches!(it.state, State::Untested(_)) && !is_covered(it));
        let is_unreached = |it: &&Judged<'a>| {
            matches!(it.state, State::Unreached)
                && !self.decisions.reach[it.unit].by_integration_tests
                && !is_named_like_a_test(&it.decision.place.file)
                && self.decisions.graph.units[it.unit].inventory.purpose != Purpose::RunByConvention
        };
        let unreached: Vec<_> =
            self.decisions.all.iter().filter(is_unreached).map(|it| (self.widest_unreached(it.unit), it)).collect();
        let of_code = unreached.chunk_by(|one, next| one.0 == next.0).filter_map(|same| self.of_unreached(same));
        untested.filter_map(|judged| self.of_decision(judged)).chain(of_code).collect()
    }

    fn shares(&self, judged: &Judged<'a>) -> &'r [Share] {
        self.ledger.shares.get(&judged.decision.place).map_or(&[], Vec::as_slice)
    }

    /// The entry points that have a decision in their own code or in their contract. `None` if all are exempt.
    fn owners(&self, judged: &Judged<'a>) -> Option<Vec<usize>> {
        let of_code = self.ledger.owners.get(&judged.unit).into_iter().flatten().copied();
        let mut owners: Vec<_> = of_code.chain(self.shares(judged).iter().map(|share| share.entry_point)).collect();
        let has_any = !owners.is_empty();
        owners.retain(|owner| self.verdicts.entry_points[*owner].verdict != Outcome::Exempt);
        // The function's own entry point comes first.
        let place = &self.decisions.graph.units[judged.unit].unit.place;
        owners.sort_by_key(|owner| (self.verdicts.entry_points[*owner].place != *place, *owner));
        owners.dedup();
        (!has_any || !owners.is_empty()).then_some(owners)
    }

    fn of_decision(&self, judged: &Judged<'a>) -> Option<Finding> {
        let (owners, reach) = (self.owners(judged)?, &self.decisions.reach[judged.unit]);
        let lacks_a_negative =
            owners.iter().any(|owner| self.verdicts.entry_points[*owner].neg.result == Outcome::Shallow);
        let rule = match judged.decision.kind {
            DecisionKind::Rejection(_) if lacks_a_negative => &rules::UNTESTED_ERROR,
            DecisionKind::Rejection(_) => &rules::UNASSERTED_ERROR,
            DecisionKind::Threshold(_) => &rules::UNTESTED_THRESHOLD,
            DecisionKind::Branch(_) => &rules::UNTESTED_BRANCH,
        };
        let shares = self.shares(judged);
        // A library that calls it back may take its failure, and one that only may call it may never do so.
        let may_never_run = (reach.followed.is_empty() || reach.is_called_back) && owners.is_empty();
        let is_behind_a_limit = reach.followed.is_empty()
            && reach.first_arrival.is_some_and(|arrival| self.decisions.is_due_to_a_limit(Doubt::Call(arrival)));
        let is_incidental = judged.rejection().is_some_and(|it| it.is_incidental)
            || !shares.is_empty() && shares.iter().all(|share| share.is_weak)
            || self.decisions.is_repeated(judged);
        let example =
            shares.iter().find_map(|share| share.example.as_ref()).map(|example| format!(", as with {example}"));

        let title = &self.decisions.graph.units[judged.unit].unit.title;
        let test_file = self.test_file(judged, &owners);
        let (case, fingerprint) =
            (judged.case_to_add() + &example.unwrap_or_default(), identity(judged, self.decisions));
        Some(Finding {
            severity: if is_incidental || may_never_run || is_behind_a_limit || reach.by_integration_tests {
                Severity::Warning
            } else {
                rule.default
            },
            message: format!("`{title}`: {}", judged.lack()),
            remedy: findings::remedy(&case, test_file),
            case_to_add: Some(case),
            entry_point: owners.first().copied(),
            ..self.finding(rule, &judged.decision.place, fingerprint, &[judged], &owners, test_file)
        })
    }

    /// The file to extend is one whose tests run the decision's function, and do not just mock it.
    fn test_file(&self, judged: &Judged<'a>, owners: &[usize]) -> Option<&'r str> {
        let (file, followed) = (&judged.decision.place.file, &self.decisions.reach[judged.unit].followed);
        let mut running = followed.iter().map(|test| self.verdicts.tests[*test].place.file.as_str());
        let file_of = |owner: &usize| findings::test_file_of(&[*owner], self.verdicts);
        let mut beside_it = owners.iter().filter(|owner| self.verdicts.entry_points[**owner].place.file == *file);
        let of_a_running_owner = owners.iter().filter_map(file_of).find(|it| running.clone().any(|other| other == *it));
        of_a_running_owner
            .or(running.next())
            .or_else(|| beside_it.find_map(file_of))
            .or_else(|| self.test_file_for(file))
            .or_else(|| owners.iter().find_map(file_of))
    }

    /// A file whose tests run some function of a production file.
    pub fn test_file_for(&self, file: &str) -> Option<&'r str> {
        let mut tests = self.decisions.graph.units_in(file).flat_map(|unit| &self.decisions.reach[unit].followed);
        tests.next().map(|test| self.verdicts.tests[*test].place.file.as_str())
    }

    /// The outermost function around a unit that no test reaches, or the file if tests reach none of its functions.
    fn widest_unreached(&self, unit: usize) -> usize {
        let (graph, reach) = (&self.decisions.graph, &self.decisions.reach);
        let is_reached = |unit: &usize| reach[*unit].is_reached() || reach[*unit].by_integration_tests;
        let file = &graph.units[unit].about.file;
        let outer =
            |inner: &usize| graph.unit_at(file, graph.units[*inner].unit.outer?).filter(|outer| !is_reached(outer));
        let mut functions = graph.units_in(file).filter(|unit| graph.units[*unit].unit.is_function());
        let widest = std::iter::successors(Some(unit), outer).last().unwrap_or(unit);
        if functions.any(|function| is_reached(&function)) { widest } else { graph.units_in(file).start }
    }

    fn of_unreached(&self, same: &[(usize, &Judged<'a>)]) -> Option<Finding> {
        let all: Vec<_> = same.iter().map(|(_, judged)| *judged).filter(|it| self.owners(it).is_some()).collect();
        let (unit, first) = (self.decisions.graph.units[same.first()?.0].unit, *all.first()?);
        let count =
            if all.len() == 1 { "its decision".to_owned() } else { format!("any of its {} decisions", all.len()) };
        let (what, place) = match unit.is_function() {
            true if unit.outer.is_some() => (format!("this function in `{}`", unit.title), &unit.place),
            true => (format!("`{}`", unit.title), &unit.place),
            false if self.decisions.graph.units[first.unit].unit.is_function() => {
                ("any function of this file".to_owned(), &self.decisions.graph.units[first.unit].unit.place)
            }
            false => ("this file".to_owned(), &first.decision.place),
        };
        let fingerprint = findings::fingerprint(&rules::UNTESTED_CODE, &unit.title, "");
        let owners: Vec<_> = all.iter().flat_map(|judged| self.owners(judged)).flatten().collect();
        let test_file = self.test_file_for(&place.file);
        let mut finding = self.finding(&rules::UNTESTED_CODE, place, fingerprint, &all, &owners, test_file);
        finding.message = format!("no test can reach {what}, so none meets {count}");
        let test_file = test_file.map(|file| format!(" to {file}")).unwrap_or_default();
        finding.remedy = format!("Add a test{test_file} that runs it. If nothing uses it, delete it.");
        finding.case_to_add = Some(format!("a test that runs {what}"));
        Some(finding)
    }

    /// A finding without its words.
    fn finding(
        &self,
        rule: &'static Rule,
        place: &Place,
        fingerprint: Digest,
        all: &[&Judged<'a>],
        owners: &[usize],
        test_file: Option<&str>,
    ) -> Finding {
        let code = &self.decisions.graph.units[all[0].unit];
        let (tests, unread) = decisions::origins(&self.decisions.reach[all[0].unit]);
        let test_files = tests.into_iter().flat_map(|test| self.verdicts.tests[test].run_by.iter().copied()).collect();
        let mut basis = Basis::default();
        basis.add(&Basis { test_files, source_files: unread.into_iter().chain([code.source]).collect() });
        owners.iter().for_each(|owner| basis.add(&self.verdicts.entry_points[*owner].basis));
        let guards = all.iter().filter_map(|it| it.rejection()?.guard.as_ref()).map(|(_, place, _)| place.clone());
        let former = all.iter().enumerate().flat_map(|(stands_for, judged)| {
            let of_bound = self.ledger.former_bounds.get(&judged.decision.place).into_iter().flatten();
            self.shares(judged)
                .iter()
                .flat_map(|share| &share.former)
                .chain(of_bound)
                .map(move |it| Former { stands_for, ..*it })
        });
        let gaps = Gaps {
            decisions: all.iter().map(|it| Gap { place: it.decision.place.clone(), kind: it.kind() }).collect(),
            sites: all.iter().map(|judged| site_key(judged)).collect(),
            language: code.about.language.clone(),
            project: code.about.project.clone(),
            former: former.collect(),
            excused_at: findings::places_of(owners, self.verdicts, &self.ledger.commented)
                .chain(guards)
                .chain([code.unit.place.clone()])
                .collect(),
        };
        Finding {
            test_file: test_file.map(str::to_owned),
            parts: all.iter().map(|judged| identity(judged, self.decisions)).collect(),
            aliases: all.iter().map(|judged| aliases(judged, self.decisions)).collect(),
            detail: Detail::Gaps(Box::new(gaps)),
            basis,
            ..Finding::new(rule, place.clone(), fingerprint)
        }
    }
}

/// A file that no runner collects may still be a test, which nobody expects to be tested.
pub(super) fn is_named_like_a_test(file: &str) -> bool {
    let mut words = testaudit_ir::path::file_name(file).split(['.', '_', '-']);
    words.any(|word| matches!(word, "test" | "tests" | "spec" | "conftest"))
}

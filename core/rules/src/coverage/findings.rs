//! From the gaps of entry points' contracts to findings.

use rustc_hash::FxHashSet;
use testaudit_analysis::contracts::FunctionFacts;
use testaudit_ir::hash::{Digest, Hasher};

use super::decisions::{Decisions, Judged};
use super::ledger::{Clause, ClauseKind, Ledger};
use super::scores::Gap;
use super::{rules, untested};
use crate::rule::{Rule, Severity};
use crate::verdicts::{self, Detail, EntryPoint, Finding, Former, GapKind, Gaps, Verdicts};

/// What names all the untested errors of one entry point, under each rule.
pub(super) const WHOLE_KEYS: [(&Rule, &str); 2] =
    [(&rules::UNTESTED_ERROR, "negative"), (&rules::UNASSERTED_ERROR, "unasserted")];

const MOST_BOUNDS_OF_A_GUARD: usize = 4;

pub(crate) fn fingerprint(rule: &Rule, entry: &str, key: &str) -> Digest {
    Hasher::default().text(rule.id).text(entry).text(key).finish()
}

pub(super) fn part(fingerprint: Digest, part: &str) -> Digest {
    Hasher::default().digest(fingerprint).text(part).finish()
}

fn parts(gap: &Gap, entry: &str) -> Vec<Digest> {
    let whole = fingerprint(gap.rule, entry, &gap.key);
    if gap.parts.is_empty() { vec![whole] } else { gap.parts.iter().map(|it| part(whole, it)).collect() }
}

/// What a gap's parts are without the names of its entry point and its parameters.
fn aliases(gap: &Gap, entry: &EntryPoint) -> Vec<Vec<Digest>> {
    let is_in_a_name = |character: char| character.is_alphanumeric() || character == '_';
    let names: Vec<_> = entry.parameters.iter().flat_map(|it| it.name.split(|part| !is_in_a_name(part))).collect();
    let alias = |part: &str| {
        let mut hasher = Hasher::default();
        for piece in [&gap.key, part].into_iter().flat_map(|text| text.split_inclusive(|it| !is_in_a_name(it))) {
            let word = piece.trim_end_matches(|it| !is_in_a_name(it));
            hasher.text(if names.contains(&word) { &piece[word.len()..] } else { piece });
        }
        vec![hasher.finish()]
    };
    if gap.parts.is_empty() { vec![alias("")] } else { gap.parts.iter().map(|part| alias(part)).collect() }
}

pub(super) fn of_gap(gap: Gap, entry: &EntryPoint, position: usize) -> Finding {
    let is_about_the_code = gap.rule == &rules::UNDECLARED_CONTRACT;
    Finding {
        severity: gap.rule.default.min(gap.ceiling),
        message: format!("`{}`: {}", entry.name, gap.message),
        remedy: if is_about_the_code { gap.to_add.clone() } else { format!("Add a case: {}.", gap.to_add) },
        case_to_add: (!is_about_the_code).then(|| gap.to_add.clone()),
        entry_point: Some(position),
        parts: parts(&gap, &entry.name),
        aliases: aliases(&gap, entry),
        basis: entry.basis.clone(),
        ..Finding::new(gap.rule, gap.place, fingerprint(gap.rule, &entry.name, &gap.key))
    }
}

/// One finding for each clause that no entry point tests. It gives the thresholds that those findings stand for.
pub(super) fn of_clauses<'d, 'a>(
    ledger: &Ledger,
    decisions: &'d Decisions<'a>,
    verdicts: &mut Verdicts,
) -> Vec<&'d Judged<'a>> {
    let (mut covered, is_open) = (Vec::new(), |clause: &Clause| !ledger.is_settled(clause));
    for (clause, gaps) in ledger.open.iter().filter(|(clause, _)| is_open(clause)) {
        let function = decisions.function_around(&clause.place).map(|unit| &decisions.reach[unit]);
        let threshold = threshold_of(clause, &gaps[0].1, decisions);
        let is_a_rejection = |other: &Clause| other.kind == ClauseKind::Rejection && is_open(other);
        let is_told = clause.kind == ClauseKind::Validity
            && gaps[0].1.rejection.as_ref().is_some_and(|it| is_a_rejection(it) && ledger.open.contains_key(it));
        // Code that never runs is reported as that.
        let never_runs =
            function.is_some_and(|reach| !reach.is_reached()) && decisions.at(&clause.place).next().is_some();
        if is_told || never_runs || threshold.is_some_and(Judged::is_met_from_a_side) && !gaps[0].1.wants_more {
            continue;
        }
        let Some(mut finding) = of_clause(clause, gaps, ledger, verdicts) else { continue };
        // One comparison that a loop applies to a table of limits is a single decision.
        let at_its_place = |other: &&Clause| other.kind == ClauseKind::Bound && other.place == clause.place;
        let is_from_a_table = threshold.is_none()
            && decisions.function_around(&clause.place).is_some()
            && ledger.open.keys().filter(at_its_place).count() > MOST_BOUNDS_OF_A_GUARD;
        if is_from_a_table && clause.kind == ClauseKind::Bound
            || function.is_some_and(|reach| reach.by_integration_tests)
        {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        if let (Some(threshold), Detail::Gaps(gaps)) = (threshold, &mut finding.detail) {
            finding.parts = vec![untested::identity(threshold, decisions)];
            finding.aliases = vec![untested::aliases(threshold, decisions)];
            gaps.sites = vec![untested::site_key(threshold)];
        }
        covered.extend(threshold);
        verdicts.findings.push(finding);
    }
    covered
}

/// The comparison that states a bound, where that is a decision of its own.
pub(super) fn threshold_of<'d, 'a>(clause: &Clause, gap: &Gap, decisions: &'d Decisions<'a>) -> Option<&'d Judged<'a>> {
    let states_it =
        |judged: &&Judged<'a>| judged.threshold().is_some_and(|threshold| Some(threshold.limit) == gap.threshold);
    let function = decisions.function_around(&clause.place)?;
    let written = decisions.of_unit(function).iter().filter(|it| clause.place.span.contains(it.decision.place.span));
    // A guard may ask a helper, which then holds the comparison.
    let helpers = decisions.graph.called_at(function, clause.place.span);
    written.chain(helpers.flat_map(|helper| decisions.of_unit(helper))).find(states_it)
}

fn of_clause(clause: &Clause, gaps: &[(usize, Gap)], ledger: &Ledger, verdicts: &Verdicts) -> Option<Finding> {
    let (first, gap) = gaps.iter().min_by_key(|(_, gap)| (gap.parts.len(), std::cmp::Reverse(gap.ceiling)))?;
    // Between them, the entry points may pass every member.
    if !gap.parts.is_empty()
        && !gap.parts.iter().any(|part| gaps.iter().all(|(_, other)| other.parts.contains(part)))
        && clause.kind == ClauseKind::Members
    {
        return None;
    }
    let entry = &verdicts.entry_points[*first];
    let former = gaps.iter().flat_map(|(position, gap)| {
        let names = verdicts.entry_points[*position].names().filter(|_| gap.parts.len() < 2);
        let own = names.flat_map(|name| parts(gap, name));
        own.map(|part| Former { rule: gap.rule.id, part, stands_for: 0 }).chain(gap.former.iter().copied())
    });
    let kind = match clause.kind {
        ClauseKind::Bound => Some(GapKind::Boundary),
        ClauseKind::Rejection => Some(GapKind::Rejection),
        ClauseKind::Members | ClauseKind::Validity => None,
    };
    let decisions = Vec::from_iter(kind.map(|kind| verdicts::Gap { place: gap.place.clone(), kind }));
    let owners: Vec<_> = gaps.iter().map(|(position, _)| *position).collect();
    let mut finding = of_gap(gap.clone(), entry, *first);
    let test_file = test_file_of(&owners, verdicts);
    finding.remedy = remedy(&gap.to_add, test_file);
    finding.test_file = test_file.map(str::to_owned);
    finding.detail = Detail::Gaps(Box::new(Gaps {
        decisions,
        sites: Vec::new(),
        language: entry.language.clone(),
        project: entry.project.clone(),
        former: former.collect(),
        excused_at: places_of(&owners, verdicts, &ledger.commented).chain([clause.place.clone()]).collect(),
    }));
    owners.iter().for_each(|owner| finding.basis.add(&verdicts.entry_points[*owner].basis));
    Some(finding)
}

/// Dashboards follow an entry point's untested errors by one fingerprint, which the first of them carries.
pub(super) fn name_after_entry_points(verdicts: &mut Verdicts) {
    let mut named = FxHashSet::default();
    for finding in &mut verdicts.findings {
        let key = WHOLE_KEYS.iter().find(|(rule, _)| *rule == finding.rule).map(|(_, key)| key);
        if let Some((key, entry)) = key.zip(finding.entry_point).filter(|(key, entry)| named.insert((**key, *entry))) {
            finding.fingerprint = fingerprint(finding.rule, &verdicts.entry_points[entry].name, key);
        }
    }
}

pub(super) fn remedy(case: &str, test_file: Option<&str>) -> String {
    format!("Add a case{}: {case}.", test_file.map(|file| format!(" to {file}")).unwrap_or_default())
}

/// The file with the most tests of these entry points.
pub(super) fn test_file_of<'v>(entry_points: &[usize], verdicts: &'v Verdicts) -> Option<&'v str> {
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    let tests = entry_points.iter().flat_map(|entry| &verdicts.entry_points[*entry].tests);
    tests.for_each(|test| *counts.entry(&verdicts.tests[*test].place.file).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(file, _)| file)
}

/// Where these entry points and their tests stand, in the files that have any suppression comment.
pub(super) fn places_of(
    entry_points: &[usize],
    verdicts: &Verdicts,
    commented: &FxHashSet<String>,
) -> impl Iterator<Item = testaudit_ir::Place> {
    let of_entry = |entry: &usize| {
        let entry = &verdicts.entry_points[*entry];
        entry.tests.iter().map(|test| &verdicts.tests[*test].place).chain([&entry.place])
    };
    entry_points.iter().flat_map(of_entry).filter(|place| commented.contains(place.file.as_str())).cloned()
}

/// One finding for all the inputs that fall short at one place, as with a guard on two of them.
pub(super) fn merged(gaps: Vec<Gap>) -> Vec<Gap> {
    const MOST_SPELLED_OUT: usize = 4;
    let mut merged: Vec<Gap> = Vec::new();
    for mut gap in gaps {
        if gap.parts.is_empty() {
            gap.parts.push(gap.key.clone());
        }
        let Some(known) = merged.iter_mut().find(|known| known.rule == gap.rule && known.place == gap.place) else {
            merged.push(gap);
            continue;
        };
        for (text, more) in [(&mut known.message, gap.message), (&mut known.to_add, gap.to_add)] {
            if !text.ends_with("; …") {
                text.extend(["; ", if known.parts.len() < MOST_SPELLED_OUT { &more } else { "…" }]);
            }
        }
        known.parts.extend(gap.parts);
        known.ceiling = known.ceiling.max(gap.ceiling);
    }
    merged
}

pub(super) fn undeclared_contract(summary: &FunctionFacts) -> Gap {
    Gap {
        message: "it declares no guard, range or enumeration, so its inputs are judged by clusters alone".to_owned(),
        to_add: "If some inputs are invalid, say so with a guard, a type or a doc tag.".to_owned(),
        ..Gap::new(&rules::UNDECLARED_CONTRACT, &summary.place)
    }
}

//! Finds the entry points and gives each its verdict.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::contracts::Guard;
use super::domain::Domain;
use super::program::Program;
use super::uses::{Route, Use, Uses};
use super::{Settings, boundaries, errors, exemptions, findings, partitions};
use crate::evaluate::{Polarity, Strength};
use crate::hash::Hasher;
use crate::judge::Evidence;
use crate::rules::Rule;
use crate::verdicts::{Axis, Basis, DeclaredError, EntryPoint, Outcome, Place, Test, Verdicts};

/// Something that the tests lack.
pub(super) struct Gap {
    pub rule: &'static Rule,
    /// The evidence, which stands alone.
    pub message: String,
    pub to_add: String,
    /// What it is a gap in, for the fingerprint: no place, and no value that a test passes.
    pub key: String,
    /// Where it has several parts, each of them.
    pub parts: Vec<String>,
    pub place: Place,
    /// It is reported one level below the rule's default.
    pub is_weak: bool,
}

/// The score of one input, one bound, or a whole axis.
pub(super) struct Scored {
    pub result: Outcome,
    pub evidence: String,
    pub gaps: Vec<Gap>,
}

impl Scored {
    pub fn pass(evidence: String) -> Scored {
        Scored { result: Outcome::Pass, evidence, gaps: Vec::new() }
    }

    pub fn not_applicable() -> Scored {
        Scored { result: Outcome::NotApplicable, evidence: String::new(), gaps: Vec::new() }
    }

    /// A gap is only a question where something that was not read might fill it.
    pub fn short(gap: Gap, doubt: Option<String>) -> Scored {
        match doubt {
            Some(doubt) => {
                Scored { result: Outcome::Unknown, evidence: format!("{}, but {doubt}", gap.message), gaps: Vec::new() }
            }
            None => Scored { result: Outcome::Shallow, evidence: gap.message.clone(), gaps: vec![gap] },
        }
    }

    /// The weaker result, with the evidence for it.
    pub fn and(self, other: Scored) -> Scored {
        const LONGEST_EVIDENCE: usize = 400;
        let (mut weaker, stronger) = if other.result < self.result { (other, self) } else { (self, other) };
        if weaker.result == stronger.result && !stronger.evidence.is_empty() && !weaker.evidence.ends_with("; …") {
            weaker.evidence.push_str("; ");
            weaker.evidence.push_str(if weaker.evidence.len() < LONGEST_EVIDENCE { &stronger.evidence } else { "…" });
        }
        weaker.gaps.extend(stronger.gaps);
        weaker
    }
}

/// An entry point, with all that its axes are scored on.
pub(super) struct Subject<'s, 'a> {
    pub domain: Domain<'a>,
    pub uses: &'s [Use<'a>],
    pub unseen_caller: Option<String>,
    pub settings: &'s Settings,
    pub tests: &'s [Test],
    function: usize,
    program: &'s Program<'a>,
    all_uses: &'s Uses<'a>,
}

impl<'a> Subject<'_, 'a> {
    /// A place in words, by its line alone where it is in the entry point's file.
    pub fn at(&self, place: &Place) -> String {
        if place.file == self.domain.summary.place.file {
            format!("line {}", place.line)
        } else {
            format!("{}:{}", place.file, place.line)
        }
    }

    pub fn test_at(&self, call: &Use<'a>) -> String {
        let place = &self.tests[call.test].place;
        format!("the test at {}:{}", place.file, place.line)
    }

    pub fn indirect_path(&self, call: &Use<'a>) -> String {
        let name = |function: usize| &self.program.functions[function].summary.name;
        match call.route {
            Route::Computed(caller) | Route::Forwarded(caller) if caller == call.root => {
                format!("{} reaches it through `{}`, with other values", self.test_at(call), name(caller))
            }
            Route::Computed(caller) | Route::Forwarded(caller) => {
                format!(
                    "{} reaches it through `{}` and `{}`, with other values",
                    self.test_at(call),
                    name(call.root),
                    name(caller)
                )
            }
            _ => format!("{} may call it, but its callee is not known for sure", self.test_at(call)),
        }
    }

    /// Whether a gap at this guard should only warn.
    pub fn is_weak(&self, guard: &Guard) -> bool {
        let is_ruled_out = |input: &super::domain::Input<'a>| {
            input
                .enumeration
                .as_ref()
                .and_then(|enumeration| enumeration.guard)
                .is_some_and(|own| std::ptr::eq(own, guard))
                && partitions::is_exhaustive(self, input)
        };
        let helper =
            guard.helper.and_then(|helper| self.program.find(self.program.functions[self.function].targets, helper));
        guard.strength != Strength::Enforced
            || helper.is_some_and(|helper| self.is_tested_elsewhere(helper))
            || self.domain.inputs.iter().any(is_ruled_out)
    }

    fn is_tested_elsewhere(&self, helper: usize) -> bool {
        let may_fail = |call: &Use<'a>| call.may_have_raised || call.polarity() > Some(Polarity::Positive);
        let is_foreign = |call: &Use<'a>| call.root != self.function && (may_fail(call) || call.route == Route::Direct);
        self.all_uses.of[helper].iter().any(is_foreign) || self.all_uses.unseen_caller(self.program, helper).is_some()
    }
}

pub(crate) fn judge(evidence: &Evidence<'_>, verdicts: &mut Verdicts) {
    let program = Program::new(evidence.test_files, evidence.source_files);
    let uses = Uses::gather(&program, evidence, &verdicts.tests);
    let summary = |function: &usize| program.functions[*function].summary;
    let mut acted_on: Vec<usize> = (0..program.functions.len())
        .filter(|function| summary(function).is_public && uses.of[*function].iter().any(is_act))
        .collect();
    acted_on.sort_by_key(|function| (&summary(function).place, &summary(function).name));
    let exemptions = exemptions::read(&evidence.options.coverage.conventions);
    let mut repeats = FxHashMap::default();
    for function in acted_on {
        let subject = Subject {
            domain: Domain::new(summary(&function), &uses.of[function]),
            uses: &uses.of[function],
            unseen_caller: uses.unseen_caller(&program, function),
            settings: &evidence.options.coverage,
            tests: &verdicts.tests,
            function,
            program: &program,
            all_uses: &uses,
        };
        let (mut entry, mut gaps) = score(&subject);
        let repeat = repeats
            .entry((&summary(&function).place.file, &summary(&function).name))
            .and_modify(|count| *count += 1)
            .or_insert(0);
        entry.id = Hasher::default().text(&entry.place.file).text(&entry.name).number(*repeat).finish().to_string()
            [..16]
            .to_owned();
        if exemptions::applies(&exemptions, &entry) {
            (entry.verdict, entry.to_add, gaps) = (Outcome::Exempt, Vec::new(), Vec::new());
        }
        add(verdicts, entry, gaps, &uses.of[function]);
    }
    tie_parents(&mut verdicts.tests);
}

fn is_act(call: &Use<'_>) -> bool {
    call.route == Route::Direct && !call.checks.is_empty()
}

fn add(verdicts: &mut Verdicts, entry: EntryPoint, gaps: Vec<Gap>, uses: &[Use<'_>]) {
    let position = verdicts.entry_points.len();
    entry.tests.iter().for_each(|test| verdicts.tests[*test].entry_points.push(position));
    if entry.verdict == Outcome::Shallow {
        uses.iter().filter(|call| is_act(call)).for_each(|call| verdicts.test_files[call.test_file].cleared = false);
    }
    verdicts.findings.extend(gaps.into_iter().map(|gap| findings::of_gap(gap, &entry, position)));
    verdicts.entry_points.push(entry);
}

/// A test that holds subtests acts on what they act on.
fn tie_parents(tests: &mut [Test]) {
    for parent in (0..tests.len()).rev() {
        let (before, after) = tests.split_at_mut(parent + 1);
        let Test { place, entry_points, .. } = &mut before[parent];
        let inside =
            after.iter().take_while(|test| test.place.file == place.file && place.span.contains(test.place.span));
        entry_points.extend(inside.flat_map(|test| &test.entry_points));
        sort_once(entry_points);
    }
}

fn score(subject: &Subject<'_, '_>) -> (EntryPoint, Vec<Gap>) {
    let (summary, about) = (subject.domain.summary, subject.program.functions[subject.function].about);
    let (mut parameters, mut by_input, mut by_bound) = (Vec::new(), Vec::new(), Vec::new());
    let declares_nothing = !subject.domain.inputs.iter().any(|input| input.has_contract());
    for input in &subject.domain.inputs {
        let scored = if declares_nothing && subject.settings.contracts_only {
            Scored::not_applicable()
        } else {
            partitions::score(subject, input)
        };
        let (bounds, scores): (Vec<_>, Vec<_>) = boundaries::score(subject, input).into_iter().unzip();
        parameters.push(crate::verdicts::Parameter { bounds, ..partitions::describe(subject, input, scored.result) });
        by_input.push(scored);
        by_bound.extend(scores);
    }
    let mut gaps = Vec::new();
    let left_out = match (parameters.is_empty(), subject.settings.contracts_only) {
        (true, _) => "no parameters",
        (false, true) => "nothing is declared to partition against",
        (false, false) => "only opaque objects are passed",
    };
    let ep = axis(by_input, left_out, &mut gaps);
    let mut gaps = findings::merged(gaps);
    let bva = axis(by_bound, "no ordered bound is declared", &mut gaps);
    let assertions = errors::assertions(subject);
    let negative = assertions.iter().filter(|assertion| assertion.negative).count() as u32;
    let neg = Axis {
        met: negative,
        total: assertions.len() as u32,
        ..axis(vec![errors::score(subject, &assertions)], "", &mut gaps)
    };
    let to_add = gaps.iter().filter(|gap| gap.rule.verdict == "shallow").map(|gap| gap.to_add.clone()).collect();
    gaps.extend((declares_nothing && ep.result == Outcome::Shallow).then(|| findings::undeclared_contract(summary)));
    let mut tests: Vec<_> = subject.uses.iter().filter(|call| is_act(call)).map(|call| call.test).collect();
    sort_once(&mut tests);
    let entry = EntryPoint {
        id: String::new(),
        name: summary.name.clone(),
        kind: summary.kind,
        signature: summary.signature.clone(),
        place: summary.place.clone(),
        language: about.language.clone(),
        project: about.project.clone(),
        verdict: ep.result.min(bva.result).min(neg.result),
        ep,
        bva,
        neg,
        to_add,
        parameters,
        errors: summary
            .guards
            .iter()
            .map(|guard| DeclaredError { text: guard.raised.clone(), place: guard.raised_at.clone() })
            .collect(),
        assertions,
        tests,
        basis: basis(subject),
    };
    (entry, gaps)
}

fn axis(scores: Vec<Scored>, if_none_applies: &str, gaps: &mut Vec<Gap>) -> Axis {
    let count = |fits: fn(Outcome) -> bool| scores.iter().filter(|scored| fits(scored.result)).count() as u32;
    let (met, total) = (count(|result| result == Outcome::Pass), count(|result| result != Outcome::NotApplicable));
    let all = scores.into_iter().reduce(Scored::and).unwrap_or_else(Scored::not_applicable);
    gaps.extend(all.gaps);
    Axis {
        result: all.result,
        evidence: if all.evidence.is_empty() { if_none_applies.to_owned() } else { all.evidence },
        met,
        total,
    }
}

fn basis(subject: &Subject<'_, '_>) -> Basis {
    let callers = subject.uses.iter().flat_map(|call| match call.route {
        Route::Forwarded(caller) | Route::Computed(caller) => [caller, call.root],
        _ => [subject.function; 2],
    });
    let mut source_files: Vec<_> =
        callers.filter_map(|function| subject.program.functions[function].source_file).collect();
    let mut test_files: Vec<_> = subject.uses.iter().map(|call| call.test_file).collect();
    sort_once(&mut source_files);
    sort_once(&mut test_files);
    Basis { test_files, source_files }
}

pub(super) fn sort_once(positions: &mut Vec<usize>) {
    positions.sort_unstable();
    positions.dedup();
}

/// The first few values, and how many more there are.
pub(super) fn listed(values: &[impl Display]) -> String {
    const SHOWN: usize = 5;
    let shown = values.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if values.len() > SHOWN { format!("{shown} and {} more", values.len() - SHOWN) } else { shown }
}

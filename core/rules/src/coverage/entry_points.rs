//! Finds the entry points and gives each its verdict.

use rustc_hash::FxHashMap;
use testaudit_analysis::contracts::FunctionFacts;
use testaudit_ir::hash::Hasher;

use super::decisions::{self, Decisions};
use super::domain::Domain;
use super::ledger::Ledger;
use super::program::Program;
use super::scores::{Gap, Lacks, Scored, axis, sort_once};
use super::subject::Subject;
use super::untested::Reporter;
use super::uses::{Route, Use, Uses};
use super::{Settings, boundaries, clauses, errors, findings, own_code, partitions, sites};
use crate::evidence::Evidence;
use crate::verdicts::{Axis, Basis, DeclaredError, EntryPoint, Finding, Outcome, Test, Verdicts};

pub(crate) fn judge(evidence: &Evidence<'_>, settings: &Settings, verdicts: &mut Verdicts) {
    let program = Program::new(evidence.test_files, evidence.source_files);
    let uses = Uses::gather(&program, evidence, &verdicts.tests);
    let summary = |function: &usize| program.functions[*function].summary;
    let mut acted_on: Vec<usize> = (0..program.functions.len())
        .filter(|function| summary(function).is_public && uses.of[*function].iter().any(Use::is_act))
        .collect();
    acted_on.sort_by_key(|function| (&summary(function).place, &summary(function).name));
    let (decisions, mut ledger, mut repeats) = (
        Decisions::judge(evidence, &verdicts.tests, uses.unread.reached(&program)),
        Ledger::new(evidence),
        FxHashMap::default(),
    );
    let mut shallow = Vec::new();
    for function in acted_on {
        let subject = Subject {
            domain: Domain::new(summary(&function), &uses.of[function]),
            uses: &uses.of[function],
            unseen_caller: uses
                .unseen_caller(&program, function)
                .or_else(|| stray_request(&decisions, summary(&function), &verdicts.tests)),
            settings,
            tests: &verdicts.tests,
            function,
            program: &program,
            all_uses: &uses,
            decisions: &decisions,
            evidence,
        };
        let (position, units) = (verdicts.entry_points.len(), own_code::units(&subject));
        let (mut entry, mut gaps) = score(&subject, &units);
        let repeat = repeats
            .entry((&summary(&function).place.file, &summary(&function).name))
            .and_modify(|count| *count += 1)
            .or_insert(0);
        entry.id = Hasher::default().text(&entry.place.file).text(&entry.name).number(*repeat).finish().to_string()
            [..16]
            .to_owned();
        if settings.exemptions.iter().any(|exemption| exemption.applies_to(&entry)) {
            (entry.verdict, entry.to_add, gaps) = (Outcome::Exempt, Vec::new(), Vec::new());
        }
        let has_untested_code = own_code::has_gaps(&subject, &units, entry.neg.result);
        units.into_iter().for_each(|unit| ledger.owners.entry(unit).or_default().push(position));
        let gaps = clauses::enter(&mut ledger, &subject, (position, &entry), gaps);
        if entry.verdict == Outcome::Shallow {
            let files = uses.of[function].iter().filter(|call| call.is_act()).map(|call| call.test_file);
            shallow.push((position, has_untested_code || !gaps.is_empty(), files));
        }
        add(verdicts, entry, gaps);
    }
    let lacking = ledger.lacking();
    for (.., files) in shallow.into_iter().filter(|(entry, has_own_gap, _)| *has_own_gap || lacking.contains(entry)) {
        files.for_each(|file| verdicts.test_files[file].cleared = false);
    }
    let covered = findings::of_clauses(&ledger, &decisions, verdicts);
    let reporter = Reporter { decisions: &decisions, ledger: &ledger, verdicts };
    let untested = reporter.findings(&covered);
    if settings.surveys {
        verdicts.survey.sites = sites::all(&reporter, &program);
    }
    verdicts.findings.extend(untested);
    findings::name_after_entry_points(verdicts);
    if settings.lists_decisions {
        let published =
            decisions.all.iter().map(|judged| decisions::published(judged, &decisions, evidence, &verdicts.tests));
        verdicts.decisions = published.collect();
    }
    tie_parents(&mut verdicts.tests);
}

/// A client that is not understood may get to any code that a library can call.
fn stray_request(decisions: &Decisions<'_>, summary: &FunctionFacts, tests: &[Test]) -> Option<String> {
    let unit = decisions.graph.unit_at(&summary.place.file, summary.node).filter(|_| !summary.kind.is_endpoint())?;
    let place = &tests[decisions.stray_request.filter(|_| decisions.reach[unit].is_called_back)?].place;
    Some(format!("the test at {}:{} may reach it by a request that was not understood", place.file, place.line))
}

fn add(verdicts: &mut Verdicts, entry: EntryPoint, gaps: Vec<Gap>) {
    let position = verdicts.entry_points.len();
    entry.tests.iter().for_each(|test| verdicts.tests[*test].entry_points.push(position));
    verdicts.entry_points.push(entry);
    if gaps.is_empty() {
        return;
    }
    let test_file = findings::test_file_of(&[position], verdicts).map(str::to_owned);
    for gap in gaps {
        let finding = findings::of_gap(gap, &verdicts.entry_points[position], position);
        verdicts.findings.push(Finding { test_file: test_file.clone(), ..finding });
    }
}

/// A test that holds subtests acts on what they act on.
fn tie_parents(tests: &mut [Test]) {
    for parent in (0..tests.len()).rev() {
        let (before, after) = tests.split_at_mut(parent + 1);
        let Test { place, entry_points, .. } = &mut before[parent];
        let inside = after.iter().take_while(|test| place.contains(&test.place));
        entry_points.extend(inside.flat_map(|test| &test.entry_points));
        sort_once(entry_points);
    }
}

fn score(subject: &Subject<'_, '_>, units: &[usize]) -> (EntryPoint, Vec<Gap>) {
    let (summary, about) = (subject.domain.summary, subject.program.functions[subject.function].about);
    let (mut parameters, mut by_input, mut by_bound) = (Vec::new(), Vec::new(), Vec::new());
    let declares_nothing = !subject.domain.inputs.iter().any(|input| input.has_contract());
    let partial = summary.partial.as_ref().map(|limit| format!("not all of its code was read: {limit}"));
    let unread = subject.all_uses.unread.doubt(subject.program, subject.function).or_else(|| partial.clone());
    let doubted = |scored: Scored| scored.doubted(unread.as_deref());
    for input in &subject.domain.inputs {
        let scored = if declares_nothing && subject.settings.contracts_only {
            Scored::not_applicable()
        } else {
            doubted(partitions::score(subject, input))
        };
        let (bounds, scores): (Vec<_>, Vec<_>) = boundaries::score(subject, input).into_iter().unzip();
        parameters.push(crate::verdicts::Parameter { bounds, ..partitions::describe(subject, input, scored.result) });
        by_input.push(scored);
        by_bound.extend(scores.into_iter().map(doubted));
    }
    let assertions = errors::assertions(subject);
    let by_error = doubted(errors::score(subject, &assertions));
    if by_input.iter().any(|scored| scored.result != Outcome::NotApplicable) {
        by_input.extend(own_code::untaken_paths(subject, units, by_error.result).into_iter().reduce(Scored::and));
    }
    by_bound.extend(own_code::thresholds(subject, units));
    let mut lacks = Lacks::default();
    let left_out = match (parameters.is_empty(), subject.settings.contracts_only) {
        (true, _) => "no parameters",
        (false, true) => "nothing is declared to partition against",
        (false, false) => "only opaque objects are passed",
    };
    let mut ep = axis(by_input, left_out, &mut lacks);
    lacks.gaps = findings::merged(lacks.gaps);
    let mut bva = axis(by_bound, "there is no bound or threshold", &mut lacks);
    let negative = assertions.iter().filter(|assertion| assertion.negative).count() as u32;
    let mut neg = Axis { met: negative, total: assertions.len() as u32, ..axis(vec![by_error], "", &mut lacks) };
    doubt_what_was_not_read(subject, partial, [&mut ep, &mut bva, &mut neg]);
    let Lacks { mut gaps, to_add } = lacks;
    gaps.extend((declares_nothing && ep.result == Outcome::Shallow).then(|| findings::undeclared_contract(summary)));
    let mut tests: Vec<_> = subject.uses.iter().filter(|call| call.is_act()).map(|call| call.test).collect();
    sort_once(&mut tests);
    let entry = EntryPoint {
        is_changed: false,
        id: String::new(),
        name: summary.name.clone(),
        handler: subject.handler_name(),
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

/// `partial` says why the entry point's own code was not read in full, if it was not.
fn doubt_what_was_not_read(subject: &Subject<'_, '_>, partial: Option<String>, [ep, bva, neg]: [&mut Axis; 3]) {
    let damaged = subject.damaged_description().map(|file| format!("{file} cannot be read and may declare more"));
    // Whatever else is declared, an asserted error stays asserted, and a function with no parameters gains none.
    let has_inputs = subject.has_inputs();
    let mut axes = [(has_inputs, ep), (has_inputs, bva), (neg.result != Outcome::Pass, neg)];
    if let Some(doubt) = damaged.or(partial) {
        axes.iter_mut().filter(|(is_open, _)| *is_open).for_each(|(_, axis)| doubt_contract(axis, &doubt));
    }
    let is_own_and_cut = |call: &&Use<'_>| call.is_cut_short && matches!(call.route, Route::Direct | Route::Dynamic);
    if let Some(call) = subject.uses.iter().find(is_own_and_cut) {
        // The rest of that test may pass a plain value or expect an error, but it cannot declare a bound.
        let ([ep, _, neg], doubt) = (axes, format!("{} is not fully evaluated", subject.test_at(call)));
        let open = [ep, neg].into_iter().filter(|(is_open, axis)| *is_open && axis.result == Outcome::NotApplicable);
        open.for_each(|(_, axis)| doubt_contract(axis, &doubt));
    }
}

/// Nothing passes, or has nothing to meet, while more may be declared than was read.
fn doubt_contract(axis: &mut Axis, doubt: &str) {
    if axis.result > Outcome::Unknown {
        axis.result = Outcome::Unknown;
        axis.evidence = format!("{}, but {doubt}", axis.evidence);
    }
}

fn basis(subject: &Subject<'_, '_>) -> Basis {
    let callers = subject.uses.iter().flat_map(|call| match call.route {
        Route::Forwarded(caller) | Route::Computed(caller) => [caller, call.root],
        _ => [subject.function; 2],
    });
    let mut source_files: Vec<_> =
        callers.filter_map(|function| subject.program.functions[function].source_file).collect();
    let doubted = subject.helpers().chain([subject.function]);
    source_files.extend(doubted.flat_map(|function| subject.all_uses.unread.basis(subject.program, function)));
    let mut test_files: Vec<_> = subject.uses.iter().map(|call| call.test_file).collect();
    sort_once(&mut source_files);
    sort_once(&mut test_files);
    Basis { test_files, source_files }
}

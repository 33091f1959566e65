//! Surveys the decisions and the declared constraints of one side of a change.

use rustc_hash::FxHashSet;
use testaudit_analysis::contracts::{FunctionFacts, Guard};
use testaudit_analysis::decisions::Purpose;
use testaudit_analysis::evaluate::Strength;
use testaudit_ir::Place;
use testaudit_ir::hash::{Digest, Hasher};

use super::causes::Cause;
use super::decisions::{Decisions, Judged, State};
use super::domain::Domain;
use super::program::Program;
use super::untested::{Reporter, identity, is_named_like_a_test, site_key};
use crate::verdicts::GapKind;
use crate::verdicts::survey::{Lack, Met, Site};

/// In order of function.
pub(super) fn all(reporter: &Reporter<'_, '_>, program: &Program<'_>) -> Vec<Site> {
    let mut sites: Vec<_> = reporter.decisions.all.iter().map(|judged| of_decision(reporter, judged)).collect();
    let clauses = reporter.ledger.settled.iter().chain(reporter.ledger.open.keys());
    let judged: FxHashSet<&Place> = clauses.map(|clause| &clause.place).collect();
    for function in program.functions.iter().filter(|function| function.source_file.is_some()) {
        sites.extend(of_constraints(reporter, function.summary, &judged));
    }
    sites.sort_by_key(|site| site.function);
    sites
}

fn of_decision<'a>(reporter: &Reporter<'_, 'a>, judged: &Judged<'a>) -> Site {
    let (decisions, decision) = (reporter.decisions, judged.decision);
    let is_unmet = matches!(judged.state, State::Untested(_) | State::Bypassed) && !judged.is_met_from_a_side();
    let is_passed_over = judged.threshold().is_some() && is_unmet && is_run_in_vain(reporter, judged.unit);
    let is_lacking = (is_passed_over || is_left_alone(decisions, judged.unit)) && would_be_an_error(judged, decisions);
    Site {
        key: site_key(judged),
        function: judged.unit,
        place: decision.place.clone(),
        kind: judged.kind(),
        identity: identity(judged, decisions),
        shape: decision.shape,
        message: decision.message,
        met: match judged.state {
            State::Tested => Met::Yes,
            _ if judged.is_met_from_a_side() => Met::FromOneSide,
            State::Unknown(_) => Met::Unknown,
            State::Untested(_) | State::Bypassed | State::Unreached => Met::No,
        },
        is_reached: !decisions.reach[judged.unit].followed.is_empty() && !is_passed_over,
        lack: is_lacking.then(|| lack(reporter, judged.unit, decision.text.to_string(), judged.case_to_add())),
    }
}

/// The constraints that are `judged` belong to some entry point too, which answers for them.
fn of_constraints(reporter: &Reporter<'_, '_>, summary: &FunctionFacts, judged: &FxHashSet<&Place>) -> Vec<Site> {
    let is_declared = |guard: &&Guard| guard.is_declared && guard.strength == Strength::Enforced;
    let unit = reporter.decisions.graph.unit_at(&summary.place.file, summary.node);
    let Some(unit) = unit.filter(|_| summary.guards.iter().any(|guard| is_declared(&guard))) else { return Vec::new() };
    let domain = Domain::new(summary, &[]);
    // Being required is no decision, and a blank text is as good as a missing one.
    let is_trivial = |cause: &Cause<'_>| cause.is_about_presence() || cause.is_about_blankness();
    let site = |(position, guard): (usize, &Guard)| {
        let numbers: String = guard.text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let example = domain.causes_of(guard).find_map(|cause| domain.example(cause));
        let case = example
            .map_or_else(|| format!("a value that `{}` rejects", guard.text), |it| format!("{it}, which must fail"));
        let is_lacking = is_left_alone(reporter.decisions, unit) && !judged.contains(&guard.place);
        Site {
            key: Hasher::default().number(unit).text(&summary.place.file).number(position).finish(),
            function: unit,
            place: guard.raised_at.clone(),
            kind: GapKind::Rejection,
            identity: Hasher::default().text(&summary.name).text(&guard.text).finish(),
            shape: Digest::of(numbers.as_bytes()),
            message: None,
            met: Met::Unknown,
            is_reached: !reporter.decisions.reach[unit].followed.is_empty(),
            lack: is_lacking.then(|| lack(reporter, unit, guard.text.to_string(), case)),
        }
    };
    let guards = summary.guards.iter().filter(is_declared).filter(|guard| !domain.causes_of(guard).all(is_trivial));
    guards.enumerate().map(site).collect()
}

fn lack(reporter: &Reporter<'_, '_>, unit: usize, text: String, case_to_add: String) -> Box<Lack> {
    let about = reporter.decisions.graph.units[unit].about;
    let test_file = reporter.test_file_for(&about.file).map(str::to_owned);
    let (language, project) = (about.language.clone(), about.project.clone());
    let is_run = !reporter.decisions.reach[unit].followed.is_empty();
    Box::new(Lack { text, case_to_add, language, project, test_file, is_run })
}

/// Whether it is a function that should have tests, and that none of any kind may reach.
fn is_left_alone(decisions: &Decisions<'_>, unit: usize) -> bool {
    !decisions.reach[unit].is_reached() && needs_unit_tests(decisions, unit)
}

/// Whether only tests that check nothing run a function, so that no entry point answers for its bounds.
fn is_run_in_vain(reporter: &Reporter<'_, '_>, unit: usize) -> bool {
    let reach = &reporter.decisions.reach[unit];
    let checks_nothing = |test: &usize| reporter.verdicts.survey.tests[*test].checks.is_empty();
    !reach.followed.is_empty()
        && reach.followed.iter().all(checks_nothing)
        && !reporter.ledger.owners.contains_key(&unit)
        && needs_unit_tests(reporter.decisions, unit)
}

/// Whether it is a function that no integration test reaches, in a file that is expected to have tests.
fn needs_unit_tests(decisions: &Decisions<'_>, unit: usize) -> bool {
    let (graph, reach) = (&decisions.graph, &decisions.reach);
    let code = &graph.units[unit];
    let is_run = |other: usize| graph.units[other].unit.is_function() && !reach[other].followed.is_empty();
    let is_expected = || match code.inventory.purpose {
        Purpose::Library => !is_named_like_a_test(&code.about.file),
        Purpose::Program => {
            code.unit.title.rsplit('.').next() != Some("main") && graph.units_in(&code.about.file).any(is_run)
        }
        Purpose::Generated | Purpose::RunByConvention => false,
    };
    code.unit.is_function() && !reach[unit].by_integration_tests && is_expected()
}

/// Whether it is a rejection that is worth a test, or a bound on a parameter in the guard of one.
fn would_be_an_error<'a>(judged: &Judged<'a>, decisions: &Decisions<'a>) -> bool {
    let is_worth_a_test = |it: &Judged<'a>| {
        it.rejection().is_some_and(|rejection| !rejection.is_incidental) && !decisions.is_repeated(it)
    };
    let guards_it = |other: &&Judged<'a>| {
        let guard = other.rejection().and_then(|rejection| rejection.guard.as_ref());
        guard.is_some_and(|(_, place, _)| place.span.contains(judged.decision.place.span))
    };
    is_worth_a_test(judged)
        || judged.threshold().is_some_and(|threshold| threshold.parameter.is_some())
            && decisions.of_unit(judged.unit).iter().filter(guards_it).any(is_worth_a_test)
}

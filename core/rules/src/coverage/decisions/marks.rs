//! Gathers what the probes of all test files met, by decision and by unit.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::decisions::{Decision, Mark, Probes, UnitKind};
use testaudit_analysis::evaluate::Nearness;
use testaudit_analysis::targets::Target;
use testaudit_ir::NodeKey;

use super::flow::{ANY, Allowance, Flow, Origin};
use super::graph::{Code, Graph};
use crate::evidence::Evidence;
use crate::verdicts::Test;

/// What tests did at one decision. Each list holds the first such test of each file.
#[derive(Clone, Default)]
pub(in crate::coverage) struct Seen {
    /// They trigger the rejection, or make the condition true.
    pub holds: Vec<usize>,
    pub fails: Vec<usize>,
    /// They get there with a value that is not known.
    pub unknown: Vec<usize>,
    /// They may trigger the rejection, if that is what they allow.
    pub(super) allowed: Vec<(Allowance, usize)>,
    pub nearness: Nearness,
    pub comparisons: Vec<(Nearness, usize)>,
}

pub(super) struct Marks<'a> {
    /// By unit, the tests that were followed into it.
    pub followed: Vec<Vec<usize>>,
    /// The first test with a request that no route is known to take.
    pub stray_request: Option<usize>,
    pub cut_short: FxHashSet<usize>,
    seen: FxHashMap<(&'a str, NodeKey), Seen>,
}

/// The handler of each endpoint, with the last fixed part of its path if it is a route.
fn routes<'a>(graph: &Graph<'a>, evidence: &Evidence<'a>) -> FxHashSet<(usize, Option<&'a str>)> {
    let of_file = |probes: &'a Probes| {
        probes
            .routes
            .iter()
            .filter_map(|(handler, segment)| Some((graph.find(&probes.targets, *handler)?, segment.as_deref())))
    };
    evidence.test_files.iter().flat_map(|facts| of_file(&facts.coverage.probes)).collect()
}

/// The handlers that run only for a request or a command line. A test that is not seen to run any command may still do
/// so, through a function beside it.
pub(super) fn reserved<'a>(graph: &Graph<'a>, evidence: &Evidence<'a>) -> FxHashSet<usize> {
    let files_run = |probes: &'a Probes| {
        probes.marks.iter().filter_map(|(mark, _)| match mark {
            Mark::Runs(function) => Some(&probes.targets.files[function.file as usize]),
            _ => None,
        })
    };
    let others = evidence.test_files.iter().map(|facts| &facts.coverage.probes).filter(|it| it.routes.is_empty());
    let run_otherwise: FxHashSet<_> = others.flat_map(files_run).collect();
    let is_reserved = |(handler, segment): &(usize, Option<&str>)| {
        segment.is_some() || !run_otherwise.contains(&graph.units[*handler].about.file)
    };
    routes(graph, evidence).into_iter().filter(is_reserved).map(|(handler, _)| handler).collect()
}

impl<'a> Marks<'a> {
    /// Takes the integration tests, or else all the others.
    pub fn gather(
        graph: &Graph<'a>,
        evidence: &Evidence<'a>,
        tests: &[Test],
        flow: &mut Flow<'_, 'a>,
        integration: bool,
    ) -> Self {
        let mut marks = Marks {
            followed: vec![Vec::new(); graph.units.len()],
            stray_request: None,
            cut_short: FxHashSet::default(),
            seen: FxHashMap::default(),
        };
        let (mut routes, mut first_request) = (Vec::from_iter(routes(graph, evidence)), None);
        routes.sort_unstable();
        let mut of_lent_code = flow.of_lent_code();
        for (facts, test_of) in evidence.test_files.iter().zip(evidence.tests_by_run()) {
            let probes = &facts.coverage.probes;
            let counted =
                |run: u32| test_of.get(run as usize).copied().filter(|test| tests[*test].integration == integration);
            marks.cut_short.extend(probes.cut_short.iter().filter_map(|run| counted(*run)));
            for (mark, test) in probes.marks.iter().filter_map(|(mark, run)| Some((mark, counted(*run)?))) {
                marks.add(graph, probes, mark, test, flow);
                enter_lent_code(graph, probes, mark, (test, integration), &mut of_lent_code);
                if let Mark::Requests { segment, tolerance } = mark {
                    marks.stray_request = marks.stray_request.or(Some(test));
                    let may_take =
                        |own: &Option<&str>| *own == Some("") || segment.is_none() || segment.as_deref() == *own;
                    for allowance in flow.allowances(&probes.tolerances[*tolerance as usize]) {
                        let taking = routes.iter().filter(|(_, own)| may_take(own));
                        taking.for_each(|(handler, _)| flow.enter(*handler, allowance, Origin::Test(test), None));
                    }
                }
                first_request = first_request.or((!probes.routes.is_empty()).then_some(test));
            }
            for (site, nearness, test) in
                probes.comparisons.iter().filter_map(|(site, it, run)| Some((site, it, counted(*run)?)))
            {
                let seen = marks.at_mut(probes, *site);
                seen.nearness.add(*nearness);
                seen.unknown.extend(nearness.is_unknown.then_some(test));
                seen.comparisons.push((*nearness, test));
            }
        }
        // The framework that serves a request builds and calls classes that no code names.
        let managed =
            graph.units.iter().enumerate().filter(|(_, code)| code.unit.kind == UnitKind::Class { is_managed: true });
        for (test, (class, _)) in first_request.into_iter().cycle().zip(managed) {
            flow.enter(class, ANY, Origin::Test(test), None);
        }
        if !integration {
            enter_unread(graph, evidence, flow);
        }
        flow.finish(of_lent_code);
        marks
    }

    fn add(&mut self, graph: &Graph<'a>, probes: &'a Probes, mark: &Mark, test: usize, flow: &mut Flow<'_, 'a>) {
        let origin = Origin::Test(test);
        let allowances =
            |flow: &mut Flow<'_, 'a>, tolerance: &u32| flow.allowances(&probes.tolerances[*tolerance as usize]);
        match mark {
            Mark::Runs(function) => {
                let Some(unit) = graph.find(&probes.targets, *function) else { return };
                self.followed[unit].push(test);
                flow.load_file_of(unit, origin);
            }
            Mark::Rejects { site, tolerance: None } => self.at_mut(probes, *site).holds.push(test),
            Mark::Rejects { site, tolerance: Some(tolerance) } => {
                self.at_mut(probes, *site).allowed.extend(allowances(flow, tolerance).into_iter().map(|it| (it, test)));
            }
            Mark::Takes { site, holds } => {
                let Seen { holds: taken, fails, unknown, .. } = self.at_mut(probes, *site);
                holds.map_or(unknown, |holds| if holds { taken } else { fails }).push(test);
            }
            Mark::Leads { to, tolerance } => {
                allowances(flow, tolerance)
                    .into_iter()
                    .for_each(|it| flow.enter_from_test(&probes.targets, to, it, origin));
            }
            Mark::Calls { unit, site, tolerance } => {
                let Some(caller) = graph.find(&probes.targets, *unit) else { return };
                for lead in graph.units[caller].unit.leads.iter().filter(|lead| lead.site == *site) {
                    allowances(flow, tolerance).into_iter().for_each(|it| flow.follow(caller, lead, it, origin));
                }
            }
            Mark::Requests { .. } => {}
        }
    }

    fn at_mut(&mut self, probes: &'a Probes, site: Target) -> &mut Seen {
        self.seen.entry((&probes.targets.files[site.file as usize], site.node)).or_default()
    }

    pub fn at(&self, code: &Code<'a>, decision: &Decision) -> Seen {
        self.seen.get(&(code.about.file.as_str(), decision.node)).cloned().unwrap_or_default()
    }
}

/// Whatever a test's code hands to a library, any test of its file may have the library call.
fn enter_lent_code<'a>(
    graph: &Graph<'a>,
    probes: &'a Probes,
    mark: &Mark,
    (test, integration): (usize, bool),
    flow: &mut Flow<'_, 'a>,
) {
    let (origin, targets) = (Origin::Test(test), &probes.targets);
    let units = match mark {
        Mark::Leads { to, .. } => graph.resolve(targets, to),
        Mark::Calls { unit, .. } => Vec::from_iter(graph.find(targets, *unit)),
        _ => return,
    };
    for allowance in flow.allowances(&probes.behind_libraries[usize::from(integration)]) {
        units.iter().for_each(|unit| flow.enter(*unit, allowance, origin, None));
    }
}

/// Tests that were not read may do anything with the routes and commands that they name.
fn enter_unread<'a>(graph: &Graph<'a>, evidence: &Evidence<'a>, flow: &mut Flow<'_, 'a>) {
    for (source, unread) in
        evidence.source_files.iter().enumerate().filter_map(|(at, it)| Some((at, it.unread.as_ref()?)))
    {
        let handlers = unread.endpoints.iter().flat_map(|endpoint| &endpoint.handlers);
        let served = handlers.filter_map(|handler| graph.find(&unread.targets, *handler));
        served.for_each(|unit| flow.enter(unit, ANY, Origin::Unread(source), None));
    }
}

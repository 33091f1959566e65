//! Carries what tests ran out of sight along the call graph, with the failures that they would allow there.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::decisions::{Destination, Failure, Handler, Lead, Tolerated};
use testaudit_analysis::targets::{Target, Targets};

use super::graph::Graph;

/// Past this many failures that one unit may have, it may have any on the same channel.
const MOST_TOLERATED: usize = 96;

/// Who may run some code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::coverage) enum Origin {
    /// A position in the verdicts' tests.
    Test(usize),
    /// The position among the source files of what some unread tests mention.
    Unread(usize),
}

/// A position in [`Flow::tolerated`]. With `None`, the code runs and may not fail.
pub(super) type Allowance = Option<usize>;

/// One way in which a unit may run with values that are not known.
#[derive(Clone, Copy)]
pub(in crate::coverage) struct Arrival {
    allowance: Allowance,
    pub origin: Origin,
    /// The unit that leads there, unless the test does so itself.
    pub caller: Option<usize>,
}

pub(super) struct Flow<'g, 'a> {
    graph: &'g Graph<'a>,
    is_explained: &'g dyn Fn(&str) -> bool,
    /// The handlers of routes. They run only for a request, however many routers have them.
    reserved: &'g FxHashSet<usize>,
    /// It carries each allowance on unchanged.
    passes_handlers: bool,
    tolerated: Vec<Tolerated>,
    positions: FxHashMap<Tolerated, usize>,
    matters: FxHashMap<usize, bool>,
    /// By unit.
    pub arrivals: Vec<Vec<Arrival>>,
    /// By unit, whether code out of sight may call it. After [`Self::finish`], also whether such a unit leads to it.
    pub called_back: Vec<bool>,
    pending: VecDeque<(usize, Arrival)>,
    /// The calls by a bare name that were followed, each with an allowance.
    followed: FxHashSet<(&'a Destination<Target>, Allowance)>,
}

/// The position of the allowance of any failure.
pub(super) const ANY: Allowance = Some(0);

fn is_handed_over(to: &Destination<Target>) -> bool {
    matches!(to, Destination::Escapes(_) | Destination::Lent(_))
}

impl<'g, 'a> Flow<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, reserved: &'g FxHashSet<usize>, is_explained: &'g dyn Fn(&str) -> bool) -> Self {
        let (tolerated, positions, matters, pending, followed) = Default::default();
        let (arrivals, called_back) = (vec![Vec::new(); graph.units.len()], vec![false; graph.units.len()]);
        let mut flow = Flow {
            graph,
            is_explained,
            reserved,
            passes_handlers: false,
            tolerated,
            positions,
            matters,
            arrivals,
            called_back,
            pending,
            followed,
        };
        flow.allowance(&Tolerated::default());
        flow
    }

    fn allowance(&mut self, tolerated: &Tolerated) -> Allowance {
        self.positions.get(tolerated).copied().or_else(|| {
            self.positions.insert(tolerated.clone(), self.tolerated.len());
            self.tolerated.push(tolerated.clone());
            Some(self.tolerated.len() - 1)
        })
    }

    pub fn allowances<'t>(&mut self, tolerance: impl IntoIterator<Item = &'t Tolerated>) -> Vec<Allowance> {
        let mut allowances = vec![None];
        for tolerated in tolerance {
            let allowance = self.allowance(tolerated);
            allowances.extend(allowance.filter(|at| self.matters(*at)).map(Some));
        }
        allowances
    }

    /// Whether any rejection at all could be such a failure.
    fn matters(&mut self, position: usize) -> bool {
        let (graph, is_explained, tolerated) = (self.graph, self.is_explained, &self.tolerated[position]);
        *self
            .matters
            .entry(position)
            .or_insert_with(|| graph.failures.iter().any(|it| tolerated.admits(it, is_explained)))
    }

    pub fn enter(&mut self, unit: usize, allowance: Allowance, origin: Origin, caller: Option<usize>) {
        let widened =
            allowance.filter(|_| self.arrivals[unit].len() >= MOST_TOLERATED).map(|at| self.tolerated[at].channel);
        let allowance =
            widened.map_or(allowance, |channel| self.allowance(&Tolerated { channel, ..Tolerated::default() }));
        let known = &mut self.arrivals[unit];
        if !known.iter().any(|arrival| arrival.allowance == allowance || arrival.allowance == ANY) {
            let arrival = Arrival { allowance, origin, caller };
            known.push(arrival);
            self.pending.push_back((unit, arrival));
        }
    }

    /// Whatever runs of a file, the file was loaded.
    pub fn load_file_of(&mut self, unit: usize, origin: Origin) {
        self.enter(self.graph.units_in(&self.graph.units[unit].about.file).start, None, origin, None);
    }

    /// Follows a lead of a test. One that calls a method by its name may mean a route's handler too.
    pub fn enter_from_test(
        &mut self,
        targets: &Targets,
        to: &Destination<Target>,
        allowance: Allowance,
        origin: Origin,
    ) {
        let escapes = is_handed_over(to);

        for unit in self.graph.resolve(targets, to).into_iter().filter(|unit| !escapes || !self.reserved.contains(unit))
        {
            self.enter(unit, allowance, origin, None);
            self.called_back[unit] |= escapes;
        }
    }

    pub fn follow(&mut self, caller: usize, lead: &'a Lead, allowance: Allowance, origin: Origin) {
        let inventory = self.graph.units[caller].inventory;

        let allowances = match lead.to {
            _ if self.passes_handlers => vec![allowance],
            Destination::Escapes(_) => vec![ANY],
            _ => self.below(&inventory.handlers[lead.handlers as usize], allowance),
        };
        let is_named = matches!(lead.to, Destination::Method(..) | Destination::Getter(_));
        for allowance in
            allowances.into_iter().filter(|it| !is_named || self.followed.insert((&lead.to, *it))).collect::<Vec<_>>()
        {
            for unit in self.graph.resolve(&inventory.targets, &lead.to) {
                if matches!(lead.to, Destination::Runs(_)) || !self.reserved.contains(&unit) {
                    self.enter(unit, allowance, origin, Some(caller));
                    self.called_back[unit] |= is_handed_over(&lead.to);
                }
            }
        }
    }

    /// What is allowed below some handlers.
    fn below(&mut self, handlers: &[Handler], above: Allowance) -> Vec<Allowance> {
        let mut all = vec![above];
        for handler in handlers.iter().filter(|_| above != ANY) {
            let add = |above: &Allowance| handler.adds(above.map(|at| &self.tolerated[at]), self.is_explained);
            for added in all.iter().filter_map(add).collect::<Vec<_>>() {
                let added = self.allowance(&added);
                all.extend((!all.contains(&added)).then_some(added));
            }
        }
        all
    }

    /// A flow for what tests allow of the code that libraries call, whichever of their calls handed that code over.
    pub fn of_lent_code(&self) -> Self {
        Flow { passes_handlers: true, ..Flow::new(self.graph, self.reserved, self.is_explained) }
    }

    pub fn finish(&mut self, mut of_lent_code: Self) {
        of_lent_code.run();
        self.run();
        for (caller, code) in self.graph.units.iter().enumerate() {
            for lead in code.unit.leads.iter().filter(|lead| matches!(lead.to, Destination::Lent(_))) {
                for arrival in &of_lent_code.arrivals[caller] {
                    let allowance = arrival.allowance.and_then(|at| self.allowance(&of_lent_code.tolerated[at]));
                    if !self.arrivals[caller].is_empty() {
                        self.follow(caller, lead, allowance, arrival.origin);
                    }
                }
            }
        }
        self.run();
        let called_back = (0..self.called_back.len()).filter(|unit| self.called_back[*unit]);
        self.graph.called_from(called_back.collect()).into_iter().for_each(|unit| self.called_back[unit] = true);
    }

    fn run(&mut self) {
        while let Some((caller, Arrival { allowance, origin, .. })) = self.pending.pop_front() {
            self.load_file_of(caller, origin);
            let unit = self.graph.units[caller].unit;
            unit.leads.iter().for_each(|lead| self.follow(caller, lead, allowance, origin));
        }
    }

    /// Whether a passing test may have this failure, below these handlers.
    pub fn admits(&mut self, above: Allowance, handlers: &[Handler], failure: &Failure) -> bool {
        let allowed = self.below(handlers, above).into_iter().flatten();
        allowed.into_iter().any(|at| self.tolerated[at].admits(failure, self.is_explained))
    }

    /// The first way to a unit on which it may have this failure.
    pub fn arrival_with(&mut self, unit: usize, handlers: &[Handler], failure: &Failure) -> Option<Arrival> {
        self.arrivals[unit].clone().into_iter().find(|arrival| self.admits(arrival.allowance, handlers, failure))
    }
}

//! Follows what unread tests mention through the calls of production code.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::contracts::{Called, EntryKind, FunctionFacts};
use testaudit_analysis::facts::SourceFileFacts;
use testaudit_analysis::targets::Targets;
use testaudit_ir::Place;

use super::{Naming, UnreadTests};
use crate::coverage::program::Program;

/// How unread tests may get to a function.
#[derive(Clone, Copy)]
struct Step {
    /// The position of their facts among the source files.
    origin: usize,
    caller: Option<usize>,
    /// For a function that is named ambiguously, the one by which its file was reached.
    opener: Option<usize>,
}

/// For each function, the shortest way to it from any unread test.
pub(in crate::coverage) struct UnreadReach<'a> {
    sources: &'a [SourceFileFacts],
    steps: Vec<Option<Step>>,
}

impl<'a> UnreadReach<'a> {
    pub fn new(program: &Program<'a>, sources: &'a [SourceFileFacts]) -> UnreadReach<'a> {
        let mut reach = UnreadReach { sources, steps: vec![None; program.functions.len()] };
        if sources.iter().all(|facts| facts.unread.is_none()) {
            return reach;
        }
        let (graph, mut walk) = (CallGraph::new(program), Walk::default());
        for (origin, tests) in sources.iter().enumerate().filter_map(|(at, facts)| Some((at, facts.unread.as_ref()?))) {
            walk.add(program, graph.entered_by(tests), Step { origin, caller: None, opener: None });
        }
        while let Some((function, step)) = walk.pending.pop_front() {
            if reach.steps[function].is_none() {
                reach.steps[function] = Some(step);
                walk.enter_file_of(program, function);
                walk.add(program, graph.after(function), Step { caller: Some(function), opener: None, ..step });
            }
        }
        for (function, step) in walk.dead_ends {
            reach.steps[function].get_or_insert(step);
        }
        reach
    }

    /// Why no gap of the function is sure, if unread tests may reach it.
    pub fn doubt(&self, program: &Program<'a>, function: usize) -> Option<String> {
        let file = &self.sources[self.steps[function]?.origin].unread.as_ref()?.file;
        let through = self.callers(function).last().map(|first| &program.functions[first].summary.name);
        let through = through.map(|name| format!(" through `{name}`")).unwrap_or_default();
        Some(format!("{file} holds tests that were not read and may reach it{through}"))
    }

    /// Each function that they may call, with the position of their source file.
    pub fn reached(
        &self,
        program: &Program<'a>,
    ) -> impl Iterator<Item = (&'a testaudit_analysis::contracts::FunctionFacts, usize)> {
        self.steps
            .iter()
            .zip(&program.functions)
            .filter_map(|(step, function)| Some((function.summary, step.as_ref()?.origin)))
    }

    /// The positions of the source files that the doubt rests on.
    pub fn basis(&self, program: &Program<'a>, function: usize) -> Vec<usize> {
        let (mut files, mut pending, mut seen) = (Vec::new(), vec![function], FxHashSet::default());
        while let Some(function) = pending.pop() {
            if let Some(step) = self.steps[function].filter(|_| seen.insert(function)) {
                files.extend(program.functions[function].source_file.into_iter().chain([step.origin]));
                pending.extend(step.caller.into_iter().chain(step.opener));
            }
        }
        files
    }

    fn callers(&self, function: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(function), |&callee| self.steps[callee]?.caller).skip(1)
    }
}

#[derive(Default)]
struct Walk {
    pending: VecDeque<(usize, Step)>,
    /// By source file that is not reached yet, the functions that are named ambiguously.
    waiting: FxHashMap<Option<usize>, Vec<(usize, Step)>>,
    /// By source file, the first function that was reached in it.
    entered: FxHashMap<Option<usize>, usize>,
    dead_ends: FxHashMap<usize, Step>,
}

impl Walk {
    fn add(&mut self, program: &Program<'_>, named: Vec<(usize, Naming)>, step: Step) {
        for (function, naming) in named {
            let file = program.functions[function].source_file;
            if naming == Naming::UnknownReceiver {
                self.dead_ends.entry(function).or_insert(step);
            }
            match (naming, self.entered.get(&file)) {
                (Naming::Plain, _) => self.pending.push_back((function, step)),
                (_, Some(&first)) => self.pending.push_back((function, Step { opener: Some(first), ..step })),
                (_, None) => self.waiting.entry(file).or_default().push((function, step)),
            }
        }
    }

    fn enter_file_of(&mut self, program: &Program<'_>, function: usize) {
        let file = program.functions[function].source_file;
        self.entered.entry(file).or_insert(function);
        let waiting = self.waiting.remove(&file).into_iter().flatten();
        self.pending.extend(waiting.map(|(named, step)| (named, Step { opener: Some(function), ..step })));
    }
}

/// Which functions may run once one has.
struct CallGraph<'p, 'a> {
    program: &'p Program<'a>,
    methods: FxHashMap<&'a str, Vec<usize>>,
    endpoints: FxHashMap<(&'a Place, &'a str), usize>,
    /// For each handler, the routes and commands that it serves.
    served: FxHashMap<usize, Vec<usize>>,
}

impl<'p, 'a> CallGraph<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        let (methods, endpoints, served) = Default::default();
        let mut graph = CallGraph { program, methods, endpoints, served };
        for (position, function) in program.functions.iter().enumerate() {
            let summary = function.summary;
            match summary.kind {
                EntryKind::Method => graph.methods.entry(&summary.own_name).or_default().push(position),
                EntryKind::Route | EntryKind::Command | EntryKind::Procedure => {
                    graph.endpoints.insert((&summary.place, &summary.name), position);
                    // Those before the last are middleware, which many routes share.
                    let handler = summary.handlers.last().and_then(|last| program.find(function.targets, *last));
                    handler.into_iter().for_each(|handler| graph.served.entry(handler).or_default().push(position));
                }
                EntryKind::Function | EntryKind::Constructor => {}
            }
        }
        graph
    }

    fn entered_by(&self, tests: &UnreadTests) -> Vec<(usize, Naming)> {
        let mut entered = super::named(tests, self.program);
        for endpoint in &tests.endpoints {
            // Only an endpoint that a test which was read has reached is part of the program.
            match self.endpoints.get(&(&endpoint.place, endpoint.name.as_str())) {
                Some(&known) => entered.push((known, Naming::Plain)),
                None => entered.extend(self.callees(endpoint, &tests.targets)),
            }
        }
        entered
    }

    fn after(&self, position: usize) -> Vec<(usize, Naming)> {
        let function = &self.program.functions[position];
        let mut next = self.callees(function.summary, function.targets);
        next.extend(self.served.get(&position).into_iter().flatten().map(|&served| (served, Naming::Plain)));
        next
    }

    fn callees(&self, caller: &FunctionFacts, targets: &Targets) -> Vec<(usize, Naming)> {
        let summary = |function: usize| self.program.functions[function].summary;
        let methods = |name: &str| self.methods.get(name).into_iter().flatten().copied();
        let mut callees = Vec::new();
        for (called, _) in &caller.calls {
            if let Called::Named(name, _) = called {
                callees.extend(methods(name).map(|method| (method, Naming::UnknownReceiver)));
            }
            for callee in self.program.callees(targets, called, None) {
                let overrides = methods(&summary(callee).own_name).filter(|&other| summary(other).overrides);
                callees.extend([callee].into_iter().chain(overrides).map(|callee| (callee, Naming::Plain)));
            }
        }
        callees
    }
}

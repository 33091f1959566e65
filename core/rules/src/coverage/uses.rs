//! Every way in which the unit tests reach each function: directly, or through other production code.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::contracts::{Called, EntryKind, FunctionFacts, ObservedCall};
use testaudit_analysis::evaluate::{Observed, Passed, Polarity, Protocol};
use testaudit_ir::limits::MAX_INDIRECT_USES;

use super::program::Program;
use super::unread::UnreadReach;
use crate::evidence::Evidence;
use crate::verdicts::Test;

/// One call of a function, with what is asserted of it.
#[derive(Clone)]
pub(super) struct Use<'a> {
    pub arguments: Vec<&'a Observed>,
    /// A bit for each argument that production code chose, and no test.
    chosen_by_code: u64,
    /// The line and class of each assertion.
    pub checks: &'a [(u32, Polarity)],
    pub may_have_raised: bool,
    pub is_cut_short: bool,
    /// The test calls a handler itself, so that the framework checks no declared constraint.
    pub skips_validation: bool,
    /// The name of the one input that it is evidence for, if it is none for the others.
    pub only_input: Option<&'a str>,
    pub test: usize,
    pub test_file: usize,
    /// The function that the test itself called.
    pub root: usize,
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Route {
    Direct,
    /// This function passed on at least one of the test's values unchanged.
    Forwarded(usize),
    /// This function calls it with other values.
    Computed(usize),
    /// The test may have called it: the callee is chosen at run time.
    Dynamic,
}

impl Use<'_> {
    /// Whether a test makes the call itself, and checks it.
    pub fn is_act(&self) -> bool {
        self.route == Route::Direct && !self.checks.is_empty()
    }

    pub fn is_chosen_by_code(&self, parameter: usize) -> bool {
        self.chosen_by_code >> parameter.min(63) & 1 == 1
    }

    /// The strongest class among its assertions.
    pub fn polarity(&self) -> Option<Polarity> {
        self.checks.iter().map(|check| check.1).max()
    }
}

pub(super) struct Uses<'a> {
    /// By function.
    pub of: Vec<Vec<Use<'a>>>,
    /// Calls of a method on an object of unknown type, by frontend and name: the numbers of arguments.
    by_name: FxHashMap<(&'a str, &'a str), Vec<usize>>,
    /// Methods that are called where an override may run in their place.
    overridable: FxHashSet<(&'a str, &'a str)>,
    /// The projects with a request or command that matches no endpoint for sure.
    unmatched: FxHashSet<(&'a str, &'a str, Protocol)>,
    pub unread: UnreadReach<'a>,
}

impl<'a> Uses<'a> {
    pub fn gather(program: &Program<'a>, evidence: &Evidence<'a>, tests: &[Test]) -> Self {
        let of = program.functions.iter().map(|_| Vec::new()).collect();
        let mut uses = Uses {
            of,
            by_name: FxHashMap::default(),
            overridable: FxHashSet::default(),
            unmatched: FxHashSet::default(),
            unread: UnreadReach::new(program, evidence.source_files),
        };
        let test_of = evidence.tests_by_run();
        for (file, facts) in evidence.test_files.iter().enumerate() {
            for call in &facts.coverage.calls {
                if let Some(&test) = test_of[file].get(call.run as usize).filter(|test| !tests[**test].integration) {
                    uses.add_direct(program, evidence, call, test, file);
                }
            }
        }
        uses.propagate(program);
        uses
    }

    fn add_direct(
        &mut self,
        program: &Program<'a>,
        evidence: &Evidence<'a>,
        call: &'a ObservedCall,
        test: usize,
        test_file: usize,
    ) {
        let facts = &evidence.test_files[test_file];
        self.note_unresolved(&call.callee, &facts.about.frontend, &facts.about.project);
        for root in program.callees(&facts.coverage.targets, &call.callee, Some(test_file)) {
            let is_sure = matches!(call.callee, Called::Definition(_) | Called::Endpoint(_));
            let known = call
                .arguments
                .iter()
                .filter(|_| is_sure)
                .map(|value| facts.coverage.values.get(*value as usize).unwrap_or(&Observed::Unknown));
            let route = if is_sure { Route::Direct } else { Route::Dynamic };
            let (checks, may_have_raised) = (&call.checks[..], call.may_have_raised);
            self.of[root].push(Use {
                arguments: known.collect(),
                chosen_by_code: 0,
                checks,
                may_have_raised,
                is_cut_short: call.is_cut_short,
                skips_validation: call.skips_validation,
                only_input: call.only_input.as_deref(),
                test,
                test_file,
                root,
                route,
            });
        }
    }

    fn note_unresolved(&mut self, called: &'a Called, frontend: &'a str, project: &'a str) {
        match called {
            Called::Named(name, count) => {
                let counts = self.by_name.entry((frontend, name)).or_default();
                counts.extend(Some(*count).filter(|count| !counts.contains(count)));
            }
            Called::AnyEndpoint(protocol) => drop(self.unmatched.insert((frontend, project, *protocol))),
            _ => {}
        }
    }

    /// Carries each use on to the functions that its function calls, nearest first.
    fn propagate(&mut self, program: &Program<'a>) {
        let starts = self
            .of
            .iter()
            .enumerate()
            .flat_map(|(function, uses)| (0..uses.len()).map(move |position| (function, position)));
        let mut pending: VecDeque<_> = starts.collect();
        let (mut seen, mut visited) = (FxHashSet::default(), FxHashSet::default());
        let mut indirect = vec![0; self.of.len()];
        while let Some((caller, position)) = pending.pop_front() {
            let (outer, function) = (self.of[caller][position].clone(), &program.functions[caller]);
            let is_first_of_its_class = visited.insert((caller, outer.polarity()));
            for (called, passed) in &function.summary.calls {
                if !is_first_of_its_class && !passed.iter().any(|argument| matches!(argument, Passed::Input(_))) {
                    continue;
                }
                self.note_unresolved(called, &function.about.frontend, &function.about.project);
                for callee in
                    program.callees(function.targets, called, None).into_iter().filter(|callee| *callee != caller)
                {
                    self.overridable.insert((&function.about.frontend, &program.functions[callee].summary.own_name));
                    let passed = if indirect[callee] < MAX_INDIRECT_USES { &passed[..] } else { &[] };
                    let inner = carried(&outer, (caller, function.summary), passed);
                    let values: Vec<_> = inner.arguments.iter().map(|value| std::ptr::from_ref(*value)).collect();
                    if seen.insert((callee, values, inner.chosen_by_code, inner.polarity(), inner.root == callee)) {
                        indirect[callee] += 1;
                        pending.push_back((callee, self.of[callee].len()));
                        self.of[callee].push(inner);
                    }
                }
            }
        }
    }

    /// Why tests might reach a function in ways that were not followed, if they might.
    pub fn unseen_caller(&self, program: &Program<'a>, function: usize) -> Option<String> {
        self.unread.doubt(program, function).or_else(|| self.unlinked_caller(program, function))
    }

    fn unlinked_caller(&self, program: &Program<'a>, function: usize) -> Option<String> {
        let (FunctionFacts { own_name, parameters, kind, overrides, .. }, about) =
            (program.functions[function].summary, program.functions[function].about);
        if let Some(protocol) = kind.protocol() {
            let is_unmatched = self.unmatched.contains(&(about.frontend.as_str(), about.project.as_str(), protocol));
            let what = match protocol {
                Protocol::Http => "sends a request",
                Protocol::CommandLine => "runs a command line",
                Protocol::Procedure => "asks for a tool or procedure by a name",
            };
            return is_unmatched.then(|| format!("a test {what} that was not evaluated"));
        }
        let key = (about.frontend.as_str(), own_name.as_str());
        let required = parameters.iter().filter(|parameter| !parameter.is_optional).count();
        let fits = |count: &usize| *count >= required && (*count <= parameters.len() || parameters.len() > required);
        let is_method = *kind == EntryKind::Method;
        let by_name = is_method && self.by_name.get(&key).is_some_and(|counts| counts.iter().any(fits));
        (by_name || *overrides && self.overridable.contains(&key))
            .then(|| format!("tested code calls `{own_name}` on an object whose class is not known"))
    }
}

/// The use of a callee that follows from a use of its caller.
fn carried<'a>(outer: &Use<'a>, (caller, summary): (usize, &FunctionFacts), passed: &'a [Passed]) -> Use<'a> {
    let (mut chosen_by_code, mut forwards) = (if passed.is_empty() { u64::MAX } else { 0 }, false);
    let argument = |(position, passed): (usize, &'a Passed)| {
        let (value, is_chosen) = match passed {
            Passed::Input(term) => (summary.value_of(term, &outer.arguments), outer.is_chosen_by_code(term.parameter)),
            Passed::Value(value) => (value, true),
            Passed::Default(value) => return value,
        };
        forwards |= !is_chosen;
        chosen_by_code |= u64::from(is_chosen) << position.min(63);
        value
    };
    let arguments = passed.iter().enumerate().map(argument).collect();
    let route = match outer.route {
        Route::Direct | Route::Forwarded(_) if forwards => Route::Forwarded(caller),
        _ => Route::Computed(caller),
    };
    Use { arguments, chosen_by_code, route, skips_validation: false, only_input: None, ..outer.clone() }
}

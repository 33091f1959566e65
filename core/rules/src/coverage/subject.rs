//! An entry point under scrutiny: its domain, its uses, and what may cast doubt on a gap.

use std::collections::BTreeSet;

use testaudit_analysis::contracts::{DeclaredParameter, EntryKind, Guard};
use testaudit_analysis::evaluate::{Machine, Observed, Polarity, Strength};
use testaudit_ir::Place;

use super::decisions::{Decisions, Doubt, Judged, State};
use super::domain::{Domain, Input};
use super::program::Program;
use super::scores::listed;
use super::uses::{Route, Use, Uses};
use super::{Settings, causes, partitions};
use crate::evidence::Evidence;
use crate::verdicts::Test;

/// An entry point, with all that its axes are scored on.
pub(super) struct Subject<'s, 'a> {
    pub domain: Domain<'a>,
    pub uses: &'s [Use<'a>],
    pub unseen_caller: Option<String>,
    pub settings: &'s Settings,
    pub tests: &'s [Test],
    pub function: usize,
    pub program: &'s Program<'a>,
    pub all_uses: &'s Uses<'a>,
    pub decisions: &'s Decisions<'a>,
    pub evidence: &'s Evidence<'a>,
}

impl<'a> Subject<'_, 'a> {
    pub fn is_endpoint(&self) -> bool {
        self.domain.summary.kind.is_endpoint()
    }

    pub fn is_recursive(&self) -> bool {
        let targets = self.program.functions[self.function].targets;
        self.domain
            .summary
            .calls
            .iter()
            .any(|(called, _)| self.program.callees(targets, called, None).contains(&self.function))
    }

    /// Those before the last function of an endpoint are middleware.
    pub fn handler_name(&self) -> Option<String> {
        let handler = self.domain.summary.handlers.last().filter(|_| self.is_endpoint())?;
        let handler = self.program.find(self.program.functions[self.function].targets, *handler)?;
        Some(self.program.functions[handler].summary.name.clone())
    }

    /// The validation helpers that hold its guards.
    pub fn helpers(&self) -> impl Iterator<Item = usize> {
        let targets = self.program.functions[self.function].targets;
        self.domain.summary.guards.iter().filter_map(move |guard| self.program.find(targets, guard.helper?))
    }

    /// For a route, the description of its project's routes if that cannot be read.
    pub fn damaged_description(&self) -> Option<&'a str> {
        let diagnostics = &self.program.functions[self.function].about.diagnostics;
        let mut files = diagnostics.iter().map(|diagnostic| diagnostic.file.as_str());
        files.find(|file| self.domain.summary.kind == EntryKind::Route && Machine::is_description(file))
    }

    pub fn parameter_of(&self, input: &Input<'_>) -> Option<&'a DeclaredParameter> {
        self.domain.summary.parameters.get(input.term.parameter)
    }

    /// The uses whose value for this input came from a test, each with that value.
    pub fn tested<'t>(&'t self, input: &'t Input<'a>) -> impl Iterator<Item = (&'t Use<'a>, &'a Observed)> + Clone {
        let is_evidence = |call: &&Use<'a>| is_from_a_test(input, call) && input.is_checked_in(call);
        self.uses.iter().filter(is_evidence).map(|call| (call, input.value_in(call)))
    }

    pub fn known_values(&self, input: &Input<'a>) -> Vec<&'a Observed> {
        let values = self.tested(input).map(|(_, value)| value).filter(|value| **value != Observed::Unknown);
        values.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn values_in_words(&self, input: &Input<'a>) -> String {
        let values = self.known_values(input);
        if values.is_empty() { "no value that could be evaluated".to_owned() } else { listed(&values) }
    }

    /// Why a gap against the input's contract is not sure, if it is not. `might_fill` says which of
    /// the tests' own values might fill it.
    pub fn doubt(&self, input: &Input<'a>, might_fill: impl Fn(&Use<'a>, &Observed) -> bool) -> Option<String> {
        let unread =
            self.tested(input).find(|(call, value)| might_fill(call, value)).map(|(call, _)| self.unread_value(call));
        let indirect =
            || self.uses.iter().find(|call| !is_from_a_test(input, call)).map(|call| self.indirect_path(call));
        unread.or_else(indirect).or_else(|| self.unseen_caller.clone())
    }

    /// A failure that a test expects and no guard explains may come from a rule of the library that is not modelled,
    /// unless another test has the same value accepted.
    pub fn unexplained_failure(&self, input: &Input<'a>) -> Option<String> {
        let expects = |call: &Use<'a>, polarity| call.route == Route::Direct && call.polarity() == Some(polarity);
        let is_accepted = |value: &Observed| {
            self.tested(input).any(|(call, other)| other == value && expects(call, Polarity::Positive))
        };
        let (call, _) = self.tested(input).find(|(call, value)| {
            expects(call, Polarity::Negative) && self.domain.rejects(call) == Some(false) && !is_accepted(value)
        })?;
        Some(format!("{} expects a failure that no constraint that was read explains", self.test_at(call)))
    }

    pub fn unread_value(&self, call: &Use<'a>) -> String {
        format!("{} passes a value that was not evaluated", self.test_at(call))
    }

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

    pub fn doubt_in_words(&self, doubt: Doubt) -> String {
        self.decisions.doubt_in_words(doubt, self.evidence, self.tests)
    }

    /// Why a guard in the entry point's body may be triggered by a test that does not act on the entry point.
    pub fn triggered_by_others(&self, guard: &Guard) -> Option<String> {
        let judged = self.own_rejection(guard)?;
        match judged.state {
            State::Tested if !self.is_endpoint() => {
                let place = &self.tests[*judged.seen.holds.first()?].place;
                Some(format!(
                    "the test at {}:{} triggers it, in a way that its checks do not show",
                    place.file, place.line
                ))
            }
            _ => self.reached_by_others(guard),
        }
    }

    /// Why such a test may get to the guard with a value that is not known.
    pub fn reached_by_others(&self, guard: &Guard) -> Option<String> {
        let acts = |test: usize| self.uses.iter().any(|call| call.test == test && call.is_act());
        match self.own_rejection(guard)?.state {
            State::Unknown(doubt) if !doubt.direct_test().is_some_and(acts) => Some(self.doubt_in_words(doubt)),
            _ => None,
        }
    }

    fn own_rejection<'g>(&'g self, guard: &'g Guard) -> Option<&'g Judged<'a>> {
        let is_own = self.domain.summary.place.span.contains(guard.raised_at.span) && guard.helper.is_none();
        self.decisions.rejection_of(guard).filter(|_| is_own)
    }

    pub fn has_inputs(&self) -> bool {
        !self.domain.summary.parameters.is_empty()
    }

    /// Whether the code only stores an input, hands it on, or does not use it.
    pub fn is_not_told_apart(&self, input: &Input<'a>) -> bool {
        !self.domain.summary.told_apart.contains(&input.term)
    }

    /// Whether a gap at this guard should only warn.
    pub fn is_weak(&self, guard: &Guard) -> bool {
        let decision = self.decisions.rejection_of(guard).and_then(|judged| judged.rejection());
        guard.strength != Strength::Enforced
            || decision.is_some_and(|rejection| rejection.is_incidental && !guard.is_declared)
            || self.is_ruled_out(guard)
            || self.has_a_tested_handler()
    }

    /// Whether no caller that keeps to the types can trigger a guard, as with the default of a switch on all members.
    pub fn is_ruled_out(&self, guard: &Guard) -> bool {
        let is_exhaustive = |input: &Input<'a>| {
            let own = input.enumeration.as_ref().and_then(|enumeration| enumeration.guard);
            own.is_some_and(|own| std::ptr::eq(own, guard)) && partitions::is_exhaustive(self, input)
        };
        self.is_invariant(guard) || causes::contradicts_itself(guard) || self.domain.inputs.iter().any(is_exhaustive)
    }

    /// An assertion that names no input states what the code itself guarantees.
    fn is_invariant(&self, guard: &Guard) -> bool {
        let mut causes = self.domain.causes.iter().filter(|cause| std::ptr::eq(cause.guard, guard));
        guard.is_assertion && !causes.any(|cause| self.domain.inputs.iter().any(|input| cause.is_plainly_about(input)))
    }

    /// Tests may check the failures of a route or command by calling its handler.
    fn has_a_tested_handler(&self) -> bool {
        let targets = self.program.functions[self.function].targets;
        let mut handlers = self
            .domain
            .summary
            .handlers
            .iter()
            .filter(|_| self.is_endpoint())
            .filter_map(|handler| self.program.find(targets, *handler));
        handlers.any(|handler| {
            self.all_uses.of[handler]
                .iter()
                .any(|call| call.route == Route::Direct && call.polarity() > Some(Polarity::Positive))
        })
    }
}

fn is_from_a_test(input: &Input<'_>, call: &Use<'_>) -> bool {
    matches!(call.route, Route::Direct | Route::Forwarded(_)) && !call.is_chosen_by_code(input.term.parameter)
}

//! The ways in which a guard can be triggered, and whether a call takes one of them.

use testaudit_analysis::contracts::{FunctionFacts, Guard};
use testaudit_analysis::evaluate::{Observed, Predicate, Strength, Term, Test};
use testaudit_ir::limits::MAX_CAUSES;

use super::domain::Input;
use super::uses::Use;

/// A test of the inputs, and whether it must hold or must not.
pub(super) type Atom<'a> = (&'a Predicate, bool);

/// One way to trigger a guard: `qty < 1`, of `qty < 1 || qty > MAX`.
pub(super) struct Cause<'a> {
    pub guard: &'a Guard,
    summary: &'a FunctionFacts,
    pub atoms: Vec<Atom<'a>>,
    /// The inputs that it rejects, as against those that only select it.
    pub subjects: Vec<Term>,
}

impl Cause<'_> {
    /// Whether it tests the input itself, and not merely something computed from it further up.
    pub fn is_plainly_about(&self, input: &Input<'_>) -> bool {
        let checks_it =
            |(predicate, _): &Atom<'_>| matches!(predicate, Predicate::Check(term, _) if term.whole() == input.term);
        let name = input.name.rsplit('.').next().unwrap_or_default();
        let mut words = self.guard.text.split(|character: char| !character.is_alphanumeric() && character != '_');
        self.atoms.iter().any(checks_it) || words.any(|word| word == name)
    }

    /// Whether it rejects the input or one of its fields.
    pub fn is_within(&self, input: &Input<'_>) -> bool {
        self.subjects
            .iter()
            .any(|term| term.parameter == input.term.parameter && term.fields.starts_with(&input.term.fields))
    }

    /// Whether it only asks if there is a value at all.
    pub fn is_about_presence(&self) -> bool {
        let asks_for_any = |(predicate, wanted): &Atom<'_>| match predicate {
            Predicate::Check(_, Test::Null) => *wanted,
            Predicate::Check(_, Test::Truthy(_)) => !wanted,
            Predicate::Check(term, Test::OneOf(_)) => term.length && *wanted,
            _ => false,
        };
        !self.atoms.is_empty() && self.atoms.iter().all(asks_for_any)
    }

    /// Whether it only asks if a text holds more than white space.
    pub fn is_about_blankness(&self) -> bool {
        matches!(self.atoms[..], [(Predicate::Check(_, Test::Matches(pattern)), false)] if pattern == r"\S")
    }

    /// `None` where the arguments do not decide it.
    pub fn holds(&self, call: &Use<'_>) -> Option<bool> {
        if call.skips_validation && self.guard.is_declared {
            return Some(false);
        }
        let written = |term: &Term| self.summary.value_of(term, &call.arguments);
        let defaulted = |term: &Term| match written(term) {
            Observed::Missing => self.summary.default_of(term).unwrap_or(&Observed::Missing),
            value => value,
        };
        if !self.guard.is_declared {
            return if self.summary.guards_see_defaults {
                self.holds_for(&defaulted)
            } else {
                self.holds_for(&written)
            };
        }
        // Some libraries check a default like any other value, and some do not.
        match self.holds_for(&defaulted) {
            Some(false) => Some(false),
            with_defaults => with_defaults.filter(|_| with_defaults == self.holds_for(&written)),
        }
    }

    fn holds_for<'v>(&self, value_of: &impl Fn(&Term) -> &'v Observed) -> Option<bool> {
        let around = &self.guard.conditions[..self.guard.conditions.len().saturating_sub(1)];
        let atoms =
            self.atoms.iter().map(|(predicate, wanted)| predicate.holds(value_of).map(|value| value == *wanted));
        let mut result = Some(true).filter(|_| !self.atoms.is_empty());
        for outcome in atoms.chain(around.iter().map(|condition| condition.holds(value_of))) {
            match outcome {
                Some(false) => return Some(false),
                Some(true) => {}
                None => result = None,
            }
        }
        result
    }
}

pub(super) fn causes_of<'a>(summary: &'a FunctionFacts, guard: &'a Guard) -> Vec<Cause<'a>> {
    let Some(trigger) = guard.conditions.last() else {
        return vec![Cause { guard, summary, atoms: Vec::new(), subjects: Vec::new() }];
    };
    let alternatives = alternatives(trigger, true).unwrap_or_else(|| vec![vec![(trigger, true)]]);
    let cause = |atoms: Vec<Atom<'_>>| {
        let mut subjects = Vec::new();
        let is_presence = |atom: &&Atom<'_>| {
            matches!(atom, (Predicate::Check(_, Test::Null), false) | (Predicate::Check(_, Test::Truthy(_)), true))
        };
        let last = atoms.iter().rfind(|atom| !is_presence(atom)).or(atoms.last());
        let comparisons =
            atoms.iter().filter(|(predicate, _)| matches!(predicate, Predicate::Check(_, Test::Compare(_))));
        if guard.strength != Strength::PassedUp {
            last.into_iter().chain(comparisons).for_each(|(predicate, _)| predicate.gather_terms(&mut subjects));
        }
        subjects
    };
    alternatives.into_iter().map(|atoms| Cause { guard, summary, subjects: cause(atoms.clone()), atoms }).collect()
}

/// The predicate, or its negation, as alternatives that are each a conjunction.
pub(super) fn alternatives(predicate: &Predicate, wanted: bool) -> Option<Vec<Vec<Atom<'_>>>> {
    let result = match (predicate, wanted) {
        (Predicate::Not(inner), _) => alternatives(inner, !wanted)?,
        (Predicate::Any(parts), true) | (Predicate::All(parts), false) => {
            parts.iter().map(|part| alternatives(part, wanted)).collect::<Option<Vec<_>>>()?.concat()
        }
        (Predicate::All(parts), true) | (Predicate::Any(parts), false) => {
            parts.iter().try_fold(vec![Vec::new()], |so_far: Vec<Vec<Atom<'_>>>, part| {
                let next = alternatives(part, wanted).filter(|next| next.len() * so_far.len() <= MAX_CAUSES)?;
                Some(so_far.iter().flat_map(|first| next.iter().map(|second| [&first[..], second].concat())).collect())
            })?
        }
        _ => vec![vec![(predicate, wanted)]],
    };
    (result.len() <= MAX_CAUSES).then_some(result)
}

/// Whether the way to a guard needs an input to be both null and not null.
pub(super) fn contradicts_itself(guard: &Guard) -> bool {
    let ways = guard.conditions.iter().filter_map(|condition| alternatives(condition, true));
    let needed: Vec<Atom<'_>> = ways.filter(|ways| ways.len() == 1).flatten().flatten().collect();
    // Other tests may see an input before and after it is trimmed or parsed.
    let mut null_tests = needed.iter().filter(|(predicate, _)| matches!(predicate, Predicate::Check(_, Test::Null)));
    null_tests.any(|&(predicate, wanted)| needed.contains(&(predicate, !wanted)))
}

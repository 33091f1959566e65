//! An entry point's inputs, each with what its contract says of it.

use testaudit_analysis::contracts::{FunctionFacts, Guard};
use testaudit_analysis::evaluate::{Comparison, Form, Notation, Observed, Polarity, Predicate, Strength, Term, Test};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::Place;

use super::causes::{Atom, Cause, alternatives, causes_of};
use super::forms::lacks_its_form;
use super::uses::{Route, Use};

/// Past this, a bound's neighbours cannot be told apart in the floats that facts keep.
const LARGEST_EXACT_NUMBER: f64 = (1_u64 << 53) as f64;

/// An ordered bound; `rejected` holds for the values beyond it.
pub(super) struct Limit<'a> {
    pub term: Term,
    pub rejected: Comparison,
    pub place: &'a Place,
    pub guard: Option<&'a Guard>,
    pub is_documented: bool,
}

pub(super) struct Enumeration<'a> {
    /// The input as the members are compared with it.
    pub term: Term,
    pub members: Vec<&'a Observed>,
    pub place: &'a Place,
    pub guard: Option<&'a Guard>,
}

/// A parameter, or a field of one.
pub(super) struct Input<'a> {
    pub term: Term,
    pub name: String,
    pub kind: Option<TypeKind>,
    /// Positions in [`Domain::causes`].
    pub causes: Vec<usize>,
    pub limits: Vec<Limit<'a>>,
    pub enumeration: Option<Enumeration<'a>>,
    default: Option<&'a Observed>,
    summary: &'a FunctionFacts,
}

impl<'a> Input<'a> {
    pub fn value_in(&self, call: &Use<'a>) -> &'a Observed {
        match (self.summary.value_of(&self.term, &call.arguments), self.default) {
            (Observed::Missing, Some(default)) => default,
            (value, _) => value,
        }
    }

    /// Whether a call leaves it out, so that it is empty or zero.
    pub fn is_defaulted_in(&self, call: &Use<'a>) -> bool {
        let is_empty = |default: &Observed| default.length() == Some(0) || default.number() == Some(0.0);
        *self.summary.value_of(&self.term, &call.arguments) == Observed::Missing && self.default.is_some_and(is_empty)
    }

    /// Whether a call is any evidence for this input.
    pub fn is_checked_in(&self, call: &Use<'_>) -> bool {
        call.only_input.is_none_or(|only| self.name.rsplit('.').next() == Some(only))
    }

    /// Whether the library refuses the call's value for its type, or for being null or missing.
    pub fn lacks_its_form_in(&self, call: &Use<'a>) -> bool {
        lacks_its_form(self.summary, &self.term, call)
    }

    /// Whether it does so in a call that the test does not show to be accepted.
    pub fn is_refused_in(&self, call: &Use<'a>) -> bool {
        self.lacks_its_form_in(call) && call.polarity() != Some(Polarity::Positive)
    }

    /// Whether the value is a field of an object whose state is out of sight.
    pub fn is_hidden_in(&self, call: &Use<'a>) -> bool {
        matches!(call.arguments.get(self.term.parameter), Some(Observed::Opaque(_)))
    }

    pub fn has_contract(&self) -> bool {
        !self.causes.is_empty() || !self.limits.is_empty() || self.enumeration.is_some()
    }
}

pub(super) struct Domain<'a> {
    pub summary: &'a FunctionFacts,
    pub causes: Vec<Cause<'a>>,
    pub inputs: Vec<Input<'a>>,
}

impl<'a> Domain<'a> {
    pub fn new(summary: &'a FunctionFacts, uses: &[Use<'a>]) -> Self {
        let causes: Vec<_> = summary.guards.iter().flat_map(|guard| causes_of(summary, guard)).collect();
        let mut terms: Vec<Term> = causes.iter().flat_map(|cause| cause.subjects.iter().cloned()).collect();
        for parameter in 0..summary.parameters.len() {
            terms.extend(plain_inputs(summary, Term::parameter(parameter), uses));
        }
        terms.sort();
        terms.dedup();
        let inputs = terms.into_iter().map(|term| input(summary, &causes, term)).collect();
        Domain { summary, causes, inputs }
    }

    pub fn causes_of(&self, guard: &Guard) -> impl Iterator<Item = &Cause<'a>> {
        self.causes.iter().filter(move |cause| std::ptr::eq(cause.guard, guard))
    }

    pub fn guards_of(&self, input: &Input<'a>) -> impl Iterator<Item = &'a Guard> {
        input.causes.iter().map(|cause| self.causes[*cause].guard)
    }

    /// A value that triggers a cause, in words, where the cause is a plain test of one input.
    pub fn example(&self, cause: &Cause<'a>) -> Option<String> {
        let (Predicate::Check(term, test), wanted) = *cause.atoms.last()? else { return None };
        let name = &self.inputs.iter().find(|input| input.term == term.whole())?.name;
        let value = match test {
            Test::Compare(comparison) if comparison.notation != Notation::Character => {
                let rejected = if wanted { *comparison } else { comparison.negated() };
                let step = if rejected.or_equal {
                    0.0
                } else if rejected.above {
                    1.0
                } else {
                    -1.0
                };
                super::decisions::number(rejected.threshold + step)
            }
            Test::OneOf(members) if wanted => {
                members.first().filter(|member| member.whole_text().is_none_or(str::is_empty))?.to_string()
            }
            Test::Null if wanted => return Some(format!("no value for `{name}`")),
            _ => return None,
        };
        Some(format!("`{name}` {} {value}", if term.length { "of length" } else { "=" }))
    }

    /// Whether a rejection of some other input hides this one's in that call.
    pub fn is_masked(&self, input: &Input<'a>, call: &Use<'a>) -> bool {
        let is_of_another =
            |cause: &&Cause<'a>| !cause.subjects.is_empty() && !cause.is_within(input) && !cause.guard.is_collected;
        let lacks_a_form = |(term, _): &(Term, Form)| *term != input.term && lacks_its_form(self.summary, term, call);
        self.causes.iter().filter(is_of_another).any(|cause| cause.holds(call) == Some(true))
            // A request with no values at all is not a test of each of them.
            || input.lacks_its_form_in(call) && self.summary.forms.iter().any(lacks_a_form)
    }

    /// Whether the call surely adds to a collection of errors, so that its outcome is a validation message.
    pub fn collects_an_error(&self, call: &Use<'a>) -> bool {
        self.causes.iter().any(|cause| cause.guard.is_collected && cause.holds(call) == Some(true))
    }

    /// Whether the call triggers some guard; `None` if it may.
    pub fn rejects(&self, call: &Use<'a>) -> Option<bool> {
        let lacks_a_form = self.summary.forms.iter().any(|(term, _)| lacks_its_form(self.summary, term, call));
        any(self.causes.iter().map(|cause| cause.holds(call)).chain(lacks_a_form.then_some(None)))
    }

    pub fn rejects_input(&self, input: &Input<'a>, call: &Use<'a>) -> Option<bool> {
        // One guard is one rejection, whether it finds fault with an object or with a field of that.
        let causes =
            self.guards_of(input).flat_map(|guard| self.causes_of(guard)).filter(|cause| cause.is_within(input));
        // The code may catch what the library raises, so the test's expectation tells.
        any(causes.map(|cause| cause.holds(call)).chain(input.lacks_its_form_in(call).then_some(None)))
    }
}

fn any(outcomes: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for outcome in outcomes {
        match outcome {
            Some(true) => return Some(true),
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

/// An input itself, or, where tests pass it as a record, the fields that the code reads of it.
fn plain_inputs(summary: &FunctionFacts, input: Term, uses: &[Use<'_>]) -> Vec<Term> {
    let is_record = |call: &Use<'_>| {
        call.route == Route::Direct && matches!(summary.value_of(&input, &call.arguments), Observed::Record { .. })
    };
    let is_field = |term: &&Term| {
        term.parameter == input.parameter && term.fields.split_last().is_some_and(|(_, owner)| owner == input.fields)
    };
    let fields: Vec<_> = summary.inputs.iter().map(|(term, _)| term).filter(is_field).collect();
    let is_nameless = input.fields.is_empty() && summary.parameters[input.parameter].name.is_empty();
    if is_nameless || !fields.is_empty() && uses.iter().any(is_record) {
        fields.into_iter().flat_map(|field| plain_inputs(summary, field.clone(), uses)).collect()
    } else {
        vec![input]
    }
}

fn input<'a>(summary: &'a FunctionFacts, all_causes: &[Cause<'a>], term: Term) -> Input<'a> {
    let causes: Vec<usize> =
        (0..all_causes.len()).filter(|cause| all_causes[*cause].subjects.contains(&term)).collect();
    let own = || causes.iter().map(|cause| &all_causes[*cause]);
    let mut limits = limits_of(own(), &term);
    let mut enumeration = own().find_map(|cause| guarded_members(cause, &term));
    let mut add_range = |low, high, place, is_documented| {
        for (threshold, above) in [(low, false), (high, true)] {
            let notation = if f64::fract(threshold) == 0.0 { Notation::Integer } else { Notation::Fraction };
            let rejected = Comparison { above, or_equal: false, threshold, notation };
            limits.push(Limit { term: term.clone(), rejected, place, guard: None, is_documented });
        }
    };
    if let Some((_, members, place)) = summary.enumerations.iter().find(|(known, ..)| *known == term) {
        match contiguous(members) {
            Some((low, high)) => add_range(low, high, place, false),
            None => {
                enumeration = enumeration.or(Some(Enumeration {
                    term: term.clone(),
                    members: members.iter().collect(),
                    place,
                    guard: None,
                }))
            }
        }
    }
    summary
        .documented_ranges
        .iter()
        .filter(|(known, ..)| *known == term)
        .for_each(|(_, low, high, place)| add_range(*low, *high, place, true));
    let parameter =
        summary.parameters.get(term.parameter).map(|parameter| parameter.name.as_str()).filter(|name| !name.is_empty());
    let name = parameter.into_iter().chain(term.fields.iter().map(String::as_str)).collect::<Vec<_>>().join(".");
    Input {
        name: if name.is_empty() { Term::WHOLE_INPUT.to_owned() } else { name },
        kind: summary.inputs.iter().find(|(known, _)| *known == term).and_then(|(_, kind)| *kind),
        default: summary.default_of(&term),
        summary,
        term,
        causes,
        limits,
        enumeration,
    }
}

/// A test that is only reached within a bound repeats that bound the other way round, which declares nothing.
fn limits_of<'a, 'c>(causes: impl Iterator<Item = &'c Cause<'a>> + Clone, input: &Term) -> Vec<Limit<'a>>
where
    'a: 'c,
{
    let with_size = |cause: &Cause<'a>| {
        let size = cause.atoms.len();
        guarded_limits(cause, input).into_iter().map(move |limit| (size, limit))
    };
    let all: Vec<_> = causes.clone().flat_map(with_size).collect();
    let is_repeated = |(size, limit): &(usize, Limit<'a>)| {
        all.iter().any(|(other_size, other)| {
            other_size < size && other.term == limit.term && other.rejected == limit.rejected.negated()
        })
    };
    causes.flat_map(with_size).filter(|it| !is_repeated(it)).map(|(_, limit)| limit).collect()
}

fn guarded_limits<'a>(cause: &Cause<'a>, input: &Term) -> Vec<Limit<'a>> {
    let limit = |&(predicate, wanted): &Atom<'a>| match predicate {
        Predicate::Check(term, Test::Compare(comparison)) if term.whole() == *input => {
            let rejected = if wanted { *comparison } else { comparison.negated() };
            let guard = cause.guard;
            // No length lies below zero, so such a guard bounds nothing.
            let can_be_crossed = rejected.threshold.abs() < LARGEST_EXACT_NUMBER
                && (!term.length || rejected.above || rejected.holds(0.0));
            // `size > 0 && …` asks whether there is any, on the way to another test.
            let is_presence = cause.atoms.len() > 1 && rejected.above && rejected.threshold == 0.0;
            let is_documented = guard.strength != Strength::Enforced;
            (can_be_crossed && !is_presence).then(|| Limit {
                term: term.clone(),
                rejected,
                place: &guard.place,
                guard: Some(guard),
                is_documented,
            })
        }
        _ => None,
    };
    cause.atoms.iter().filter_map(limit).collect()
}

/// A guard that rejects all but some listed values enumerates them.
fn guarded_members<'a>(cause: &Cause<'a>, input: &Term) -> Option<Enumeration<'a>> {
    let excluded = |&(predicate, wanted): &Atom<'a>| match predicate {
        Predicate::Check(term, Test::OneOf(members)) if term.whole() == *input && !term.length && !wanted => {
            Some((term, members))
        }
        _ => None,
    };
    let (term, _) = excluded(cause.atoms.last()?)?;
    let around = cause
        .guard
        .conditions
        .iter()
        .rev()
        .skip(1)
        .rev()
        .filter_map(|condition| alternatives(condition, true).filter(|ways| ways.len() == 1));
    let atoms: Vec<_> = around.flatten().flatten().chain(cause.atoms.iter().copied()).collect();
    let mut members: Vec<&Observed> = Vec::new();
    for member in atoms.iter().filter_map(excluded).flat_map(|(_, members)| members).filter(|member| !member.is_null())
    {
        members.extend(Some(member).filter(|member| !members.contains(member)));
    }
    (members.len() > 1).then_some(Enumeration {
        term: term.clone(),
        members,
        place: &cause.guard.place,
        guard: Some(cause.guard),
    })
}

fn contiguous(members: &[Observed]) -> Option<(f64, f64)> {
    let mut numbers: Vec<i128> = members
        .iter()
        .map(|member| if let Observed::Integer(number) = member { Some(*number) } else { None })
        .collect::<Option<_>>()?;
    numbers.sort_unstable();
    let (low, high) = (*numbers.first()?, *numbers.last()?);
    (numbers.len() > 2 && high.checked_sub(low)? == numbers.len() as i128 - 1).then_some((low as f64, high as f64))
}

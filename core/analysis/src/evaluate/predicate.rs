//! Conditions over an entry point's inputs, and whether they hold for the values of a call.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use testaudit_ir::limits::{MAX_CONDITION_PARTS, MAX_INPUTS_PER_VALUE};

use super::{Falsy, Observed};

/// A parameter, or a field of one, or the length of either.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term {
    pub parameter: usize,
    pub fields: Vec<String>,
    pub length: bool,
    /// The length of a text is that of its UTF-8 bytes.
    pub counts_bytes: bool,
    /// It was put in upper or lower case.
    pub ignores_case: bool,
}

impl Term {
    /// What the one input of a procedure or a schema is called, if it has no fields.
    pub const WHOLE_INPUT: &str = "input";

    pub fn parameter(parameter: usize) -> Term {
        Term { parameter, fields: Vec::new(), length: false, counts_bytes: false, ignores_case: false }
    }

    pub fn field(&self, name: &str) -> Term {
        Term { fields: self.fields.iter().cloned().chain([name.to_owned()]).collect(), ..self.clone() }
    }

    /// The input itself, where this is its length or its text in one case.
    pub fn whole(&self) -> Term {
        Term { length: false, counts_bytes: false, ignores_case: false, ..self.clone() }
    }

    pub fn add_to(&self, terms: &mut Vec<Term>) {
        let whole = self.whole();
        if terms.len() < MAX_INPUTS_PER_VALUE && !terms.contains(&whole) {
            terms.push(whole);
        }
    }

    /// The value that a call with these arguments gives to the input, before any length is taken.
    pub fn value_in<'a>(&self, arguments: &[&'a Observed], aliases: &[(Term, String)]) -> &'a Observed {
        let argument = arguments.get(self.parameter).copied().unwrap_or(&Observed::Unknown);
        self.fields.iter().enumerate().fold(argument, |owner, (depth, field)| {
            let is_of_this_field =
                |term: &Term| term.parameter == self.parameter && term.fields == self.fields[..=depth];
            let keys = aliases.iter().filter(|(term, _)| is_of_this_field(term)).map(|(_, key)| key);
            let mut aliased = keys.map(|key| owner.field(key));
            aliased.find(|value| !matches!(value, Observed::Missing | Observed::Unknown)).unwrap_or(owner.field(field))
        })
    }

    /// The input that this one is a field of.
    pub fn owner(&self) -> Option<Term> {
        Some(Term { fields: self.fields.split_last()?.1.to_vec(), ..self.whole() })
    }

    /// Whether a call's value is this member of an enumeration; `None` if it may be.
    pub fn is_member(&self, member: &Observed, value: &Observed) -> Option<bool> {
        match member.whole_text().zip(value.whole_text()).filter(|_| self.ignores_case) {
            Some((member, value)) => Some(member.to_lowercase() == value.to_lowercase()),
            None => member.equals(value),
        }
    }

    pub fn measure(&self, value: &Observed) -> Option<f64> {
        match value {
            _ if !self.length => value.number(),
            Observed::Text { start, .. } if self.counts_bytes && !start.is_ascii() => {
                Some(value.whole_text()?.len() as f64)
            }
            _ => value.length().map(|length| length as f64),
        }
    }
}

/// How a threshold is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notation {
    Integer,
    Fraction,
    Character,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The input is above the threshold; otherwise below.
    pub above: bool,
    pub or_equal: bool,
    pub threshold: f64,
    pub notation: Notation,
}

impl Comparison {
    pub fn negated(self) -> Comparison {
        Comparison { above: !self.above, or_equal: !self.or_equal, ..self }
    }

    pub fn holds(self, value: f64) -> bool {
        if value == self.threshold { self.or_equal } else { !value.is_nan() && (value > self.threshold) == self.above }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    Compare(Comparison),
    OneOf(Vec<Observed>),
    Null,
    Truthy(Falsy),
    Matches(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predicate {
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Check(Term, Test),
    /// Depends on these inputs in a way that was not understood.
    Opaque(Vec<Term>),
    /// Code that was not read gave an error.
    Failed,
}

impl Predicate {
    pub fn negated(self) -> Predicate {
        match self {
            Predicate::Not(inner) => *inner,
            other => Predicate::Not(Box::new(other)),
        }
    }

    /// Past a size that no written guard has, only the inputs are kept.
    pub fn bounded(self) -> Predicate {
        if self.size() <= MAX_CONDITION_PARTS {
            return self;
        }
        let mut terms = Vec::new();
        self.gather_terms(&mut terms);
        Predicate::Opaque(terms)
    }

    /// Whether any part of it is understood.
    pub fn has_check(&self) -> bool {
        match self {
            Predicate::Not(inner) => inner.has_check(),
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().any(Predicate::has_check),
            other => matches!(other, Predicate::Check(..)),
        }
    }

    pub(super) fn only_asks_for_presence(&self) -> bool {
        match self {
            Predicate::Not(inner) => inner.only_asks_for_presence(),
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().all(Predicate::only_asks_for_presence),
            other => matches!(other, Predicate::Check(_, Test::Null | Test::Truthy(_))),
        }
    }

    fn size(&self) -> usize {
        match self {
            Predicate::Not(inner) => inner.size(),
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().map(Predicate::size).sum(),
            _ => 1,
        }
    }

    pub fn gather_terms(&self, terms: &mut Vec<Term>) {
        match self {
            Predicate::Not(inner) => inner.gather_terms(terms),
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().for_each(|part| part.gather_terms(terms)),
            Predicate::Check(term, _) => term.add_to(terms),
            Predicate::Opaque(more) => more.iter().for_each(|term| term.add_to(terms)),
            Predicate::Failed => {}
        }
    }

    /// `None` where the values of the inputs do not decide it.
    pub fn holds<'a>(&self, value_of: &impl Fn(&Term) -> &'a Observed) -> Option<bool> {
        let decided_by = |parts: &[Predicate], decisive: bool| {
            let mut result = Some(!decisive);
            for part in parts {
                match part.holds(value_of) {
                    Some(value) if value == decisive => return Some(decisive),
                    Some(_) => {}
                    None => result = None,
                }
            }
            result
        };
        match self {
            Predicate::Not(inner) => inner.holds(value_of).map(|value| !value),
            Predicate::All(parts) => decided_by(parts, false),
            Predicate::Any(parts) => decided_by(parts, true),
            Predicate::Check(term, test) => test.holds(term, value_of(term)),
            Predicate::Opaque(_) | Predicate::Failed => None,
        }
    }
}

impl Test {
    fn holds(&self, term: &Term, value: &Observed) -> Option<bool> {
        let length;
        let value = if term.length {
            length = Observed::Integer(term.measure(value)? as i128);
            &length
        } else {
            value
        };
        match self {
            Test::Compare(comparison) => value.number().map(|number| comparison.holds(number)),
            Test::OneOf(members) => {
                let outcomes = || members.iter().map(|member| term.is_member(member, value));
                outcomes()
                    .find(|outcome| *outcome == Some(true))
                    .or_else(|| outcomes().find(Option::is_none))
                    .unwrap_or(Some(false))
            }
            Test::Null => (*value != Observed::Unknown).then(|| value.is_null()),
            Test::Truthy(falsy) => value.truth(*falsy),
            Test::Matches(pattern) => matches(pattern, value.whole_text().filter(|_| !term.ignores_case)?),
        }
    }
}

pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    with_pattern(pattern, text, |regex| regex.is_match(text))
}

/// Patterns are compiled once a thread. One that this engine lacks the syntax for decides nothing.
pub(super) fn with_pattern<T>(pattern: &str, text: &str, work: impl FnOnce(&Regex) -> T) -> Option<T> {
    use std::cell::RefCell;
    thread_local!(static COMPILED: RefCell<rustc_hash::FxHashMap<String, Option<Regex>>> = RefCell::default());
    if !text.is_ascii() {
        return None;
    }
    COMPILED.with_borrow_mut(|compiled| {
        if !compiled.contains_key(pattern) {
            compiled.insert(pattern.to_owned(), Regex::new(pattern).ok());
        }
        compiled.get(pattern)?.as_ref().map(work)
    })
}

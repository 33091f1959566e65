//! One hash for all the ways to state a fact about values: by an operator, a matcher or its shorthand.
//!
//! Values are given by their hashes, so a temporary and what it holds state the same fact.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::meaning::{Assertion, Check, Relation};
use testaudit_ir::{Kind, Node};

use crate::comparison::{mix, mix_text};

/// Tells a fact from its opposite.
const NOT: u64 = 1;

pub(super) struct Facts<'w> {
    literals: FxHashMap<u64, Node<'w>>,
    /// The hashes that stand for a fact, without [`NOT`].
    known: FxHashSet<u64>,
    identical_number_tags: &'static [&'static str],
}

impl<'w> Facts<'w> {
    pub const OPERATORS: &'static [&'static str] = &["!", "==", "!=", "===", "!==", "<", "<=", ">", ">=", "in"];

    pub fn new(identical_number_tags: &'static [&'static str]) -> Self {
        Facts { literals: FxHashMap::default(), known: FxHashSet::default(), identical_number_tags }
    }

    pub fn add_literal(&mut self, hash: u64, literal: Node<'w>) {
        self.literals.insert(hash, literal);
    }

    /// What one of [`Self::OPERATORS`] says of its operands.
    pub fn of_operator(&mut self, operator: &str, operands: &[u64]) -> Option<u64> {
        match (operator, operands) {
            ("!", &[value]) => Some(self.truth(value) ^ NOT),
            (_, &[left, right]) => Some(self.comparison(operator, left, right)),
            _ => None,
        }
    }

    /// What must hold for an assertion to pass, if that is known.
    pub fn of_assertion(&mut self, assertion: &Assertion<'w>, subject: u64, expected: &[u64]) -> Option<u64> {
        let fact = match (assertion.check, assertion.relation, expected) {
            (Check::Null, _, []) => self.is(subject, if assertion.undefined { "undefined" } else { "null" }),
            (Check::True, _, []) => self.is(subject, "true"),
            (Check::False, _, []) => self.is(subject, "false"),
            (Check::NotANumber, _, []) => self.is(subject, "NaN"),
            (Check::Truthy, _, []) => self.truth(subject),
            (Check::Equal | Check::Identical, _, &[literal]) if self.literals.contains_key(&literal) => {
                self.matches(subject, literal, assertion.check)
            }
            (_, Some(Relation::Operator(operator)), &[other]) => self.comparison(operator, subject, other),
            (_, Some(Relation::Size(measure)), &[count]) => self.comparison("==", size(measure, subject), count),
            (_, Some(Relation::NotNull), []) => self.is(subject, "null") ^ NOT,
            _ => return None,
        };
        Some(fact ^ if assertion.negated { NOT } else { 0 })
    }

    /// That the language takes a value for true.
    pub fn truth(&mut self, value: u64) -> u64 {
        if self.is_fact(value) { value } else { self.fact("truthy", value, 0) }
    }

    pub fn falsehood(&mut self, value: u64) -> u64 {
        self.truth(value) ^ NOT
    }

    /// Only beside a literal do the sides and the opposite operator not matter: an object may define
    /// each operator for itself.
    fn comparison(&mut self, operator: &str, left: u64, right: u64) -> u64 {
        let is_equality = matches!(operator, "==" | "!=" | "===" | "!==");
        let sides = [(left, right), (right, left)].into_iter().find(|(_, side)| self.literals.contains_key(side));
        let Some((subject, literal)) = sides.filter(|_| is_equality) else { return self.fact(operator, left, right) };
        // `== None` and `is None` are two operators, so only the strict one has a shorthand.
        let fact = match (operator, shorthand(self.literals[&literal])) {
            ("==" | "!=", _) => self.fact("==", subject, literal),
            (_, Some(constant)) if constant != "NaN" => self.is(subject, constant),
            _ => self.fact("===", subject, literal),
        };
        fact ^ if operator.starts_with('!') { NOT } else { 0 }
    }

    /// Text, and a number where the language has one type of them, is equal just when it is identical.
    fn matches(&mut self, subject: u64, hash: u64, check: Check) -> u64 {
        let literal = self.literals[&hash];
        if let Some(constant) = shorthand(literal) {
            return self.is(subject, constant);
        }
        let is_equal =
            check == Check::Equal || literal.is(Kind::Text) || self.identical_number_tags.contains(&literal.tag());
        self.fact(if is_equal { "==" } else { "===" }, subject, hash)
    }

    fn is(&mut self, subject: u64, constant: &str) -> u64 {
        match constant {
            "true" if self.is_fact(subject) => subject,
            "false" if self.is_fact(subject) => subject ^ NOT,
            _ => self.fact(constant, subject, 0),
        }
    }

    fn is_fact(&self, hash: u64) -> bool {
        self.known.contains(&(hash & !NOT))
    }

    fn fact(&mut self, name: &str, left: u64, right: u64) -> u64 {
        let hash = mix(mix_text(left, name), right) & !NOT;
        self.known.insert(hash);
        hash
    }
}

/// The size of a value, by the member or function of this name.
pub(super) fn size(measure: &str, value: u64) -> u64 {
    mix_text(value, measure)
}

/// The constant that a literal is, if matchers have a shorthand for it.
fn shorthand(literal: Node<'_>) -> Option<&str> {
    match (literal.kind(), literal.text()) {
        (Kind::Null, _) => Some(if literal.tag() == "undefined" { "undefined" } else { "null" }),
        (Kind::Boolean, constant) | (Kind::Float, constant @ "NaN") => Some(constant),
        _ => None,
    }
}

//! Hashes statements by the values that they work on: a local stands for what was assigned to it.

use rustc_hash::FxHashMap;

use super::objects::{Statement, local};
use crate::ir::{Flags, Kind, Node, Role};
use crate::meaning::{Assertion, Check, Meaning};
use crate::redundancy::compare::Body;
use crate::redundancy::read::{Reference, Token, What, children};
use crate::redundancy::{mix, mix_text};

/// Stands for a check against `undefined`; no other `Other` gets this far.
const MISSING: Check = Check::Other;

/// A check in the form that all its spellings share.
struct PlainCheck<'w> {
    check: Check,
    negated: bool,
    continues: bool,
    subject: Option<Node<'w>>,
    literal: Option<Node<'w>>,
}

pub(super) struct Values<'b, 's, 'r, 'w> {
    body: &'b Body<'s, 'r, 'w>,
    tokens: &'b [Token<'w>],
    keys: &'b [u64],
    locals: FxHashMap<u32, u64>,
    /// The locals that the current statement is the first to name.
    fresh: Vec<u32>,
    /// How often each value was declared: two objects that are built alike are still two.
    declared: FxHashMap<u64, u64>,
}

impl<'b, 's, 'r, 'w> Values<'b, 's, 'r, 'w> {
    pub fn new(body: &'b Body<'s, 'r, 'w>) -> Self {
        Values {
            body,
            tokens: &body.reading.tokens,
            keys: body.short_keys(),
            locals: FxHashMap::default(),
            fresh: Vec::new(),
            declared: FxHashMap::default(),
        }
    }

    /// The test's parameters, in any order.
    pub fn parameters(&self) -> u64 {
        let keys = self.body.reading.unit.references.iter().zip(self.keys);
        let parameters = keys.filter(|(reference, _)| matches!(reference, Reference::Parameter { .. }));
        parameters.fold(0, |sum, (_, key)| sum.wrapping_add(*key))
    }

    pub fn step(&mut self, statement: &Statement) -> u64 {
        let mut hash = self.fold(statement.declares.map_or(statement.start, |(_, value)| value), statement.without);
        if (statement.declares.is_some() || !self.fresh.is_empty()) && !statement.is_constant {
            let earlier = self.declared.entry(hash).or_default();
            hash = if *earlier == 0 { hash } else { mix(hash, *earlier) };
            *earlier += 1;
        }
        for (number, order) in self.fresh.drain(..).zip(0..) {
            self.locals.insert(number, mix(hash, order));
        }
        let Some((number, _)) = statement.declares else { return hash };
        self.locals.insert(number, hash);
        mix(Kind::Assign as u64, hash)
    }

    pub fn stated_type(&mut self, statement: &Statement) -> Option<u64> {
        statement.declares?;
        let stated = children(self.tokens, statement.start).find(|&child| self.tokens[child].role == Role::Type)?;
        Some(self.fold(stated, None))
    }

    fn fold(&mut self, position: usize, without: Option<usize>) -> u64 {
        let (tokens, node) = (self.tokens, self.tokens[position].node);
        if let Some(hash) = self.plain_check(node).and_then(|check| self.fold_check(&check, position)) {
            return hash;
        }
        let mut hash = match (tokens[position].what, local(&tokens[position])) {
            (What::NamedLocal(_), _) => mix_text(0, node.text()),
            (_, Some(number)) => self.local(number),
            (What::Reference(reference), _) => mix_text(self.keys[reference as usize], node.tag()),
            _ => syntax(node),
        };
        for child in
            children(tokens, position).filter(|&child| Some(child) != without && tokens[child].role != Role::Message)
        {
            hash = mix(mix(hash, tokens[child].role as u64), self.fold(child, None));
        }
        hash
    }

    fn local(&mut self, number: u32) -> u64 {
        *self.locals.entry(number).or_insert_with(|| {
            self.fresh.push(number);
            self.fresh.len() as u64
        })
    }

    fn fold_check(&mut self, check: &PlainCheck<'w>, position: usize) -> Option<u64> {
        let inside = position..position + self.tokens[position].size as usize;
        let subject = match check.subject {
            Some(subject) => Some(inside.skip(1).find(|&part| self.tokens[part].node == subject)?),
            None => None,
        };
        let traits = (check.check_code()) << 2 | u64::from(check.negated) << 1 | u64::from(check.continues);
        Some(mix(mix(traits, check.literal.map_or(0, syntax)), subject.map_or(0, |subject| self.fold(subject, None))))
    }

    fn plain_check(&self, node: Node<'w>) -> Option<PlainCheck<'w>> {
        if node.is(Kind::Assert) {
            return Some(of_condition(node.child(Role::Condition)?));
        }
        let meaning = self.body.link.meaning(node).filter(|_| !node.is(Kind::Name))?;
        let Meaning::Assertion(assertion) = &*meaning else { return None };
        let literal = match (assertion.check, &assertion.expected[..]) {
            (Check::Null, []) if assertion.undefined => return Some(PlainCheck::missing(assertion)),
            (Check::Null | Check::True | Check::False | Check::Truthy, []) => None,
            (Check::Equal | Check::Identical, &[literal]) if literal.kind().is_literal() => Some(literal),
            _ => return None,
        };
        // Any other argument, such as a tolerance, is a part of the check too.
        let is_known = |part: Node<'w>| {
            assertion
                .subject
                .iter()
                .chain(&assertion.expected)
                .chain(&assertion.messages)
                .any(|known| known.contains(part))
        };
        let has_more =
            node.subtree().any(|part| part.kind().is_literal() && part.role() != Role::Key && !is_known(part));
        let (check, negated, continues, subject) =
            (assertion.check, assertion.negated, assertion.continues, assertion.subject);
        (!has_more).then(|| PlainCheck { check, negated, continues, subject, literal }.shortened())
    }
}

impl<'w> PlainCheck<'w> {
    fn missing(assertion: &Assertion<'w>) -> Self {
        let (negated, continues, subject) = (assertion.negated, assertion.continues, assertion.subject);
        PlainCheck { check: MISSING, negated, continues, subject, literal: None }
    }

    /// A comparison with null or a boolean as its shorthand. Text, and a number where
    /// the language has one type of them, is equal just when it is identical.
    fn shortened(self) -> Self {
        let shorthand = |check| PlainCheck { check, literal: None, ..self };
        match self.literal.map(|literal| (literal.kind(), literal.text(), literal.tag())) {
            Some((Kind::Null, _, "undefined")) => shorthand(MISSING),
            Some((Kind::Null, ..)) => shorthand(Check::Null),
            Some((Kind::Boolean, "true", _)) => shorthand(Check::True),
            Some((Kind::Boolean, ..)) => shorthand(Check::False),
            Some((Kind::Text, ..) | (_, _, "number")) => PlainCheck { check: Check::Equal, ..self },
            _ => self,
        }
    }

    fn check_code(&self) -> u64 {
        let checks = [Check::Equal, Check::Identical, Check::Null, Check::True, Check::False, Check::Truthy];
        checks.iter().take_while(|check| **check != self.check).count() as u64
    }
}

fn of_condition(condition: Node<'_>) -> PlainCheck<'_> {
    let truthy =
        PlainCheck { check: Check::Truthy, negated: false, continues: false, subject: Some(condition), literal: None };
    let operands: Vec<_> = condition.all(Role::Operand).collect();
    match (condition.text(), &operands[..]) {
        ("!", &[subject]) => PlainCheck { negated: true, subject: Some(subject), ..truthy },
        // `== None` and `is None` are two operators, so only the strict one has a shorthand.
        (operator @ ("===" | "!=="), &[subject, literal]) if literal.kind().is_literal() && !literal.is(Kind::Text) => {
            let (negated, subject, literal) = (operator == "!==", Some(subject), Some(literal));
            PlainCheck { check: Check::Identical, negated, subject, literal, ..truthy }.shortened()
        }
        (operator @ ("==" | "!="), &[subject, literal] | &[literal, subject]) if literal.kind().is_literal() => {
            PlainCheck {
                check: Check::Equal,
                negated: operator == "!=",
                subject: Some(subject),
                literal: Some(literal),
                ..truthy
            }
        }
        _ => truthy,
    }
}

fn syntax(node: Node<'_>) -> u64 {
    let flags = node.flags().without(Flags::FINAL | Flags::EXPORTED | Flags::INTERNAL).bits();
    mix_text(mix_text(u64::from(flags) << 8 | node.kind() as u64, node.tag()), node.text())
}

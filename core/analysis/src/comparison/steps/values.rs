//! Hashes statements by the values that they work on: a local stands for what was assigned to it.

use rustc_hash::FxHashMap;
use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::facts::{self, Facts};
use super::statements::{Statement, local};
use crate::comparison::checks::is_check;
use crate::comparison::compare::Body;
use crate::comparison::read::{Reference, Token, What, children};
use crate::comparison::{mix, mix_text};
use crate::language::{self, Size};

pub(super) struct Values<'b, 's, 'r, 'w> {
    body: &'b Body<'s, 'r, 'w>,
    tokens: &'b [Token<'w>],
    keys: &'b [u64],
    locals: FxHashMap<u32, u64>,
    /// The locals that the current statement is the first to name.
    fresh: Vec<u32>,
    /// How often each value was declared: two objects that are built alike are still two.
    declared: FxHashMap<u64, u64>,
    facts: Facts<'w>,
    size: Option<Size>,
}

impl<'b, 's, 'r, 'w> Values<'b, 's, 'r, 'w> {
    pub fn new(body: &'b Body<'s, 'r, 'w>) -> Self {
        let words = language::of(body.link).words();
        Values {
            body,
            tokens: &body.reading.tokens,
            keys: body.short_keys(),
            locals: FxHashMap::default(),
            fresh: Vec::new(),
            declared: FxHashMap::default(),
            facts: Facts::new(words.identical_number_tags),
            size: words.size,
        }
    }

    /// The test's parameters, in any order.
    pub fn parameters(&self) -> u64 {
        let keys = self.body.reading.unit.references.iter().zip(self.keys);
        let parameters = keys.filter(|(reference, _)| matches!(reference, Reference::Parameter { .. }));
        parameters.fold(0, |sum, (_, key)| sum.wrapping_add(*key))
    }

    pub fn step(&mut self, statement: &Statement) -> u64 {
        statement.renews.iter().for_each(|number| _ = self.locals.remove(number));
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
        if let Some(hash) = self.fold_plain(position, without) {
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
        if node.kind().is_literal() {
            self.facts.add_literal(hash, node);
        }
        hash
    }

    fn local(&mut self, number: u32) -> u64 {
        *self.locals.entry(number).or_insert_with(|| {
            self.fresh.push(number);
            self.fresh.len() as u64
        })
    }

    /// The hash of a part of the tokens at `position`.
    fn fold_part(&mut self, position: usize, part: Node<'w>) -> Option<u64> {
        let mut inside = position + 1..position + self.tokens[position].size as usize;
        let found = inside.find(|&token| self.tokens[token].node == part)?;
        Some(self.fold(found, None))
    }

    fn fold_parts(&mut self, position: usize, parts: impl Iterator<Item = Node<'w>>) -> Option<Vec<u64>> {
        parts.map(|part| self.fold_part(position, part)).collect()
    }

    /// The hash that a check, comparison or size shares with its other spellings.
    fn fold_plain(&mut self, position: usize, without: Option<usize>) -> Option<u64> {
        let node = self.tokens[position].node;
        if let Some((measure, measured)) = self.size.and_then(|size| measurement(size, node)) {
            return Some(facts::size(measure, self.fold_part(position, measured)?));
        }
        let (fact, continues) = match node.kind() {
            Kind::Operator if Facts::OPERATORS.contains(&node.text()) => {
                let operands = self.fold_parts(position, node.all(Role::Operand))?;
                return self.facts.of_operator(node.text(), &operands);
            }
            Kind::Assert => {
                let condition = self.fold_part(position, node.child(Role::Condition)?)?;
                (self.facts.truth(condition), false)
            }
            Kind::Branch if without.is_some() || node.child(Role::Initial).is_none() => {
                self.failing_branch(position)?
            }
            Kind::Call | Kind::Member => self.assertion(position)?,
            _ => return None,
        };
        Some(mix(mix(Kind::Assert as u64, fact), continues.into()))
    }

    /// What a branch that only fails the test demands, and whether the test goes on without it.
    fn failing_branch(&mut self, position: usize) -> Option<(u64, bool)> {
        let branch = Some(self.tokens[position].node).filter(|branch| branch.child(Role::Else).is_none())?;
        let mut statements = branch.child(Role::Then)?.statements();
        let meaning = self.body.link.meaning(statements.next().filter(|_| statements.next().is_none())?)?;
        let &Meaning::Assertion(Assertion { check: Check::Fail, continues, .. }) = &*meaning else { return None };
        let condition = self.fold_part(position, branch.child(Role::Condition)?)?;
        Some((self.facts.falsehood(condition), continues))
    }

    fn assertion(&mut self, position: usize) -> Option<(u64, bool)> {
        let node = self.tokens[position].node;
        let meaning = self.body.link.meaning(node)?;
        let Meaning::Assertion(assertion) = &*meaning else { return None };
        // Any other argument, such as a tolerance, is a part of the check too.
        let parts = || assertion.subject.iter().chain(&assertion.expected).chain(&assertion.messages);
        let is_more = |literal: Node<'w>| literal.role() != Role::Key && !parts().any(|part| part.contains(literal));
        // Nested checks would be read twice at each level.
        let holds_checks = || parts().flat_map(|part| part.subtree()).any(|part| is_check(self.body.link, part));
        if node.subtree().filter(|part| part.kind().is_literal()).any(is_more) || holds_checks() {
            return None;
        }
        let subject = match assertion.subject {
            Some(subject) => self.fold_part(position, subject)?,
            None => 0,
        };
        let expected = self.fold_parts(position, assertion.expected.iter().copied())?;
        Some((self.facts.of_assertion(assertion, subject, &expected)?, assertion.continues))
    }
}

/// If a node reads the size of a value, the name by which it does, and that value.
fn measurement(size: Size, node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let (Size::Member(name) | Size::Method(name) | Size::Function(name)) = size;
    let is_plain_call = || node.child(Role::Callee).is_some_and(|callee| callee.tag().is_empty());
    let measured = match (size, node.kind(), node.all(Role::Argument).count()) {
        _ if node.name() != Some(name) => None,
        (Size::Member(_), Kind::Member, _) if node.tag().is_empty() => node.child(Role::Object),
        (Size::Method(_), Kind::Call, 0) if is_plain_call() => node.receiver(),
        (Size::Function(_), Kind::Call, 1) if node.receiver().is_none() => node.argument(0),
        _ => None,
    };
    Some((name, measured?))
}

fn syntax(node: Node<'_>) -> u64 {
    let flags = node.flags().without(Flags::FINAL | Flags::EXPORTED | Flags::INTERNAL).bits();
    mix_text(mix_text(u64::from(flags) << 8 | node.kind() as u64, node.tag()), node.text())
}

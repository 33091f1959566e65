//! Tests that add one number to another test of their file, where the code only multiplies it by zero.
//!
//! Hashes find the pairs, so only a test that has a base case is replayed.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Place, Role};

use super::compare::Body;
use super::read::Token;
use super::slots;
use crate::evaluate;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Serialize, Deserialize)]
pub struct IdleInput {
    /// The test without it.
    pub base: Place,
    pub input: String,
    /// Where it meets zero.
    pub product: Place,
}

/// How a base case does without an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Absence {
    LeftOut,
    /// It has zero at this position among its tokens, as it must where a parameter cannot be left out.
    Zero(usize),
}

/// A test's context, and the hash of its body without an input.
type BaseKey = (Digest, u64, Absence);

#[derive(Default)]
pub(super) struct Extensions<'w> {
    bases: FxHashMap<BaseKey, usize>,
    candidates: Vec<Candidate<'w>>,
}

/// A number that a run may have added to another.
struct Candidate<'w> {
    run: usize,
    base: BaseKey,
    number: Node<'w>,
    name: Option<&'w str>,
}

impl<'w> Extensions<'w> {
    pub fn inspect(&mut self, run: usize, body: &Body<'_, '_, 'w>) {
        let (tokens, limits) = (&body.reading.tokens, body.link.limits());
        if tokens.len() > limits.base_case_tokens {
            return;
        }
        // A polynomial hash, so that the hash without any stretch follows from those of the prefixes.
        let mut prefixes = vec![0u64];
        for (position, word) in body.words().into_iter().enumerate() {
            prefixes.push(prefixes[position].wrapping_mul(BASE).wrapping_add(word));
        }
        let whole = prefixes[tokens.len()];
        self.bases.entry((body.context, whole, Absence::LeftOut)).or_insert(run);
        for (start, token) in
            tokens.iter().enumerate().filter(|(_, token)| token.size as usize <= limits.added_input_tokens)
        {
            let end = start + token.size as usize;
            let Some((number, value)) = only_number(&tokens[start..end]) else { continue };
            let shift = BASE.wrapping_pow((tokens.len() - end) as u32);
            let without = whole.wrapping_add(prefixes[start].wrapping_sub(prefixes[end]).wrapping_mul(shift));
            let key = |absence| (body.context, without, absence);
            let may_be_added = matches!(token.role, Role::Argument | Role::Element | Role::Statement);
            let zero = (token.size == 1).then(|| key(Absence::Zero(start)));
            if value == 0.0 {
                zero.into_iter().for_each(|key| _ = self.bases.entry(key).or_insert(run));
                continue;
            }
            for base in may_be_added.then(|| key(Absence::LeftOut)).into_iter().chain(zero) {
                let known = self.candidates.last().filter(|last| last.number == number).map(|last| last.name);
                let name = known.unwrap_or_else(|| slots::column_name(body, number));
                self.candidates.push(Candidate { run, base, number, name });
            }
        }
    }

    pub fn idle_inputs(self, link: &Link<'w>, runs: &[TestRun<'w>]) -> Vec<(usize, IdleInput)> {
        let idle = |&Candidate { run, base, number, name }: &Candidate<'w>| {
            let place = Place::of(runs[*self.bases.get(&base)?].declaration);
            let product = evaluate::absorbing_product(link, &runs[run], number)?;
            // In `area(0, 0)` and `area(0, 5)` both numbers are what is tested, and neither is a setting.
            if product.is_immediate && base.2 != Absence::LeftOut {
                return None;
            }
            let input = match name {
                Some(name) => format!("`{name}` = {}", number.text()),
                None => number.text().to_owned(),
            };
            Some((run, IdleInput { base: place, input, product: Place::of(product.node) }))
        };
        self.candidates.iter().filter_map(idle).collect()
    }
}

/// The only literal of a part, if it is a number, or a text that a call such as a decimal's constructor reads as one.
fn only_number<'w>(part: &[Token<'w>]) -> Option<(Node<'w>, f64)> {
    let mut literals = part.iter().filter(|token| token.node.kind().is_literal() && token.role != Role::Key);
    let literal = literals.next().filter(|_| literals.next().is_none())?;
    let is_number = match literal.node.kind() {
        Kind::Integer | Kind::Float => true,
        kind => kind == Kind::Text && literal.role == Role::Argument,
    };
    let value = literal.node.text().parse().ok().filter(|value: &f64| is_number && value.is_finite())?;
    Some((literal.node, value))
}

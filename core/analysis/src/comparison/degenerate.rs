//! Tests that add one number to another test of their file, where the code only multiplies it by zero.
//!
//! Hashes find the pairs, so only a test that has a base case is replayed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::{Digest, mix, mix_text};
use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Place, Role};

use super::compare::Body;
use super::read::{Token, What};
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
}

impl<'w> Extensions<'w> {
    pub fn inspect(&mut self, run: usize, body: &Body<'_, '_, 'w>) {
        let (tokens, limits) = (&body.reading.tokens[..], body.link.limits());
        if tokens.len() > limits.base_case_tokens {
            return;
        }
        let hashes = Hashes::of(body);
        self.bases.entry((body.context, hashes.without(&[]), Absence::LeftOut)).or_insert(run);
        for (start, token) in tokens.iter().enumerate() {
            let whole = start..start + token.size as usize;
            let may_be_added = matches!(token.role, Role::Argument | Role::Element | Role::Statement);
            let additions = [
                may_be_added.then(|| ([start..start, whole.clone()], Absence::LeftOut)),
                link_of_chain(tokens, start).map(|stretches| (stretches, Absence::LeftOut)),
                (token.size == 1).then_some(([start..start, whole], Absence::Zero(start))),
            ];
            for (stretches, absence) in additions.into_iter().flatten() {
                let added =
                    Some(&tokens[stretches[1].clone()]).filter(|added| added.len() <= limits.added_input_tokens);
                let Some((number, value)) = added.and_then(only_number) else { continue };
                let base = (body.context, hashes.without(&stretches), absence);
                if value != 0.0 {
                    self.candidates.push(Candidate { run, base, number });
                } else if absence != Absence::LeftOut {
                    self.bases.entry(base).or_insert(run);
                }
            }
        }
    }

    pub fn idle_inputs(self, link: &Link<'w>, runs: &[TestRun<'w>]) -> Vec<(usize, IdleInput)> {
        let idle = |&Candidate { run, base, number }: &Candidate<'w>| {
            let place = Place::of(runs[*self.bases.get(&base)?].declaration);
            let product = evaluate::absorbing_product(link, &runs[run], number)?;
            // In `area(0, 0)` and `area(0, 5)` both numbers are what is tested, and neither is a setting.
            if product.is_immediate && base.2 != Absence::LeftOut {
                return None;
            }
            let key = number.parent().filter(|parent| matches!(parent.kind(), Kind::Entry | Kind::Assign));
            let input = match key.and_then(Node::name).or(product.parameter) {
                Some(name) => format!("`{name}` = {}", number.text()),
                None => number.text().to_owned(),
            };
            Some((run, IdleInput { base: place, input, product: Place::of(product.node) }))
        };
        self.candidates.iter().filter_map(idle).collect()
    }
}

/// A polynomial hash of each prefix of a body's tokens, from which the hash without any stretches follows. It leaves
/// out how deep a token stands, because a link that is added to a chain moves the links before it.
struct Hashes(Vec<u64>);

impl Hashes {
    fn of(body: &Body<'_, '_, '_>) -> Hashes {
        let word = |token: &Token<'_>| match token.what {
            What::Local(number) => number.into(),
            What::Reference(reference) => body.short_keys()[reference as usize],
            _ => mix_text(mix_text(token.node.kind() as u64, token.node.tag()), token.node.text()),
        };
        let mut prefixes = vec![0u64];
        for (position, token) in body.reading.tokens.iter().enumerate() {
            prefixes.push(prefixes[position].wrapping_mul(BASE).wrapping_add(mix(1, word(token))));
        }
        Hashes(prefixes)
    }

    /// The stretches are in order.
    fn without(&self, stretches: &[Range<usize>]) -> u64 {
        let starts = [0].into_iter().chain(stretches.iter().map(|stretch| stretch.end));
        let ends = stretches.iter().map(|stretch| stretch.start).chain([self.0.len() - 1]);
        starts.zip(ends).fold(0, |hash: u64, (start, end)| {
            let shift = BASE.wrapping_pow((end - start) as u32);
            hash.wrapping_sub(self.0[start]).wrapping_mul(shift).wrapping_add(self.0[end])
        })
    }
}

/// For a call of a method, as in `cart().withRate(0.2).total()`: its tokens before its object, and those after.
fn link_of_chain(tokens: &[Token<'_>], call: usize) -> Option<[Range<usize>; 2]> {
    let object = tokens.get(call + 2).filter(|object| object.role == Role::Object)?;
    let is_method_call = tokens[call].node.is(Kind::Call) && tokens[call].node.receiver() == Some(object.node);
    is_method_call.then(|| [call..call + 2, call + 2 + object.size as usize..call + tokens[call].size as usize])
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

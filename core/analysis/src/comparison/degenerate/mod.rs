//! Tests that add one number to another test of their file, where the code only multiplies it by zero.

mod calls;
mod machine;
mod value;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Place, Role};

use super::compare::Body;
use super::read::Token;
use super::slots;

/// A longer test is no variation of a base case.
const MOST_TOKENS: usize = 200;
/// An added input is an argument, a field, or a call of a setter.
const MOST_ADDED_TOKENS: u32 = 6;
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Serialize, Deserialize)]
pub struct IdleInput {
    /// The test without it.
    pub base: Place,
    pub input: String,
    /// Where it meets zero.
    pub product: Place,
}

#[derive(Default)]
pub(super) struct Extensions<'w> {
    bases: FxHashMap<(Digest, u64), usize>,
    candidates: Vec<Candidate<'w>>,
}

/// A number that a run may have added to another.
struct Candidate<'w> {
    run: usize,
    /// The run's context, and the hash of its body without the number.
    without: (Digest, u64),
    number: Node<'w>,
    name: Option<&'w str>,
}

impl<'w> Extensions<'w> {
    pub fn inspect(&mut self, run: usize, body: &Body<'_, '_, 'w>) {
        let tokens = &body.reading.tokens;
        if tokens.len() > MOST_TOKENS {
            return;
        }
        // A polynomial hash, so that the hash without any stretch follows from those of the prefixes.
        let mut prefixes = vec![0u64];
        for (position, word) in body.words().into_iter().enumerate() {
            prefixes.push(prefixes[position].wrapping_mul(BASE).wrapping_add(word));
        }
        let whole = prefixes[tokens.len()];
        self.bases.entry((body.context, whole)).or_insert(run);
        for (start, token) in tokens.iter().enumerate() {
            let end = start + token.size as usize;
            if let Some(number) = only_number(&tokens[start..end]) {
                let shift = BASE.wrapping_pow((tokens.len() - end) as u32);
                let without = whole.wrapping_add(prefixes[start].wrapping_sub(prefixes[end]).wrapping_mul(shift));
                self.candidates.push(Candidate {
                    run,
                    without: (body.context, without),
                    number,
                    name: slots::column_name(body, number),
                });
            }
        }
    }

    pub fn idle_inputs(self, link: &Link<'w>, runs: &[TestRun<'w>]) -> Vec<(usize, IdleInput)> {
        let idle = |&Candidate { run, without, number, name }: &Candidate<'w>| {
            let base = Place::of(runs[*self.bases.get(&without)?].declaration);
            let product = Place::of(machine::product_that_absorbs(link, &runs[run], number)?);
            let input = match name {
                Some(name) => format!("`{name}` = {}", number.text()),
                None => number.text().to_owned(),
            };
            Some((run, IdleInput { base, input, product }))
        };
        self.candidates.iter().filter_map(idle).collect()
    }
}

fn only_number<'w>(part: &[Token<'w>]) -> Option<Node<'w>> {
    let is_addition =
        matches!(part[0].role, Role::Argument | Role::Element | Role::Statement) && part[0].size <= MOST_ADDED_TOKENS;
    let mut values = part
        .iter()
        .take_while(|_| is_addition)
        .filter(|token| token.node.kind().is_literal() && token.role != Role::Key);
    let number = values.next().filter(|token| matches!(token.node.kind(), Kind::Integer | Kind::Float))?;
    values.next().is_none().then_some(number.node)
}

//! A test as steps that depend on each other through the objects that they share.
//!
//! Each step is hashed together with the earlier steps that touch its objects. Swapping independent
//! statements then changes nothing, and an equal hash means that a check saw the same history.

mod objects;
mod values;

use serde::{Deserialize, Serialize};

use self::objects::{Objects, Statement};
use self::values::Values;
use super::compare::Body;
use super::mix;

/// Longer tests are only compared exactly.
const MOST_STATEMENTS: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Steps {
    /// The same whichever temporaries are inlined, independent statements swapped, or equivalent
    /// matchers used.
    pub loose: u64,
    /// How many temporaries state a type, and a hash of those types: a type may choose an overload.
    pub typed: (u32, u64),
    /// Each step with the steps that changed its objects before it; empty if nothing is checked.
    pub chain: Vec<u64>,
}

pub(super) fn of(body: &Body<'_, '_, '_>) -> Option<Steps> {
    let statements = objects::statements(body).filter(|statements| statements.len() <= MOST_STATEMENTS)?;
    let mut values = Values::new(body);
    let hashes: Vec<u64> = statements.iter().map(|statement| values.step(statement)).collect();
    let steps = || statements.iter().zip(hashes.iter().copied()).filter(|(statement, _)| !statement.is_constant);
    let loose = chain(steps().filter(|(statement, _)| !statement.is_inlined), |earlier| earlier.objects);
    let checks = statements.iter().any(|statement| statement.has_check);
    Some(Steps {
        loose: loose.into_iter().fold(values.parameters(), u64::wrapping_add),
        typed: values.typed,
        chain: if checks { chain(steps(), changed_objects) } else { Vec::new() },
    })
}

fn changed_objects(statement: &Statement) -> Objects {
    match statement {
        Statement { only_checks: true, .. } => 0,
        Statement { may_act_anywhere: true, .. } => Objects::MAX,
        _ => statement.objects,
    }
}

/// Hashes each step with the earlier ones that `bear_on` one of its objects, or on all.
fn chain<'s>(steps: impl Iterator<Item = (&'s Statement, u64)>, bear_on: impl Fn(&Statement) -> Objects) -> Vec<u64> {
    let mut earlier: Vec<(Objects, u64)> = Vec::new();
    let link = |(statement, hash): (&Statement, u64)| {
        let is_history = |objects: Objects| objects & statement.objects != 0 || objects == Objects::MAX;
        let history = earlier.iter().filter(|(objects, _)| is_history(*objects));
        let linked = mix(hash, history.fold(0, |sum, (_, earlier)| sum.wrapping_add(*earlier)));
        earlier.push((bear_on(statement), linked));
        linked
    };
    steps.map(link).collect()
}

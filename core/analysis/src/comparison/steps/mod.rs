//! A test as steps that depend on each other through the objects that they share.
//!
//! Each step is hashed together with the earlier steps that touch its objects. Swapping independent
//! statements then changes nothing, and an equal hash means that a check saw the same history.

mod changes;
mod facts;
mod objects;
mod rejected;
mod statements;
mod values;

use serde::{Deserialize, Serialize};
use testaudit_ir::suite::TestRun;

use self::changes::Change;
use self::objects::Objects;
use self::statements::Statement;
use self::values::Values;
use super::compare::Body;
use super::mix;

#[derive(Debug, Serialize, Deserialize)]
pub struct Steps {
    /// The same whichever temporaries are inlined, independent statements swapped, or equivalent
    /// matchers used.
    pub loose: u64,
    /// How many temporaries state a type, and a hash of those types: a type may choose an overload.
    pub typed: (u32, u64),
    /// Each step with the steps that changed its objects before it; empty if nothing is checked, or state is shared.
    pub chain: Vec<u64>,
}

pub(super) fn of<'w>(body: &Body<'_, '_, 'w>, run: &TestRun<'w>) -> Option<Steps> {
    let statements = statements::of(body)?;
    // No rule looks for a test that subsumes one with shared state.
    let is_chained = body.hazards.shared_state.is_none() && statements.iter().any(|statement| statement.has_check);
    let changes = if is_chained { changes::of(body, run, &statements) } else { Vec::new() };
    let mut values = Values::new(body);
    let (mut loose, mut strict) = (Vec::new(), Vec::new());
    let mut typed = (0, 0u64);
    for (position, statement) in statements.iter().enumerate() {
        let (hash, stated_type) = (values.step(statement), values.stated_type(statement));
        if let Some(stated) = stated_type {
            typed = (typed.0 + 1, typed.1.wrapping_add(stated));
        }
        loose.extend((!statement.is_constant && !statement.is_inlined).then_some((statement, hash)));
        let change = changes.get(position).filter(|_| !statement.is_constant || stated_type.is_some());
        strict.extend(change.map(|change| (change, mix(hash, stated_type.unwrap_or(0)))));
    }
    Some(Steps {
        loose: chain(&loose, shares_an_object).into_iter().fold(values.parameters(), u64::wrapping_add),
        typed,
        chain: chain(&strict, Change::may_affect),
    })
}

fn shares_an_object(earlier: &Statement, later: &Statement) -> bool {
    earlier.objects & later.objects != 0 || earlier.objects == Objects::MAX
}

/// Hashes each step with the earlier ones that it `depends` on.
fn chain<S>(steps: &[(&S, u64)], depends: fn(&S, &S) -> bool) -> Vec<u64> {
    let mut chain: Vec<u64> = Vec::with_capacity(steps.len());
    for (later, hash) in steps {
        let history = steps.iter().zip(&chain).filter(|((earlier, _), _)| depends(earlier, later));
        chain.push(mix(*hash, history.fold(0, |sum, (_, earlier)| sum.wrapping_add(*earlier))));
    }
    chain
}

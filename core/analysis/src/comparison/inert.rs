//! Statements of a test that only give a constant to a local which nothing reads. They are no steps and hold no
//! inputs, so however many there are, they change no comparison but the exact one.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::{Declares, Kind, Role};

use super::read::{Token, What, children};

/// The positions of each inert statement's tokens, in order.
pub(super) fn statements(tokens: &[Token<'_>]) -> Vec<Range<usize>> {
    let Some(block) = block(tokens) else { return Vec::new() };
    let mut constants = FxHashSet::default();
    let mut candidates = Vec::new();
    for start in children(tokens, block) {
        if let Some(target) = assigned_a_constant(tokens, start, &constants) {
            constants.insert(target);
            candidates.push((start, target));
        }
    }
    // Every mention counts as a use, except as the target of a candidate.
    let mut uses = FxHashMap::<u32, usize>::default();
    tokens.iter().filter_map(local).for_each(|number| *uses.entry(number).or_default() += 1);
    candidates.iter().for_each(|(_, target)| *uses.entry(*target).or_default() -= 1);
    let mut inert = Vec::new();
    // Backwards, because a local that only inert statements read is not read either.
    for (start, target) in candidates.into_iter().rev() {
        if uses[&target] == 0 {
            let whole = subtree(tokens, start);
            let read = tokens[whole.clone()].iter().filter(|token| token.role != Role::Target).filter_map(local);
            read.for_each(|number| *uses.entry(number).or_default() -= 1);
            inert.push(whole);
        }
    }
    inert.reverse();
    inert
}

pub(super) fn holds(statements: &[Range<usize>], position: usize) -> bool {
    let next = statements.partition_point(|statement| statement.end <= position);
    statements.get(next).is_some_and(|statement| statement.contains(&position))
}

/// Leaves the tokens as they would be if the inert statements had never been written.
pub(super) fn remove(tokens: &mut Vec<Token<'_>>) {
    let inert = statements(tokens);
    let Some(block) = block(tokens).filter(|_| !inert.is_empty()) else { return };
    tokens[block].size -= inert.iter().map(Range::len).sum::<usize>() as u32;
    let mut positions = 0..;
    tokens.retain(|_| positions.next().is_some_and(|position| !holds(&inert, position)));
    let mut numbers = FxHashMap::default();
    for token in tokens {
        if let What::Local(number) | What::NamedLocal(number) = &mut token.what {
            let next = numbers.len() as u32;
            *number = *numbers.entry(*number).or_insert(next);
        }
    }
}

/// The position of the function's body, if that is a list of statements.
fn block(tokens: &[Token<'_>]) -> Option<usize> {
    let mut roots = std::iter::successors(Some(0), |&root| tokens.get(root).map(|token| root + token.size as usize));
    let body = roots.find(|&root| tokens.get(root).is_some_and(|token| token.role == Role::Body))?;
    tokens[body].node.is(Kind::Block).then_some(body)
}

/// The local to which a statement gives a literal, a sum or product of numbers, or one of the `constants`.
fn assigned_a_constant(tokens: &[Token<'_>], start: usize, constants: &FxHashSet<u32>) -> Option<u32> {
    Some(tokens[start].node).filter(|node| node.is(Kind::Assign) && node.text().is_empty())?;
    let part = |role| children(tokens, start).find(|&child| tokens[child].role == role);
    let (target, value) = (part(Role::Target)?, part(Role::Value)?);
    let is_arithmetic = |token: &Token<'_>| match token.node.kind() {
        Kind::Operator => matches!(token.node.text(), "+" | "-" | "*"),
        kind => matches!(kind, Kind::Integer | Kind::Float),
    };
    let is_constant = match &tokens[subtree(tokens, value)] {
        [only] => only.node.kind().is_literal() || local(only).is_some_and(|number| constants.contains(&number)),
        parts => parts.iter().all(is_arithmetic),
    };
    // That a value fits a named type may be what the test is for. A type that is a keyword is unscoped.
    let names_a_type = (tokens[subtree(tokens, start)].iter())
        .any(|token| matches!(token.what, What::Reference(_)) && token.node.declares() != Declares::Unscoped);
    local(&tokens[target]).filter(|_| is_constant && !names_a_type)
}

/// A local whose name other code can see may be read from there, and so does not count.
fn local(token: &Token<'_>) -> Option<u32> {
    if let What::Local(number) = token.what { Some(number) } else { None }
}

fn subtree(tokens: &[Token<'_>], start: usize) -> Range<usize> {
    start..start + tokens[start].size as usize
}

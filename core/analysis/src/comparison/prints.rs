//! Fingerprints, which baselines store. They hold a test's own words in source order and nothing of
//! its context or of the IR's encoding, so they must not change from one release to the next.

use serde::{Deserialize, Serialize};
use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::{Kind, Node, Role};

use super::read::{Token, What};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Fingerprints {
    /// Of the names, members, operators and literals, with locals anonymous.
    pub whole: Digest,
    /// The same with the literals anonymous too, which the rows of one table share.
    pub outline: Digest,
}

const LOCAL: &str = "_";
const LITERAL: &str = "#";

pub fn of(tokens: &[Token<'_>]) -> Fingerprints {
    let mut words: Vec<(u32, &str, bool)> = Vec::with_capacity(tokens.len());
    for token in tokens {
        match token.what {
            What::Local(_) => words.push((offset(token.node), LOCAL, false)),
            What::Reference(_) if token.node.is(Kind::Member) => words.extend(token.node.subtree().filter_map(word)),
            _ => words.extend(word(token.node)),
        }
    }
    words.sort_by_key(|(offset, ..)| *offset);
    let (mut whole, mut outline) = (Hasher::default(), Hasher::default());
    for (_, text, is_literal) in words {
        whole.text(text);
        outline.text(if is_literal { LITERAL } else { text });
    }
    Fingerprints { whole: whole.finish(), outline: outline.finish() }
}

/// Of a table's row, which has no locals.
pub fn of_row<'w>(values: impl Iterator<Item = Node<'w>>, hasher: &mut Hasher) {
    for (_, text, _) in values.flat_map(Node::subtree).filter_map(word) {
        hasher.text(text);
    }
}

fn word(node: Node<'_>) -> Option<(u32, &str, bool)> {
    let is_parameter = || node.binding().and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Parameter));
    let text = match node.kind() {
        Kind::Name if is_parameter() => LOCAL,
        Kind::Name | Kind::Member | Kind::Operator => node.text(),
        kind if kind.is_literal() => node.text(),
        _ => return None,
    };
    Some((offset(node), text, node.kind().is_literal() && node.role() != Role::Key))
}

/// Where a node's own word stands.
fn offset(node: Node<'_>) -> u32 {
    match (node.kind(), node.child(Role::Operand)) {
        (Kind::Member, _) => node.span().end.saturating_sub(1),
        (Kind::Operator, Some(first)) if first.span().start == node.span().start => first.span().end,
        _ => node.span().start,
    }
}

//! Code that holds no decision: stubs, guards that cannot hold, and what a comment hides from coverage tools.

use std::ops::Range;

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, Role};

use crate::language::{self, Ignores};

/// The words by which a stub says that it is one, in lower case and without spaces.
const STUB_WORDS: &[&str] = &["notimplemented", "unimplemented", "notyetimplemented", "mustimplement", "mustoverride"];

/// The bytes of a file that comments hide.
struct HiddenRanges(Vec<Range<usize>>);

pub(crate) fn is_hidden<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let ranges = link.shared(node.path(), |link| HiddenRanges(hidden_ranges(link, node.path()).unwrap_or_default()));
    ranges.0.iter().any(|range| range.contains(&node.span().range().start))
        || is_stub(node)
        || super::clamps::is_ruled_out(link, node)
}

/// Whether a node is the whole body of a function, and only says that the function is not implemented.
fn is_stub(node: Node<'_>) -> bool {
    let says_so = |part: Node<'_>| {
        let text = part.text().to_lowercase().replace(' ', "");
        STUB_WORDS.iter().any(|word| text.contains(word))
    };
    let is_whole_body = |function: Node<'_>| function.statements().filter(|it| !it.is(Kind::Doc)).eq([node]);
    // An interface's own body that only throws is there to be overridden.
    let is_a_default =
        |function: Node<'_>| node.is(Kind::Throw) && function.owner().is_some_and(|it| it.tag() == "interface");
    node.enclosing(Kind::Function)
        .is_some_and(|it| is_whole_body(it) && (is_a_default(it) || node.subtree().any(says_so)))
}

fn hidden_ranges(link: &Link<'_>, path: &str) -> Option<Vec<Range<usize>>> {
    let (pragmas, text, module) = (language::of(link).words().coverage_pragmas, link.text(path)?, link.module(path)?);
    let mut found: Vec<(usize, Ignores)> = Vec::new();
    for (scope, comments) in pragmas {
        found.extend(comments.iter().flat_map(|comment| text.match_indices(comment)).map(|(at, _)| (at, *scope)));
    }
    found.sort_by_key(|(at, _)| *at);
    let (mut ranges, mut start) = (Vec::new(), None);
    for (at, scope) in found {
        match (scope, start) {
            (Ignores::File, _) => ranges.push(0..text.len()),
            (Ignores::FromHere | Ignores::UpToHere, Some(from)) => ranges.extend(start.take().map(|_| from..at)),
            (Ignores::FromHere, None) => start = Some(at),
            (Ignores::UpToHere, None) => {}
            (Ignores::ThisClause, _) => ranges.extend(clause_on_line(module, module.ir().line_of(at as u32))),
            (Ignores::NextClause, _) => {
                let next = module.root().subtree().skip(1).find(|node| node.span().range().start > at);
                ranges.extend(next.map(|node| node.span().range()));
            }
        }
    }
    Some(ranges.into_iter().chain(start.map(|from| from..text.len())).collect())
}

/// The statement, or the one clause of a statement, whose first lines hold this line.
fn clause_on_line(module: &Module, line: u32) -> Option<Range<usize>> {
    let holds_line = |node: &Node<'_>| (node.line()..=node.end_line()).contains(&line);
    let is_clause = |node: &Node<'_>| {
        matches!(node.role(), Role::Statement | Role::Member)
            || matches!(node.kind(), Kind::Branch | Kind::Catch | Kind::Case)
    };
    let clause = module.root().subtree().filter(holds_line).rfind(is_clause)?;
    let (first, other) = (clause.child(Role::Then).or(clause.child(Role::Body)), clause.child(Role::Else));
    Some(match first {
        // The comment stands on the `else`.
        Some(first) if first.end_line() < line => other?.span().range(),
        Some(first) => clause.span().range().start..first.span().range().end,
        None => clause.span().range(),
    })
}

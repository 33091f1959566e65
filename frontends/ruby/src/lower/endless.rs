//! Endless methods whose body is a call without brackets, as in `def refuse = raise Full, "no room"`.
//!
//! The grammar reads such a call after an assignment's `=`, but not after a method's. So one parse, in which each head
//! is replaced by a variable, finds where the bodies end, and the next has brackets around them.

use rustc_hash::FxHashSet;

use super::GRAMMAR;

/// The furthest that the `=` is looked for, which keeps the search linear.
const LONGEST_HEAD: usize = 1_000;

/// The brackets to insert around the bodies of endless methods, in order.
pub(super) fn brackets(patched: &str) -> Vec<(usize, u8)> {
    let mut assignments = patched.as_bytes().to_vec();
    let mut signs = FxHashSet::default();
    for (start, _) in patched.match_indices("def ") {
        let is_keyword = !patched[..start].ends_with(|last: char| last.is_alphanumeric() || "_.:".contains(last));
        if let Some(length) = head_length(&patched.as_bytes()[start..]).filter(|_| is_keyword) {
            assignments[start..start + length].fill(b'_');
            signs.insert(start + length);
        }
    }
    let Some(assignments) = String::from_utf8(assignments).ok().filter(|_| !signs.is_empty()) else {
        return Vec::new();
    };
    // A head that lies in a string may have held its quote, which must not let a heredoc loose.
    let Ok(tree) = GRAMMAR.parse_as(patched, &super::patch::readable(&assignments)) else { return Vec::new() };
    let signs = tree.root().subtree().filter(|sign| sign.kind() == "=" && signs.contains(&sign.span().range().start));
    let bodies = signs.filter_map(|sign| sign.parent()?.field("right")).map(|body| body.span().range());
    let mut brackets: Vec<_> = bodies.flat_map(|body| [(body.start, b'('), (body.end, b')')]).collect();
    brackets.sort_unstable();
    brackets
}

/// The bytes from `def` up to the `=`, if the method is endless.
fn head_length(definition: &[u8]) -> Option<usize> {
    let head = &definition[..definition.len().min(LONGEST_HEAD)];
    let name = after_blanks(head, "def".len());
    let mut end = name + head[name..].iter().position(|byte| b" \t\n(;".contains(byte))?;
    end = after_blanks(head, end);
    if head.get(end) == Some(&b'(') {
        end = after_blanks(head, end + bracketed_length(&head[end..])?);
    }
    (head.get(end) == Some(&b'=')).then_some(end)
}

fn after_blanks(text: &[u8], start: usize) -> usize {
    start + text[start..].iter().take_while(|byte| b" \t".contains(byte)).count()
}

fn bracketed_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let last = text.iter().position(|&byte| {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        depth == 0
    })?;
    Some(last + 1)
}

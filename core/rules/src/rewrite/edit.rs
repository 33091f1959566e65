//! Changes to text, and the layout around what they remove.

use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { range, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Edit {
        Edit::replace(offset..offset, text)
    }

    pub fn delete(range: Range<usize>) -> Edit {
        Edit::replace(range, "")
    }
}

/// The part `within` of `text` after `edits`. Insertions at one place keep their order.
pub(super) fn apply(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty(), Reverse(edit.range.end)));
    let (mut result, mut done) = (String::new(), within.start);
    for edit in edits {
        if done <= edit.range.start && edit.range.end <= within.end {
            result.push_str(&text[done..edit.range.start]);
            result.push_str(&edit.text);
            done = edit.range.end;
        }
    }
    result + &text[done..within.end]
}

/// A change whose exact extent depends on what the changes after it leave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Edit(Edit),
    /// Removes whole lines, with the blank lines that set them off.
    RemoveLines(Range<usize>),
    /// Removes an item of a list, with its comma. `keeps_comma` spares that of the item before.
    RemoveItem {
        range: Range<usize>,
        keeps_comma: bool,
    },
}

impl Step {
    pub fn range(&self) -> &Range<usize> {
        match self {
            Step::Edit(Edit { range, .. }) | Step::RemoveLines(range) | Step::RemoveItem { range, .. } => range,
        }
    }

    fn inserted(&self) -> &str {
        if let Step::Edit(edit) = self { &edit.text } else { "" }
    }
}

/// From the last step to the first, so that each finds its place unmoved.
pub(super) fn take_steps(text: &str, mut steps: Vec<Step>) -> String {
    let key = |step: &Step| (step.range().start, step.range().end);
    steps.sort_by(|one, other| (key(one), one.inserted()).cmp(&(key(other), other.inserted())));
    let mut text = text.to_owned();
    for (position, step) in steps.iter().enumerate().rev() {
        let floor = position.checked_sub(1).map_or(0, |earlier| steps[earlier].range().end);
        match step {
            Step::Edit(edit) => text.replace_range(edit.range.clone(), &edit.text),
            Step::RemoveLines(range) => remove_lines(&mut text, range.clone(), floor),
            Step::RemoveItem { range, keeps_comma } => remove_item(&mut text, range.clone(), *keeps_comma),
        }
    }
    text
}

/// Of the gaps above and below, the one stays that belongs to the block's edge, else the wider.
fn remove_lines(text: &mut String, lines: Range<usize>, floor: usize) {
    let (above, below) = (text[..lines.start].trim_end().len(), text.len() - text[lines.end..].trim_start().len());
    let gap_start = if above == 0 { 0 } else { next_line(text, above) }.max(floor).min(lines.start);
    let gap_end = if below == text.len() { below } else { line_start(text, below).max(lines.end) };
    let depth = |offset: usize| indent_at(text, offset).len();
    let is_first = above == 0 || depth(above) < depth(lines.start);
    let is_last = below == text.len() || depth(below) < depth(lines.start);
    let keeps_gap_below = is_last || !is_first && gap_end - lines.end >= lines.start - gap_start;
    text.replace_range(if keeps_gap_below { gap_start..lines.end } else { lines.start..gap_end }, "");
}

fn remove_item(text: &mut String, item: Range<usize>, keeps_comma: bool) {
    let after = text[item.end..].trim_start();
    let has_comma = after.starts_with(',');
    let end = if has_comma { text.len() - after.len() + 1 } else { item.end };
    let rest = text[end..line_end(text, end)].trim_start();
    let ends_line = rest.is_empty() || rest.starts_with('#') || rest.starts_with("//");
    let next = line_end(text, end) - rest.len();
    let previous = text[..item.start].trim_end().len();
    let is_after_comma = text[..previous].ends_with(',');
    let range = match (starts_line(text, item.start), ends_line) {
        (true, true) => line_start(text, item.start)..next_line(text, end),
        (false, true) => previous..end,
        _ if has_comma || !is_after_comma && text[..previous].ends_with(['(', '[']) => item.start..next,
        // What closes the list must not end up in a comment on the line before.
        (true, false) if !is_after_comma => item.start..next,
        _ => previous..end,
    };
    text.replace_range(range, "");
    if !has_comma && is_after_comma && !keeps_comma {
        text.remove(previous - 1);
    }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |line_break| line_break + 1)
}

/// Where the line's break is.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

pub(super) fn next_line(text: &str, offset: usize) -> usize {
    (line_end(text, offset) + 1).min(text.len())
}

/// The indentation of the line around `offset`.
pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn line_number(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// Whether the line around `offset` looks like a comment, in a file of any format.
pub(super) fn is_in_comment_line(text: &str, offset: usize) -> bool {
    let line = text[line_start(text, offset)..].trim_start();
    ["#", "//", "/*", "* "].iter().any(|mark| line.starts_with(mark))
}

pub(super) fn starts_line(text: &str, offset: usize) -> bool {
    text[line_start(text, offset)..offset].trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text after a step for each `X` in it.
    fn without(text: &str, step: impl Fn(usize) -> Step) -> String {
        take_steps(text, text.match_indices('X').map(|(offset, _)| step(offset)).collect())
    }

    #[test]
    fn an_item_goes_with_one_comma() {
        for (before, after) in [
            ("[a, X, b]", "[a, b]"),
            ("[a, X, X]", "[a]"),
            ("{ X, a, X }", "{ a }"),
            ("%w[a X b X]", "%w[a b]"),
            ("[\n  a,\n  X, # again\n]", "[\n  a,\n]"),
            ("[\n  a,\n  X,\n  X\n]", "[\n  a\n]"),
            ("[a, X,\n b]", "[a,\n b]"),
            ("[a,\n X]", "[a]"),
            ("[a, # why\n X]", "[a, # why\n ]"),
        ] {
            assert_eq!(without(before, |at| Step::RemoveItem { range: at..at + 1, keeps_comma: false }), after);
        }
    }

    #[test]
    fn lines_go_with_one_gap() {
        for (before, after) in [
            ("{\n  X\n\n  a\n}\n", "{\n  a\n}\n"),
            ("{\n  a\n\n  X\n\n  X\n}\n", "{\n  a\n}\n"),
            ("c:\n  a\n\n  X\n\n\nd\n", "c:\n  a\n\n\nd\n"),
            ("a\n\n\nX\n", "a\n"),
            ("a\nX\n\nb\n", "a\n\nb\n"),
        ] {
            assert_eq!(without(before, |at| Step::RemoveLines(line_start(before, at)..at + 2)), after);
        }
    }
}

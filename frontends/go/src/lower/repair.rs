//! A second parse for files that the grammar rejects: valid Go that it does not know, and errors
//! that would otherwise spread beyond the function that holds them.

use std::ops::Range;

use testaudit_ir::Span;
use testaudit_syntax::{Grammar, Syntax, Tree};

use super::is_declaration;

pub(super) struct Repaired<'s> {
    pub tree: Tree<'s>,
    /// The errors in the function bodies that the tree shows as empty.
    pub blanked_errors: Vec<Span>,
}

pub(super) fn parse<'s>(grammar: &'static Grammar, source: &'s str) -> Result<Repaired<'s>, String> {
    let tree = grammar.parse(source)?;
    if !tree.has_error() {
        return Ok(Repaired { tree, blanked_errors: Vec::new() });
    }
    let mut patched = String::with_capacity(source.len() + 1);
    let mut blanked_errors = Vec::new();
    for section in sections(source) {
        let offset = patched.len() as u32;
        // The grammar wants a line end after a last declaration that is no function.
        let mut text = if section.ends_with('\n') { section.to_owned() } else { format!("{section}\n") };
        if let Some(error) = mend(grammar, &mut text)? {
            blanked_errors.push(Span { start: offset + error.start, end: offset + error.end });
        }
        patched.push_str(&text);
    }
    Ok(Repaired { tree: grammar.parse_as(source, &patched)?, blanked_errors })
}

/// Cuts the source in front of each `func` that starts a line outside strings and comments.
fn sections(source: &str) -> Vec<&str> {
    let mut starts = vec![0];
    let mut position = 0;
    while let Some(found) = source[position..].find(['\n', '"', '\'', '`', '/']) {
        position += found;
        let rest = &source[position..];
        if rest.starts_with("\nfunc ") {
            starts.push(position + 1);
        }
        position += literal_length(rest).unwrap_or(1);
    }
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &source[start..end]).collect()
}

/// The length of the string or comment that `rest` starts with. One left open ends with its line.
fn literal_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [b'`', ..] => rest[1..].find('`').map(|end| end + 2),
        [b'/', b'*', ..] => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
        [b'/', b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let mut is_escaped = false;
            let end = inside.iter().position(|&byte| {
                let ends = byte == b'\n' || byte == *quote && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                ends
            });
            Some(end.map_or(rest.len(), |end| end + 1 + usize::from(inside[end] != b'\n')))
        }
        _ => None,
    }
}

/// Patches one section, byte for byte. Gives the place of an error that it had to blank out.
fn mend(grammar: &'static Grammar, text: &mut String) -> Result<Option<Span>, String> {
    let tree = grammar.parse(text)?;
    if !tree.has_error() {
        return Ok(None);
    }
    let calls: Vec<_> = tree.root().subtree().filter(|node| is_rejected_allocation(*node)).map(Syntax::span).collect();
    // Under any other name the call takes a value, as in `new(42)`.
    calls.into_iter().for_each(|name| fill(text, name.range(), "x"));
    if let Some(list) = method_type_parameters(text) {
        fill(text, list, " ");
    }
    end_one_line_groups(text);

    let tree = grammar.parse(text)?;
    let root = tree.root();
    let error = root.subtree().find(|node| node.fault().is_some()).map(Syntax::span);
    let is_open = |node: Syntax<'_>| node.kind() == "}" && node.fault().is_some();
    let spreads = root.fault().is_some() || !root.named_children().all(is_declaration) || root.subtree().any(is_open);
    let Some((error, body)) = error.filter(|_| spreads).zip(function_body(text)) else { return Ok(None) };
    fill(text, body.clone(), " ");
    text.replace_range(body.end - 1..body.end, "}");
    let start = error.start.clamp(body.start as u32, body.end as u32 - 1);
    Ok(Some(Span { start, end: start }))
}

fn fill(text: &mut String, range: Range<usize>, byte: &str) {
    if text.get(range.clone()).is_some() {
        text.replace_range(range.clone(), &byte.repeat(range.len()));
    }
}

/// The grammar wants a type as the first argument of anything named `new` or `make`.
fn is_rejected_allocation(node: Syntax<'_>) -> bool {
    let is_sound_call = |parent: Syntax<'_>| {
        let own_parts = parent.children().chain(parent.field("arguments").into_iter().flat_map(Syntax::children));
        parent.kind() == "call_expression"
            && own_parts.flat_map(|part| part.subtree().take(64)).all(|it| it.fault().is_none())
    };
    matches!(node.text(), "new" | "make") && node.is_leaf() && !node.parent().is_some_and(is_sound_call)
}

/// In `func (r R) Map[T any](…)`, the brackets.
fn method_type_parameters(text: &str) -> Option<Range<usize>> {
    let after_receiver = text.strip_prefix("func (")?.split_once(')')?.1;
    let list = after_receiver.trim_start().trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let start = text.len() - list.len();
    list.starts_with('[').then_some(start..start + list.find("](")? + 1)
}

/// The grammar wants a terminator after the last entry of `const ( a = 1; b = 2 )`. Moving the
/// opening parenthesis is no help, so only a group with a space to spare, or one entry, is mended.
fn end_one_line_groups(text: &mut String) {
    let mut start = 0;
    let mut patches = Vec::new();
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        if (code.starts_with("const (") || code.starts_with("var (")) && code.ends_with(')') {
            let close = start + line.trim_end().len() - 1;
            if code.ends_with(" )") {
                patches.push((close - 1, ";"));
            } else if !code.contains(';') {
                patches.extend(line.find('(').map(|open| [(start + open, " "), (close, " ")]).into_iter().flatten());
            }
        }
        start += line.len();
    }
    patches.into_iter().for_each(|(offset, byte)| fill(text, offset..offset + 1, byte));
}

/// What follows the opening brace on a function's first line, up to its last closing brace.
fn function_body(text: &str) -> Option<Range<usize>> {
    let first_line = text.strip_prefix("func ").and(text.lines().next())?;
    let start = first_line.find(" {")? + 2;
    let end = text.rfind("\n}").map_or(text.trim_end().len(), |brace| brace + 2);
    (start < end).then_some(start..end)
}

//! Byte-for-byte patches that turn valid syntax into syntax that the grammar reads.
//!
//! Nodes take their text from the original, so a patch that lands in a string or a comment is
//! harmless as long as it keeps quotes balanced and line breaks in place.

use std::borrow::Cow;
use std::ops::Range;

use testaudit_syntax::Tree;

/// The furthest that a patch looks for the end of a type argument list.
const LONGEST_TYPE_ARGUMENTS: usize = 2_000;

/// The furthest that a patch looks for either end of an export.
const LONGEST_EXPORT: usize = 2_000;

/// Phrases that the grammar reads without one word, which changes no value.
const UNKNOWN_WORDS: [(&str, &str); 3] =
    [("export type *", "type"), ("import defer *", "defer"), ("abstract override ", "override")];

/// Words that the grammar takes for keywords where they are names, each with what follows only a name.
const NAMES_LIKE_KEYWORDS: [(&str, &[&str]); 7] = [
    ("abstract", AFTER_A_NAME),
    ("accessor", AFTER_A_NAME),
    ("satisfies", AFTER_A_NAME),
    ("unique", AFTER_A_NAME),
    ("using", AFTER_A_NAME),
    ("in", &[":", "?:"]),
    ("instanceof", &[":", "?:"]),
];
const AFTER_A_NAME: &[&str] = &[":", "?", ".", ",", ";", "(", ")", "[", " ="];

/// The filler that makes a name, which alone may take the place of a line break.
const NAME: u8 = b'_';

pub(super) struct Patch {
    bytes: Range<usize>,
    filler: u8,
}

pub(super) fn apply<'s>(text: Cow<'s, str>, patches: &[Patch]) -> Cow<'s, str> {
    if patches.is_empty() {
        return text;
    }
    let mut bytes = text.as_bytes().to_vec();
    for patch in patches {
        let replaced = bytes.get_mut(patch.bytes.clone()).unwrap_or_default();
        let is_replaced = |byte: &&mut u8| **byte != b'\n' || patch.filler == NAME;
        replaced.iter_mut().filter(is_replaced).for_each(|byte| *byte = patch.filler);
    }
    String::from_utf8(bytes).map_or(text, Cow::Owned)
}

/// Type arguments that the grammar takes for comparisons, with no error to show for it.
pub(super) fn of_silent_faults(text: &str) -> Vec<Patch> {
    let tables = [".each<", ".for<"].into_iter().flat_map(|start| text.match_indices(start));
    let tables = tables.filter_map(|(offset, start)| tag_type_arguments(text, offset + start.len() - 1));
    tables.chain(text.match_indices("import(").filter_map(|(offset, _)| import_type(text, offset))).collect()
}

/// Makes one name of an `import('x')` that is a type, as in `f<typeof import('x')>()` and `import('x').Row<T>`.
fn import_type(text: &str, start: usize) -> Option<Patch> {
    let (before, end) = (text[..start].trim_end(), end_of_import(text, start)?);
    // As a value it is a promise, which has no other members.
    let names_a_type = |member: &str| !matches!(first_word(member), "" | "then" | "catch" | "finally");
    let is_type = before.ends_with("typeof")
        || before.ends_with('<')
        || text[end..].starts_with('[')
        || text[end..].strip_prefix('.').is_some_and(names_a_type);
    // Joining lines would make a comment of the code after one.
    let may_be_comment = || text[..start].rsplit('\n').next().is_some_and(|line| line.contains("//"));
    (is_type && !(text[start..end].contains('\n') && may_be_comment()))
        .then_some(Patch { bytes: start..end, filler: NAME })
}

fn end_of_import(text: &str, start: usize) -> Option<usize> {
    let inside = text[start + "import(".len()..].trim_start();
    let quote = inside.chars().next().filter(|quote| matches!(quote, '\'' | '"'))?;
    let specifier =
        inside[1..].trim_start_matches(|next: char| next.is_alphanumeric() || "@/._-:#~$+?()[]".contains(next));
    let after = specifier.strip_prefix(quote)?.trim_start().strip_prefix(')')?;
    Some(text.len() - after.len())
}

fn first_word(text: &str) -> &str {
    text.split(|next: char| !next.is_alphanumeric() && !is_name_start(next)).next().unwrap_or_default()
}

/// Blanks the `<T>` of ``tag<T>`…` ``.
fn tag_type_arguments(text: &str, open: usize) -> Option<Patch> {
    let end = end_of_angles(text, open).filter(|&end| text[end..].starts_with('`'))?;
    let balanced = |quote| text[open..end].matches(quote).count().is_multiple_of(2);
    (balanced('\'') && balanced('"')).then_some(Patch { bytes: open..end, filler: b' ' })
}

fn end_of_angles(text: &str, open: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    for offset in open..bytes.len().min(open + LONGEST_TYPE_ARGUMENTS) {
        match bytes[offset] {
            b'`' | b'$' if bytes[offset] == b'`' || bytes.get(offset + 1) == Some(&b'{') => return None,
            b'<' => depth += 1,
            b'>' if bytes[offset - 1] != b'=' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(offset + 1);
        }
    }
    None
}

/// Syntax of types and modules that the grammar rejects, such as variance, and a generic call signature or
/// tag that it joins to what stands before.
pub(super) fn of_declarations(text: &str, tree: &Tree<'_>) -> Vec<Patch> {
    let blank = |start, length| Patch { bytes: start..start + length, filler: b' ' };
    let mut patches = Vec::new();
    for (phrase, word) in UNKNOWN_WORDS {
        let offset = phrase.find(word).unwrap_or_default();
        patches.extend(text.match_indices(phrase).map(|(start, _)| blank(start + offset, word.len())));
    }
    patches.extend(text.match_indices(" with {").filter_map(|(start, _)| attributes_of_export(text, start)));
    for modifier in ["in out ", "in ", "out "] {
        for (start, _) in text.match_indices(modifier) {
            let names_a_type = text[start + modifier.len()..].starts_with(is_name_start);
            if names_a_type && code_before(text, tree, start).ends_with(['<', ',']) {
                patches.push(blank(start, modifier.len()));
            }
        }
    }
    for (open, _) in text.match_indices('<') {
        if text[..open].ends_with(char::is_alphanumeric) {
            patches.extend(tag_type_arguments(text, open));
        } else if starts_a_call_signature(text, tree, open) {
            patches.push(Patch { bytes: open - 1..open, filler: b';' });
        }
    }
    patches
}

/// Blanks the `with { type: 'json' }` of a re-export. That of an import is read as it stands.
fn attributes_of_export(text: &str, start: usize) -> Option<Patch> {
    let before = &text[text.ceil_char_boundary(start.saturating_sub(LONGEST_EXPORT))..start];
    let is_export = before.ends_with(['\'', '"']) && before.rfind("export ") > before.rfind("import ");
    let length = text[start..].bytes().take(LONGEST_EXPORT).position(|byte| byte == b'}').filter(|_| is_export)?;
    Some(Patch { bytes: start..start + length + 1, filler: b' ' })
}

fn starts_a_call_signature(text: &str, tree: &Tree<'_>, open: usize) -> bool {
    if !text[..open].ends_with([' ', '\t']) || !text[..open].trim_end_matches([' ', '\t']).ends_with('\n') {
        return false;
    }
    let before = code_before(text, tree, open);
    let ends_a_type = before.ends_with(|last: char| last.is_alphanumeric() || ">])}'\"".contains(last));
    ends_a_type && !before.ends_with("=>") && end_of_angles(text, open).is_some_and(|end| text[end..].starts_with('('))
}

fn is_name_start(first: char) -> bool {
    first.is_alphabetic() || matches!(first, '_' | '$')
}

/// The text before `offset`, without the white space and the comment that it ends in.
fn code_before<'t>(text: &'t str, tree: &Tree<'_>, offset: usize) -> &'t str {
    let before = text[..offset].trim_end();
    match tree.comments().binary_search_by_key(&before.len(), |comment| comment.end as usize) {
        Ok(found) => text.get(..tree.comments()[found].start as usize).unwrap_or_default().trim_end(),
        Err(_) => before,
    }
}

/// Names that the grammar takes for keywords. At the start of a line it takes even `in_stock` for the operator `in`.
pub(super) fn of_names(text: &str, _: &Tree<'_>) -> Vec<Patch> {
    let mut starts = Vec::new();
    for (word, followers) in NAMES_LIKE_KEYWORDS {
        let is_name = |start: &usize| {
            let after = &text[start + word.len()..];
            let goes_on = after.starts_with(|next: char| next.is_ascii_digit() || "_$".contains(next));
            text[..*start].ends_with([' ', '\t', '\n', '(', '{', '[', ','])
                && (goes_on || followers.iter().any(|follower| after.starts_with(follower)))
        };
        starts.extend(text.match_indices(word).map(|(start, _)| start).filter(is_name));
    }
    starts.into_iter().map(|start| Patch { bytes: start..start + 1, filler: NAME }).collect()
}

/// What only looks like an escape, which a tagged template such as ``String.raw`C:\users` `` may hold.
pub(super) fn of_escapes(text: &str, _: &Tree<'_>) -> Vec<Patch> {
    let is_broken = |rest: &str| {
        let has_digits = |count| rest.bytes().skip(1).take(count).filter(u8::is_ascii_hexdigit).count() == count;
        rest.starts_with('x') && !has_digits(2) || rest.starts_with('u') && !has_digits(4) && !rest.starts_with("u{")
    };
    let letters =
        text.match_indices('\\').map(|(backslash, _)| backslash + 1).filter(|&letter| is_broken(&text[letter..]));
    letters.map(|letter| Patch { bytes: letter..letter + 1, filler: NAME }).collect()
}

/// A bare `&` in the text or an attribute of JSX.
pub(super) fn of_ampersands(text: &str, tree: &Tree<'_>) -> Vec<Patch> {
    let in_error = tree.root().subtree().filter(|node| {
        node.is_leaf() && (node.fault().is_some() || node.parent().is_some_and(|parent| parent.fault().is_some()))
    });
    let ampersands = in_error.filter_map(|node| {
        let (start, written) = (node.span().start as usize, text.get(node.span().range())?);
        let length = written.len() - written.trim_start_matches('&').len();
        (length > 0).then_some(Patch { bytes: start..start + length, filler: NAME })
    });
    ampersands.collect()
}

/// Whether no misplaced `&` of real code has become a name.
pub(super) fn hid_no_operator(tree: &Tree<'_>) -> bool {
    !tree.root().subtree().any(|node| node.kind().ends_with("identifier") && node.text().contains('&'))
}

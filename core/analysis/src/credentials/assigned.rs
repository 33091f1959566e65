//! Values that a text gives to the name of a credential: in a query string, JSON, a command line or code.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::forms::{is_placeholder, runs};
use super::names::Hint;

/// What may stand between a name and its quoted value. The first group marks a pair, as in `("token", "…")`.
static BEFORE_A_QUOTE: LazyLock<Regex> = LazyLock::new(|| {
    let operator = r#"\\?["']?\]?\s*(?::\s*[\w.]+\s*=|[:=!]=?=?|=>)\s*"#;
    // A call whose name has a form of "equal" or ends in "be", perhaps after another word.
    let comparison = r"(?:\(\))?\)?\.(?:\w+ )?(?:eq\w*|\w*Equal\w*|\w*Be)[( ]";
    Regex::new(&format!(r#"^(?:(["'],\s*)|{operator}|{comparison})[bru]?\\?["'`]"#)).expect("the pattern is valid")
});

/// A connector is short, and so is the text that is searched for one.
const MAX_CONNECTOR_BYTES: usize = 40;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if !text.contains(['=', ':', '"', '\'', '>', '-']) {
        return Vec::new();
    }
    let names = runs(text, 0..text.len(), |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    names.filter_map(|name| value_of(text, name)).collect()
}

fn value_of(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (word, rest) = (&text[name.clone()], &text[name.end..]);
    let is_flag = word.starts_with("--") && rest.starts_with(' ');
    if !is_flag && !rest.trim_start_matches(' ').starts_with(['=', ':', '!', '"', '\'', '\\', '.', '(', ')', '>']) {
        return None;
    }
    let is_in_a_path = text[..name.start].ends_with('/');
    let hint = Some(Hint::of(word)).filter(|hint| *hint > Hint::None && !is_in_a_path)?;
    let (value, hint) = match BEFORE_A_QUOTE.captures(&rest[..rest.floor_char_boundary(MAX_CONNECTOR_BYTES)]) {
        // In a list of names, the next name is no value.
        Some(found) if found.get(1).is_some() => (quoted(rest, found[0].len()), hint.min(Hint::Weak)),
        Some(found) => (quoted(rest, found[0].len()), hint),
        None if is_flag => (bare(rest, 1 + usize::from(rest[1..].starts_with(['"', '\'']))), hint.min(Hint::Weak)),
        None if text[..name.start].ends_with('<') && rest.starts_with('>') => (1..rest.find("</")?, hint),
        None => (unquoted(rest, hint)?, hint),
    };
    let written = &rest[value.clone()];
    (hint.fits(written) && !is_placeholder(written) && !written.contains('\n'))
        .then(|| name.end + value.start..name.end + value.end)
}

/// The inside of the quotes that open just before `start`. A text that is cut short may not close them.
fn quoted(text: &str, start: usize) -> Range<usize> {
    let (quote, is_nested) = (text.as_bytes()[start - 1], text[..start - 1].ends_with('\\'));
    let mut is_escaped = false;
    let length = text[start..].bytes().position(|byte| {
        let closes = byte == b'\n' || byte == quote && is_escaped == is_nested;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    let inside = &text[start..length.map_or(text.len(), |length| start + length)];
    start..start + if is_nested { inside.trim_end_matches('\\') } else { inside }.len()
}

fn bare(text: &str, start: usize) -> Range<usize> {
    let ends = |character: char| character.is_whitespace() || "&;,\"'`\\()[]{}".contains(character);
    start..text[start..].find(ends).map_or(text.len(), |length| start + length)
}

/// The value of `password=hunter2` or `password: hunter2`, unless it reads as code or as a sentence.
fn unquoted(text: &str, hint: Hint) -> Option<Range<usize>> {
    let after = text.trim_start_matches(' ').strip_prefix(['=', ':'])?.trim_start_matches(' ');
    let value = bare(text, text.len() - after.len());
    let (written, next) = (&text[value.clone()], &text[value.end..]);
    let is_name = written.chars().all(|character| character.is_alphabetic() || "_.?!@:".contains(character));
    let is_number = (written.len() < 4 || hint < Hint::Strong) && written.bytes().all(|byte| byte.is_ascii_digit());
    let is_operator = written.starts_with(['=', '>', ':', '-', '*', '!', '/', '|', '+']);
    let is_code = next.starts_with(['(', '[', '{']) || next.starts_with([',', ')']) && is_path(written);
    let is_tight = value.start == 1 && text.starts_with('=');
    (!is_number && !is_operator && !is_code && (is_tight || !is_name)).then_some(value)
}

/// Whether a text could be a variable or a member of one.
fn is_path(text: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || "_.?!".contains(character);
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(is_part)
}

//! Inline Markdown that shows text as it is: no markup, link, mention or reference comes alive.

use crate::text::{plain, shorten};

/// One title or value must not use up a comment.
const CODE_CHARACTERS: usize = 300;
const PROSE_CHARACTERS: usize = 1200;

/// Invisible, and enough to stop GitHub and GitLab from linking what it splits.
const WORD_JOINER: &str = "&#8288;";

/// A title, path or value.
pub(super) fn code(text: &str) -> String {
    let text = plain(&shorten(text, CODE_CHARACTERS));
    if text.trim().is_empty() {
        return text;
    }
    // A backtick would end a code span, and a bar the cell of a table. Without `<`, no reader of the
    // raw text can mistake anything for our marker or for a tag.
    if text.contains(['`', '|', '<']) { format!("<code>{}</code>", escape(&text)) } else { format!("`{text}`") }
}

/// A sentence of ours that may quote the repository, with code between backticks.
pub(super) fn prose(text: &str) -> String {
    let text = shorten(text, PROSE_CHARACTERS);
    let parts: Vec<_> = text.split('`').collect();
    let is_blank = |part: &&str| part.trim().is_empty();
    if parts.len() % 2 == 0 || parts.iter().skip(1).take(parts.len().saturating_sub(2)).any(is_blank) {
        return escape(&plain(&text));
    }
    let parts = parts.iter().enumerate();
    parts.map(|(position, part)| if position % 2 == 0 { escape(&plain(part)) } else { code(part) }).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '|' => escaped.push_str("&#124;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
        let (before, after) = (&text[..at], text[at + character.len_utf8()..].chars().next().unwrap_or(' '));
        let starts_a_link = match character {
            '@' | '#' | '!' | '%' | '&' | '~' => after.is_alphanumeric(),
            ':' => after == '/' || after.is_alphabetic(),
            '.' => before.get(before.len().saturating_sub(3)..).is_some_and(|word| word.eq_ignore_ascii_case("www")),
            _ => false,
        };
        if starts_a_link {
            escaped.push_str(WORD_JOINER);
        }
    }
    escaped
}

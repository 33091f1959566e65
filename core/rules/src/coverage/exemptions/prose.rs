//! The lines of a Markdown text as its reader sees them: without comments, code blocks and what is struck out.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// What stands in backticks.
    Name(String),
    /// The words "happy path only".
    Marker,
    /// In lower case.
    Word(String),
    Punctuation(char),
}

const MARKER: [&str; 3] = ["happy", "path", "only"];
const PUNCTUATION: &[char] = &[',', ';', ':', '.', '!', '?', '(', ')', '|', '—', '–'];

/// The HTML elements whose content is an example, or withdrawn.
const SILENT_ELEMENTS: &[&str] = &["del", "s", "strike", "pre"];

/// The tokens of each line that holds the marker, with the line's number.
pub(super) fn lines(text: &str) -> Vec<(u32, Vec<Token>)> {
    let text = without_comments(text);
    let (mut lines, mut silenced, mut line, mut counted) = (Vec::<(u32, String)>::new(), 0_usize, 1, 0);
    for (event, range) in parse(&text) {
        let shown = match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Strikethrough) => {
                silenced += 1;
                continue;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Strikethrough) => {
                silenced = silenced.saturating_sub(1);
                continue;
            }
            Event::Html(html) | Event::InlineHtml(html) => outside_tags(&html, &mut silenced),
            _ if silenced > 0 => continue,
            Event::Start(Tag::TableCell) => "|".to_owned(),
            Event::Text(text) => text.into_string(),
            Event::Code(code) => format!("`{code}`"),
            _ => continue,
        };
        line += text.get(counted..range.start).map_or(0, |passed| passed.matches('\n').count() as u32);
        counted = counted.max(range.start);
        match lines.last_mut().filter(|(last, _)| *last == line) {
            Some((_, so_far)) => so_far.push_str(&shown),
            None => lines.push((line, shown)),
        }
    }
    let lines = lines.into_iter().map(|(line, shown)| (line, tokens(&shown)));
    lines.filter(|(_, tokens)| tokens.contains(&Token::Marker)).collect()
}

fn parse(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES).into_offset_iter()
}

/// Markdown ends a comment that starts inside a paragraph with that paragraph, but its author did not. Every line
/// keeps its number.
fn without_comments(text: &str) -> String {
    let is_code = |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<_> = parse(text).filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect();
    let (mut kept, mut end) = (String::new(), 0);
    for (start, _) in text.match_indices("<!--") {
        if start >= end && !code.iter().any(|range| range.contains(&start)) {
            kept.push_str(&text[end..start]);
            end = text[start..].find("-->").map_or(text.len(), |length| start + length + "-->".len());
            kept.extend(text[start..end].matches('\n'));
        }
    }
    kept + &text[end..]
}

/// The text around the tags in a piece of HTML. `silenced` counts the silent elements that are open.
fn outside_tags(html: &str, silenced: &mut usize) -> String {
    let mut shown = String::new();
    for (position, piece) in html.split('<').enumerate() {
        let (tag, text) = if position == 0 { ("", piece) } else { piece.split_once('>').unwrap_or((piece, "")) };
        let element = tag.trim_start_matches('/').split_whitespace().next().unwrap_or_default();
        if SILENT_ELEMENTS.contains(&element.to_lowercase().as_str()) {
            *silenced = if tag.starts_with('/') { silenced.saturating_sub(1) } else { *silenced + 1 };
        }
        shown.extend((*silenced == 0).then_some([" ", text]).into_iter().flatten());
    }
    shown
}

fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    for (position, piece) in line.split('`').enumerate() {
        let words = words(piece);
        if position % 2 == 0 || words.contains(&Token::Marker) {
            tokens.extend(words);
        } else if !piece.trim().is_empty() {
            tokens.push(Token::Name(piece.to_owned()));
        }
    }
    tokens
}

fn words(text: &str) -> Vec<Token> {
    let text = text.to_lowercase().replace('’', "'").replace(" - ", "—").replace(" -- ", "—");
    let (mut tokens, marker) = (Vec::new(), MARKER.map(|word| Token::Word(word.to_owned())));
    for piece in text.split_inclusive(|character: char| !character.is_alphanumeric() && character != '\'') {
        let word = piece.trim_matches(|character: char| !character.is_alphanumeric());
        tokens.extend((!word.is_empty()).then(|| Token::Word(word.to_owned())));
        if tokens.ends_with(&marker) {
            tokens.splice(tokens.len() - marker.len().., [Token::Marker]);
        }
        tokens.extend(piece.chars().last().filter(|last| PUNCTUATION.contains(last)).map(Token::Punctuation));
    }
    tokens
}

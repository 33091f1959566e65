//! Options that make a runner take or leave tests by a part of their names.
//!
//! Each runner has a pattern language of its own. Only a pattern's words are read here, so a filter
//! seems to match more names than it does, which costs an edit and never a test.

use super::Dialect;
use super::edit::{is_in_comment_line, line_end, line_number};
use super::index::{is_in_word, words};

/// How far before an option its command may be named, in bytes. A command can span several lines.
const MAX_COMMAND_BYTES: usize = 200;
/// Words that join the parts of a pattern.
const CONNECTIVES: [&str; 3] = [" and ", " or ", " not "];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// One alternative of a pattern.
pub(super) struct Filter {
    /// As `file:line`.
    pub place: String,
    /// In lower case.
    words: Vec<String>,
}

impl Filter {
    pub fn may_match(&self, name: &str) -> bool {
        let name = words(name).collect::<Vec<_>>().join("_").to_lowercase();
        self.words.iter().all(|word| name.contains(word))
    }
}

pub(super) fn in_file(dialect: &Dialect, path: &str, text: &str) -> Vec<Filter> {
    let mut filters = Vec::new();
    for (start, option) in dialect.name_filters.iter().flat_map(|option| text.match_indices(option)) {
        let end = start + option.len();
        let is_in_name = |letter: char| is_in_word(letter) || letter == '-';
        let is_part_of_name = option.starts_with(is_in_name) && text[..start].ends_with(is_in_name)
            || option.ends_with(is_in_name) && text[end..].starts_with(is_in_name);
        if !is_part_of_name && follows_runner(dialect, path, text, end) && !is_in_comment_line(text, start) {
            let place = format!("{path}:{}", line_number(text, start));
            let found = alternatives(pattern(&text[end..line_end(text, end)]));
            filters.extend(found.into_iter().map(|words| Filter { place: place.clone(), words }));
        }
    }
    filters
}

/// Whether a runner is named shortly before `offset`, or by the file, as its own settings are.
pub(super) fn follows_runner(dialect: &Dialect, path: &str, text: &str, offset: usize) -> bool {
    let command = text[text.floor_char_boundary(offset.saturating_sub(MAX_COMMAND_BYTES))..offset].to_lowercase();
    dialect.runners.iter().any(|runner| command.contains(runner) || path.contains(runner))
}

/// The value at the start of what follows an option, in a command line, a list of arguments or a call.
fn pattern(rest: &str) -> &str {
    let rest = rest.strip_prefix(QUOTES).filter(|rest| rest.starts_with([',', ':'])).unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '\t', '=', ':', ',', '(', '\\']);
    match rest.chars().next().filter(|first| QUOTES.contains(first)) {
        Some(quote) => rest[1..].split(quote).next(),
        None => rest.split([' ', '"', '\'']).next(),
    }
    .unwrap_or_default()
}

/// The words of each part of a pattern that could tell one test from another.
fn alternatives(pattern: &str) -> Vec<Vec<String>> {
    let divide = |pattern: String, connective: &&str| pattern.replace(connective, " | ");
    let divided = CONNECTIVES.iter().fold(format!(" {}", pattern.to_lowercase().replace('(', "| ")), divide);
    let parts = divided.split(['|', ',', '#', '+', '/', '.', ':', ')', '[']);
    let is_telling = |words: &Vec<String>| !matches!(words.concat().trim_matches('_'), "" | "test" | "tests");
    parts.map(|part| words(part).map(str::to_owned).collect()).filter(is_telling).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_read_as_its_alternatives() {
        for (rest, expected) in [
            (" \"not slow and (card or cash)\" tests", "slow, card, cash"),
            ("\", \"not slow\"]", "slow"),
            (" '^(TestFee|TestTax)$' ./...", "testfee, testtax"),
            (" \\\"adds the tax\\\"\",", "adds the tax"),
            ("=FeesTest#takes* -q", "feestest, takes"),
            (" ^Test ./...", ""),
        ] {
            let found: Vec<_> = alternatives(pattern(rest)).iter().map(|words| words.join(" ")).collect();
            assert_eq!(found.join(", "), expected, "{rest}");
        }
    }
}

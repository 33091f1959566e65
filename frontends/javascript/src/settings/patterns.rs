//! Globs with micromatch's extensions, and regular expressions, over `/`-rooted repository paths.

use regex::bytes::{Regex, RegexBuilder};

/// Keeps a hostile pattern from taking much memory.
const LARGEST_AUTOMATON: usize = 1 << 20;

/// `None` for syntax that only JavaScript's engine has, such as look-ahead.
pub(super) fn expression(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).size_limit(LARGEST_AUTOMATON).build().ok()
}

/// A set of repository paths.
pub(super) struct Pattern {
    regex: Regex,
    /// For each negated group of a glob, the paths in which that group matches.
    exceptions: Vec<Regex>,
}

impl Pattern {
    pub fn of_expression(source: &str) -> Option<Pattern> {
        Some(Pattern { regex: expression(source)?, exceptions: Vec::new() })
    }

    pub fn matches(&self, path: &str) -> bool {
        let rooted = if path.is_empty() { String::new() } else { format!("/{path}") };
        self.regex.is_match(rooted.as_bytes()) && !self.exceptions.iter().any(|it| it.is_match(rooted.as_bytes()))
    }
}

/// Matches the paths that `pattern` names from `folder`.
pub(super) fn glob(folder: &str, pattern: &str) -> Option<Pattern> {
    compile(folder, pattern, "$")
}

/// Like [`glob`], and also all that lies in the folders it names.
pub(super) fn glob_and_below(folder: &str, pattern: &str) -> Option<Pattern> {
    compile(folder, pattern, "(?:$|/)")
}

/// A glob, and whether it takes the files that it matches. With a leading `!`, it leaves them.
pub(super) fn signed(folder: &str, pattern: &str) -> Option<(Pattern, bool)> {
    let negated = pattern.strip_prefix('!').filter(|rest| !rest.starts_with('('));
    Some((glob(folder, negated.unwrap_or(pattern))?, negated.is_none()))
}

fn compile(folder: &str, pattern: &str, end: &str) -> Option<Pattern> {
    let (mut folder, mut rest) = (if pattern.starts_with('/') { "" } else { folder }, pattern.trim_matches('/'));
    while let (step @ ("." | ".."), after) = rest.split_once('/').unwrap_or((rest, "")) {
        (folder, rest) = (if step == "." { folder } else { testaudit_ir::path::folder(folder) }, after);
    }
    let regex = |rest: &str| {
        let parts = [regex::escape(folder), translate(rest)].into_iter().filter(|part| !part.is_empty());
        expression(&format!("^{}{end}", parts.map(|part| format!("/{part}")).collect::<String>()))
    };
    let exceptions = rest.match_indices("!(").map(|(at, _)| regex(&format!("{}@{}", &rest[..at], &rest[at + 1..])));
    Some(Pattern { regex: regex(rest)?, exceptions: exceptions.collect::<Option<_>>()? })
}

/// A negated group matches any name here.
fn translate(glob: &str) -> String {
    let (mut pattern, mut closers, mut rest) = (String::new(), Vec::new(), glob);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '?' | '*' | '+' | '@' | '!' if rest[1..].starts_with('(') => {
                closers.push(match first {
                    '?' => ")?",
                    '*' => ")*",
                    '+' => ")+",
                    '@' => ")",
                    _ => "|[^/]*)",
                });
                pattern.push_str("(?:");
                length = 2;
            }
            '(' | '{' => {
                closers.push(")");
                pattern.push_str("(?:");
            }
            ')' | '}' => pattern.push_str(closers.pop().unwrap_or_default()),
            '|' | ',' if !closers.is_empty() => pattern.push('|'),
            '*' => {
                let forms = [("**/", "(?:.*/)?"), ("**", ".*")];
                let (written, meant) =
                    forms.into_iter().find(|(form, _)| rest.starts_with(form)).unwrap_or(("*", "[^/]*"));
                pattern.push_str(meant);
                length = written.len();
            }
            '?' => pattern.push_str("[^/]"),
            '\\' if rest[1..].starts_with(|next: char| next.is_ascii_punctuation()) => {
                pattern.push_str(&regex::escape(&rest[1..2]));
                length = 2;
            }
            '[' if rest.contains(']') => {
                length = rest.find(']').map_or(1, |end| end + 1);
                pattern.push_str(&rest[..length].replacen("[!", "[^", 1));
            }
            _ => pattern.push_str(&regex::escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extended_globs_match_as_the_runners_do() {
        let matches = |pattern, file: &str| glob("app", pattern).is_some_and(|glob| glob.matches(file));
        assert!(matches("**/*.{test,spec}.?(c|m)[jt]s?(x)", "app/a/b.spec.mts"));
        assert!(matches("**/?(*.)+(spec|test).js", "app/test.js"));
        assert!(matches("../lib/e2e", "lib/e2e") && !matches("../lib/e2e", "lib/e2e/a.js"));
        assert!(matches("!(*.e2e).test.ts", "app/a.test.ts") && !matches("!(*.e2e).test.ts", "app/a.e2e.test.ts"));
        assert!(matches("..", "") && !matches("../*", ""));
        assert!(!matches("**/?(*.)+(spec|test).js", "app/latest.js"));
        assert!(!matches("src/*.ts", "app/src/deep/a.ts"));
    }
}

//! Globs with micromatch's extensions, and regular expressions, over `/`-rooted repository paths.

use regex::bytes::{Regex, RegexBuilder};

/// Keeps a hostile pattern from taking much memory.
const LARGEST_AUTOMATON: usize = 1 << 20;

/// `None` for syntax that only JavaScript's engine has, such as look-ahead.
pub(super) fn expression(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).size_limit(LARGEST_AUTOMATON).build().ok()
}

/// Matches the files that `pattern` names from `folder`, and all that lies in the folders it names.
/// A negated group matches any name, so it errs towards matching.
pub(super) fn glob(folder: &str, pattern: &str) -> Option<Regex> {
    let (mut folder, mut rest) = (if pattern.starts_with('/') { "" } else { folder }, pattern.trim_matches('/'));
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        (folder, rest) = (if step == "." { folder } else { testaudit_core::path::folder(folder) }, after);
    }
    let start = if folder.is_empty() { String::new() } else { format!("/{}", regex::escape(folder)) };
    expression(&format!("^{start}/{}(?:$|/)", translate(rest)))
}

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
        let matches = |pattern, file: &str| glob("app", pattern).is_some_and(|glob| glob.is_match(file.as_bytes()));
        assert!(matches("**/*.{test,spec}.?(c|m)[jt]s?(x)", "/app/a/b.spec.mts"));
        assert!(matches("**/?(*.)+(spec|test).js", "/app/test.js"));
        assert!(matches("../lib/e2e", "/lib/e2e/a.js"));
        assert!(!matches("**/?(*.)+(spec|test).js", "/app/latest.js"));
        assert!(!matches("src/*.ts", "/app/src/deep/a.ts"));
    }
}

//! Regular expressions in tables, each compiled when it is first used.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// `^` and `$` match at each line, and `NAME` stands for an identifier.
pub(crate) struct Pattern {
    pub source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Pattern {
        Pattern { source, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = self.source.replace("NAME", r"[\w$\x80-\xff]+");
            let built = RegexBuilder::new(&source).unicode(false).multi_line(true).crlf(true).build();
            built.unwrap_or_else(|error| unreachable!("a test compiles every pattern of the tables: {error}"))
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }
}

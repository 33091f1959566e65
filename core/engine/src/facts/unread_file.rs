//! A file that holds tests which no frontend reads.

use testaudit_ir::link::Lookup;

/// Tells the facts of a file's unread tests from its other facts.
pub(crate) const FACTS_SUFFIX: &str = "#unread";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// No frontend knows this framework.
    Framework(&'static str),
    /// The file lies in a folder that is taken for a build's output.
    Output,
    /// The file could not be read or parsed, which a diagnostic of its own says.
    Damaged,
}

/// A file that holds unread tests.
#[derive(Clone)]
pub(crate) struct UnreadFile {
    pub file: String,
    pub cause: Cause,
    /// The part of its text that was not read.
    pub part: UnreadPart,
    /// Another file without which it would not count.
    pub rests_on: Option<String>,
}

#[derive(Clone)]
pub(crate) enum UnreadPart {
    From(usize),
    /// All but these sorted ranges.
    Outside(Vec<std::ops::Range<usize>>),
}

impl UnreadFile {
    pub fn whole(file: &str, cause: Cause) -> UnreadFile {
        UnreadFile { file: file.to_owned(), cause, part: UnreadPart::From(0), rests_on: None }
    }

    /// The name under which its facts stand among those of source files.
    pub fn facts_name(&self) -> String {
        format!("{}{FACTS_SUFFIX}", self.file)
    }

    /// The reads by which it was found.
    pub fn lookups(&self) -> impl Iterator<Item = Lookup> {
        self.rests_on.iter().chain([&self.file]).cloned().map(Lookup::Content)
    }
}

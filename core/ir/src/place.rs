//! Places in files, and what is said about them.

use serde::{Deserialize, Serialize};

use crate::tree::{Node, Span};

/// Lines start at 1, and `end_line` is inclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    pub span: Span,
}

impl Place {
    pub fn of(node: Node<'_>) -> Place {
        Place { file: node.path().to_owned(), line: node.line(), end_line: node.end_line(), span: node.span() }
    }

    pub fn contains(&self, inner: &Place) -> bool {
        self.file == inner.file && self.span.contains(inner.span)
    }
}

/// Something that could not be read, or that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    pub file: String,
    pub line: Option<u32>,
    pub code: String,
    pub message: String,
    /// Whether it leaves the run incomplete.
    pub incomplete: bool,
}

impl Diagnostic {
    /// The code of a folder that holds tests which no frontend reads.
    pub const UNREAD_TESTS: &str = "unread-tests";

    pub fn incomplete(file: &str, line: Option<u32>, code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { file: file.to_owned(), line, code: code.to_owned(), message: message.into(), incomplete: true }
    }

    /// Something to know that leaves the run complete.
    pub fn note(file: &str, line: Option<u32>, code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { incomplete: false, ..Diagnostic::incomplete(file, line, code, message) }
    }
}

//! Production code as evidence quotes it.

use serde::{Deserialize, Serialize};
use testaudit_ir::{Node, Span};

use super::{Literals, find, hide, mentions_credential};

/// Source text on one line, shortened. Rules and fingerprints read it as written; it prints with credentials hidden.
#[derive(Debug, Serialize, Deserialize)]
pub struct Quotation {
    written: String,
    /// Only where it differs.
    shown: Option<String>,
}

impl Quotation {
    /// The part of `node` that `span` covers, from the text of its file.
    pub fn new(node: Node<'_>, span: Span, file: &str) -> Quotation {
        let written = file.get(span.range()).unwrap_or_default();
        // Credentials are hidden before the text is cut, since the start of one cannot be recognised.
        let mut found = Vec::new();
        if written.contains(['"', '\'', '`']) || mentions_credential(written) {
            found = find(written);
            found.extend(Literals::of(node).places(node).filter_map(|found| found.within(span.range())));
        }
        let shown = (!found.is_empty()).then(|| short_line(&hide(written, 0..written.len(), &found)));
        Quotation { written: short_line(written), shown }
    }

    /// A condition that the source negates by a keyword before it.
    pub fn negated(condition: Node<'_>, file: &str) -> Quotation {
        let Quotation { written, shown } = Quotation::new(condition, condition.span(), file);
        Quotation { written: format!("!{written}"), shown: shown.map(|shown| format!("!{shown}")) }
    }
}

impl std::ops::Deref for Quotation {
    type Target = str;

    fn deref(&self) -> &str {
        &self.written
    }
}

impl std::fmt::Display for Quotation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.shown.as_ref().unwrap_or(&self.written))
    }
}

fn short_line(source: &str) -> String {
    const MAX_CHARACTERS: usize = 72;
    let mut characters = source.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = characters
        .by_ref()
        .take(MAX_CHARACTERS)
        .map(|character| if character == '`' { '\'' } else { character })
        .collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

//! A rule states evidence; settings may change its severity.

use serde::{Deserialize, Serialize};

pub use testaudit_analysis::facts::Audit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Severity {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub audit: Audit,
    /// `redundant`, `consolidatable`, `review`, `shallow` or `note`.
    pub verdict: &'static str,
    pub default: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// The rule's page in Markdown, for the manual, `explain` and SARIF alike.
    pub doc: &'static str,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.id == other.id
    }
}

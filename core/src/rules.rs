//! The registry of rules. A rule states evidence; settings may change its severity.

use serde::{Deserialize, Serialize};

use crate::{coverage, redundancy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Severity {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audit {
    Redundancy,
    Coverage,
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

pub fn all() -> impl Iterator<Item = &'static Rule> {
    redundancy::RULES.iter().chain(coverage::RULES).copied()
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

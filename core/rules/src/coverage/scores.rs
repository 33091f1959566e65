//! Scores, and how those of inputs and bounds add up to an axis.

use std::fmt::Display;

use testaudit_ir::Place;

use crate::rule::Rule;
use crate::verdicts::{Axis, Outcome};

/// Something that the tests lack.
pub(super) struct Gap {
    pub rule: &'static Rule,
    /// The evidence, which stands alone.
    pub message: String,
    pub to_add: String,
    /// What it is a gap in, for the fingerprint: no place, and no value that a test passes.
    pub key: String,
    /// Where it has several parts, each of them.
    pub parts: Vec<String>,
    pub place: Place,
    /// It is reported one level below the rule's default.
    pub is_weak: bool,
}

/// The score of one input, one bound, or a whole axis.
pub(super) struct Scored {
    pub result: Outcome,
    pub evidence: String,
    pub gaps: Vec<Gap>,
}

impl Scored {
    pub fn pass(evidence: String) -> Scored {
        Scored { result: Outcome::Pass, evidence, gaps: Vec::new() }
    }

    pub fn not_applicable() -> Scored {
        Scored { result: Outcome::NotApplicable, evidence: String::new(), gaps: Vec::new() }
    }

    /// A gap is only a question where something that was not read might fill it.
    pub fn short(gap: Gap, doubt: Option<String>) -> Scored {
        match doubt {
            Some(doubt) => {
                Scored { result: Outcome::Unknown, evidence: format!("{}, but {doubt}", gap.message), gaps: Vec::new() }
            }
            None => Scored { result: Outcome::Shallow, evidence: gap.message.clone(), gaps: vec![gap] },
        }
    }

    /// This score where tests that were not read may fill any gap.
    pub fn doubted(self, doubt: Option<&str>) -> Scored {
        match doubt {
            None => self,
            Some(doubt) if self.result <= Outcome::Unknown && !self.evidence.contains(doubt) => {
                let joint = if self.result == Outcome::Shallow { "but" } else { "and" };
                let evidence = format!("{}, {joint} {doubt}", self.evidence);
                Scored { result: Outcome::Unknown, evidence, gaps: Vec::new() }
            }
            Some(_) => Scored { result: self.result.max(Outcome::Unknown), gaps: Vec::new(), ..self },
        }
    }

    /// The weaker result, with the evidence for it.
    pub fn and(self, other: Scored) -> Scored {
        const LONGEST_EVIDENCE: usize = 400;
        let (mut weaker, stronger) = if other.result < self.result { (other, self) } else { (self, other) };
        if weaker.result == stronger.result && !stronger.evidence.is_empty() && !weaker.evidence.ends_with("; …") {
            weaker.evidence.push_str("; ");
            weaker.evidence.push_str(if weaker.evidence.len() < LONGEST_EVIDENCE { &stronger.evidence } else { "…" });
        }
        weaker.gaps.extend(stronger.gaps);
        weaker
    }
}

pub(super) fn axis(scores: Vec<Scored>, if_none_applies: &str, gaps: &mut Vec<Gap>) -> Axis {
    let count = |fits: fn(Outcome) -> bool| scores.iter().filter(|scored| fits(scored.result)).count() as u32;
    let (met, total) = (count(|result| result == Outcome::Pass), count(|result| result != Outcome::NotApplicable));
    let all = scores.into_iter().reduce(Scored::and).unwrap_or_else(Scored::not_applicable);
    gaps.extend(all.gaps);
    Axis {
        result: all.result,
        evidence: if all.evidence.is_empty() { if_none_applies.to_owned() } else { all.evidence },
        met,
        total,
    }
}

pub(super) fn sort_once(positions: &mut Vec<usize>) {
    positions.sort_unstable();
    positions.dedup();
}

/// The first few values, and how many more there are.
pub(super) fn listed(values: &[impl Display]) -> String {
    const SHOWN: usize = 5;
    let shown = values.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if values.len() > SHOWN { format!("{shown} and {} more", values.len() - SHOWN) } else { shown }
}

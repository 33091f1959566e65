//! Scores, and how those of inputs and bounds add up to an axis.

use std::fmt::Display;

use testaudit_ir::Place;

use super::ledger::Clause;
use crate::rule::{Rule, Severity};
use crate::verdicts::{Axis, Former, Outcome};

/// Something that the tests lack.
#[derive(Clone)]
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
    /// It is reported at this severity, if the rule's default is higher.
    pub ceiling: Severity,
    /// What it is a gap in, where other entry points may test that too.
    pub clause: Option<Clause>,
    /// For a bound, the number that the code compares with.
    pub threshold: Option<f64>,
    /// For a bound, one value on either side of it is not enough.
    pub wants_more: bool,
    /// For a lack of invalid values, the rejection that they would trigger.
    pub rejection: Option<Clause>,
    /// That rejection is a decision of its own, and is reported as that or not at all.
    pub is_judged_as_a_decision: bool,
    pub former: Vec<Former>,
}

impl Gap {
    /// A gap without its words.
    pub fn new(rule: &'static Rule, place: &Place) -> Gap {
        let (message, to_add, key, parts, former) = Default::default();
        let (clause, threshold, wants_more, rejection, is_judged_as_a_decision) = Default::default();
        let (place, ceiling) = (place.clone(), Severity::Error);
        Gap {
            rule,
            message,
            to_add,
            key,
            parts,
            place,
            ceiling,
            clause,
            threshold,
            wants_more,
            rejection,
            is_judged_as_a_decision,
            former,
        }
    }
}

/// An error must be worth a test.
pub(super) fn ceiling(is_weak: bool) -> Severity {
    if is_weak { Severity::Warning } else { Severity::Error }
}

/// The score of one input, one bound, or a whole axis.
pub(super) struct Scored {
    pub result: Outcome,
    pub evidence: String,
    pub gaps: Vec<Gap>,
    /// The cases to add, besides those of its gaps.
    pub to_add: Vec<String>,
}

impl Scored {
    pub fn pass(evidence: String) -> Scored {
        Scored { result: Outcome::Pass, evidence, gaps: Vec::new(), to_add: Vec::new() }
    }

    pub fn not_applicable() -> Scored {
        Scored { result: Outcome::NotApplicable, evidence: String::new(), gaps: Vec::new(), to_add: Vec::new() }
    }

    pub fn unknown(evidence: String) -> Scored {
        Scored { result: Outcome::Unknown, ..Scored::pass(evidence) }
    }

    /// It falls short at a decision, which has a finding of its own.
    pub fn shallow(evidence: String, case: String) -> Scored {
        Scored { result: Outcome::Shallow, to_add: vec![case], ..Scored::pass(evidence) }
    }

    /// A gap is only a question where something that was not read might fill it.
    pub fn short(gap: Gap, doubt: Option<String>) -> Scored {
        match doubt {
            Some(doubt) => Scored {
                result: Outcome::Unknown,
                evidence: format!("{}, but {doubt}", gap.message),
                gaps: Vec::new(),
                to_add: Vec::new(),
            },
            None => {
                Scored { result: Outcome::Shallow, evidence: gap.message.clone(), gaps: vec![gap], to_add: Vec::new() }
            }
        }
    }

    /// This score where tests that were not read may fill any gap.
    pub fn doubted(self, doubt: Option<&str>) -> Scored {
        match doubt {
            None => self,
            Some(doubt) if self.result <= Outcome::Unknown && !self.evidence.contains(doubt) => {
                let joint = if self.result == Outcome::Shallow { "but" } else { "and" };
                let evidence = format!("{}, {joint} {doubt}", self.evidence);
                Scored { result: Outcome::Unknown, evidence, gaps: Vec::new(), to_add: Vec::new() }
            }
            Some(_) => {
                Scored { result: self.result.max(Outcome::Unknown), gaps: Vec::new(), to_add: Vec::new(), ..self }
            }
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
        weaker.to_add.extend(stronger.to_add);
        weaker
    }
}

/// What an entry point's tests lack, over all its axes.
#[derive(Default)]
pub(super) struct Lacks {
    pub gaps: Vec<Gap>,
    pub to_add: Vec<String>,
}

pub(super) fn axis(scores: Vec<Scored>, if_none_applies: &str, lacks: &mut Lacks) -> Axis {
    let count = |fits: fn(Outcome) -> bool| scores.iter().filter(|scored| fits(scored.result)).count() as u32;
    let (met, total) = (count(|result| result == Outcome::Pass), count(|result| result != Outcome::NotApplicable));
    let all = scores.into_iter().reduce(Scored::and).unwrap_or_else(Scored::not_applicable);
    lacks.to_add.extend(all.gaps.iter().map(|gap| gap.to_add.clone()).chain(all.to_add));
    lacks.gaps.extend(all.gaps);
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

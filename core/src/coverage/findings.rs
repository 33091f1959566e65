//! From a gap to a finding.

use super::contracts::Summary;
use super::entry_points::Gap;
use super::rules;
use crate::hash::Hasher;
use crate::rules::Severity;
use crate::verdicts::{Detail, EntryPoint, Finding, Standing};

pub(super) fn of_gap(gap: Gap, entry: &EntryPoint, position: usize) -> Finding {
    let fingerprint = Hasher::default().text(gap.rule.id).text(&entry.name).text(&gap.key).finish();
    let part = |part: &String| Hasher::default().digest(fingerprint).text(part).finish();
    let is_about_the_code = gap.rule == &rules::UNDECLARED_CONTRACT;
    Finding {
        rule: gap.rule,
        severity: match (gap.is_weak, gap.rule.default) {
            (false, default) => default,
            (true, Severity::Error) => Severity::Warning,
            (true, _) => Severity::Info,
        },
        place: gap.place,
        message: format!("`{}`: {}", entry.name, gap.message),
        remedy: if is_about_the_code { gap.to_add } else { format!("Add a case: {}.", gap.to_add) },
        tests: Vec::new(),
        entry_point: Some(position),
        fingerprint,
        parts: if gap.parts.is_empty() { vec![fingerprint] } else { gap.parts.iter().map(part).collect() },
        detail: Detail::None,
        basis: entry.basis.clone(),
        standing: Standing::Open,
    }
}

pub(super) fn undeclared_contract(summary: &Summary) -> Gap {
    Gap {
        rule: &rules::UNDECLARED_CONTRACT,
        message: "it declares no guard, range or enumeration, so its inputs are judged by clusters alone".to_owned(),
        to_add: "If some inputs are invalid, say so with a guard, a type or a doc tag.".to_owned(),
        key: String::new(),
        parts: Vec::new(),
        place: summary.place.clone(),
        is_weak: false,
    }
}

//! From a gap to a finding.

use testaudit_analysis::contracts::FunctionFacts;
use testaudit_ir::hash::Hasher;

use super::rules;
use super::scores::Gap;
use crate::rule::Severity;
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

/// One finding for all the inputs that fall short at one place, as with a guard on two of them.
pub(super) fn merged(gaps: Vec<Gap>) -> Vec<Gap> {
    const MOST_SPELLED_OUT: usize = 4;
    let mut merged: Vec<Gap> = Vec::new();
    for mut gap in gaps {
        if gap.parts.is_empty() {
            gap.parts.push(gap.key.clone());
        }
        let Some(known) = merged.iter_mut().find(|known| known.rule == gap.rule && known.place == gap.place) else {
            merged.push(gap);
            continue;
        };
        for (text, more) in [(&mut known.message, gap.message), (&mut known.to_add, gap.to_add)] {
            if !text.ends_with("; …") {
                text.extend(["; ", if known.parts.len() < MOST_SPELLED_OUT { &more } else { "…" }]);
            }
        }
        known.parts.extend(gap.parts);
        known.is_weak &= gap.is_weak;
    }
    merged
}

pub(super) fn undeclared_contract(summary: &FunctionFacts) -> Gap {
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

//! Credentials among the values that tests pass.

use super::{Literals, is_credential, is_numeric_credential, mask, masked_length};
use crate::evaluate::Observed;

/// Makes each value that the test file calls a credential a constant whose name is its mask. It then
/// prints as the mask, and still measures and compares as its value.
pub fn label(value: &mut Observed, named: &Literals<'_>) {
    match value {
        Observed::Record { fields, .. } => fields.iter_mut().for_each(|(_, field)| label(field, named)),
        Observed::Text { start, length } => {
            let is_cut = *length > start.chars().count();
            if named.has_value(start) || is_cut && named.values().any(|whole| whole.starts_with(start.as_str())) {
                *value = Observed::Member { name: mask(*length), value: Some(Box::new(value.clone())) };
            }
        }
        Observed::Integer(number @ 1000..) if named.has_value(&number.to_string()) => {
            *value = Observed::Member { name: mask(number.to_string().len()), value: Some(Box::new(value.clone())) };
        }
        _ => {}
    }
}

/// The value without what [`label`] put around it.
pub fn unlabelled(value: &Observed) -> &Observed {
    match value {
        Observed::Member { name, value: Some(inner) } if masked_length(name).is_some() => inner,
        _ => value,
    }
}

/// What to show in place of a value that is passed under this name, if it is a credential.
pub fn mask_of(name: &str, value: &Observed) -> Option<String> {
    match value {
        Observed::Member { name, .. } => masked_length(name).map(mask),
        Observed::Text { start, length } => is_credential(name, start).then(|| mask(*length)),
        Observed::Integer(number) if *number >= 1000 => {
            let digits = number.to_string();
            is_numeric_credential(name, &digits).then(|| mask(digits.len()))
        }
        _ => None,
    }
}

/// Puts a mask for each value that a sentence lists. A number may also be a part of another, or a line.
pub fn replace(sentence: &mut String, written: &str, mask: &str) {
    let is_whole = |&start: &usize| {
        let (before, after) = (&sentence[..start], &sentence[start + written.len()..]);
        let goes_on = after.starts_with(|next: char| next.is_ascii_digit());
        written.starts_with('"') || before.ends_with(' ') && !before.ends_with("line ") && !goes_on
    };
    let starts: Vec<_> = sentence.match_indices(written).map(|(start, _)| start).filter(is_whole).collect();
    starts.into_iter().rev().for_each(|start| sentence.replace_range(start..start + written.len(), mask));
}

/// A text as evidence prints it, and as [`testaudit_rules::verdicts::PassedValue`] keeps it.
pub fn printed(text: &str) -> String {
    Observed::text(text).to_string()
}

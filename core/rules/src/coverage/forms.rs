//! Whether a call passes a value that a library refuses for its type, or for being null or missing.

use testaudit_analysis::contracts::FunctionFacts;
use testaudit_analysis::evaluate::{Form, Observed, Term};

use super::uses::Use;

pub(super) fn lacks_its_form(summary: &FunctionFacts, input: &Term, call: &Use<'_>) -> bool {
    let mut forms = summary.forms.iter().filter(|(term, _)| term == input && !call.skips_validation);
    forms.any(|(_, form)| {
        let value = summary.value_of(input, &call.arguments);
        // A field may be missing where it has a default, or where the object that would hold it is absent too.
        let may_be_missing = || {
            summary.default_of(input).is_some()
                || input.owner().is_some_and(|owner| summary.value_of(&owner, &call.arguments).is_null())
        };
        match form {
            Form::Member => is_unlisted(summary, input, value),
            _ => form.refuses(value) && !(*value == Observed::Missing && may_be_missing()),
        }
    })
}

fn is_unlisted(summary: &FunctionFacts, input: &Term, value: &Observed) -> bool {
    let mut lists = summary.enumerations.iter().filter(|(term, ..)| term == input && !value.is_null());
    lists.any(|(term, members, _)| members.iter().all(|member| term.is_member(member, value) == Some(false)))
}

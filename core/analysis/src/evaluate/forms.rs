//! The form that a library demands of a value: its type, and whether it may be null or missing.
//!
//! A form is not a decision, so no finding asks for a test of it. But a value that lacks the form is an invalid one.

use serde::{Deserialize, Serialize};

use super::comparisons::predicate_of;
use super::contract::add_once;
use super::{Data, Machine, Observed, Term, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// Not null, though it may be missing.
    NotNull,
    /// Not missing, though it may be null.
    Present,
    /// Not the empty text.
    NotEmpty,
    /// Not a fraction.
    Whole,
    /// Neither a float nor text with a point, even if its value is whole.
    Integer,
    /// Not text that spells no number, unless that is blank.
    NumericOrBlank,
    /// Not a symbol, which otherwise counts as the text that it spells.
    NotSymbol,
    /// One of the members that its type lists, which only the contract knows.
    Member,
    /// Of any type but this one.
    Not(JsonType),
    /// Null and missing values pass, as they do for a constraint.
    Of(JsonType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JsonType {
    Number,
    /// A number, or text that spells one, as where a library converts its input.
    Numeric,
    Text,
    Boolean,
    List,
    Object,
}

impl Form {
    /// Whether the value surely lacks this form.
    pub fn refuses(self, value: &Observed) -> bool {
        match self {
            Form::NotNull => *value == Observed::Null,
            Form::Present => *value == Observed::Missing,
            Form::NotEmpty => value.whole_text() == Some(""),
            Form::Whole => value.number().is_some_and(|number| number.fract() != 0.0),
            Form::Integer => {
                matches!(value, Observed::Float(_)) || value.whole_text().is_some_and(|text| text.contains('.'))
            }
            Form::NumericOrBlank => {
                value.whole_text().is_some_and(|text| !text.trim().is_empty()) && value.number().is_none()
            }
            Form::Member => false,
            Form::NotSymbol => matches!(value, Observed::Symbol(_)),
            Form::Not(refused) => JsonType::of(value) == Some(refused),
            Form::Of(JsonType::Numeric) => match value {
                Observed::Text { .. } => value.whole_text().is_some() && value.number().is_none(),
                _ => matches!(JsonType::of(value), Some(JsonType::List | JsonType::Object)),
            },
            Form::Of(wanted) => JsonType::of(value).is_some_and(|found| found != wanted),
        }
    }
}

impl JsonType {
    fn of(value: &Observed) -> Option<JsonType> {
        match value {
            Observed::Integer(_) | Observed::Float(_) => Some(JsonType::Number),
            Observed::Text { .. } => Some(JsonType::Text),
            Observed::Boolean(_) => Some(JsonType::Boolean),
            Observed::List { .. } => Some(JsonType::List),
            Observed::Record { class: None, .. } => Some(JsonType::Object),
            _ => None,
        }
    }
}

impl<'w> Machine<'_, 'w> {
    /// Declares that a library refuses the values of `input` that lack this form.
    pub fn declare_form(&mut self, input: &Value<'w>, form: Form) {
        if let Data::Input(term) = &input.data
            && **term == term.whole()
        {
            self.add_form(term.whole(), form);
        }
    }

    pub(super) fn add_form(&mut self, term: Term, form: Form) {
        // Under a condition on the input, null, missing and empty values may never get to the library.
        let is_screened = matches!(form, Form::NotNull | Form::Present | Form::NotEmpty) && self.path_depends_on(&term);
        if !is_screened {
            add_once(&mut self.contract.declarations.forms, (term, form));
        }
    }

    fn path_depends_on(&self, input: &Term) -> bool {
        let mut terms = Vec::new();
        self.path.iter().for_each(|assumption| predicate_of(&assumption.condition).gather_terms(&mut terms));
        terms.contains(input)
    }
}

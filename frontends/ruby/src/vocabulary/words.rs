//! How Ruby, YARD and RSpec spell what the evaluator looks for.

use testaudit_analysis::language::Words;
use testaudit_syntax::{http, outcomes};

pub(super) const WORDS: Words = Words {
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    path_formats: &[".json"],
    error_endings: &["Error", "Exception"],
    failure_texts: &["NaN"],
    type_members: &["class"],
    constructing_method: Some("new"),
    implicit_subject: Some("subject"),
    error_tags: &["@raise"],
    parameter_tags: &["@param"],
    ..Words::NONE
};

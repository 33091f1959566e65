//! JSON as settings files write it, with comments and trailing commas.

use jsonc_parser::ParseOptions;
use serde_json::Value;

/// What TypeScript accepts in its settings.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: true,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: true,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: true,
};

/// Null for an empty text. An error is the cause in words.
pub fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &DIALECT).map_err(|error| error.to_string())
}

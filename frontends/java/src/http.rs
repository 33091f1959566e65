//! HTTP status codes by the names that Spring and the servlet API give them.

pub(crate) use testaudit_syntax::http::FIRST_ERROR;
use testaudit_syntax::{http, tables};

/// A class of codes stands for its first.
const CLASSES: &[(&str, u16)] =
    &[("2xxSuccessful", 200), ("3xxRedirection", 300), ("4xxClientError", 400), ("5xxServerError", 500)];

/// Of a constant such as `NOT_FOUND`, or a matcher such as `isNotFound`.
pub(crate) fn status(name: &str) -> Option<u16> {
    let name = name.strip_prefix("is").unwrap_or(name);
    http::status(name).or_else(|| tables::find(CLASSES, name))
}

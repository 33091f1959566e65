//! The names of HTTP methods and statuses in Rack and Rails.

use testaudit_syntax::{http, tables};

pub(crate) const VERBS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// The names that Rack and Rails give to failures, beside the standard ones.
const FAILURES: &[(&str, u16)] =
    &[("missing", 404), ("unprocessable", 422), ("client_error", 400), ("error", 500), ("server_error", 500)];

/// The code of a status of failure, by its name.
pub(crate) fn status_code(name: &str) -> Option<u16> {
    tables::find(FAILURES, name).or_else(|| http::status(name).filter(|&code| code >= http::FIRST_ERROR))
}

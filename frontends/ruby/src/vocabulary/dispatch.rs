//! How Ruby runs methods that the source does not call by name.

use testaudit_analysis::language::Dispatch;

/// The folders of code that templates call, that Rails runs as it starts, or that a gem finds by a class's name.
const CONVENTIONAL_FOLDERS: &[&str] =
    &["app/components/", "app/helpers/", "app/policies/", "config/environments/", "config/initializers/"];

pub(super) fn is_run_by_convention(path: &str) -> bool {
    let lies_in = |folder: &&str| path.starts_with(folder) || path.contains(&format!("/{folder}"));
    // `validates :address, email: true` runs `EmailValidator`.
    CONVENTIONAL_FOLDERS.iter().any(lies_in) || path.ends_with("_validator.rb")
}

pub(super) const DISPATCH: Dispatch = Dispatch {
    has_internal_overrides: true,
    implicit_methods: &[
        "<=>",
        "==",
        "===",
        "=~",
        "as_json",
        "call",
        "coerce",
        "each",
        "eql?",
        "hash",
        "initialize_*",
        "inspect",
        "message",
        "perform",
        "respond_to_missing?",
        "to_*",
    ],
    syntax_methods: &[
        "<=>", "==", "===", "=~", "coerce", "each", "eql?", "hash", "to_a", "to_ary", "to_hash", "to_s", "to_str",
    ],
    fallback_methods: &["method_missing"],
    passive_bases: &[
        "ActiveJob.Base",
        "ActiveModel.*",
        "ActiveRecord.Base",
        "ActiveSupport.Concern",
        "Comparable",
        "Data",
        "Enumerable",
        "Forwardable",
        "Singleton",
        "Struct",
        "Thor",
        "*Error",
        "Exception",
    ],
    member_methods: &["const_get", "instance_method", "method", "public_method"],
    sending_methods: &["__send__", "public_send", "send", "try"],
    invoking_methods: &["call", "yield"],
    forwarding_methods: &["clone", "dup", "freeze", "itself", "tap", "to_proc"],
    ..Dispatch::NONE
};

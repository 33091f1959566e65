//! The options of `rspec` that pick examples.

use regex_lite::Regex;
use testaudit_syntax::scripts::{Flag, NameTest, PathSyntax, Runner, TestName, by_path_ending};

pub(crate) const RSPEC: Runner = Runner {
    programs: &["rspec", "parallel_rspec", "turbo_tests"],
    operands: Some(PathSyntax::Glob),
    flags: &[
        ("-e --example", Flag::Names(by_text)),
        ("-E --example-matches", Flag::Names(by_pattern)),
        ("-P --pattern", Flag::Names(by_path_ending)),
        ("--exclude-pattern", Flag::ExcludedNames(by_path_ending)),
        ("--default-path", Flag::Names(by_path_ending)),
        ("-O --options", Flag::Settings),
        ("-f --format -I -o --out --order -p --profile -r --require --seed -t --tag", Flag::Value),
        ("-b --backtrace --color --colour --fail-fast --force-color --no-color -w --warnings", Flag::Switch),
    ],
    options_variable: Some("SPEC_OPTS"),
};

/// Whether the pattern may be found in the description of the example or of one of its groups.
pub(crate) fn may_match(pattern: &Regex, name: &TestName<'_>) -> bool {
    let full = name.titles.join(" ");
    // RSpec joins the name of a method to that of its class without a space.
    let joined = full.replace(" #", "#").replace(" .", ".").replace(" ::", "::");
    full.contains("#{") || name.titles.iter().copied().chain([&*full, &*joined]).any(|text| pattern.is_match(text))
}

fn by_pattern(pattern: &str) -> Option<NameTest> {
    let pattern = Regex::new(pattern).ok()?;
    Some(Box::new(move |name| may_match(&pattern, name)))
}

fn by_text(text: &str) -> Option<NameTest> {
    by_pattern(&regex_lite::escape(text))
}

//! The options of the runners that pick tests.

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

pub(crate) const MINITEST: Runner = Runner {
    programs: &["rails test", "rake test", "minitest", "ruby"],
    operands: Some(PathSyntax::Glob),
    flags: &[
        ("-n --name -i --include", Flag::Names(by_method_name)),
        ("-e --exclude", Flag::ExcludedNames(by_method_name)),
        ("-I -r -s --seed", Flag::Value),
        ("-b --backtrace -d --defer-output -f --fail-fast -p --pride -v --verbose -w", Flag::Switch),
    ],
    options_variable: Some("TESTOPTS"),
};

/// Minitest holds a name, or a pattern between slashes, against `method` and `Class#method`.
fn by_method_name(filter: &str) -> Option<NameTest> {
    let between_slashes = filter.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    let pattern = Regex::new(&between_slashes.map_or_else(|| regex_lite::escape(filter), str::to_owned)).ok()?;
    Some(Box::new(move |name| {
        let Some((title, groups)) = name.titles.split_last() else { return false };
        let methods = [(*title).to_owned(), format!("test_{title}"), format!("test_{}", title.replace(' ', "_"))];
        let matches =
            |method: &String| pattern.is_match(method) || pattern.is_match(&format!("{}#{method}", groups.join("::")));
        title.contains("#{") || methods.iter().any(matches)
    }))
}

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

//! The patterns by which Maven and Gradle pick tests.
//!
//! Here the titles of a [`TestName`] are the names of its classes, outermost first, and then that of its method.

use regex_lite::Regex;
use testaudit_ir::path;
use testaudit_syntax::scripts::{Flag, NameTest, Runner, TestName};

use crate::source_sets::package_folder;

pub(crate) const BUILD_TOOLS: Runner = Runner {
    programs: &["mvn", "mvnw", "mvnd", "gradle", "gradlew"],
    operands: None,
    flags: &[
        ("-Dtest", Flag::Names(by_surefire_pattern)),
        ("-Dit.test", Flag::Names(by_surefire_pattern)),
        ("-Dsurefire.includes -Dfailsafe.includes", Flag::Names(by_surefire_pattern)),
        ("-Dsurefire.excludes -Dfailsafe.excludes", Flag::ExcludedNames(by_surefire_pattern)),
        ("--tests", Flag::Names(by_gradle_filter)),
    ],
    options_variable: Some("MAVEN_ARGS"),
};

/// Each class around the test as `shop/Outer$Inner`, outermost first, and the name of its method.
fn classes_and_method<'a>(name: &TestName<'a>) -> (Vec<String>, &'a str) {
    let (method, classes) = name.titles.split_last().unwrap_or((&"", &[]));
    let package = package_folder(name.file).unwrap_or(path::folder(name.file));
    ((1..=classes.len()).map(|depth| path::child(package, &classes[..depth].join("$"))).collect(), method)
}

/// A list such as `**/Cart*.java, !SlowTest, OrderTest#pays+refunds, %regex[.*IT.class]`.
pub(crate) fn by_surefire_pattern(list: &str) -> Option<NameTest> {
    let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty() && !entry.contains("${"));
    let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry.strip_prefix('!') {
            Some(rest) => unwanted.push(surefire_entry(rest)?),
            None => wanted.push(surefire_entry(entry)?),
        }
    }
    Some(Box::new(move |name| {
        let (classes, method) = classes_and_method(name);
        let matches =
            |(class, methods): &(Regex, Regex)| classes.iter().any(|it| class.is_match(it)) && methods.is_match(method);
        (wanted.is_empty() || wanted.iter().any(matches)) && !unwanted.iter().any(matches)
    }))
}

/// The patterns for the class and for the method.
fn surefire_entry(entry: &str) -> Option<(Regex, Regex)> {
    let regex = entry.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']'));
    let written = regex.unwrap_or(entry);
    let (class, methods) = written.split_once('#').unwrap_or((written, ""));
    let (class, methods) = if regex.is_some() {
        (format!("^(?:{})$", class.trim_end_matches(".class").trim_end_matches('\\')), methods.to_owned())
    } else {
        let names =
            methods.split('+').map(|method| wildcards(method.split(['(', '[']).next().unwrap_or_default(), ".*"));
        let class = without_extension(class);
        let class = class.strip_suffix(".*").filter(|_| class.contains('/')).unwrap_or(class);
        (
            ant_pattern(&if class.is_empty() { "*".to_owned() } else { class.replace('.', "/") }),
            names.collect::<Vec<_>>().join("|"),
        )
    };
    let methods = if methods.is_empty() { String::new() } else { format!("^(?:{methods})$") };
    Regex::new(&class).ok().zip(Regex::new(&methods).ok())
}

/// Gradle's `include` and `exclude`, such as `**/Legacy*` and `shop/slow/**`.
pub(crate) fn by_class_file(pattern: &str) -> Option<NameTest> {
    let class = without_extension(pattern).trim_end_matches(".*");
    let pattern = Regex::new(&ant_pattern(class)).ok()?;
    Some(Box::new(move |name| classes_and_method(name).0.iter().any(|class| pattern.is_match(class))))
}

/// Gradle's `--tests` and `includeTestsMatching`: a package, class or method, in full or from its class on.
pub(crate) fn by_gradle_filter(pattern: &str) -> Option<NameTest> {
    let test = pattern.split(['(', '[']).next().unwrap_or_default();
    by_qualified_name(&format!(r"(.*\.)?{}([.$].*)?", wildcards(test, ".*")))
}

/// A regular expression for the whole of `shop.Outer$Inner`, or of that with `.method` after it.
pub(crate) fn by_qualified_name(pattern: &str) -> Option<NameTest> {
    let pattern = Regex::new(&format!("^(?:{pattern})$")).ok()?;
    Some(Box::new(move |name| {
        let (classes, method) = classes_and_method(name);
        let mut classes = classes.iter().map(|class| class.replace('/', "."));
        classes.any(|class| pattern.is_match(&class) || pattern.is_match(&format!("{class}.{method}")))
    }))
}

fn without_extension(pattern: &str) -> &str {
    pattern.trim_end_matches(".java").trim_end_matches(".class")
}

/// A pattern that names a folder takes all below it.
fn ant_pattern(pattern: &str) -> String {
    let pattern = pattern.trim_end_matches("/**").trim_matches('/');
    let parts: Vec<_> = pattern.split("**/").map(|part| wildcards(part, "[^/]*")).collect();
    format!("(^|/){}(/|$)", parts.join("(.*/)?"))
}

fn wildcards(pattern: &str, any: &str) -> String {
    regex_lite::escape(pattern).replace(r"\*", any).replace(r"\?", ".")
}

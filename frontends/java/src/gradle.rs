//! The filters that Gradle scripts put on their test tasks. A script is a program and is not run, so a filter
//! only tells tests apart, and never takes one out of the suite.

use std::sync::{Arc, LazyLock};

use regex_lite::Regex;
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::{Filter, NameTest, ReadNames, by_path_ending};

use crate::filters::{by_class_file, by_gradle_filter};

pub(crate) const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

/// The folders that hold scripts which any project of a build may apply.
const SHARED_FOLDERS: &[&str] = &["buildSrc", "build-logic", "gradle"];

/// Words around a filter which show that it is for something other than tests.
const OTHER_TASKS: &[&str] = &[
    "dependenc",
    "configurations",
    "implementation",
    "runtime",
    "copy",
    "jar",
    "jacoco",
    "report",
    "resources",
    "checkstyle",
    "spotless",
];

const CALLS: &[(&str, ReadNames)] = &[
    ("includeTestsMatching", by_gradle_filter),
    ("excludeTestsMatching", by_gradle_filter),
    ("setIncludePatterns", by_gradle_filter),
    ("setExcludePatterns", by_gradle_filter),
    ("includePatterns", by_gradle_filter),
    ("excludePatterns", by_gradle_filter),
    ("includeTest", by_gradle_filter),
    ("excludeTest", by_gradle_filter),
    ("include", by_class_file),
    ("exclude", by_class_file),
    ("includes", by_class_file),
    ("excludes", by_class_file),
    ("setIncludes", by_class_file),
    ("setExcludes", by_class_file),
    ("srcDir", by_path_ending),
    ("srcDirs", by_path_ending),
    ("setSrcDirs", by_path_ending),
];

const DEEPEST_BLOCK: usize = 16;

/// A comment, a string, a name, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"//.*|(?s:/\*.*?\*/|""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\n|\S"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Default)]
pub(crate) struct Filters {
    pub readable: Vec<Filter>,
    /// Whether a filter on class files is computed.
    pub picks_any_class: bool,
}

/// The filters in the scripts that may apply to the project in `folder`.
pub(crate) fn filters(link: &Link<'_>, folder: &str) -> Filters {
    let own = path::child(folder, GRADLE_SCRIPTS[0]);
    let around = path::ancestors(&own).flat_map(|above| GRADLE_SCRIPTS.map(|name| path::child(above, name)));
    let mut files: Vec<String> = around.chain(shared_scripts(link, folder).into_iter().map(str::to_owned)).collect();
    let mut filters = Filters::default();
    let mut position = 0;
    while let Some(file) = files.get(position).cloned() {
        position += 1;
        let Some(text) = link.text(&file) else { continue };
        if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
            link.report_damaged_settings(&file, "it holds the markers of a merge conflict");
        }
        let statements = statements(&text);
        for statement in &statements {
            add_filter(&file, statement, &statements, &mut filters);
        }
        for applied in statements.iter().filter(|it| it.tokens.first() == Some(&"apply")).flat_map(Statement::strings) {
            let name = path::file_name(applied);
            let named = link.files_named(name).into_iter().filter(|_| name.contains(".gradle"));
            files.extend(named.map(str::to_owned).filter(|file| !files.contains(file)).collect::<Vec<_>>());
        }
    }
    filters
}

/// The convention plugins and other scripts that the project in `folder` may apply without naming their path.
pub(crate) fn shared_scripts<'w>(link: &Link<'w>, folder: &str) -> Vec<&'w str> {
    let own = path::child(folder, GRADLE_SCRIPTS[0]);
    let folders = path::ancestors(&own).flat_map(|above| SHARED_FOLDERS.iter().map(|name| path::child(above, name)));
    folders
        .flat_map(|folder| ["gradle", "kts"].map(|extension| link.files_below(&folder, extension)))
        .flatten()
        .collect()
}

struct Statement<'t> {
    tokens: Vec<&'t str>,
    /// What stands before each block around it, outermost first.
    headers: Vec<String>,
    /// Where the innermost block starts, which tells it from others with the same headers.
    block: usize,
}

impl<'t> Statement<'t> {
    fn strings(&self) -> impl Iterator<Item = &'t str> {
        strings(&self.tokens)
    }
}

fn strings<'t>(tokens: &[&'t str]) -> impl Iterator<Item = &'t str> {
    tokens
        .iter()
        .filter(|token| token.len() > 1 && token.starts_with(['"', '\'']))
        .map(|it| it.trim_matches(['"', '\'']))
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut tokens) = (Vec::new(), Vec::new());
    // For each open block: its header, where it starts, and the brackets that were open around it.
    let (mut blocks, mut brackets) = (Vec::<(String, usize, usize)>::new(), 0_usize);
    for token in
        TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with("//") && !token.as_str().starts_with("/*"))
    {
        let word = token.as_str();
        match word {
            "\n" if brackets > 0 || tokens.last() == Some(&",") => continue,
            "\n" | ";" | "{" | "}" => {}
            _ => {
                brackets = (brackets + usize::from(matches!(word, "(" | "[")))
                    .saturating_sub(usize::from(matches!(word, ")" | "]")));
                tokens.push(word);
                continue;
            }
        }
        let header = tokens.concat();
        tokens.extend((word == "{").then_some(word));
        if !tokens.is_empty() {
            let headers = blocks.iter().take(DEEPEST_BLOCK).map(|(header, ..)| header.clone()).collect();
            statements.push(Statement {
                tokens: std::mem::take(&mut tokens),
                headers,
                block: blocks.last().map_or(0, |it| it.1),
            });
        }
        match word {
            "{" => blocks.push((header, token.start(), std::mem::take(&mut brackets))),
            "}" => brackets = blocks.pop().map_or(0, |(.., outer)| outer),
            _ => {}
        }
    }
    statements
}

fn add_filter(file: &str, statement: &Statement<'_>, all: &[Statement<'_>], filters: &mut Filters) -> Option<()> {
    let known = |(at, token): (usize, &&str)| Some((at, CALLS.iter().find(|(name, _)| name == token)?));
    let (at, &(call, read)) = statement.tokens.iter().enumerate().find_map(known)?;
    let owner = format!("{}.{}", statement.headers.join("."), statement.tokens[..at].concat()).to_lowercase();
    let is_folder = call.contains("Dir");
    // The folders of the usual set of tests all run alike.
    let is_for_tests = if is_folder { !owner.split('.').any(|word| word == "test") } else { owner.contains("test") };
    if !is_for_tests || OTHER_TASKS.iter().any(|word| owner.contains(word)) {
        return None;
    }
    let description = format!("`{call}` in {} (at byte {} of {file})", statement.headers.join("."), statement.block);
    let patterns: Vec<Option<NameTest>> = match patterns_in(&statement.tokens[at + 1..], all) {
        Some(texts) if matches!(call, "includeTest" | "excludeTest") => vec![read(&texts.join("."))],
        Some(texts) => texts.iter().map(|text| read(text)).collect(),
        None if is_folder => return None,
        None if call.contains("Test") || call.contains("Patterns") => vec![None],
        None => {
            filters.picks_any_class = true;
            return None;
        }
    };
    match filters.readable.iter_mut().find(|filter| filter.description == description) {
        Some(filter) => filter.patterns.extend(patterns),
        None => filters.readable.push(Filter { description, patterns }),
    }
    Some(())
}

/// The strings in the arguments, or in the variable that they name. `None` if they are computed.
fn patterns_in(arguments: &[&str], all: &[Statement<'_>]) -> Option<Vec<String>> {
    let is_typed = |token: &&str| token.to_lowercase().contains("propert") || *token == "getenv";
    let defines = |other: &&Statement<'_>| {
        let name =
            other.tokens.iter().position(|token| *token == "=").and_then(|at| other.tokens.get(at.checked_sub(1)?));
        name.is_some_and(|name| arguments.contains(name))
    };
    let defined = all.iter().filter(defines).flat_map(|other| other.tokens.iter().copied());
    let tokens: Vec<&str> = if strings(arguments).next().is_some() {
        arguments.to_vec()
    } else {
        arguments.iter().copied().chain(defined).collect()
    };
    // What a person may type as a filter is no part of the repository.
    if tokens.iter().any(is_typed) {
        return Some(Vec::new());
    }
    let unescaped = |text: &str| text.replace("\\$", "$");
    let texts: Vec<_> = strings(&tokens).filter(|text| !text.contains("${")).map(unescaped).collect();
    Some(texts).filter(|texts| !texts.is_empty() && !arguments.contains(&"{"))
}

pub(crate) fn gradle_script(link: &Link<'_>, folder: &str) -> Option<Arc<str>> {
    GRADLE_SCRIPTS.iter().find_map(|name| link.text(&path::child(folder, name)))
}

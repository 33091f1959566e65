//! The files that `rspec` collects, and the support files that it loads with them.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;
use testaudit_core::ir::{Kind, Node, Role};
use testaudit_core::link::Link;
use testaudit_core::path;

use super::configuration::configure_blocks;
use crate::lies_with_tests;
use crate::resolve::{on_load_path, required_by};

/// The settings of the folder that `rspec` is run in.
#[derive(Default)]
struct Options {
    root: String,
    default_path: Option<String>,
    pattern: Option<GlobSet>,
    excluded: Option<GlobSet>,
    /// The files that `--require` loads.
    required: Vec<String>,
}

pub(crate) fn is_collected(link: &Link<'_>, file: &str) -> bool {
    let options = options(link, file);
    let inside = path::below(&options.root, file).unwrap_or(file);
    // Engines and gems inside a project have a `spec` folder of their own.
    let in_folder = match &options.default_path {
        Some(folder) => path::below(folder, inside).is_some(),
        None => path::folder(inside).split('/').any(|folder| folder == "spec"),
    };
    let is_included =
        options.pattern.as_ref().map_or(in_folder && file.ends_with("_spec.rb"), |globs| globs.is_match(inside));
    is_included && !options.excluded.as_ref().is_some_and(|globs| globs.is_match(inside))
}

/// Whether a file outside the test folders is a test helper that a gem ships for others to use.
pub(crate) fn is_shipped_support(link: &Link<'_>, file: &str) -> bool {
    is_named_as_support(file)
        && options(link, file)
            .required
            .iter()
            .any(|helper| load_order(link, helper).iter().any(|loaded| loaded == file))
}

/// The support files that are loaded by the time that `file` is, in the order in which they end.
pub(crate) fn loaded_with(link: &Link<'_>, file: &str) -> Vec<String> {
    let (options, required) = (options(link, file), required_by(link, file));
    let mut seen = FxHashSet::from_iter([file.to_owned()]);
    let roots = options.required.iter().chain(required.iter().filter(|required| is_support(link, required)));
    roots.flat_map(|root| load_order(link, root).to_vec()).filter(|loaded| seen.insert(loaded.clone())).collect()
}

/// The support files that `root` loads, and then itself.
fn load_order(link: &Link<'_>, root: &str) -> Arc<Vec<String>> {
    link.shared(&format!("load order of {root}"), |link| {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([root.to_owned()]));
        let mut loading = vec![(root.to_owned(), 0)];
        while let Some((file, position)) = loading.pop() {
            let Some(next) = required_by(link, &file).get(position).cloned() else {
                order.push(file);
                continue;
            };
            loading.push((file, position + 1));
            if is_support(link, &next) && seen.insert(next.clone()) {
                loading.push((next, 0));
            }
        }
        order
    })
}

fn is_support(link: &Link<'_>, file: &str) -> bool {
    let names_rspec = || link.text(file).is_some_and(|text| text.contains("RSpec") || text.contains("expect("));
    lies_with_tests(link, file) || is_named_as_support(file) && names_rspec()
}

fn is_named_as_support(file: &str) -> bool {
    const WORDS: &[&str] = &["rspec", "spec", "test", "testing", "matchers", "shared"];
    file.split(['/', '_', '.']).any(|word| WORDS.contains(&word))
}

fn options(link: &Link<'_>, file: &str) -> Arc<Options> {
    let root: Arc<String> = link.shared(&format!("rspec root of {}", path::folder(file)), |link| {
        let project = link.project_of(file);
        let is_root = |folder: &&str| *folder == *project || link.exists(&path::child(folder, ".rspec"));
        path::ancestors(file).find(is_root).unwrap_or_default().to_owned()
    });
    link.shared(&root, |link| Options::read(link, &root))
}

impl Options {
    fn read(link: &Link<'_>, root: &str) -> Options {
        let settings = path::child(root, ".rspec");
        let written = command_line(&link.text(&settings).unwrap_or_default());
        let values = |names: &'static [&str]| {
            written.iter().filter(|(flag, _)| names.contains(&flag.as_str())).map(|(_, value)| value)
        };
        let default_path = values(&["--default-path"]).next_back().and_then(|folder| path::join("", folder));
        let folders = || values(&["-I"]).chain(&default_path).map(String::as_str).chain([""]);
        let load = |feature: &String| {
            folders().find_map(|folder| on_load_path(link, &settings, &path::child(folder, feature)))
        };
        let required: Vec<String> = values(&["--require", "-r"]).filter_map(load).collect();
        let patterns = |flags, setting| {
            let written = values(flags).cloned().reduce(|all, next| format!("{all},{next}"));
            globs(&written.or_else(|| configured(link, &required, setting))?, default_path.as_deref().unwrap_or("spec"))
        };
        let (pattern, excluded) =
            (patterns(&["--pattern", "-P"], "pattern"), patterns(&["--exclude-pattern"], "exclude_pattern"));
        Options { root: root.to_owned(), default_path, pattern, excluded, required }
    }
}

/// Each flag of a `.rspec` file with the word after it.
fn command_line(text: &str) -> Vec<(String, String)> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut flags: Vec<(String, String)> = Vec::new();
    for word in lines.flat_map(str::split_whitespace) {
        let (flag, value) = match word.split_once('=') {
            Some(parts) if word.starts_with("--") => parts,
            _ if word.starts_with("--") => (word, ""),
            _ if word.starts_with('-') => word.split_at_checked(2).unwrap_or((word, "")),
            _ => ("", word),
        };
        let value = value.trim_matches(['"', '\'']);
        match flags.last_mut() {
            Some((_, earlier)) if flag.is_empty() => earlier.push_str(value),
            _ => flags.push((flag.to_owned(), value.to_owned())),
        }
    }
    flags
}

/// The text that one of `files` always assigns to a setting, as in `config.pattern = "…"`.
fn configured(link: &Link<'_>, files: &[String], setting: &str) -> Option<String> {
    let blocks = files.iter().filter_map(|file| link.module(file)).flat_map(configure_blocks);
    let is_setting = |statement: &Node<'_>| {
        statement.is(Kind::Assign) && statement.text().is_empty() && statement.name() == Some(setting)
    };
    Some(blocks.flat_map(Node::statements).filter(is_setting).last()?.child(Role::Value)?.string()?.to_owned())
}

/// A pattern applies below the default path, unless it starts with that path itself.
fn globs(patterns: &str, default_path: &str) -> Option<GlobSet> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.split(is_separator).map(|pattern| pattern.trim().trim_start_matches("./")) {
        let pattern = pattern.replace("**{,/*/**}", "**");
        let below = path::child(default_path, &pattern);
        for pattern in [below].into_iter().chain((!pattern.starts_with('*')).then_some(pattern)) {
            set.add(GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build().ok()?);
        }
    }
    set.build().ok()
}

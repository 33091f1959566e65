//! The files that the runners collect, and the support files that are loaded with them.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};
use testaudit_syntax::folders::in_test_folder;
use testaudit_syntax::scripts::{Command, Invocation, split_globs};

use crate::command_line::RSPEC;
use crate::nodes::configure_blocks;
use crate::requires::{on_load_path, required_by};

/// The settings of the folder that `rspec` is run in.
#[derive(Default)]
pub(crate) struct Options {
    pub root: String,
    /// What they add to every command line.
    pub added: Option<Invocation>,
    default_path: Option<String>,
    pattern: Option<GlobSet>,
    excluded: Option<GlobSet>,
    /// The files that `--require` loads.
    required: Vec<String>,
}

pub(crate) fn is_collected(link: &Link<'_>, file: &str) -> bool {
    is_collected_by_rspec(link, file) || is_collected_by_minitest(link, file)
}

pub(crate) fn is_collected_by_rspec(link: &Link<'_>, file: &str) -> bool {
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

/// Whether `rake test` or `rails test` loads a file for its tests.
fn is_collected_by_minitest(link: &Link<'_>, file: &str) -> bool {
    let name = path::file_name(file);
    let is_named = name.ends_with("_test.rb")
        || name.ends_with("_spec.rb")
        || name.starts_with("test_") && !name.starts_with("test_helper");
    is_named
        && folders_below_test(link, file).is_some_and(|mut below| below.all(|it| !matches!(it, "dummy" | "fixtures")))
}

/// The folders between the project's `test` folder and a file, if it lies in one.
fn folders_below_test<'a>(link: &Link<'_>, file: &'a str) -> Option<impl Iterator<Item = &'a str>> {
    let mut folders = path::folder(path::below(&link.project_of(file), file).unwrap_or(file)).split('/');
    (folders.find(|folder| matches!(*folder, "test" | "lib" | "app" | "spec"))? == "test").then_some(folders)
}

/// Whether a file lies where only Minitest looks, so that the settings of RSpec do not apply to it.
fn lies_apart_from_rspec(link: &Link<'_>, file: &str) -> bool {
    folders_below_test(link, file).is_some() && !is_collected_by_rspec(link, file)
}

/// Whether Minitest runs the code of a file. Its specs may lie where those of RSpec do.
pub(crate) fn is_run_by_minitest(link: &Link<'_>, file: &str) -> bool {
    *link.shared(("Minitest runs", file), |link| {
        let starts_it = |import: Node<'_>| {
            import.is(Kind::Import) && matches!(import.text(), "minitest/autorun" | "minitest/spec" | "rails/test_help")
        };
        let loads_it = |file: &str| link.module(file).is_some_and(|module| module.root().statements().any(starts_it));
        lies_apart_from_rspec(link, file) || loads_it(file) || loaded_with(link, file).iter().any(|it| loads_it(it))
    })
}

pub(crate) fn lies_with_tests(link: &Link<'_>, path: &str) -> bool {
    path.ends_with("_spec.rb") && !path.split('/').any(|folder| matches!(folder, "lib" | "app"))
        || in_test_folder(&link.project_of(path), path)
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
    let by_options = if lies_apart_from_rspec(link, file) { &[][..] } else { &options.required };
    let roots = by_options.iter().chain(required.iter().filter(|required| is_support(link, required)));
    roots.flat_map(|root| load_order(link, root).to_vec()).filter(|loaded| seen.insert(loaded.clone())).collect()
}

/// The support files that `root` loads, and then itself.
fn load_order(link: &Link<'_>, root: &str) -> Arc<Vec<String>> {
    link.shared(format!("load order of {root}"), |link| {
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

pub(crate) fn options(link: &Link<'_>, file: &str) -> Arc<Options> {
    let root: Arc<String> = link.shared(format!("rspec root of {}", path::folder(file)), |link| {
        let project = link.project_of(file);
        let is_root = |folder: &&str| *folder == *project || link.exists(&path::child(folder, ".rspec"));
        path::ancestors(file).find(is_root).unwrap_or_default().to_owned()
    });
    link.shared(&root, |link| Options::read(link, &root))
}

impl Options {
    fn read(link: &Link<'_>, root: &str) -> Options {
        let settings = path::child(root, ".rspec");
        let words = words_in(link, &settings);
        let written = flags(&words);
        let values =
            |names: &'static [&str]| written.iter().filter(|(flag, _)| names.contains(flag)).map(|(_, value)| value);
        let default_path = values(&["--default-path"]).next_back().and_then(|folder| path::join("", folder));
        let folders = || values(&["-I"]).chain(&default_path).map(String::as_str).chain([""]);
        let load = |feature: &String| {
            folders().find_map(|folder| on_load_path(link, &settings, &path::child(folder, feature)))
        };
        let required: Vec<String> = values(&["--require", "-r"]).filter_map(load).collect();
        let patterns = |flags, setting| {
            let written = values(flags).cloned().reduce(|all, next| format!("{all},{next}"));
            let pattern = written.or_else(|| configured(link, &required, setting))?;
            let globs = globs(&pattern, default_path.as_deref().unwrap_or("spec"));
            globs.inspect_err(|error| link.report_damaged_settings(&settings, &error.to_string())).ok()
        };
        let (pattern, excluded) =
            (patterns(&["--pattern", "-P"], "pattern"), patterns(&["--exclude-pattern"], "exclude_pattern"));
        Options {
            root: root.to_owned(),
            added: invocation(link, &settings, root, words),
            default_path,
            pattern,
            excluded,
            required,
        }
    }
}

/// The options in a file, as a command that runs in `folder`.
pub(crate) fn invocation(link: &Link<'_>, file: &str, folder: &str, mut words: Vec<String>) -> Option<Invocation> {
    words.first()?;
    words.insert(0, "rspec".to_owned());
    let command = Command { file: file.to_owned(), folder: folder.to_owned(), words, ..Command::default() };
    Invocation::read(link, &RSPEC, &command, folder)
}

/// The words of a file of options, without its ERB. A damaged file has none.
pub(crate) fn words_in(link: &Link<'_>, file: &str) -> Vec<String> {
    let text = link.text(file).unwrap_or_default();
    let mut pieces = text.split("<%");
    let first = pieces.next().unwrap_or_default();
    let printed = |piece: &str| if piece.starts_with('=') { "${}" } else { "" };
    let rest = pieces.flat_map(|piece| [printed(piece), piece.split_once("%>").map_or("", |(_, after)| after)]);
    let text: String = [first].into_iter().chain(rest).collect();
    let lines = text.lines().map(|line| match shell_words::split(line) {
        Ok(_) if line.starts_with("<<<<<<<") => Err("it holds the markers of a merge conflict".to_owned()),
        words => words.map_err(|error| format!("{error} in `{line}`")),
    });
    let lines = lines.collect::<Result<Vec<_>, _>>();
    lines.inspect_err(|cause| link.report_damaged_settings(file, cause)).unwrap_or_default().concat()
}

/// Each flag with its value, or with the word after it. A value that ERB computes is left out.
fn flags(words: &[String]) -> Vec<(&str, String)> {
    let flag = |(position, word): (usize, &'_ String)| {
        let length = if word.starts_with("--") { word.find('=').unwrap_or(word.len()) } else { 2 };
        let value = word.get(length..).filter(|_| word.starts_with('-'))?.trim_start_matches('=');
        let value = if value.is_empty() { words.get(position + 1)? } else { value };
        (!value.contains("${")).then(|| (&words[position][..length], value.to_owned()))
    };
    words.iter().enumerate().filter_map(flag).collect()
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
fn globs(patterns: &str, default_path: &str) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in split_globs(patterns).map(|pattern| pattern.trim_start_matches("./")) {
        let pattern = pattern.replace("**{,/*/**}", "**");
        let below = path::child(default_path, &pattern);
        for pattern in [below].into_iter().chain((!pattern.starts_with('*')).then_some(pattern)) {
            set.add(GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build()?);
        }
    }
    set.build()
}

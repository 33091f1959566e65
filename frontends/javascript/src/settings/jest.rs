//! `jest.config.*`, the `jest` field of a manifest, and their projects.

use serde_json::{Map, Value};
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::{NameTest, by_pattern};

use super::configuration::{Alias, Configuration, Settings};
use super::patterns::{self, Pattern};
use super::program::{self, Reader};
use super::projects::ProjectList;
use super::{Runner, located, settings_file};
use crate::files::{is_relative, probe};
use crate::json;
use crate::packages::package_json;

const ROOT: &str = "<rootDir>";

/// The settings that name code which runs around each test file.
const SET_UP_KEYS: &[&str] = &["setupFiles", "setupFilesAfterEnv", "testEnvironment"];

/// The settings to which a preset adds. Any other, it supplies only where it is missing.
const MERGED_KEYS: &[&str] = &["setupFiles", "setupFilesAfterEnv", "modulePathIgnorePatterns", "moduleNameMapper"];

/// The settings that Jest finds when it starts in `folder`.
pub(super) fn in_folder(link: &Link<'_>, folder: &str) -> Option<Settings> {
    let file = own_file(link, folder)?;
    Some(named(link, &file, &file, Map::new()))
}

/// A settings file under a `name`, with the settings that a command line puts in place of its own.
pub(super) fn named(link: &Link<'_>, name: &str, file: &str, overrides: Map<String, Value>) -> Settings {
    let (folder, mut reader) = (path::folder(file), Reader::new(link));
    let settings = program::assigned(read(&mut reader, file), overrides.into());
    let mut own = configuration(&mut reader, name.to_owned(), folder, &settings);
    let entries = settings.get("projects").map_or(&[][..], json::items);
    let is_inline = |entry: &Value| entry.is_object() && !program::is_from_library(entry);
    let mut configurations = Vec::new();
    for (project, position) in entries.iter().zip(1..).filter(|(entry, _)| is_inline(entry)) {
        let configuration = configuration(&mut reader, format!("{name}, project {position}"), &own.root, project);
        configurations.push(Configuration { is_project: true, home: folder.to_owned(), ..configuration });
    }
    let paths = entries.iter().filter_map(Value::as_str).map(|entry| entry.replace(ROOT, "."));
    let projects = ProjectList::new(link, &own.root, paths);
    let has_unread = entries.iter().any(|entry| !entry.is_string() && !is_inline(entry));
    own.is_uncertain |= has_unread;
    // With `projects`, the root runs no test itself.
    if !has_unread && (!configurations.is_empty() || !projects.is_empty()) {
        own.searched.clear();
    }
    configurations.push(own);
    Settings { projects, ..Settings::new(Runner::Jest, file, configurations, reader.damage) }
}

/// An entry of `projects`, in which Jest ignores any further `projects`.
pub(super) fn project(link: &Link<'_>, folder: &str, file: Option<&str>) -> Settings {
    let (file, mut reader) = (file.map(str::to_owned).or_else(|| own_file(link, folder)), Reader::new(link));
    let settings = file.as_ref().map_or_else(program::nothing, |file| read(&mut reader, file));
    let name = file.unwrap_or_else(|| format!("the Jest project in /{folder}"));
    let configuration =
        Configuration { is_project: true, ..configuration(&mut reader, name.clone(), folder, &settings) };
    Settings::new(Runner::Jest, &name, vec![configuration], reader.damage)
}

/// Jest matches the names of tests in either case.
pub(super) fn by_name(pattern: &str) -> Option<NameTest> {
    by_pattern(&format!("(?i){pattern}"))
}

pub(super) fn own_file(link: &Link<'_>, folder: &str) -> Option<String> {
    let in_manifest = || match &package_json(link, folder)["jest"] {
        Value::Object(_) => Some(path::child(folder, "package.json")),
        Value::String(file) => located(folder, file),
        _ => None,
    };
    settings_file(link, folder, "jest.config").or_else(in_manifest)
}

fn read(reader: &mut Reader<'_, '_>, file: &str) -> Value {
    if path::file_name(file) != "package.json" {
        return reader.read(file);
    }
    package_json(reader.link, path::folder(file)).get("jest").cloned().unwrap_or_else(program::nothing)
}

/// Adds what a preset in the repository supplies.
fn with_preset(reader: &mut Reader<'_, '_>, root: &str, settings: &Value) -> Option<Value> {
    let written = settings["preset"].as_str()?.replace(ROOT, ".");
    let place = located(root, &written).filter(|_| is_relative(&written) || written.starts_with('/'))?;
    let file = settings_file(reader.link, &place, "jest-preset").or_else(|| probe(reader.link, &place))?;
    let preset = reader.read(&file);
    let mut whole = program::assigned(preset.clone(), settings.clone());
    for key in MERGED_KEYS {
        if let Some((own, inherited)) = settings.get(key).zip(preset.get(key)) {
            whole[key] = program::merged(inherited.clone(), own.clone());
        }
    }
    Some(whole)
}

fn configuration(reader: &mut Reader<'_, '_>, name: String, folder: &str, settings: &Value) -> Configuration {
    let root = settings["rootDir"].as_str().and_then(|written| located(folder, &written.replace(ROOT, ".")));
    let root = root.unwrap_or(folder.to_owned());
    let with_preset = with_preset(reader, &root, settings);
    let settings = with_preset.as_ref().unwrap_or(settings);
    let mut configuration = Configuration::new(Runner::Jest, name, folder, &root);
    configuration.is_uncertain =
        program::may_hold_more(settings) || settings.get("rootDir").is_some_and(|written| !written.is_string());
    pick_files(&mut configuration, settings);
    configuration.read_name_filter(settings.get("testNamePattern"), by_name);
    let set_up = SET_UP_KEYS.iter().flat_map(|key| json::strings(&settings[key]));
    let set_up: Vec<String> = set_up.map(|module| module.replace(ROOT, ".")).collect();
    configuration.add_set_up(set_up.iter().map(String::as_str));
    configuration.clears_mocks = settings["clearMocks"] == true || settings["resetMocks"] == true;
    configuration.aliases = aliases(&root, settings);
    configuration
}

fn pick_files(configuration: &mut Configuration, settings: &Value) {
    let root = configuration.root.clone();
    let expression = |written: &str| Pattern::of_expression(&written.replace(ROOT, &regex::escape(&rooted(&root))));
    let glob = |written: &str| match written.contains(ROOT) {
        true => patterns::signed(&root, &written.replace(ROOT, ".")),
        false => patterns::signed("", written),
    };
    if let (roots, true) = configuration.patterns(settings.get("roots"), |it| located(&root, &it.replace(ROOT, "."))) {
        configuration.searched = roots;
    }
    let (globs, by_glob) = configuration.patterns(settings.get("testMatch"), glob);
    let (expressions, by_expression) = configuration.patterns(settings.get("testRegex"), expression);
    configuration.include = globs.into_iter().chain(expressions.into_iter().map(|pattern| (pattern, true))).collect();
    let takes_any = configuration.include.iter().any(|(_, takes)| *takes);
    configuration.takes_default_names = !takes_any || !by_glob && !by_expression;
    for key in ["testPathIgnorePatterns", "modulePathIgnorePatterns"] {
        let (ignored, _) = configuration.patterns(settings.get(key), expression);
        configuration.exclude.extend(ignored);
    }
    // A program that picks the files is not run.
    configuration.is_uncertain |= settings.get("filter").is_some();
}

fn aliases(root: &str, settings: &Value) -> Vec<Alias> {
    // Jest replaces the whole specifier, wherever in it the pattern matches.
    let mapped = settings["moduleNameMapper"].as_object().into_iter().flatten();
    let mapped = mapped.flat_map(|(pattern, targets)| {
        json::strings(targets).map(move |target| (format!("^.*?(?:{pattern}).*$"), target.to_owned()))
    });
    let searched = ["modulePaths", "moduleDirectories"].into_iter().flat_map(|key| json::strings(&settings[key]));
    let searched = searched.filter(|folder| !folder.contains("node_modules"));
    let alias = |(pattern, target): (String, String)| {
        let replacement = target.replace(ROOT, &rooted(root));
        Some(Alias { pattern: patterns::expression(&pattern)?, replacement, folder: root.to_owned() })
    };
    mapped.chain(searched.map(|folder| ("^(.*)$".to_owned(), format!("{folder}/$1")))).filter_map(alias).collect()
}

fn rooted(root: &str) -> String {
    if root.is_empty() { String::new() } else { format!("/{root}") }
}

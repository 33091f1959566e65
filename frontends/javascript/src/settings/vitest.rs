//! `vitest.config.*`, the `test` section of `vite.config.*`, and their projects.

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::by_pattern;

use super::configuration::{Alias, Configuration, Settings};
use super::program::{self, PATTERN, Reader};
use super::projects::ProjectList;
use super::{Runner, located, patterns, settings_file};
use crate::json;
use crate::packages::package_json;

/// The settings that Vitest finds when it starts in `folder`.
pub(super) fn in_folder(link: &Link<'_>, folder: &str) -> Option<Settings> {
    let file = own_file(link, folder);
    let workspace = ["vitest.workspace", "vitest.projects"].iter().find_map(|stem| settings_file(link, folder, stem));
    let mut reader = Reader::new(link);
    let settings = file.as_ref().map_or_else(program::nothing, |file| reader.read(file));
    let file = file.or(workspace.clone())?;
    let is_for_tests = !path::file_name(&file).starts_with("vite.") || settings.get("test").is_some();
    let is_damaged = !reader.damage.is_empty();
    (is_for_tests || workspace.is_some() || is_damaged)
        .then(|| with_projects(reader, &file, folder, &settings, workspace))
}

/// The settings file that a command in `folder` names.
pub(super) fn named(link: &Link<'_>, file: &str, folder: &str) -> Settings {
    let mut reader = Reader::new(link);
    let settings = reader.read(file);
    with_projects(reader, file, folder, &settings, None)
}

/// An entry of `projects`, in which Vitest ignores any further `projects`.
pub(super) fn project(link: &Link<'_>, folder: &str, file: Option<&str>) -> Settings {
    let (file, mut reader) = (file.map(str::to_owned).or_else(|| own_file(link, folder)), Reader::new(link));
    let settings = file.as_ref().map_or_else(program::nothing, |file| reader.read(file));
    let name = file.unwrap_or_else(|| format!("the Vitest project in /{folder}"));
    let configuration = Configuration { is_project: true, ..configuration(name.clone(), folder, &settings) };
    Settings::new(Runner::Vitest, &name, vec![configuration], reader.damage)
}

/// The aliases of a `vite.config.*` that has no `test` section.
pub(super) fn vite_aliases(link: &Link<'_>, folder: &str) -> Vec<Alias> {
    own_file(link, folder).map(|file| aliases(folder, &Reader::new(link).read(&file))).unwrap_or_default()
}

fn own_file(link: &Link<'_>, folder: &str) -> Option<String> {
    settings_file(link, folder, "vitest.config").or_else(|| settings_file(link, folder, "vite.config"))
}

fn with_projects(
    mut reader: Reader<'_, '_>,
    file: &str,
    folder: &str,
    settings: &Value,
    workspace: Option<String>,
) -> Settings {
    let (link, test) = (reader.link, &settings["test"]);
    let mut own = configuration(file.to_owned(), folder, settings);
    let (listed, runs_own) = match (test.get("projects").or(test.get("workspace")), workspace) {
        (Some(Value::String(other)), _) => (located(folder, other).map(|other| reader.read(&other)), false),
        (Some(listed), _) => (Some(listed.clone()), false),
        (None, workspace) => (workspace.map(|file| reader.read(&file)), may_ignore_workspace_file(link, folder)),
    };
    let entries = listed.as_ref().map_or(&[][..], json::items);
    let is_inline = |entry: &Value| entry.is_object() && !program::is_from_library(entry);
    let mut configurations = Vec::new();
    for (project, position) in entries.iter().zip(1..).filter(|(entry, _)| is_inline(entry)) {
        let project = inherited(&mut reader, folder, settings, project);
        let configuration = configuration(format!("{file}, project {position}"), &own.root, &project);
        configurations.push(Configuration { is_project: true, home: folder.to_owned(), ..configuration });
    }
    let paths = entries.iter().filter_map(Value::as_str).map(|entry| entry.replace("<rootDir>", "."));
    let projects = ProjectList::new(link, &own.root, paths);
    let has_unread = entries.iter().any(|entry| !entry.is_string() && !is_inline(entry));
    own.is_uncertain |= has_unread;
    // With `projects`, the root runs no test itself. Its aliases still serve the code that the projects share.
    if !runs_own && !has_unread && (!configurations.is_empty() || !projects.is_empty()) {
        own.searched.clear();
    }
    configurations.push(own);
    Settings { projects, ..Settings::new(Runner::Vitest, file, configurations, reader.damage) }
}

/// Vitest reads no workspace file from version 4 on.
fn may_ignore_workspace_file(link: &Link<'_>, folder: &str) -> bool {
    let package = package_json(link, folder);
    let version = package["devDependencies"]["vitest"].as_str().unwrap_or_default().trim_start_matches(['^', '~']);
    !matches!(version.split('.').next(), Some("0" | "1" | "2" | "3"))
}

fn inherited(reader: &mut Reader<'_, '_>, folder: &str, root: &Value, project: &Value) -> Value {
    let base = match &project["extends"] {
        Value::Bool(true) => root.clone(),
        Value::String(other) => located(folder, other).map(|other| reader.read(&other)).unwrap_or_default(),
        _ => return project.clone(),
    };
    program::merged(base, project.clone())
}

fn configuration(name: String, folder: &str, settings: &Value) -> Configuration {
    let test = &settings["test"];
    let (written_root, written_dir) = (test.get("root").or(settings.get("root")), test.get("dir"));
    let below = |folder: &str, setting: Option<&Value>| located(folder, setting?.as_str()?);
    let root = below(folder, written_root).unwrap_or(folder.to_owned());
    let searched = below(&root, written_dir).unwrap_or(root.clone());
    let mut configuration = Configuration::new(Runner::Vitest, name, folder, &root);
    configuration.is_uncertain = settings.get("test").map_or(program::may_hold_more(settings), program::may_hold_more)
        || [written_root, written_dir].into_iter().flatten().any(|written| !written.is_string());

    let (included, is_whole) = configuration.patterns(test.get("include"), |glob| patterns::signed(&searched, glob));
    let (included, negated): (Vec<_>, Vec<_>) = included.into_iter().partition(|(_, takes)| *takes);
    (configuration.include, configuration.takes_default_names) = (included, !is_whole);
    configuration.searched = vec![if is_whole { String::new() } else { searched.clone() }];
    configuration.exclude = configuration.patterns(test.get("exclude"), |it| patterns::glob_and_below(&searched, it)).0;
    configuration.exclude.extend(negated.into_iter().map(|(pattern, _)| pattern));
    configuration.sources = configuration.patterns(test.get("includeSource"), |it| patterns::glob(&searched, it)).0;
    for variant in
        ["environmentMatchGlobs", "poolMatchGlobs"].iter().filter_map(|key| test.get(key)).flat_map(json::items)
    {
        let (globs, _) = configuration.patterns(Some(&variant[0]), |glob| patterns::glob(&root, glob));
        configuration.variants.extend(globs);
    }

    configuration.read_name_filter(test.get("testNamePattern"), by_pattern);
    configuration.add_set_up(["setupFiles", "environment", "runner"].iter().flat_map(|key| json::strings(&test[key])));
    configuration.clears_mocks = test["clearMocks"] == true || test["mockReset"] == true;
    configuration.is_concurrent = test["sequence"]["concurrent"] == true;
    configuration.aliases = aliases(&root, settings);
    configuration
}

fn aliases(root: &str, settings: &Value) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for listed in [&settings["test"]["alias"], &settings["resolve"]["alias"]] {
        let by_key =
            listed.as_object().into_iter().flatten().map(|(find, target)| alias(root, &find.as_str().into(), target));
        let in_order =
            listed.as_array().into_iter().flatten().map(|entry| alias(root, &entry["find"], &entry["replacement"]));
        aliases.extend(by_key.chain(in_order).flatten());
    }
    aliases
}

pub(super) fn alias(root: &str, find: &Value, target: &Value) -> Option<Alias> {
    let target = target.as_str()?;
    let (pattern, replacement) = match find.as_str() {
        Some(name) => (format!("^{}(/|$)", regex::escape(name.trim_end_matches('/'))), format!("{target}${{1}}")),
        None if target.contains('$') => (find[PATTERN].as_str()?.to_owned(), target.to_owned()),
        // Reading a path drops the slash at its end.
        None => (find[PATTERN].as_str()?.to_owned(), format!("{target}/")),
    };
    Some(Alias { pattern: patterns::expression(&pattern)?, replacement, folder: root.to_owned() })
}

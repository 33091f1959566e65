//! `vitest.config.*`, the `test` section of `vite.config.*`, and their projects.

use serde_json::Value;
use testaudit_core::link::Link;
use testaudit_core::path;

use super::program::{self, PATTERN};
use super::{
    Alias, Configuration, Runner, add_globs, exclusion, is_fully_read, json, located, patterns, settings_file,
};

pub(super) fn configurations(link: &Link<'_>, folder: &str) -> Vec<Configuration> {
    let own = settings_file(link, folder, "vitest.config");
    let workspace = settings_file(link, folder, "vitest.workspace");
    let Some(file) = own.clone().or_else(|| settings_file(link, folder, "vite.config")).or(workspace.clone()) else {
        return Vec::new();
    };
    let settings = program::read(link, &file);
    if own.is_none() && workspace.is_none() && settings["test"].is_null() {
        return Vec::new();
    }
    let listed = workspace.map(|workspace| program::read(link, &workspace));
    let projects = listed.as_ref().or(settings["test"].get("projects")).or(settings["test"].get("workspace"));
    // Vitest cannot be told to run a project that it has no entry for, but a package often inherits
    // this file's `projects` by merging it, so anything but a list of inline projects keeps the root's own.
    let inline = projects.and_then(Value::as_array).into_iter().flatten();
    let mut configurations = Vec::new();
    for (project, position) in inline.clone().zip(1..) {
        let read = match project {
            Value::Object(_) => inherited(link, folder, &settings, project),
            Value::String(other) if other.contains(".config.") && !other.contains('*') => {
                match located(folder, other).filter(|other| path::folder(other) == folder && link.exists(other)) {
                    Some(other) => program::read(link, &other),
                    None => continue,
                }
            }
            _ => continue,
        };
        configurations.push(configuration(format!("{file}, project {position}"), folder, &read));
    }
    if configurations.len() < inline.count().max(1) {
        configurations.push(configuration(file, folder, &settings));
    }
    configurations
}

/// The aliases of a `vite.config.*` that has no `test` section.
pub(super) fn vite_aliases(link: &Link<'_>, folder: &str) -> Vec<Alias> {
    settings_file(link, folder, "vite.config")
        .map(|file| aliases(folder, &program::read(link, &file)))
        .unwrap_or_default()
}

fn inherited(link: &Link<'_>, folder: &str, root: &Value, project: &Value) -> Value {
    let base = match &project["extends"] {
        Value::Bool(true) => root.clone(),
        Value::String(other) => located(folder, other).map(|other| program::read(link, &other)).unwrap_or_default(),
        _ => Value::Null,
    };
    program::merged(base, project.clone())
}

fn configuration(name: String, folder: &str, settings: &Value) -> Configuration {
    let test = &settings["test"];
    let below = |folder: &str, setting: &Value| setting.as_str().and_then(|written| located(folder, written));
    let root = below(folder, &test["root"]).or_else(|| below(folder, &settings["root"])).unwrap_or(folder.to_owned());
    let searched = below(&root, &test["dir"]).unwrap_or(root.clone());
    let mut configuration = Configuration::new(Runner::Vitest, name, &searched);
    let understood = add_globs(&mut configuration, &searched, json::strings(&test["include"]));
    configuration.takes_default_names = !understood || !is_fully_read(&test["include"]);
    if !configuration.takes_default_names {
        configuration.roots = vec![String::new()];
    }
    configuration.exclude.extend(json::strings(&test["exclude"]).filter_map(|glob| exclusion(&searched, glob)));
    let variants = ["environmentMatchGlobs", "poolMatchGlobs"].iter().filter_map(|key| test[key].as_array()).flatten();
    configuration.variants = variants.filter_map(|variant| patterns::glob(&root, variant[0].as_str()?)).collect();
    configuration.set_up_files = json::strings(&test["setupFiles"]).filter_map(|file| located(&root, file)).collect();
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

fn alias(root: &str, find: &Value, target: &Value) -> Option<Alias> {
    let target = target.as_str()?;
    let (pattern, replacement) = match find.as_str() {
        Some(name) => (format!("^{}(/|$)", regex::escape(name.trim_end_matches('/'))), format!("{target}${{1}}")),
        None if target.contains('$') => (find[PATTERN].as_str()?.to_owned(), target.to_owned()),
        // Reading a path drops the slash at its end.
        None => (find[PATTERN].as_str()?.to_owned(), format!("{target}/")),
    };
    Some(Alias { pattern: patterns::expression(&pattern)?, replacement, folder: root.to_owned() })
}

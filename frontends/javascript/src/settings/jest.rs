//! `jest.config.*`, the `jest` field of a manifest, and their projects.

use serde_json::Value;
use testaudit_core::link::Link;
use testaudit_core::path;

use super::{Alias, Configuration, Runner, add_globs, is_fully_read, json, located, patterns, program, settings_file};

const ROOT: &str = "<rootDir>";

pub(super) fn configurations(link: &Link<'_>, folder: &str, package: &Value) -> Vec<Configuration> {
    let (file, settings) = match settings_file(link, folder, "jest.config") {
        Some(file) => (file.clone(), program::read(link, &file)),
        None if package["jest"].is_object() => (path::child(folder, "package.json"), package["jest"].clone()),
        None => return Vec::new(),
    };
    let projects = settings["projects"].as_array().map_or(&[][..], Vec::as_slice);
    let inline = projects.iter().zip(1..).filter(|(project, _)| project.is_object());
    let mut configurations: Vec<_> = inline
        .map(|(project, position)| configuration(format!("{file}, project {position}"), folder, project))
        .collect();
    // A project named by its folder has settings there, or else runs with the defaults.
    if configurations.len() < projects.len().max(1) {
        configurations.push(configuration(file, folder, &settings));
    }
    configurations
}

fn configuration(name: String, folder: &str, settings: &Value) -> Configuration {
    let root =
        settings["rootDir"].as_str().and_then(|written| located(folder, written.trim_start_matches("<rootDir>/")));
    let root = root.unwrap_or(folder.to_owned());
    let rooted = if root.is_empty() { String::new() } else { format!("/{root}") };
    let place = |written: &str| located(&root, &written.replace(ROOT, &rooted));
    let expression = |written: &str| patterns::expression(&written.replace(ROOT, &regex::escape(&rooted)));

    let mut configuration = Configuration::new(Runner::Jest, name, &root);
    if is_fully_read(&settings["roots"]) {
        configuration.roots = json::strings(&settings["roots"]).filter_map(place).collect();
    }
    let globs: Vec<String> = json::strings(&settings["testMatch"]).map(|glob| glob.replace(ROOT, &rooted)).collect();
    let by_glob =
        add_globs(&mut configuration, "", globs.iter().map(String::as_str)) && is_fully_read(&settings["testMatch"]);
    let expressions: Option<Vec<_>> = json::strings(&settings["testRegex"]).map(expression).collect();
    let by_expression = expressions.is_some() && is_fully_read(&settings["testRegex"]);
    configuration.include.extend(expressions.into_iter().flatten());
    configuration.takes_default_names = !by_glob && !by_expression;

    let all = |keys: [&'static str; 2]| keys.into_iter().flat_map(|key| json::strings(&settings[key]));
    configuration.exclude.extend(all(["testPathIgnorePatterns", "modulePathIgnorePatterns"]).filter_map(expression));
    configuration.set_up_files = all(["setupFiles", "setupFilesAfterEnv"]).filter_map(place).collect();
    configuration.clears_mocks = settings["clearMocks"] == true || settings["resetMocks"] == true;

    // Jest replaces the whole specifier, wherever in it the pattern matches.
    let mapped = settings["moduleNameMapper"].as_object().into_iter().flatten();
    let mapped = mapped.flat_map(|(pattern, targets)| {
        json::strings(targets).map(move |target| (format!("^.*?(?:{pattern}).*$"), target.to_owned()))
    });
    let searched = all(["modulePaths", "moduleDirectories"]).filter(|folder| !folder.contains("node_modules"));
    for (pattern, target) in mapped.chain(searched.map(|folder| ("^(.*)$".to_owned(), format!("{folder}/$1")))) {
        let replacement = target.replace(ROOT, &rooted);
        configuration.aliases.extend(patterns::expression(&pattern).map(|pattern| Alias {
            pattern,
            replacement,
            folder: root.clone(),
        }));
    }
    configuration
}

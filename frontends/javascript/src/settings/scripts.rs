//! Runners that a manifest only names, in its scripts or dependencies; and Mocha's settings.

use serde_json::Value;
use testaudit_core::link::Link;
use testaudit_core::path;

use super::{Configuration, Runner, add_globs, exclusion, json, program, settings_file, vitest};

/// The words of a script that start a runner, which also looks in `test/` unless it is Vitest or Jest.
const COMMANDS: &[(&str, Runner)] = &[
    ("vitest", Runner::Vitest),
    ("jest", Runner::Jest),
    ("react-scripts", Runner::Jest),
    ("mocha", Runner::Other),
    ("_mocha", Runner::Other),
    ("ts-mocha", Runner::Other),
    ("--test", Runner::Other),
    ("tape", Runner::Other),
    ("ava", Runner::Other),
];

/// Options whose value is no test file.
const OPTIONS_WITH_VALUES: &[&str] =
    &["-r", "--require", "--import", "--loader", "--file", "--config", "--exclude", "--ignore"];

/// A configuration for each runner that the folder uses and `explicit` does not cover.
pub(super) fn configurations(
    link: &Link<'_>,
    folder: &str,
    package: &Value,
    explicit: &[Configuration],
) -> Vec<Configuration> {
    let scripts = package["scripts"].as_object().into_iter().flatten().filter_map(|(_, script)| script.as_str());
    let commands: Vec<Vec<&str>> = (scripts.flat_map(|script| script.split(['&', ';'])))
        .map(|command| command.split_whitespace().map(|word| word.trim_matches(['\'', '"'])).collect())
        .collect();
    let mocha = mocha_settings(link, folder, package);
    let mut configurations = Vec::new();
    for runner in [Runner::Vitest, Runner::Jest, Runner::Other] {
        let starts_it = |word: &&str| COMMANDS.contains(&(path::file_name(word), runner));
        let mut argument_lists =
            commands.iter().filter_map(|words| Some(&words[words.iter().position(starts_it)? + 1..])).peekable();
        let is_dependency = package["devDependencies"]
            .as_object()
            .into_iter()
            .flatten()
            .any(|(name, _)| COMMANDS.contains(&(name, runner)));
        let is_used = argument_lists.peek().is_some()
            || is_dependency && explicit.is_empty()
            || runner == Runner::Other && !mocha.is_null();
        if !is_used || explicit.iter().any(|configuration| configuration.runner == runner) {
            continue;
        }
        let mut configuration = Configuration::new(runner, path::child(folder, "package.json"), folder);
        match runner {
            Runner::Vitest => configuration.aliases = vitest::vite_aliases(link, folder),
            Runner::Jest => {}
            Runner::Other => add_files(&mut configuration, folder, &mocha, argument_lists),
        }
        configurations.push(configuration);
    }
    configurations
}

fn mocha_settings(link: &Link<'_>, folder: &str, package: &Value) -> Value {
    let named = |name: &str| Some(path::child(folder, name)).filter(|file| link.exists(file));
    if let Some(file) = settings_file(link, folder, ".mocharc").or_else(|| named(".mocharc.jsonc")) {
        return program::read(link, &file);
    }
    let yaml = named(".mocharc.yml").or_else(|| named(".mocharc.yaml"));
    yaml.map_or_else(|| package["mocha"].clone(), |file| json::read_flat_yaml(link, &file))
}

fn add_files<'a>(
    configuration: &mut Configuration,
    folder: &str,
    mocha: &'a Value,
    argument_lists: impl Iterator<Item = &'a [&'a str]>,
) {
    let mut globs: Vec<&str> = json::strings(&mocha["spec"]).collect();
    for arguments in argument_lists {
        let previous = std::iter::once(&"").chain(arguments);
        let operands = arguments
            .iter()
            .zip(previous)
            .filter(|(word, previous)| !word.starts_with('-') && !OPTIONS_WITH_VALUES.contains(previous));
        globs.extend(
            operands
                .map(|(word, _)| *word)
                .filter(|word| word.contains(['/', '*']) || matches!(*word, "test" | "tests" | "spec")),
        );
    }
    if globs.is_empty() {
        globs.push("test");
    }
    add_globs(configuration, folder, globs.into_iter());
    let ignored = json::strings(&mocha["ignore"]).chain(json::strings(&mocha["exclude"]));
    configuration.exclude.extend(ignored.filter_map(|glob| exclusion(folder, glob)));
    let required = json::strings(&mocha["require"]).chain(json::strings(&mocha["file"]));
    configuration.set_up_files = required.filter_map(|file| path::join(folder, file)).collect();
}

//! The command lines that start a runner, and the settings that they name or replace.

use std::sync::Arc;

use serde_json::{Map, Value};
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_ir::suite::TestRun;
use testaudit_syntax::scripts::PathSyntax::{Fragment, Glob};
use testaudit_syntax::scripts::{self, Flag, Invocation, by_pattern, by_substring};

use super::configuration::{Configuration, Settings};
use super::{Runner, jest, located, others, vitest};
use crate::packages::package_json;

const VITEST: scripts::Runner = scripts::Runner {
    programs: &["vitest run", "vitest watch", "vitest dev", "vitest bench", "vitest list", "vitest"],
    operands: Some(Fragment),
    flags: &[
        ("--run --watch -w --ui --coverage --globals --dom --browser --update -u --silent --typecheck", Flag::Switch),
        ("--passWithNoTests --no-file-parallelism --no-isolate --no-color --allowOnly", Flag::Switch),
        ("--project --environment --mode --reporter --outputFile --shard --pool --retry --bail", Flag::Value),
        ("--maxWorkers --minWorkers --testTimeout --hookTimeout --tagsFilter --workspace", Flag::Value),
        ("--config -c", Flag::Settings),
        ("--root -r", Flag::Folder),
        ("--dir", Flag::Paths(Glob)),
        ("--exclude", Flag::ExcludedPaths(Glob)),
        ("--testNamePattern --test-name-pattern -t", Flag::Names(by_pattern)),
    ],
    options_variable: None,
};

const JEST: scripts::Runner = scripts::Runner {
    programs: &["jest", "react-scripts test", "craco test", "react-app-rewired test"],
    operands: Some(Fragment),
    flags: &[
        ("--ci --coverage --watch --watchAll --runInBand -i --silent --verbose --forceExit -u", Flag::Switch),
        ("--passWithNoTests --detectOpenHandles --runTestsByPath --no-cache --colors", Flag::Switch),
        ("--env --testEnvironment --selectProjects --ignoreProjects --projects --shard --reporters", Flag::Value),
        ("--maxWorkers -w --testTimeout --coverageDirectory --outputFile --filter", Flag::Value),
        ("--rootDir --roots --testMatch --testRegex --setupFiles --setupFilesAfterEnv", Flag::Value),
        ("--config -c", Flag::Settings),
        ("--testPathPattern --testPathPatterns", Flag::Paths(Fragment)),
        ("--testPathIgnorePatterns --modulePathIgnorePatterns", Flag::ExcludedPaths(Fragment)),
        ("--testNamePattern -t", Flag::Names(jest::by_name)),
    ],
    options_variable: None,
};

pub(super) const MOCHA: scripts::Runner = scripts::Runner {
    programs: &["mocha", "_mocha", "ts-mocha"],
    operands: Some(Glob),
    flags: &[
        ("--recursive --exit --bail -b --parallel --watch -w --invert -i --check-leaks --forbid-only", Flag::Switch),
        ("--require -r --import --loader --file --reporter -R --timeout -t --ui -u --extension -p", Flag::Value),
        ("--config", Flag::Settings),
        ("--spec", Flag::Paths(Glob)),
        ("--ignore --exclude", Flag::ExcludedPaths(Glob)),
        ("--grep -g", Flag::Names(others::by_grep)),
        ("--fgrep -f", Flag::Names(by_substring)),
    ],
    options_variable: Some("MOCHA_OPTIONS"),
};

pub(super) const NODE: scripts::Runner = scripts::Runner {
    programs: &["node --test", "tsx --test", "ts-node --test"],
    operands: Some(Glob),
    flags: &[
        ("--watch --test-only --test-force-exit --no-warnings --enable-source-maps", Flag::Switch),
        ("--experimental-test-coverage --experimental-strip-types --experimental-test-module-mocks", Flag::Switch),
        ("--require -r --import --loader --experimental-loader --env-file --conditions --tsconfig", Flag::Value),
        ("--test-reporter --test-reporter-destination --test-concurrency --test-timeout --test-shard", Flag::Value),
        ("--test-coverage-include --test-coverage-exclude", Flag::Value),
        ("--test-name-pattern", Flag::Names(others::by_own_title)),
        ("--test-skip-pattern", Flag::ExcludedNames(others::by_own_title)),
    ],
    options_variable: Some("NODE_OPTIONS"),
};

pub(super) const TAPE_AND_AVA: scripts::Runner = scripts::Runner {
    programs: &["tape", "ava"],
    operands: Some(Glob),
    flags: &[("--require -r --config --timeout -T", Flag::Value), ("--match -m", Flag::Names(|_| None))],
    options_variable: None,
};

pub(super) const BUN: scripts::Runner = scripts::Runner {
    programs: &["bun test"],
    operands: Some(Fragment),
    flags: &[
        ("--watch --coverage --concurrent --randomize", Flag::Switch),
        ("--preload --timeout", Flag::Value),
        ("--test-name-pattern -t", Flag::Names(by_pattern)),
    ],
    options_variable: None,
};

pub(super) const DENO: scripts::Runner = scripts::Runner {
    programs: &["deno test"],
    operands: Some(Glob),
    flags: &[
        ("-A --allow-all --allow-read --allow-write --allow-net --allow-env --allow-run --allow-sys", Flag::Switch),
        ("-R -W -N -E --parallel --watch --doc --coverage --no-check --quiet -q --fail-fast --shuffle", Flag::Switch),
        ("--config -c --import-map --reporter --preload", Flag::Value),
        ("--ignore", Flag::ExcludedPaths(Glob)),
        ("--filter", Flag::Names(|_| None)),
    ],
    options_variable: None,
};

pub(super) const JASMINE: scripts::Runner = scripts::Runner {
    programs: &["jasmine", "jasmine-ts"],
    operands: Some(Glob),
    flags: &[
        ("--color --no-color --fail-fast --verbose", Flag::Switch),
        ("--random --seed --helper --require --reporter --parallel", Flag::Value),
        ("--config", Flag::Settings),
        ("--filter", Flag::Names(by_pattern)),
    ],
    options_variable: None,
};

/// A file of `node:test` or tape may also be run as a program.
const PROGRAM: scripts::Runner = scripts::Runner {
    programs: &["node", "tsx", "ts-node"],
    operands: Some(Glob),
    flags: &[("--require -r --import --loader --eval -e --print -p", Flag::Value)],
    options_variable: None,
};

/// The flags of Jest that stand in for a setting of the same name, and change which code it loads.
const JEST_OVERRIDES: &[&str] = &["rootDir", "roots", "testMatch", "testRegex", "setupFiles", "setupFilesAfterEnv"];

pub(super) fn add_context(link: &Link<'_>, file: &str, runs: &mut [TestRun<'_>]) {
    for runner in [&VITEST, &JEST, &MOCHA, &NODE, &TAPE_AND_AVA, &BUN, &DENO, &JASMINE] {
        scripts::add_context(link, runner, file, runs);
    }
    let programs = scripts::invocations(link, &link.project_of(file), &PROGRAM);
    let starts_file = |it: &&Invocation| it.command.words.iter().any(|word| word.ends_with(path::file_name(file)));
    programs.iter().filter(starts_file).for_each(|invocation| invocation.add_context(file, runs));
}

/// The settings that the commands around `project` add to those that a runner finds by itself.
pub(super) fn settings(link: &Link<'_>, project: &str) -> Arc<Vec<Settings>> {
    link.shared(project, |link| {
        let mut all: Vec<Settings> = Vec::new();
        for runner in [Runner::Vitest, Runner::Jest] {
            let invocations = invocations(link, project, runner);
            let reaching = invocations.iter().filter(|invocation| may_reach(link, invocation, project));
            all.extend(reaching.filter_map(|invocation| of_invocation(link, runner, invocation)));
        }
        all.extend(others::of_commands(link, project));
        all
    })
}

/// Whether a script of the manifest in `folder` starts the runner.
pub(super) fn is_in_manifest(link: &Link<'_>, folder: &str, runner: Runner) -> bool {
    let manifest = path::child(folder, "package.json");
    link.exists(&manifest) && invocations(link, folder, runner).iter().any(|it| it.command.file == manifest)
}

/// Whether the `test` script, and every other that starts the runner, names a settings file. A script of another
/// name is not enough, since the suite may be started in some way that is not known.
pub(super) fn always_names_settings(link: &Link<'_>, folder: &str, runner: Runner) -> bool {
    let (package, invocations) = (package_json(link, folder), invocations(link, folder, runner));
    let script = package["scripts"]["test"].as_str().unwrap_or_default();
    let mut files = invocations.iter().filter(|it| it.folder == folder).map(|it| it.settings.as_deref());
    files.clone().all(|file| file.is_some_and(|file| link.exists(file)))
        && files.any(|file| file.is_some_and(|file| script.contains(path::file_name(file))))
}

fn invocations(link: &Link<'_>, project: &str, runner: Runner) -> Arc<Vec<Invocation>> {
    scripts::invocations(link, project, if runner == Runner::Vitest { &VITEST } else { &JEST })
}

/// The scripts at the root of a monorepo name the settings of many packages, each of which serves only its own.
pub(super) fn may_reach(link: &Link<'_>, invocation: &Invocation, project: &str) -> bool {
    let starts_inside = *link.project_of(&path::child(&invocation.folder, "package.json")) == project;
    let has_settings_around =
        invocation.settings.as_ref().is_none_or(|it| path::is_within(&link.project_of(it), project));
    starts_inside || path::is_within(&invocation.folder, project) && has_settings_around
}

fn of_invocation(link: &Link<'_>, runner: Runner, invocation: &Invocation) -> Option<Settings> {
    let (folder, file) = (&invocation.folder, invocation.settings.as_deref());
    // A variable or inline JSON stands where the path should.
    if file.is_some_and(|file| file.contains('{')) {
        let mut configuration = Configuration::new(runner, describe(invocation), folder, folder);
        configuration.is_uncertain = true;
        return Some(Settings::new(runner, &invocation.command.file, vec![configuration], Vec::new()));
    }
    if file.is_some_and(|file| !link.exists(file)) {
        return None;
    }
    if runner == Runner::Vitest {
        return Some(vitest::named(link, file?, folder));
    }
    let overrides = jest_overrides(invocation);
    if overrides.is_empty() {
        return file.map(|file| jest::named(link, file, file, overrides));
    }
    let file = file.map(str::to_owned).or_else(|| jest::own_file(link, folder));
    Some(jest::named(link, &describe(invocation), &file.unwrap_or(path::child(folder, "package.json")), overrides))
}

fn jest_overrides(invocation: &Invocation) -> Map<String, Value> {
    let mut overrides = Map::new();
    for &key in JEST_OVERRIDES {
        let values = values_of(invocation, &[&format!("--{key}")]);
        match values.first() {
            Some(root) if key == "rootDir" => {
                overrides.extend(located(&invocation.folder, root).map(|it| (key.into(), format!("/{it}").into())));
            }
            Some(_) => drop(overrides.insert(key.to_owned(), values.into())),
            None => {}
        }
    }
    // Either way of picking files replaces the other.
    for (given, replaced) in [("testMatch", "testRegex"), ("testRegex", "testMatch")] {
        if overrides.contains_key(given) {
            overrides.entry(replaced).or_insert(Value::Array(Vec::new()));
        }
    }
    overrides
}

/// The value after each use of one of these flags.
pub(super) fn values_of<'i>(invocation: &'i Invocation, flags: &[&str]) -> Vec<&'i str> {
    let words = &invocation.command.words;
    let value = |(position, word): (usize, &'i String)| match word.split_once('=') {
        Some((flag, value)) => flags.contains(&flag).then_some(value),
        None => words.get(position + 1).map(String::as_str).filter(|_| flags.contains(&word.as_str())),
    };
    words.iter().enumerate().filter_map(value).collect()
}

pub(super) fn describe(invocation: &Invocation) -> String {
    format!("`{}` in {}", invocation.command.words.join(" "), invocation.command.file)
}

//! Mocha, `node --test`, tape and AVA, which are told their files on the command line or in plain settings.

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::{self, Flag, Invocation, NameTest, TestName, by_pattern, by_substring};

use super::commands::{self, MOCHA, NODE, TAPE_AND_AVA};
use super::configuration::{Configuration, Settings};
use super::governing::is_installed;
use super::program::{self, Reader};
use super::{Runner, located, patterns, settings_file};
use crate::json;
use crate::packages::package_json;

const PACKAGES: &[&str] = &["mocha", "ts-mocha", "tape", "ava"];

const TOOLS: [&scripts::Runner; 3] = [&MOCHA, &NODE, &TAPE_AND_AVA];

/// The files that `node --test` looks for in a folder.
const NODE_GLOBS: &[&str] = &["**/test/**", "**/{test,test-*,*[._-]test}.{js,cjs,mjs,ts,cts,mts}"];

/// The flags and settings that load a module before the tests.
const SET_UP_FLAGS: &[&str] = &["--require", "-r", "--import", "--file"];
const SET_UP_KEYS: &[&str] = &["require", "import", "file"];

/// What the manifest and settings in `folder` imply, whatever the scripts add. Where one of these runners stands
/// alone, files with the usual names are listed too, since it may be started in some way that is not known.
pub(super) fn in_folder(link: &Link<'_>, folder: &str, is_alone: bool, is_presumed: bool) -> Option<Settings> {
    let (package, manifest) = (package_json(link, folder), path::child(folder, "package.json"));
    let mut reader = Reader::new(link);
    let settings = own_settings(&mut reader, folder);
    let starts = |tool| scripts::invocations(link, folder, tool).iter().any(|it| it.command.file == manifest);
    let is_started = link.exists(&manifest) && TOOLS.into_iter().any(starts);
    let is_installed = is_alone && PACKAGES.iter().any(|name| is_installed(&package, name));
    if !is_started && !is_installed && !is_presumed && settings.is_none() {
        return None;
    }
    let mut configurations = Vec::new();
    if settings.is_some() || !is_started {
        let settings = settings.clone().unwrap_or_else(program::nothing);
        configurations.push(configuration(manifest.clone(), folder, &settings, &[], true));
    }
    if is_alone {
        let mut usual = Configuration::new(Runner::Other, format!("the usual names in /{folder}"), folder, folder);
        leave_out_ignored(&mut usual, &settings.unwrap_or_default());
        configurations.push(usual);
    }
    Some(Settings::new(Runner::Other, &manifest, configurations, reader.damage))
}

/// The files that each command loads.
pub(super) fn of_commands(link: &Link<'_>, project: &str) -> Vec<Settings> {
    let mut all = Vec::new();
    for tool in TOOLS {
        let invocations = scripts::invocations(link, project, tool);
        let reaching = invocations.iter().filter(|invocation| commands::may_reach(link, invocation, project));
        all.extend(reaching.map(|invocation| of_command(link, tool, invocation)));
    }
    all
}

fn of_command(link: &Link<'_>, tool: &scripts::Runner, invocation: &Invocation) -> Settings {
    let (folder, name, mut reader) = (&invocation.folder, commands::describe(invocation), Reader::new(link));
    let operands = operands(tool, invocation);
    let mut configurations = Vec::new();
    if tool.programs == NODE.programs {
        configurations.push(of_node(link, name, folder, &operands));
    } else {
        let named = invocation.settings.as_ref().filter(|file| link.exists(file)).map(|file| reader.read(file));
        let settings = named.or_else(|| own_settings(&mut reader, folder)).unwrap_or_else(program::nothing);
        configurations.push(configuration(name.clone(), folder, &settings, &operands, true));
        // The files in subfolders are listed in any case, but without this flag Mocha does not run them.
        let is_recursive =
            settings["recursive"] == true || invocation.command.words.iter().any(|it| it == "--recursive");
        if tool.programs == MOCHA.programs && !is_recursive {
            configurations.push(configuration(format!("{name}, not recursively"), folder, &settings, &operands, false));
        }
    }
    configurations[0].add_set_up(commands::values_of(invocation, SET_UP_FLAGS).into_iter());
    Settings::new(Runner::Other, &invocation.command.file, configurations, reader.damage)
}

/// Mocha's settings in `folder`, else AVA's.
fn own_settings(reader: &mut Reader<'_, '_>, folder: &str) -> Option<Value> {
    let (link, package) = (reader.link, package_json(reader.link, folder));
    let mut others = [".mocharc.jsonc", ".mocharc.yml", ".mocharc.yaml"].iter().map(|name| path::child(folder, name));
    let file = settings_file(link, folder, ".mocharc").or_else(|| others.find(|file| link.exists(file)));
    let file = file.or_else(|| settings_file(link, folder, "ava.config"));
    file.map(|file| reader.read(&file)).or_else(|| package.get("mocha").or(package.get("ava")).cloned())
}

/// The arguments that look like paths, and are no values of flags.
fn operands<'i>(tool: &scripts::Runner, invocation: &'i Invocation) -> Vec<&'i str> {
    let is_program = |word: &str| tool.programs.iter().any(|it| it.split(' ').next() == Some(path::stem(word)));
    let words: Vec<&str> =
        invocation.command.words.iter().map(String::as_str).skip_while(|it| !is_program(it)).collect();
    let takes_value = |word: &str| {
        let flag = tool.flags.iter().find(|(names, _)| names.split(' ').any(|name| name == word));
        flag.is_some_and(|(_, flag)| !matches!(flag, Flag::Switch | Flag::Paths(_)))
    };
    let is_path = |word: &str| word.contains(['/', '*', '.']) || matches!(word, "test" | "tests" | "spec");
    let operands = words.windows(2).filter(|pair| !takes_value(pair[0]) && !pair[1].starts_with('-'));
    operands.map(|pair| pair[1]).filter(|word| is_path(word)).collect()
}

fn configuration(name: String, folder: &str, settings: &Value, operands: &[&str], is_recursive: bool) -> Configuration {
    let mut configuration = Configuration::new(Runner::Other, name, folder, folder);
    let (mut globs, _) =
        configuration.patterns(settings.get("spec").or(settings.get("files")), |it| Some(it.to_owned()));
    globs.extend(operands.iter().map(|&operand| operand.to_owned()));
    if globs.is_empty() {
        globs.push("test".to_owned());
    }
    for glob in &globs {
        let inside = format!("{}/{}", glob.trim_end_matches('/'), if is_recursive { "**" } else { "*" });
        configuration.include.extend([glob, &inside].into_iter().filter_map(|glob| patterns::signed(folder, glob)));
    }
    configuration.is_uncertain |= settings.is_object() && program::may_hold_more(settings);
    configuration.takes_default_names = configuration.is_uncertain;
    leave_out_ignored(&mut configuration, settings);
    match settings.get("fgrep") {
        None => configuration.read_name_filter(settings.get("grep"), by_grep),
        plain => configuration.read_name_filter(plain, by_substring),
    }
    configuration.add_set_up(SET_UP_KEYS.iter().flat_map(|key| json::strings(&settings[key])));
    configuration
}

fn leave_out_ignored(configuration: &mut Configuration, settings: &Value) {
    let folder = configuration.root.clone();
    for key in ["ignore", "exclude"] {
        let (ignored, _) = configuration.patterns(settings.get(key), |glob| patterns::glob_and_below(&folder, glob));
        configuration.exclude.extend(ignored);
    }
}

fn of_node(link: &Link<'_>, name: String, folder: &str, operands: &[&str]) -> Configuration {
    let mut configuration = Configuration::new(Runner::Other, name, folder, folder);
    configuration.takes_default_names = false;
    for operand in if operands.is_empty() { &["."] } else { operands } {
        let globs = match located(folder, operand).filter(|searched| link.folder_exists(searched)) {
            Some(searched) if matches!(path::file_name(&searched), "test" | "tests") => vec![format!("{operand}/**")],
            Some(_) => NODE_GLOBS.iter().map(|glob| format!("{operand}/{glob}")).collect(),
            None => vec![(*operand).to_owned()],
        };
        configuration
            .include
            .extend(globs.iter().filter_map(|glob| patterns::signed(folder, &glob.replace("//", "/"))));
    }
    configuration
}

/// A regular expression, bare or written as `/source/flags`.
pub(super) fn by_grep(pattern: &str) -> Option<NameTest> {
    match pattern.strip_prefix('/').and_then(|literal| literal.rsplit_once('/')) {
        Some((source, flags)) if flags.contains('i') => by_pattern(&format!("(?i){source}")),
        Some((source, _)) => by_pattern(source),
        None => by_pattern(pattern),
    }
}

/// Node tries the pattern on the whole name, and on each title by itself.
pub(super) fn by_own_title(pattern: &str) -> Option<NameTest> {
    let takes = by_grep(pattern)?;
    Some(Box::new(move |name| {
        takes(name) || name.titles.iter().any(|&title| takes(&TestName { titles: vec![title], ..TestName::default() }))
    }))
}

//! The kinds of file that hold commands, and how each wraps them.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;
use testaudit_ir::path;

use super::shell::{Shell, is_name};
use super::{Command, home_folder, pipelines};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Shell,
    /// Recipes that are indented below their names.
    Make,
    Tox,
    /// A program whose strings hold the commands.
    Program,
    Package,
    Toml,
    Yaml,
}

pub(super) const NAMES: &[(&str, Format)] = &[
    ("Makefile", Format::Make),
    ("makefile", Format::Make),
    ("GNUmakefile", Format::Make),
    ("justfile", Format::Make),
    ("Justfile", Format::Make),
    (".justfile", Format::Make),
    ("tox.ini", Format::Tox),
    ("noxfile.py", Format::Program),
    ("Rakefile", Format::Program),
    ("Jenkinsfile", Format::Program),
    ("deno.json", Format::Package),
    ("deno.jsonc", Format::Package),
    ("package.json", Format::Package),
    ("pyproject.toml", Format::Toml),
    ("tox.toml", Format::Toml),
    ("hatch.toml", Format::Toml),
    ("pixi.toml", Format::Toml),
    ("mise.toml", Format::Toml),
    (".mise.toml", Format::Toml),
    ("Pipfile", Format::Toml),
    ("Taskfile.yml", Format::Yaml),
    ("Taskfile.yaml", Format::Yaml),
    (".gitlab-ci.yml", Format::Yaml),
    (".travis.yml", Format::Yaml),
    (".drone.yml", Format::Yaml),
    (".woodpecker.yml", Format::Yaml),
    ("azure-pipelines.yml", Format::Yaml),
    ("bitbucket-pipelines.yml", Format::Yaml),
    ("buildspec.yml", Format::Yaml),
];

/// The keys of a TOML file below which strings are commands.
const TASK_KEYS: &[&str] = &["tasks", "scripts", "commands"];

impl Format {
    pub fn of(file: &str) -> Option<Format> {
        let named = NAMES.iter().find(|(name, _)| *name == path::file_name(file));
        named.map(|&(_, format)| format).or_else(|| match path::extension(file) {
            "sh" | "bash" => Some(Format::Shell),
            "mk" => Some(Format::Make),
            "yml" | "yaml" => {
                pipelines::FOLDERS.iter().any(|folder| path::below(folder, file).is_some()).then_some(Format::Yaml)
            }
            _ => None,
        })
    }

    /// Whether its commands start in the file's own folder, wherever that is.
    pub fn is_run_in_place(self) -> bool {
        !matches!(self, Format::Shell | Format::Yaml)
    }
}

pub(super) fn read(file: &str, text: &str) -> Vec<Command> {
    let shell = Shell::new(file, home_folder(file));
    match Format::of(file) {
        Some(Format::Shell) => shell.run(text),
        Some(Format::Make) => recipes(shell, text),
        Some(Format::Tox) => tox(&shell, text),
        Some(Format::Program) => program(&shell, text),
        Some(Format::Package) => package(&shell, text),
        Some(Format::Toml) => task_tables(&shell, &toml::from_str(text).unwrap_or_default()),
        Some(Format::Yaml) => pipelines::read(&shell, text),
        None => Vec::new(),
    }
}

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// The scripts of npm, or the tasks of Deno, whose file may have comments and trailing commas.
fn package(shell: &Shell, text: &str) -> Vec<Command> {
    let package = crate::json::parse(text).unwrap_or_default();
    let scripts = ["scripts", "tasks"].into_iter().filter_map(|key| package[key].as_object()).flatten();
    let lines = scripts.filter_map(|(_, script)| script.as_str().or(script["command"].as_str()));
    lines.flat_map(|line| shell.run(line)).collect()
}

/// Writes `${{ matrix.os }}`, `{{ name }}`, `{{.NAME}}` and `{posargs:default}` as the shell writes variables.
pub(super) fn with_shell_variables(text: &str) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let text = pattern!(r"\$?\{\{\s*(?:env\.|\.)?([\w.-]*).*?\}\}").replace_all(text, "$${$1}");
    let text = pattern!(r"\{(?:posargs|args):?([^{}]*)\}").replace_all(&text, "$1");
    pattern!(r"\{(?:toxinidir|tox_root|root)\}").replace_all(&text, ".").into_owned()
}

/// A Makefile or justfile. Each line of a recipe runs in a shell of its own.
fn recipes(mut shell: Shell, text: &str) -> Vec<Command> {
    let text = pattern!(r"\$\(([\w.-]+)\)").replace_all(text, "$${$1}").replace("$$", "$").replace("\\\n", " ");
    let text = with_shell_variables(&text);
    let mut recipe_lines = Vec::new();
    for line in text.lines() {
        let definition = pattern!(r"^ *(export +)?([\w.-]+) *[:?+]*= *(.*)").captures(line);
        match definition.filter(|found| !line.starts_with(' ') || line.contains(&format!("{} ", &found[2]))) {
            Some(found) => {
                let value = found[3].trim();
                let quoted = shell_words::split(value).ok().filter(|words| words.len() == 1);
                let value = quoted.as_ref().map_or(value, |words| &words[0]);
                if found.get(1).is_some() { shell.export(&found[2], value) } else { shell.assign(&found[2], value) }
            }
            None if line.starts_with([' ', '\t']) => recipe_lines.push(line),
            None => recipe_lines.extend(line.split_once(';').filter(|_| !line.starts_with('#')).map(|(_, it)| it)),
        }
    }
    recipe_lines.iter().flat_map(|line| shell.run(line.trim_start_matches([' ', '\t', '@', '-', '+']))).collect()
}

fn tox(shell: &Shell, text: &str) -> Vec<Command> {
    let text = with_shell_variables(&text.replace("\\\n", " "));
    let mut commands = Vec::new();
    for section in text.split("\n[") {
        let (mut shell, mut key, mut scripts) = (shell.clone(), "", Vec::new());
        for line in section.lines() {
            let option = line.split_once('=').filter(|_| !line.starts_with([' ', '\t']));
            key = option.map_or(key, |(key, _)| key.trim());
            let value = option.map_or(line, |(_, value)| value).trim();
            // A line may start with the environments that it is for, as in `py312,!slow: pytest`.
            let value = value.split_once(": ").filter(|(factors, _)| !factors.contains(' ')).map_or(value, |it| it.1);
            match (key, value.split_once('=')) {
                ("commands" | "commands_pre" | "commands_post", _) => scripts.push(value),
                ("changedir" | "change_dir", _) if !value.is_empty() => shell.change_folder(value),
                ("setenv" | "set_env", Some((name, value))) => shell.export(name.trim(), value.trim()),
                _ => {}
            }
        }
        commands.extend(scripts.iter().flat_map(|script| shell.run(script)));
    }
    commands
}

/// The strings of each call that starts a process, and the options of Rake's task for RSpec.
fn program(shell: &Shell, text: &str) -> Vec<Command> {
    let calls = pattern!(
        r"(?m)^[^#\n]*?(?:\b(?:run|sh|system)\(((?:[^()]|\([^()]*\))*)|\b(?:sh|system) (.*)|\.(pattern|exclude_pattern|rspec_opts) *= *(.*))"
    );
    let strings = pattern!(r#"(\w+=)|"([^"\n]*)"|'([^'\n]*)'"#);
    let script = |call: regex_lite::Captures<'_>| {
        let arguments = [1, 2, 4].into_iter().find_map(|group| call.get(group)).map_or("", |found| found.as_str());
        let positional = strings.captures_iter(arguments).take_while(|string| string.get(1).is_none());
        let words: Vec<&str> = positional.filter_map(|it| Some(it.get(2).or(it.get(3))?.as_str())).collect();
        let script = match (call.get(3).map(|option| option.as_str()), &words[..]) {
            (Some("rspec_opts"), _) => format!("rspec {}", words.join(" ")),
            (Some(option), _) => format!("rspec --{} '{}'", option.replace('_', "-"), words.join(",")),
            (None, [script]) => (*script).to_owned(),
            (None, _) => shell_words::join(words),
        };
        pattern!(r"[#$]?\{([\w.]+)\}").replace_all(&script, "$${$1}").into_owned()
    };
    calls.captures_iter(text).flat_map(|call| shell.run(&script(call))).collect()
}

fn task_tables(shell: &Shell, table: &Value) -> Vec<Command> {
    let entries = table.as_object().into_iter().flatten();
    let commands = |(key, value): (&String, &Value)| {
        if TASK_KEYS.contains(&key.as_str()) { tasks(shell, value) } else { task_tables(shell, value) }
    };
    entries.flat_map(commands).collect()
}

fn tasks(shell: &Shell, task: &Value) -> Vec<Command> {
    match task {
        Value::String(script) => shell.run(&with_shell_variables(script)),
        // A list holds either the words of one command or several commands.
        Value::Array(items) if items.first().and_then(Value::as_str).is_some_and(is_name) => {
            shell.run(&with_shell_variables(&shell_words::join(items.iter().filter_map(Value::as_str))))
        }
        Value::Array(items) => items.iter().flat_map(|item| tasks(shell, item)).collect(),
        Value::Object(table) => {
            let shell = pipelines::configured(shell, task);
            let parts = table.iter().filter(|(key, _)| !matches!(key.as_str(), "help" | "description" | "env"));
            parts.flat_map(|(_, part)| tasks(&shell, part)).collect()
        }
        _ => Vec::new(),
    }
}

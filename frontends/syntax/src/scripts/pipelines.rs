//! Jobs and tasks in YAML. The services that read them agree on so much that one walk serves them all.

use serde_json::Value;

use super::Command;
use super::formats::with_shell_variables;
use super::shell::Shell;

/// The folders at the root in which any YAML file may hold jobs.
pub(super) const FOLDERS: &[&str] =
    &[".github/workflows", ".github/actions", ".gitlab", ".circleci", ".buildkite", ".woodpecker", ".azure-pipelines"];

const SCRIPT_KEYS: &[&str] = &["run", "script", "command", "commands", "cmd", "cmds", "bash"];
const FOLDER_KEYS: &[&str] = &["working-directory", "working_directory", "workingDirectory", "dir", "cwd"];
const VARIABLE_KEYS: &[&str] = &["vars", "variables", "env", "environment"];

pub(super) fn read(shell: &Shell, text: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    match serde_saphyr::from_str(text) {
        Ok(document) => walk(shell, &document, &mut commands),
        // A template is not YAML yet, but its lines still show the commands.
        Err(_) => {
            for line in text.lines().map(|line| line.trim_start_matches([' ', '-'])) {
                let keyed = line.split_once(": ").filter(|(key, _)| SCRIPT_KEYS.contains(key));
                commands.extend(shell.run(&with_shell_variables(keyed.map_or(line, |(_, script)| script))));
            }
        }
    }
    commands
}

fn walk(shell: &Shell, node: &Value, commands: &mut Vec<Command>) {
    match node {
        Value::Array(items) => items.iter().for_each(|item| walk(shell, item, commands)),
        Value::Object(table) => {
            let shell = configured(shell, node);
            for (key, value) in table {
                let script = with_shell_variables(&texts(value).collect::<Vec<_>>().join("\n"));
                match key.as_str() {
                    // Task starts a shell for each command, where a job has one for all.
                    "cmds" => commands.extend(texts(value).flat_map(|it| shell.run(&with_shell_variables(it)))),
                    key if SCRIPT_KEYS.contains(&key) => commands.extend(shell.run(&script)),
                    _ => {}
                }
                walk(&shell, value, commands);
            }
        }
        _ => {}
    }
}

/// The shell of a job, step or task: with its matrix, variables and working folder.
pub(super) fn configured(outer: &Shell, job: &Value) -> Shell {
    let mut shell = outer.clone();
    add_matrix(&mut shell, "matrix", &job["strategy"]["matrix"]);
    add_matrix(&mut shell, "", &job["parallel"]["matrix"]);
    for (name, value) in VARIABLE_KEYS.iter().filter_map(|key| job[key].as_object()).flatten() {
        texts(value).for_each(|value| shell.export(name, &with_shell_variables(value)));
    }
    let places = [job, &job["defaults"]["run"]];
    let folder = FOLDER_KEYS.iter().find_map(|key| places.iter().find_map(|place| place[key].as_str()));
    // A step's folder replaces that of its job, and a job's home folder is the checkout.
    if let Some(folder) = folder.filter(|folder| !folder.starts_with(['~', '/'])) {
        shell.change_folder("-");
        shell.change_folder(&with_shell_variables(folder));
    }
    shell
}

fn add_matrix(shell: &mut Shell, name: &str, values: &Value) {
    match values {
        Value::String(value) => shell.assign(name, &with_shell_variables(value)),
        Value::Array(items) => items.iter().for_each(|item| add_matrix(shell, name, item)),
        Value::Object(table) => {
            for (key, value) in table.iter().filter(|(key, _)| *key != "exclude") {
                let inner = if key == "include" { name.to_owned() } else { format!("{name}.{key}") };
                add_matrix(shell, inner.trim_start_matches('.'), value);
            }
        }
        _ => {}
    }
}

/// A string, or the strings in a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

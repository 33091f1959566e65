//! The command lines in a repository's scripts, and the tests that each of them runs.
//!
//! A frontend describes its runner as a [`Runner`] and calls [`add_context`] on the tests of each file. Tests that
//! some command treats differently then differ in context. A script never takes a test out of the listed suite.

mod filters;
mod formats;
mod invocation;
mod lexer;
mod pipelines;
mod runner;
mod shell;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_ir::suite::TestRun;

pub use filters::{
    Filter, NameTest, PathSyntax, Paths, ReadNames, TestName, by_path_ending, by_pattern, by_substring, split_globs,
};
use formats::Format;
pub use invocation::Invocation;
pub use runner::{Flag, Runner};

/// Folders whose scripts are run from the folder above, and so belong to it.
const SCRIPT_FOLDERS: &[&str] = &[
    ".azure-pipelines",
    ".buildkite",
    ".ci",
    ".circleci",
    ".github",
    ".gitlab",
    ".woodpecker",
    "bin",
    "ci",
    "hack",
    "script",
    "scripts",
    "tools",
];

/// One simple command of a script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The script that holds it.
    pub file: String,
    /// The working folder.
    pub folder: String,
    pub environment: Vec<(String, String)>,
    /// Known variables are filled in, and any other is written `${NAME}`. A path that starts with `/` starts at
    /// the root of the repository.
    pub words: Vec<String>,
}

/// Adds to each test of `file` what the commands that start `runner` make of it.
pub fn add_context(link: &Link<'_>, runner: &'static Runner, file: &str, runs: &mut [TestRun<'_>]) {
    invocations(link, &link.project_of(file), runner).iter().for_each(|it| it.add_context(file, runs));
}

/// The commands that start `runner` and may reach the tests of `project`.
pub fn invocations(link: &Link<'_>, project: &str, runner: &'static Runner) -> Arc<Vec<Invocation>> {
    link.shared(format!("{} in {project}", runner.programs.join(", ")), |link| {
        let commands = commands(link, project);
        commands.iter().filter_map(|command| Invocation::read(link, runner, command, project)).collect()
    })
}

/// The commands in the scripts of `project` and of the folders above it.
pub fn commands(link: &Link<'_>, project: &str) -> Arc<Vec<Command>> {
    link.shared(project, |link| {
        let mut commands = Vec::new();
        for file in script_files(link, project) {
            commands.extend(commands_in(link, file).iter().cloned());
        }
        let forwarded: Vec<_> = commands.iter().flat_map(|command| through_package_script(link, command)).collect();
        commands.extend(forwarded);
        commands
    })
}

/// If `file` is a script, the folder whose projects it may run.
pub fn folder_served_by(file: &str) -> Option<&str> {
    Format::of(file).map(|_| home_folder(file))
}

/// The folder that a script is taken to be run from.
fn home_folder(file: &str) -> &str {
    let outermost = path::ancestors(file).filter(|folder| SCRIPT_FOLDERS.contains(&path::file_name(folder))).last();
    let is_run_in_place = Format::of(file).is_some_and(Format::is_run_in_place);
    path::folder(outermost.filter(|_| !is_run_in_place).unwrap_or(file))
}

fn script_files<'w>(link: &Link<'w>, project: &str) -> Vec<&'w str> {
    let mut files: Vec<&str> = formats::NAMES.iter().flat_map(|(name, _)| link.files_named(name)).collect();
    files.extend(["sh", "bash", "mk"].iter().flat_map(|extension| link.files_below("", extension)));
    for folder in pipelines::FOLDERS {
        files.extend(["yml", "yaml"].iter().flat_map(|extension| link.files_below(folder, extension)));
    }
    files.sort_unstable();
    files.dedup();
    files.retain(|file| {
        let home = home_folder(file);
        path::is_within(home, project) || path::is_within(project, home) && *link.project_of(file) == project
    });
    files
}

/// Every project of a monorepo reads the scripts at its root, and each has a workspace of its own. So the
/// commands of a file, which depend on its path and text alone, are remembered across workspaces.
fn commands_in(link: &Link<'_>, file: &str) -> Arc<[Command]> {
    type Parsed = FxHashMap<(String, Arc<str>), Arc<[Command]>>;
    static PARSED: LazyLock<Mutex<Parsed>> = LazyLock::new(Mutex::default);
    let parsed = || PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(text) = link.text(file) else { return Arc::default() };
    let key = (file.to_owned(), text);
    let known = parsed().get(&key).cloned();
    known.unwrap_or_else(|| {
        let commands: Arc<[Command]> = formats::read(file, &key.1).into();
        parsed().insert(key, Arc::clone(&commands));
        commands
    })
}

/// What `npm test -- ARGUMENTS` and its kin run. Without arguments, the script is a command in its own right.
fn through_package_script(link: &Link<'_>, command: &Command) -> Vec<Command> {
    let is_manager = |word: &&String| matches!(word.as_str(), "npm" | "pnpm" | "yarn" | "bun");
    let mut words = command.words.iter().skip_while(|word| !is_manager(word)).skip(1);
    let mut folder = Some(command.folder.clone());
    let name = loop {
        match words.next().map(String::as_str) {
            None => return Vec::new(),
            Some("-C" | "--dir" | "--prefix" | "--cwd" | "-w" | "--workspace") => {
                folder = words.next().and_then(|target| shell::resolve(&command.folder, target));
            }
            Some("-F" | "--filter") => drop(words.next()),
            Some(word) if word.starts_with('-') || matches!(word, "run" | "run-script") => {}
            Some(name) => break name,
        }
    };
    let arguments: Vec<&String> = words.filter(|word| *word != "--").collect();
    let Some(folder) = folder.filter(|_| !arguments.is_empty()) else { return Vec::new() };
    let scripts = package_scripts(link, &folder);
    let Some(script) = scripts.0[name].as_str() else { return Vec::new() };
    let mut shell = shell::Shell::new(&command.file, &folder);
    command.environment.iter().for_each(|(name, value)| shell.export(name, value));
    shell.run(&format!("{script} {}", shell_words::join(arguments)))
}

struct PackageScripts(serde_json::Value);

fn package_scripts(link: &Link<'_>, folder: &str) -> Arc<PackageScripts> {
    link.shared(folder, |link| {
        let text = link.text(&path::child(folder, "package.json"));
        let package: serde_json::Value = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        PackageScripts(package["scripts"].clone())
    })
}

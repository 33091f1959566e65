//! Follows a shell script just far enough to know each command's words, variables and working folder.
//!
//! Every branch is taken, so a variable may hold several values. A command then counts once for each.

use std::collections::BTreeMap;

use testaudit_ir::path;

use super::Command;
use super::lexer::{self, Piece};

/// The forms of one command, or the values of one variable, that are followed.
const MOST_VARIANTS: usize = 32;
const LONGEST_COMMAND: usize = 16_384;
const LONGEST_VALUE: usize = 2_048;
const DEEPEST_NESTING: usize = 4;

/// Words that stand before a command without changing its arguments.
const PREFIXES: &[&str] =
    &["if", "then", "else", "elif", "do", "while", "until", "!", "{", "time", "exec", "env", "cross-env", "sudo"];

const DECLARATIONS: &[&str] = &["export", "local", "readonly", "declare"];

/// Words after which an argument is a script of its own.
const EVALUATORS: &[&str] = &["eval", "-c", "-lc", "-ec", "--run", "concurrently", "cross-env-shell"];

const ROOT_VARIABLES: &[&str] = &["GITHUB_WORKSPACE", "github.workspace", "CI_PROJECT_DIR"];

#[derive(Clone)]
pub(super) struct Shell {
    file: String,
    /// The folder in which the script starts.
    home: String,
    folders: Vec<String>,
    variables: BTreeMap<String, Vec<String>>,
    environment: BTreeMap<String, String>,
    depth: usize,
}

/// The path that a word names, seen from `folder`.
pub(super) fn resolve(folder: &str, word: &str) -> Option<String> {
    path::join(if word.starts_with('/') { "" } else { folder }, word).filter(|path| !path.contains("${"))
}

impl Shell {
    pub fn new(file: &str, folder: &str) -> Shell {
        Shell {
            file: file.to_owned(),
            home: folder.to_owned(),
            folders: vec![folder.to_owned()],
            variables: ROOT_VARIABLES.iter().map(|&name| (name.to_owned(), vec!["/.".to_owned()])).collect(),
            environment: BTreeMap::new(),
            depth: 0,
        }
    }

    /// Adds a value that the variable may hold.
    pub fn assign(&mut self, name: &str, value: &str) {
        let added = self.expand(value, &mut Vec::new());
        let values = self.variables.entry(name.to_owned()).or_default();
        for value in added {
            if values.len() < MOST_VARIANTS && value.len() < LONGEST_VALUE && !values.contains(&value) {
                values.push(value);
            }
        }
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.assign(name, value);
        self.environment.insert(name.to_owned(), value.to_owned());
    }

    pub fn change_folder(&mut self, target: &str) {
        let targets = self.expand(target, &mut Vec::new());
        let known = |folder: &str, target: &str| resolve(folder, target).filter(|_| target != "-");
        let each = self.folders.iter().flat_map(|folder| targets.iter().map(move |target| known(folder, target)));
        let mut folders: Vec<_> = each.map(|folder| folder.unwrap_or_else(|| self.home.clone())).collect();
        folders.sort_unstable();
        folders.dedup();
        folders.truncate(MOST_VARIANTS);
        self.folders = folders;
    }

    /// The commands of `script`. It runs as a subshell, so it leaves this one as it was.
    pub fn run(&self, script: &str) -> Vec<Command> {
        if self.depth > DEEPEST_NESTING {
            return Vec::new();
        }
        let mut shell = Shell { depth: self.depth + 1, ..self.clone() };
        let (mut commands, mut outer_folders) = (Vec::new(), Vec::new());
        for piece in lexer::pieces(&script.replace("\\\n", " ")) {
            match piece {
                Piece::EnterSubshell => outer_folders.push(shell.folders.clone()),
                Piece::LeaveSubshell => shell.folders = outer_folders.pop().unwrap_or(shell.folders),
                Piece::Command(text) => shell.run_command(text.trim(), &mut commands),
            }
        }
        commands
    }

    fn run_command(&mut self, text: &str, commands: &mut Vec<Command>) {
        if let Some((name, items)) = text.split_once("=(").filter(|(name, _)| is_name(name.trim_end_matches('+'))) {
            return self.assign(name.trim_end_matches('+'), &items.trim_end_matches(')').replace('\n', " "));
        }
        let mut targets = Vec::new();
        for variant in self.expand(text, commands) {
            let words = without_redirections(shell_words::split(&variant).unwrap_or_default());
            let is_prefix = |word: &&String| {
                PREFIXES.contains(&word.as_str()) || DECLARATIONS.contains(&word.as_str()) || assignment(word).is_some()
            };
            let (prefixes, words) = words.split_at(words.iter().take_while(is_prefix).count());
            let assignments = prefixes.iter().filter_map(|word| assignment(word));
            match words {
                [] if prefixes.iter().any(|word| word == "export") => {
                    assignments.for_each(|(name, value)| self.export(name, value));
                }
                [] => assignments.for_each(|(name, value)| self.assign(name, value)),
                [verb, .., target] if verb == "cd" || verb == "pushd" => targets.push(target.clone()),
                [verb, ..] if verb == "popd" => self.folders = vec![self.home.clone()],
                [verb, name, _, values @ ..] if verb == "for" => {
                    self.variables.remove(name);
                    // Each match of a glob gets a run of its own, so the value is not one path.
                    values.iter().filter(|value| !value.contains('*')).for_each(|value| self.assign(name, value));
                }
                _ => self.record(assignments, words, commands),
            }
        }
        if !targets.is_empty() {
            self.variables.insert("cd".to_owned(), targets);
            self.change_folder("$cd");
        }
    }

    fn record<'a>(&self, own: impl Iterator<Item = (&'a str, &'a str)>, words: &[String], commands: &mut Vec<Command>) {
        let mut environment = self.environment.clone();
        environment.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
        commands.extend(self.folders.iter().map(|folder| Command {
            file: self.file.clone(),
            folder: folder.clone(),
            environment: environment.clone().into_iter().collect(),
            words: words.to_vec(),
        }));
        let evaluated = words.iter().skip_while(|word| !EVALUATORS.contains(&word.as_str()));
        commands.extend(evaluated.filter(|word| word.contains(' ')).flat_map(|script| self.run(script)));
    }

    /// Each text that `text` may become. The commands that it substitutes are added to `commands`.
    fn expand(&self, text: &str, commands: &mut Vec<Command>) -> Vec<String> {
        let (mut variants, mut rest) = (vec![String::new()], text);
        while let Some(start) = rest.find('$') {
            let (before, reference) = rest.split_at(start);
            let length = match reference.as_bytes().get(1) {
                Some(b'(' | b'{') => lexer::end_of_unit(reference.as_bytes(), 0),
                Some(b'@' | b'*') => 2,
                _ => {
                    1 + reference[1..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
                }
            };
            let values = self.values(&reference[..length], commands);
            let joined = variants.iter().flat_map(|head| values.iter().map(move |it| format!("{head}{before}{it}")));
            variants = joined.filter(|variant| variant.len() < LONGEST_COMMAND).take(MOST_VARIANTS).collect();
            rest = &reference[length..];
        }
        variants.into_iter().map(|variant| variant + rest).collect()
    }

    fn values(&self, reference: &str, commands: &mut Vec<Command>) -> Vec<String> {
        if let Some(script) = reference.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')')) {
            commands.extend(self.run(script));
            return vec![self.output_of(script)];
        }
        if reference == "$" {
            return vec![reference.to_owned()];
        }
        let inner = reference[1..].trim_start_matches('{').trim_end_matches('}').trim_end_matches("[@]");
        let default = inner.split_once(":-").or_else(|| inner.split_once(":="));
        let name = default.map_or(inner, |(name, _)| name);
        match (self.variables.get(name), default) {
            (Some(values), _) if !values.is_empty() => values.clone(),
            (_, Some((_, default))) => vec![default.to_owned()],
            _ if matches!(name, "PWD" | "CURDIR") => vec![".".to_owned()],
            _ => vec![format!("${{{}}}", name.replace(|letter: char| !is_in_name(letter), ""))],
        }
    }

    /// What the usual ways of finding a folder print.
    fn output_of(&self, script: &str) -> String {
        let mut words = script.split_whitespace();
        match (words.next(), words.next()) {
            (Some("pwd"), None) => ".".to_owned(),
            (Some("find" | "ls"), Some(folder)) if !folder.starts_with('-') => folder.to_owned(),
            _ if script.contains("--show-toplevel") => "/.".to_owned(),
            _ if script.contains("dirname") && (script.contains("$0") || script.contains("BASH_SOURCE")) => {
                let steps_up = script.matches("dirname").count() + script.matches("..").count();
                format!("/{}{}", self.file, "/..".repeat(steps_up))
            }
            _ => "${}".to_owned(),
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.-".contains(letter)
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') && text.chars().all(is_in_name)
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').map(|(name, value)| (name.trim_end_matches('+'), value)).filter(|(name, _)| is_name(name))
}

fn without_redirections(mut words: Vec<String>) -> Vec<String> {
    let is_redirection =
        |word: &String| word.trim_start_matches(['1', '2', '&']).starts_with(['>', '<']) && !word.starts_with("<root");
    words.truncate(words.iter().position(is_redirection).unwrap_or(words.len()));
    words
}

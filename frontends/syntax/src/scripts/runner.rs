//! A runner's command line, described as a table.

use testaudit_ir::path;

use super::{Command, PathSyntax, ReadNames};

/// Before a runner's name, these words show that it is not being started.
const OTHER_VERBS: &[&str] = &["echo", "printf", "install", "uninstall", "add", "which", "grep", "import"];

/// Flags of a launcher, such as `uv run`, whose value names a package and not the program.
const PACKAGE_FLAGS: &[&str] = &["--with", "--group", "--extra", "--package", "--from"];

/// Flags of a launcher that change the working folder.
const FOLDER_FLAGS: &[&str] = &["--directory", "--dir", "--cwd", "--prefix", "-C"];

pub struct Runner {
    /// The words that start it, such as `pytest` or `go test`. The first that fits counts, so `vitest run` must
    /// come before `vitest`. A word that starts with `-` may follow other flags, as in `node --test`.
    pub programs: &'static [&'static str],
    /// How to read an argument that belongs to no flag; `None` if it is no path, such as a task.
    pub operands: Option<PathSyntax>,
    /// Each flag under all its names, with spaces between them. A value follows a space or `=`.
    pub flags: &'static [(&'static str, Flag)],
    /// The environment variable that holds further arguments, such as `PYTEST_ADDOPTS`.
    pub options_variable: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Flag {
    /// Takes no value. The word after a flag that is not listed counts both as its value and as an operand.
    Switch,
    /// Takes a value that tells no tests apart. That includes a filter by marker, since a test's markers are
    /// part of its context already.
    Value,
    /// Names a settings file.
    Settings,
    /// Names the folder to run in.
    Folder,
    Paths(PathSyntax),
    ExcludedPaths(PathSyntax),
    Names(ReadNames),
    ExcludedNames(ReadNames),
}

pub(super) enum Argument {
    /// With the names of the flag, and its value.
    Flag(&'static str, Flag, String),
    Operand(String),
    /// An operand, or the value of a flag that the table lacks.
    Doubtful(String),
}

impl Runner {
    /// The arguments, if the command starts this runner.
    pub(super) fn arguments(&self, command: &Command) -> Option<Vec<Argument>> {
        let words = &command.words[..];
        let (start, own) = (0..words.len())
            .take_while(|&at| !OTHER_VERBS.contains(&words[at].as_str()))
            .filter(|&at| at == 0 || !PACKAGE_FLAGS.contains(&words[at - 1].as_str()))
            .find_map(|at| Some((at, self.programs.iter().find_map(|program| after(program, &words[at..]))?)))?;
        let folders = words[..start].windows(2).filter(|pair| FOLDER_FLAGS.contains(&pair[0].as_str()));
        let mut arguments: Vec<_> = folders.map(|pair| Argument::Flag("", Flag::Folder, pair[1].clone())).collect();
        let options = command.environment.iter().filter(|(name, _)| Some(name.as_str()) == self.options_variable);
        let options = options.flat_map(|(_, value)| shell_words::split(value).unwrap_or_default());
        arguments.extend(self.parse(options.chain(own)));
        Some(arguments)
    }

    fn parse(&self, words: impl Iterator<Item = String>) -> Vec<Argument> {
        let (mut words, mut arguments, mut follows_unknown_flag) = (words.peekable(), Vec::new(), false);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                arguments.push(if follows_unknown_flag { Argument::Doubtful(word) } else { Argument::Operand(word) });
                follows_unknown_flag = false;
                continue;
            }
            let known = self.flag_and_value(&word);
            follows_unknown_flag = known.is_none() && word != "--" && !word.contains('=');
            if let Some(((names, flag), value)) = known.filter(|((_, flag), _)| !matches!(flag, Flag::Switch)) {
                // Some values are optional, so another flag is never taken for one.
                let value = value.map(str::to_owned).or_else(|| words.next_if(|next| !next.starts_with('-')));
                arguments.extend(value.map(|value| Argument::Flag(names, flag, value)));
            }
        }
        arguments
    }

    fn flag_and_value<'a>(&self, word: &'a str) -> Option<((&'static str, Flag), Option<&'a str>)> {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        self.flag(name).map(|flag| (flag, value)).or_else(|| {
            // A short flag may be joined to switches before it and to its value, as in `-xkslow`.
            let letters = word.char_indices().skip(1).map(|(at, letter)| (at, self.flag(&format!("-{letter}"))));
            let mut known = letters.map_while(|(at, flag)| Some((at, flag?)));
            let (at, flag) = known.find(|(at, (_, flag))| !matches!(flag, Flag::Switch) || at + 1 == word.len())?;
            Some((flag, word.get(at + 1..).filter(|value| !value.is_empty())))
        })
    }

    fn flag(&self, name: &str) -> Option<(&'static str, Flag)> {
        self.flags.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).copied()
    }
}

/// The arguments in `words`, if those start with `program`.
fn after(program: &str, words: &[String]) -> Option<Vec<String>> {
    let (mut expected, (first, rest)) = (program.split(' '), words.split_first()?);
    // A variable that is set elsewhere is taken at its name, as in `$(GO) test`.
    let variable = first.strip_prefix("${").and_then(|name| name.strip_suffix('}')).map(str::to_lowercase);
    let name = variable.as_deref().unwrap_or_else(|| path::file_name(first));
    if Some(name.trim_end_matches(".js").trim_end_matches(".mjs")) != expected.next() {
        return None;
    }
    let mut rest = rest.to_vec();
    for word in expected {
        rest.remove(rest.iter().position(|own| own == word).filter(|&at| at == 0 || word.starts_with('-'))?);
    }
    Some(rest)
}

//! One command that starts a runner, and what it makes of each test.

use testaudit_core::link::Link;
use testaudit_core::path;
use testaudit_core::suite::{Context, TestRun};

use super::runner::Argument;
use super::shell::resolve;
use super::{Command, Flag, NameTest, PathSyntax, Paths, Runner, TestName, is_within};

/// In the name of a variable that cannot be read, these words suggest that it picks the tests. Any other, such
/// as `$ARGS`, passes on what a person types.
const PATH_WORDS: &[&str] = &["dir", "path", "folder", "suite", "matrix"];

pub struct Invocation {
    pub command: Command,
    /// The folder that it runs in, after any flag that changes it.
    pub folder: String,
    /// The settings file that a flag names.
    pub settings: Option<String>,
    description: String,
    /// With none, it takes all in its folder.
    targets: Vec<Target>,
    /// Operands that may be values of flags instead.
    doubtful: Vec<Target>,
    excluded: Vec<Target>,
    /// Each of these paths ends in a variable that cannot be read, so each folder below may be a run of its own.
    split_folders: Vec<String>,
    names: Vec<Option<NameTest>>,
    excluded_names: Vec<Option<NameTest>>,
}

/// Files, or some tests of a file.
struct Target {
    paths: Paths,
    part: Part,
}

enum Part {
    Whole,
    /// `file::Class::test`
    Named(String),
    /// `file:12`, or `file[1:2]` with no lines.
    Placed(Vec<u32>),
}

impl Invocation {
    /// `None` if the command does not start `runner`.
    pub fn read(link: &Link<'_>, runner: &Runner, command: &Command, project: &str) -> Option<Invocation> {
        let arguments = runner.arguments(command)?;
        let mut invocation = Invocation {
            description: format!("`{}` in {}", command.words.join(" "), command.file),
            command: command.clone(),
            folder: command.folder.clone(),
            settings: None,
            targets: Vec::new(),
            doubtful: Vec::new(),
            excluded: Vec::new(),
            split_folders: Vec::new(),
            names: Vec::new(),
            excluded_names: Vec::new(),
        };
        for argument in &arguments {
            if let Argument::Flag(Flag::Folder, folder) = argument {
                invocation.folder = resolve(&invocation.folder, folder).unwrap_or(invocation.folder);
            }
        }
        if !invocation.folder.is_empty() {
            invocation.description += &format!(", from {}", invocation.folder);
        }
        arguments.iter().for_each(|argument| invocation.add(link, runner, argument, project));
        Some(invocation)
    }

    fn add(&mut self, link: &Link<'_>, runner: &Runner, argument: &Argument, project: &str) {
        let (flag, value) = match argument {
            Argument::Flag(flag, value) => (*flag, value),
            Argument::Operand(word) | Argument::Doubtful(word) => {
                (runner.operands.map_or(Flag::Value, Flag::Paths), word)
            }
        };
        let unread = value.split_once("${");
        match flag {
            Flag::Switch | Flag::Value | Flag::Folder => {}
            Flag::Settings => self.settings = resolve(&self.folder, value),
            // What a person may type as a filter is no part of the repository.
            Flag::Names(_) | Flag::ExcludedNames(_) if unread.is_some() => {}
            Flag::Names(read) => self.names.push(read(value)),
            Flag::ExcludedNames(read) => self.excluded_names.push(read(value)),
            Flag::Paths(syntax) | Flag::ExcludedPaths(syntax) => {
                let is_doubtful = matches!(argument, Argument::Doubtful(_));
                let Some(value) = self.readable_path(value, is_doubtful) else { return };
                let target = Target::new(link, syntax, [&self.folder, project], value);
                match flag {
                    Flag::ExcludedPaths(_) => self.excluded.extend(target),
                    _ if is_doubtful => self.doubtful.extend(target),
                    _ => self.targets.extend(target),
                }
            }
        }
    }

    /// The part of a path that says which files it names, if variables leave one.
    fn readable_path<'v>(&mut self, word: &'v str, is_doubtful: bool) -> Option<&'v str> {
        let Some((before, variable)) = word.split_once("${") else { return Some(word) };
        // A variable before a path stands for the folder in which the project lies.
        let below = variable.split_once("}/").map(|(_, below)| below);
        if let Some(below) = below.filter(|below| before.is_empty() && !below.contains("${")) {
            return Some(below);
        }
        let picks_tests = !is_doubtful && PATH_WORDS.iter().any(|word| variable.to_lowercase().contains(word));
        if before.contains('/') || picks_tests {
            self.split_folders.extend(resolve(&self.folder, path::folder(before)));
        }
        None
    }

    /// Whether its paths let it take some test of the file. Settings files are the frontend's to read.
    pub fn takes(&self, file: &str) -> bool {
        let is_named = self.targets.iter().chain(&self.doubtful).any(|target| target.paths.matches(file));
        (is_named || self.targets.is_empty() && is_within(&self.folder, file))
            && !self.excluded.iter().any(|target| matches!(target.part, Part::Whole) && target.paths.matches(file))
    }

    /// Gives the tests of `file` a context that equals another test's only if this command treats both alike.
    pub fn add_context(&self, file: &str, runs: &mut [TestRun<'_>]) {
        let (mut tokens, description) = (Vec::new(), &self.description);
        if self.split_folders.iter().any(|folder| is_within(folder, file)) {
            tokens.push(format!("{description} may pick the folder {}", path::folder(file)));
        }
        let is_taken = self.takes(file);
        let targets = || self.targets.iter().chain(&self.doubtful).filter(|target| target.paths.matches(file));
        let is_whole = targets().any(|target| matches!(target.part, Part::Whole));
        if is_taken && (is_whole || self.targets.is_empty()) {
            tokens.push(format!("{} by {description}", if is_whole { "named" } else { "run" }));
        }
        let picked: Vec<_> = targets().filter(|_| !is_whole).collect();
        let excluded: Vec<_> = self.excluded.iter().filter(|target| target.paths.matches(file)).collect();
        for run in runs {
            run.context.extend(tokens.iter().cloned().map(Context::Token));
            if !is_taken {
                continue;
            }
            let name = TestName::of(file, run);
            let mut filters: Vec<_> = picked.iter().filter_map(|target| target.part.picks(&name, run)).collect();
            filters.dedup();
            let left_out = excluded.iter().filter_map(|target| target.part.picks(&name, run));
            filters.extend(left_out.map(|how| format!("not {how}")));
            filters.extend(self.filter_by_name(&name, run));
            run.context.extend(filters.iter().map(|how| Context::NameFilter(format!("{how} by {description}"))));
        }
    }

    /// How the filters treat the test, unless they would treat it so under any name that they do not mention.
    fn filter_by_name(&self, name: &TestName<'_>, run: &TestRun<'_>) -> Option<String> {
        if self.names.iter().chain(&self.excluded_names).any(Option::is_none) {
            return Some(format!("the test at {}:{} may be picked", name.file, run.declaration.line()));
        }
        let takes = |name: &TestName<'_>| {
            (self.names.is_empty() || self.names.iter().flatten().any(|test| test(name)))
                && !self.excluded_names.iter().flatten().any(|test| test(name))
        };
        let is_taken = takes(name);
        (is_taken != takes(&TestName::default())).then(|| if is_taken { "picked" } else { "not picked" }.to_owned())
    }
}

impl Target {
    /// A script's working folder is partly a guess, so the path is looked for in each of `folders`.
    fn new(link: &Link<'_>, syntax: PathSyntax, folders: [&str; 2], word: &str) -> Option<Target> {
        let (pattern, part) = Part::split(word);
        let pattern = pattern.trim_end_matches("...");
        let fixed_part = pattern.find(['*', '?', '[', '{']).map_or(pattern, |at| path::folder(&pattern[..at]));
        let fixed_part = fixed_part.split(',').next().unwrap_or_default();
        let is_there = |folder: &&str| {
            resolve(folder, fixed_part).is_some_and(|path| link.exists(&path) || link.folder_exists(&path))
        };
        let folder = if syntax == PathSyntax::Fragment { folders[0] } else { folders.into_iter().find(is_there)? };
        Some(Target { paths: Paths::new(syntax, folder, pattern), part })
    }
}

impl Part {
    fn split(word: &str) -> (&str, Part) {
        if let Some((file, names)) = word.split_once("::") {
            return (file, Part::Named(names.to_owned()));
        }
        let (file, places) = word.split_at(word.find([':', '[']).unwrap_or(word.len()));
        if places.is_empty() || !places.chars().all(|letter| letter.is_ascii_digit() || ":[],-".contains(letter)) {
            return (word, Part::Whole);
        }
        let lines = places.split(':').filter(|_| places.starts_with(':')).filter_map(|line| line.parse().ok());
        (file, Part::Placed(lines.collect()))
    }

    /// How it singles out the test, in words that are equal only for tests that it treats alike.
    fn picks(&self, name: &TestName<'_>, run: &TestRun<'_>) -> Option<String> {
        let (file, line) = (name.file, run.declaration.line());
        match self {
            Part::Whole => None,
            Part::Named(names) => {
                let (full_name, names) = (name.titles.join("::"), names.split('[').next().unwrap_or_default());
                // A runner may also take a name as a prefix, so a longer name is told apart from both sides.
                let rest = full_name.strip_prefix(names)?;
                Some(if rest.is_empty() || rest.starts_with("::") { "picked" } else { "perhaps picked" }.to_owned())
            }
            Part::Placed(lines) => {
                // A line picks the test or group that starts last before it.
                let is_after_all = !lines.is_empty() && lines.iter().all(|chosen| *chosen < line);
                let groups = name.titles[..name.titles.len() - 1].join(" ");
                Some(if is_after_all {
                    format!("the group \"{groups}\" of {file} may be picked")
                } else {
                    format!("the test at {file}:{line} may be picked")
                })
            }
        }
    }
}

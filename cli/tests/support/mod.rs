//! Temporary projects and git repositories, cut off from the user's cache, git settings and CI variables.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_testaudit");

/// A folder named `project` in a temporary folder, which is also its home and holds its cache and undo patches.
pub struct Project {
    home: TempDir,
    pub root: PathBuf,
}

impl Project {
    /// From (path, text) pairs.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let home = tempfile::tempdir().unwrap();
        let project = Project { root: home.path().join("project"), home };
        fs::create_dir(&project.root).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A repository whose branch `main` has these files in one commit.
    pub fn repository(files: &[(&str, &str)]) -> Project {
        let project = Project::new(files);
        project.git("init --initial-branch=main");
        project.commit();
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Adds every file below `folder`.
    pub fn copy_from(&self, folder: &Path) {
        for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
            let file = entry.unwrap().into_path();
            if file.is_file() {
                self.write(file.strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            }
        }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Replaces every `old`, of which there must be one.
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Any program, in the root. `arguments` are split at spaces.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        let inherited = ["PATH", "SYSTEMROOT", "TMP"].map(|name| Some((name, std::env::var_os(name)?)));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.root)
            .env_clear()
            .envs(inherited.into_iter().flatten());
        command.env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("TESTAUDIT_CACHE_DIR", self.home.path().join("cache"));
        command.env("XDG_STATE_HOME", self.home.path().join("state"));
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(PROGRAM, arguments))
    }

    /// Runs with `--format json`.
    pub fn audit(&self, arguments: &str) -> Outcome {
        self.run(&format!("--format json {arguments}"))
    }

    /// Runs git, which must succeed, and gives what it printed.
    pub fn git(&self, arguments: &str) -> String {
        Outcome::of(&mut self.command("git", arguments)).exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, and gives the commit's id.
    pub fn commit(&self) -> String {
        self.git("add --all");
        self.git("commit --allow-empty --message change");
        self.git("rev-parse HEAD")
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Outcome {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Exit status 2, no report, and an error that holds each of `words`.
    #[track_caller]
    pub fn is_error(&self, words: &[&str]) {
        let Outcome { status, stdout, stderr } = self;
        assert_eq!(*status, Some(2), "{stdout}{stderr}");
        assert!(stdout.is_empty() && words.iter().all(|word| stderr.contains(word)), "{words:?} in {stdout}{stderr}");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }

    /// Each item of one of the report's lists, as these fields joined by spaces, sorted.
    #[track_caller]
    pub fn list(&self, list: &str, fields: &[&str]) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let line = |item: &Value| fields.iter().map(|field| text(&item[field])).collect::<Vec<_>>().join(" ");
        let mut lines: Vec<String> = self.json()[list].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }
}

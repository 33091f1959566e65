//! One snapshot with its settings and selection: what every command that audits starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use gix::ObjectId;
use testaudit_core::frontend::Frontend;
use testaudit_core::link::Source;
use testaudit_core::verdicts::Verdicts;

use crate::arguments::{AuditOptions, SelectionOptions};
use crate::audit::{self, Known};
use crate::cache::Cache;
use crate::failure::failure;
use crate::git::Repository;
use crate::root;
use crate::settings::{self, Settings};
use crate::snapshot::{self, Snapshot};

pub(crate) struct Session<'a> {
    pub root: PathBuf,
    pub repository: Option<Arc<Repository>>,
    /// The commit that is audited; `None` for the work tree.
    pub commit: Option<ObjectId>,
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub frontends: &'a [&'a dyn Frontend],
    /// The selected files and folders. Empty for the whole root.
    pub paths: Vec<String>,
    /// The merge base of `--diff`.
    pub base: Option<(ObjectId, Snapshot)>,
    pub cache: Option<Cache>,
}

impl<'a> Session<'a> {
    /// Opens the work tree around the selection.
    pub fn open(
        options: &AuditOptions,
        selection: &SelectionOptions,
        frontends: &'a [&'a dyn Frontend],
    ) -> Result<Self> {
        Session::open_at(None, options, selection, frontends)
    }

    /// Like [`Session::open`], but of the commit that `revision` names, if there is one.
    pub fn open_at(
        revision: Option<&str>,
        options: &AuditOptions,
        selection: &SelectionOptions,
        frontends: &'a [&'a dyn Frontend],
    ) -> Result<Self> {
        let root = root::find(options.root.as_deref(), &selection.paths)?;
        let repository = match Repository::open(&root) {
            Err(error) if revision.is_some() || selection.diff.is_some() => return Err(error),
            opened => opened.ok().map(Arc::new),
        };
        let commit = repository.as_ref().zip(revision).map(|(git, revision)| git.commit(revision)).transpose()?;
        let stored = repository.as_ref().zip(commit);
        let settings = read_settings(&root, stored, options)?;
        let snapshot = match stored {
            Some((repository, commit)) => Snapshot::of_commit(repository, commit, &settings)?,
            None => Snapshot::of_work_tree(&root, repository.as_ref(), &settings),
        };
        let cache = Cache::open(options, &root, &snapshot)?;
        let mut session =
            Session { root, repository, commit, snapshot, settings, frontends, paths: Vec::new(), base: None, cache };
        if let Some(base) = &selection.diff {
            session.compare_with(base.as_deref())?;
        }
        session.select(&selection.paths)?;
        Ok(session)
    }

    /// Narrows the audit to what touches the changes since the merge base with `base`.
    pub fn compare_with(&mut self, base: Option<&str>) -> Result<()> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let head = self.commit.map_or_else(|| repository.commit("HEAD"), Ok)?;
        let commit = repository.merge_base(head, base)?;
        self.base = Some((commit, self.snapshot.of_base(repository, commit, &self.settings)?));
        Ok(())
    }

    fn select(&mut self, typed: &[PathBuf]) -> Result<()> {
        for path in typed {
            let relative = self.relative(path)?;
            let holds = |snapshot: &Snapshot| {
                snapshot.files().id(&relative).is_some() || !snapshot.files().below(&relative).is_empty()
            };
            if !relative.is_empty()
                && !holds(&self.snapshot)
                && !self.base.as_ref().is_some_and(|(_, base)| holds(base))
            {
                return Err(self.not_found(path));
            }
            self.paths.push(relative);
        }
        self.paths.sort();
        self.paths.dedup();
        if self.paths.first().is_some_and(String::is_empty) {
            self.paths.clear();
        }
        Ok(())
    }

    fn not_found(&self, path: &Path) -> anyhow::Error {
        let name = path.display();
        match self.commit {
            Some(commit) => {
                failure(format!("commit {commit} has no `{name}` to audit"), "check the path and the --rev")
            }
            None if path.exists() => failure(
                format!("`{name}` holds nothing to audit: it is empty, ignored by git, vendored or built"),
                "to audit such a folder, pass it as --root",
            ),
            None => {
                failure(format!("there is no file or folder `{name}`"), "check the path, or see `testaudit --help`")
            }
        }
    }

    /// What touches the selection, with the severities of the settings and the comments' suppressions.
    pub fn audit(&self) -> Result<Verdicts> {
        self.audit_of(&self.snapshot)
    }

    /// Like [`Session::audit`], of a snapshot made by [`Snapshot::replacing`].
    pub fn audit_of(&self, snapshot: &Snapshot) -> Result<Verdicts> {
        audit::run(self, snapshot, Known::default())
    }

    /// A path that the user typed, as the snapshot names it.
    pub fn relative(&self, path: &Path) -> Result<String> {
        root::relative(&self.root, path)
    }

    /// The frontend whose language the file is in.
    pub fn frontend_of(&self, path: &str) -> Option<&'a dyn Frontend> {
        self.frontends.iter().copied().find(|frontend| frontend.language(path).is_some())
    }
}

/// The settings come before the snapshot, because they say which folders it holds.
fn read_settings(
    root: &Path,
    stored: Option<(&Arc<Repository>, ObjectId)>,
    options: &AuditOptions,
) -> Result<Settings> {
    let default = root.join(settings::FILE_NAME);
    let bytes = match (&options.config, stored) {
        (Some(file), _) => std::fs::read(file).map_err(|error| error.to_string()),
        (None, Some((repository, commit))) => repository.root_file(commit, settings::FILE_NAME)?,
        (None, None) if default.symlink_metadata().is_ok() => snapshot::read_file(&default),
        (None, None) => Ok(Vec::new()),
    };
    let name = options.config.as_ref().map_or(settings::FILE_NAME.into(), |file| file.to_string_lossy());
    let text = bytes.and_then(|bytes| Ok(snapshot::decode(&bytes)?.into_owned())).map_err(|cause| {
        failure(format!("cannot read the settings in {name}: {cause}"), "name a readable TOML file with --config")
    })?;
    let mut settings = Settings::new(&name, &text, options)?;
    settings.file = root::relative(root, options.config.as_ref().unwrap_or(&default)).ok();
    Ok(settings)
}

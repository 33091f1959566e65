//! One snapshot with its settings and frontends: what every command that audits starts from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use testaudit_core::frontend::Frontend;
use testaudit_core::verdicts::Verdicts;

use crate::arguments::{AuditOptions, SelectionOptions};
use crate::audit;
use crate::failure::failure;
use crate::settings::{self, Settings};
use crate::snapshot::Snapshot;

pub(crate) struct Session<'a> {
    pub root: PathBuf,
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub frontends: &'a [&'a dyn Frontend],
}

impl<'a> Session<'a> {
    /// Opens the work tree around the selection.
    pub fn open(
        options: &AuditOptions,
        selection: &SelectionOptions,
        frontends: &'a [&'a dyn Frontend],
    ) -> Result<Self> {
        let given = options.root.as_ref().or(selection.paths.first()).map_or(Path::new("."), PathBuf::as_path);
        let given = (given.canonicalize())
            .map_err(|error| failure(format!("cannot read {}: {error}", given.display()), "check the path"))?;
        let folder = given.ancestors().find(|folder| folder.is_dir()).unwrap_or(&given);
        let top = folder.ancestors().find(|folder| options.root.is_none() && folder.join(".git").exists());
        let root = top.unwrap_or(folder).to_owned();
        let snapshot = Snapshot::of_work_tree(&root)?;
        let text = snapshot.read(settings::FILE_NAME).unwrap_or_default();
        let settings = Settings::new(settings::FILE_NAME, &text, options)?;
        Ok(Session { root, snapshot, settings, frontends })
    }

    /// What touches the selection, with the severities of the settings and the comments' suppressions.
    pub fn audit(&self) -> Result<Verdicts> {
        self.audit_of(&self.snapshot)
    }

    /// Like [`Session::audit`], of a snapshot made by [`Snapshot::replacing`].
    pub fn audit_of(&self, snapshot: &Snapshot) -> Result<Verdicts> {
        Ok(audit::run(self, snapshot))
    }

    /// A path that the user typed, as the snapshot names it.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let whole = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        let inside =
            whole.strip_prefix(&self.root).with_context(|| format!("{} is outside the root", path.display()))?;
        Ok(inside.to_string_lossy().into_owned())
    }

    /// The frontend whose language the file is in.
    pub fn frontend_of(&self, path: &str) -> Option<&'a dyn Frontend> {
        self.frontends.iter().copied().find(|frontend| frontend.language(path).is_some())
    }
}

//! All that one audit is given.

use testaudit_ir::link::Frontend;

use crate::host::{Progress, Recognizer, Snapshot, Storage, Watchdog};
use crate::settings::Settings;

pub struct Request<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub settings: &'a Settings,
    pub frontends: &'a [&'a dyn Frontend],
    /// Whether a frontend is part of this build, and not a plugin.
    pub is_built_in: fn(&dyn Frontend) -> bool,
    /// The selected files and folders, sorted. Empty for the whole root.
    pub paths: &'a [String],
    /// With a base, only what touches the change is reported.
    pub base: Option<Base<'a>>,
    /// `None` turns the cache off.
    pub storage: Option<&'a dyn Storage>,
    pub recognizer: &'a dyn Recognizer,
    pub watchdog: &'a dyn Watchdog,
    pub progress: &'a dyn Progress,
}

/// The merge base of a change.
pub struct Base<'a> {
    pub snapshot: &'a dyn Snapshot,
    /// The files that were added, changed or deleted since.
    pub changed: Vec<String>,
}

impl<'a> Request<'a> {
    /// The frontend whose language the file is in.
    pub(crate) fn frontend_of(&self, path: &str) -> Option<&'a dyn Frontend> {
        self.frontends.iter().copied().find(|frontend| frontend.language(path).is_some())
    }
}

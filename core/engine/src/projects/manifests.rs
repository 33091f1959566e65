//! The manifests of one frontend's projects, and the projects that a name stands for.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use testaudit_ir::link::{Manifest, Workspace};

use crate::host::Watchdog;

pub(crate) struct Manifests<'a> {
    pub by_folder: BTreeMap<&'a str, Manifest>,
    by_name: FxHashMap<String, Vec<&'a str>>,
}

/// A project whose manifest makes the frontend fail may depend on any other.
pub(crate) fn read(workspace: &Workspace<'_>, project: &str, watchdog: &dyn Watchdog) -> Manifest {
    let link = workspace.link();
    let read = watchdog.guard(project, || link.frontend().read_manifest(&link, project));
    read.unwrap_or(Manifest { may_read_any: true, ..Manifest::default() })
}

impl<'a> Manifests<'a> {
    /// `by_folder` must hold every project.
    pub fn new(by_folder: BTreeMap<&'a str, Manifest>) -> Manifests<'a> {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (&folder, manifest) in &by_folder {
            manifest.names.iter().for_each(|name| by_name.entry(normal(name)).or_default().push(folder));
        }
        Manifests { by_folder, by_name }
    }

    /// The projects that a manifest lists, by name or by folder.
    pub fn listed_in(&self, manifest: &Manifest) -> impl Iterator<Item = &'a str> {
        let by_folder = |folder: &str| self.by_folder.get_key_value(folder).map(|(&folder, _)| folder);
        manifest.dependencies.iter().flat_map(move |name| self.named(name).chain(by_folder(name)))
    }

    /// The projects whose name an import's specifier starts with.
    pub fn imported_as(&self, specifier: &str) -> impl Iterator<Item = &'a str> {
        let ends = specifier.match_indices(['/', '.']).map(|(end, _)| end).chain([specifier.len()]);
        ends.flat_map(|end| self.named(&specifier[..end]))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        self.by_name.get(&normal(name)).into_iter().flatten().copied()
    }
}

/// Package managers and import statements spell one name in several ways.
fn normal(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

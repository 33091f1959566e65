//! Sorts the files of a snapshot into projects, by their names alone.

pub(crate) mod manifests;

use std::collections::BTreeMap;

use testaudit_ir::link::{Files, Frontend};
use testaudit_ir::path;

/// The projects of one frontend: the root, and each folder with a manifest.
pub(crate) struct Projects<'a> {
    pub frontend: &'a dyn Frontend,
    /// The source files of each project, by its folder.
    pub files: BTreeMap<&'a str, Vec<&'a str>>,
}

impl<'a> Projects<'a> {
    pub fn all(files: &'a Files, frontends: &[&'a dyn Frontend]) -> Vec<Projects<'a>> {
        let mut all: Vec<Projects<'a>> = frontends.iter().map(|&frontend| Projects::empty(files, frontend)).collect();
        for file in files.paths() {
            if let Some(projects) = all.iter_mut().find(|projects| projects.frontend.language(file).is_some()) {
                let owner = projects.owner(file);
                projects.files.entry(owner).or_default().push(file);
            }
        }
        all
    }

    fn empty(files: &'a Files, frontend: &'a dyn Frontend) -> Projects<'a> {
        let manifests = frontend.manifests().iter().flat_map(|name| files.named(name));
        let folders = manifests.map(path::folder).chain([""]);
        Projects { frontend, files: folders.map(|folder| (folder, Vec::new())).collect() }
    }

    /// The folder of the project that a file lies in.
    pub fn owner(&self, file: &str) -> &'a str {
        path::ancestors(file).find_map(|folder| self.files.get_key_value(folder)).map_or("", |(&folder, _)| folder)
    }
}

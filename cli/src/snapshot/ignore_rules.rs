//! The patterns of `.gitignore` and its kin, read as git reads them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::read_file;
use crate::git::Repository;

pub(super) const FILE_NAME: &str = ".gitignore";

/// The patterns that apply in one folder. A clone is cheap.
#[derive(Clone)]
pub(super) struct IgnoreRules {
    /// Each with the folder that it is relative to, the weakest first.
    files: Vec<Arc<(PathBuf, Search)>>,
    case: Case,
}

impl IgnoreRules {
    /// The patterns that reach `root` from outside it.
    pub fn around(root: &Path, repository: Option<&Repository>) -> IgnoreRules {
        let case = if repository.is_some_and(Repository::ignores_case) { Case::Fold } else { Case::Sensitive };
        let mut rules = IgnoreRules { files: Vec::new(), case };
        if let Some(repository) = repository {
            let top = repository.top_level();
            repository.exclude_files().iter().for_each(|file| rules.add(top, file));
            let around: Vec<&Path> = root.ancestors().skip(1).take_while(|above| above.starts_with(top)).collect();
            around.iter().rev().for_each(|above| rules.add(above, &above.join(FILE_NAME)));
        }
        rules
    }

    /// Like git, this follows no link, and passes over a file that it cannot read.
    pub fn add(&mut self, folder: &Path, file: &Path) {
        let mut search = Search::default();
        if read_file(file).is_ok_and(|bytes| search.add_patterns_buffer(&bytes, file, None, <_>::default()).is_ok()) {
            self.files.push(Arc::new((folder.to_owned(), search)));
        }
    }

    /// Whether the last pattern that matches this very file or folder ignores it.
    pub fn ignore(&self, on_disk: &Path, is_folder: bool) -> bool {
        let verdict = |(folder, search): &(PathBuf, Search)| {
            let relative = gix::path::into_bstr(on_disk.strip_prefix(folder).ok()?).ok()?;
            let relative = gix::path::to_unix_separators_on_windows(relative);
            let found = search.pattern_matching_relative_path(&relative, Some(is_folder), self.case)?;
            Some(!found.pattern.is_negative())
        };
        self.files.iter().rev().find_map(|file| verdict(file)).unwrap_or(false)
    }
}

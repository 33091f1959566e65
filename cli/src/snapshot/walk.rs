//! Lists a work tree or a commit by the same rules, so that equal trees give equal audits.

use std::collections::BTreeMap;

use rayon::prelude::*;
use testaudit_engine::settings::Settings;
use testaudit_ir::{Diagnostic, path};

use super::Content;
use super::vendored::{self, Kind};
use crate::limits;

pub(super) trait Tree: Sync {
    type Folder: Send;

    fn list(&self, path: &str, folder: Self::Folder) -> Result<Entries<Self::Folder>, Closed>;

    /// Whether this file, or any file in this folder, is under version control. Outside git, all are taken to be.
    fn tracks(&self, _path: &str) -> bool {
        true
    }
}

/// Each with its name.
pub(super) type Entries<F> = Vec<(String, Entry<F>)>;

pub(super) enum Entry<F> {
    File(Content),
    Folder(F),
    /// A symbolic link, with its target as written.
    Link(String),
}

/// Why a folder is not entered.
pub(super) enum Closed {
    Submodule,
    Unreadable(String),
}

#[derive(Default)]
pub(super) struct Listing {
    pub files: BTreeMap<String, Content>,
    /// The tracked files in output folders.
    pub passed_over: BTreeMap<String, Content>,
    pub diagnostics: Vec<Diagnostic>,
}

enum Found {
    File(Content),
    PassedOver(Content),
    Link(String),
    Closed(Closed),
}

/// Where a folder stands.
#[derive(Clone, Copy, Default)]
struct Position {
    /// Directly in a project, or in an output folder.
    at_top: bool,
    in_output: bool,
}

pub(super) fn walk<T: Tree>(tree: &T, root: T::Folder, settings: &Settings) -> Listing {
    let (mut listing, mut links) = (Listing::default(), BTreeMap::new());
    for (path, found) in enter(tree, String::new(), root, Position::default(), settings) {
        match found {
            Found::File(content) => drop(listing.files.insert(path, content)),
            Found::PassedOver(content) => drop(listing.passed_over.insert(path, content)),
            Found::Link(target) => drop(links.insert(path, target)),
            Found::Closed(Closed::Submodule) => {
                listing.note(&path, "submodule", "not audited: it is another repository; run testaudit there");
            }
            Found::Closed(Closed::Unreadable(cause)) => {
                let message = format!("this folder is not audited: {cause}");
                listing.diagnostics.push(Diagnostic::incomplete(&path, None, "unreadable", message));
            }
        }
    }
    for link in links.keys() {
        listing.add_link(link, &links);
    }
    listing
}

fn enter<T: Tree>(
    tree: &T,
    path: String,
    folder: T::Folder,
    position: Position,
    settings: &Settings,
) -> Vec<(String, Found)> {
    let may_skip = || !path.is_empty() && !settings.reincludes(&path);
    if vendored::is_tool_folder(&path) && may_skip() {
        return Vec::new();
    }
    let entries = match tree.list(&path, folder) {
        Ok(entries) => entries,
        Err(_) if position.in_output => return Vec::new(),
        Err(closed) => return vec![(path, Found::Closed(closed))],
    };
    let names: Vec<&str> = entries.iter().map(|(name, _)| name.as_str()).collect();
    let kind = Some(vendored::kind(&path, &names, position.at_top)).filter(|kind| *kind != Kind::Source && may_skip());
    if kind == Some(Kind::Foreign) {
        return Vec::new();
    }
    let is_output = kind == Some(Kind::Output);
    let inside = Position {
        at_top: path.is_empty() || is_output || vendored::is_project(&names),
        in_output: is_output || position.in_output,
    };
    let (mut found, mut folders) = (Vec::new(), Vec::new());
    for (name, entry) in entries {
        let child = path::child(&path, &name);
        match entry {
            _ if inside.in_output && !tree.tracks(&child) => {}
            Entry::File(content) if inside.in_output => found.push((child, Found::PassedOver(content))),
            Entry::Link(_) if inside.in_output => {}
            Entry::File(content) => found.push((child, Found::File(content))),
            Entry::Link(target) => found.push((child, Found::Link(target))),
            Entry::Folder(folder) => folders.push((child, folder)),
        }
    }
    found.par_extend(
        folders.into_par_iter().flat_map_iter(|(child, folder)| enter(tree, child, folder, inside, settings)),
    );
    found
}

impl Listing {
    /// A link to a file reads as that file. A link to a folder adds nothing: its files are audited where they are.
    fn add_link(&mut self, link: &str, links: &BTreeMap<String, String>) {
        let content = match follow(link, links) {
            Ok(target) if self.files.contains_key(&target) => Content::Link(target),
            Ok(target) if self.holds_folder(&target) => return,
            Ok(_) => Content::Unreadable("it is a link to a file that is missing or ignored"),
            Err(cause) => {
                if path::extension(link).is_empty() {
                    self.note(link, "link", &format!("not followed: {cause}"));
                }
                Content::Unreadable(cause)
            }
        };
        self.files.insert(link.to_owned(), content);
    }

    fn holds_folder(&self, folder: &str) -> bool {
        let first = self.files.range(path::child(folder, "")..).next();
        first.is_some_and(|(file, _)| path::below(folder, file).is_some())
    }

    fn note(&mut self, path: &str, code: &str, message: &str) {
        self.diagnostics.push(Diagnostic::note(path, None, code, message));
    }
}

/// Resolves a link by names alone, so that nothing outside the root is ever touched.
fn follow(link: &str, links: &BTreeMap<String, String>) -> Result<String, &'static str> {
    let mut current = link.to_owned();
    for _ in 0..limits::LINK_STEPS {
        let ends = current.match_indices('/').map(|(end, _)| end).chain([current.len()]);
        let Some((name, target)) = ends.into_iter().find_map(|end| links.get_key_value(&current[..end])) else {
            return Ok(current);
        };
        let is_absolute = target.starts_with('/') || target.contains(":/");
        let next = path::join(path::folder(name), &format!("{target}{}", &current[name.len()..]));
        current = next.filter(|_| !is_absolute).ok_or("it is a link that leaves the root")?;
    }
    Err("it is a link that leads in a circle")
}

//! Where each name is declared, in the code that unread tests can see.
//!
//! The IR says what a file declares. Only a file that no frontend can lower is searched as text.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::link::{Frontend, Link, Workspace};
use testaudit_ir::{Kind, Node, Role, path};

use crate::host::{DeclaredName, Snapshot};
use crate::request::Request;

pub(super) type Index<'a> = FxHashMap<String, Vec<Declared<'a>>>;

#[derive(Clone)]
pub(super) struct Declared<'a> {
    pub file: &'a str,
    pub project: &'a str,
    pub shape: Shape,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shape {
    /// The text that defines it. `None` for the whole file.
    pub extent: Option<Range<usize>>,
    /// For a class, the text of its bases.
    pub bases: String,
    /// Only a file of the same folder, or one that names that folder, can use it.
    pub is_packaged: bool,
}

type Names = Vec<(String, Shape)>;

/// The names of some files, by a digest of each one's path and content.
type Stored = FxHashMap<Digest, Names>;

pub(super) struct Indexer<'i> {
    pub request: &'i Request<'i>,
    pub snapshot: &'i dyn Snapshot,
    pub frontend: &'i dyn Frontend,
    pub workspace: &'i Workspace<'i>,
}

impl Indexer<'_> {
    /// The index of a project's files. Each also stands under its own name, by which it may be imported, and a test
    /// file only under that.
    pub fn of_project<'a>(&self, project: &'a str, files: &[&'a str]) -> Index<'a> {
        let link = self.workspace.link();
        let others: Vec<&str> = files.iter().copied().filter(|file| !self.is_test_file(&link, file)).collect();
        let mut index = self.of_files(project, &others);
        for &file in files {
            let whole = Declared { file, project, shape: Shape::default() };
            index.entry(path::stem(file).to_owned()).or_default().push(whole);
        }
        index
    }

    /// The index of the test files in some folders of a project, whose packaged names the files there can use.
    pub fn of_tests_in<'a>(&self, project: &'a str, files: &[&'a str], folders: &FxHashSet<&str>) -> Index<'a> {
        let link = self.workspace.link();
        let is_wanted = |file: &&str| folders.contains(path::folder(file)) && self.is_test_file(&link, file);
        self.of_files(project, &files.iter().copied().filter(is_wanted).collect::<Vec<_>>())
    }

    fn is_test_file(&self, link: &Link<'_>, file: &str) -> bool {
        let is_collected = || self.request.watchdog.guard(file, || self.frontend.is_test_file(link, file));
        self.frontend.language(file).is_some() && is_collected() == Ok(true)
    }

    /// What the IR gives is cached, so that a warm run parses none of the files.
    fn of_files<'a>(&self, project: &'a str, files: &[&'a str]) -> Index<'a> {
        let name = ["declarations", self.frontend.name(), files.first().copied().unwrap_or_default()];
        // What a plugin answers can change without any file changing.
        let storage = self.request.storage.filter(|_| (self.request.is_built_in)(self.frontend));
        let stored = storage.and_then(|storage| postcard::from_bytes(&storage.read(&name)?).ok());
        let stored: Stored = stored.unwrap_or_default();
        let lowered: Vec<_> = files.par_iter().map(|file| self.lowered(file, &stored)).collect();
        if let Some(storage) = storage.filter(|_| lowered.iter().flatten().any(|(key, _)| !stored.contains_key(key))) {
            let all: Vec<_> = lowered.iter().flatten().collect();
            postcard::to_stdvec(&all).iter().for_each(|bytes| storage.write(&name, bytes));
        }
        let mut index = Index::default();
        for (&file, lowered) in files.iter().zip(lowered) {
            for (name, shape) in lowered.map_or_else(|| self.in_text(file), |(_, names)| names) {
                index.entry(name).or_default().push(Declared { file, project, shape });
            }
        }
        index
    }

    /// What the file's IR declares, and the key to cache that under.
    fn lowered(&self, file: &str, stored: &Stored) -> Option<(Digest, Names)> {
        self.frontend.language(file)?;
        let content = self.snapshot.content_digest(self.snapshot.files().id(file)?).ok()?;
        let key = Digest::of(format!("{content} {file}").as_bytes());
        let anew = || self.request.watchdog.guard(file, || in_ir(&self.workspace.link(), file)).ok()?;
        Some((key, stored.get(&key).cloned().or_else(anew)?))
    }

    fn in_text(&self, file: &str) -> Names {
        let text = self.snapshot.read(file).unwrap_or_default();
        let named = |DeclaredName { name, extent }| (name, Shape { extent, ..Shape::default() });
        self.request.recognizer.declarations(file, &text).into_iter().map(named).collect()
    }
}

fn in_ir(link: &Link<'_>, file: &str) -> Option<Names> {
    link.module(file)?;
    let (declarations, text) = (link.declarations_in(file), link.text(file)?);
    let mut names: Names = declarations.unparsed_words().map(|word| (word.to_owned(), Shape::default())).collect();
    for (name, nodes) in declarations.all() {
        for node in nodes.iter().filter_map(|&id| link.node(id)).filter(|node| has_code(*node)) {
            let bases: Vec<_> = node.all(Role::Base).filter_map(|base| text.get(base.span().range())).collect();
            let is_packaged = link.frontend().is_packaged(node);
            let shape = Shape { extent: Some(node.span().range()), bases: bases.join(" "), is_packaged };
            names.push((as_scanned(name).to_owned(), shape));
        }
    }
    Some(names)
}

/// Every file below a namespace opens it, so only the names of its members lead to code. An accessor that is declared
/// by its bare name has none.
fn has_code(declaration: Node<'_>) -> bool {
    let is_namespace = declaration.is(Kind::Class) && declaration.tag() == "module";
    !is_namespace && declaration.child(Role::Name).is_none_or(|name| name.span() != declaration.span())
}

/// The words of a test are found without punctuation, such as the `?` of `empty?`.
fn as_scanned(name: &str) -> &str {
    name.trim_matches(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$'))
}

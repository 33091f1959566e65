//! The files that define a constant. Only a few candidates are read, so that a test depends on
//! little more than the code that it reaches.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::link::{DeclarationSearch, Link};
use testaudit_ir::{Kind, Module, Node, NodeId, Role, path};

use super::constants::full_names;
use crate::discovery::lies_with_tests;
use crate::gems::can_load;
use crate::spelling::{is_constant, snake_case};

/// Files of a namespace's folder that hold many small definitions.
const CATCH_ALLS: &[&str] = &["errors.rb", "error.rb", "exceptions.rb", "constants.rb", "version.rb"];

/// What one file defines globally.
#[derive(Default)]
pub(super) struct Index {
    /// By full name: each `Class`, or the `Name` that is assigned.
    pub constants: FxHashMap<String, Vec<NodeId>>,
    pub methods: FxHashMap<String, NodeId>,
}

pub(super) fn index(link: &Link<'_>, file: &str) -> Arc<Index> {
    link.shared(file, |link| {
        let mut index = Index::default();
        for node in link.module(file).into_iter().flat_map(|module| module.root().subtree()) {
            if node.is(Kind::Class) || is_assigned_constant(node) {
                for name in full_names(node) {
                    index.constants.entry(name).or_default().push(node.id());
                }
            } else if let Some(name) = node.name().filter(|_| node.is(Kind::Function) && is_global(node)) {
                index.methods.insert(name.to_owned(), node.id());
            }
        }
        index
    })
}

/// Each constant that a file assigns, by the last part of its name.
pub(crate) fn assigned_constants(module: &Module) -> impl Iterator<Item = (&str, Node<'_>)> {
    let names = module.root().subtree().filter(|node| is_assigned_constant(*node));
    names.filter_map(|name| Some((name.text().rsplit("::").next()?, name.writer()?)))
}

fn is_assigned_constant(node: Node<'_>) -> bool {
    node.is(Kind::Name) && is_constant(node.text()) && node.role() != Role::Name && node.writer().is_some()
}

fn is_global(method: Node<'_>) -> bool {
    !method.ancestors().any(|ancestor| matches!(ancestor.kind(), Kind::Class | Kind::Function))
}

/// The definitions of one constant; the main one is first.
#[derive(Default)]
pub(super) struct Homes {
    pub definitions: Vec<NodeId>,
    files: Vec<String>,
}

impl Homes {
    fn among<'a>(link: &Link<'_>, name: &str, candidates: impl Iterator<Item = &'a str>) -> Homes {
        let mut homes = Homes::default();
        for file in candidates {
            let index = index(link, file);
            if let Some(found) = index.constants.get(name).filter(|_| !homes.files.iter().any(|known| known == file)) {
                homes.definitions.extend(found);
                homes.files.push(file.to_owned());
            }
        }
        homes
    }
}

/// Looks in the production files named after the constant, and in those of its namespace.
pub(super) fn by_file_name(link: &Link<'_>, project: &str, name: &str) -> Arc<Homes> {
    link.shared(format!("{name} in {project}"), |link| {
        let (namespace, last) = name.rsplit_once("::").unwrap_or(("", name));
        let mut named = files_named_after(link, project, last);
        let expected_end: String = name.split("::").collect::<String>().to_lowercase();
        named.sort_by_cached_key(|file| {
            !file.trim_end_matches(".rb").replace(['/', '_', '-'], "").ends_with(&expected_end)
        });
        let around = if namespace.is_empty() { Arc::default() } else { by_file_name(link, project, namespace) };
        let beside = around
            .files
            .iter()
            .flat_map(|file| CATCH_ALLS.iter().map(|name| path::child(file.trim_end_matches(".rb"), name)));
        let beside: Vec<String> = beside.filter(|file| link.exists(file)).collect();
        Homes::among(link, name, named.into_iter().chain(around.files.iter().chain(&beside).map(String::as_str)))
    })
}

/// Searches the folders of a project where no autoloader holds its files to any naming.
pub(super) fn by_search(link: &Link<'_>, project: &str, name: &str) -> Arc<Homes> {
    link.shared(format!("search for {name} in {project}"), |link| {
        let last = name.rsplit("::").next().unwrap_or(name);
        let search = |folder| link.search(&DeclarationSearch::below(&path::child(project, folder), "rb", last));
        Homes::among(link, name, ["lib", "config/initializers"].into_iter().flat_map(search).map(Node::path))
    })
}

fn files_named_after<'w>(link: &Link<'w>, project: &str, constant: &str) -> Vec<&'w str> {
    let mut stems = vec![snake_case(constant), constant.to_lowercase()];
    stems.dedup();
    let named = stems.iter().flat_map(|stem| link.files_named(&format!("{stem}.rb")));
    let (own, others): (Vec<_>, Vec<_>) =
        named.filter(|file| !lies_with_tests(link, file)).partition(|file| *link.project_of(file) == project);
    own.into_iter().chain(others.into_iter().filter(|file| can_load(link, project, file))).collect()
}

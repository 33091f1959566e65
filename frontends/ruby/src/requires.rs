//! The files that a `require` loads.

use std::sync::Arc;

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};

use crate::gems::can_load;

/// The folders of a project that the runners or Bundler put on the load path, and the project's own.
const LOAD_PATH: &[&str] = &["spec", "test", "lib", ""];

/// The repository's files that `file` requires outside its methods, in order.
pub(crate) fn required_by(link: &Link<'_>, file: &str) -> Arc<Vec<String>> {
    link.shared(format!("required by {file}"), |link| {
        let is_method = |node: Node<'_>| node.is(Kind::Function) && node.name().is_some();
        let nodes = link.module(file).into_iter().flat_map(|module| module.root().pruned(is_method));
        let is_require = |node: &Node<'_>| {
            node.is(Kind::Import)
                || node.is(Kind::Call) && matches!(node.name(), Some("require" | "require_relative" | "load"))
        };
        nodes.filter(is_require).flat_map(|node| required_files(link, node)).collect()
    })
}

/// What an `Import`, or a `require` of a computed path, loads from the repository.
pub(crate) fn required_files(link: &Link<'_>, require: Node<'_>) -> Vec<String> {
    let file = require.path();
    if require.is(Kind::Import) {
        let relative =
            || path::join(path::folder(file), &with_extension(require.text())).filter(|found| link.exists(found));
        return if require.tag() == "relative" { relative() } else { on_load_path(link, file, require.text()) }
            .into_iter()
            .collect();
    }
    // In `Dir[pattern].each { |file| require file }`, the path is in the receiver.
    let argument = require.argument(0).filter(|_| require.receiver().is_none());
    let listing = argument.filter(|argument| argument.subtree().any(|name| name.binding().is_some()));
    let listing = listing.and_then(|_| require.enclosing(Kind::Function)?.parent()?.child(Role::Callee));
    let texts = listing.or(argument).into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Text));
    let written = texts.map(Node::text).collect::<Vec<_>>().join("/");
    let project = link.project_of(file);
    let starts = [path::folder(file), file, &project];
    let found =
        starts.into_iter().filter_map(|start| path::join(start, &written)).map(|pattern| matching(link, &pattern));
    found.into_iter().find(|files| !files.is_empty()).unwrap_or_default()
}

fn matching(link: &Link<'_>, pattern: &str) -> Vec<String> {
    let Some((fixed, _)) = pattern.split_once('*') else {
        return Some(with_extension(pattern)).filter(|file| link.exists(file)).into_iter().collect();
    };
    let Ok(glob) = globset::GlobBuilder::new(pattern).literal_separator(true).build() else { return Vec::new() };
    let (glob, files) = (glob.compile_matcher(), link.files_below(path::folder(fixed), "rb"));
    files.into_iter().filter(|file| glob.is_match(file)).map(str::to_owned).collect()
}

/// The file that `require feature` loads, seen from `file`.
pub(crate) fn on_load_path(link: &Link<'_>, file: &str, feature: &str) -> Option<String> {
    let (project, feature) = (link.project_of(file), with_extension(feature));
    let roots = path::ancestors(file).filter(|folder| folder.len() >= project.len());
    // A project with both runners may have a helper of one name for each.
    let mut folders = LOAD_PATH.to_vec();
    folders.sort_by_key(|folder| !matches!(*folder, "spec" | "test") || !file.split('/').any(|own| own == *folder));
    let mut candidates =
        roots.flat_map(|root| folders.iter().filter_map(|folder| path::join(&path::child(root, folder), &feature)));
    candidates.find(|candidate| candidate != file && link.exists(candidate)).or_else(|| {
        let in_a_gem = format!("/lib/{feature}");
        let mut named = link.files_named(path::file_name(&feature)).into_iter();
        named.find(|other| other.ends_with(&in_a_gem) && can_load(link, &project, other)).map(str::to_owned)
    })
}

fn with_extension(feature: &str) -> String {
    format!("{}.rb", feature.trim_end_matches(".rb"))
}

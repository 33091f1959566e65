//! What a Gemfile and a gemspec say about a project's place among the others.

use testaudit_ir::link::{Link, Manifest};
use testaudit_ir::{FileId, Kind, Module, Node, Role, path};

pub(crate) const MANIFESTS: &[&str] = &["Gemfile", "gems.rb"];

const DEPENDS: &[&str] = &["gem", "add_dependency", "add_runtime_dependency", "add_development_dependency"];

pub(crate) fn manifest(link: &Link<'_>, project: &str) -> Manifest {
    let mut manifest = Manifest::default();
    for file in link.files_within(project) {
        let is_gemspec = path::extension(file) == "gemspec";
        if is_gemspec {
            manifest.names.push(path::stem(file).to_owned());
        } else if !MANIFESTS.contains(&path::file_name(file)) {
            continue;
        }
        let Some(ir) = link.text(file).and_then(|text| crate::lower::lower(&text).ok()) else { continue };
        let module = Module::new(FileId(0), file.to_owned(), ir);
        for call in module.root().subtree().filter(|node| node.is(Kind::Call)) {
            manifest.dependencies.extend(dependencies(call, project));
        }
    }
    manifest
}

/// The gem that a call asks for, and the folder where it says that gem is.
fn dependencies(call: Node<'_>, project: &str) -> impl Iterator<Item = String> {
    let gem = call.argument(0).filter(|_| call.name().is_some_and(|name| DEPENDS.contains(&name)));
    let is_path_block = call.name() == Some("path") && call.child(Role::Block).is_some();
    let folder = if is_path_block { call.argument(0) } else { call.keyword("path") };
    let folder = folder.and_then(Node::string).and_then(|folder| path::join(project, folder));
    gem.and_then(Node::string).map(str::to_owned).into_iter().chain(folder)
}

/// Whether a file of another project belongs to one that `project` holds or depends on.
pub(crate) fn can_load(link: &Link<'_>, project: &str, file: &str) -> bool {
    let manifest_of = |project: &str| link.shared(project, |link| manifest(link, project));
    let wanted = manifest_of(project);
    path::ancestors(file).take_while(|folder| !folder.is_empty()).any(|folder| {
        let is_wanted = |name: &str| wanted.dependencies.iter().any(|dependency| dependency == name);
        is_wanted(folder)
            || *link.project_of(file) == folder && manifest_of(folder).names.iter().any(|name| is_wanted(name))
    })
}

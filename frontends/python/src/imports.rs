//! From a module's name to its file. A namespace's key is that file's path, or a bare folder's.

use std::sync::Arc;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Node, path};

use crate::exports;
use crate::lower::BINDS_PACKAGE;
use crate::project::{MANIFESTS, Project, Root};
use crate::settings::Settings;

/// Known by these names even in the repositories that hold their source.
const FRAMEWORKS: &[&str] = &["pytest", "unittest"];

/// Common modules of the standard library. Only a file on the importer's own path can hide them.
const STANDARD: &str = "abc argparse array ast asyncio base64 builtins calendar collections contextlib copy csv \
    dataclasses datetime decimal email enum fractions functools hashlib html http importlib inspect io itertools json \
    logging math numbers operator os pathlib pickle platform queue random re secrets shutil signal socket ssl \
    statistics string struct subprocess sys tempfile textwrap threading time types typing urllib uuid warnings xml";

pub(crate) fn import<'w>(link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
    let name = import.text();
    module(link, import.path(), if import.tag() == BINDS_PACKAGE { top_name(name) } else { name })
}

/// The module that the file `importer` means by a dotted name, which may be relative.
pub(crate) fn module<'w>(link: &Link<'w>, importer: &str, name: &str) -> Definition<'w> {
    let below = name.trim_start_matches('.');
    if below.len() < name.len() {
        let relative = "../".repeat(name.len() - below.len() - 1) + &below.replace('.', "/");
        let Some(stem) = path::join(path::folder(importer), &relative) else { return Definition::Unknown };
        // One that is not there is compiled or generated, and is told from others by its place.
        return module_at(link, &stem).map_or_else(|| Definition::external(format!("/{stem}")), Definition::namespace);
    }
    let key =
        link.shared(format!("module {name} from {}", path::folder(importer)), |link| locate(link, importer, name));
    key.as_deref().map_or_else(|| Definition::external(name), Definition::namespace)
}

pub(crate) fn namespace_member<'w>(link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
    let own = link.module(key).map_or(Definition::Unknown, |module| exports::lookup(link, module, name));
    if own.is_known() {
        return own;
    }
    let package = match path::file_name(key) {
        "__init__.py" => path::folder(key),
        file if file.ends_with(".py") => return own,
        _ => key,
    };
    module_at(link, &path::child(package, name)).map_or(own, Definition::namespace)
}

pub(crate) fn top_name(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

fn locate(link: &Link<'_>, importer: &str, name: &str) -> Option<String> {
    if FRAMEWORKS.contains(&top_name(name)) {
        return None;
    }
    let own = own_roots(link, importer);
    let stems = |roots: &[Root]| -> Vec<String> { roots.iter().filter_map(|root| stem_under(root, name)).collect() };
    if let Some(file) = stems(&own).iter().find_map(|stem| file_at(link, stem)) {
        return Some(file);
    }
    if STANDARD.split(' ').any(|standard| standard == top_name(name)) {
        return None;
    }
    let mut elsewhere: Vec<_> = stems(&all_roots(link)).iter().filter_map(|stem| file_at(link, stem)).collect();
    elsewhere.dedup();
    if elsewhere.len() > 1 {
        let dependent = Project::at(link, &link.project_of(importer));
        elsewhere.retain(|file| {
            let folder = link.project_of(file);
            let names = &Project::at(link, &folder).manifest.names;
            dependent
                .manifest
                .dependencies
                .iter()
                .any(|dependency| names.contains(dependency) || *dependency == *folder)
        });
    }
    elsewhere.into_iter().next().or_else(|| stems(&own).iter().find_map(|stem| module_at(link, stem)))
}

fn stem_under(root: &Root, name: &str) -> Option<String> {
    let rest = name.strip_prefix(&root.package).filter(|rest| root.package.is_empty() || top_name(rest).is_empty())?;
    path::join(&root.folder, &rest.replace('.', "/"))
}

fn file_at(link: &Link<'_>, stem: &str) -> Option<String> {
    [path::child(stem, "__init__.py"), format!("{stem}.py")].into_iter().find(|file| link.exists(file))
}

/// The key of a module, a package, or a folder of modules that has no `__init__.py`.
fn module_at(link: &Link<'_>, stem: &str) -> Option<String> {
    file_at(link, stem).or_else(|| (!link.files_below(stem, "py").is_empty()).then(|| stem.to_owned()))
}

/// The import path of a file as the runner or an installation sets it, the likeliest first.
fn own_roots(link: &Link<'_>, file: &str) -> Arc<Vec<Root>> {
    link.shared(format!("import path of {}", path::folder(file)), |link| {
        let mut outside_packages =
            path::ancestors(file).filter(|folder| !link.exists(&path::child(folder, "__init__.py")));
        let mut roots: Vec<_> = outside_packages.next().map(Root::top_level).into_iter().collect();
        let settings = Settings::of(link, file);
        roots.extend(
            settings.words("pythonpath").filter_map(|entry| path::join(settings.folder(), entry)).map(Root::top_level),
        );
        roots.extend(Project::at(link, &link.project_of(file)).roots.iter().cloned());
        for folder in outside_packages {
            roots.extend([folder.to_owned(), path::child(folder, "src")].map(Root::top_level));
        }
        roots
    })
}

/// The roots of every project of the repository, any of which may be installed.
fn all_roots(link: &Link<'_>) -> Arc<Vec<Root>> {
    link.shared("import path of all projects", |link| {
        let mut folders: Vec<_> = MANIFESTS.iter().flat_map(|name| link.files_named(name)).map(path::folder).collect();
        folders.sort_unstable();
        folders.dedup();
        folders.into_iter().flat_map(|folder| Project::at(link, folder).roots.clone()).collect()
    })
}

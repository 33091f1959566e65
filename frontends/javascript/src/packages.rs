//! `package.json`: a project's name and dependencies, its entry files, and its sibling packages.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;
use testaudit_ir::link::{Link, Manifest};
use testaudit_ir::path;
use testaudit_syntax::folders::in_test_folder;

use crate::files::{as_file, as_folder, is_relative, probe, source_of};
use crate::json::{self, best_match};

const DEPENDENCY_FIELDS: &[&str] = &["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/// The manifest in `folder`; null if there is none that can be read.
pub(crate) fn package_json(link: &Link<'_>, folder: &str) -> Arc<Value> {
    let file = path::child(folder, "package.json");
    link.shared(&file, |link| json::read(link, &file).unwrap_or_default())
}

pub(crate) fn manifest(link: &Link<'_>, project: &str) -> Manifest {
    let package = package_json(link, project);
    let mut dependencies = Vec::new();
    for (name, version) in DEPENDENCY_FIELDS.iter().filter_map(|field| package[field].as_object()).flatten() {
        dependencies.push(name.clone());
        dependencies.extend(linked_folder(project, version));
    }
    let names = package["name"].as_str().map(str::to_owned).into_iter().collect();
    Manifest { names, dependencies, ..Manifest::default() }
}

fn linked_folder(project: &str, version: &Value) -> Option<String> {
    let (protocol, folder) = version.as_str()?.split_once(':')?;
    let is_folder =
        matches!(protocol, "file" | "link" | "portal") || protocol == "workspace" && folder.starts_with('.');
    is_folder.then(|| path::join(project, folder))?
}

/// The file that a bare specifier names in the importer's own package or in another of the repository.
pub(crate) fn locate(link: &Link<'_>, importer: &str, specifier: &str) -> Option<String> {
    let project = link.project_of(importer);
    let package = package_json(link, &project);
    if specifier.starts_with('#') {
        let (paths, packages): (Vec<_>, Vec<_>) =
            mapped(&package["imports"], specifier).into_iter().partition(|target| is_relative(target));
        let in_package = || packages.iter().find_map(|target| locate_in_package(link, importer, target));
        return first_source(link, &project, &paths).or_else(in_package);
    }
    locate_in_package(link, importer, specifier)
}

/// The paths and package folders in which [`locate`] looks, whether or not the file is there.
pub(crate) fn searched(link: &Link<'_>, importer: &str, specifier: &str) -> Vec<String> {
    let project = link.project_of(importer);
    let targets = match specifier.starts_with('#') {
        true => mapped(&package_json(link, &project)["imports"], specifier),
        false => vec![specifier.to_owned()],
    };
    let place = |target: &String| match is_relative(target) {
        true => path::join(&project, target),
        false => package_of(link, importer, target).map(|(folder, _)| folder),
    };
    targets.iter().filter_map(place).collect()
}

fn locate_in_package(link: &Link<'_>, importer: &str, specifier: &str) -> Option<String> {
    let (folder, subpath) = package_of(link, importer, specifier)?;
    entry(link, &folder, &format!(".{subpath}"))
}

/// The folder of the package that a specifier names, and the rest of the specifier.
pub(crate) fn package_of<'s>(link: &Link<'_>, importer: &str, specifier: &'s str) -> Option<(String, &'s str)> {
    let project = link.project_of(importer);
    let package = package_json(link, &project);
    let name_end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (name, subpath) = specifier.split_at(name_end.map_or(specifier.len(), |(end, _)| end));
    let version = DEPENDENCY_FIELDS.iter().find_map(|field| package[field].get(name));
    let folder = match version.and_then(|version| linked_folder(&project, version)) {
        Some(folder) => folder,
        None if package["name"] == name => project.to_string(),
        None => workspace_package(link, importer, name)?,
    };
    Some((folder, subpath))
}

fn workspace_package(link: &Link<'_>, importer: &str, name: &str) -> Option<String> {
    let is_root = |folder: &&str| {
        ["pnpm-workspace.yaml", "lerna.json", "rush.json"].iter().any(|file| link.exists(&path::child(folder, file)))
            || !package_json(link, folder)["workspaces"].is_null()
    };
    let folders = |root: &str| link.shared(format!("packages below {root}"), |link| packages_below(link, root));
    path::ancestors(importer).filter(is_root).find_map(|root| folders(root).get(name).cloned())
}

/// Folders by package name. Of two with one name, the shallower wins: the other is a copy or fixture.
fn packages_below(link: &Link<'_>, root: &str) -> FxHashMap<String, String> {
    let mut manifests = link.files_named("package.json");
    manifests.retain(|file| path::below(root, file).is_some() && !in_test_folder(root, file));
    manifests.sort_by_key(|file| std::cmp::Reverse(file.matches('/').count()));
    let named = |folder: &str| Some((package_json(link, folder)["name"].as_str()?.to_owned(), folder.to_owned()));
    manifests.into_iter().map(path::folder).filter_map(named).collect()
}

/// Like [`probe`], and also through a package's manifest and from built code back to its source.
pub(crate) fn find_file(link: &Link<'_>, target: &str) -> Option<String> {
    let target = target.split_once('?').map_or(target, |(target, _)| target);
    let of_package = || link.exists(&path::child(target, "package.json")).then(|| entry(link, target, "."))?;
    as_file(link, target).or_else(of_package).or_else(|| as_folder(link, target)).or_else(|| source_of(link, target))
}

/// The source file behind a package's `subpath`, which is `.` or starts with `./`.
pub(crate) fn entry(link: &Link<'_>, folder: &str, subpath: &str) -> Option<String> {
    let package = package_json(link, folder);
    let exports = &package["exports"];
    let mut targets = mapped(exports, subpath);
    if subpath == "." {
        let has_subpaths = exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.')));
        let fields = ["source", "main", "module"].map(|field| &package[field]);
        for value in (!has_subpaths).then_some(exports).into_iter().chain(fields) {
            add_targets(value, "", &mut targets);
        }
    }
    targets.push(if subpath == "." { "index" } else { subpath }.to_owned());
    first_source(link, folder, &targets)
}

/// What a map of `exports` or `imports` gives for a key, under any condition.
fn mapped(map: &Value, key: &str) -> Vec<String> {
    let mut targets = Vec::new();
    if let Some((value, star)) = best_match(map, key) {
        add_targets(value, star, &mut targets);
    }
    targets
}

fn add_targets(value: &Value, star: &str, targets: &mut Vec<String>) {
    match value {
        Value::String(target) => targets.push(target.replace('*', star)),
        Value::Array(alternatives) => alternatives.iter().for_each(|value| add_targets(value, star, targets)),
        Value::Object(conditions) => conditions.values().for_each(|value| add_targets(value, star, targets)),
        _ => {}
    }
}

fn first_source(link: &Link<'_>, folder: &str, targets: &[String]) -> Option<String> {
    let targets = targets.iter().filter_map(|target| path::join(folder, target));
    let is_code = |file: &String| !path::stem(file).ends_with(".d");
    let written = targets.clone().find_map(|target| probe(link, &target).filter(is_code));
    written.or_else(|| targets.clone().find_map(|target| source_of(link, &target)))
}

//! Poms and Gradle scripts: what a project is called, and what it depends on.

use std::collections::BTreeMap;

use roxmltree::Node as Element;
use rustc_hash::FxHashSet;
use testaudit_ir::link::{Link, Manifest};
use testaudit_ir::path;

use crate::gradle::{self, GRADLE_SCRIPTS, gradle_script};
use crate::poms::{self, POM, text_at};
use crate::source_sets::package_folder;

pub(crate) const MANIFESTS: &[&str] = &[POM, GRADLE_SCRIPTS[0], GRADLE_SCRIPTS[1]];

/// Maven projects go by artifact id. Gradle projects go by the last part of their path, which is
/// the name of their folder.
pub(crate) fn read(link: &Link<'_>, project: &str) -> Manifest {
    let mut manifest = Manifest::default();
    if let Some(text) = poms::sound_text(link, &path::child(project, POM))
        && let Some(pom) = poms::parse(&text)
    {
        let artifact = |element| text_at(element, &["artifactId"]).map(str::to_owned);
        let is_managed =
            |element: &Element<'_, '_>| element.ancestors().any(|above| above.has_tag_name("dependencyManagement"));
        let used = pom.descendants().filter(|element| matches!(element.tag_name().name(), "dependency" | "parent"));
        manifest.names.extend(artifact(pom.root_element()));
        manifest.dependencies.extend(used.filter(|element| !is_managed(element)).filter_map(artifact));
    }
    if let Some(script) = gradle_script(link, project) {
        manifest.names.push(gradle_name(path::file_name(project)));
        manifest.dependencies.extend(gradle_dependencies(&script));
        let plugins = gradle::shared_scripts(link, project).into_iter().map(|file| link.project_of(file).to_string());
        manifest.dependencies.extend(plugins.filter(|folder| !folder.is_empty()));
    }
    manifest
}

/// The projects of the repository that a project names among its dependencies.
pub(crate) fn projects_used_by(link: &Link<'_>, project: &str) -> Vec<String> {
    let all = link.shared("the names of the projects", |link| {
        let folders = MANIFESTS.iter().flat_map(|name| link.files_named(name)).map(path::folder);
        let named = folders.map(|folder| (folder.to_owned(), read(link, folder).names));
        named.collect::<BTreeMap<_, _>>()
    });
    let used = read(link, project).dependencies;
    let is_used = |folder: &str, names: &[String]| folder != project && names.iter().any(|name| used.contains(name));
    all.iter().filter(|(folder, names)| is_used(folder, names)).map(|(folder, _)| folder.clone()).collect()
}

/// One spelling for `core-api` and for its accessor `coreApi`.
fn gradle_name(name: &str) -> String {
    format!(":{}", name.replace(['-', '_'], "").to_lowercase())
}

/// From `project(":libs:core")`, `project(path: ':core')` and `projects.libs.core`.
fn gradle_dependencies(script: &str) -> impl Iterator<Item = String> {
    let quoted = script.split("project(").skip(1).filter_map(|rest| rest.split(')').next()?.split(['"', '\'']).nth(1));
    let in_accessor = |character: char| character.is_alphanumeric() || character == '.';
    let accessors =
        script.split("projects.").skip(1).filter_map(move |rest| rest.split(|next| !in_accessor(next)).next());
    quoted.chain(accessors).filter_map(|project| project.rsplit([':', '.']).next()).map(gradle_name)
}

/// The files of the classes that a source file may name. A name resolves to any class in the repository, and a
/// build has many ways to put one on the class path: a version catalogue, an included build, a convention plugin.
pub(crate) fn classes_named_in(link: &Link<'_>, file: &str, source: &str) -> Vec<String> {
    let words = source.split(|character: char| !character.is_alphanumeric() && character != '_');
    let names: FxHashSet<&str> = words.filter(|word| word.starts_with(char::is_uppercase)).collect();
    let (project, mut found) = (link.project_of(file), Vec::new());
    for name in names {
        let namesakes = link.files_named(&format!("{name}.java"));
        let is_visible = |other: &&str| package_folder(other).is_none_or(|it| source.contains(&it.replace('/', ".")));
        let mut visible: Vec<&str> = namesakes.iter().copied().filter(is_visible).collect();
        // A class need not lie in the folder of its package.
        if visible.is_empty() && namesakes.len() <= 2 {
            visible = namesakes;
        }
        // Of two classes with the same full name, the nearer one is meant.
        let own: Vec<_> =
            visible.iter().filter(|it| link.project_of(it) == project).map(|it| package_folder(it)).collect();
        let foreign =
            visible.into_iter().filter(|other| package_folder(other).is_none_or(|it| !own.contains(&Some(it))));
        found.extend(foreign.map(str::to_owned));
    }
    found
}

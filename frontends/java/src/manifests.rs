//! Poms and Gradle scripts: what a project is called, and what it depends on.

use std::sync::Arc;

use roxmltree::{Document, Node as Element};
use testaudit_core::frontend::Manifest;
use testaudit_core::link::Link;
use testaudit_core::path;

pub(crate) const POM: &str = "pom.xml";
const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
pub(crate) const MANIFESTS: &[&str] = &[POM, GRADLE_SCRIPTS[0], GRADLE_SCRIPTS[1]];

/// Maven projects go by artifact id. Gradle projects go by the last part of their path, which is
/// the name of their folder.
pub(crate) fn read(link: &Link<'_>, project: &str) -> Manifest {
    let mut manifest = Manifest::default();
    if let Some(text) = link.text(&path::child(project, POM))
        && let Ok(pom) = Document::parse(&text)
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
    }
    manifest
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

pub(crate) fn gradle_script(link: &Link<'_>, folder: &str) -> Option<Arc<str>> {
    GRADLE_SCRIPTS.iter().find_map(|name| link.text(&path::child(folder, name)))
}

pub(crate) fn text_at<'a>(element: Element<'a, '_>, names: &[&str]) -> Option<&'a str> {
    let found =
        names.iter().try_fold(element, |parent, name| parent.children().find(|child| child.has_tag_name(*name)));
    found?.text().map(str::trim)
}

//! What a project's manifests say: its name, what it depends on, and where its packages lie.

use std::sync::Arc;

use testaudit_ir::link::{Link, Manifest};
use testaudit_ir::{Kind, Node, Role, path};
use toml::Value;

use crate::names::strings;
use crate::sections::{ini_section, sound_text, toml_value};

pub(crate) const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "Pipfile"];

const USUAL_FOLDERS: &[&str] = &["", "src", "lib", "python"];

/// The keys of pyproject.toml that hold requirements, at any depth.
const REQUIREMENTS: &[&str] = &["project.dependencies", "project.optional-dependencies", "dependency-groups"];

/// The keys of pyproject.toml whose own keys name dependencies.
const DEPENDENCY_TABLES: &[&str] = &[
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.dev.dependencies",
    "tool.uv.sources",
];

/// The keys of pyproject.toml that name folders on the import path.
const SOURCE_FOLDERS: &[&str] = &[
    "tool.setuptools.packages.find.where",
    "tool.maturin.python-source",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.hatch.build.targets.wheel.sources",
];

/// A folder that holds the modules of `package`, or top-level modules if that is empty.
#[derive(Clone, PartialEq)]
pub(crate) struct Root {
    pub package: String,
    pub folder: String,
}

impl Root {
    pub fn top_level(folder: impl Into<String>) -> Root {
        Root { package: String::new(), folder: folder.into() }
    }
}

#[derive(Default)]
pub(crate) struct Project {
    folder: String,
    pub manifest: Manifest,
    pub roots: Vec<Root>,
    /// The modules that it registers as pytest plugins.
    pub plugins: Vec<String>,
}

impl Project {
    pub fn at(link: &Link<'_>, folder: &str) -> Arc<Project> {
        link.shared(folder, |link| {
            let mut project = Project { folder: folder.to_owned(), ..Project::default() };
            let text = |name: &str| link.text(&path::child(folder, name));
            if let Some(document) = text("pyproject.toml").and_then(|text| text.parse().ok()) {
                project.read_pyproject(&document);
            }
            if let Some(text) = text("setup.cfg") {
                project.read_setup_cfg(&text);
            }
            if let Some(script) = link.module(&path::child(folder, "setup.py")) {
                script
                    .root()
                    .subtree()
                    .filter(|node| node.is(Kind::Entry))
                    .for_each(|entry| project.read_setup_keyword(entry));
            }
            for line in text("requirements.txt").as_deref().unwrap_or_default().lines() {
                project.depend_on(line.trim_start_matches("-e").trim());
            }
            USUAL_FOLDERS.iter().for_each(|usual| project.add_root("", usual));
            project.roots.retain(|root| link.folder_exists(&root.folder));
            project
        })
    }

    /// Reports the project's own damaged manifests. Those of other projects, which imports read, hide no test here.
    pub fn check_manifests(link: &Link<'_>, folder: &str) {
        link.shared(format!("manifests in {folder}"), |link| {
            ["pyproject.toml", "setup.cfg"].iter().for_each(|name| drop(sound_text(link, &path::child(folder, name))));
        });
    }

    /// The manifest, under the names of the project's packages and modules too. An import finds those whether or
    /// not a manifest asks for them.
    pub fn manifest_with_packages(&self, link: &Link<'_>) -> Manifest {
        let mut manifest = self.manifest.clone();
        for root in &self.roots {
            let own =
                link.files_below(&root.folder, "py").into_iter().filter(|file| *link.project_of(file) == self.folder);
            let inside = own.filter_map(|file| path::below(&root.folder, file));
            let tops = inside.filter_map(|file| {
                if root.package.is_empty() { file.split(['/', '.']).next() } else { Some(&root.package) }
            });
            let mut names: Vec<&str> = tops.filter(|name| !name.starts_with("test") && *name != "conftest").collect();
            names.dedup();
            manifest.names.extend(names.into_iter().map(str::to_owned));
        }
        manifest
    }

    fn read_pyproject(&mut self, document: &toml::Table) {
        let texts = |key: &str| toml_value(document, key).map(texts_within).unwrap_or_default();
        let entries = |key: &str| toml_value(document, key).and_then(Value::as_table).into_iter().flatten();
        self.manifest.names.extend(["project.name", "tool.poetry.name"].into_iter().flat_map(texts).map(normalized));
        REQUIREMENTS.iter().copied().flat_map(texts).for_each(|requirement| self.depend_on(requirement));
        DEPENDENCY_TABLES.iter().copied().flat_map(entries).for_each(|(name, _)| self.depend_on(name));
        SOURCE_FOLDERS.iter().copied().flat_map(texts).for_each(|folder| self.add_root("", folder));
        for (package, folder) in entries("tool.setuptools.package-dir") {
            self.add_root(package, folder.as_str().unwrap_or_default());
        }
        for package in texts("tool.hatch.build.targets.wheel.packages") {
            self.add_root("", path::folder(package));
        }
        for package in toml_value(document, "tool.poetry.packages").and_then(Value::as_array).into_iter().flatten() {
            self.add_root("", package.get("from").and_then(Value::as_str).unwrap_or_default());
        }
        self.plugins.extend(texts("project.entry-points.pytest11").into_iter().map(str::to_owned));
    }

    fn read_setup_cfg(&mut self, text: &str) {
        let words =
            |section, key: &str| ini_section(text, section).and_then(|mut all| all.remove(key)).unwrap_or_default();
        self.manifest.names.extend(words("metadata", "name").iter().map(|name| normalized(name)));
        words("options", "install_requires").iter().for_each(|requirement| self.depend_on(requirement));
        words("options.packages.find", "where").iter().for_each(|folder| self.add_root("", folder));
        if let Some((package, folder)) = words("options", "package_dir").concat().split_once('=') {
            self.add_root(package, folder);
        }
    }

    fn read_setup_keyword(&mut self, entry: Node<'_>) {
        let Some(value) = entry.child(Role::Value) else { return };
        match entry.name() {
            Some("name") => self.manifest.names.extend(value.string().map(normalized)),
            Some("install_requires" | "tests_require") => strings(value).for_each(|name| self.depend_on(name)),
            Some("package_dir") => {
                for mapping in value.all(Role::Element) {
                    if let (Some(package), Some(folder)) =
                        (mapping.name(), mapping.child(Role::Value).and_then(Node::string))
                    {
                        self.add_root(package, folder);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_root(&mut self, package: &str, relative: &str) {
        self.roots
            .extend(path::join(&self.folder, relative).map(|folder| Root { package: package.to_owned(), folder }));
    }

    fn depend_on(&mut self, requirement: &str) {
        let dependency = if requirement.starts_with('.') {
            path::join(&self.folder, requirement)
        } else {
            Some(normalized(requirement))
        };
        self.manifest.dependencies.extend(dependency.filter(|dependency| !dependency.is_empty()));
    }
}

fn texts_within(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts_within).collect(),
        Value::Table(table) => table.values().flat_map(texts_within).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// The distribution that a requirement names, spelt as package indexes compare names.
fn normalized(requirement: &str) -> String {
    let name = requirement.split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter)).next();
    name.unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
}

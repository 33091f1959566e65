//! Folders that hold other people's code, or the output of a build.

use testaudit_ir::path;

/// No source folder has one of these names.
const TOOL_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "site-packages",
    "__pycache__",
    ".angular",
    ".bundle",
    ".eggs",
    ".gradle",
    ".hg",
    ".jj",
    ".next",
    ".nox",
    ".nuxt",
    ".pnpm-store",
    ".stryker-tmp",
    ".svelte-kit",
    ".svn",
    ".tox",
    ".turbo",
    ".venv",
    ".yarn",
];

/// A folder that holds one of these was made by a tool, whatever its name.
const TOOL_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// These names also suit a source package, so they count only at the top of a project.
const OUTPUT: &[&str] = &["build", "dist", "target", "out"];
const VENDORED: &[&str] = &["vendor", "third_party", "third-party"];

/// What Go and Bundler leave in a `vendor` folder.
const VENDOR_MARKS: &[&str] = &["modules.txt", "bundle"];

const MANIFESTS: &[&str] = &[
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "Cargo.toml",
    "composer.json",
];

pub(super) fn is_tool_folder(folder: &str) -> bool {
    TOOL_FOLDERS.contains(&path::file_name(folder))
}

pub(super) fn is_project(names: &[&str]) -> bool {
    names.iter().any(|name| MANIFESTS.contains(name))
}

/// What a folder holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Source,
    /// The output of a build, to go by its name. People also keep their own scripts and tests there.
    Output,
    /// Other people's code, or the files of a tool.
    Foreign,
}

/// Judges a folder by the names in it, and by whether it stands at the top of a project.
pub(super) fn kind(folder: &str, names: &[&str], at_top: bool) -> Kind {
    let name = path::file_name(folder);
    let holds = |marks: &[&str]| names.iter().any(|name| marks.contains(name));
    if holds(TOOL_MARKS) || name == "vendor" && holds(VENDOR_MARKS) {
        return Kind::Foreign;
    }
    let is_package = holds(&["__init__.py"]) || is_project(names) && holds(&["src", "test", "tests", "spec"]);
    let is_go_package = names.iter().any(|name| path::extension(name) == "go");
    match at_top && !is_package {
        true if VENDORED.contains(&name) => Kind::Foreign,
        true if OUTPUT.contains(&name) && !is_go_package => Kind::Output,
        _ => Kind::Source,
    }
}

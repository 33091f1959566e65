//! The file that a path without its extension stands for.

use testaudit_ir::link::Link;
use testaudit_ir::path;

/// In the order in which they are tried.
pub(crate) const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

/// Each extension that compiled code has, with those of its source.
const COMPILED: &[(&str, &[&str])] =
    &[("js", &["ts", "tsx", "jsx"]), ("jsx", &["tsx"]), ("mjs", &["mts", "ts"]), ("cjs", &["cts", "ts"])];

/// Folders that a build writes, and those that it may divide them into.
const BUILT: &[&str] = &["dist", "build", "lib", "out", "es", "esm", "cjs", "umd", "modern", "legacy", "types"];

/// The file itself, the file with an extension, or the folder's index.
pub(crate) fn probe(link: &Link<'_>, target: &str) -> Option<String> {
    as_file(link, target).or_else(|| as_folder(link, target))
}

pub(crate) fn as_file(link: &Link<'_>, target: &str) -> Option<String> {
    let extension = path::extension(target);
    if !extension.is_empty() && link.exists(target) {
        return Some(target.to_owned());
    }
    match COMPILED.iter().find(|(compiled, _)| *compiled == extension) {
        Some((_, sources)) => with_extension(link, &target[..target.len() - extension.len() - 1], sources),
        None => with_extension(link, target, EXTENSIONS).or_else(|| with_extension(link, target, &["json", "d.ts"])),
    }
}

pub(crate) fn as_folder(link: &Link<'_>, target: &str) -> Option<String> {
    with_extension(link, &path::child(target, "index"), EXTENSIONS)
}

fn with_extension(link: &Link<'_>, stem: &str, extensions: &[&str]) -> Option<String> {
    extensions.iter().map(|extension| format!("{stem}.{extension}")).find(|file| link.exists(file))
}

/// The source of a built file: `dist/esm/cart.js` comes from `src/cart.ts`.
pub(crate) fn source_of(link: &Link<'_>, built: &str) -> Option<String> {
    let project = link.project_of(built);
    let inside = path::below(&project, built)?;
    let mut rest: Vec<&str> = inside.split('/').skip_while(|part| BUILT.contains(part)).collect();
    let name = rest.pop().unwrap_or("index");
    rest.push(name.split_once('.').map_or(name, |(stem, _)| stem));
    let rest = rest.join("/");
    ["src", "source", ""].iter().find_map(|folder| probe(link, &path::join(&path::child(&project, folder), &rest)?))
}

pub(crate) fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

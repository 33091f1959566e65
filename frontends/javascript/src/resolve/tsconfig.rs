//! The `paths` and `baseUrl` of `tsconfig.json` and `jsconfig.json`, through `extends`.

use std::sync::Arc;

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;

use crate::damage::Damage;
use crate::files::is_relative;
use crate::json::{self, best_match};
use crate::packages;

/// Bounds the files read for one configuration, which also ends a cycle of `extends`.
const MOST_FILES: usize = 32;

/// Folders that an installation or a build fills. So do frameworks with hidden ones, such as `.nuxt`.
const GENERATED: &[&str] = &["node_modules", "dist", "build", "out", "generated"];

#[derive(Default)]
struct Mapping {
    base: Option<String>,
    /// The `paths`, with the folder of the file that gave them.
    paths: Option<(Value, String)>,
}

/// The places where the configuration that governs `importer` looks for a bare specifier.
pub(super) fn candidates(link: &Link<'_>, importer: &str, specifier: &str) -> Vec<String> {
    let mut candidates = Vec::new();
    for mapping in governing(link, importer).iter() {
        if let Some((paths, folder)) = &mapping.paths
            && let Some((targets, star)) = best_match(paths, specifier)
        {
            let base = mapping.base.as_ref().unwrap_or(folder);
            candidates.extend(json::strings(targets).filter_map(|target| path::join(base, &target.replace('*', star))));
        }
        candidates.extend(mapping.base.as_ref().and_then(|base| path::join(base, specifier)));
    }
    candidates
}

/// Reports the damaged configurations around a file, even if none of its imports asks for them.
pub(crate) fn report_damage(link: &Link<'_>, file: &str) {
    governing(link, file);
}

/// The mappings around a file, nearest first. A nearer one may leave the tests out, so the outer ones count too.
fn governing(link: &Link<'_>, file: &str) -> Arc<Vec<Arc<Mapping>>> {
    link.shared(path::folder(file), |link| {
        let files = path::ancestors(file)
            .flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| path::child(folder, name)));
        files.filter(|file| link.exists(file)).map(|file| link.shared(&file, |link| read(link, &file))).collect()
    })
}

/// Reads from the most specific file to the least. A file that only lists `references` has its
/// options in those.
fn read(link: &Link<'_>, file: &str) -> Mapping {
    let (mut mapping, mut pending) = (Mapping::default(), vec![file.to_owned()]);
    for _ in 0..MOST_FILES {
        let Some(current) = pending.pop() else { break };
        let config = json::read(link, &current).inspect_err(|damage| damage.report(link)).unwrap_or_default();
        let folder = path::folder(&current);
        let options = &config["compilerOptions"];
        mapping.base = mapping.base.or_else(|| path::join(folder, options["baseUrl"].as_str()?));
        if mapping.paths.is_none() && options["paths"].is_object() {
            mapping.paths = Some((options["paths"].clone(), folder.to_owned()));
        }
        let references =
            config["references"].as_array().into_iter().flatten().filter_map(|other| other["path"].as_str());
        let siblings = references.filter_map(|other| path::join(folder, other));
        pending.extend(siblings.filter(|other| path::folder(other) == folder && path::extension(other) == "json"));
        pending.extend(json::strings(&config["extends"]).filter_map(|base| extended(link, &current, base)));
    }
    mapping
}

/// The file that `extends` names. It is reported if it should be in the repository and is not.
fn extended(link: &Link<'_>, file: &str, base: &str) -> Option<String> {
    let (place, exported) = if is_relative(base) {
        (path::join(path::folder(file), base)?, None)
    } else {
        let (package, subpath) = packages::package_of(link, file, base)?;
        let field = packages::package_json(link, &package)["tsconfig"].as_str().map(|it| format!("/{it}"));
        let inside = field.as_deref().filter(|_| subpath.is_empty()).unwrap_or(subpath);
        (path::join(&package, inside)?, packages::locate(link, file, base).filter(|it| path::extension(it) == "json"))
    };
    let written = [place.clone(), format!("{place}.json"), path::child(&place, "tsconfig.json")];
    let found = exported.or_else(|| written.into_iter().find(|file| link.exists(file)));
    let is_generated = place.split('/').any(|folder| folder.starts_with('.') || GENERATED.contains(&folder));
    if found.is_none() && !is_generated {
        Damage::new(file, format!("it extends {base}, which does not exist")).report(link);
    }
    found
}

//! Modules: what `go.mod` and `go.work` say, and the folder that an import path names.

use std::sync::Arc;

use testaudit_ir::link::{Link, Manifest};
use testaudit_ir::path;

pub(crate) const MANIFEST: &str = "go.mod";

/// The directives of a `go.mod` or `go.work` that matter here.
#[derive(Default)]
struct ModuleFile {
    module: Option<String>,
    required: Vec<String>,
    /// Each module that a folder of the repository replaces, with that folder.
    replaced: Vec<(String, String)>,
    used_folders: Vec<String>,
    /// Why the Go tools would refuse the file.
    damage: Option<String>,
}

impl ModuleFile {
    fn read(link: &Link<'_>, file: &str) -> Option<ModuleFile> {
        Some(ModuleFile::parse(path::folder(file), &link.text(file)?))
    }

    fn parse(folder: &str, text: &str) -> ModuleFile {
        let mut file = ModuleFile::default();
        let mut open_block = None;
        for (line, number) in text.lines().zip(1..) {
            let code = line.split("//").next().unwrap_or_default().replace('(', " ( ");
            let words = code.split_whitespace().map(|word| word.trim_matches(['"', '`']));
            let block = open_block.clone();
            match block.as_deref().into_iter().chain(words).collect::<Vec<_>>().as_slice() {
                [_, ")"] => open_block = None,
                [directive, "("] => open_block = Some((*directive).to_owned()),
                ["module", module] => file.module = Some((*module).to_owned()),
                ["require", module, _] if *module != "(" => file.required.push((*module).to_owned()),
                ["use", used] => file.used_folders.extend(path::join(folder, used)),
                ["replace", module, .., "=>", target] if target.starts_with('.') => {
                    file.replaced.extend(path::join(folder, target).map(|target| ((*module).to_owned(), target)));
                }
                [] | [_] if code.trim().is_empty() => {}
                [directive, arguments @ ..] if is_sound(directive, arguments) => {}
                _ => drop(file.damage.get_or_insert_with(|| format!("line {number} is not a directive"))),
            }
        }
        file.damage = file.damage.or(open_block.map(|directive| format!("a `{directive}` block is not closed")));
        file
    }
}

fn is_sound(directive: &str, arguments: &[&str]) -> bool {
    match (directive, arguments) {
        (_, ["(", ")"]) => true,
        ("exclude", arguments) => arguments.len() == 2,
        ("replace", arguments) => arguments.contains(&"=>"),
        ("go" | "godebug" | "ignore" | "retract" | "tool" | "toolchain", arguments) => !arguments.is_empty(),
        _ => false,
    }
}

/// Reports the project's `go.mod` and the `go.work` above it if they are damaged, since imports then go astray.
pub(crate) fn report_damage(link: &Link<'_>, project: &str) {
    link.shared(format!("damage in {project}"), |link| {
        let manifest = path::child(project, MANIFEST);
        let workspace = path::ancestors(&manifest).map(|it| path::child(it, "go.work")).find(|file| link.exists(file));
        for file in workspace.iter().chain([&manifest]) {
            if let Some(cause) = ModuleFile::read(link, file).and_then(|read| read.damage) {
                link.report_damaged_settings(file, &cause);
            }
        }
    });
}

/// The `go.work` that takes in a project.
fn workspace_of(link: &Link<'_>, project: &str) -> Option<ModuleFile> {
    let manifest = path::child(project, MANIFEST);
    let nearest = path::ancestors(&manifest).find_map(|folder| ModuleFile::read(link, &path::child(folder, "go.work")));
    nearest.filter(|workspace| workspace.used_folders.iter().any(|used| used == project))
}

pub(crate) fn manifest(link: &Link<'_>, project: &str) -> Manifest {
    let file = ModuleFile::read(link, &path::child(project, MANIFEST)).unwrap_or_default();
    // The modules of a workspace may import each other without requiring it.
    let workspace = workspace_of(link, project).unwrap_or_default();
    let neighbours = workspace.used_folders.into_iter().filter(|used| used != project);
    let folders = file.replaced.into_iter().chain(workspace.replaced).map(|(_, folder)| folder).chain(neighbours);
    Manifest {
        names: file.module.into_iter().collect(),
        dependencies: file.required.into_iter().chain(folders).collect(),
        ..Manifest::default()
    }
}

/// The modules that a project finds in the repository, as (path, folder), the most binding first.
struct Reachable(Vec<(String, String)>);

fn reachable(link: &Link<'_>, project: &str) -> Arc<Reachable> {
    link.shared(project, |link| {
        let in_folder =
            |folder: &str| Some((ModuleFile::read(link, &path::child(folder, MANIFEST))?.module?, folder.to_owned()));
        let own = ModuleFile::read(link, &path::child(project, MANIFEST)).unwrap_or_default();
        let workspace = workspace_of(link, project).unwrap_or_default();
        let mut modules: Vec<_> = own.module.map(|module| (module, project.to_owned())).into_iter().collect();
        modules.extend(workspace.used_folders.iter().filter_map(|folder| in_folder(folder)));
        modules.extend(workspace.replaced.into_iter().chain(own.replaced));
        // A released version of a module that lives in this repository is read from its folder.
        let others = link.files_named(MANIFEST).into_iter().filter_map(|file| in_folder(path::folder(file)));
        modules.extend(others.filter(|(module, _)| own.required.contains(module)));
        Reachable(modules)
    })
}

/// The folder of the package that `importer` means by `import`, if the repository holds it.
pub(crate) fn folder_of(link: &Link<'_>, importer: &str, import: &str) -> Option<String> {
    let holds_go = |folder: &String| link.files_within(folder).iter().any(|file| path::extension(file) == "go");
    if import.starts_with('.') {
        return path::join(path::folder(importer), import).filter(holds_go);
    }
    let modules = reachable(link, &link.project_of(importer));
    if modules.0.is_empty() {
        // Without a module, the repository's own import path is not written anywhere.
        let has_host = import.split('/').next().is_some_and(|host| host.contains('.'));
        let tails = import.match_indices('/').skip(1).map(|(slash, _)| import[slash + 1..].to_owned());
        return tails.filter(|_| has_host).find(holds_go);
    }
    let candidates = modules.0.iter().filter_map(|(module, folder)| {
        let inside = if import == module { "" } else { path::below(module, import)? };
        Some((inside.len(), path::join(folder, inside)?))
    });
    candidates.min_by_key(|(rest, _)| *rest).map(|(_, folder)| folder).filter(holds_go)
}

/// The name that a package most likely has: `yaml` for `gopkg.in/yaml.v3`, `chi` for `…/chi/v5`.
pub(crate) fn usual_package_name(import: &str) -> &str {
    let last = path::file_name(without_major_version(import));
    let last = last.strip_prefix("go-").or_else(|| last.strip_prefix("go.")).unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}

pub(crate) fn without_major_version(import: &str) -> &str {
    let is_major = |number: &str| number.parse::<u32>().is_ok_and(|number| number >= 2);
    import.rsplit_once("/v").filter(|(_, number)| is_major(number)).map_or(import, |(rest, _)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_read_the_same_alone_and_in_a_block() {
        let text = "module \"a.dev/app\" // note\nrequire b.dev/x v1.0.0\nrequire (\n\tb.dev/y v1.2.0 // indirect\n)\n\
                    replace (\n\tb.dev/x v1.0.0 => ../x\n\tb.dev/y => c.dev/y v1.3.0\n)\n";
        let file = ModuleFile::parse("services/app", text);
        assert_eq!(file.module.as_deref(), Some("a.dev/app"));
        assert_eq!(file.required, ["b.dev/x", "b.dev/y"]);
        assert_eq!(file.damage, None);
        assert_eq!(file.replaced, [("b.dev/x".to_owned(), "services/x".to_owned())]);
    }

    #[test]
    fn a_package_is_named_without_versions_and_affixes() {
        let imports =
            ["net/http", "gopkg.in/yaml.v3", "a.dev/chi/v5", "a.dev/go-redis", "a.dev/nats-go", "k8s.io/core/v1"];
        assert_eq!(imports.map(usual_package_name), ["http", "yaml", "chi", "redis", "nats", "v1"]);
    }
}

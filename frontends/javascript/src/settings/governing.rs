//! The configurations that may load the files of one folder.

use std::sync::Arc;

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;

use super::configuration::{Configuration, Settings};
use super::damage;
use super::{Runner, by_name, commands, has_default_name, jest, others, vitest};
use crate::damage::Damage;
use crate::packages::package_json;

/// The packages whose presence shows that a runner is used.
const PACKAGES: &[(&str, Runner)] =
    &[("vitest", Runner::Vitest), ("jest", Runner::Jest), ("react-scripts", Runner::Jest)];

#[derive(Default)]
pub(super) struct Governing {
    /// Those that make a file a test file, nearest first.
    pub listing: Vec<Arc<Configuration>>,
    /// Those above the nearest settings. They may run its tests too, but do not overrule it on what a test is.
    outer: Vec<Arc<Configuration>>,
    /// The nearest settings of Vitest or Jest.
    pub nearest: Option<Arc<Settings>>,
    /// Whether settings or a manifest say which runner is used. If not, both Vitest's and Jest's defaults hold.
    knows_runner: bool,
    pub damage: Vec<Damage>,
}

/// What one folder says about how the tests below it run.
struct Folder {
    /// From the settings of Vitest and Jest.
    explicit: Vec<Arc<Settings>>,
    /// For the other runners, and for those that the manifest only names.
    implied: Vec<Settings>,
    damage: Option<Damage>,
}

pub(super) fn governing(link: &Link<'_>, file: &str) -> Arc<Governing> {
    link.shared(path::folder(file), |link| {
        let mut governing = Governing::default();
        for folder in path::ancestors(file) {
            governing.add_folder(link, &link.shared(folder, |link| Folder::read(link, folder)), file);
        }
        for settings in commands::settings(link, &link.project_of(file)).iter() {
            let configurations = governing.read(link, settings, file);
            governing.listing.extend(configurations);
        }
        governing
    })
}

impl Governing {
    pub fn collects(&self, file: &str) -> bool {
        !self.knows_runner && has_default_name(file)
            || self.listing.iter().any(|configuration| configuration.collects(file))
    }

    pub fn collecting(&self, file: &str) -> impl Iterator<Item = &Arc<Configuration>> {
        self.all().filter(|configuration| configuration.runs(file))
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Configuration>> {
        self.listing.iter().chain(&self.outer)
    }

    fn add_folder(&mut self, link: &Link<'_>, folder: &Folder, file: &str) {
        let is_outer = self.nearest.is_some();
        self.damage.extend(folder.damage.clone());
        for settings in folder.explicit.iter().map(|it| &**it).chain(folder.implied.iter().filter(|_| !is_outer)) {
            self.knows_runner = true;
            for configuration in self.read(link, settings, file) {
                if !is_outer || configuration.is_project {
                    self.listing.push(configuration);
                } else if !configuration.is_uncertain {
                    // Outer settings that cannot be read mostly just gather the projects below them.
                    self.outer.push(configuration);
                }
            }
        }
        self.nearest = self.nearest.take().or(folder.explicit.first().cloned());
    }

    /// The configurations of `settings`, with those of the projects that it names around `file`.
    fn read(&mut self, link: &Link<'_>, settings: &Settings, file: &str) -> Vec<Arc<Configuration>> {
        let (projects, mut configurations) = (settings.projects.around(link, settings.runner, file), Vec::new());
        for settings in projects.iter().map(|project| &**project).chain([settings]) {
            self.damage.extend(settings.damage.iter().cloned());
            configurations.extend(settings.configurations.iter().cloned());
        }
        configurations
    }
}

impl Folder {
    fn read(link: &Link<'_>, folder: &str) -> Folder {
        let (package, damage) = (package_json(link, folder), damage::of_manifest(link, folder));
        let explicit = [vitest::in_folder(link, folder), jest::in_folder(link, folder)];
        let explicit: Vec<_> = explicit.into_iter().flatten().map(Arc::new).collect();
        let mut implied = Vec::new();
        for runner in [Runner::Vitest, Runner::Jest] {
            let is_installed = PACKAGES.iter().any(|(name, own)| *own == runner && is_installed(&package, name));
            let is_used = is_installed && explicit.is_empty() || commands::is_in_manifest(link, folder, runner);
            if is_used && !explicit.iter().any(|settings| settings.runner == runner) {
                implied.push(by_default(link, folder, runner));
            }
        }
        // A damaged manifest may name any runner.
        let hides_runner = damage.as_ref().is_some_and(|damage| !damage.may_be_on_purpose(link));
        let is_alone = explicit.is_empty() && implied.is_empty();
        implied.extend(others::in_folder(link, folder, is_alone, hides_runner));
        implied.extend(by_name::in_folder(link, folder, explicit.is_empty() && implied.is_empty()));
        Folder { explicit, implied, damage }
    }
}

pub(super) fn is_installed(package: &Value, name: &str) -> bool {
    package["devDependencies"].get(name).is_some()
}

fn by_default(link: &Link<'_>, folder: &str, runner: Runner) -> Settings {
    let manifest = path::child(folder, "package.json");
    let mut configuration = Configuration::new(runner, manifest.clone(), folder, folder);
    match runner {
        Runner::Vitest => configuration.aliases = vitest::vite_aliases(link, folder),
        // Create React App loads this file without being told.
        _ => configuration.add_set_up(["./src/setupTests"].into_iter()),
    }
    if commands::always_names_settings(link, folder, runner) {
        configuration.searched.clear();
    }
    Settings::new(runner, &manifest, vec![configuration], Vec::new())
}

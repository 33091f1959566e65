//! Bun, Deno and Jasmine, which find their tests by names of their own.

use std::sync::Arc;

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::{self, Invocation};

use super::commands::{self, BUN, DENO, JASMINE};
use super::configuration::{Configuration, Settings};
use super::governing::is_installed;
use super::program::Reader;
use super::{Runner, located, patterns, settings_file, vitest};
use crate::damage::Damage;
use crate::files::{EXTENSIONS, is_relative};
use crate::json;
use crate::packages::package_json;

const BUN_GLOB: &str = "**/*[._]{test,spec}.*";
const DENO_GLOB: &str = "**/{*[._]test,test}.*";
const JASMINE_GLOB: &str = "**/*[sS]pec.*";

/// The settings of each that `folder` shows a sign of. Where no other runner stands beside it, files with the usual
/// names are listed too, since they may be started in some way that is not known.
pub(super) fn in_folder(link: &Link<'_>, folder: &str, is_alone: bool) -> impl Iterator<Item = Settings> {
    let place = Place { link, folder, is_alone };
    [place.bun(), place.deno(), place.jasmine()].into_iter().flatten()
}

struct Place<'a, 'w> {
    link: &'a Link<'w>,
    folder: &'a str,
    is_alone: bool,
}

impl Place<'_, '_> {
    fn bun(&self) -> Option<Settings> {
        let file = self.file(&["bunfig.toml"]);
        let text = file.as_ref().and_then(|file| self.link.text(file)).unwrap_or_default();
        let (settings, damage) = match toml::from_str::<Value>(&text) {
            Ok(settings) => (settings, None),
            Err(error) => (Value::Null, file.as_ref().map(|file| Damage::new(file, error.message()))),
        };
        let (test, invocations) = (&settings["test"], self.invocations(&BUN));
        let is_presumed = self.is_alone && self.file(&["bun.lock", "bun.lockb", "bunfig.toml"]).is_some();
        if test.is_null() && invocations.is_empty() && !is_presumed {
            return None;
        }
        let mut configuration = self.configuration("Bun");
        let root = test["root"].as_str().and_then(|root| located(self.folder, root)).unwrap_or(self.folder.to_owned());
        configuration.include.extend(patterns::signed(&root, BUN_GLOB));
        configuration.exclude = self.globs(&mut configuration, test.get("pathIgnorePatterns"));
        configuration.is_concurrent = test.get("concurrentTestGlob").is_some()
            || invocations.iter().any(|it| it.command.words.iter().any(|word| word == "--concurrent"));
        let by_flags = invocations.iter().flat_map(|invocation| commands::values_of(invocation, &["--preload"]));
        configuration.add_set_up(json::strings(&test["preload"]).chain(by_flags));
        Some(self.settings(file, configuration, damage.into_iter().collect()))
    }

    fn deno(&self) -> Option<Settings> {
        let (file, mut reader) = (self.file(&["deno.json", "deno.jsonc"]), Reader::new(self.link));
        let settings = file.as_ref().map(|file| reader.read(file)).unwrap_or_default();
        // A package of Node may have this file only to be published.
        if settings["test"].is_null() && self.invocations(&DENO).is_empty() && (file.is_none() || !self.is_alone) {
            return None;
        }
        let mut configuration = self.configuration("Deno");
        let (included, _) = configuration.patterns(settings["test"].get("include"), |it| Some(it.to_owned()));
        for start in if included.is_empty() { vec![".".to_owned()] } else { included } {
            let is_a_folder =
                located(self.folder, &start).is_some_and(|it| it.is_empty() || self.link.folder_exists(&it));
            let glob = if is_a_folder { format!("{}/{DENO_GLOB}", start.trim_end_matches('/')) } else { start };
            configuration.include.extend(patterns::signed(self.folder, &glob));
        }
        for excluded in [settings.get("exclude"), settings["test"].get("exclude")] {
            let globs = self.globs(&mut configuration, excluded);
            configuration.exclude.extend(globs);
        }
        let imports = settings["imports"].as_object().into_iter().flatten();
        let own = imports.filter_map(|(name, target)| Some((name, target.as_str().filter(|it| is_relative(it))?)));
        let alias = |(name, target): (&String, &str)| {
            vitest::alias(self.folder, &name.as_str().into(), &target.trim_end_matches('/').into())
        };
        configuration.aliases = own.filter_map(alias).collect();
        Some(self.settings(file, configuration, reader.damage))
    }

    fn jasmine(&self) -> Option<Settings> {
        let (invocations, mut reader) = (self.invocations(&JASMINE), Reader::new(self.link));
        let named = invocations.iter().find_map(|it| it.settings.clone()).filter(|file| self.link.exists(file));
        let file = named.or_else(|| settings_file(self.link, self.folder, "spec/support/jasmine"));
        let is_presumed = self.is_alone && is_installed(&package_json(self.link, self.folder), "jasmine");
        if file.is_none() && invocations.is_empty() && !is_presumed {
            return None;
        }
        let settings = file.as_ref().map(|file| reader.read(file)).unwrap_or_default();
        let mut configuration = self.configuration("Jasmine");
        let start = located(self.folder, settings["spec_dir"].as_str().unwrap_or("."))?;
        let (listed, is_whole) = configuration.patterns(settings.get("spec_files"), |it| patterns::signed(&start, it));
        configuration.include.extend(patterns::signed(&start, JASMINE_GLOB).filter(|_| !is_whole));
        configuration.include.extend(listed);
        let (helpers, _) = configuration.patterns(settings.get("helpers"), |it| patterns::glob(&start, it));
        let extensions = EXTENSIONS.iter().filter(|_| !helpers.is_empty());
        let files = extensions.flat_map(|extension| self.link.files_below(&start, extension));
        let loaded = files.filter(|file| helpers.iter().any(|pattern| pattern.matches(file)));
        configuration.set_up_files.extend(loaded.map(|file| format!("/{file}")));
        configuration.add_set_up(json::strings(&settings["requires"]));
        Some(self.settings(file, configuration, reader.damage))
    }

    fn file(&self, names: &[&str]) -> Option<String> {
        names.iter().map(|name| path::child(self.folder, name)).find(|file| self.link.exists(file))
    }

    /// The command lines that start a runner, if a script of the folder's manifest is among them.
    fn invocations(&self, runner: &'static scripts::Runner) -> Arc<Vec<Invocation>> {
        let Some(manifest) = self.file(&["package.json"]) else { return Arc::default() };
        let all = scripts::invocations(self.link, self.folder, runner);
        if all.iter().any(|invocation| invocation.command.file == manifest) { all } else { Arc::default() }
    }

    fn configuration(&self, runner: &str) -> Configuration {
        let name = format!("{runner} in /{}", self.folder);
        let configuration = Configuration::new(Runner::Other, name, self.folder, self.folder);
        Configuration { takes_default_names: self.is_alone, ..configuration }
    }

    fn globs(&self, configuration: &mut Configuration, setting: Option<&Value>) -> Vec<patterns::Pattern> {
        configuration.patterns(setting, |glob| patterns::glob_and_below(self.folder, glob.trim_end_matches('/'))).0
    }

    fn settings(&self, file: Option<String>, configuration: Configuration, damage: Vec<Damage>) -> Settings {
        let file = file.unwrap_or_else(|| path::child(self.folder, "package.json"));
        Settings::new(Runner::Other, &file, vec![configuration], damage)
    }
}

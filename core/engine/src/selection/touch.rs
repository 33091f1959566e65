//! Which results touch a selection of files.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Lookup;
use testaudit_ir::path;
use testaudit_rules::verdicts::{Basis, Verdicts};

use super::scope::Scope;
use crate::facts::{EncodedFacts, Facts};
use crate::judging::{Kept, conventions_folder, retain};
use crate::request::Request;

/// Files and folders, chosen by the user or changed.
pub(crate) struct Selected<'a> {
    paths: FxHashSet<&'a str>,
    /// The settings are among them, and every result rests on those.
    has_settings: bool,
    /// The folders whose conventions are among them.
    conventions: Vec<&'a str>,
}

/// The files whose facts are touched.
pub(crate) struct Touched(pub FxHashSet<String>);

/// What a selection touches in one set of verdicts.
pub(crate) struct Touching {
    pub kept: Kept,
    diagnostics: Vec<bool>,
}

impl<'a> Selected<'a> {
    pub fn new(paths: &'a [String], request: &Request<'_>) -> Selected<'a> {
        Selected {
            paths: paths.iter().map(String::as_str).collect(),
            has_settings: request.settings.file.as_ref().is_some_and(|file| paths.contains(file)),
            conventions: paths.iter().filter_map(|path| conventions_folder(path)).collect(),
        }
    }

    pub fn holds(&self, file: &str) -> bool {
        self.paths.contains(file) || path::ancestors(file).any(|folder| self.paths.contains(folder))
    }

    /// A folder stands for the source files in it. Its manifests are read from all over a monorepo.
    pub fn is_read_by(&self, lookup: &Lookup, request: &Request<'_>) -> bool {
        let Some(file) = lookup.file_read() else { return false };
        self.paths.contains(file) || self.holds(file) && request.frontend_of(file).is_some()
    }

    /// Adds the projects that the settings or conventions among the paths apply to.
    pub fn add_governed(&self, scope: &mut Scope<'_>) {
        self.conventions.iter().chain(self.has_settings.then_some(&"")).for_each(|folder| scope.add_folder(folder));
    }

    /// The files among `facts` whose results may be touched.
    pub fn wanted<'f>(&self, facts: &'f Facts, touched: &Touched) -> impl Iterator<Item = &'f str> {
        let files = facts.files().map(EncodedFacts::file);
        files.filter(|file| self.has_settings || touched.0.contains(*file) || self.is_governed(file))
    }

    fn is_governed(&self, file: &str) -> bool {
        self.conventions.iter().any(|folder| path::is_within(folder, file))
    }

    pub fn touching(&self, verdicts: &Verdicts, facts: &Facts, touched: &Touched) -> Touching {
        let rests_on = |basis: &Basis, file: &str| {
            self.has_settings
                || self.holds(file)
                || basis.test_files.iter().any(|&file| touched.0.contains(facts.tests[file].file()))
                || basis.source_files.iter().any(|&file| touched.0.contains(facts.sources[file].file()))
        };
        let entry_points: Vec<bool> = (verdicts.entry_points.iter())
            .map(|entry| rests_on(&entry.basis, &entry.place.file) || self.is_governed(&entry.place.file))
            .collect();
        let findings = verdicts.findings.iter().map(|finding| {
            finding.entry_point.is_some_and(|entry| entry_points[entry])
                || rests_on(&finding.basis, &finding.place.file)
        });
        let own = touched
            .files(facts)
            .map(EncodedFacts::about)
            .flat_map(|about| about.diagnostics.iter().map(|found| &found.file).chain([&about.file]));
        let files: FxHashSet<&String> = own.collect();
        let diagnostics = (verdicts.diagnostics.iter())
            .map(|found| self.has_settings || files.contains(&found.file) || self.overlaps(&found.file, found.line));
        let test_files = verdicts.test_files.iter().map(|test| self.has_settings || touched.0.contains(&test.file));
        Touching {
            diagnostics: diagnostics.collect(),
            kept: Kept { test_files: test_files.collect(), findings: findings.collect(), entry_points },
        }
    }

    /// A diagnostic with no line may be about a folder, and so about the paths in it.
    fn overlaps(&self, path: &str, line: Option<u32>) -> bool {
        self.holds(path)
            || line.is_none() && (path == "." || self.paths.iter().any(|chosen| path::is_within(path, chosen)))
    }
}

impl Touched {
    pub fn new(facts: &Facts, is_touched: impl Fn(&EncodedFacts) -> bool) -> Touched {
        Touched(facts.files().filter(|encoded| is_touched(encoded)).map(|encoded| encoded.file().to_owned()).collect())
    }

    fn files<'f>(&self, facts: &'f Facts) -> impl Iterator<Item = &'f EncodedFacts> {
        facts.files().filter(|encoded| self.0.contains(encoded.file()))
    }

    /// Adds the whole suite of every entry point that a touched file may bear on, and says whether that was any.
    pub fn widen(&self, facts: &Facts, scope: &mut Scope<'_>) -> bool {
        let before = scope.left_out();
        if before > 0 {
            let projects: FxHashSet<_> = self
                .files(facts)
                .map(EncodedFacts::about)
                .map(|about| (about.frontend.clone(), about.project.clone()))
                .collect();
            let reached = projects.iter().filter_map(|project| facts.reached.get(project)).flatten();
            let sources = facts.sources.iter().map(|encoded| encoded.file()).filter(|file| self.0.contains(*file));
            scope.add_readers_of(reached.map(String::as_str).chain(sources));
        }
        scope.left_out() < before
    }
}

impl Touching {
    /// Leaves what both selections touch.
    pub fn and(mut self, other: Touching) -> Touching {
        let both =
            |own: &mut Vec<bool>, other: Vec<bool>| own.iter_mut().zip(other).for_each(|(own, other)| *own &= other);
        both(&mut self.kept.test_files, other.kept.test_files);
        both(&mut self.kept.entry_points, other.kept.entry_points);
        both(&mut self.kept.findings, other.kept.findings);
        both(&mut self.diagnostics, other.diagnostics);
        self
    }

    pub fn apply(self, verdicts: &mut Verdicts) {
        retain(verdicts, self.kept);
        // A test that is listed keeps the diagnostic that explains its status.
        let tests: FxHashSet<_> = verdicts.tests.iter().map(|test| (&test.place.file, Some(test.place.line))).collect();
        let mut flags = self.diagnostics.into_iter();
        verdicts.diagnostics.retain(|found| flags.next() == Some(true) || tests.contains(&(&found.file, found.line)));
    }
}

//! What `testaudit.toml` and the flags ask for, merged.

mod file;
mod patterns;

use anyhow::{Context, Result};
use testaudit_rules::coverage::BoundaryLevel;
use testaudit_rules::{self as rules, Audit, Rule, Severity};

pub(crate) use self::file::{Bva, Level, RuleName, SettingsFile};
use self::patterns::Patterns;
use crate::arguments::AuditOptions;
use crate::failure::failure;

pub(crate) const FILE_NAME: &str = "testaudit.toml";

const INTEGRATION_PATHS: &[&str] = &[
    "integration/",
    "integration[-_]test/",
    "integration[-_]tests/",
    "integrationTest/",
    "e2e/",
    "e2e[-_]tests/",
    "*.integration.*",
    "*.e2e.*",
    "*.e2e-spec.*",
    "*IT.java",
    "*ITCase.java",
];

type Levels = Vec<(RuleName, Level)>;

#[derive(Debug)]
pub(crate) struct Settings {
    /// Where the settings are, or would be, if that is inside the root.
    pub file: Option<String>,
    pub only: Option<Audit>,
    pub boundary_level: BoundaryLevel,
    pub contracts_only: bool,
    include: Patterns,
    /// Each pattern of `include` that takes files, by itself and as it is written.
    include_patterns: Vec<(String, Patterns)>,
    exclude: Patterns,
    /// Later entries win: the file's rules, its overrides, then the flags.
    severities: Vec<(Option<Patterns>, Levels)>,
    integration_paths: Patterns,
    /// `None` takes every marker that a frontend knows as one.
    integration_markers: Option<Vec<String>>,
}

impl Settings {
    /// From the text of a settings file, which errors call `name`, and the flags, which win.
    pub fn new(name: &str, text: &str, options: &AuditOptions) -> Result<Settings> {
        let file: SettingsFile = toml::from_str(text).map_err(|error| {
            let line = error.span().and_then(|span| text.get(..span.start)).map(|before| before.split('\n').count());
            let place = line.map_or_else(|| name.to_owned(), |line| format!("{name}:{line}"));
            failure(format!("{place}: {}", error.message()), "mend or remove it; docs/settings.md lists every key")
        })?;
        Settings::merge(file, options).with_context(|| name.to_owned())
    }

    fn merge(file: SettingsFile, options: &AuditOptions) -> Result<Settings> {
        let mut severities = vec![(None, file.rules.into_iter().collect())];
        for entry in file.overrides {
            severities.push((Some(Patterns::new("overrides.paths", &entry.paths)?), entry.rules.into_iter().collect()));
        }
        severities.push((None, options.rule.clone()));
        let taking = file.include.iter().filter(|pattern| !pattern.starts_with('!'));
        let alone = |pattern: &String| Ok((pattern.clone(), Patterns::new("include", &[pattern])?));
        let include_patterns: Vec<_> = taking.map(alone).collect::<Result<_>>()?;
        if include_patterns.is_empty() && !file.include.is_empty() {
            let cause = format!("`include` takes no file, since `{}` only takes a match back", file.include[0]);
            return Err(failure(cause, "to leave files out, list them in `exclude` without the `!`"));
        }
        Ok(Settings {
            file: None,
            only: options.only.map(Audit::from),
            boundary_level: options.bva.unwrap_or(file.coverage.bva).into(),
            contracts_only: file.coverage.contracts_only,
            include: Patterns::new("include", &file.include)?,
            include_patterns,
            exclude: Patterns::new("exclude", &file.exclude)?,
            severities,
            integration_paths: match &file.integration.paths {
                Some(paths) => Patterns::new("integration.paths", paths)?,
                None => Patterns::new("integration.paths", INTEGRATION_PATHS)?,
            },
            integration_markers: file.integration.markers,
        })
    }

    pub fn audits_test_file(&self, file: &str) -> bool {
        (self.include.is_empty() || self.include.matches(file)) && !self.excludes(file)
    }

    pub fn include_patterns(&self) -> &[(String, Patterns)] {
        &self.include_patterns
    }

    pub fn excludes(&self, file: &str) -> bool {
        self.exclude.matches(file)
    }

    /// Whether `exclude` takes back, with `!`, a folder that looks vendored or built.
    pub fn reincludes(&self, folder: &str) -> bool {
        self.exclude.negates(folder)
    }

    /// The severity of a finding in `file`, to which its rule gave `found`. A finding on weak evidence
    /// keeps its lower severity, unless the rule is raised above its default.
    pub fn severity(&self, rule: &Rule, file: &str, found: Severity) -> Severity {
        let applying =
            self.severities.iter().filter(|(paths, _)| paths.as_ref().is_none_or(|paths| paths.matches(file)));
        match applying.flat_map(|(_, rules)| rules).rfind(|(name, _)| name.covers(rule.id)) {
            Some(&(_, level)) if found < rule.default && Severity::from(level) <= rule.default => {
                found.min(level.into())
            }
            Some(&(_, level)) => level.into(),
            None if rule.default == Severity::Off => Severity::Off,
            None => found,
        }
    }

    /// Whether the rule is on for any path.
    pub fn is_enabled(&self, id: &str) -> bool {
        let Some(rule) = rules::find(id).filter(|rule| self.only.is_none_or(|only| only == rule.audit)) else {
            return false;
        };
        let mut enabled = rule.default != Severity::Off;
        for (paths, rules) in &self.severities {
            if let Some((_, level)) = rules.iter().rfind(|(name, _)| name.covers(id)) {
                enabled = *level != Level::Off || (enabled && paths.is_some());
            }
        }
        enabled
    }

    pub fn is_integration(&self, file: &str, marker: Option<&str>) -> bool {
        let listed = |marker: &str| match &self.integration_markers {
            Some(markers) => markers.iter().any(|listed| listed.eq_ignore_ascii_case(marker)),
            None => true,
        };
        marker.is_some_and(listed) || self.integration_paths.matches(file)
    }
}

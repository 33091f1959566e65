//! The published form of `testaudit.toml`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;

use clap::ValueEnum;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use testaudit_rules::coverage::BoundaryLevel;
use testaudit_rules::{self as rules, Severity};

/// The settings of testaudit. Every key is optional. Patterns are relative to the root and read as in `.gitignore`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "testaudit.toml")]
pub(crate) struct SettingsFile {
    /// Audit only the test files that match one of these patterns.
    pub include: Vec<String>,
    /// Audit no test file and no entry point that matches one of these patterns. `!build/` takes back a folder
    /// that looks vendored or built.
    pub exclude: Vec<String>,
    /// The severity of each rule.
    pub rules: BTreeMap<RuleName, Level>,
    /// Severities for some paths. The last entry that matches a finding's file and names its rule wins.
    pub overrides: Vec<Override>,
    /// The input-domain coverage audit.
    pub coverage: Coverage,
    /// What marks a test as an integration or end-to-end test, which takes no part in coverage.
    pub integration: Integration,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Override {
    /// Patterns for the file that a finding points at.
    pub paths: Vec<String>,
    /// The severity of each rule there.
    pub rules: BTreeMap<RuleName, Level>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Coverage {
    /// The values that each bound needs. The default is `either`.
    pub bva: Bva,
    /// Makes EP not applicable to an entry point that declares nothing to partition against.
    pub contracts_only: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Integration {
    /// Patterns for their files and folders. They replace the defaults.
    pub paths: Option<Vec<String>>,
    /// Markers, tags and build tags, in any case. They replace the defaults.
    pub markers: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Level {
    Off,
    Info,
    Warning,
    Error,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Severity {
        match level {
            Level::Off => Severity::Off,
            Level::Info => Severity::Info,
            Level::Warning => Severity::Warning,
            Level::Error => Severity::Error,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Bva {
    /// The value on the bound, or the one just outside
    #[default]
    Either,
    /// Both of those
    TwoValue,
    /// Both, and the neighbour inside
    ThreeValue,
}

impl From<Bva> for BoundaryLevel {
    fn from(bva: Bva) -> BoundaryLevel {
        match bva {
            Bva::Either => BoundaryLevel::Either,
            Bva::TwoValue => BoundaryLevel::TwoValue,
            Bva::ThreeValue => BoundaryLevel::ThreeValue,
        }
    }
}

/// A rule, or a group of rules. Groups sort first, so that in one table a rule's own entry wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleName {
    ShallowCoverage,
    One(&'static str),
}

impl RuleName {
    pub fn covers(self, rule: &str) -> bool {
        match self {
            RuleName::ShallowCoverage => ["untested-partition", "untested-boundary", "untested-error"].contains(&rule),
            RuleName::One(id) => id == rule,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            RuleName::ShallowCoverage => "shallow-coverage",
            RuleName::One(id) => id,
        }
    }

    fn all() -> impl Iterator<Item = RuleName> {
        rules::all().map(|rule| RuleName::One(rule.id)).chain([RuleName::ShallowCoverage])
    }
}

impl<'de> Deserialize<'de> for RuleName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<RuleName, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for RuleName {
    type Err = String;

    fn from_str(name: &str) -> Result<RuleName, String> {
        RuleName::all().find(|known| known.name() == name).ok_or_else(|| {
            let names: Vec<&str> = RuleName::all().map(RuleName::name).collect();
            format!("there is no rule `{name}`; the rules are {}", names.join(", "))
        })
    }
}

impl JsonSchema for RuleName {
    fn schema_name() -> Cow<'static, str> {
        "RuleName".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": RuleName::all().map(RuleName::name).collect::<Vec<_>>() })
    }
}

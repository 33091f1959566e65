//! An entry point and its coverage, as published.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use testaudit_rules::verdicts::{self, Verdicts};

use super::{Id, Location, is_zero, project_name};
use crate::text::head;

/// A popular entry point has thousands of tests and values, and the first few tell the story.
const MOST_TESTS: usize = 50;
const MOST_VALUES: usize = 40;
const MOST_TESTS_A_VALUE: usize = 3;

/// A public function, method, constructor, route or command that a test acts on.
#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct EntryPoint {
    /// The same from run to run while the file and the name stay the same.
    pub id: String,
    pub name: String,
    pub kind: EntryKind,
    pub signature: String,
    #[serde(flatten)]
    pub location: Location,
    pub language: String,
    /// The folder of the nearest manifest.
    pub project: String,
    /// The weakest axis.
    pub verdict: Outcome,
    /// Equivalence partitions. It counts the parameters that are covered.
    pub ep: Axis,
    /// Boundary values. It counts the bounds that are met.
    pub bva: Axis,
    /// Negative paths. It counts the assertions that are negative.
    pub neg: NegativeAxis,
    /// The cases to add.
    pub to_add: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The errors that the code declares.
    pub errors: Vec<Clause>,
    /// The first 50 tests that act on it.
    pub tests: Vec<Id>,
    /// How many more tests act on it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tests_omitted: usize,
    /// Under a gate on what is new, whether the change edits its code or one of its tests.
    #[serde(skip)]
    pub is_changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::report) enum EntryKind {
    Function,
    Method,
    Constructor,
    Route,
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(in crate::report) enum Outcome {
    /// The tests leave a gap.
    Shallow,
    /// Something that could not be evaluated might fill the gap.
    Unknown,
    Pass,
    /// The code declares nothing to cover.
    #[serde(rename = "N/A")]
    NotApplicable,
    /// The repository's conventions call the entry point happy-path-only.
    Exempt,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct Axis {
    pub result: Outcome,
    pub evidence: String,
    pub met: u32,
    pub total: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct NegativeAxis {
    pub result: Outcome,
    pub evidence: String,
    pub negative: u32,
    pub total: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct Parameter {
    pub name: String,
    /// Its part of the EP axis.
    pub result: Outcome,
    /// What the code asks of it.
    pub contract: Vec<Clause>,
    pub bounds: Vec<Bound>,
    /// Up to 40 distinct values that tests pass: those beside a bound and one of each cluster come first.
    pub values: Vec<Value>,
    /// How many more distinct values tests pass.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub values_omitted: usize,
    /// The clusters of all the values, the omitted ones too.
    pub clusters: Vec<String>,
}

/// A piece of a contract in words, and where the code declares it.
#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct Clause {
    pub text: String,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct Bound {
    pub side: Side,
    /// The last valid value.
    pub limit: f64,
    /// It bounds the length or size and not the value.
    pub on_length: bool,
    pub met: bool,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::report) enum Side {
    Min,
    Max,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(in crate::report) struct Value {
    /// Shortened for display. A credential shows only its length, so two values may have the same text.
    pub text: String,
    pub cluster: String,
    /// The number, or the length or size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<f64>,
    /// Whether the contract rejects it.
    pub invalid: bool,
    /// The first 3 tests that pass it.
    pub tests: Vec<Id>,
    /// How many more tests pass it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tests_omitted: usize,
}

/// Any of the three axes, as a row of a table.
#[derive(Clone, Copy)]
pub(in crate::report) struct AxisRow<'a> {
    pub name: &'static str,
    pub result: Outcome,
    pub evidence: &'a str,
    pub met: u32,
    pub total: u32,
}

impl EntryPoint {
    pub(in crate::report) fn axes(&self) -> [AxisRow<'_>; 3] {
        let EntryPoint { ep, bva, neg, .. } = self;
        [
            AxisRow { name: "EP", result: ep.result, evidence: &ep.evidence, met: ep.met, total: ep.total },
            AxisRow { name: "BVA", result: bva.result, evidence: &bva.evidence, met: bva.met, total: bva.total },
            AxisRow { name: "NEG", result: neg.result, evidence: &neg.evidence, met: neg.negative, total: neg.total },
        ]
    }

    /// The axes whose evidence tells a reader of something to do or to check.
    pub(in crate::report) fn weak_axes(&self) -> impl Iterator<Item = AxisRow<'_>> {
        let is_weak = |axis: &AxisRow| matches!(axis.result, Outcome::Shallow | Outcome::Unknown);
        self.axes().into_iter().filter(move |axis| self.verdict != Outcome::Exempt && is_weak(axis))
    }

    pub(super) fn new(entry: &verdicts::EntryPoint, verdicts: &Verdicts) -> EntryPoint {
        let Axis { result, evidence, met: negative, total } = Axis::new(&entry.neg);
        let (tests, tests_omitted) = first_tests(&entry.tests, MOST_TESTS, verdicts);
        EntryPoint {
            id: entry.id.clone(),
            name: entry.name.clone(),
            kind: match entry.kind {
                verdicts::EntryKind::Function | verdicts::EntryKind::Procedure => EntryKind::Function,
                verdicts::EntryKind::Method => EntryKind::Method,
                verdicts::EntryKind::Constructor => EntryKind::Constructor,
                verdicts::EntryKind::Route => EntryKind::Route,
                verdicts::EntryKind::Command => EntryKind::Command,
            },
            signature: entry.signature.clone(),
            location: Location::new(&entry.place),
            language: entry.language.clone(),
            project: project_name(&entry.project),
            verdict: Outcome::new(entry.verdict),
            ep: Axis::new(&entry.ep),
            bva: Axis::new(&entry.bva),
            neg: NegativeAxis { result, evidence, negative, total },
            to_add: entry.to_add.clone(),
            parameters: entry.parameters.iter().map(|parameter| Parameter::new(parameter, verdicts)).collect(),
            errors: entry.errors.iter().map(|error| Clause::new(&error.text, &error.place)).collect(),
            tests,
            tests_omitted,
            is_changed: entry.is_changed,
        }
    }
}

impl Outcome {
    pub(in crate::report) fn label(self) -> &'static str {
        match self {
            Outcome::Shallow => "SHALLOW",
            Outcome::Unknown => "UNKNOWN",
            Outcome::Pass => "PASS",
            Outcome::NotApplicable => "N/A",
            Outcome::Exempt => "EXEMPT",
        }
    }

    fn new(outcome: verdicts::Outcome) -> Outcome {
        match outcome {
            verdicts::Outcome::Shallow => Outcome::Shallow,
            verdicts::Outcome::Unknown => Outcome::Unknown,
            verdicts::Outcome::Pass => Outcome::Pass,
            verdicts::Outcome::NotApplicable => Outcome::NotApplicable,
            verdicts::Outcome::Exempt => Outcome::Exempt,
        }
    }
}

impl Axis {
    fn new(axis: &verdicts::Axis) -> Axis {
        Axis { result: Outcome::new(axis.result), evidence: axis.evidence.clone(), met: axis.met, total: axis.total }
    }
}

impl Clause {
    fn new(text: &str, place: &verdicts::Place) -> Clause {
        Clause { text: text.to_owned(), location: Location::new(place) }
    }
}

impl Parameter {
    fn new(parameter: &verdicts::Parameter, verdicts: &Verdicts) -> Parameter {
        let mut seen = FxHashSet::default();
        let clusters = parameter.values.iter().map(|value| &value.cluster).filter(|cluster| seen.insert(*cluster));
        let bounds = parameter.bounds.iter().filter(|bound| bound.limit.is_finite()).map(|bound| Bound {
            side: if bound.is_maximum { Side::Max } else { Side::Min },
            limit: bound.limit,
            on_length: bound.on_length,
            met: bound.met,
            location: Location::new(&bound.place),
        });
        Parameter {
            name: parameter.name.clone(),
            result: Outcome::new(parameter.result),
            contract: parameter.contract.iter().map(|(text, place)| Clause::new(text, place)).collect(),
            bounds: bounds.collect(),
            values: telling_values(parameter).map(|value| Value::new(value, verdicts)).collect(),
            values_omitted: parameter.values.len().saturating_sub(MOST_VALUES),
            clusters: clusters.cloned().collect(),
        }
    }
}

/// Cutting the list short must not hide the values that the verdict rests on.
fn telling_values(parameter: &verdicts::Parameter) -> impl Iterator<Item = &verdicts::PassedValue> {
    let mut seen = FxHashSet::default();
    let mut values: Vec<_> = parameter.values.iter().collect();
    values.sort_by_cached_key(|value| {
        let is_beside = |measure: f64| parameter.bounds.iter().any(|bound| (measure - bound.limit).abs() <= 1.0);
        (!value.measure.is_some_and(is_beside), !seen.insert((&value.cluster, value.invalid)))
    });
    values.into_iter().take(MOST_VALUES)
}

impl Value {
    fn new(value: &verdicts::PassedValue, verdicts: &Verdicts) -> Value {
        let (tests, tests_omitted) = first_tests(&value.tests, MOST_TESTS_A_VALUE, verdicts);
        Value {
            text: value.text.clone(),
            cluster: value.cluster.clone(),
            measure: value.measure.filter(|measure| measure.is_finite()),
            invalid: value.invalid,
            tests,
            tests_omitted,
        }
    }
}

/// The first tests, and how many are left out.
fn first_tests(tests: &[usize], most: usize, verdicts: &Verdicts) -> (Vec<Id>, usize) {
    let (first, omitted) = head(tests, most);
    (Id::of_tests(first, verdicts), omitted)
}

//! What an audit decides. Reports translate these into their own published types.

pub(crate) mod survey;

pub use testaudit_analysis::comparison::rows::RepeatedRow;
pub use testaudit_analysis::contracts::EntryKind;
pub use testaudit_analysis::facts::TestStatus;
use testaudit_ir::Span;
use testaudit_ir::hash::{Digest, Hasher};
pub use testaudit_ir::{Diagnostic, Place};

pub use self::survey::Survey;
use crate::rule::{Rule, Severity};

#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    pub test_files: Vec<TestFile>,
    pub tests: Vec<Test>,
    pub entry_points: Vec<EntryPoint>,
    pub findings: Vec<Finding>,
    pub diagnostics: Vec<Diagnostic>,
    /// Empty unless the settings ask for them.
    pub decisions: Vec<Decision>,
    /// Under a gate on what is new, the findings of the merge base that the change put right. Else `None`.
    pub fixed: Option<Vec<Fixed>>,
    /// Empty unless two sides of a change are to be compared.
    pub survey: Survey,
}

/// A finding that the merge base has and the head does not.
#[derive(Clone, Debug)]
pub struct Fixed {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// As at the merge base, where its lines may differ.
    pub place: Place,
    pub message: String,
}

/// The facts that a result rests on, as positions in the lists given to [`crate::judge::judge`].
/// Their lookups are the files that the result touches.
#[derive(Clone, Debug, Default)]
pub struct Basis {
    pub test_files: Vec<usize>,
    pub source_files: Vec<usize>,
}

impl Basis {
    pub(crate) fn add(&mut self, other: &Basis) {
        for (own, more) in [(&mut self.test_files, &other.test_files), (&mut self.source_files, &other.source_files)] {
            own.extend(more);
            own.sort_unstable();
            own.dedup();
        }
    }
}

/// One for each test file given to the judge, in the same order.
#[derive(Clone, Debug)]
pub struct TestFile {
    pub file: String,
    pub language: String,
    pub project: String,
    /// Why the file is not audited, such as the browser framework that it drives.
    pub not_applicable: Option<String>,
    /// No entry point that it acts on is SHALLOW, and none of its tests has an error for a check that cannot fail.
    pub cleared: bool,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// The same from run to run while the file and the titles stay the same.
    pub id: String,
    pub place: Place,
    pub title: String,
    /// The titles of the groups around it, outermost first.
    pub groups: Vec<String>,
    pub language: String,
    pub project: String,
    pub status: TestStatus,
    /// An integration or end-to-end test, which takes no part in coverage.
    pub integration: bool,
    /// Its path or marker is that of an integration test. A test of routes in process counts for coverage all the same.
    pub runs_apart: bool,
    /// It can pass with no live assertion, and does not say that this is its purpose.
    pub cannot_fail: bool,
    /// The entry points that it acts on, as positions in [`Verdicts::entry_points`].
    pub entry_points: Vec<usize>,
    /// The test files that run it, as positions in [`Verdicts::test_files`].
    pub run_by: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    /// The rule's default, or lower where the evidence is weaker. Settings are applied afterwards.
    pub severity: Severity,
    /// Where to point: the test to change, or the bound that nothing tests.
    pub place: Place,
    /// What is wrong, in one sentence.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// For a gap in coverage, the case that the remedy asks for.
    pub case_to_add: Option<String>,
    /// Where that case belongs, if there is such a file yet.
    pub test_file: Option<String>,
    /// Positions in [`Verdicts::tests`].
    pub tests: Vec<usize>,
    /// A position in [`Verdicts::entry_points`].
    pub entry_point: Option<usize>,
    /// From the rule and the tests' own tokens, or the entry point's name, axis and bound. It
    /// survives moves, new titles, new layout, and changes of context.
    pub fingerprint: Digest,
    /// One for each copy, row or gap, as stable as the fingerprint. A finding is new when it has a
    /// part, or a part more often, than was recorded.
    pub parts: Vec<Digest>,
    /// For each part, what still tells it after something in it is renamed.
    pub aliases: Vec<Vec<Digest>>,
    pub detail: Detail,
    pub basis: Basis,
    pub standing: Standing,
}

impl Finding {
    /// An open finding at the rule's default severity, which says and holds nothing yet.
    pub fn new(rule: &'static Rule, place: Place, fingerprint: Digest) -> Finding {
        Finding {
            rule,
            severity: rule.default,
            place,
            message: String::new(),
            remedy: String::new(),
            case_to_add: None,
            test_file: None,
            tests: Vec::new(),
            entry_point: None,
            fingerprint,
            parts: Vec::new(),
            aliases: Vec::new(),
            detail: Detail::None,
            basis: Basis::default(),
            standing: Standing::Open,
        }
    }

    pub(crate) fn order(&self, other: &Finding) -> std::cmp::Ordering {
        (&self.place, self.rule.id, self.fingerprint).cmp(&(&other.place, other.rule.id, other.fingerprint))
    }

    /// A finding with the rule's defaults, whose fingerprint is made of `print`. `tests` are positions in `all`.
    pub(crate) fn about_tests(
        rule: &'static Rule,
        place: &Place,
        tests: Vec<usize>,
        print: Digest,
        all: &[Test],
    ) -> Finding {
        let mut test_files: Vec<_> = tests.iter().flat_map(|&test| &all[test].run_by).copied().collect();
        test_files.sort_unstable();
        test_files.dedup();
        let fingerprint = Hasher::default().text(rule.id).digest(print).finish();
        let basis = Basis { test_files, source_files: Vec::new() };
        Finding { tests, parts: vec![print], basis, ..Finding::new(rule, place.clone(), fingerprint) }
    }
}

/// Whether a finding gates. Core always says `Open`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    #[default]
    Open,
    Baselined,
    /// The merge base has it too.
    Existing,
    /// By a comment, with its reason.
    Suppressed(String),
}

#[derive(Clone, Debug, Default)]
pub enum Detail {
    #[default]
    None,
    /// Positions in [`Verdicts::tests`].
    Duplicates {
        keep: usize,
        /// The copies whose title promises something that the body lacks.
        repair: Vec<usize>,
        /// The copies whose title may promise another case, which only a reader can tell.
        unsure: Vec<usize>,
    },
    /// Each row that repeats, with the earlier row that it repeats.
    Rows(Vec<RepeatedRow>),
    Table(ProposedTable),
    Gaps(Box<Gaps>),
    /// One for each of the finding's tests, as its parts are.
    Hollow(Vec<Proof>),
}

/// What a hollow test checks in place of production code.
#[derive(Clone, Debug)]
pub struct Proof {
    /// It goes on a sentence that starts with the test.
    pub text: String,
    pub remedy: &'static str,
}

/// What a finding calls untested, or says that a change has left so.
#[derive(Clone, Debug, Default)]
pub struct Gaps {
    pub decisions: Vec<Gap>,
    /// For each part that is a decision, its key in the [`Survey`].
    pub sites: Vec<Digest>,
    pub language: String,
    pub project: String,
    pub former: Vec<Former>,
    /// Where else a comment may suppress it: at its guard, its function, an entry point that has it, or a test of one.
    pub excused_at: Vec<Place>,
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub place: Place,
    pub kind: GapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapKind {
    Rejection,
    /// A bound or a threshold.
    Boundary,
    Branch,
}

impl GapKind {
    pub fn label(self) -> &'static str {
        match self {
            GapKind::Rejection => "rejection",
            GapKind::Boundary => "boundary",
            GapKind::Branch => "branch",
        }
    }
}

/// Another name that a stored baseline or a comment may have for a gap: the part of a finding on one entry point.
#[derive(Clone, Copy, Debug)]
pub struct Former {
    pub rule: &'static str,
    pub part: Digest,
    /// A position in [`Finding::parts`].
    pub stands_for: usize,
}

/// A rejection, threshold or branch, with what the tests do there.
#[derive(Clone, Debug)]
pub struct Decision {
    pub place: Place,
    /// For a rejection, the condition that leads to it.
    pub guard: Option<Place>,
    pub kind: GapKind,
    pub function: String,
    pub state: DecisionState,
    /// What no test does, or why that is not known.
    pub reason: String,
    /// Some tests that reach it, each with what it does there.
    pub visits: Vec<(Place, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionState {
    Tested,
    Unknown,
    Untested,
}

#[derive(Clone, Debug)]
pub struct ProposedTable {
    pub columns: Vec<String>,
    pub rows: Vec<ProposedRow>,
    pub lines_saved: u32,
}

#[derive(Clone, Debug)]
pub struct ProposedRow {
    /// A position in [`Verdicts::tests`].
    pub test: usize,
    /// One a column.
    pub cells: Vec<ProposedCell>,
}

#[derive(Clone, Debug)]
pub struct ProposedCell {
    /// The value, shortened for display.
    pub text: String,
    /// Every literal in the test that this column replaces.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Shallow,
    Unknown,
    Pass,
    NotApplicable,
    /// Only as an entry point's verdict.
    Exempt,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Outcome::Shallow => "SHALLOW",
            Outcome::Unknown => "UNKNOWN",
            Outcome::Pass => "PASS",
            Outcome::NotApplicable => "N/A",
            Outcome::Exempt => "EXEMPT",
        }
    }
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The same from run to run while the file and the name stay the same.
    pub id: String,
    pub name: String,
    /// The name of the function that serves a route or command.
    pub handler: Option<String>,
    pub kind: EntryKind,
    pub signature: String,
    pub place: Place,
    pub language: String,
    pub project: String,
    pub verdict: Outcome,
    pub ep: Axis,
    pub bva: Axis,
    pub neg: Axis,
    /// The cases to add.
    pub to_add: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub errors: Vec<DeclaredError>,
    pub assertions: Vec<AssertionUse>,
    /// The tests that act on it, as positions in [`Verdicts::tests`].
    pub tests: Vec<usize>,
    /// Under a gate on what is new, whether the change edits its code or one of its tests.
    pub is_changed: bool,
    pub basis: Basis,
}

impl EntryPoint {
    /// Conventions and baselines may name a route by its handler, which tests call directly.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str()].into_iter().chain(self.handler.as_deref())
    }
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub result: Outcome,
    pub evidence: String,
    /// Of `total`: parameters covered, bounds met, or assertions that are negative.
    pub met: u32,
    pub total: u32,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub result: Outcome,
    /// What the code asks of it, each in words with its source.
    pub contract: Vec<(String, Place)>,
    pub bounds: Vec<Bound>,
    /// Each distinct value once.
    pub values: Vec<PassedValue>,
}

#[derive(Clone, Debug)]
pub struct Bound {
    /// The last valid value.
    pub limit: f64,
    pub is_maximum: bool,
    /// It bounds the length or size and not the value.
    pub on_length: bool,
    pub met: bool,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct PassedValue {
    pub text: String,
    pub cluster: String,
    /// The number, or the length or size, for drawing against the bounds.
    pub measure: Option<f64>,
    /// Whether the contract rejects it.
    pub invalid: bool,
    /// Positions in [`Verdicts::tests`].
    pub tests: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct DeclaredError {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct AssertionUse {
    /// A position in [`Verdicts::tests`].
    pub test: usize,
    pub line: u32,
    pub negative: bool,
}

//! The names of the libraries that tests import with a dot, often several to a file.

use testaudit_analysis::language::WordList;
use testaudit_ir::Node;
use testaudit_ir::link::Link;

pub(crate) const GINKGO: &str = "github.com/onsi/ginkgo";
pub(crate) const GOMEGA: &str = "github.com/onsi/gomega";

const TABLES: WordList = WordList(
    "DescribeTable* FDescribeTable* PDescribeTable* XDescribeTable* Entry FEntry PEntry XEntry EntryDescription TableEntry",
);

/// A package that is listed exports no other name that tests commonly use.
const EXPORTS: &[(&str, &[WordList])] = &[
    ("github.com/onsi/ginkgo/extensions/table", &[TABLES]),
    (
        GINKGO,
        &[
            TABLES,
            WordList(
                "Describe FDescribe PDescribe XDescribe Context FContext PContext XContext When FWhen PWhen XWhen It FIt PIt XIt \
             Specify FSpecify PSpecify XSpecify BeforeEach JustBeforeEach AfterEach JustAfterEach BeforeAll AfterAll \
             BeforeSuite AfterSuite Synchronized* ReportBefore* ReportAfter* AddReportEntry DeferCleanup By Skip Fail \
             AbortSuite RunSpecs* Ginkgo* Current* SpecContext SpecReport Report Done Label Labels Focus Pending Ordered \
             Serial ContinueOnFailure OncePerOrdered FlakeAttempts MustPassRepeatedly Offset NodeTimeout SpecTimeout \
             GracePeriod PollProgress* SuppressProgressReporting AroundNode SpecPriority SemVerConstraint",
            ),
        ],
    ),
    (
        GOMEGA,
        &[WordList(
            "Expect ExpectWithOffset Ω Eventually* Consistently* Register* NewWithT NewGomega* Gomega* WithT Default \
         SetDefault* Intercept* StopTrying TryAgainAfter Equal Be* Have* Contain* ConsistOf Match* Succeed Panic PanicWith \
         Receive Not And Or Satisfy* WithTransform Assertion AsyncAssertion OmegaMatcher",
        )],
    ),
];

/// Whether a library exports a name, if that is known.
pub(crate) fn exports(package: &str, name: &str) -> Option<bool> {
    let (_, lists) = EXPORTS.iter().find(|(listed, _)| *listed == package)?;
    // Ginkgo's hooks start like Gomega's matchers.
    Some(lists.iter().any(|list| list.has(name)) && !(package == GOMEGA && name.starts_with("Before")))
}

/// The name of what a callee means in a library or in one of its packages, if it is from there.
pub(crate) fn name_in<'w>(link: &Link<'w>, callee: Node<'w>, library: &str) -> Option<&'w str> {
    let is_from_there = link.resolve(callee).external_path()?.strip_prefix(library)?.starts_with(['.', '/']);
    is_from_there.then(|| callee.text())
}

//! The flags by which scripts pick the tests that `go test` and `ginkgo` run.

use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_syntax::scripts::{self, Flag, NameTest, PathSyntax, Runner, TestName, by_pattern};

use super::testify::{self, Start};
use crate::modules;

const GO_TEST: Runner = Runner {
    programs: &["go test", "richgo test", "gotestsum", "gotest"],
    operands: Some(PathSyntax::Glob),
    flags: &[
        ("-run --run -test.run", Flag::Names(by_levels)),
        ("-skip --skip -test.skip", Flag::ExcludedNames(by_levels)),
        ("-fuzz --fuzz", Flag::Names(by_levels)),
        ("-testify.m", Flag::Names(by_method)),
        ("-C", Flag::Folder),
        ("-bench -count -coverpkg -coverprofile -o -p -parallel -tags -timeout", Flag::Value),
        ("-cover -failfast -json -race -short -v", Flag::Switch),
    ],
    options_variable: Some("GOFLAGS"),
};

/// A spec's labels are context already, so a filter by label tells no equal specs apart.
const GINKGO: Runner = Runner {
    programs: &["ginkgo run", "ginkgo", "go test", "gotestsum"],
    operands: Some(PathSyntax::Glob),
    flags: &[
        ("-focus --focus -ginkgo.focus --ginkgo.focus", Flag::Names(by_pattern)),
        ("-skip --skip -ginkgo.skip --ginkgo.skip", Flag::ExcludedNames(by_pattern)),
        ("-focus-file --focus-file -ginkgo.focus-file --ginkgo.focus-file", Flag::Names(by_place)),
        ("-skip-file --skip-file -ginkgo.skip-file --ginkgo.skip-file", Flag::ExcludedNames(by_place)),
        ("-label-filter --label-filter -ginkgo.label-filter --ginkgo.label-filter", Flag::Value),
        (
            "-count -coverprofile --coverprofile -nodes --nodes --procs -run -tags --tags -timeout --timeout",
            Flag::Value,
        ),
        ("-cover --cover -p -r -race --race --randomize-all --trace -v", Flag::Switch),
    ],
    options_variable: None,
};

pub(super) fn add_context_to_specs<'w>(link: &Link<'w>, file: &str, specs: &mut [TestRun<'w>]) {
    if !specs.is_empty() {
        scripts::invocations(link, &link.project_of(file), &GINKGO).iter().for_each(|it| it.add_context(file, specs));
    }
}

/// Such a filter may name lines, so it may single out any spec.
fn by_place(_: &str) -> Option<NameTest> {
    None
}

pub(super) fn add_context<'w>(link: &Link<'w>, file: &str, suites: &[Start<'w>], runs: &mut [TestRun<'w>]) {
    let project = link.project_of(file);
    modules::report_damage(link, &project);
    // A method of a suite runs as a subtest of the test that starts the suite.
    let levels = |run: &TestRun<'w>| {
        let starter = run.class.map(|class| testify::starter_of(suites, class).unwrap_or_default());
        starter.into_iter().chain(TestName::of(file, run).titles).map(|title| title.replace(' ', "_")).collect()
    };
    scripts::invocations(link, &project, &GO_TEST)
        .iter()
        .for_each(|command| command.add_context_by(file, runs, levels));
}

/// A pattern for each level of subtests, with `/` between them. A test also matches where only some of its
/// subtests do, since it then differs from one that has none that match.
fn by_levels(pattern: &str) -> Option<NameTest> {
    let pattern = pattern.replace(' ', "_");
    let levels = |alternative| split_outside_brackets(alternative, '/').map(by_pattern).collect::<Option<Vec<_>>>();
    let alternatives: Vec<_> = split_outside_brackets(&pattern, '|').map(levels).collect::<Option<_>>()?;
    Some(Box::new(move |name| {
        let matches =
            |levels: &Vec<NameTest>| levels.iter().zip(&name.titles).all(|(level, title)| level(&named(title)));
        !name.titles.is_empty() && alternatives.iter().any(matches)
    }))
}

fn by_method(pattern: &str) -> Option<NameTest> {
    let pattern = by_pattern(pattern)?;
    Some(Box::new(move |name| name.titles.get(1).is_some_and(|method| pattern(&named(method)))))
}

fn named(title: &str) -> TestName<'_> {
    TestName { titles: vec![title], ..TestName::default() }
}

fn split_outside_brackets(pattern: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    pattern.split(move |character| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == separator && depth == 0
    })
}

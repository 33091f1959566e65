//! The test frameworks that no frontend reads: a row each.

use std::ops::Range;

use testaudit_ir::path;

use crate::languages::Language;
use crate::pattern::Pattern;

pub struct Framework {
    pub name: &'static str,
    /// The name of a [`Language`].
    pub(crate) language: &'static str,
    pub home: Home,
    /// What the path of a file of its tests matches.
    pub(crate) paths: Pattern,
    /// What declares one of its tests.
    pub(crate) test: Pattern,
    /// What such a file must also hold, where `test` alone would prove too little.
    pub(crate) proof: Pattern,
}

/// Which files hold a framework's tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    /// Files that no frontend takes for test files.
    Apart,
    /// Test files that a frontend reads. One that the runner's settings leave out does not count.
    Collected,
    Either,
    /// Test files in which a frontend finds no test, as when it does not know the runner that they import.
    Empty,
    /// The end of a production file, if a setting turns such tests on.
    Source(Switch),
}

/// A setting, in a folder around the tests.
#[derive(Clone, Copy, PartialEq)]
pub struct Switch {
    /// How the name of the settings file starts.
    pub file: &'static str,
    pub key: &'static str,
}

const fn row(language: &'static str, name: &'static str, paths: &'static str, test: &'static str) -> Framework {
    Framework {
        name,
        language,
        home: Home::Apart,
        paths: Pattern::new(paths),
        test: Pattern::new(test),
        proof: Pattern::new(""),
    }
}

impl Framework {
    const fn at(mut self, home: Home) -> Framework {
        self.home = home;
        self
    }

    const fn with(mut self, proof: &'static str) -> Framework {
        self.proof.source = proof;
        self
    }
}

const ANY: &str = "";
/// A path with a folder or a file name that speaks of tests.
const TESTS: &str = r"(?:^|[/_.-])(?:tests?|specs?|it)[/_.-]|(?:Tests?|Specs?|IT)[/.]|(?:^|/)[Tt]est";
const JS_TESTS: &str = r#"(?:^|[{;]|=>)[ \t]*(?:await +)?(?:f?it|f?describe|test)(?:\.\w+)?\([ \n]*['"`]"#;
/// The names that Jest and Vitest do not take by default, so that no setting of theirs has left them out.
const OTHER_JS_NAMES: &str = r"(?:^|/)(?:[^/.]*(?:[-_](?:test|spec)|Spec|Test)|test[-_][^/.]*)\.\w+$";
const JVM_TESTS: &str = r"^[ \t]*@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|Property)\b";
const STEPS: &str = r"(?i)steps?|features?/|bdd|cucumber";

/// The first row that fits names a file's tests.
#[rustfmt::skip]
pub(crate) static FRAMEWORKS: [Framework; 53] = [
    row("JavaScript", "Vitest in-source", ANY, r"^[ \t]*if *\(import\.meta\.vitest\b")
        .at(Home::Source(Switch { file: "vite", key: "includeSource" })),
    row("JavaScript", "Deno", TESTS, r"^[ \t]*Deno\.test[.(]").at(Home::Either),
    row("JavaScript", "QUnit", TESTS, r"^[ \t]*QUnit\.test[.(]").at(Home::Either),
    row("JavaScript", "uvu", TESTS, r#"^[ \t]*NAME\(['"`].*(?:=>|function)"#)
        .with(r#"(?:from |require\()['"]uvu['"]"#)
        .at(Home::Either),
    row("JavaScript", "tap", TESTS, r"^[ \t]*(?:await +)?(?:\w+\.)?test\(")
        .with(r#"(?:from |require\()['"]tap['"]"#)
        .at(Home::Either),
    row("JavaScript", "Bun", OTHER_JS_NAMES, JS_TESTS).with(r#"['"]bun:test['"]"#),
    row("JavaScript", "AVA", OTHER_JS_NAMES, JS_TESTS).with(r#"['"]ava['"]"#),
    row("JavaScript", "node:test", OTHER_JS_NAMES, JS_TESTS).with(r#"['"]node:test['"]"#),
    row("JavaScript", "Jasmine", r"(?:^|/)[^/.]+Spec\.\w+$", JS_TESTS),
    row("JavaScript", "JavaScript", OTHER_JS_NAMES, JS_TESTS),
    row("JavaScript", "ESLint RuleTester", ANY, r"^[ \t]*\w*[rR]uleTester\w*\.run\(").at(Home::Collected),
    row("JavaScript", "JavaScript", ANY, r#"^(?:describe|it|test)(?:\.\w+)?\([ \n]*['"`]"#).at(Home::Empty),
    row("JavaScript", "Cucumber", STEPS, r"^[ \t]*(?:Given|When|Then)\(").with("cucumber"),
    row("CoffeeScript", "CoffeeScript", TESTS, r#"^[ \t]*(?:it|test)[ (]+['"]"#),
    row("Python", "pytest-bdd", TESTS, r"^@(?:given|when|then)\(").with(r"^from pytest_bdd\b").at(Home::Either),
    row("Python", "behave", STEPS, r"^@(?:given|when|then|step)\(").with(r"^from behave\b"),
    row("Python", "Ward", TESTS, r"^@test\(").with(r"^from ward\b").at(Home::Either),
    row("Python", "Mamba", TESTS, r"^[ \t]+with it\(").with(r"^with (?:description|describe)\(").at(Home::Either),
    row("Go", "gocheck", ANY, r"^func \([^)\n]*\) Test\w*\(\w+ \*(?:\w+\.)?C\)").at(Home::Collected),
    row("Go", "Godog", ANY, r"^func .*\*godog\.ScenarioContext").at(Home::Collected),
    row("Ruby", "rswag", ANY, r"^[ \t]*run_test!").at(Home::Collected),
    row("Ruby", "Test::Unit", TESTS, r#"^[ \t]*(?:def test_|test[ (]+['"])"#).with(r"< *Test::Unit::TestCase").at(Home::Either),
    row("Ruby", "Minitest", TESTS, r#"^[ \t]*(?:def test_|(?:test|should)[ (]+['"])"#)
        .with(r"^[ \t]*class .*< *\S*(?:Test|Case|Spec)")
        .at(Home::Either),
    row("Ruby", "Minitest", r"_test\.rb$|(?:^|/)test_[^/]*$", r#"^[ \t]*(?:def test_|(?:test|it)[ (]+['"])"#),
    row("Ruby", "Minitest", r"_spec\.rb$", r#"^[ \t]*it[ (]+['"]"#).with(r"minitest/|\.must_|\.wont_"),
    row("Ruby", "Cucumber", STEPS, r#"^(?:Given|When|Then)[ (]+['"/]"#),
    row("Java", "Jazzer", ANY, r"^[ \t]*@(?:[\w.]+\.)?FuzzTest\b").at(Home::Collected),
    row("Java", "JUnit Theories", ANY, r"^[ \t]*@Theory\b").at(Home::Collected),
    row("Java", "Cucumber", TESTS, r"^[ \t]*@?(?:Given|When|Then)\(").with(r"^import (?:io\.)?cucumber\.").at(Home::Either),
    row("Groovy", "Spock", TESTS, r"^[ \t]+(?:expect|then):"),
    row("Groovy", "Groovy", TESTS, r"^[ \t]*(?:@Test\b|(?:public +)?void +test\w*\()"),
    row("Kotlin", "Kotlin", TESTS, JVM_TESTS),
    row("Kotlin", "Kotlin", TESTS, r": *(?:(?:Fun|String|Should|Describe|Behavior|Word|Free|Feature|Expect)Spec|Spek)\("),
    row("Scala", "Scala", TESTS, r"\bextends +[\w.]*(?:Suite|Spec|SpecLike|Specification|SpecDefault|Properties)\b|^[ \t]*@Test\b"),
    row("Clojure", "Clojure", ANY, r"^\((?:\w+/)?deftest "),
    row("Rust", "Rust", ANY, r"^[ \t]*#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test)[\](]"),
    row(".NET", ".NET", TESTS, r"^[ \t]*(?:\[<?|<)(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod|DataTestMethod)[\]>(,]"),
    row("Swift", "Swift", TESTS, r"^[ \t]*(?:@Test\b|func test\w*\(\)|override (?:class )?func spec\()")
        .with(r"^import (?:XCTest|Testing|Quick)\b"),
    row("Objective-C", "XCTest", TESTS, r"^- *\(void\) *test").with("XCT"),
    row("PHP", "PHP", r"(?:Test|Cest|Spec)\.php$", r#"\bfunction +(?:test|it_)|@test\b|#\[Test\]|^[ \t]*(?:it|test)\(['"]"#),
    row("Elixir", "ExUnit", r"_test\.exs$", r#"^[ \t]*(?:test "|property "|doctest )"#),
    row("Erlang", "Erlang", ANY, r"^\w+_test_?\(\) *->|^all\(\) *->").with(r"eunit\.hrl|ct\.hrl"),
    row("Dart", "Dart", r"_test\.dart$", r"\b(?:test|testWidgets|blocTest)(?:<.*>)?\("),
    row("C", "C/C++", TESTS, C_TESTS),
    row("Haskell", "Haskell", TESTS, r"^import +(?:qualified +)?Test\.(?:Hspec|Tasty|HUnit)\b"),
    row("Lua", "Busted", r"_spec\.lua$", r"^[ \t]*it\("),
    row("Perl", "Perl", ANY, r"^use +Test2?::"),
    row("R", "testthat", TESTS, r"^test_that\("),
    row("Zig", "Zig", ANY, r#"^test +["{]"#),
    row("Shell", "Bats", r"\.bats$", r"^@test "),
    row("Shell", "Pester", r"\.Tests\.ps1$", r"^[ \t]*It "),
    row("Gherkin", "Gherkin", ANY, r"^[ \t]*(?:Scenario(?: Outline| Template)?|Example):|^# *language:"),
    row("Robot", "Robot Framework", ANY, r"(?i)^\*+ *Test Cases?\b"),
];

/// GoogleTest, Catch2, doctest, Boost.Test, Check, GLib, Unity and CMocka.
const C_TESTS: &str = concat!(
    r"^[ \t]*(?:TEST(?:_F|_P|_CASE|_CASE_METHOD)?|TYPED_TEST|SCENARIO|BOOST_(?:AUTO|FIXTURE)_TEST_CASE|START_TEST",
    r"|g_test_add_func|RUN_TEST|cmocka_unit_test) *\(",
);

/// A browser test is not applicable, whoever runs it.
pub(crate) static BROWSER: Pattern = Pattern::new(concat!(
    r#"(?:from|import|require)[ (]+['"]?(?:@playwright/|playwright|puppeteer|cypress|protractor|selenium|watir"#,
    r#"|org\.openqa\.selenium|com\.microsoft\.playwright|application_system_test_case)|^[ \t]*cy\."#,
));

/// Whether a file is data for tests, or a template for a generator, whatever it looks like.
pub fn is_sample(file: &str) -> bool {
    const FOLDERS: &[&str] = &["testdata", "test-data", "test_data", "fixtures", "__fixtures__", "test-fixtures"];
    let is_resource =
        file.contains("/resources/") && file.contains("src/") && Language::of(file).is_some_and(is_on_jvm);
    is_resource || path::folder(file).split('/').any(|folder| FOLDERS.contains(&folder))
}

fn is_on_jvm(language: &Language) -> bool {
    language.reaches == Some("java")
}

impl Framework {
    /// The frameworks whose tests a file of this name may hold.
    pub fn for_path(file: &str) -> impl Iterator<Item = &'static Framework> {
        let language = Language::of(file).map(|language| language.name);
        FRAMEWORKS
            .iter()
            .filter(move |framework| Some(framework.language) == language && framework.paths.is_match(file))
    }

    /// Where the first of its tests starts that lies in none of the ranges that were `read`.
    pub fn first_test(&self, text: &str, read: &[Range<usize>]) -> Option<usize> {
        // Most proofs are plain words, which are found faster than a pattern for whole lines.
        let tests = self.proof.is_match(text).then(|| self.test.regex().find_iter(text.as_bytes()))?;
        let is_read = |test: &Range<usize>| read.iter().any(|range| range.start < test.end && test.start < range.end);
        let first = tests.map(|test| test.range()).find(|test| !is_read(test))?;
        (!BROWSER.is_match(text)).then_some(first.start)
    }
}

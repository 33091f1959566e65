use crate::frameworks::{BROWSER, FRAMEWORKS};
use crate::languages::LANGUAGES;
use crate::words::{COMMENT, IMPORT, PLAIN_IMPORT, STRING};
use crate::*;

/// The path, text and framework of a file of tests.
const TESTS: &[(&str, &str, &str)] = &[
    ("src/a.ts", "if (import.meta.vitest) {}", "Vitest in-source"),
    ("a_test.ts", "Deno.test('a', () => {})", "Deno"),
    ("test/a.js", "QUnit.test('a', () => {})", "QUnit"),
    ("a.test.js", "import { test } from 'uvu'\ntest('a', () => {})", "uvu"),
    ("test/a.js", "const t = require('tap')\nt.test('a', t => {})", "tap"),
    ("a_spec.ts", "import { test } from 'bun:test'\ntest('a', () => {})", "Bun"),
    ("test-a.js", "import test from 'ava'\ntest('a', t => {})", "AVA"),
    ("a-test.mjs", "import test from 'node:test'\ntest('a', t => {})", "node:test"),
    ("spec/CartSpec.js", "describe('a', () => {\n  it('b', () => {})\n})", "Jasmine"),
    ("spec/TillSpec.js", "describe('a', () => { it('b', () => {}) })", "Jasmine"),
    ("spec/RowsSpec.js", "describe('a', () => {\n  rows.forEach((row) => it(row.name, () => {}))\n})", "Jasmine"),
    ("lib/cart_test.js", "test('b', () => {})", "JavaScript"),
    ("a.test.js", "ruleTester.run('a', rule, {})", "ESLint RuleTester"),
    ("features/a.js", "require('@cucumber/cucumber')\nWhen('a', () => {})", "Cucumber"),
    ("spec/a.coffee", "  it 'a', ->", "CoffeeScript"),
    ("test_a.py", "from pytest_bdd import when\n@when('a')", "pytest-bdd"),
    ("features/steps/a.py", "from behave import *\n@when('a')", "behave"),
    ("test_a.py", "from ward import test\n@test('a')", "Ward"),
    ("spec/a_spec.py", "with description('a'):\n    with it('b'):", "Mamba"),
    ("a_test.go", "func (s *S) TestA(c *check.C) {}", "gocheck"),
    ("a_test.go", "func Steps(s *godog.ScenarioContext) {}", "Godog"),
    ("spec/a_spec.rb", "  run_test!", "rswag"),
    ("test/tc_a.rb", "class A < Test::Unit::TestCase\n  def test_a", "Test::Unit"),
    ("test/a.rb", "class A < ActiveSupport::TestCase\n  test 'a' do", "Minitest"),
    ("test/a_test.rb", "describe A do\n  it 'a' do", "Minitest"),
    ("test/a_spec.rb", "  it 'a' do\n    _(1).must_equal 1", "Minitest"),
    ("features/step_definitions/a.rb", "When('a') do", "Cucumber"),
    ("ATest.java", "  @FuzzTest void a() {}", "Jazzer"),
    ("ATest.java", "  @Theory public void a() {}", "JUnit Theories"),
    ("src/test/java/A.java", "import io.cucumber.java.en.When;\n  @When(\"a\")", "Cucumber"),
    ("ASpec.groovy", "  expect:", "Spock"),
    ("ATest.groovy", "  void testA() {}", "Groovy"),
    ("src/jvmTest/kotlin/A.kt", "  @Test fun a() {}", "Kotlin"),
    ("ASpec.kt", "class A : StringSpec({})", "Kotlin"),
    ("src/test/scala/A.scala", "class A extends munit.FunSuite", "Scala"),
    ("a_test.clj", "(deftest a)", "Clojure"),
    ("src/lib.rs", "    #[tokio::test]", "Rust"),
    ("A.Tests/B.cs", "  [Fact]", ".NET"),
    ("Tests/A.swift", "import XCTest\n  func testA() {}", "Swift"),
    ("ATests.m", "@interface A : XCTestCase\n- (void)testA {}", "XCTest"),
    ("ATest.php", "  public function testA() {}", "PHP"),
    ("a_test.exs", "  test \"a\" do", "ExUnit"),
    ("a.erl", "-include_lib(\"eunit/include/eunit.hrl\").\na_test() -> ok.", "Erlang"),
    ("a_test.dart", "  test('a', () {});", "Dart"),
    ("a_test.cc", "TEST_F(A, B) {}", "C/C++"),
    ("test/A.hs", "import Test.Hspec", "Haskell"),
    ("a_spec.lua", "  it('a', function() end)", "Busted"),
    ("t/a.t", "use Test::More;", "Perl"),
    ("tests/a.R", "test_that('a', {})", "testthat"),
    ("a.zig", "test \"a\" {}", "Zig"),
    ("a.bats", "@test 'a' {}", "Bats"),
    ("A.Tests.ps1", "  It 'a' {}", "Pester"),
    ("a.feature", "Feature: a\r\n  Scenario: b\r\n", "Gherkin"),
    ("a.robot", "*** Test Cases ***", "Robot Framework"),
];

fn framework(file: &str, text: &str) -> Option<&'static str> {
    let mut rows = Framework::for_path(file).filter(|row| row.home != Home::Empty);
    rows.find(|row| row.first_test(text, &[]).is_some()).map(|found| found.name)
}

#[test]
fn every_row_finds_its_tests() {
    for &(file, text, name) in TESTS {
        assert_eq!(framework(file, text), Some(name), "{file}");
    }
    for row in &FRAMEWORKS {
        assert!(TESTS.iter().any(|(.., name)| *name == row.name), "{} has no sample", row.name);
    }
}

#[test]
fn every_pattern_compiles() {
    let of_rows = FRAMEWORKS.iter().flat_map(|row| [&row.paths, &row.test, &row.proof]);
    let of_languages = LANGUAGES.iter().flat_map(|language| &language.declares);
    for pattern in of_rows.chain(of_languages).chain([&BROWSER, &STRING, &COMMENT, &IMPORT, &PLAIN_IMPORT]) {
        pattern.regex();
    }
}

#[test]
fn a_name_or_a_word_alone_makes_no_test() {
    for (file, text) in [
        ("src/OpenApiSpec.js", "export const spec = { it: 1 }"),
        ("src/lib.rs", "// #[test]\n#[cfg(test)]\nmod helpers;"),
        ("src/test/kotlin/Builders.kt", "fun cart() = Cart()"),
        ("test/test_helper.rb", "class ActiveSupport::TestCase\nend"),
        ("app/models/speed_test.rb", "class SpeedTest\n  def run; end\nend"),
        ("test/TestServer.cs", "class TestServer { static void Main() {} }"),
        ("a_test.go", "func Describe(a string) {}\nfunc TestA(t *testing.T) {\n\tDescribe(\"a\")\n}"),
        ("src/test/java/ATest.java", "import org.junit.Test;\nimport org.testng.Assert;\n@Test void a() {}"),
        ("legacy/a.test.js", "test('left out by the settings', () => {})"),
        ("test/app.e2e-spec.ts", "it('left out by the settings', () => {})"),
        ("test-login.js", "const { chromium } = require('playwright')\ntest('a', () => {})"),
    ] {
        assert_eq!(framework(file, text), None, "{file}");
    }
}

#[test]
fn a_test_that_was_read_is_not_found() {
    let (text, row) = ("@FuzzTest void a() {}\n", Framework::for_path("A.java").next().unwrap());
    assert_eq!(row.first_test(&text.repeat(2), &[0..5, 5..21]), Some(text.len()));
}

#[test]
fn declarations_are_found_in_each_language_that_is_not_parsed() {
    for (file, text, names) in [
        ("f.coffee", "class A\n  b: (x) -> c(x)", "A b"),
        ("f.go", "b(a, b)", "a b"),
        ("F.groovy", "class A {\n  static int b(int x) {\n    return c(new D());\n  List<T> e() {", "A b e"),
        ("F.kt", "object A {\n  fun <T> List<T>.b() = c()", "A b"),
    ] {
        let found: Vec<_> = declarations(file, text).iter().map(|declaration| declaration.name).collect();
        assert_eq!(found.join(" "), names, "{file}");
    }
}

#[test]
fn a_declaration_ends_where_its_indentation_does() {
    let text = "def a(\n    x,\n) =\n    b()\n\ndef c() =\n    d()\n";
    let extent = declarations("F.scala", text).remove(0).extent;
    assert_eq!(&text[extent.unwrap()], "def a(\n    x,\n) =\n    b()\n\n");
}

#[test]
fn comments_and_titles_name_nothing() {
    let words = Words::of("// parse\nit('format', () => send('round', `/hives/${id}?a=1`, 'x --dry'))");
    let mut names: Vec<_> = words.names.into_iter().collect();
    names.sort_unstable();
    assert_eq!(names, ["$", "1", "a", "hives", "id", "it", "round", "send"]);
    assert_eq!(
        Vec::from_iter(words.segments.iter().map(|(own, before)| format!("{before}/{own}"))),
        ["/", "hives/", "/hives"]
    );
    assert!(words.quoted.contains("--dry"));
}

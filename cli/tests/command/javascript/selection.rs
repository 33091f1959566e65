//! A copy may be deleted only if every run treats it like the test that stays.

use super::*;

const TESTS: &[&str] = &["test/fast/a.test.js", "test/slow/b.test.js"];

fn has_duplicate(project: &Project) -> bool {
    let outcome = project.audit("--only redundancy");
    assert_eq!(outcome.diagnostics(), NONE);
    assert!(outcome.list("tests", &["id"]).len() > 1);
    outcome.list("findings", &["rule"]).contains(&"duplicate-test".to_owned())
}

/// Each `(file, text, apart, alike)` has a `%` in its text. With `apart` there the copies differ, and with `alike` not.
fn check(tests: &[&str], around: Files<'_>, twins: &[(&str, &str, &str, &str)]) {
    for (file, text, apart, alike) in twins {
        for (part, expected) in [(apart, false), (alike, true)] {
            let text = text.replace('%', part);
            let project = project(tests, &[around, &[(file, &text)]].concat());
            assert_eq!(has_duplicate(&project), expected, "{file}: {text}");
        }
    }
}

#[test]
fn a_script_that_treats_two_copies_differently_keeps_them_apart() {
    let scripts = [
        ("vitest run %", "test/fast", "test"),
        ("vitest run && cross-env TZ=Asia/Tokyo vitest run %", "slow", ""),
        ("vitest run --exclude %", "**/slow/**", "**/absent/**"),
        ("vitest run --dir %", "test/slow", "test"),
        ("vitest run -t %", "slow", "test"),
        ("jest --testNamePattern=%", "SLOW", "TEST"),
        ("jest -t '%'", "^(?!.*slow)", "."),
        ("jest --env=jsdom %", "slow", "--ci"),
        ("jest --testPathIgnorePatterns %", "/slow/", "/absent/"),
        ("jest && jest --testMatch '**/%/**/?(*.)+(test).js'", "slow", "test"),
        ("react-scripts test %", "slow", "--watchAll=false"),
        ("mocha --recursive --grep % --invert", "/slow/i", "absent"),
        ("mocha %", "test/fast", "--recursive test"),
        ("node --test --test-skip-pattern=%", "slow", "absent"),
        ("node %", "test/slow/b.test.js", "build.js"),
        ("bun test %", "slow", "test/"),
    ];
    for (script, apart, alike) in scripts {
        let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        check(TESTS, &[], &[("package.json", &manifest, apart, alike)]);
    }
    let workflow = "jobs:\n  test:\n    steps:\n      - run: npm test -- %\n";
    let manifest = [("package.json", r#"{"scripts": {"test": "jest"}}"#)];
    check(
        TESTS,
        &manifest,
        &[(".github/workflows/ci.yml", workflow, "slow", "--ci"), ("Makefile", "t:\n\tnpx jest %\n", "slow", "")],
    );
}

#[test]
fn settings_that_treat_two_copies_differently_keep_them_apart() {
    let vitest = [
        ("{ test: { projects: [%] } }", "'test/*'", "'test'"),
        ("{ test: { projects: [{}, { test: { include: ['%/**'] } }] } }", "test/slow", "test"),
        ("{ test: { environmentMatchGlobs: [[%, 'jsdom']] } }", "'**/slow/**'", "'test/**'"),
        ("{ test: { environmentMatchGlobs: % } }", "globs()", "[]"),
        ("{ test: { testNamePattern: %, projects: ['test'] } }", "/slow/", "/test/"),
        ("{ test: { exclude: [%] } }", "process.env.SKIP", "...configDefaults.exclude"),
        ("{ test: { ...(process.env.CI && { %: ['**/slow/**'] }) } }", "exclude", "reporters"),
        ("{ test: process.env.CI ? { %: ['test/fast/*'] } : {} }", "include", "reporters"),
        ("() => { if (process.env.CI) return { test: { %: ['**/slow/**'] } }; return {} }", "exclude", "reporters"),
        ("mergeConfig(%, { test: {} })", "load(process.env.BASE)", "{}"),
        ("{ test: { projects: % } }", "globSync('test/*')", "[{}]"),
    ];
    for (settings, apart, alike) in vitest {
        let text = format!("import {{ configDefaults }} from 'vitest/config'\nexport default {settings}");
        check(TESTS, &[], &[("vitest.config.js", &text, apart, alike)]);
    }
    let changed = "const all = { testPathIgnorePatterns: [], reporters: [] }\nall.%.push('slow')\nmodule.exports = all";
    let preset = "const { preset } = require('ts-jest')\nmodule.exports = { ...% }";
    let twins = [
        ("vitest.workspace.json", "[%]", r#""test/*""#, r#""test""#),
        ("jest.config.js", "module.exports = { projects: [%] }", "'<rootDir>/test/*'", "'<rootDir>/test'"),
        ("jest.config.js", "module.exports = { testPathIgnorePatterns: ['%'] }", "test/(?!fast)", "absent"),
        ("jest.config.js", changed, "testPathIgnorePatterns", "reporters"),
        ("jest.config.js", preset, "JSON.parse(process.env.MORE)", "preset()"),
        (".mocharc.yml", "spec: test/**/*.js\ngrep: %\n", "slow", "test"),
        (".mocharc.json", r#"{"spec": "%/**/*.js"}"#, "test/fast", "test"),
    ];
    check(TESTS, &[], &twins);
}

#[test]
fn a_project_of_the_root_reaches_into_a_package_with_its_own_settings() {
    let root = "export default { test: { projects: ['app', { test: { include: ['app/%/*.js'] } }] } }";
    let package = [("app/package.json", "{}"), ("app/vitest.config.js", "export default {}")];
    check(&["app/x/a.test.js", "app/y/b.test.js"], &package, &[("vitest.config.js", root, "x", "*")]);
}

#[test]
fn copies_in_one_file_compare_under_settings_that_pick_unknown_files() {
    let copies = one_test("a") + &one_test("b");
    let settings = "export default { test: { include: globSync(process.env.TESTS) } }";
    assert!(has_duplicate(&project(&[], &[("a.test.js", &copies), ("vitest.config.js", settings)])));
}

#[test]
fn a_focus_keeps_the_other_tests_of_its_file_apart() {
    let focuses = [
        ("it%('b', () => { go() })", ".only", ".skip"),
        ("%it('b', () => { go() })", "f", ""),
        ("describe%('b', () => { it('c', () => { go() }) })", ".only", ""),
        ("describe%('b', () => { rules.run() })", ".only", ""),
        ("it%.each([1])('b', (n) => { go(n) })", ".only", ""),
        ("it('b', { only: % }, () => { go() })", "true", "false"),
        ("const check = process.env.ONE ? it.% : it\ncheck('b', () => { go() })", "only", "skip"),
    ];
    for (focus, apart, alike) in focuses {
        check(&["a.test.js"], &[], &[("b.test.js", &format!("{}{focus}", one_test("b")), apart, alike)]);
        let both = format!("{}{}{}", one_test("a"), one_test("b"), focus.replace('%', apart));
        assert!(has_duplicate(&project(&[], &[("b.test.js", &both)])), "{both}");
    }
    let group = format!("describe.only('g', () => {{\n{}it%('c', () => {{ go() }})\n}})\n", one_test("a"));
    let other = format!("describe.only('h', () => {{\n{}}})\n", one_test("b"));
    check(&[], &[], &[("a.test.js", &(group + &other), ".only", "")]);
}

#[test]
fn code_around_the_tests_that_reads_their_names_keeps_them_apart() {
    let copies = one_test("a") + &one_test("b");
    let hooks = [
        ("beforeEach(() => { use(expect.getState().%) })", "currentTestName", "assertionCalls"),
        ("beforeEach(({ % }) => { use(%) })", "task", "signal"),
        ("beforeEach((context) => { use(context.%.name) })", "task", "signal"),
        ("beforeEach(function () { use(this.%.title) })", "currentTest", "page"),
        ("beforeEach(function () { const { % } = this; use(%.title) })", "currentTest", "page"),
        ("beforeAll(({ % }) => { use(%) })", "name", "page"),
        ("function track() { beforeEach(({ % }) => { use(%) }) }\ntrack()", "task", "signal"),
        ("beforeAll(({}, suite) => { use(suite.%) })", "name", "mode"),
        ("const read = () => expect.getState().%\nbeforeEach(() => { use(read()) })", "testPath", "assertionCalls"),
    ];
    let imports = format!("import './test/hooks.js'\n{copies}");
    let ways: [Files<'_>; 4] = [
        &[("a.test.js", &imports)],
        &[("a.test.js", &copies), ("vitest.config.js", "export default { test: { setupFiles: 'test/hooks.js' } }")],
        &[("a.test.js", &copies), ("package.json", r#"{"scripts": {"test": "mocha -r ./test/hooks.js a.test.js"}}"#)],
        &[
            ("a.test.js", &copies),
            ("jest.config.json", r#"{"setupFilesAfterEnv": ["<rootDir>/start.js"]}"#),
            ("start.js", "require('./test/hooks')"),
        ],
    ];
    for (hook, apart, alike) in hooks {
        check(&[], &[], &[("a.test.js", &format!("{hook}\n{copies}"), apart, alike)]);
        ways.iter().for_each(|way| check(&[], way, &[("test/hooks.js", hook, apart, alike)]));
    }
    let environment = "module.exports = class extends Base { %(event) { this.global.name = event.test.name } }";
    let settings = [("a.test.js", &*copies), ("jest.config.json", r#"{"testEnvironment": "./page.js"}"#)];
    check(&[], &settings, &[("page.js", environment, "handleTestEvent", "describe")]);
}

#[test]
fn a_change_to_a_script_reaches_the_projects_that_it_runs() {
    let (a, b) = (one_test("a"), one_test("b"));
    let files = [("web/package.json", "{}"), ("web/a.test.js", &a), ("web/slow/b.test.js", &b)];
    let project = Project::repository(&[&files[..], &[("Makefile", "test:\n\tcd web && npx jest slow\n")]].concat());
    project.replace("Makefile", " slow", "");
    assert_eq!(project.audit("--diff HEAD --only redundancy").errors(), ["duplicate-test web/slow/b.test.js open"]);
}

//! The test files are those that the runner collects. Each list is what Vitest 4 or Jest 30 gives.

use super::*;

const TESTS: &[&str] = &["a/one.test.js", "a/slow/two.test.js", "b/three.spec.js", "b/four.check.js", "five.test.js"];

/// Settings, with the stems of the files that they collect.
const COLLECTED: &[(Files<'_>, &str)] = &[
    (&[("jest.config.json", r#"{"testMatch": ["**/*.test.js", "!**/a/**", "**/slow/*"]}"#)], "five two"),
    (&[("jest.config.json", r#"{"testMatch": ["**/slow/*", "**/*.test.js", "!**/a/**"]}"#)], "five"),
    (&[("jest.config.json", r#"{"testMatch": ["<rootDir>/a/*"]}"#)], "one"),
    (&[("jest.config.json", r#"{"testMatch": ["<rootDir>/b/!(*.spec).js"]}"#)], "four"),
    (&[("jest.config.json", r#"{"projects": ["<rootDir>/a"]}"#), ("a/package.json", "{}")], "one two"),
    (
        &[
            ("jest.config.json", r#"{"projects": ["<rootDir>/*/jest.unit.json"]}"#),
            ("b/jest.unit.json", r#"{"testRegex": "check"}"#),
        ],
        "four",
    ),
    (
        &[
            ("jest.config.json", r#"{"preset": "./preset.json"}"#),
            ("preset.json", r#"{"testMatch": ["**/*.check.js"]}"#),
        ],
        "four",
    ),
    (
        &[(
            "jest.config.js",
            "module.exports = { projects: ['a', 'b'].map((it) => ({ roots: [`<rootDir>/${it}`] })) }",
        )],
        "one three two",
    ),
    (
        &[
            ("package.json", r#"{"scripts": {"test": "jest -c b/unit.json"}}"#),
            ("b/unit.json", r#"{"testRegex": "check"}"#),
        ],
        "four",
    ),
    (
        &[
            ("package.json", r#"{"scripts": {"test": "jest", "more": "jest -c b/unit.json"}}"#),
            ("b/unit.json", r#"{"testRegex": "check"}"#),
        ],
        "five four one three two",
    ),
    (
        &[("package.json", r#"{"scripts": {"test": "jest", "more": "jest --testMatch '**/*.check.js'"}}"#)],
        "five four one three two",
    ),
    (&[("package.json", r#"{"scripts": {"test": "vitest run", "more": "vitest run a/slow"}}"#)], "five one three two"),
    (&[("vitest.config.js", "export default { test: { projects: ['{a,b}', '!b'] } }")], "one two"),
    (
        &[("vitest.config.js", "export default { test: { projects: ['a/slow', { test: { include: ['b/*'] } }] } }")],
        "four three two",
    ),
    (
        &[
            ("vitest.config.js", "export default { test: { projects: ['*/vitest.unit.config.js'] } }"),
            ("b/vitest.unit.config.js", "export default { test: { include: ['*.check.js'] } }"),
        ],
        "four",
    ),
    (
        &[
            ("vitest.config.js", "export default { test: { projects: ['./settings/vitest.*.config.js'] } }"),
            ("settings/vitest.unit.config.js", "export default { test: { include: ['../a/*.js'] } }"),
        ],
        "one",
    ),
    (
        &[
            ("package.json", r#"{"scripts": {"test": "vitest run --config settings/unit.js"}}"#),
            ("settings/unit.js", "export default { test: { include: ['b/*.js'] } }"),
        ],
        "four three",
    ),
    (
        &[
            ("vitest.config.js", "import { make } from './make.js'\nexport default make({ folder: 'b' })"),
            (
                "make.js",
                "export const make = ({ folder, end = 'check' }) => ({ test: { include: [`${folder}/*.${end}.js`] } })",
            ),
        ],
        "four",
    ),
    (
        &[(
            "vitest.config.js",
            "import { configDefaults as usual } from 'vitest/config'\n\
             export default { test: { include: [...usual.include, '**/*.check.js'], exclude: usual.exclude.concat('a') } }",
        )],
        "five four three",
    ),
    (
        &[("vitest.config.js", "export default {}"), ("vitest.workspace.js", "export default ['a']")],
        "five one three two",
    ),
];

fn stems(outcome: &Outcome) -> String {
    let files = outcome.test_files();
    let mut stems: Vec<_> = files.iter().filter_map(|file| file.rsplit('/').next()?.split('.').next()).collect();
    stems.sort_unstable();
    stems.join(" ")
}

#[test]
fn the_files_listed_are_those_that_the_runner_collects() {
    for (settings, expected) in COLLECTED {
        let outcome = project(TESTS, settings).audit("--only redundancy");
        assert_eq!(stems(&outcome), *expected, "{settings:?}");
        assert_eq!(outcome.diagnostics(), NONE, "{settings:?}");
    }
}

#[test]
fn a_second_script_of_a_plain_runner_only_adds_files() {
    let tests = ["test/one.js", "test/two.js", "three_test.js", "smoke/four.js", "five.js"];
    for (runner, expected) in [("node --test", "four one three_test two"), ("mocha", "four one two")] {
        let manifest = format!(r#"{{"scripts": {{"test": "{runner}", "smoke": "{runner} smoke/four.js"}}}}"#);
        assert_eq!(stems(&project(&tests, &[("package.json", &manifest)]).audit("--only redundancy")), expected);
    }
}

#[test]
fn each_project_keeps_its_own_aliases() {
    let test = "import { size } from '@/size'\nit('a', () => { expect(size()).toBe(1) })\n";
    let settings = "const at = (root) => ({ root, resolve: { alias: { '@': path.join(__dirname, root) } } })\n\
                    export default { test: { projects: [at('a'), at('b')] } }";
    let code = "export const size = () => 1\n";
    let files = [("vitest.config.js", settings), ("a/a.test.js", test), ("b/b.test.js", test)];
    let project = project(&[], &[&files[..], &[("a/size.js", code), ("b/size.js", code)]].concat());
    assert_eq!(project.audit("").list("entry_points", &["file"]), ["a/size.js", "b/size.js"]);
}

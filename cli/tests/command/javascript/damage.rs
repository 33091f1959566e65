//! Settings that cannot be read leave the run incomplete, and the tests are audited by the defaults.

use super::*;

const TEST: (&str, &str) = ("a.test.ts", "import { size } from '@/size'\nit('a', () => { expect(size()).toBe(1) })\n");

/// The files that are called damaged.
fn damaged(settings: Files<'_>) -> Vec<String> {
    let outcome =
        project(&[], &[&[TEST, ("src/size.ts", "export const size = () => 1\n")], settings].concat()).audit("");
    assert!(outcome.test_files().contains(&TEST.0.to_owned()), "{settings:?}");
    let diagnostics = outcome.list("diagnostics", &["code", "file"]);
    let files: Vec<_> = diagnostics.iter().filter_map(|it| it.strip_prefix("damaged-settings ")).collect();
    assert_eq!(outcome.json()["complete"], files.is_empty(), "{settings:?}: {diagnostics:?}");
    files.into_iter().map(str::to_owned).collect()
}

#[test]
fn a_damaged_file_is_named() {
    let all: &[Files<'_>] = &[
        &[("package.json", r#"{"jest": {"testMatch": ["**/*.check.ts"]"#)],
        &[("package.json", "")],
        &[("package.json", "<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n")],
        &[("tsconfig.json", r#"{"compilerOptions": {"baseUrl": "." "paths": {}}}"#)],
        &[("tsconfig.json", r#"{"extends": "./tsconfig.base"}"#)],
        &[("base.json", "{"), ("tsconfig.json", r#"{"extends": ["./base.json"]}"#)],
        &[
            ("tsconfig.json", r#"{"extends": "rules/base.json"}"#),
            ("package.json", r#"{"workspaces": ["rules"]}"#),
            ("rules/package.json", r#"{"name": "rules"}"#),
        ],
        &[("web/tsconfig.json", "{"), ("web/b.test.ts", "")],
        &[("jest.config.json", r#"{"testMatch": ["#)],
        &[("jest.config.js", "module.exports = { testMatch: ['**/*.check.ts' }")],
        &[("vite.config.ts", "export default defineConfig({ test: { include: ['b/*'] ")],
        &[("base.ts", "export default {{"), ("vitest.config.ts", "import base from './base'\nexport default base")],
        &[("vitest.workspace.json", "[{")],
        &[(".mocharc.yml", "spec: [a\n")],
        &[("unit.json", "{"), ("package.json", r#"{"scripts": {"test": "jest -c unit.json"}}"#)],
        &[("lib/package.json", "{"), ("lib/checks/b.js", "")],
        &[("test/fixtures/x/package.json", "{"), ("test/fixtures/x/b.test.js", "")],
    ];
    for settings in all {
        assert_eq!(damaged(settings), [settings[0].0], "{settings:?}");
    }
}

#[test]
fn settings_that_match_no_file_are_named() {
    let all: &[Files<'_>] = &[
        &[("vitest.config.ts", "export default { test: { include: ['tests/**/*.test.ts'] } }")],
        &[("vitest.config.ts", "export default { test: { projects: ['./vitest.*.config.ts'] } }")],
        &[("package.json", r#"{"jest": {"testMatch": ["**/*.tests.ts"]}}"#)],
        &[("jest.config.json", r#"{"roots": ["<rootDir>/source"]}"#)],
    ];
    for settings in all {
        assert_eq!(damaged(settings), [settings[0].0], "{settings:?}");
    }
}

#[test]
fn valid_files_and_those_that_no_test_uses_are_not_called_damaged() {
    let all: &[Files<'_>] = &[
        &[("package.json", "\u{feff}{\r\n  \"jest\": {}\r\n}\r\n")],
        &[("tsconfig.json", "")],
        &[(
            "tsconfig.json",
            r#"{"extends": ["./.nuxt/tsconfig.json", "@tsconfig/node22", "./node_modules/x/base", "../up"]}"#,
        )],
        &[("jest.config.js", "\u{feff}module.exports = require('some-preset')\r\n")],
        &[("test/projects/bad/package.json", "{"), ("test/projects/bad/index.js", "")],
        &[("templates/app/vitest.config.ts", "export default {{"), ("templates/app/tsconfig.json", "{")],
        &[("files/package.json", r#"{"name": <%= name %>}"#), ("files/index.js", "")],
        &[("package.json", r#"{"workspaces": ["*"]}"#), ("notes/package.json", "{")],
        &[
            ("web/vitest.config.ts", "export default { test: { include: ['src/**/*.test.ts'] } }"),
            ("web/src/app.ts", ""),
        ],
        &[("web/vitest.config.ts", "export default { test: { exclude: ['old'] } }"), ("web/old/b.test.ts", "")],
    ];
    for settings in all {
        assert_eq!(damaged(settings), NONE, "{settings:?}");
    }
}

#[test]
fn a_tsconfig_is_read_as_people_save_it() {
    let saved =
        "\u{feff}// Paths.\r\n{\"compilerOptions\": {/* \"a\": 1 */ \"paths\": {\"@/*\": [\"./src/*\",],},},}\r\n";
    let outcome =
        project(&[], &[TEST, ("src/size.ts", "export const size = () => 1\n"), ("tsconfig.json", saved)]).audit("");
    assert_eq!(outcome.list("entry_points", &["name"]), ["size"]);
    assert_eq!(outcome.diagnostics(), NONE);
}

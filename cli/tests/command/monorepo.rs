//! A selection parses only the projects that it needs, and loses no evidence by that.

use super::cache::packs;
use super::*;

fn manifest(name: &str, dependencies: &str) -> String {
    format!("[project]\nname = '{name}'\ndependencies = [{dependencies}]\n")
}

/// `app` depends on `lib`, and alone tests its upper bound. `apart` has nothing to do with either.
fn monorepo() -> Project {
    Project::repository(&[
        ("lib/pyproject.toml", &manifest("shop", "")),
        ("lib/shop.py", ORDER),
        ("lib/test_low.py", TEST_LOW),
        ("app/pyproject.toml", &manifest("app", "'shop'")),
        ("app/test_high.py", TEST_HIGH),
        ("apart/pyproject.toml", &manifest("apart", "")),
        ("apart/test_old.py", &copies("sum")),
    ])
}

#[test]
fn a_project_that_cannot_reach_the_selection_is_not_parsed() {
    for selection in ["apart", "--diff HEAD"] {
        let project = monorepo();
        project.append("apart/test_old.py", "# Edited.\n");
        project.write("README.md", "Words.");
        assert_eq!(project.audit(selection).errors(), ["duplicate-test apart/test_old.py open"]);
        assert_eq!(packs(&project).len(), 1, "each parsed project is cached");
    }
}

#[test]
fn an_entry_point_keeps_the_tests_of_every_project_that_depends_on_it() {
    for selection in ["lib", "app"] {
        let project = monorepo();
        assert_eq!(project.audit(selection).exits(0).list("entry_points", &["name", "verdict"]), ["order PASS"]);
        assert_eq!(packs(&project).len(), 2);
    }
}

#[test]
fn deleting_a_test_or_a_whole_project_reaches_the_code_that_it_covered() {
    for files in ["app/test_high.py", "app"] {
        let project = monorepo();
        project.git(&format!("rm -r {files}"));
        let expected = ["untested-boundary lib/shop.py open"];
        assert_eq!(project.audit("--diff HEAD --new-only").errors(), expected);
    }
}

#[test]
#[cfg(feature = "javascript")]
fn imports_that_no_manifest_declares_are_followed() {
    for import in ["../kit/helpers", "@acme/kit/helpers", "#kit/helpers"] {
        let body = "() => { expect(make()).toBe(1) }";
        let project = Project::repository(&[
            ("package.json", r#"{"workspaces": ["*"]}"#),
            ("kit/package.json", r#"{"name": "@acme/kit"}"#),
            ("kit/helpers.ts", "export const make = () => 1;\n"),
            ("app/package.json", "{}"),
            ("app/a.test.ts", &format!("import {{ make }} from '{import}';\nit('a', {body});\nit('b', {body});\n")),
        ]);
        if import.starts_with('#') {
            project.write("app/tsconfig.json", r##"{"compilerOptions": {"paths": {"#kit/*": ["../kit/*"]}}}"##);
            project.commit();
        }
        project.replace("kit/helpers.ts", "1", "2");
        assert_eq!(project.audit("--diff HEAD").errors(), ["duplicate-test app/a.test.ts open"], "{import}");
    }
}

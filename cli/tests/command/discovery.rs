use super::*;

fn with_tests_in(folders: &[&str], others: &[(&str, &str)]) -> Project {
    let project = Project::new(others);
    folders.iter().for_each(|folder| project.write(&format!("{folder}/test_a.py"), test("a", "sum")));
    project
}

#[test]
fn ignored_files_are_left_out_unless_git_tracks_them() {
    let ignores = [(".gitignore", "\u{feff}generated/\r\nlegacy/\r\n"), ("app/.gitignore", "test_*.py\n!test_a.py\n")];
    let project = with_tests_in(&["app", "generated", "legacy", "legacy/scratch", "mine"], &ignores);
    project.write("app/test_b.py", test("b", "max"));
    assert_eq!(project.audit("").test_files(), ["app/test_a.py", "mine/test_a.py"]);
    project.git("init");
    project.write(".git/info/exclude", "mine\n");
    project.git("add --force legacy/test_a.py");
    assert_eq!(project.audit("").test_files(), ["app/test_a.py", "legacy/test_a.py"]);
    project.run("generated").is_error(&["ignored by git", "--root"]);
    assert_eq!(project.audit("--root generated").test_files(), ["test_a.py"]);
}

#[test]
fn vendored_and_built_folders_are_skipped_and_source_packages_of_those_names_are_not() {
    let project = with_tests_in(
        &["env", "vendor", "third_party/x", "app/target", "app/site-packages/x", "app/vendor", "app/shop/target"],
        &[("env/pyvenv.cfg", ""), ("app/pyproject.toml", ""), ("app/vendor/__init__.py", "")],
    );
    project.git("init");
    project.commit();
    for arguments in ["", "--rev HEAD"] {
        assert_eq!(project.audit(arguments).test_files(), ["app/shop/target/test_a.py", "app/vendor/test_a.py"]);
    }
    project.write("testaudit.toml", "exclude = ['!third_party/', 'app/']");
    assert_eq!(project.audit("").test_files(), ["third_party/x/test_a.py"]);
}

#[test]
fn tests_compare_only_within_their_project() {
    let project = with_tests_in(&["one", "two"], &[]);
    assert_eq!(project.audit("").errors(), ["duplicate-test two/test_a.py open"]);
    project.write("two/pyproject.toml", "");
    project.write("two/.gitignore", "*.toml\n");
    assert_eq!(project.audit("").errors(), NONE);
}

#[test]
fn the_root_is_the_top_level_else_the_folder_given() {
    let project = with_tests_in(&["one", "two/inner"], &[]);
    assert_eq!(project.audit("two").test_files(), ["inner/test_a.py"]);
    assert_eq!(project.audit("--only coverage two/inner/test_a.py").test_files(), ["two/inner/test_a.py"]);
    project.git("init");
    let mut inside = project.command(crate::support::PROGRAM, "--format json --only coverage");
    assert_eq!(Outcome::of(inside.current_dir(project.path("two"))).test_files(), ["two/inner/test_a.py"]);
}

#[test]
fn a_path_keeps_the_evidence_outside_it() {
    let project = Project::new(&SHOP);
    project.write("test_other.py", copies("sum"));
    for path in ["test_low.py", "shop.py"] {
        assert_eq!(project.audit(path).exits(0).list("entry_points", &["name", "verdict"]), ["order PASS"]);
    }
    project.write("test_copy.py", TEST_HIGH);
    for path in ["test_copy.py", "test_high.py"] {
        assert_eq!(project.audit(path).errors(), ["duplicate-test test_high.py open"]);
    }
}

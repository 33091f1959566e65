//! Ignore files mean what they mean to git.

use super::*;

const FILES: [&str; 13] = [
    "test_a.py",
    "test_b.py",
    "test_{a,b}.py",
    "test_{.py",
    "test_1.py",
    "test_[.py",
    "test_é.py",
    "a/test_a.py",
    "a/b/test_c.py",
    "{a,b}/test_d.py",
    "Upper/test_e.py",
    "#c/test_f.py",
    "!d/test_g.py",
];

const PATTERNS: [&str; 22] = [
    "test_{a,b}.py",
    "{a,b}/",
    "test_{.py",
    "test_*\n!test_{a,b}.py",
    "test_[[:digit:]].py",
    "test_[.py",
    "test_\\[.py",
    "test_[!a].py",
    "test_[^a].py",
    "test_?.py",
    "test_??.py",
    "/test_a.py",
    "a/**/test_*.py",
    "**/b",
    "a**/test_a.py",
    "a/\n!a/test_a.py",
    "a/*\n!a/b/",
    "test_a.py  \ntest_b.py\t\n test_1.py",
    "#c\n\\!d",
    "\\#c\n./test_a.py",
    "upper/\nTEST_A.py",
    "test_a.py/\ntest_b.py\\",
];

fn with_files() -> Project {
    let project = Project::new(&[]);
    FILES.iter().for_each(|file| project.write(file, test("a", "sum")));
    project.git("init");
    project
}

#[track_caller]
fn assert_agrees_with_git(project: &Project, patterns: &str) {
    let listed = project.git("ls-files -z --others --exclude-standard");
    let mut expected: Vec<&str> = listed.split('\0').filter(|file| file.ends_with(".py")).collect();
    expected.sort_unstable();
    assert_eq!(project.audit("--only coverage").test_files(), expected, "{patterns}");
}

#[test]
fn each_pattern_ignores_what_git_ignores() {
    let project = with_files();
    for patterns in PATTERNS {
        project.write(".gitignore", patterns);
        assert_agrees_with_git(&project, patterns);
    }
}

#[test]
fn the_nearest_ignore_file_wins_and_case_counts_as_git_is_set() {
    let project = with_files();
    project.write("../.config/git/ignore", "test_a.py\ntest_b.py\ntest_c.py\nupper\n");
    project.write(".git/info/exclude", "!test_b.py\ntest_1.py\n");
    project.write("a/.gitignore", "!/test_a.py\n");
    for ignores_case in ["false", "true"] {
        project.git(&format!("config core.ignoreCase {ignores_case}"));
        assert_agrees_with_git(&project, ignores_case);
    }
}

#[test]
fn an_index_that_cannot_be_read_leaves_the_run_incomplete() {
    let project = Project::repository(&SHOP);
    project.write(".git/index", "damaged ".repeat(20));
    assert!(project.audit("--fail-on-incomplete").exits(3).diagnostics()[0].contains("index"));
}

use std::fs;
use std::process::Command;

use testaudit_engine::host::Snapshot as _;

use super::*;
use crate::settings::{self, Flags};

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

/// Runs git, cut off from the user's settings and repository, and gives what it printed.
fn git(root: &Path, arguments: &str) -> String {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.env("GIT_CONFIG_NOSYSTEM", "1").args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    let output = command.args(arguments.split(' ')).current_dir(root).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn defaults() -> Settings {
    settings::parse("", "", &Flags::default()).unwrap()
}

#[test]
fn tracked_files_in_output_folders_are_passed_over_alike_in_a_work_tree_and_its_commit() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let passed_over = ["build/lib/a.test.js", "dist/b.test.js"];
    let others = ["build/node_modules/x/c.js", "build/vendor/d.js", "vendor/build/e.js", "out/f.js", "src/build/g.js"];
    passed_over.iter().chain(&others).for_each(|path| write(root, path, path));
    write(root, ".gitignore", "out/\n");
    assert_eq!(Snapshot::of_work_tree(root, None, &defaults()).passed_over(), passed_over);

    ["init", "add --all", "commit --message first"].into_iter().for_each(|arguments| drop(git(root, arguments)));
    write(root, "build/untracked.js", "");
    let repository = Arc::new(Repository::open(root).unwrap());
    let commit = Snapshot::of_commit(&repository, repository.commit("HEAD").unwrap(), &defaults()).unwrap();
    for snapshot in [Snapshot::of_work_tree(root, Some((&repository, repository.index())), &defaults()), commit] {
        assert_eq!(snapshot.passed_over(), passed_over);
        assert_eq!(snapshot.files().paths(), [".gitignore", "src/build/g.js"]);
        assert_eq!(&*snapshot.read_passed_over("dist/b.test.js").unwrap(), "dist/b.test.js");
    }
}

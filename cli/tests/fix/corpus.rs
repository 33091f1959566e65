//! Runs `fix --write` on each project of `corpora/fixes`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::Project;

/// The header, and the text of each file by its path.
fn parse(archive: &str) -> (String, BTreeMap<&str, String>) {
    let (mut header, mut files, mut current) = (String::new(), BTreeMap::<_, String>::new(), None);
    for line in archive.lines() {
        match (line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")), current) {
            (Some(path), _) => current = Some(path),
            (None, Some(path)) => files.entry(path).or_default().extend([line, "\n"]),
            (None, None) => header.extend([line, "\n"]),
        }
    }
    (header, files)
}

fn check(case: &Path) {
    let archive = fs::read_to_string(case).unwrap();
    let (header, files) = parse(&archive);
    let values = |word: &str| -> BTreeSet<_> { header.lines().filter_map(|line| line.strip_prefix(word)).collect() };
    let inputs = files.iter().filter(|(path, _)| !path.starts_with('+'));
    let inputs: Vec<_> = inputs.map(|(path, text)| (*path, text.as_str())).collect();
    let project = Project::new(&inputs);
    let said = project.run("fix --write --no-cache").exits(0).stderr;

    let context = format!("{}\n{said}", case.display());
    for (path, old) in inputs {
        let new = files.get(format!("+{path}").as_str()).map_or(old, String::as_str);
        let expected = (!values("removed ").contains(path)).then_some(new);
        assert_eq!(fs::read_to_string(project.path(path)).ok().as_deref(), expected, "{path} of {context}");
    }
    let skips: Vec<_> = said.lines().filter(|line| line.starts_with("skipped")).collect();
    let reasons = values("skips ");
    assert!(reasons.iter().all(|reason| skips.iter().any(|line| line.ends_with(reason))), "{context}");
    assert!(skips.iter().all(|line| reasons.iter().any(|reason| line.ends_with(reason))), "{context}");
}

fn check_all(language: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/fixes").join(language);
    fs::read_dir(folder).unwrap().for_each(|entry| check(&entry.unwrap().path()));
}

#[test]
fn go() {
    check_all("go");
}

#[test]
fn java() {
    check_all("java");
}

#[test]
fn javascript() {
    check_all("js");
}

#[test]
fn python() {
    check_all("python");
}

#[test]
fn ruby() {
    check_all("ruby");
}

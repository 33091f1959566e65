//! No output shows a credential. They are made up at run time, so that no secret scanner finds one here.
#![cfg(all(feature = "javascript", feature = "go", feature = "java", feature = "ruby"))]

use std::collections::BTreeSet;

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::FORMATS;
use crate::support::Project;

const FILES: &str = include_str!("credentials.txtar");

/// Each kind of placeholder, with the text before and after its random part, and that part's length.
const KINDS: [(&str, [&str; 2], usize); 6] = [
    ("PW", ["", ""], 10),
    ("LONG", ["", ""], 120),
    ("KEY", ["", ""], 40),
    ("GH", [concat!("gh", "p_"), ""], 36),
    ("JWT", [concat!("ey", "JhbGciOiJub25lIn0."), ".c2ln"], 30),
    ("PEM", [concat!("-----BEGIN PRI", "VATE KEY-----\\n"), "\\n-----END PRIVATE KEY-----"], 16),
];

/// The applications, and the random part of each credential in them.
fn planted() -> (Project, Vec<String>) {
    let (mut random, mut text, mut secrets) = (fastrand::Rng::with_seed(7), FILES.to_owned(), Vec::new());
    for (kind, [before, after], length) in KINDS {
        for placeholder in (1..40).map(|number| format!("@{kind}{number}@")).filter(|it| FILES.contains(it)) {
            // Only its name gives a password away.
            let mut letter = || if kind == "KEY" { random.alphanumeric() } else { random.lowercase() };
            let secret: String = (1..length).map(|_| letter()).chain(['7']).collect();
            text = text.replace(&placeholder, &format!("{before}{secret}{after}"));
            secrets.push(secret);
        }
    }
    secrets.push("73519482".to_owned());
    let files: Vec<_> = text.split("\n-- ").skip(1).filter_map(|file| file.split_once(" --\n")).collect();
    let project = Project::new(&[]);
    files.into_iter().for_each(|(path, text)| project.write(path, format!("{text}\n")));
    (project, secrets)
}

/// Every format, the rows of every Parquet table and a baseline, each with its name.
fn reports(project: &Project, options: &str) -> Vec<(String, String)> {
    let outputs = FORMATS.map(|format| format!("--output {format}=../out/{format}")).join(" ");
    let outcome = project.run(&format!("{options} {outputs} --output parquet=../out/tables --format jsonl")).exits(1);
    project.run(&format!("{options} --baseline ../out/baseline --update-baseline")).exits(0);
    let mut reports = vec![("stderr".to_owned(), outcome.stderr)];
    for entry in ignore::WalkBuilder::new(project.path("../out")).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let text = match path.extension() {
            _ if path.is_dir() => continue,
            Some(_) => {
                let table = SerializedFileReader::new(std::fs::File::open(&path).unwrap()).unwrap();
                table.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect()
            }
            None => std::fs::read_to_string(&path).unwrap(),
        };
        reports.push((path.file_name().unwrap().to_string_lossy().into_owned(), text));
    }
    reports
}

#[track_caller]
fn assert_hidden(outputs: &[(String, String)], secrets: &[String]) {
    let mut leaks = BTreeSet::new();
    for ((name, text), secret) in outputs.iter().flat_map(|output| secrets.iter().map(move |secret| (output, secret))) {
        for piece in [&secret[..6], &secret[secret.len() - 6..]] {
            leaks.extend(
                text.find(piece)
                    .map(|at| format!("{name}: {}", &text[text.floor_char_boundary(at.saturating_sub(70))..at + 6])),
            );
        }
    }
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn no_output_shows_any_part_of_a_credential() {
    let (project, secrets) = planted();
    let mut outputs = reports(&project, "");
    let html = &outputs.iter().find(|(name, _)| name == "html").unwrap().1;
    for plain in FILES.split(|character: char| !character.is_alphabetic()).filter(|word| word.starts_with("plain")) {
        assert!(html.contains(plain), "{plain} is hidden");
    }
    for subject in [
        "enrol",
        "connect",
        "admit",
        "unlock",
        "strength",
        "echo",
        "request",
        "Enrol",
        "rb/spec/accounts_spec.rb:10",
        "js/test/api.test.ts:26",
        "py/test/test_accounts.py:7 py/test/test_accounts.py:19",
        "go/accounts_test.go:18 go/accounts_test.go:25",
    ] {
        outputs.push((subject.to_owned(), project.run(&format!("explain {subject}")).exits(0).stdout));
    }
    assert_hidden(&outputs, &secrets);

    // The routes are only tried if the audit finds what was planted.
    let findings = project.audit("").list("findings", &["language", "rule"]);
    for (languages, rule) in [
        (&["python", "typescript", "java", "ruby"][..], "duplicate-test"),
        (&["python", "typescript", "java", "go"], "duplicate-row"),
        (&["python", "typescript", "go", "ruby"], "parameterization-candidate"),
    ] {
        let is_found = |language| findings.contains(&format!("{language} {rule}"));
        assert!(languages.iter().all(is_found), "{rule} in {findings:#?}");
    }
}

#[test]
fn a_table_hides_its_cells_without_the_coverage_audit() {
    let (project, secrets) = planted();
    let outputs = reports(&project, "--only redundancy py go rb");
    assert_hidden(&outputs, &secrets);
}

#[test]
fn two_credentials_remain_two_values_and_fix_writes_them_both() {
    let test = |name, password| format!("def test_{name}():\n    assert strength(\"{password}\") == 9\n\n\n");
    let tests = [("fish", "swordfish"), ("bird", "blackbird"), ("tree", "applewood")];
    let tests: String = tests.into_iter().map(|(name, password)| test(name, password)).collect();
    let project = Project::repository(&[
        ("accounts.py", "def strength(password):\n    return len(password)\n"),
        ("test_accounts.py", &format!("from accounts import strength\n\n\n{}\n", tests.trim_end())),
    ]);
    let report = project.audit("").json();
    let values = report["entry_points"][0]["parameters"][0]["values"].as_array().unwrap();
    assert_eq!(values.iter().map(|value| &value["text"]).collect::<Vec<_>>(), ["<hidden, 9 characters>"; 3]);
    assert!(!report.to_string().contains("lower case"), "the kinds of characters are hidden too");
    project.run("fix --write").exits(0);
    let fixed = project.read("test_accounts.py");
    assert!(["parametrize", "swordfish", "blackbird", "applewood"].iter().all(|word| fixed.contains(word)), "{fixed}");
}

//! After random edits to the conformance cases, the cache changes neither a verdict nor a fact.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use testaudit_analysis::facts::{self, SourceFileFacts, TestFileFacts};
use testaudit_ir::link::{Frontend, Lookup, Workspace};

use super::edits::{edit_project, edit_text};
use super::host::{Cache, in_memory};
use super::{FRONTENDS, Texts};

const FOLDERS: [&str; 5] = ["js", "python", "go", "java", "ruby"];
const CASES_PER_LANGUAGE: usize = 8;
const EDITS_PER_CASE: usize = 8;

/// Some cases of each language that have several source files, each with its name and a seeded generator.
fn samples() -> impl Iterator<Item = (String, &'static dyn Frontend, Texts, Rng)> {
    FOLDERS.into_iter().zip(FRONTENDS).flat_map(|(folder, frontend)| {
        let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/cases").join(folder)).unwrap();
        let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("txtar".as_ref()));
        let mut cases: Vec<_> = paths.map(|path| (path.display().to_string(), read_case(&path))).collect();
        cases.retain(|(_, texts)| texts.keys().filter(|file| frontend.language(file).is_some()).count() > 1);
        cases.sort();
        // The names of the cases start with their kind, so even steps meet both audits.
        let step = cases.len().div_ceil(CASES_PER_LANGUAGE);
        let cases = cases.into_iter().step_by(step).zip(0..);
        cases.map(move |((name, texts), seed)| (name, frontend, texts, Rng::with_seed(seed)))
    })
}

fn read_case(path: &Path) -> Texts {
    let text = fs::read_to_string(path).unwrap();
    let files = text.split("\n-- ").skip(1).filter_map(|file| file.split_once(" --\n"));
    files.map(|(name, text)| (name.to_owned(), format!("{text}\n"))).collect()
}

#[test]
fn a_warm_run_equals_a_cold_one_after_random_edits() {
    let (mut all_reused, mut some_linked) = (0, 0);
    for (name, _, original, mut random) in samples() {
        println!("{name}");
        let (cache, mut texts) = (Cache::default(), original.clone());
        cache.audit(&texts);
        for _ in 0..EDITS_PER_CASE {
            // Going back keeps damage from piling up, and has older entries of the cache hold again.
            if random.usize(..3) == 0 {
                texts = original.clone();
            }
            edit_project(&mut texts, &mut random);
            *if cache.audit(&texts).is_empty() { &mut all_reused } else { &mut some_linked } += 1;
        }
    }
    assert!(all_reused > 20 && some_linked > 20, "the edits must be of both kinds: {all_reused} and {some_linked}");
}

/// The encoded facts of a file, and the lookups behind them.
fn link(workspace: &Workspace<'_>, file: &str) -> (Vec<u8>, Vec<Lookup>) {
    let link = workspace.link();
    if link.frontend().is_test_file(&link, file) {
        let facts: TestFileFacts = facts::of_test_file(workspace, file, None);
        (postcard::to_stdvec(&facts).unwrap(), facts.about.lookups)
    } else {
        let facts: SourceFileFacts = facts::of_source_file(workspace, file);
        (postcard::to_stdvec(&facts).unwrap(), facts.about.lookups)
    }
}

/// Sharper than a comparison of verdicts, in which most facts never show.
#[test]
fn facts_stay_the_same_while_the_nodes_that_they_read_do() {
    let mut compared = 0;
    for (name, frontend, texts, mut random) in samples() {
        let source = in_memory(&texts);
        let before = Workspace::new(&source, frontend);
        for file in texts.keys().filter(|file| frontend.language(file).is_some()) {
            let (facts, lookups) = link(&before, file);
            let of_nodes = lookups.iter().filter_map(|lookup| match lookup {
                Lookup::Nodes { file, read } => Some((file, read)),
                _ => None,
            });
            for (edited, read) in of_nodes.cycle().take(2 * EDITS_PER_CASE) {
                let text = edit_text(edited, &texts[edited], &mut random);
                let source = in_memory(&texts.clone().into_iter().chain([(edited.clone(), text.clone())]).collect());
                let after = Workspace::new(&source, frontend);
                let is_found_alike = |lookup: &Lookup| match lookup {
                    Lookup::Containing { words, .. } => {
                        words.iter().all(|word| text.contains(word) == texts[edited].contains(word))
                    }
                    Lookup::Declaring(search) => after.files_declaring(search) == before.files_declaring(search),
                    _ => true,
                };
                if after.digest_of_nodes(edited, read) == before.digest_of_nodes(edited, read)
                    && lookups.iter().all(is_found_alike)
                {
                    assert!(link(&after, file).0 == facts, "{name}: {file} differs once {edited} is:\n{text}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 100, "too few edits left the nodes as they were: {compared}");
}

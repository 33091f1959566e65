//! The words of every script, settings file and source file, to find what picks a test by its name.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use testaudit_ir::link::{Frontend, Source};
use testaudit_ir::{FileId, path};

use super::filters::{self, Filter};

/// The extensions of prose, records and media, which may name a test but never run one.
const INERT: &str = "adoc diff gif htm html ico jar jpeg jpg lock log map md mdx parquet patch pdf png rst sarif snap \
    svg test_durations ttf wasm webp woff woff2 zip";
/// The extensions that both lists of tests and reports about tests have.
const AMBIGUOUS: &str = "json jsonl out txt xml";
/// What only a report holds: one of ours, or a runner's.
const REPORT_MARKS: &[&str] = &["\"fingerprint\"", "[duplicate-", "[parameterization-", "<testsuite"];

#[derive(Default)]
pub struct TextIndex {
    files: Vec<IndexedFile>,
    /// Each with the name of the frontend whose runners take it.
    filters: Vec<(String, Filter)>,
}

pub(super) struct IndexedFile {
    pub path: String,
    /// Some frontend reads it.
    pub is_code: bool,
    /// The hashes of its words, sorted.
    words: Vec<u32>,
}

impl TextIndex {
    pub fn new(source: &dyn Source, frontends: &[&dyn Frontend]) -> TextIndex {
        let mut index = TextIndex::default();
        for (path, id) in source.files().paths().iter().zip(0..).filter(|(path, _)| !has_extension(path, INERT)) {
            let Ok(text) = source.text(FileId(id)) else { continue };
            if has_extension(path, AMBIGUOUS) && REPORT_MARKS.iter().any(|mark| text.contains(mark)) {
                continue;
            }
            for frontend in frontends {
                let found =
                    super::syntax_of(*frontend).into_iter().flat_map(|it| filters::in_file(it.dialect(), path, &text));
                index.filters.extend(found.map(|filter| (frontend.name().to_owned(), filter)));
            }
            let mut words: Vec<_> = hashes(&text).collect();
            words.sort_unstable();
            words.dedup();
            words.shrink_to_fit();
            let is_code = frontends.iter().any(|frontend| frontend.language(path).is_some());
            index.files.push(IndexedFile { path: path.clone(), is_code, words });
        }
        index
    }

    /// The files that have every word of `phrase`, and so may have the phrase.
    pub(super) fn candidates(&self, phrase: &str) -> impl Iterator<Item = &IndexedFile> {
        let wanted: Vec<_> = hashes(phrase).collect();
        let has_all = move |file: &&IndexedFile| {
            !wanted.is_empty() && wanted.iter().all(|word| file.words.binary_search(word).is_ok())
        };
        self.files.iter().filter(has_all)
    }

    pub(super) fn filters(&self, frontend: &str) -> impl Iterator<Item = &Filter> {
        self.filters.iter().filter(move |(owner, _)| owner == frontend).map(|(_, filter)| filter)
    }
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

fn hashes(text: &str) -> impl Iterator<Item = u32> {
    words(text).map(|word| FxBuildHasher.hash_one(word) as u32)
}

fn has_extension(file: &str, extensions: &str) -> bool {
    extensions.split(' ').any(|listed| listed == path::extension(file))
}

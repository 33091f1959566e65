//! Which files declare a name, for the definitions that no import and no file name leads to.
//!
//! Invariant: the IR decides. A file's text is searched only to avoid lowering a file that cannot declare the name.

use std::sync::{Arc, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Link, Lookup, Source, Workspace};
use crate::path;
use crate::tree::{FileId, Flags, Kind, Node, NodeId};

/// What one file declares; see [`super::Frontend::declarations`].
#[derive(Default)]
pub struct FileDeclarations {
    by_name: FxHashMap<String, Vec<NodeId>>,
    unparsed_words: FxHashSet<String>,
}

/// A search for the files that declare one name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct DeclarationSearch {
    name: String,
    folder: String,
    extension: String,
    enters_subfolders: bool,
    /// A text that every such declaration spells. It may be empty.
    keyword: String,
}

impl FileDeclarations {
    /// The declarations of a name, in order.
    pub fn of(&self, name: &str) -> &[NodeId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Every name with its declarations, in no order.
    pub fn all(&self) -> impl Iterator<Item = (&str, &[NodeId])> {
        self.by_name.iter().map(|(name, nodes)| (name.as_str(), nodes.as_slice()))
    }

    /// The words in the source that could not be parsed, any of which may be declared there. In no order.
    pub fn unparsed_words(&self) -> impl Iterator<Item = &str> {
        self.unparsed_words.iter().map(String::as_str)
    }

    fn may_declare(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.unparsed_words.contains(longest_word(name))
    }
}

impl DeclarationSearch {
    /// Among the files with this extension at any depth below `folder`.
    pub fn below(folder: &str, extension: &str, name: &str) -> DeclarationSearch {
        let (name, folder, extension) = (name.to_owned(), folder.to_owned(), extension.to_owned());
        DeclarationSearch { name, folder, extension, enters_subfolders: true, keyword: String::new() }
    }

    /// Among the files with this extension directly in `folder`.
    pub fn within(folder: &str, extension: &str, name: &str) -> DeclarationSearch {
        DeclarationSearch { enters_subfolders: false, ..DeclarationSearch::below(folder, extension, name) }
    }

    /// Leaves out the files that do not spell `keyword`, which spares lowering the many that only use the name.
    pub fn with_keyword(self, keyword: &str) -> DeclarationSearch {
        DeclarationSearch { keyword: keyword.to_owned(), ..self }
    }

    /// The files whose IR decides the answer. Finding them takes no parsing.
    pub fn candidates(&self, source: &dyn Source) -> impl Iterator<Item = FileId> {
        let files = source.files();
        let candidates = files.below(&self.folder).iter().filter(move |file| self.is_candidate(source, file));
        candidates.filter_map(|file| files.id(file))
    }

    /// Whether the search covers a file, and the file's text spells the name.
    pub fn is_candidate(&self, source: &dyn Source, file: &str) -> bool {
        let text = self.covers(file).then(|| source.text(source.files().id(file)?).ok()).flatten();
        text.is_some_and(|text| text.contains(&self.keyword) && spells(&text, longest_word(&self.name)))
    }

    fn covers(&self, file: &str) -> bool {
        let is_inside = if self.enters_subfolders {
            path::is_within(&self.folder, file)
        } else {
            path::folder(file) == self.folder
        };
        is_inside && path::extension(file) == self.extension
    }
}

impl<'w> Link<'w> {
    /// What a file declares. It declares nothing if it cannot be lowered.
    pub fn declarations_in(&self, file: &str) -> Arc<FileDeclarations> {
        self.shared(file, |link| {
            let mut declarations = FileDeclarations::default();
            let Some(module) = link.module(file) else { return declarations };
            for (name, node) in link.frontend().declarations(module) {
                declarations.by_name.entry(name.to_owned()).or_default().push(node.id());
            }
            if let Some(text) = module.root().has(Flags::DAMAGED).then(|| link.text(file)).flatten() {
                let errors = module.root().subtree().filter(|node| node.is(Kind::Error));
                let unparsed = errors.filter_map(|error| text.get(error.span().range()));
                declarations.unparsed_words.extend(unparsed.flat_map(words).map(str::to_owned));
            }
            declarations
        })
    }

    /// The declarations that a search finds, by file and then in order. The first search for a name reads the text of
    /// every file that it covers, so search only when nothing cheaper has found the definition.
    pub fn search(&self, search: &DeclarationSearch) -> Vec<Node<'w>> {
        let found = self.shared(format!("{search:?}"), |link| {
            link.ask(Lookup::Declaring(search.clone()));
            let files = link.workspace.source.files();
            let in_file = |&file| link.declarations_in(files.path(file)).of(&search.name).to_vec();
            link.workspace.files_declaring(search).iter().flat_map(in_file).collect::<Vec<NodeId>>()
        });
        found.iter().filter_map(|&id| self.node(id)).collect()
    }
}

impl Workspace<'_> {
    /// The answer to a [`Lookup::Declaring`]: the files that declare the name, and those where a fault may hide it.
    pub fn files_declaring(&self, search: &DeclarationSearch) -> Arc<[FileId]> {
        let known = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(search).cloned();
        found.unwrap_or_else(|| {
            // The lookup stands for these reads, so that nothing depends on a file that only uses the name.
            let (files, _) = self.recorded(|link| {
                let may_declare =
                    |file| link.module(file).is_none() || link.declarations_in(file).may_declare(&search.name);
                search.candidates(self.source).filter(|&file| may_declare(self.source.files().path(file))).collect()
            });
            Arc::clone(known().entry(search.clone()).or_insert(files))
        })
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}

/// Whether a word stands in a text, and not only within longer ones.
fn spells(text: &str, word: &str) -> bool {
    let stands_alone =
        |start: usize| !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word);
    text.contains(word)
        && (!word.starts_with(is_in_word) || text.match_indices(word).any(|(start, _)| stands_alone(start)))
}

/// A name may be any text, which the source may write with escapes or over several lines.
fn longest_word(name: &str) -> &str {
    words(name).max_by_key(|word| word.len()).unwrap_or(name)
}

//! Which files declare a name, for the definitions that no import and no file name leads to.
//!
//! Invariant: the IR decides. A file's text is searched only to avoid lowering a file that cannot declare the name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Link;
use crate::path;
use crate::tree::{Flags, Kind, Node, NodeId};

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

    /// Whether it looks in this file.
    pub fn covers(&self, file: &str) -> bool {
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
        let found = self.shared(&format!("{search:?}"), |link| {
            let in_file = |file| link.declarations_in(file).of(&search.name).to_vec();
            link.files_declaring(search).into_iter().flat_map(in_file).collect::<Vec<NodeId>>()
        });
        found.iter().filter_map(|&id| self.node(id)).collect()
    }

    fn files_declaring(&self, search: &DeclarationSearch) -> Vec<&'w str> {
        let holding = |word| self.files_containing(&search.folder, &search.extension, &[word]);
        let (mut files, with_keyword) = (holding(longest_word(&search.name)), holding(&search.keyword));
        files.retain(|file| search.covers(file) && with_keyword.binary_search(file).is_ok());
        files.retain(|file| self.declarations_in(file).may_declare(&search.name));
        files
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}

/// A name may be any text, which the source may write with escapes or over several lines.
fn longest_word(name: &str) -> &str {
    words(name).max_by_key(|word| word.len()).unwrap_or(name)
}

//! The production code that a function or class of the tests was copied from.

use rustc_hash::FxHashSet;
use testaudit_ir::link::{DeclarationSearch, Link};
use testaudit_ir::{Node, Role, path};

use crate::language;

/// The share of their words that a copy and its original have in common, if their names differ or not.
const LIKENESS: (f64, f64) = (0.5, 0.25);

/// The name and the file of the production code that a function or class of the tests is most like.
pub(super) fn of<'w>(link: &Link<'w>, name: &str, copy: Node<'w>) -> Option<(String, String)> {
    let own = vocabulary(copy);
    let likeness = |candidate: &Node<'w>| {
        let other = vocabulary(*candidate);
        own.intersection(&other).count() as f64 / own.len().min(other.len()).max(1) as f64
    };
    let is_code = |node: &Node<'w>| node.subtree().take(4).any(|it| it.kind() == copy.kind());
    for (position, spelling) in spellings(name).iter().enumerate() {
        let least = if position == 0 { LIKENESS.1 } else { LIKENESS.0 };
        let candidates = declarations(link, copy, spelling).into_iter().filter(is_code).map(|it| (likeness(&it), it));
        if let Some((_, found)) = candidates.filter(|(share, _)| *share >= least).max_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some((spelling.clone(), found.path().to_owned()));
        }
    }
    None
}

/// A name, and what it is without a first word such as `compute` or `mock`.
fn spellings(name: &str) -> Vec<String> {
    let bare = name.trim_start_matches('_');
    let second_word = bare.char_indices().skip(1).find(|(_, letter)| letter.is_uppercase() || *letter == '_');
    let rest = second_word.map(|(start, _)| bare[start..].trim_start_matches('_'));
    let mut spellings = vec![name.to_owned()];
    for word in [Some(bare), rest].into_iter().flatten() {
        let mut letters = word.chars();
        let Some(first) = letters.next() else { continue };
        let rest = letters.as_str();
        spellings.extend([
            format!("{}{rest}", first.to_lowercase()),
            format!("{}{rest}", first.to_uppercase()),
            format!("_{word}"),
        ]);
    }
    let mut seen = FxHashSet::default();
    spellings.retain(|spelling| seen.insert(spelling.clone()));
    spellings
}

/// The names, operators and literals in a definition, apart from its own name.
fn vocabulary(definition: Node<'_>) -> FxHashSet<&str> {
    let words = definition.subtree().filter(|node| !matches!(node.role(), Role::Name | Role::Doc | Role::Type));
    words.map(Node::text).filter(|word| !word.is_empty()).collect()
}

/// The declarations of a name in the production code of the project around `user`.
fn declarations<'w>(link: &Link<'w>, user: Node<'w>, name: &str) -> Vec<Node<'w>> {
    let project = link.project_of(user.path());
    let found = extensions(link, user.path()).flat_map(|it| link.search(&DeclarationSearch::below(&project, it, name)));
    found.filter(|node| !link.is_test_code(*node)).collect()
}

/// The extensions of the files in which the production code of a test may stand.
pub(super) fn extensions<'a>(link: &Link<'_>, test_file: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (own, others) = (path::extension(test_file), language::of(link).testing().source_extensions);
    [own].into_iter().chain(others.iter().copied().filter(move |other| *other != own))
}

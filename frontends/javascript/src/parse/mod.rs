//! Chooses the grammar for a file, and parses around the valid syntax that it misreads.

mod repairs;

use std::sync::LazyLock;

use testaudit_ir::path;
use testaudit_syntax::{Grammar, Tree};

static JAVASCRIPT: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE));
static TYPESCRIPT: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));

/// One error can hide the next, so repairs are tried again on the better tree.
const REPAIR_ROUNDS: usize = 4;

pub(crate) fn parse<'s>(file: &str, source: &'s str) -> Result<Tree<'s>, String> {
    match path::extension(file) {
        "ts" | "mts" | "cts" => parse_repairing(&TYPESCRIPT, source),
        "tsx" => parse_repairing(&TSX, source),
        _ => {
            let tree = parse_repairing(&JAVASCRIPT, source)?;
            if !tree.has_error() {
                return Ok(tree);
            }
            // Flow's annotations are close enough to TypeScript's.
            Ok(parse_repairing(&TSX, source).ok().filter(|typed| damage(typed) < damage(&tree)).unwrap_or(tree))
        }
    }
}

fn parse_repairing<'s>(grammar: &'static Grammar, source: &'s str) -> Result<Tree<'s>, String> {
    let mut text = repairs::apply(source.into(), &repairs::of_silent_faults(source));
    let mut tree = grammar.parse_as(source, &text)?;
    for _ in 0..REPAIR_ROUNDS {
        let before = damage(&tree);
        for propose in [repairs::of_declarations, repairs::of_ampersands, repairs::of_names, repairs::of_escapes] {
            let patches = if tree.has_error() { propose(&text, &tree) } else { return Ok(tree) };
            if patches.is_empty() {
                continue;
            }
            let patched = repairs::apply(text.clone(), &patches);
            if let Ok(repaired) = grammar.parse_as(source, &patched)
                && damage(&repaired) < damage(&tree)
                && repairs::hid_no_operator(&repaired)
            {
                (text, tree) = (patched, repaired);
            }
        }
        if damage(&tree) == before {
            break;
        }
    }
    Ok(tree)
}

/// The bytes that lie in errors, and one more for each error.
fn damage(tree: &Tree<'_>) -> usize {
    if !tree.has_error() {
        return 0;
    }
    tree.root().subtree().filter(|node| node.fault().is_some()).map(|node| node.span().range().len() + 1).sum()
}

//! The floor of the benchmark: tree-sitter parses and walks each file named on stdin, on one thread.

use std::io;

use tree_sitter::{Language, Parser, Tree};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> io::Result<()> {
    let (mut parser, mut nodes) = (Parser::new(), 0);
    for path in io::stdin().lines() {
        let path = path?;
        let language = language(&path).ok_or_else(|| io::Error::other(format!("no grammar reads {path}")))?;
        parser.set_language(&language).map_err(io::Error::other)?;
        nodes += parser.parse(std::fs::read(&path)?, None).map_or(0, |tree| walk(&tree));
    }
    println!("{nodes} nodes");
    Ok(())
}

fn language(path: &str) -> Option<Language> {
    let language = match path.rsplit_once('.')?.1 {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "js" | "mjs" | "cjs" | "jsx" => tree_sitter_javascript::LANGUAGE,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "rb" | "rake" => tree_sitter_ruby::LANGUAGE,
        _ => return None,
    };
    Some(language.into())
}

fn walk(tree: &Tree) -> u64 {
    let (mut cursor, mut nodes) = (tree.walk(), 0);
    loop {
        nodes += 1;
        std::hint::black_box(cursor.node().kind_id());
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return nodes;
                }
            }
        }
    }
}

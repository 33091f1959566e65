//! The top-level modules of each crate in the workspace form no cycle.
//!
//! A module depends on another when it writes a path into it: in a `use`, in code or in a macro's arguments, and
//! directly or through a name that the crate's root imports. Test code may use anything.

mod graph;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::process::Command;

use self::graph::Graph;
use crate::support::{Outcome, Project};

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata = Outcome::of(&mut cargo).exits(0).json();
    let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
    let products = targets.filter(|target| matches!(target["kind"][0].as_str(), Some("lib" | "bin")));
    let roots: Vec<_> = products.map(|target| target["src_path"].as_str().unwrap()).collect();
    assert!(roots.len() > 5, "{roots:?}");
    let in_crate = |root| cycles(Path::new(root)).into_iter().map(move |cycle| format!("{root}: {cycle}\n"));
    let found: String = roots.into_iter().flat_map(in_crate).collect();
    assert!(found.is_empty(), "move what these modules share into one that uses neither:\n{found}");
}

#[test]
fn a_cycle_is_named_however_its_last_link_is_written() {
    for link in [
        "use crate::a::A;",
        "use super::{a::{self}};",
        "use crate::{Root, a as first};",
        "use crate::*;",
        "fn f() -> Vec<crate::a::A> {}",
        "fn f() { println!(\"{}\", crate::a::A); }",
        "macro_rules! m { () => { $crate::a::A } }",
        "mod inner { use super::super::a::A; }",
        "use crate::Renamed;",
        "use crate::Globbed;",
        "#[cfg(not(test))] use crate::a::A;",
    ] {
        assert_eq!(cycles_with(link), ["a -> b -> c -> a"], "{link}");
    }
}

#[test]
fn comments_strings_tests_and_a_modules_own_parts_make_no_cycle() {
    for innocent in [
        "/// See [`crate::a::A`].\nconst TEXT: &str = \"crate::a::A\";",
        "#[cfg(test)] mod tests { use crate::a::A; }",
        "#[cfg(all(test, unix))] use crate::a::A;",
        "mod a {} mod inner { use super::a; }",
        "use crate::{Root, c::a};",
        "pub(crate) fn a() {} pub(super) struct A;",
    ] {
        assert_eq!(cycles_with(innocent), [""; 0], "{innocent}");
    }
}

/// The cycles of a crate in which `a` uses `b`, `b` uses `c`, and `c` has this text.
fn cycles_with(last_module: &str) -> Vec<String> {
    let project = Project::new(&[
        ("lib.rs", "mod a; mod b; mod c; pub use a::A as Renamed; pub use self::a::inner::*; struct Root;"),
        ("a.rs", "pub mod inner; pub struct A;"),
        ("a/inner.rs", "pub struct Globbed(crate::b::B);"),
        ("b/mod.rs", "pub struct B(super::c::C);"),
        ("c.rs", last_module),
    ]);
    cycles(&project.path("lib.rs"))
}

/// The shortest cycle through each module that is on one, and not yet on one that is listed.
fn cycles(root: &Path) -> Vec<String> {
    let graph = graph::of_crate(root);
    let mut cycles: Vec<Vec<&str>> = Vec::new();
    for start in graph.keys() {
        if !cycles.iter().flatten().any(|listed| listed == start) {
            cycles.extend(shortest_cycle(&graph, start));
        }
    }
    cycles.iter().map(|cycle| cycle.join(" -> ")).collect()
}

fn shortest_cycle<'g>(graph: &'g Graph, start: &'g str) -> Option<Vec<&'g str>> {
    let (mut queue, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(path) = queue.pop_front() {
        for next in graph[*path.last()?].iter().filter(|next| seen.insert(*next)) {
            let longer = [&path[..], &[next.as_str()]].concat();
            if next == start {
                return Some(longer);
            }
            queue.push_back(longer);
        }
    }
    None
}

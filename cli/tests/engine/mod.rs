//! The engine by itself, on files and a cache that are held in memory: what it reuses, and that reuse changes nothing.
#![cfg(all(feature = "javascript", feature = "python", feature = "go", feature = "java", feature = "ruby"))]

mod edits;
mod host;
mod reuse;
mod warm;

use std::collections::BTreeMap;

use testaudit_ir::link::Frontend;

/// The text of each file, by its path.
type Texts = BTreeMap<String, String>;

const FRONTENDS: [&dyn Frontend; 5] = [
    &testaudit_javascript::JavaScript,
    &testaudit_python::Python,
    &testaudit_go::Go,
    &testaudit_java::Java,
    &testaudit_ruby::Ruby,
];

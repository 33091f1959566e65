//! Comments that act.

use std::collections::BTreeMap;

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::Tree;

use super::Lowerer;

/// How each pragma that a runner or compiler applies to a whole file begins.
const FILE_PRAGMAS: &[&str] = &["@vitest-environment", "@jest-environment", "@jsx", "@module-tag"];

/// Under a type check, this comment asserts that the next line does not compile.
const EXPECTED_ERROR: &str = "@ts-expect-error";

pub(super) fn of_file<'s>(tree: &Tree<'s>) -> Vec<Draft<'s>> {
    let mut pragmas = Vec::new();
    for &comment in tree.comments() {
        for line in tree.text(comment).lines().filter(|line| line.contains('@')) {
            let start = FILE_PRAGMAS.iter().filter_map(|pragma| line.find(pragma)).min();
            let pragma = start.map(|start| line[start..].trim_end_matches("*/").trim_end());
            pragmas.extend(pragma.map(|pragma| Draft::new(Kind::Pragma, comment).text(pragma)));
        }
    }
    pragmas
}

pub(super) fn expected_errors(tree: &Tree<'_>) -> BTreeMap<u32, Span> {
    let acts = |comment: &&Span| tree.text(**comment).trim_start_matches(['/', '*', ' ']).starts_with(EXPECTED_ERROR);
    tree.comments().iter().filter(acts).map(|&comment| (comment.start, comment)).collect()
}

impl<'s> Lowerer<'s> {
    /// Gives `draft` the expected errors within `span` that no statement inside it has taken.
    pub(super) fn add_expected_errors(&mut self, draft: &mut Draft<'s>, span: Span) {
        while let Some((&start, &comment)) = self.expected_errors.range(span.start..span.end.max(span.start)).next() {
            self.expected_errors.remove(&start);
            draft.push(Role::Extra, Draft::new(Kind::Pragma, comment).text(EXPECTED_ERROR));
        }
    }
}

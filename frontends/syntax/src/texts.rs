//! The texts by which frameworks name things: paths, commands and options.

use testaudit_analysis::evaluate::Machine;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

/// The text of an expression that is a constant string.
pub fn constant_text<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<String> {
    match expression.kind() {
        Kind::Text => Some(expression.text().to_owned()),
        Kind::Template | Kind::Name | Kind::Member | Kind::Operator => {
            Machine::new(link).evaluate(expression).string().map(str::to_owned)
        }
        _ => None,
    }
}

pub fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

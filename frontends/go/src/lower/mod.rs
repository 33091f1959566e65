//! From Go syntax to the IR.

mod aliases;
mod composites;
mod declarations;
mod expressions;

mod repair;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use testaudit_ir::{Declares, Draft, Ir, Kind, Role, Span};
use testaudit_syntax::{Grammar, Lower, Syntax};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

/// The tags of the [`Kind::Pragma`]s.
pub(crate) mod pragma {
    /// The package clause; the text is the package's name.
    pub const PACKAGE: &str = "package";
    /// A build constraint, in the syntax of `//go:build`.
    pub const BUILD: &str = "build";
    /// What an example must print.
    pub const OUTPUT: &str = "output";
}

/// The names that stand for the type constructors that are spelt with punctuation or a keyword.
pub(crate) mod constructor {
    pub const SLICE: &str = "[]";
    pub const ARRAY: &str = "[n]";
    pub const MAP: &str = "map";
}

pub(crate) fn lower(source: &str) -> Result<Ir, String> {
    let repaired = repair::parse(&GRAMMAR, source)?;
    let root = repaired.tree.root();
    let mut lowering = Lowering {
        named_types: types::declared_in(root),
        aliases: aliases::Aliases::default(),
        iota: None,
        named_results: Vec::new(),
        is_top_level: true,

        copy_budget: 16 * source.len() + 4096,
    };
    let mut module = lowering.module(root);
    for span in repaired.blanked_errors {
        let error = Draft::new(Kind::Error, span).text("syntax error");
        let function = module.children.iter_mut().find(|child| child.span.contains(span));
        match function.and_then(|function| function.child_mut(Role::Body)) {
            Some(body) => body.push(Role::Statement, error),
            None => module.push(Role::Statement, error),
        }
    }
    Ok(repaired.tree.finish(module))
}

struct Lowering<'s> {
    /// What each type that the file declares at its top level is defined as.
    named_types: FxHashMap<&'s str, Syntax<'s>>,
    aliases: aliases::Aliases<'s>,
    /// The position of the constant being declared.
    iota: Option<usize>,
    /// What a bare `return` gives in the innermost function.
    named_results: Vec<Syntax<'s>>,
    is_top_level: bool,

    /// The bytes of source that may still be lowered a second time, to spell out what Go implies.
    copy_budget: usize,
}

impl<'s> Lower<'s> for Lowering<'s> {
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        (self.expression(syntax))
            .or_else(|| self.statement(syntax))
            .or_else(|| self.written_type(syntax))
            .unwrap_or_else(|| self.keep(syntax))
    }
}

impl<'s> Lowering<'s> {
    fn module(&mut self, root: Syntax<'s>) -> Draft<'s> {
        let whole = Span { start: 0, end: root.tree().source().len() as u32 };
        let mut module = Draft::new(Kind::Module, whole).children(Role::Statement, build_constraint(root));
        for child in root.named_children() {
            if child.fault().is_none() && !is_declaration(child) {
                let stray = Draft::new(Kind::Error, child.span()).text("a statement outside any function");
                module.push(Role::Statement, stray.child(Role::Statement, self.lower(child)));
            } else {
                self.add_statement(&mut module, child);
            }
        }
        module
    }

    /// Whether `syntax` may be lowered once more. The budget keeps the IR linear in the source.
    fn may_copy(&mut self, syntax: Syntax<'s>) -> bool {
        let left = self.copy_budget.checked_sub(syntax.text().len());
        self.copy_budget = left.unwrap_or(0);
        left.is_some()
    }
}

fn is_declaration(syntax: Syntax<'_>) -> bool {
    syntax.kind().ends_with("_declaration") && syntax.kind() != "short_var_declaration"
        || matches!(syntax.kind(), "package_clause" | "empty_statement")
}

/// The `//go:build` line above the package clause, else the `// +build` lines in its syntax.
fn build_constraint(root: Syntax<'_>) -> Option<Draft<'_>> {
    let tree = root.tree();
    let header = Span { start: 0, end: root.child_of_kind("package_clause")?.span().start };
    let lines = |prefix: &'static str| {
        let comments = tree.comments_within(header).iter();
        comments.filter_map(move |&span| Some((span, tree.text(span).strip_prefix(prefix)?.trim())))
    };
    let constraint = |span| Draft::new(Kind::Pragma, span).tag(pragma::BUILD);
    if let Some((span, expression)) = lines("//go:build").next() {
        return Some(constraint(span).text(expression));
    }
    let (first, _) = lines("// +build").next()?;
    let modern = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" || ").replace(',', " && ");
    let all: Vec<_> = lines("// +build").map(|(_, line)| format!("({})", modern(line))).collect();
    Some(constraint(first).text(all.join(" && ")))
}

fn name(syntax: Syntax<'_>, declares: Declares) -> Draft<'_> {
    Draft::new(Kind::Name, syntax.span()).text(syntax.text()).declaring(declares)
}

/// Several values as a tuple, and one as itself.
fn tuple(mut values: Vec<Draft<'_>>, span: Span) -> Draft<'_> {
    match values.pop() {
        Some(only) if values.is_empty() => only,
        last => Draft::new(Kind::Collection, span).tag("tuple").children(Role::Element, values.into_iter().chain(last)),
    }
}

fn operator(text: &str, span: Span) -> Draft<'_> {
    Draft::new(Kind::Operator, span).text(text)
}

pub(crate) fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

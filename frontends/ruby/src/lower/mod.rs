//! From Ruby source to the IR.

mod calls;
mod classes;
mod control;
mod endless;
mod functions;
mod heredocs;
mod literals;
mod minitest;
mod nested_heredocs;
mod patch;
mod rswag;
mod shorthands;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::LazyLock;

use testaudit_ir::{Declares, Draft, Flags, Ir, Kind, Role, Span};
use testaudit_syntax::{Grammar, Lower, Syntax, Tree};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_ruby::LANGUAGE));

pub(crate) fn lower(source: &str) -> Result<Ir, String> {
    let nested = nested_heredocs::find(source);
    let tree = parse(source, &nested_heredocs::hidden(source, &nested))?;
    let root = tree.root();
    let mut lowerer = Lowerer { heredocs: heredocs::Heredocs::pair(root, nested), ..Lowerer::default() };
    let mut module = Draft::new(Kind::Module, Span { start: 0, end: source.len() as u32 });
    module = module.children(Role::Extra, magic_comments(&tree));
    if root.fault().is_some() {
        module.push(Role::Statement, lowerer.lower(root));
    } else {
        lowerer.add_statements(&mut module, parts(root));
    }
    Ok(tree.finish(module))
}

/// The repairs that cost another parse, or that may do harm, are tried only on a file with an error.
fn parse<'s>(source: &'s str, text: &str) -> Result<Tree<'s>, String> {
    let patched = patch::readable(text);
    let plain = GRAMMAR.parse_as(source, &patched)?;
    if !plain.has_error() {
        return Ok(plain);
    }
    let repaired = |text: &str| GRAMMAR.parse_with_insertions(source, text, &endless::brackets(text));
    let tree = repaired(&patched).unwrap_or(plain);
    let bolder = tree.has_error().then(|| patch::without_quote_symbols(&patched)).flatten();
    Ok(bolder.and_then(|bolder| repaired(&bolder).ok()).filter(|second| !second.has_error()).unwrap_or(tree))
}

#[derive(Default)]
struct Lowerer<'s> {
    heredocs: heredocs::Heredocs<'s>,
    method: Option<functions::Method<'s>>,
    /// The parameters, such as `_1`, that the innermost block uses without declaring them.
    implicit_parameters: Vec<&'s str>,
    /// The argument of the `its` whose block is being lowered.
    attribute: Option<Syntax<'s>>,
    /// Whether only the class being lowered can name its instance variables.
    hides_variables: bool,
    reflects_on_variables: Option<bool>,
}

impl<'s> Lower<'s> for Lowerer<'s> {
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        match syntax.kind() {
            "call" => self.call(syntax),
            "identifier" if syntax.text().starts_with("<<") => self.heredoc(syntax),
            "identifier" => self.identifier(syntax),
            "constant" | "global_variable" | "class_variable" => unscoped(syntax.text(), span),
            "scope_resolution" => self.constant_path(syntax),
            "instance_variable" => self.instance_variable(syntax.text(), span),
            "self" => Draft::new(Kind::This, span),
            "super" => self.forwarding_super(span),
            "yield" => self.yield_to_block(syntax),
            "element_reference" => self.index(syntax),
            "binary" => self.binary(syntax),
            "unary" => self.unary(syntax),
            "range" => self.range(syntax),
            "assignment" | "operator_assignment" => self.assignment(syntax),
            "block" | "do_block" => self.block(syntax, syntax.field("parameters")),
            "lambda" => self.lambda(syntax),
            "method" | "singleton_method" => self.method(syntax),
            "class" | "module" | "singleton_class" => self.class(syntax),
            "if" | "elsif" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => self.branch(syntax),
            "case" | "case_match" => self.switch(syntax),
            "while" | "until" | "while_modifier" | "until_modifier" => self.conditional_loop(syntax),
            "for" => self.for_loop(syntax),
            "begin" | "body_statement" | "block_body" | "then" | "else" | "do" | "ensure" => self.body(syntax),
            "parenthesized_statements" | "interpolation" => self.grouped(syntax),
            "rescue_modifier" => self.rescue_modifier(syntax),
            "return" | "break" | "next" => self.jump(syntax),
            "match_pattern" | "test_pattern" => self.pattern_test(syntax),
            "alias" | "undef" => self.method_names(syntax),
            // Its text is lowered at its opener.
            "heredoc_body" => Draft::new(Kind::Token, span),
            _ => self.literal(syntax).unwrap_or_else(|| self.keep(syntax)),
        }
    }

    fn keep(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.is_leaf() {
            return self.leaf(syntax, Kind::Token);
        }
        let kept = syntax.children().filter(|child| !matches!(child.kind(), "," | ";" | "\n" | "heredoc_body"));
        let children = kept.map(|child| self.lower_any(child));
        Draft::new(Kind::Other, syntax.span()).tag(syntax.kind()).children(Role::Extra, children)
    }
}

impl<'s> Lowerer<'s> {
    fn add_statements(&mut self, parent: &mut Draft<'s>, statements: impl Iterator<Item = Syntax<'s>>) {
        for statement in statements {
            parent.push(Role::Statement, self.statement(statement));
        }
    }

    /// A statement's span takes in its heredocs, which may lie after its last token.
    fn statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let before = self.heredocs.read_up_to;
        let mut statement = self.lower(syntax);
        if self.heredocs.read_up_to != before {
            statement.span.end = statement.span.end.max(self.heredocs.read_up_to);
        }
        statement
    }
}

/// The named children that mean something where they stand.
fn parts<'s>(syntax: Syntax<'s>) -> impl Iterator<Item = Syntax<'s>> + Clone {
    syntax
        .named_children()
        .filter(|child| !matches!(child.kind(), "heredoc_body" | "empty_statement" | "uninterpreted"))
}

fn name(text: &str, span: Span) -> Draft<'_> {
    Draft::new(Kind::Name, span).text(text)
}

/// A name that no local variable can hide.
fn unscoped(text: &str, span: Span) -> Draft<'_> {
    name(text, span).declaring(Declares::Unscoped)
}

fn member<'s>(object: Draft<'s>, text: &'s str, span: Span) -> Draft<'s> {
    Draft::new(Kind::Member, span).text(text).child(Role::Object, object)
}

fn call_of(callee: Draft<'_>, span: Span) -> Draft<'_> {
    Draft::new(Kind::Call, span).child(Role::Callee, callee)
}

/// A block of these statements, which stands nowhere in the source.
fn block_of<'s>(statements: impl IntoIterator<Item = Draft<'s>>, span: Span) -> Draft<'s> {
    let body = Draft::new(Kind::Block, span).children(Role::Statement, statements);
    Draft::new(Kind::Function, span).tag("block").flag(Flags::RETURNS_LAST).child(Role::Body, body)
}

/// The call, if `syntax` is a statement of its block.
fn call_around(syntax: Syntax<'_>) -> Option<Syntax<'_>> {
    syntax.parent()?.parent().filter(|block| matches!(block.kind(), "block" | "do_block"))?.parent()
}

fn operator<'s>(text: &'s str, operands: impl IntoIterator<Item = Draft<'s>>, span: Span) -> Draft<'s> {
    Draft::new(Kind::Operator, span).text(text).children(Role::Operand, operands)
}

/// The comments before the first statement that change what string literals are.
fn magic_comments<'s>(tree: &'s Tree<'s>) -> impl Iterator<Item = Draft<'s>> {
    const KEYS: &[&str] = &["frozen_string_literal", "shareable_constant_value", "coding"];
    const DEFAULTS: &[&str] = &["false", "none", "utf_8"];
    let first_statement = parts(tree.root()).next().map_or(u32::MAX, |statement| statement.span().start);
    let leading = tree.comments().iter().take_while(move |comment| comment.start < first_statement);
    leading.flat_map(|&span| {
        let comment = tree.text(span).to_ascii_lowercase().replace('-', "_");
        KEYS.iter().filter_map(move |key| {
            let rest = comment.split_once(key)?.1.trim_start().strip_prefix([':', '='])?;
            let value = rest.trim_start().split([' ', ';']).next().filter(|value| !DEFAULTS.contains(value))?;
            Some(Draft::new(Kind::Pragma, span).text(format!("{key}: {value}")))
        })
    })
}

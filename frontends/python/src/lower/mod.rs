//! From Python source to the IR.

mod definitions;
mod expressions;
mod matching;
mod prepare;
mod quoted;
mod statements;
mod strings;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use prepare::{Effort, Prepared, prepare};
use testaudit_ir::{Declares, Draft, Flags, Ir, Kind, Role};
use testaudit_syntax::numbers::{self, LeadingZero};
use testaudit_syntax::{Grammar, Lower, Syntax, Tree};

/// The tag of `import a.b`, which loads `a.b` but binds `a`.
pub(crate) const BINDS_PACKAGE: &str = "package";

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE));

pub(crate) fn lower(source: &str) -> Result<Ir, String> {
    let (mut tree, mut unclosed) = parse(source, Effort::Usual)?;
    if tree.has_error() {
        (tree, unclosed) = parse(source, Effort::Repair)?;
    }
    let mut lowerer = Lowerer { unclosed, scope: Scope::Module, class_name: None, in_function: false };
    let root = tree.root();
    let mut module = Draft::new(Kind::Module, root.span());
    lowerer.add_body(&mut module, root, Role::Statement);
    Ok(tree.finish(module))
}

fn parse(source: &str, effort: Effort) -> Result<(Tree<'_>, Vec<u32>), String> {
    let Prepared { text, unclosed } = prepare(source, effort)?;
    Ok((GRAMMAR.parse_as(source, &text)?, unclosed))
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Module,
    Class,
    Function,
}

struct Lowerer<'s> {
    unclosed: Vec<u32>,
    /// The kind of scope in which a name would now be bound.
    scope: Scope,
    class_name: Option<&'s str>,
    in_function: bool,
}

impl<'s> Lower<'s> for Lowerer<'s> {
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        match syntax.kind() {
            "identifier" => self.name(syntax),
            "attribute" | "member_type" => self.member(syntax),
            "call" => self.call(syntax),
            "string" | "concatenated_string" => self.string(syntax),
            "integer" => numbers::integer(syntax.text(), span, LeadingZero::Decimal),
            "float" => numbers::float(syntax.text(), span),
            "true" | "false" => Draft::new(Kind::Boolean, span).text(syntax.kind()),
            "none" => Draft::new(Kind::Null, span),
            "keyword_argument" => self.keyword_argument(syntax),
            "pair" => self.ordered(syntax, Kind::Entry, &[Role::Key, Role::Value]),
            "list" | "list_pattern" => self.listing(syntax, Kind::Collection),
            "set" => self.listing(syntax, Kind::Collection).tag("set"),
            "dictionary" => self.listing(syntax, Kind::Record),
            "tuple" | "expression_list" | "pattern_list" => self.listing(syntax, Kind::Collection).tag("tuple"),
            "expression_statement" | "tuple_pattern" | "parenthesized_expression" | "type" => self.group(syntax),
            "list_splat" | "list_splat_pattern" => self.ordered(syntax, Kind::Spread, &[Role::Value]),
            "dictionary_splat" => self.ordered(syntax, Kind::Spread, &[Role::Value]).tag("keywords"),
            "list_comprehension" => self.comprehension(syntax),
            "set_comprehension" => self.comprehension(syntax).text("set"),
            "generator_expression" => self.comprehension(syntax).text("generator"),
            "dictionary_comprehension" => self.dictionary_comprehension(syntax),
            "subscript" | "generic_type" => self.subscript(syntax),
            "comparison_operator" => self.comparison(syntax),
            "binary_operator" | "boolean_operator" | "union_type" | "unary_operator" | "not_operator" | "await" => {
                self.operator(syntax)
            }
            "conditional_expression" => self.conditional(syntax),
            "assignment" | "augmented_assignment" | "named_expression" => self.assignment(syntax),
            "type_alias_statement" => self.type_alias(syntax),
            "function_definition" | "class_definition" | "decorated_definition" => self.definition(syntax),
            "lambda" => self.lambda(syntax),
            "block" => self.block(syntax),
            "else_clause" | "finally_clause" | "if_clause" => self.group(syntax),
            "if_statement" => self.branch(syntax),
            "for_statement" => self.for_loop(syntax),
            "while_statement" => self.ordered(syntax, Kind::Loop, &[Role::Condition, Role::Body, Role::Else]),
            "try_statement" => self.try_statement(syntax),
            "except_clause" => self.catch(syntax),
            "with_statement" => self.with_statement(syntax),
            "match_statement" => self.match_statement(syntax),
            "assert_statement" => self.ordered(syntax, Kind::Assert, &[Role::Condition, Role::Message]),
            "return_statement" => self.ordered(syntax, Kind::Return, &[Role::Value]),
            "raise_statement" => self.ordered(syntax, Kind::Throw, &[Role::Value]),
            "yield" => self.ordered(syntax, Kind::Yield, &[Role::Value]).tag(keyword(syntax, "from")),
            "break_statement" | "continue_statement" => self.leaf(syntax, Kind::Jump),
            "global_statement" | "nonlocal_statement" => self.outer_names(syntax),
            "import_from_statement" | "future_import_statement" => self.import_from(syntax),
            _ => self.keep(syntax),
        }
    }
}

impl<'s> Lowerer<'s> {
    /// A node whose named children take `roles` in turn; any further one is kept.
    fn ordered(&mut self, syntax: Syntax<'s>, kind: Kind, roles: &[Role]) -> Draft<'s> {
        let mut draft = Draft::new(kind, syntax.span());
        for (position, part) in parts(syntax).enumerate() {
            draft.push(roles.get(position).copied().unwrap_or_default(), self.lower(part));
        }
        draft
    }

    fn listing(&mut self, syntax: Syntax<'s>, kind: Kind) -> Draft<'s> {
        Draft::new(kind, syntax.span()).children(Role::Element, parts(syntax).map(|part| self.lower(part)))
    }

    /// The one thing inside a wrapper. It is the comma that makes a tuple.
    fn group(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match only(parts(syntax)).filter(|_| syntax.child_of_kind(",").is_none()) {
            Some(inside) => self.lower(inside),
            None => self.listing(syntax, Kind::Collection).tag("tuple"),
        }
    }

    fn name(&self, syntax: Syntax<'s>) -> Draft<'s> {
        if self.unclosed.binary_search(&syntax.span().start).is_ok() {
            return Draft::new(Kind::Error, syntax.span()).text("syntax error: a bracket is never closed");
        }
        Draft::new(Kind::Name, syntax.span())
            .text(syntax.text())
            .flag_if(self.is_mangled(syntax.text()), Flags::PRIVATE)
    }

    /// Within a function a quoted type stays text, because its names could be locals, which may be renamed.
    fn annotation(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut annotation = self.lower(syntax);
        if !self.in_function {
            quoted::unquote(&mut annotation);
        }
        annotation
    }

    /// A name or pattern that is being bound.
    fn target(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        // A class body reads the outer variable until it has bound its own.
        let declares = if self.scope == Scope::Class { Declares::FromHere } else { Declares::InFunction };
        self.lower(syntax).declaring(declares)
    }

    fn is_mangled(&self, name: &str) -> bool {
        self.class_name.is_some() && name.starts_with("__") && !name.ends_with("__")
    }
}

/// The named children, without the backslashes that join lines.
fn parts(syntax: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> + Clone {
    syntax.named_children().filter(|child| child.kind() != "line_continuation")
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// `word` if the node has this keyword, as a tag.
fn keyword(syntax: Syntax<'_>, word: &'static str) -> &'static str {
    if syntax.child_of_kind(word).is_some() { word } else { "" }
}

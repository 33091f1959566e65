//! Lowers JavaScript and TypeScript syntax to the IR. The three grammars share most node kinds.

mod classes;
mod expressions;
mod functions;
mod jsx;
mod literals;
mod modules;
mod pragmas;
mod prototypes;
mod statements;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::{Declares, Draft, Flags, Ir, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

pub(crate) use modules::{DYNAMIC, EXPORT, MOCKED, REQUIRE, TYPE_ONLY};
pub(crate) use types::TYPE_PREFIX;

pub(crate) fn lower(path: &str, source: &str) -> Result<Ir, String> {
    let tree = crate::parse::parse(path, source)?;
    let mut lowerer = Lowerer { expected_errors: pragmas::expected_errors(&tree), ..Lowerer::default() };
    let mut module = Draft::new(Kind::Module, Span { start: 0, end: source.len() as u32 });
    module = module.children(Role::Statement, pragmas::of_file(&tree));
    match tree.root().fault() {
        Some(_) => module.push(Role::Statement, lowerer.lower(tree.root())),
        None => lowerer.add_statements(&mut module, tree.root()),
    }
    if !tree.has_error() {
        prototypes::gather(&mut module);
    }
    Ok(tree.finish(module))
}

#[derive(Default)]
struct Lowerer<'s> {
    /// The `@ts-expect-error` comments that no statement holds yet, by offset.
    expected_errors: std::collections::BTreeMap<u32, Span>,
    /// The names that stand for both a type and a value in the blocks that are open.
    merged_names: FxHashMap<&'s str, types::Merge>,
    /// The names that the file assigns to; gathered when first needed.
    reassigned: Option<FxHashSet<&'s str>>,
    function_depth: usize,
}

impl<'s> Lower<'s> for Lowerer<'s> {
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match syntax.kind() {
            "identifier" => self.identifier(syntax),
            "member_expression" | "nested_identifier" => self.member(syntax),
            "call_expression" => self.call(syntax),
            "string" => literals::string(syntax),
            "number" => literals::number(syntax),
            "arrow_function" | "function_expression" | "generator_function" => self.function_expression(syntax),
            "statement_block" => self.block(syntax),
            "object" | "object_pattern" => self.shaped(syntax, Kind::Record, &[("*", Role::Element)]),
            "pair" | "pair_pattern" => self.pair(syntax),
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                entry(self.leaf(syntax, Kind::Text), self.identifier(syntax))
            }
            "object_assignment_pattern" => self.shorthand_with_default(syntax),
            "array" | "array_pattern" => self.array(syntax),
            "true" | "false" => self.leaf(syntax, Kind::Boolean),
            "null" => Draft::new(Kind::Null, syntax.span()),
            "undefined" => Draft::new(Kind::Null, syntax.span()).tag("undefined"),
            "this" => Draft::new(Kind::This, syntax.span()),
            "super" => Draft::new(Kind::Super, syntax.span()),
            "template_string" => self.template(syntax),
            "regex" => literals::pattern(syntax),
            "import" | "meta_property" => unscoped(syntax.text(), syntax.span()),
            "new_expression" => self.construct(syntax),
            "subscript_expression" => self.subscript(syntax),
            "parenthesized_expression" => self.parenthesized(syntax),
            "binary_expression" | "unary_expression" | "update_expression" => self.operator(syntax),
            "await_expression" => self.prefixed(syntax, "await"),
            "non_null_expression" => self.non_null(syntax),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.cast(syntax),
            "assignment_expression" | "augmented_assignment_expression" | "assignment_pattern" => self.assign(syntax),
            "spread_element" | "rest_pattern" => self.valued(syntax, Kind::Spread, "..."),
            "yield_expression" => self.valued(syntax, Kind::Yield, "yield"),
            "return_statement" => self.valued(syntax, Kind::Return, "return"),
            "throw_statement" => self.valued(syntax, Kind::Throw, "throw"),
            "decorator" => self.valued(syntax, Kind::Annotation, "@"),
            "ternary_expression" | "if_statement" => self.branch(syntax),
            "expression_statement" | "computed_property_name" | "template_substitution" => self.only_child(syntax),
            "else_clause" | "finally_clause" => self.only_child(syntax),
            "lexical_declaration" | "variable_declaration" | "using_declaration" => self.as_one_statement(syntax),
            "import_statement" => self.import(syntax),
            "for_in_statement" => self.loop_over(syntax),
            "for_statement" | "while_statement" | "do_statement" => self.conditional_loop(syntax),
            "switch_statement" => self.switch(syntax),
            "with_statement" => self.shaped(syntax, Kind::With, &[("object", Role::Initial), ("body", Role::Body)]),
            "try_statement" => self.attempt(syntax),
            "catch_clause" => self.catch(syntax),
            "break_statement" | "continue_statement" => self.jump(syntax),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(syntax)
            }
            "method_definition" | "method_signature" | "abstract_method_signature" => self.method(syntax),
            "required_parameter" | "optional_parameter" => self.parameter(syntax),
            "class" | "class_declaration" | "abstract_class_declaration" => self.class(syntax),
            "field_definition" | "public_field_definition" => self.field(syntax),
            "class_static_block" => self.only_child(syntax).tag("static").flag(Flags::STATIC),
            "enum_declaration" => self.enumeration(syntax),
            "jsx_element" | "jsx_self_closing_element" => self.element(syntax),
            _ => self.type_syntax(syntax),
        }
    }
}

impl<'s> Lowerer<'s> {
    /// A node whose one named child is its value.
    fn valued(&mut self, syntax: Syntax<'s>, kind: Kind, keyword: &str) -> Draft<'s> {
        self.shaped_without(syntax, kind, &[("*", Role::Value)], &[keyword])
    }

    /// The only named child of a wrapper whose tokens add nothing.
    fn only_child(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut inside = syntax.named_children();
        match (inside.next(), inside.next()) {
            (Some(only), None) => self.lower(only),
            _ => self.keep(syntax),
        }
    }
}

/// A name that no variable can hide.
fn unscoped(text: &str, span: Span) -> Draft<'_> {
    Draft::new(Kind::Name, span).text(text).declaring(Declares::Unscoped)
}

fn entry<'s>(key: Draft<'s>, value: Draft<'s>) -> Draft<'s> {
    Draft::new(Kind::Entry, key.span.to(value.span)).child(Role::Key, key).child(Role::Value, value)
}

fn has_token(syntax: Syntax<'_>, token: &str) -> bool {
    syntax.children().any(|child| !child.is_named() && child.kind() == token)
}

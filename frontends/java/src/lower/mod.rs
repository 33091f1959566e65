//! From Java's syntax to the IR.
//!
//! Java keeps methods apart from variables, so a method's name is `Unscoped` and is resolved by
//! [`crate::names`]. So are the names that static imports bring in, which may be either.

mod declarations;
mod expressions;
mod literals;
mod lombok;
mod private_names;
mod repair;
mod statements;
mod types;

use std::sync::LazyLock;

use testaudit_ir::{Declares, Draft, Ir, Kind, Role};
use testaudit_syntax::{Grammar, Lower, Syntax};

pub(crate) use types::ARRAY;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE));

pub(crate) fn lower(source: &str) -> Result<Ir, String> {
    let mut tree = GRAMMAR.parse(source)?;
    if tree.has_error()
        && let Some(patched) = repair::patched(source)
    {
        tree = GRAMMAR.parse_as(source, &patched)?;
    }
    let mut module = Draft::new(Kind::Module, tree.root().span());
    let mut lowering = Lowering { mentions_lombok: source.contains("lombok."), ..Lowering::default() };
    lowering.add_statements(&mut module, tree.root());
    Ok(tree.finish(module))
}

#[derive(Default)]
struct Lowering {
    /// The methods around the syntax being lowered.
    open_methods: usize,
    /// The local and anonymous classes met so far.
    local_classes: usize,
    /// The pattern variables met so far.
    pattern_variables: usize,
    mentions_lombok: bool,
    lombok: lombok::Imports,
}

impl<'s> Lower<'s> for Lowering {
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match syntax.kind() {
            "identifier" => self.leaf(syntax, Kind::Name),
            "method_invocation" => self.call(syntax),
            "expression_statement" | "parenthesized_expression" => self.unwrap(syntax),
            "field_access" => self.field_access(syntax),
            "string_literal" | "character_literal" => literals::text(syntax).unwrap_or_else(|| self.keep(syntax)),
            "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal" | "binary_integer_literal" => {
                literals::integer(syntax)
            }
            "decimal_floating_point_literal" => literals::float(syntax),
            "true" | "false" => self.leaf(syntax, Kind::Boolean),
            "null_literal" => Draft::new(Kind::Null, syntax.span()),
            "this" => Draft::new(Kind::This, syntax.span()),
            "super" => Draft::new(Kind::Super, syntax.span()),

            "type_identifier" => types::type_name(syntax),
            "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => unscoped(syntax),
            "scoped_type_identifier" | "scoped_identifier" => self.qualified_name(syntax),
            "generic_type" => self.generic_type(syntax),
            "array_type" => self.array_type(syntax),
            "annotated_type" => self.annotated_type(syntax),
            "type_parameter" => self.type_parameter(syntax),
            "annotation" | "marker_annotation" => self.annotation(syntax),

            "object_creation_expression" => self.construct(syntax),
            "explicit_constructor_invocation" => self.constructor_call(syntax),
            "array_creation_expression" => self.array_creation(syntax),
            "array_initializer" | "element_value_array_initializer" => {
                self.shaped(syntax, Kind::Collection, &[("*", Role::Element)])
            }
            "array_access" => self.shaped(syntax, Kind::Index, &[("array", Role::Object), ("index", Role::Argument)]),
            "assignment_expression" => self.assignment(syntax),
            "binary_expression" | "unary_expression" => self.operator(syntax),
            "update_expression" => self.update(syntax),
            "cast_expression" => {
                self.shaped(syntax, Kind::Operator, &[("type", Role::Type), ("value", Role::Operand)]).text("as")
            }
            "instanceof_expression" => self.instance_test(syntax),
            "type_pattern" | "record_pattern_component" | "record_pattern" => self.pattern(syntax),
            "class_literal" => self.class_literal(syntax),
            "method_reference" => self.method_reference(syntax),
            "lambda_expression" => self.lambda(syntax),

            "block" | "constructor_body" => self.block(syntax),
            "if_statement" | "ternary_expression" => self.branch(syntax),
            "switch_expression" => self.switch(syntax),
            "for_statement" => self.counting_loop(syntax),
            "enhanced_for_statement" => self.collection_loop(syntax),
            "while_statement" | "do_statement" => self.conditional_loop(syntax),
            "try_statement" | "try_with_resources_statement" => self.try_statement(syntax),
            "synchronized_statement" => self.synchronized(syntax),
            "return_statement" => self.shaped_without(syntax, Kind::Return, &[("*", Role::Value)], &["return"]),
            "throw_statement" => self.shaped_without(syntax, Kind::Throw, &[("*", Role::Value)], &["throw"]),
            "yield_statement" => self.switch_result(syntax),
            "break_statement" | "continue_statement" => statements::jump(syntax),
            "labeled_statement" => self.labelled(syntax),
            "assert_statement" => self.assert_statement(syntax),

            "package_declaration" => declarations::package(syntax),
            "import_declaration" => {
                let import = declarations::import(syntax);
                self.lombok.add(&import);
                import
            }
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(syntax),
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => self.method(syntax),
            _ => self.keep(syntax),
        }
    }
}

fn name(syntax: Syntax<'_>, declares: Declares) -> Draft<'_> {
    Draft::new(Kind::Name, syntax.span()).text(syntax.text()).declaring(declares)
}

fn unscoped(syntax: Syntax<'_>) -> Draft<'_> {
    name(syntax, Declares::Unscoped)
}

fn token(syntax: Syntax<'_>) -> Draft<'_> {
    Draft::new(Kind::Token, syntax.span()).text(syntax.text())
}

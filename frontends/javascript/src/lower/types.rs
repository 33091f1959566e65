//! TypeScript's types, as expressions.

use rustc_hash::FxHashSet;
use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, has_token, modules, unscoped};

/// Starts the name of a type that shares its spelling with a value, to keep the two bindings apart.
pub(crate) const TYPE_PREFIX: &str = "type ";

/// The kind of value that a type or namespace shares its name with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merge {
    /// In a type, the name means the type.
    Variable,
    /// In a type, the name still means the class.
    Class,
}

/// What the names of a block hid, to be restored when it ends.
type Hidden<'s> = Vec<(&'s str, Option<Merge>)>;

impl<'s> Lowerer<'s> {
    pub(super) fn type_syntax(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match syntax.kind() {
            "type_identifier" => self.type_name(syntax),
            "predefined_type" => unscoped(syntax.text(), syntax.span()),
            "type_annotation" | "literal_type" | "parenthesized_type" => self.only_child(syntax),
            "generic_type" => self.generic_type(syntax),
            "nested_type_identifier" => {
                let name = syntax.field("name").map_or("", Syntax::text);
                self.shaped_without(syntax, Kind::Member, &[("module", Role::Object)], &["name"]).text(name)
            }
            "array_type" => {
                let array =
                    Draft::new(Kind::Index, syntax.span()).child(Role::Object, unscoped("Array", syntax.span()));
                array.child(Role::Argument, self.only_child(syntax))
            }
            "lookup_type" => {
                let mut lookup = self.shaped(syntax, Kind::Index, &[("*", Role::Argument)]).tag("lookup");
                lookup.children.iter_mut().take(1).for_each(|object| object.role = Role::Object);
                lookup
            }
            "union_type" => self.combined_type(syntax, "|"),
            "intersection_type" => self.combined_type(syntax, "&"),
            "type_query" => self.prefixed(syntax, "typeof"),
            "index_type_query" => self.prefixed(syntax, "keyof"),
            "readonly_type" => self.prefixed(syntax, "readonly"),
            "tuple_type" => {
                self.shaped(syntax, Kind::Collection, &[("*", Role::Element)]).tag("tuple").flag(Flags::SCOPE)
            }
            "object_type" => self.shaped(syntax, Kind::Record, &[("*", Role::Element)]),
            "property_signature" => self.property_signature(syntax),
            "interface_declaration" | "type_alias_declaration" | "internal_module" => self.type_declaration(syntax),
            "type_parameter" | "mapped_type_clause" | "infer_type" => {
                let mut declaration = self.keep(syntax);
                if let Some(name) = declaration.children.iter_mut().find(|child| child.kind == Kind::Name) {
                    name.declare(Declares::InBlock);
                }
                declaration
            }
            "function_type"
            | "constructor_type"
            | "call_signature"
            | "construct_signature"
            | "conditional_type"
            | "index_signature"
            | "ambient_declaration" => self.keep(syntax).flag(Flags::SCOPE),
            // The grammar has no nodes for all the text of such a type.
            "template_literal_type" => self.keep(syntax).text(syntax.text()),
            _ => self.keep(syntax),
        }
    }

    fn type_name(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.text().ends_with(')') {
            return modules::repaired_import_type(syntax);
        }
        let name = self.leaf(syntax, Kind::Name).tag("type");
        if self.merged_names.get(syntax.text()) == Some(&Merge::Variable) { prefixed(name) } else { name }
    }

    fn generic_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut generic = self.shaped_without(syntax, Kind::Index, &[("name", Role::Object)], &["type_arguments"]);
        if let Some(arguments) = syntax.field("type_arguments") {
            self.add_children(&mut generic, arguments, &[("*", Role::Argument)], &["<", ">"]);
        }
        generic
    }

    /// One operator for all the parts of a union or intersection.
    fn combined_type(&mut self, syntax: Syntax<'s>, operator: &'static str) -> Draft<'s> {
        let mut parts = Vec::new();
        for part in syntax.named_children() {
            match self.lower(part) {
                nested if parts.is_empty() && part.kind() == syntax.kind() => parts = nested.children,
                lowered => parts.push(lowered.role(Role::Operand)),
            }
        }
        Draft { children: parts, ..Draft::new(Kind::Operator, syntax.span()).text(operator) }
    }

    fn property_signature(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.parent().is_some_and(|parent| parent.kind() == "interface_body") {
            return self.field(syntax);
        }
        let mut entry = self.shaped_without(syntax, Kind::Entry, &[("type", Role::Value)], &["name", "?"]);
        if let Some(name) = syntax.field("name") {
            entry.children.insert(0, self.key(name).role(Role::Key));
        }
        entry.tag(if has_token(syntax, "?") { "optional" } else { "" })
    }

    fn type_declaration(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut class = Draft::new(Kind::Class, syntax.span());
        for child in syntax.named_children() {
            match (child.field_name(), child.kind()) {
                ("name", _) => {
                    let name = self.leaf(child, Kind::Name).declaring(Declares::InBlock);
                    let is_merged = self.merged_names.contains_key(child.text());
                    class.push(Role::Name, if is_merged { prefixed(name) } else { name });
                }
                ("value", _) => class.push(Role::Type, self.lower(child)),
                (_, "extends_type_clause") => self.add_children(&mut class, child, &[("*", Role::Base)], &["extends"]),
                (_, "interface_body") => self.add_children(&mut class, child, &[("*", Role::Member)], &[]),
                (_, "statement_block") => {
                    let members = self.block(child).children.into_iter().map(|member| member.flag(Flags::STATIC));
                    class = class.children(Role::Member, members);
                }
                _ => class.push(Role::Extra, self.lower(child)),
            }
        }
        class.tag(match syntax.kind() {
            "interface_declaration" => "interface",
            "type_alias_declaration" => "alias",
            _ => "module",
        })
    }

    /// Notes the names that a block declares as a type and that may also mean a value.
    pub(super) fn enter_merged_names(&mut self, block: Syntax<'s>) -> Hidden<'s> {
        let declarations = block.named_children().map(|statement| match statement.kind() {
            "export_statement" => statement.field("declaration").unwrap_or(statement),
            "expression_statement" => statement.children().next().unwrap_or(statement),
            _ => statement,
        });
        let is_type = |declaration: &Syntax<'s>| {
            matches!(declaration.kind(), "interface_declaration" | "type_alias_declaration" | "internal_module")
        };
        let name = |declaration: Syntax<'s>| declaration.field("name").map(Syntax::text);
        let types: FxHashSet<&str> = declarations.clone().filter(is_type).filter_map(name).collect();
        let mut hidden = Vec::new();
        // A type in an inner block leaves a value of the same name around it visible.
        let is_local = |declaration: &Syntax<'s>| {
            is_type(declaration) && declaration.kind() != "internal_module" && is_inner_block(block)
        };
        let local_types = declarations.clone().filter(is_local).filter_map(name);
        hidden.extend(local_types.map(|name| (name, self.merged_names.insert(name, Merge::Variable))));
        for declaration in declarations.take_while(|_| !types.is_empty()) {
            let (merge, declarators) = match declaration.kind() {
                "class_declaration" | "abstract_class_declaration" | "enum_declaration" => (Merge::Class, None),
                "function_declaration" => (Merge::Variable, None),
                "lexical_declaration" | "variable_declaration" => (Merge::Variable, Some(declaration.named_children())),
                _ => continue,
            };
            let names = declarators.into_iter().flatten().chain([declaration]).filter_map(name);
            hidden.extend(
                names.filter(|name| types.contains(name)).map(|name| (name, self.merged_names.insert(name, merge))),
            );
        }
        hidden
    }

    pub(super) fn leave_merged_names(&mut self, hidden: Hidden<'s>) {
        for (name, outer) in hidden.into_iter().rev() {
            match outer {
                Some(merge) => self.merged_names.insert(name, merge),
                None => self.merged_names.remove(name),
            };
        }
    }
}

fn is_inner_block(block: Syntax<'_>) -> bool {
    block.parent().is_some_and(|parent| !matches!(parent.kind(), "module" | "internal_module" | "ambient_declaration"))
}

fn prefixed(name: Draft<'_>) -> Draft<'_> {
    let text = format!("{TYPE_PREFIX}{}", name.text);
    name.text(text)
}

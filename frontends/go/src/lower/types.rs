//! Types, as expressions and as classes.

use rustc_hash::FxHashMap;
use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::declarations::names_of;
use super::{Lowering, constructor, is_exported, name, operator};

impl<'s> Lowering<'s> {
    pub(super) fn written_type(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let span = syntax.span();
        Some(match syntax.kind() {
            "parenthesized_type" => self.unwrap(syntax),
            "pointer_type" => operator("*", span).child(Role::Operand, self.lower(syntax.named_children().next()?)),
            "qualified_type" => Draft::new(Kind::Member, span)
                .text(syntax.field("name")?.text())
                .child(Role::Object, self.lower_field(syntax, "package")?),
            "generic_type" => {
                let generic = self.lower_field(syntax, "type")?;
                self.instantiated(generic, syntax.field("type_arguments")?)
            }
            "type_instantiation_expression" => {
                self.shaped(syntax, Kind::Index, &[("type", Role::Object), ("*", Role::Argument)])
            }
            "slice_type" | "array_type" | "implicit_length_array_type" | "map_type" => self.container(syntax),
            "struct_type" => self.struct_type(syntax),
            "interface_type" if syntax.named_children().next().is_none() => built_in("any", span),
            "interface_type" => self.interface_type(syntax),
            "function_type" => self.function(syntax).tag("type"),
            "type_elem" | "type_constraint" if syntax.named_children().count() == 1 => self.unwrap(syntax),
            "type_elem" | "type_constraint" => {
                self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["|"]).text("|")
            }
            _ => return None,
        })
    }

    pub(super) fn instantiated(&mut self, generic: Draft<'s>, arguments: Syntax<'s>) -> Draft<'s> {
        let mut index = Draft::new(Kind::Index, generic.span.to(arguments.span())).child(Role::Object, generic);
        self.add_children(&mut index, arguments, &[("*", Role::Argument)], &[]);
        index
    }

    /// `[]T`, `[n]T` and `map[K]V` are generic types, whose last argument is the element's type.
    fn container(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let generic = match syntax.kind() {
            "slice_type" => constructor::SLICE,
            "map_type" => constructor::MAP,
            _ => constructor::ARRAY,
        };
        let mut index = Draft::new(Kind::Index, syntax.span()).child(Role::Object, built_in(generic, syntax.span()));
        self.add_children(&mut index, syntax, &[("*", Role::Argument)], &["map"]);
        index
    }

    pub(super) fn type_declaration(&mut self, spec: Syntax<'s>) -> Draft<'s> {
        let (Some(declared), Some(definition)) = (spec.field("name"), spec.field("type")) else {
            return self.keep(spec);
        };
        let (target, visibility) = (self.declared_name(declared), self.visibility(declared.text()));
        let is_synonym = spec.kind() == "type_alias";
        if is_synonym && matches!(definition.kind(), "type_identifier" | "qualified_type") {
            let synonym = Draft::new(Kind::Assign, spec.span()).tag("type").flag(visibility | Flags::FINAL);
            return synonym.child(Role::Target, target).child(Role::Value, self.lower(definition));
        }
        let mut class = match definition.kind() {
            "struct_type" => self.struct_type(definition),
            "interface_type" => self.interface_type(definition),
            _ => Draft::new(Kind::Class, spec.span()).tag("alias").child(Role::Type, self.lower(definition)),
        };
        class.span = spec.span();
        class.children.insert(0, target.role(Role::Name));
        self.add_type_parameters(&mut class, spec);
        class.flag(visibility).children(Role::Extra, is_synonym.then(|| Draft::new(Kind::Token, spec.span()).text("=")))
    }

    fn struct_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut class = Draft::new(Kind::Class, syntax.span()).tag("struct");
        for declaration in syntax.named_children().flat_map(Syntax::named_children) {
            match declaration.field("type") {
                Some(written) if declaration.field("name").is_none() => self.embed(&mut class, declaration, written),
                Some(written) => {
                    for target in names_of(declaration) {
                        let written = self.copy_of(written);
                        class.push(Role::Member, self.field(declaration, target, written));
                    }
                }
                None => class.push(Role::Extra, self.lower(declaration)),
            }
        }
        // Beside an embedded type, a field's name also decides which of that type's fields it hides.
        if class.child_mut(Role::Base).is_none() {
            let fields = class.children.iter_mut().filter_map(|field| field.child_mut(Role::Target));
            fields.filter(|field| !is_exported(&field.text)).for_each(|field| field.flags = Flags::PRIVATE);
        }
        class
    }

    /// An embedded type is a base, and also a field that is named after it.
    fn embed(&mut self, class: &mut Draft<'s>, declaration: Syntax<'s>, written: Syntax<'s>) {
        let plain = written.field("type").unwrap_or(written);
        let mut base = self.lower(written);
        if declaration.child_of_kind("*").is_some() {
            base = operator("*", declaration.span()).child(Role::Operand, base);
        }
        let field_type = self.copy_of(written);
        class.push(Role::Base, base);
        class.push(
            Role::Member,
            self.field(declaration, plain.field("name").unwrap_or(plain), field_type).tag("embedded"),
        );
    }

    fn field(&mut self, declaration: Syntax<'s>, target: Syntax<'s>, written_type: Draft<'s>) -> Draft<'s> {
        let annotation =
            |tag: Syntax<'s>| Draft::new(Kind::Annotation, tag.span()).child(Role::Value, self.copy_of(tag));
        let annotation = declaration.field("tag").map(annotation);

        Draft::new(Kind::Assign, declaration.span())
            .flag_if(self.is_top_level && !is_exported(target.text()), Flags::INTERNAL)
            .child(Role::Target, name(target, Declares::Unscoped))
            .child(Role::Type, written_type)
            .children(Role::Annotation, annotation)
    }

    fn interface_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut class = Draft::new(Kind::Class, syntax.span()).tag("interface");
        for element in syntax.named_children() {
            match element.field("name") {
                Some(declared) => {
                    let mut method = self.function(element).flag(self.visibility(declared.text()));
                    method.children.insert(0, name(declared, Declares::Unscoped).role(Role::Name));
                    class.push(Role::Member, method);
                }
                None => class.push(Role::Base, self.lower(element)),
            }
        }
        class
    }
}

pub(super) fn slice_of(span: Span, element: Draft<'_>) -> Draft<'_> {
    Draft::new(Kind::Index, span).child(Role::Object, built_in(constructor::SLICE, span)).child(Role::Argument, element)
}

fn built_in(text: &str, span: Span) -> Draft<'_> {
    Draft::new(Kind::Name, span).text(text)
}

/// The definition of each type that a file declares at its top level.
pub(super) fn declared_in(root: Syntax<'_>) -> FxHashMap<&str, Syntax<'_>> {
    let specs = root.children().filter(|child| child.kind() == "type_declaration").flat_map(Syntax::named_children);
    specs.filter_map(|spec| Some((spec.field("name")?.text(), spec.field("type")?))).collect()
}

//! Packages, imports, classes, methods and variables.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::types::with_dimensions;
use super::{Lowering, lombok, name, private_names, token, unscoped};

/// A `Pragma` tagged `package`, whose text is the package's name.
pub(super) fn package(syntax: Syntax<'_>) -> Draft<'_> {
    let name = syntax.named_children().last().map(dotted).unwrap_or_default();
    Draft::new(Kind::Pragma, syntax.span()).tag("package").text(name)
}

/// The text of an import is the package or class that it takes one name, or all names, from.
pub(super) fn import(syntax: Syntax<'_>) -> Draft<'_> {
    let tag = if syntax.child_of_kind("static").is_some() { "static" } else { "" };
    let import = Draft::new(Kind::Import, syntax.span()).tag(tag);
    let imported = Draft::new(Kind::Imported, syntax.span());
    let Some(path) = syntax.named_children().next() else { return import };
    let is_whole = syntax.child_of_kind("asterisk").is_some() || syntax.text().starts_with("import module ");
    match (path.field("scope"), path.field("name")) {
        (Some(owner), Some(last)) if !is_whole => {
            let local = if tag.is_empty() { name(last, Declares::InBlock) } else { unscoped(last) };
            import.text(dotted(owner)).child(Role::Element, imported.text(last.text()).child(Role::Target, local))
        }
        _ => import.text(dotted(path)).child(Role::Element, imported.text("*")),
    }
}

fn dotted(path: Syntax<'_>) -> std::borrow::Cow<'_, str> {
    if !path.text().contains([' ', '\t', '\n', '/']) {
        return path.text().into();
    }
    path.subtree().filter(|part| part.is_leaf()).map(Syntax::text).collect::<String>().into()
}

impl<'s> Lowering {
    pub(super) fn class(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let tag = match syntax.kind() {
            "interface_declaration" | "annotation_type_declaration" => "interface",
            "enum_declaration" => "enum",
            "record_declaration" => "record",
            _ => "",
        };
        let surrounding = syntax.parent().map_or("", Syntax::kind);
        let is_local = matches!(surrounding, "block" | "constructor_body" | "switch_block_statement_group");
        self.local_classes += usize::from(is_local);
        let declares = if is_local { Declares::FromHere } else { Declares::InBlock };
        let class = Draft::new(Kind::Class, syntax.span())
            .tag(tag)
            .flag_if(surrounding == "program", Flags::EXPORTED)
            .flag_if(!tag.is_empty() || surrounding == "interface_body", Flags::STATIC)
            .children(Role::Name, syntax.field("name").map(|declared| name(declared, declares)))
            .children(Role::Doc, javadoc(syntax));
        let mut class = self.with_modifiers(class, syntax);
        for part in syntax.named_children().filter(|part| !matches!(part.kind(), "identifier" | "modifiers")) {
            match part.kind() {
                "superclass" | "super_interfaces" | "extends_interfaces" => {
                    let list = part.child_of_kind("type_list").unwrap_or(part);
                    class = class.children(Role::Base, list.named_children().map(|base| self.lower(base)));
                }
                "formal_parameters" => self.add_parameters(&mut class, Some(part), Declares::InBlock),
                _ if part.field_name() == "body" => self.add_members(&mut class, part),
                _ => class.push(Role::Extra, self.lower(part)),
            }
        }
        if self.mentions_lombok {
            lombok::expand(&self.lombok, &mut class);
        }
        class
    }

    pub(super) fn anonymous_class(&mut self, body: Syntax<'s>, base: Option<Draft<'s>>) -> Draft<'s> {
        self.local_classes += 1;
        let mut class = Draft::new(Kind::Class, body.span()).children(Role::Base, base);
        self.add_members(&mut class, body);
        class
    }

    fn add_members(&mut self, class: &mut Draft<'s>, body: Syntax<'s>) {
        for member in body.named_children() {
            match member.kind() {
                "field_declaration" | "constant_declaration" => self.add_variables(class, member, Role::Member),
                "enum_body_declarations" => self.add_members(class, member),
                "enum_constant" => class.push(Role::Member, self.enumerator(member)),
                "static_initializer" => {
                    let blocks = member.named_children().map(|block| self.lower(block).flag(Flags::STATIC));
                    class.children.extend(blocks.map(|block| block.role(Role::Member)));
                }
                _ => class.push(Role::Member, self.lower(member)),
            }
        }
    }

    fn enumerator(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let constant = Draft::new(Kind::Assign, syntax.span())
            .flag(Flags::ENUMERATOR | Flags::STATIC | Flags::FINAL)
            .children(Role::Target, syntax.field("name").map(|declared| name(declared, Declares::InBlock)));
        let constant = self.with_modifiers(constant, syntax);
        if syntax.field("arguments").or(syntax.field("body")).is_none() {
            return constant;
        }
        let enumeration = declaration_around(syntax).and_then(|class| class.field("name"));
        let enumeration = enumeration.map(|enumeration| name(enumeration, Declares::Nothing));
        let value = Draft::new(Kind::Construct, syntax.span()).children(Role::Callee, enumeration.clone());
        let value = self.with_arguments(value, syntax);
        let body = syntax.field("body").map(|body| self.anonymous_class(body, enumeration));
        constant.child(Role::Value, value.children(Role::Body, body))
    }

    /// Every constructor has the same name, so that a local class can be renamed.
    pub(super) fn method(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let classes_before = self.local_classes;
        let is_constructor = syntax.kind().ends_with("constructor_declaration");
        let declared = syntax.field("name").map(unscoped);
        let result = syntax.field("type").filter(|result| result.kind() != "void_type");
        let thrown = syntax.child_of_kind("throws").into_iter().flat_map(Syntax::named_children);
        let method = Draft::new(Kind::Function, syntax.span())
            .flag_if(is_constructor, Flags::CONSTRUCTOR)
            .children(Role::Name, declared.map(|name| if is_constructor { name.text("<init>") } else { name }))
            .children(Role::Doc, javadoc(syntax));
        let mut method = (self.with_modifiers(method, syntax))
            .children(Role::Extra, self.lower_field(syntax, "type_parameters"))
            .children(Role::Type, result.and_then(|result| self.declared_type(result, syntax)))
            .children(Role::Throws, thrown.map(|error| self.lower(error)))
            .children(Role::Value, self.lower_field(syntax, "value"));
        let is_compact = syntax.kind() == "compact_constructor_declaration";
        let signature = if is_compact { declaration_around(syntax) } else { Some(syntax) };
        self.add_parameters(&mut method, signature.and_then(|owner| owner.field("parameters")), Declares::FromHere);
        self.open_methods += 1;
        let stores = if is_compact { component_stores(&method) } else { Vec::new() };
        let body = self.lower_field(syntax, "body").map(|body| body.children(Role::Statement, stores));
        self.open_methods -= 1;
        method = method.children(Role::Body, body);
        if self.open_methods == 0 && self.local_classes > classes_before {
            private_names::mark(&mut method);
        }
        method
    }

    pub(super) fn add_parameters(&mut self, owner: &mut Draft<'s>, list: Option<Syntax<'s>>, declares: Declares) {
        for parameter in list.into_iter().flat_map(Syntax::named_children) {
            match parameter.kind() {
                "identifier" | "formal_parameter" | "spread_parameter" => {
                    owner.push(Role::Parameter, self.parameter(parameter, declares));
                }
                _ => owner.push(Role::Extra, self.lower(parameter)),
            }
        }
    }

    pub(super) fn parameter(&mut self, syntax: Syntax<'s>, declares: Declares) -> Draft<'s> {
        let Some(declarator) = syntax.child_of_kind("variable_declarator") else {
            return match syntax.kind() {
                "formal_parameter" => Draft { kind: Kind::Parameter, ..self.variable(syntax, syntax, declares) },
                _ => Draft::new(Kind::Parameter, syntax.span()).child(Role::Target, name(syntax, declares)),
            };
        };
        let element = syntax.named_children().find(|child| child.kind() != "modifiers");
        let rest = self.variable(syntax, declarator, declares).tag("rest");
        // The dots are a part of the type wherever it is shown.
        let dots = syntax.child_of_kind("...").unwrap_or(declarator).span();
        let element = element.map(|element| Draft { span: element.span().to(dots), ..self.lower(element) });
        Draft { kind: Kind::Parameter, ..rest }.children(Role::Type, element)
    }

    /// One `Assign` for each declarator of a field or local declaration.
    pub(super) fn add_variables(&mut self, owner: &mut Draft<'s>, declaration: Syntax<'s>, role: Role) {
        let declares = if role == Role::Member { Declares::InBlock } else { Declares::FromHere };
        let is_constant = declaration.kind() == "constant_declaration";
        let is_list = declaration.fields("declarator").nth(1).is_some();
        for declarator in declaration.fields("declarator") {
            let variable = self.variable(declaration, declarator, declares);
            let span = if is_list { declarator.span() } else { declaration.span() };
            owner.push(role, Draft { span, ..variable }.flag_if(is_constant, Flags::STATIC | Flags::FINAL));
        }
    }

    pub(super) fn variable(&mut self, declaration: Syntax<'s>, declarator: Syntax<'s>, how: Declares) -> Draft<'s> {
        let declared = declaration.field("type").and_then(|declared| self.declared_type(declared, declarator));
        (self.with_modifiers(Draft::new(Kind::Assign, declaration.span()), declaration))
            .children(Role::Target, declarator.field("name").map(|declared| name(declared, how)))
            .children(Role::Type, declared)
            .children(Role::Value, self.lower_field(declarator, "value"))
    }

    /// The type with any brackets that follow the declared name; `None` for `var`.
    pub(super) fn declared_type(&mut self, declared: Syntax<'s>, declarator: Syntax<'s>) -> Option<Draft<'s>> {
        (declared.text() != "var").then(|| with_dimensions(self.lower(declared), declarator.field("dimensions")))
    }

    /// Keywords that core reads become flags, and the others stay as tokens.
    fn with_modifiers(&mut self, mut draft: Draft<'s>, declaration: Syntax<'s>) -> Draft<'s> {
        for modifier in declaration.child_of_kind("modifiers").into_iter().flat_map(Syntax::children) {
            draft = match modifier.kind() {
                "static" => draft.flag(Flags::STATIC),
                "private" => draft.flag(Flags::INTERNAL),
                "final" if draft.kind == Kind::Assign => draft.flag(Flags::FINAL),
                "annotation" | "marker_annotation" => draft.child(Role::Annotation, self.lower(modifier)),
                _ => draft.child(Role::Extra, token(modifier)),
            };
        }
        draft
    }
}

/// The class whose body holds this member.
fn declaration_around(member: Syntax<'_>) -> Option<Syntax<'_>> {
    member.parent()?.parent()
}

/// `this.x = x` for each component, with which a compact constructor ends.
fn component_stores<'s>(constructor: &Draft<'s>) -> Vec<Draft<'s>> {
    let span = Span { start: constructor.span.end, end: constructor.span.end };
    let parameters = constructor.children.iter().filter(|child| child.role == Role::Parameter);
    let names = parameters.flat_map(|parameter| &parameter.children).filter(|child| child.role == Role::Target);
    let store = |component: &Draft<'s>| {
        let field = Draft::new(Kind::Member, span).text(component.text.clone());
        Draft::new(Kind::Assign, span)
            .child(Role::Target, field.child(Role::Object, Draft::new(Kind::This, span)))
            .child(Role::Value, Draft::new(Kind::Name, span).text(component.text.clone()))
    };
    names.map(store).collect()
}

fn javadoc(declaration: Syntax<'_>) -> Option<Draft<'_>> {
    let (tree, start) = (declaration.tree(), declaration.span().start);
    let mut next = start;
    for &comment in tree.comments()[..tree.comments().partition_point(|comment| comment.end <= start)].iter().rev() {
        if !tree.text(Span { start: comment.end, end: next }).bytes().all(|byte| byte.is_ascii_whitespace()) {
            break;
        }
        if tree.text(comment).starts_with("/**") {
            return Some(Draft::new(Kind::Doc, comment).text(tree.text(comment)));
        }
        next = comment.start;
    }
    let markdown = tree.comment_before(start).filter(|&block| tree.text(block).starts_with("///"))?;
    Some(Draft::new(Kind::Doc, markdown).text(tree.text(markdown)))
}

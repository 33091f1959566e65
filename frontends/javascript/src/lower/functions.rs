//! Functions, methods and their parameters.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, has_token, unscoped};

impl<'s> Lowerer<'s> {
    pub(super) fn function_declaration(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let name = syntax.field("name").map(|name| self.leaf(name, Kind::Name).declaring(Declares::InBlock));
        let function = Draft::new(Kind::Function, syntax.span()).children(Role::Name, name);
        self.with_signature_and_body(function, syntax)
    }

    pub(super) fn function_expression(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let function = self.with_inner_name(Draft::new(Kind::Function, syntax.span()), syntax);
        self.with_signature_and_body(function, syntax)
    }

    /// The name of a function or class expression is a variable only inside it. Outside every
    /// function it also names the definition, which may be an entry point.
    pub(super) fn with_inner_name(&mut self, mut definition: Draft<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(name) = syntax.field("name") else { return definition };
        if self.function_depth == 0 {
            definition.push(Role::Name, unscoped(name.text(), name.span()));
        }
        definition.child(Role::Extra, self.leaf(name, Kind::Name).declaring(Declares::InBlock))
    }

    pub(super) fn method(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut method = Draft::new(Kind::Function, syntax.span()).flag(member_flags(syntax));
        if let Some(name) = syntax.field("name") {
            let name = self.member_name(name);
            let in_class = syntax.parent().is_some_and(|parent| parent.kind() == "class_body");
            let constructs = in_class && name.text == "constructor" && !method.flags.contains(Flags::STATIC);
            method = method.flag_if(constructs, Flags::CONSTRUCTOR).flag_if(has_token(syntax, "get"), Flags::GETTER);
            // A computed name is evaluated where the parameters are not yet visible.
            let is_fixed = name.declares == Declares::Unscoped;
            method.push(if is_fixed { Role::Name } else { Role::Key }, name.flag_if(!is_fixed, Flags::OUTSIDE));
        }
        let method = self.with_signature_and_body(method, syntax);
        self.documented(method, syntax)
    }

    pub(super) fn member_name(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.kind() == "private_property_identifier" {
            return unscoped(syntax.text(), syntax.span()).flag(Flags::PRIVATE);
        }
        match self.key(syntax) {
            key if key.kind == Kind::Text => Draft { kind: Kind::Name, ..key }.declaring(Declares::Unscoped),
            computed => Draft::new(Kind::Other, syntax.span()).tag("computed").child(Role::Extra, computed),
        }
    }

    fn with_signature_and_body(&mut self, mut function: Draft<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        self.function_depth += 1;
        for child in syntax.children() {
            match (child.field_name(), child.kind()) {
                ("name", _) | (_, "function" | "=>" | "async" | ";") => {}
                ("parameter", _) => function.push(Role::Parameter, self.parameter(child)),
                ("parameters", _) => self.add_parameters(&mut function, child),
                ("return_type", _) => function.push(Role::Type, self.lower(child)),
                ("body", _) => {
                    let mut body = self.lower(child);
                    if body.kind != Kind::Block {
                        self.add_expected_errors(&mut body, syntax.span());
                    }
                    function.push(Role::Body, body);
                }
                (_, "decorator") => function.push(Role::Annotation, self.lower(child)),
                _ => function.push(Role::Extra, self.lower_any(child)),
            }
        }
        self.function_depth -= 1;
        function.tag(match (has_token(syntax, "async"), syntax.kind() == "arrow_function") {
            (true, true) => "async arrow",
            (true, false) => "async",
            (false, true) => "arrow",
            (false, false) => "",
        })
    }

    fn add_parameters(&mut self, function: &mut Draft<'s>, list: Syntax<'s>) {
        for parameter in list.named_children() {
            // `this: Type` only annotates; no argument fills it.
            let is_annotation = parameter.field("pattern").is_some_and(|pattern| pattern.kind() == "this");
            let role = if is_annotation || parameter.fault().is_some() { Role::Extra } else { Role::Parameter };
            function.push(role, self.parameter(parameter));
        }
    }

    pub(super) fn parameter(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut parameter = match syntax.kind() {
            "required_parameter" | "optional_parameter" => {
                let shape = [
                    ("pattern", Role::Target),
                    ("type", Role::Type),
                    ("value", Role::Value),
                    ("decorator", Role::Annotation),
                ];
                let tag = if syntax.kind() == "optional_parameter" { "optional" } else { "" };
                self.shaped_without(syntax, Kind::Parameter, &shape, &["?"]).tag(tag)
            }
            "assignment_pattern" => Draft { kind: Kind::Parameter, ..self.assign(syntax) },
            _ => Draft::new(Kind::Parameter, syntax.span()).child(Role::Target, self.lower(syntax)),
        };
        if let Some(target) = parameter.child_mut(Role::Target).filter(|target| target.kind == Kind::Spread)
            && let Some(gathered) = target.children.pop()
        {
            *target = gathered.role(Role::Target);
            parameter.tag = "rest";
        }
        parameter.declaring(Declares::InBlock)
    }

    /// Gives the JSDoc above `syntax` to the function, class or field that `draft` defines.
    pub(super) fn documented(&mut self, mut draft: Draft<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        self.add_doc(&mut draft, syntax);
        draft
    }

    pub(super) fn add_doc(&mut self, draft: &mut Draft<'s>, syntax: Syntax<'s>) {
        match draft.kind {
            Kind::Function | Kind::Class if draft.children.iter().all(|child| child.role != Role::Doc) => {
                let doc = self.doc_above(syntax).filter(|doc| doc.text.contains("/**"));
                draft.children.extend(doc.map(|doc| doc.role(Role::Doc)));
            }
            Kind::Assign | Kind::Entry => {
                if let Some(value) = draft.child_mut(Role::Value) {
                    self.add_doc(value, syntax);
                }
            }
            _ => {}
        }
    }
}

pub(super) fn member_flags(syntax: Syntax<'_>) -> Flags {
    let name = syntax.field("name").or_else(|| syntax.field("property")).map_or("", Syntax::text);
    let is_restricted = syntax.child_of_kind("accessibility_modifier").is_some_and(|access| access.text() != "public");
    let internal = if is_restricted || name.starts_with(['#', '_']) { Flags::INTERNAL } else { Flags::default() };
    if has_token(syntax, "static") || has_token(syntax, "static get") { internal | Flags::STATIC } else { internal }
}

/// In `test.extend({ name: async ({}, use) => use(value) })`, the call of `use` yields the value.
pub(super) fn mark_fixture_values(call: &mut Draft<'_>, callee: Syntax<'_>) {
    if !matches!(callee.field("property").map(Syntax::text), Some("extend" | "scoped" | "override")) {
        return;
    }
    let Some(fixtures) = call.child_mut(Role::Argument).filter(|argument| argument.kind == Kind::Record) else {
        return;
    };
    for mut fixture in &mut fixtures.children {
        while matches!(fixture.kind, Kind::Entry | Kind::Collection) && !fixture.children.is_empty() {
            let position = if fixture.kind == Kind::Entry { fixture.children.len() - 1 } else { 0 };
            fixture = &mut fixture.children[position];
        }
        let parameters = fixture.children.iter().filter(|child| child.role == Role::Parameter);
        let mut targets = parameters.filter_map(|parameter| parameter.children.first());
        if let (Some(context), Some(provide)) = (targets.next(), targets.next())
            && (context.kind == Kind::Record || context.text.starts_with('_'))
        {
            let provide = provide.text.clone();
            yield_calls_of(&provide, fixture);
        }
    }
}

fn yield_calls_of(name: &str, draft: &mut Draft<'_>) {
    if let (Kind::Call, [callee, value]) = (draft.kind, &mut draft.children[..])
        && callee.kind == Kind::Name
        && callee.text == name
        && value.role == Role::Argument
    {
        (callee.role, value.role) = (Role::Extra, Role::Value);
        (draft.kind, draft.tag) = (Kind::Yield, "call");
    }
    draft.children.iter_mut().for_each(|child| yield_calls_of(name, child));
}

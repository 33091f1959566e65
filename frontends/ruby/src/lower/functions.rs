//! Methods, blocks and lambdas. What Ruby passes without a name (`yield`, a bare `super`, `_1`) is
//! written out, so that core needs to know none of it.

use std::mem;

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::control::as_block;
use super::{Lowerer, call_of, member, name, operator, parts, unscoped};

/// The name of a block that is not declared; no variable can have it.
const UNNAMED_BLOCK: &str = "yield";

/// The `def` being lowered.
pub(super) struct Method<'s> {
    name: &'s str,
    parameters: Vec<Syntax<'s>>,
    is_singleton: bool,
    uses_unnamed_block: bool,
}

impl Method<'_> {
    /// Whether a bare `new` builds an instance here.
    pub fn can_construct(&self) -> bool {
        self.is_singleton && self.parameters.iter().all(|parameter| parameter_name(*parameter) != Some("new"))
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn method(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(own_name) = syntax.field("name") else { return self.keep(syntax) };
        let (span, object) = (syntax.span(), syntax.field("object"));
        let in_singleton_class =
            || syntax.parent().and_then(Syntax::parent).is_some_and(|owner| owner.kind() == "singleton_class");
        let is_singleton = object.is_some() || in_singleton_class();
        let mut function = Draft::new(Kind::Function, span)
            .flag(Flags::CLOSED | Flags::RETURNS_LAST)
            .flag_if(object.is_some(), Flags::STATIC)
            .flag_if(!is_singleton && own_name.text() == "initialize", Flags::CONSTRUCTOR)
            .children(Role::Doc, self.doc_above(syntax).filter(|doc| doc.text.contains('@')))
            .child(Role::Name, unscoped(own_name.text(), own_name.span()));
        if let Some(object) = object.filter(|object| object.kind() != "self") {
            function.push(Role::Extra, self.lower(object).flag(Flags::OUTSIDE));
        }
        let parameters = syntax.field("parameters").into_iter().flat_map(parts).collect();
        let outer =
            self.method.replace(Method { name: own_name.text(), parameters, is_singleton, uses_unnamed_block: false });
        self.add_parameters(&mut function, syntax.field("parameters"));
        let body = self.function_body(syntax);
        if mem::replace(&mut self.method, outer).is_some_and(|method| method.uses_unnamed_block) {
            let unnamed = name(UNNAMED_BLOCK, own_name.span()).declaring(Declares::FromHere);
            function.push(Role::Parameter, parameter(unnamed).tag("block"));
        }
        function.child(Role::Body, body)
    }

    pub(super) fn block(&mut self, syntax: Syntax<'s>, parameters: Option<Syntax<'s>>) -> Draft<'s> {
        let mut function = Draft::new(Kind::Function, syntax.span()).tag("block").flag(Flags::RETURNS_LAST);
        self.add_parameters(&mut function, parameters);
        let outer = mem::take(&mut self.implicit_parameters);
        let body = self.function_body(syntax);
        let used = mem::replace(&mut self.implicit_parameters, outer);
        if let Some(last) = used.into_iter().max().filter(|_| parameters.is_none()) {
            let names = ["it", "_1", "_2", "_3"]
                .into_iter()
                .filter(|&known| known <= last && (known == "it") == (last == "it"));
            let span = Span { end: syntax.span().start, ..syntax.span() };
            let declared = names.map(|implicit| parameter(name(implicit, span).declaring(Declares::UnlessVisible)));
            function = function.children(Role::Parameter, declared);
        }
        function.child(Role::Body, body)
    }

    pub(super) fn lambda(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(body) = syntax.field("body") else { return self.keep(syntax) };
        Draft { span: syntax.span(), ..self.block(body, syntax.field("parameters")).tag("lambda") }
    }

    /// `&block`, or `&:name`, which is a block that calls that method of its argument.
    pub(super) fn block_argument(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        let Some(symbol) = syntax.child_of_kind("simple_symbol") else {
            return operator("&", parts(syntax).map(|part| self.lower(part)), span);
        };
        let call = call_of(member(name("&", span), &symbol.text()[1..], symbol.span()), span);
        Draft::new(Kind::Function, span)
            .tag("symbol")
            .flag(Flags::RETURNS_LAST)
            .child(Role::Parameter, parameter(name("&", span).declaring(Declares::FromHere)))
            .child(Role::Body, as_block(call))
    }

    fn function_body(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        self.lower_field(syntax, "body").map_or(Draft::new(Kind::Block, syntax.span()), as_block)
    }

    fn add_parameters(&mut self, function: &mut Draft<'s>, list: Option<Syntax<'s>>) {
        let Some(list) = list else { return };
        let locals_start =
            list.children().find(|token| token.text() == ";").map_or(u32::MAX, |token| token.span().start);
        for written in parts(list) {
            if written.span().start > locals_start {
                function.push(Role::Extra, binding(written));
            } else {
                function.push(Role::Parameter, self.parameter(written));
            }
        }
        // `|first,|` takes an array apart, and `|whole|` does not.
        if list.text().trim_end_matches(['|', ' ']).ends_with(',') {
            function.push(Role::Parameter, Draft::new(Kind::Parameter, list.span()).tag("rest"));
        }
    }

    fn parameter(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let tag = match syntax.kind() {
            "identifier" | "destructured_parameter" => return parameter(binding(syntax)),
            "forward_parameter" => return parameter(binding(syntax)).tag("rest"),
            "optional_parameter" => "",
            "splat_parameter" => "rest",
            "hash_splat_parameter" => "keywords",
            "keyword_parameter" => "keyword",
            "block_parameter" => "block",
            _ => {
                return Draft::new(Kind::Parameter, syntax.span())
                    .tag("keywords")
                    .child(Role::Extra, self.keep(syntax));
            }
        };
        // The name of a keyword parameter is also its key, which renaming must not hide.
        let key = syntax.field("name").filter(|_| tag == "keyword").map(|key| self.leaf(key, Kind::Symbol));
        Draft::new(Kind::Parameter, syntax.span())
            .tag(tag)
            .children(Role::Target, syntax.field("name").map(binding))
            .children(Role::Value, self.lower_field(syntax, "value"))
            .children(Role::Extra, key)
    }

    /// The block that the enclosing method was given.
    pub(super) fn given_block(&mut self, span: Span) -> Draft<'s> {
        let Some(method) = &mut self.method else { return unscoped(UNNAMED_BLOCK, span) };
        let declared = method.parameters.last().filter(|last| last.kind() == "block_parameter");
        let declared = declared.and_then(|block| parameter_name(*block));
        method.uses_unnamed_block |= declared.is_none();
        name(declared.unwrap_or(UNNAMED_BLOCK), span)
    }

    pub(super) fn yield_to_block(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut call = call_of(self.given_block(syntax.span()), syntax.span());
        self.add_arguments(&mut call, syntax.child_of_kind("argument_list"));
        call
    }

    /// What `super` calls.
    pub(super) fn overridden(&self, span: Span) -> Draft<'s> {
        let base = Draft::new(Kind::Super, span);
        match self.method.as_ref().filter(|method| method.name != "initialize") {
            Some(method) => member(base, method.name, span),
            None => base,
        }
    }

    /// A `super` without parentheses passes on the method's own parameters.
    pub(super) fn forwarding_super(&self, span: Span) -> Draft<'s> {
        let forward = |&written: &Syntax<'s>| {
            let text = parameter_name(written)?;
            let (value, spread) = (name(text, span), Draft::new(Kind::Spread, span));
            Some(match written.kind() {
                "block_parameter" => return None,
                "splat_parameter" | "forward_parameter" => spread.child(Role::Value, value),
                "hash_splat_parameter" => spread.tag("keywords").child(Role::Value, value),
                "keyword_parameter" => {
                    let key = Draft::new(Kind::Symbol, span).text(text);
                    Draft::new(Kind::Entry, span).child(Role::Key, key).child(Role::Value, value)
                }
                _ => value,
            })
        };
        let parameters = self.method.iter().flat_map(|method| &method.parameters);
        call_of(self.overridden(span), span).tag("forwarding").children(Role::Argument, parameters.filter_map(forward))
    }
}

pub(super) fn parameter(target: Draft<'_>) -> Draft<'_> {
    Draft::new(Kind::Parameter, target.span).child(Role::Target, target)
}

fn parameter_name(parameter: Syntax<'_>) -> Option<&str> {
    match parameter.kind() {
        "identifier" | "forward_parameter" => Some(parameter.text()),
        _ => parameter.field("name").map(Syntax::text),
    }
}

/// The name or pattern that a parameter binds.
fn binding(syntax: Syntax<'_>) -> Draft<'_> {
    match syntax.kind() {
        "destructured_parameter" => {
            Draft::new(Kind::Collection, syntax.span()).children(Role::Element, parts(syntax).map(binding))
        }
        "splat_parameter" => Draft::new(Kind::Spread, syntax.span()).children(Role::Value, parts(syntax).map(binding)),
        _ => name(syntax.text(), syntax.span()).declaring(Declares::FromHere),
    }
}

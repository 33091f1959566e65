//! Names, assignments and patterns.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::calls::own_instance;
use super::{Lowerer, call_of, member, name, parts, rswag, unscoped};
use crate::spelling::is_constant;

impl<'s> Lowerer<'s> {
    pub(super) fn identifier(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (text, span) = (syntax.text(), syntax.span());
        match text {
            "raise" => return Draft::new(Kind::Throw, span),
            "run_test!" => return rswag::written_out(call_of(unscoped(text, span), span), text, syntax),
            "is_expected" | "are_expected" => return self.expect_subject(span),
            "new" if self.method.as_ref().is_some_and(|method| method.can_construct()) => return own_instance(span),
            "it" | "_1" | "_2" | "_3" if !self.implicit_parameters.contains(&text) => {
                self.implicit_parameters.push(text)
            }
            _ => {}
        }
        name(text, span)
    }

    /// A path of constants is one name, since its last part may be defined in any file.
    pub(super) fn constant_path(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        let last = syntax.field("name").map_or("", Syntax::text);
        match self.lower_field(syntax, "scope") {
            None => unscoped("", span).text(format!("::{last}")),
            Some(scope) if scope.kind == Kind::Name && is_constant(&scope.text) => {
                let is_plain = syntax.text().len() == scope.text.len() + "::".len() + last.len();
                if is_plain {
                    unscoped(syntax.text(), span)
                } else {
                    unscoped("", span).text(format!("{}::{last}", scope.text))
                }
            }
            Some(scope) => member(scope, last, span),
        }
    }

    pub(super) fn instance_variable(&self, text: &'s str, span: Span) -> Draft<'s> {
        member(Draft::new(Kind::This, span), text, span).flag_if(self.hides_variables, Flags::PRIVATE)
    }

    pub(super) fn assignment(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(left), Some(right)) = (syntax.field("left"), syntax.field("right")) else { return self.keep(syntax) };
        let sign = syntax.field("operator").and_then(|sign| sign.text().strip_suffix('=')).unwrap_or_default();
        let target = self.target(left);
        let mut value = self.lower(right);
        let defines_constant = left.kind() == "constant" && sign.is_empty();
        if defines_constant && value.kind == Kind::Class && value.child_mut(Role::Name).is_none() {
            value.children.insert(0, target.role(Role::Name));
            return Draft { span: syntax.span(), ..value };
        }
        if value.kind == Kind::Spread {
            value = Draft::new(Kind::Collection, value.span).child(Role::Element, value);
        }
        let assign = Draft::new(Kind::Assign, syntax.span()).text(sign);
        assign
            .flag_if(defines_constant, Flags::FINAL | Flags::STATIC)
            .flag_if(left.kind() == "class_variable", Flags::STATIC)
            .child(Role::Target, target)
            .child(Role::Value, value)
    }

    pub(super) fn target(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        match (syntax.kind(), syntax.field("receiver"), syntax.field("method")) {
            ("identifier", ..) => name(syntax.text(), span).declaring(Declares::UnlessVisible),
            ("left_assignment_list" | "destructured_left_assignment", ..) => {
                Draft::new(Kind::Collection, span).children(Role::Element, parts(syntax).map(|part| self.target(part)))
            }
            ("rest_assignment", ..) => {
                Draft::new(Kind::Spread, span).children(Role::Value, parts(syntax).map(|part| self.target(part)))
            }
            ("call", Some(receiver), Some(attribute)) if syntax.field("arguments").is_none() => {
                let tag = if syntax.child_of_kind("&.").is_some() { "optional" } else { "" };
                member(self.lower(receiver), attribute.text(), span).tag(tag)
            }
            _ => self.lower(syntax),
        }
    }

    /// `value in pattern` and `value => pattern`.
    pub(super) fn pattern_test(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Other, syntax.span())
            .tag(syntax.kind())
            .children(Role::Extra, self.lower_field(syntax, "value"))
            .children(Role::Extra, syntax.field("pattern").map(|pattern| self.pattern(pattern)))
    }

    /// A pattern of `case … in`, whose plain names are assigned.
    pub(super) fn pattern(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        const COMPOUND: &[&str] = &[
            "alternative_pattern",
            "array_pattern",
            "as_pattern",
            "find_pattern",
            "hash_pattern",
            "hash_splat_parameter",
            "keyword_pattern",
            "parenthesized_pattern",
            "splat_parameter",
        ];
        if syntax.kind() == "identifier" {
            return self.target(syntax);
        }
        if !COMPOUND.contains(&syntax.kind()) {
            return self.lower_any(syntax);
        }
        let shorthand = syntax.field("key").filter(|_| syntax.field("value").is_none());
        let bound = shorthand.map(|key| name(key.text().trim_matches(['"', '\'']), key.span()));
        let children =
            syntax.children().filter(|child| child.kind() != "heredoc_body").map(|child| self.pattern(child));
        Draft::new(Kind::Other, syntax.span())
            .tag(syntax.kind())
            .children(Role::Extra, children)
            .children(Role::Extra, bound.map(|bound| bound.declaring(Declares::UnlessVisible)))
    }

    /// `alias` and `undef`, whose operands are symbols however they are spelt.
    pub(super) fn method_names(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let names = parts(syntax).map(|part| match part.kind() {
            "simple_symbol" | "delimited_symbol" => self.lower(part),
            _ => self.leaf(part, Kind::Symbol),
        });
        Draft::new(Kind::Other, syntax.span()).tag(syntax.kind()).children(Role::Extra, names)
    }
}

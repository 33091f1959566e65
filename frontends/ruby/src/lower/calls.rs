//! Calls and operators.

use testaudit_ir::{Declares, Draft, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax, numbers};

use super::literals::with_braces;
use super::{Lowerer, call_of, member, minitest, name, operator, parts, rswag, unscoped};

impl<'s> Lowerer<'s> {
    pub(super) fn call(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if let Some(class) = self.class_expression(syntax).or_else(|| self.class_methods(syntax)) {
            return class;
        }
        let method = syntax.field("method").map_or("call", Syntax::text);
        let mut call = match syntax.field("receiver") {
            Some(receiver) => self.method_call(syntax, receiver, method),
            None => self.function_call(syntax, method),
        };
        self.add_arguments(&mut call, syntax.field("arguments"));
        if let Some(block) = syntax.field("block") {
            let attribute = syntax.field("arguments").filter(|_| matches!(method, "its" | "fits" | "xits"));
            let outer = self.attribute;
            self.attribute = attribute.and_then(|arguments| parts(arguments).next()).or(outer);
            call.push(Role::Block, self.lower(block));
            self.attribute = outer;
        }
        let call = match method {
            "run_test!" | "assert_response_matches_metadata" if syntax.field("receiver").is_none() => {
                rswag::written_out(call, method, syntax)
            }
            "should" | "should_not" if minitest::is_matcher_of_a_group(syntax) => {
                minitest::example_of(self.written_out(call, method), method)
            }
            _ => minitest::written_out(self.written_out(call, method), method),
        };
        match (syntax.field("receiver").map(Syntax::text), method) {
            (None | Some("Kernel"), "raise" | "fail") => throw(call),
            (None, "require" | "require_relative") => import(call, method),
            _ => call,
        }
    }

    fn method_call(&mut self, syntax: Syntax<'s>, receiver: Syntax<'s>, method: &'s str) -> Draft<'s> {
        let object = self.lower(receiver);
        let tag = if syntax.child_of_kind("&.").is_some() { "optional" } else { "" };
        if method == "new" {
            return Draft::new(Kind::Construct, syntax.span()).tag(tag).child(Role::Callee, object);
        }
        let span = syntax.field("method").map_or(syntax.span(), |method| receiver.span().to(method.span()));
        call_of(member(object, if method == "to_not" { "not_to" } else { method }, span).tag(tag), syntax.span())
    }

    fn function_call(&mut self, syntax: Syntax<'s>, method: &'s str) -> Draft<'s> {
        let span = syntax.field("method").map_or(syntax.span(), Syntax::span);
        let arguments = syntax.field("arguments").map(Syntax::text);
        match (method, arguments) {
            ("super", None) => Draft { span: syntax.span(), ..self.forwarding_super(span) },
            ("super", _) => call_of(self.overridden(span), syntax.span()),
            ("block_given?", None) if self.method.is_some() => {
                operator("!=", [self.given_block(span), Draft::new(Kind::Null, span)], span)
            }
            ("new", _) if self.method.is_some() => own_instance(syntax.span()),
            // After a local, Ruby reads `size -1` as a subtraction; the grammar always reads a call.
            (_, Some(arguments)) if arguments.starts_with(['[', '-', '+', '*', '&', '/', '%', '<', '?']) => {
                call_of(name(method, span), syntax.span())
            }
            _ => call_of(unscoped(method, span), syntax.span()),
        }
    }

    pub(super) fn add_arguments(&mut self, call: &mut Draft<'s>, list: Option<Syntax<'s>>) {
        for argument in list.into_iter().flat_map(parts) {
            let role = if argument.kind() == "block_argument" { Role::Block } else { Role::Argument };
            let lowered = match argument.kind() {
                "forward_argument" => {
                    Draft::new(Kind::Spread, argument.span()).child(Role::Value, name("...", argument.span()))
                }
                _ => self.lower(argument),
            };
            call.push(role, lowered);
        }
    }

    pub(super) fn index(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let inside = parts(syntax).filter(|part| part.field_name().is_empty());
        Draft::new(Kind::Index, syntax.span())
            .children(Role::Object, self.lower_field(syntax, "object"))
            .children(Role::Argument, with_braces(inside.map(|part| self.lower(part)).collect()))
            .children(Role::Block, self.lower_field(syntax, "block"))
    }

    pub(super) fn binary(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(left), Some(sign), Some(right)) =
            (syntax.field("left"), syntax.field("operator"), syntax.field("right"))
        else {
            return self.keep(syntax);
        };
        let (span, operands) = (syntax.span(), [self.lower(left), self.lower(right)]);
        match sign.text() {
            "and" => operator("&&", operands, span),
            "or" => operator("||", operands, span),
            // These ask whether the operands match; `===` is no strict equality.
            "===" => matching("===", operands, span),
            "!~" => operator("!", [matching("=~", operands, span)], span),
            "=~" if left.kind() == "regex" => {
                matching("=~", operands, span).children(Role::Extra, named_captures(left))
            }
            "=~" => matching("=~", operands, span),
            sign => operator(sign, operands, span),
        }
    }

    pub(super) fn unary(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(sign), Some(operand)) = (syntax.field("operator"), self.lower_field(syntax, "operand")) else {
            return self.keep(syntax);
        };
        match sign.text() {
            "-" => numbers::negated(operand, syntax.span()),
            "not" => operator("!", [operand], syntax.span()),
            sign => operator(sign, [operand], syntax.span()),
        }
    }

    /// An open end is `nil`, as in Ruby.
    pub(super) fn range(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        let ends = ["begin", "end"].map(|end| self.lower_field(syntax, end).unwrap_or(Draft::new(Kind::Null, span)));
        operator(syntax.field("operator").map_or("..", Syntax::text), ends, span)
    }
}

fn matching<'s>(method: &'s str, [left, right]: [Draft<'s>; 2], span: Span) -> Draft<'s> {
    call_of(member(left, method, span), span).child(Role::Argument, right)
}

/// `new` in a method of the class itself.
pub(super) fn own_instance<'s>(span: Span) -> Draft<'s> {
    Draft::new(Kind::Construct, span).child(Role::Callee, Draft::new(Kind::This, span))
}

/// `raise Refused, "why"` throws what `Refused.new("why")` builds.
fn throw(call: Draft<'_>) -> Draft<'_> {
    let mut arguments: Vec<_> = call.children.into_iter().skip(1).collect();
    let throw = Draft::new(Kind::Throw, call.span);
    if arguments.len() < 2 {
        return throw.children(Role::Value, arguments);
    }
    arguments[0].role = Role::Callee;
    throw.child(Role::Value, Draft { children: arguments, ..Draft::new(Kind::Construct, call.span).tag("exception") })
}

/// A `require` of a computed path stays a call.
fn import<'s>(call: Draft<'s>, method: &str) -> Draft<'s> {
    match call.children.as_slice() {
        [_, path] if path.kind == Kind::Text => {
            let tag = if method == "require_relative" { "relative" } else { "" };
            Draft::new(Kind::Import, call.span).tag(tag).text(path.text.clone())
        }
        _ => call,
    }
}

/// The locals that a match against this regular expression assigns.
fn named_captures(regex: Syntax<'_>) -> impl Iterator<Item = Draft<'_>> {
    let groups = regex.text().split("(?<").skip(1).filter_map(|rest| rest.split_once('>'));
    let names = groups.map(|(group, _)| group).filter(|group| !group.starts_with(['=', '!']));
    names.map(move |group| name(group, regex.span()).declaring(Declares::UnlessVisible))
}

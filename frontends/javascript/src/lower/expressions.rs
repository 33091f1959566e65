//! Names, members, calls, operators and literal collections.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax, numbers};

use super::literals::NUMBER;
use super::{Lowerer, entry, functions, has_token, modules, unscoped};

/// Second names of matchers, each with the one that it stands for.
const MATCHER_ALIASES: &[(&str, &str)] = &[
    ("lastCalledWith", "toHaveBeenLastCalledWith"),
    ("lastReturnedWith", "toHaveLastReturnedWith"),
    ("nthCalledWith", "toHaveBeenNthCalledWith"),
    ("nthReturnedWith", "toHaveNthReturnedWith"),
    ("toBeCalled", "toHaveBeenCalled"),
    ("toBeCalledTimes", "toHaveBeenCalledTimes"),
    ("toBeCalledWith", "toHaveBeenCalledWith"),
    ("toReturn", "toHaveReturned"),
    ("toReturnTimes", "toHaveReturnedTimes"),
    ("toReturnWith", "toHaveReturnedWith"),
    ("toThrowError", "toThrow"),
];

impl<'s> Lowerer<'s> {
    pub(super) fn identifier(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let number = |text| Draft::new(Kind::Float, syntax.span()).text(text).tag(NUMBER);
        match syntax.text() {
            "NaN" => number("NaN"),
            "Infinity" => number("inf"),
            "undefined" => Draft::new(Kind::Null, syntax.span()).tag("undefined"),
            text if text.ends_with(')') => modules::repaired_import_type(syntax),
            _ => self.leaf(syntax, Kind::Name),
        }
    }

    pub(super) fn member(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(object), Some(property)) = (syntax.field("object"), syntax.field("property")) else {
            return self.keep(syntax);
        };
        let alias =
            MATCHER_ALIASES.iter().find(|(alias, _)| *alias == property.text() && object.text().starts_with("expect"));
        let name = alias.map_or(property.text(), |(_, matcher)| matcher);
        let member = Draft::new(Kind::Member, syntax.span()).text(name).tag(chain_tag(syntax));
        self.postfix(object, Role::Object, member.flag_if(property.text().starts_with('#'), Flags::PRIVATE))
    }

    pub(super) fn subscript(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(object) = syntax.field("object") else { return self.keep(syntax) };
        let handled = ["object", "optional_chain", "?."];
        let index = self.shaped_without(syntax, Kind::Index, &[("index", Role::Argument)], &handled);
        self.postfix(object, Role::Object, index.tag(chain_tag(syntax)))
    }

    pub(super) fn call(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(callee), Some(arguments)) = (syntax.field("function"), syntax.field("arguments")) else {
            return self.keep(syntax);
        };
        if let Some(import) = modules::loaded_module(syntax) {
            return import;
        }
        let mut call = Draft::new(Kind::Call, syntax.span()).tag(chain_tag(syntax));
        call = call.children(Role::Extra, self.lower_field(syntax, "type_arguments"));
        if arguments.kind() == "template_string" {
            // Type arguments that a repair hid from the grammar still count.
            let gap = Span { start: callee.span().end, end: arguments.span().start };
            let hidden = Some(syntax.tree().text(gap).trim()).filter(|text| text.starts_with('<'));
            call = call.children(Role::Extra, hidden.map(|text| Draft::new(Kind::Token, gap).text(text)));
            call = call.tag("tagged").child(Role::Argument, self.raw_template(arguments));
        } else {
            self.add_children(&mut call, arguments, &[("*", Role::Argument)], &[]);
            modules::mark_mocked_module(&mut call, callee);
            functions::mark_fixture_values(&mut call, callee);
        }
        self.postfix(callee, Role::Callee, call)
    }

    pub(super) fn construct(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("constructor", Role::Callee)];
        let mut construct = self.shaped_without(syntax, Kind::Construct, &shape, &["new", "arguments"]);
        if let Some(arguments) = syntax.field("arguments") {
            self.add_children(&mut construct, arguments, &[("*", Role::Argument)], &[]);
        }
        construct
    }

    pub(super) fn non_null(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(operand) = syntax.named_children().next() else { return self.keep(syntax) };
        self.postfix(operand, Role::Operand, Draft::new(Kind::Operator, syntax.span()).text("!!"))
    }

    /// Makes `head` the first child of `outer`. The grammar reads `await f<T>(x)` as `(await f)<T>(x)`
    /// and `a + b!` as `(a + b)!`; without parentheses, what follows belongs to the last operand.
    fn postfix(&mut self, head: Syntax<'s>, role: Role, outer: Draft<'s>) -> Draft<'s> {
        let lowered = self.lower(head);
        attach(lowered, role, outer, head.span().end)
    }

    pub(super) fn parenthesized(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        // `(a?.b).c` fails where `a?.b.c` does not.
        let continues = matches!(syntax.field_name(), "object" | "function");
        let head = |link: &Syntax<'s>| link.field("object").or_else(|| link.field("function"));
        let mut links = std::iter::successors(syntax.named_children().next(), head);
        if continues && links.any(|link| !chain_tag(link).is_empty()) { self.keep(syntax) } else { self.unwrap(syntax) }
    }

    pub(super) fn operator(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(operator) = syntax.field("operator") else { return self.keep(syntax) };
        if let (Some(operand), "-") = (syntax.field("argument"), operator.kind()) {
            return numbers::negated(self.lower(operand), syntax.span());
        }
        let is_postfix = operator.span().end == syntax.span().end;
        let draft = self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["operator"]);
        draft.text(operator.text()).tag(match operator.kind() {
            "in" => "key",
            _ if is_postfix => "postfix",
            _ => "",
        })
    }

    pub(super) fn prefixed(&mut self, syntax: Syntax<'s>, operator: &'static str) -> Draft<'s> {
        self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &[operator]).text(operator)
    }

    pub(super) fn cast(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut parts = syntax.named_children();
        let (operand, target) = match (parts.next(), parts.next()) {
            (Some(target), Some(operand)) if syntax.kind() == "type_assertion" => (operand, self.only_child(target)),
            (Some(operand), Some(target)) => (operand, self.lower(target)),
            (Some(operand), None) => (operand, unscoped("const", syntax.span())),
            _ => return self.keep(syntax),
        };
        let tag = if syntax.kind() == "satisfies_expression" { "satisfies" } else { "" };
        let cast = Draft::new(Kind::Operator, syntax.span()).text("as").tag(tag);
        cast.child(Role::Operand, self.lower(operand)).child(Role::Type, target)
    }

    pub(super) fn assign(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("left", Role::Target), ("right", Role::Value)];
        let operator = syntax.field("operator").and_then(|operator| operator.text().strip_suffix('='));
        let assign = self.shaped_without(syntax, Kind::Assign, &shape, &["operator"]).text(operator.unwrap_or(""));
        // The TypeScript grammar takes a `using` declaration for an assignment.
        if has_token(syntax, "using") { assign.declaring(Declares::InBlock) } else { assign }
    }

    pub(super) fn array(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut array = Draft::new(Kind::Collection, syntax.span());
        let mut after_element = false;
        for child in syntax.children() {
            if child.is_named() {
                array.push(Role::Element, self.lower(child));
            } else if child.kind() == "," && !after_element {
                array.push(Role::Element, Draft::new(Kind::Token, child.span()).text("hole"));
            }
            after_element = child.is_named();
        }
        array
    }

    pub(super) fn pair(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(key), Some(value)) = (syntax.field("key"), syntax.field("value")) else { return self.keep(syntax) };
        let pair = entry(self.key(key), self.lower(value));
        // Only the plain spelling `__proto__: value` sets the prototype.
        let sets_prototype = key.kind() != "computed_property_name" && pair.children[0].text == "__proto__";
        self.documented(
            Draft { span: syntax.span(), ..pair }.tag(if sets_prototype { "prototype" } else { "" }),
            syntax,
        )
    }

    pub(super) fn key(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.kind() == "property_identifier" {
            return self.leaf(syntax, Kind::Text);
        }
        match self.lower(syntax) {
            number if number.kind == Kind::Integer && number.text != "-0" => {
                Draft { kind: Kind::Text, tag: "", ..number }
            }
            key => key,
        }
    }

    /// `{ width = 1 }` in a pattern.
    pub(super) fn shorthand_with_default(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(name) = syntax.field("left").filter(|left| left.is_leaf()) else { return self.keep(syntax) };
        let default = Draft::new(Kind::Assign, syntax.span()).child(Role::Target, self.identifier(name));
        entry(self.leaf(name, Kind::Text), default.children(Role::Value, self.lower_field(syntax, "right")))
    }
}

/// An operator that ends where the head does has no parentheses around it.
fn attach<'s>(mut head: Draft<'s>, role: Role, mut outer: Draft<'s>, head_end: u32) -> Draft<'s> {
    let is_open = head.kind == Kind::Operator && head.span.end == head_end && head.text != "!!";
    let ends_the_head = |last: &mut Draft<'s>| is_open && last.role == Role::Operand;
    match head.children.pop_if(ends_the_head) {
        Some(last) => {
            head.span.end = outer.span.end;
            outer.span.start = last.span.start;
            head.child(Role::Operand, attach(last, role, outer, head_end))
        }
        None => {
            outer.children.insert(0, head.role(role));
            outer
        }
    }
}

fn chain_tag(syntax: Syntax<'_>) -> &'static str {
    if syntax.children().any(|child| matches!(child.kind(), "optional_chain" | "?.")) { "?." } else { "" }
}

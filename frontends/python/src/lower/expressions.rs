//! Calls, members, operators and comprehensions.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax, numbers};

use super::{Lowerer, keyword, only, parts};

/// Flat syntax that is longer than this is kept flat, so that it cannot deepen the tree without bound.
const LONGEST_CHAIN: usize = 12;

impl<'s> Lowerer<'s> {
    pub(super) fn member(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(object), Some(name)) = (parts(syntax).next(), parts(syntax).last()) else { return self.keep(syntax) };
        let member = Draft::new(Kind::Member, syntax.span()).text(name.text());
        lift_spread(
            member.flag_if(self.is_mangled(name.text()), Flags::PRIVATE).child(Role::Object, self.lower(object)),
        )
    }

    pub(super) fn call(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(callee), Some(arguments)) = (syntax.field("function"), syntax.field("arguments")) else {
            return self.keep(syntax);
        };
        if callee.text() == "super" && parts(arguments).next().is_none_or(|class| Some(class.text()) == self.class_name)
        {
            return Draft::new(Kind::Super, syntax.span());
        }
        let call = Draft::new(Kind::Call, syntax.span()).child(Role::Callee, self.lower(callee));
        lift_spread(match arguments.kind() {
            "argument_list" => call.children(Role::Argument, parts(arguments).map(|argument| self.lower(argument))),
            _ => call.child(Role::Argument, self.lower(arguments)),
        })
    }

    pub(super) fn keyword_argument(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let key = syntax.field("name").map(|name| self.leaf(name, Kind::Text));
        let value = self.lower_field(syntax, "value");
        Draft::new(Kind::Entry, syntax.span()).children(Role::Key, key).children(Role::Value, value)
    }

    pub(super) fn subscript(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let object = parts(syntax).next().map(|object| self.lower(object));
        let index = Draft::new(Kind::Index, syntax.span()).children(Role::Object, object);
        let list = syntax.child_of_kind("type_parameter").unwrap_or(syntax);
        let arguments = parts(list).skip(usize::from(list == syntax));
        lift_spread(match only(arguments.clone()) {
            Some(single) if list.child_of_kind(",").is_some() => {
                let tuple = Draft::new(Kind::Collection, single.span()).tag("tuple");
                index.child(Role::Argument, tuple.child(Role::Element, self.lower(single)))
            }
            Some(slice) if slice.kind() == "slice" => index.tag("slice").children(Role::Argument, self.slice(slice)),
            _ => index.children(Role::Argument, arguments.map(|argument| self.lower(argument))),
        })
    }

    /// The start, the end and any step; one that is left out is `None`, as it is to Python.
    fn slice(&mut self, syntax: Syntax<'s>) -> Vec<Draft<'s>> {
        let mut ends = vec![Draft::new(Kind::Null, syntax.span()); 2];
        let mut position = 0;
        for child in syntax.children() {
            match child.kind() {
                ":" => position += 1,
                "line_continuation" => {}
                _ if position < 2 => ends[position] = self.lower(child),
                _ => ends.push(self.lower(child)),
            }
        }
        ends
    }

    pub(super) fn operator(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(operator) = operator_of(syntax) else { return self.keep(syntax) };
        // The grammar binds these tighter than Python does, so its tree is that of other code.
        let misgrouped = match operator {
            "&" => "^",
            "await" => "**",
            _ => "",
        };
        if parts(syntax).any(|operand| operand.kind() == "binary_operator" && operator_of(operand) == Some(misgrouped))
        {
            return self.keep(syntax);
        }
        if let Some(operand) = only(parts(syntax)).filter(|_| operator == "-") {
            return numbers::negated(self.lower(operand), syntax.span());
        }
        let text = match operator {
            "and" => "&&",
            "or" => "||",
            "not" => "!",
            other => other,
        };
        lift_spread(operation(text, syntax.span(), parts(syntax).map(|operand| self.lower(operand))))
    }

    /// `a < b < c` is `a < b && b < c`, with a tag because `b` runs only once.
    pub(super) fn comparison(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let operands: Vec<_> = parts(syntax).collect();
        let middle = operands.get(1..operands.len().saturating_sub(1)).unwrap_or_default();
        // A middle operand is lowered twice, which nested chains would make exponential.
        let nests = |operand: &Syntax<'s>| operand.subtree().any(|node| node.kind() == "comparison_operator");
        if middle.len() > LONGEST_CHAIN || middle.iter().any(nests) {
            return self.keep(syntax);
        }
        let operators = syntax.children().filter(|child| !child.is_named());
        let pairs = operands.windows(2).zip(operators).map(|(pair, operator)| {
            let (span, sides) = (pair[0].span().to(pair[1].span()), [self.lower(pair[0]), self.lower(pair[1])]);
            match operator.kind() {
                "is" => operation("===", span, sides),
                "is not" => operation("!==", span, sides),
                "not in" => operation("!", span, [operation("in", span, sides)]),
                other => operation(other, span, sides),
            }
        });
        let chain = pairs.reduce(|left, right| operation("&&", syntax.span(), [left, right]).tag("chained"));
        chain.unwrap_or_else(|| self.keep(syntax))
    }

    pub(super) fn conditional(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        // The grammar reads `x := a if c else b` as `(x := a) if c else b`.
        if syntax.child_of_kind("named_expression").is_some() {
            return self.keep(syntax);
        }
        let mut branch = self.ordered(syntax, Kind::Branch, &[Role::Then, Role::Condition, Role::Else]);
        if branch.children.len() > 1 {
            branch.children.swap(0, 1);
        }
        branch.tag("expression")
    }

    /// The built-in `dict` of a comprehension of entries.
    pub(super) fn dictionary_comprehension(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let dict = Draft::new(Kind::Name, syntax.span()).text("dict").declaring(Declares::Unscoped);
        Draft::new(Kind::Call, syntax.span())
            .child(Role::Callee, dict)
            .child(Role::Argument, self.comprehension(syntax))
    }

    pub(super) fn comprehension(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let clauses: Vec<_> = parts(syntax).skip(1).collect();
        let Some(body) = syntax.field("body").filter(|_| clauses.len() <= LONGEST_CHAIN) else {
            return self.keep(syntax);
        };
        let mut inner = self.lower(body);
        for (position, &clause) in clauses.iter().enumerate().rev() {
            inner = if clause.kind() == "for_in_clause" {
                let target = self.lower_field(clause, "left").map(|target| target.declaring(Declares::InBlock));
                let sources =
                    parts(clause).skip(1).map(|source| self.lower(source).flag_if(position == 0, Flags::OUTSIDE));
                let each = Draft::new(Kind::Loop, syntax.span()).tag(keyword(clause, "async"));
                each.children(Role::Target, target).children(Role::Value, sources).child(Role::Body, inner)
            } else {
                Draft::new(Kind::Branch, syntax.span())
                    .child(Role::Condition, self.lower(clause))
                    .child(Role::Then, inner)
            };
        }
        Draft::new(Kind::Collection, syntax.span()).tag("comprehension").flag(Flags::SCOPE).child(Role::Element, inner)
    }
}

fn operator_of(syntax: Syntax<'_>) -> Option<&'static str> {
    syntax.children().find(|child| !child.is_named()).map(Syntax::kind)
}

fn operation<'s>(operator: &'s str, span: Span, operands: impl IntoIterator<Item = Draft<'s>>) -> Draft<'s> {
    Draft::new(Kind::Operator, span).text(operator).children(Role::Operand, operands)
}

/// The grammar may read `*a.b()` as `(*a).b()`; this moves the star back outside.
fn lift_spread(mut draft: Draft<'_>) -> Draft<'_> {
    let Some(first) = draft.children.first_mut().filter(|first| first.kind == Kind::Spread) else { return draft };
    let Some(operand) = first.children.pop() else { return draft };
    let spread = Draft::new(Kind::Spread, draft.span);
    draft.span.start = operand.span.start;
    *first = operand.role(first.role);
    spread.child(Role::Value, draft)
}

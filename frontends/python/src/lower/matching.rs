//! `match` statements. A case that lists values is understood; any other pattern is kept whole.

use testaudit_ir::{Draft, Kind, Role};
use testaudit_syntax::{Lower, Syntax, numbers};

use super::{Lowerer, only, parts};

impl<'s> Lowerer<'s> {
    pub(super) fn match_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut subjects: Vec<_> = syntax.fields("subject").map(|subject| self.lower_any(subject)).collect();
        if syntax.child_of_kind(",").is_some() {
            subjects = vec![Draft::new(Kind::Collection, syntax.span()).tag("tuple").children(Role::Element, subjects)];
        }
        let cases = syntax.field("body").into_iter().flat_map(parts).map(|case| self.case(case));
        Draft::new(Kind::Switch, syntax.span()).children(Role::Value, subjects).children(Role::Element, cases)
    }

    fn case(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let head = syntax.children().filter(|child| !matches!(child.kind(), "case" | ":" | "block"));
        let conditions = match only(head.clone()) {
            Some(wildcard) if wildcard.text() == "_" => Vec::new(),
            Some(pattern) => self.alternatives(pattern),
            None => vec![Draft::new(Kind::Other, syntax.span()).tag("case").children(Role::Extra, self.patterns(head))],
        };
        let body = self.lower_field(syntax, "consequence");
        Draft::new(Kind::Case, syntax.span()).children(Role::Condition, conditions).children(Role::Body, body)
    }

    fn alternatives(&mut self, pattern: Syntax<'s>) -> Vec<Draft<'s>> {
        let list = only(pattern.children()).filter(|union| union.kind() == "union_pattern").unwrap_or(pattern);
        let mut alternatives = self.patterns(list.children().filter(|child| child.kind() != "|"));
        // A bare name captures; it is no value to compare with.
        for capture in alternatives.iter_mut().filter(|alternative| alternative.kind == Kind::Name) {
            *capture = Draft::new(Kind::Other, capture.span).tag("capture").child(Role::Extra, capture.clone());
        }
        alternatives
    }

    fn patterns(&mut self, children: impl Iterator<Item = Syntax<'s>>) -> Vec<Draft<'s>> {
        let mut lowered: Vec<Draft<'s>> = Vec::new();
        for child in children {
            let pattern = self.pattern(child);
            match lowered.pop_if(|sign| sign.kind == Kind::Token && sign.text == "-") {
                Some(sign) => lowered.push(numbers::negated(pattern, sign.span.to(child.span()))),
                None => lowered.push(pattern),
            }
        }
        lowered
    }

    fn pattern(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let parent = syntax.parent().map_or("", Syntax::kind);
        match syntax.kind() {
            "identifier" if parent == "keyword_pattern" => self.leaf(syntax, Kind::Token),
            "identifier" => self.target(syntax),
            "dotted_name" => match only(parts(syntax)).filter(|_| parent != "class_pattern") {
                Some(capture) => self.target(capture),
                None => self.dotted_value(syntax),
            },
            kind if kind.ends_with("_pattern") && syntax.fault().is_none() => {
                let inside = self.patterns(syntax.children());
                Draft::new(Kind::Other, syntax.span()).tag(kind).children(Role::Extra, inside)
            }
            _ => self.lower_any(syntax),
        }
    }

    fn dotted_value(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        const LONGEST_PATH: usize = 16;
        let Some(first) = parts(syntax).next().filter(|_| parts(syntax).count() <= LONGEST_PATH) else {
            return self.leaf(syntax, Kind::Token);
        };
        parts(syntax).skip(1).fold(self.lower(first), |object, name| {
            Draft::new(Kind::Member, first.span().to(name.span())).text(name.text()).child(Role::Object, object)
        })
    }
}

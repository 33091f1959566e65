//! Types and annotations.

use testaudit_ir::{Declares, Draft, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowering, name, token};

/// `int[]` is lowered as the generic type `[]<int>`, so that it is never taken for its element.
pub(crate) const ARRAY: &str = "[]";

/// A name, or the chain of members that [`super::repair`] made one identifier of.
pub(super) fn type_name(syntax: Syntax<'_>) -> Draft<'_> {
    let mut parts = syntax.text().split('.');
    let first = Draft::new(Kind::Name, syntax.span()).text(parts.next().unwrap_or_default()).tag("type");
    parts.fold(first, |object, part| Draft::new(Kind::Member, syntax.span()).text(part).child(Role::Object, object))
}

pub(super) fn array_name(at: Syntax<'_>) -> Draft<'_> {
    Draft::new(Kind::Name, at.span()).text(ARRAY).declaring(Declares::Unscoped)
}

/// `element` in one array type for each pair of brackets among `dimensions`.
pub(super) fn with_dimensions<'s>(element: Draft<'s>, dimensions: impl IntoIterator<Item = Syntax<'s>>) -> Draft<'s> {
    /// The virtual machine allows no more, and the depth of the tree must stay bounded.
    const MOST: usize = 255;
    let brackets = dimensions.into_iter().flat_map(Syntax::children).filter(|child| child.kind() == "[");
    brackets.take(MOST).fold(element, |element, bracket| {
        Draft::new(Kind::Index, element.span).child(Role::Object, array_name(bracket)).child(Role::Argument, element)
    })
}

impl<'s> Lowering {
    pub(super) fn qualified_name(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(object), Some(last)) = (syntax.named_children().next(), syntax.named_children().last()) else {
            return self.keep(syntax);
        };
        let mut member = Draft::new(Kind::Member, syntax.span()).text(last.text());
        for child in syntax.named_children().filter(|child| *child != last) {
            member.push(if child == object { Role::Object } else { Role::Extra }, self.lower(child));
        }
        member
    }

    pub(super) fn generic_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut generic = self.shaped_without(syntax, Kind::Index, &[("*", Role::Object)], &["type_arguments"]);
        if let Some(arguments) = syntax.child_of_kind("type_arguments") {
            self.add_children(&mut generic, arguments, &[("*", Role::Argument)], &["<", ">"]);
        }
        generic
    }

    pub(super) fn array_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match self.lower_field(syntax, "element") {
            Some(element) => Draft { span: syntax.span(), ..with_dimensions(element, syntax.field("dimensions")) },
            None => self.keep(syntax),
        }
    }

    /// The type itself, as an index with no arguments that holds the annotations.
    pub(super) fn annotated_type(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("annotation", Role::Annotation), ("marker_annotation", Role::Annotation), ("*", Role::Object)];
        self.shaped(syntax, Kind::Index, &shape).tag("annotated")
    }

    pub(super) fn type_parameter(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let declared = syntax.child_of_kind("type_identifier").map(|declared| name(declared, Declares::InBlock));
        let parameter = self.shaped_without(syntax, Kind::Other, &[], &["type_identifier"]);
        parameter.tag(syntax.kind()).children(Role::Extra, declared)
    }

    /// `@A(x, key = y)` is a call; the element `value` is its positional argument, however written.
    pub(super) fn annotation(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(mut value) = self.lower_field(syntax, "name") else { return self.keep(syntax) };
        let elements = syntax.field("arguments").into_iter().flat_map(Syntax::named_children);
        let elements: Vec<_> = elements.map(|element| self.annotation_element(element)).collect();
        if !elements.is_empty() {
            value = Draft::new(Kind::Call, syntax.span()).child(Role::Callee, value).children(Role::Argument, elements);
        }
        Draft::new(Kind::Annotation, syntax.span()).child(Role::Value, value)
    }

    fn annotation_element(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(key), Some(value)) = (syntax.field("key"), syntax.field("value")) else { return self.lower(syntax) };
        if key.text() == "value" {
            return self.lower(value);
        }
        let key = Draft { kind: Kind::Text, ..token(key) };
        Draft::new(Kind::Entry, syntax.span()).child(Role::Key, key).child(Role::Value, self.lower(value))
    }
}

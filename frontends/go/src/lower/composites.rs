//! Composite literals: structs, slices, arrays and maps.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowering, is_exported, operator};

impl<'s> Lowering<'s> {
    pub(super) fn composite(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let (written, body) = (syntax.field("type")?, syntax.field("body")?);
        let mut lowered_type = self.lower(written);
        if written.kind() != "struct_type" {
            name_anonymous_structs(&mut lowered_type);
        }
        Some(self.literal(syntax.span(), Some(written), Some(lowered_type), body))
    }

    /// `written` is the literal's type in the source, where this file shows it.
    fn literal(
        &mut self,
        span: Span,
        written: Option<Syntax<'s>>,
        lowered_type: Option<Draft<'s>>,
        body: Syntax<'s>,
    ) -> Draft<'s> {
        let (mut literal, role) = match written.map_or("", Syntax::kind) {
            "map_type" => (Draft::new(Kind::Record, span).children(Role::Type, lowered_type), Role::Element),
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                (Draft::new(Kind::Collection, span).children(Role::Type, lowered_type), Role::Element)
            }
            // Where another file has the type, the values are still in sight.
            _ if lowered_type.is_none() => {
                let kind = if body.child_of_kind("keyed_element").is_some() { Kind::Record } else { Kind::Collection };
                (Draft::new(kind, span), Role::Element)
            }
            _ => (Draft::new(Kind::Construct, span).tag("fields").children(Role::Callee, lowered_type), Role::Argument),
        };
        let underlying = written.map(|written| self.named_types.get(written.text()).copied().unwrap_or(written));
        // The structs without a name in another declaration's type are out of this literal's reach.
        let element_type = |field| {
            let found = underlying?.field(field)?;
            (underlying == written || !found.subtree().take(64).any(|part| part.kind() == "struct_type"))
                .then_some(found)
        };
        let (key_type, value_type) = (element_type("key"), element_type("element").or_else(|| element_type("value")));
        for element in body.named_children() {
            let lowered = match (element.field("key"), element.field("value")) {
                (Some(key), Some(value)) => {
                    let key = field_key(key, underlying).unwrap_or_else(|| self.element(key, key_type));
                    let entry = Draft::new(Kind::Entry, element.span()).child(Role::Key, key);
                    entry.child(Role::Value, self.element(value, value_type))
                }
                _ => self.element(element, value_type),
            };
            literal.push(role, lowered);
        }
        literal
    }

    /// An element that leaves out its type gets the one that the literal around it implies.
    fn element(&mut self, element: Syntax<'s>, implied: Option<Syntax<'s>>) -> Draft<'s> {
        if element.fault().is_some() {
            return self.lower(element);
        }
        let Some(body) = element.child_of_kind("literal_value") else { return self.unwrap(element) };
        let pointee =
            implied.filter(|implied| implied.kind() == "pointer_type").and_then(|it| it.named_children().next());
        let written = pointee.or(implied);
        let lowered_type = written.and_then(|written| self.implied_type(written));
        let literal = self.literal(body.span(), written, lowered_type, body);
        if pointee.is_some() { operator("&", body.span()).child(Role::Operand, literal) } else { literal }
    }

    fn implied_type(&mut self, written: Syntax<'s>) -> Option<Draft<'s>> {
        if written.kind() == "struct_type" {
            return Some(anonymous_name(written.span()));
        }
        let mut copy = self.may_copy(written).then(|| self.lower(written))?;
        for_each_anonymous_struct(&mut copy, &mut |class| *class = anonymous_name(class.span).role(class.role));
        Some(copy)
    }
}

/// A bare name as a key is a field's, unless the literal is known to be no struct that has such a field.
fn field_key<'s>(key: Syntax<'s>, literal_type: Option<Syntax<'s>>) -> Option<Draft<'s>> {
    let name = key.child_of_kind("identifier")?;
    let is_field = match literal_type.map_or("", Syntax::kind) {
        "map_type" | "slice_type" | "array_type" | "implicit_length_array_type" => false,
        "qualified_type" => is_exported(name.text()),
        _ => true,
    };
    let field = Draft::new(Kind::Text, name.span()).tag("field").text(name.text());
    is_field.then(|| field.flag_if(!is_exported(name.text()), Flags::PRIVATE))
}

/// Gives a table's row type a name, so that each row refers to one class and holds no copy of it.
fn name_anonymous_structs(container: &mut Draft<'_>) {
    for_each_anonymous_struct(container, &mut |class| {
        class.children.insert(0, anonymous_name(class.span).declaring(Declares::InBlock).role(Role::Name));
    });
}

fn for_each_anonymous_struct<'s>(written: &mut Draft<'s>, visit: &mut impl FnMut(&mut Draft<'s>)) {
    match written.kind {
        Kind::Class if written.tag == "struct" => visit(written),
        Kind::Index | Kind::Operator => {
            written.children.iter_mut().for_each(|child| for_each_anonymous_struct(child, visit));
        }
        _ => {}
    }
}

fn anonymous_name<'s>(class: Span) -> Draft<'s> {
    Draft::new(Kind::Name, class).text(format!("struct@{}", class.start))
}

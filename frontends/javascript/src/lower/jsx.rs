//! JSX. An element is a call of its component with a record of properties.

use std::borrow::Cow;

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, entry, literals, unscoped};

impl<'s> Lowerer<'s> {
    pub(super) fn element(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let opening = syntax.field("open_tag").unwrap_or(syntax);
        let call = Draft::new(Kind::Call, syntax.span()).tag("jsx").child(Role::Callee, self.component(opening));
        let call = call.children(Role::Extra, self.lower_field(opening, "type_arguments"));
        let mut properties = Draft::new(Kind::Record, syntax.span());
        for attribute in opening.fields("attribute") {
            properties.push(Role::Element, self.attribute(attribute));
        }
        let content = self.content(syntax);
        if !content.children.is_empty() {
            properties.push(Role::Element, entry(Draft::new(Kind::Text, opening.span()).text("children"), content));
        }
        // The grammar accepts any closing tag, but no compiler does.
        let stray = syntax.field("close_tag").filter(|closing| tag_name(*closing) != tag_name(opening));
        call.child(Role::Argument, properties)
            .children(Role::Extra, stray.map(|tag| Draft::new(Kind::Error, tag.span())))
    }

    /// A name in lower case is a tag of the host and no variable.
    fn component(&mut self, opening: Syntax<'s>) -> Draft<'s> {
        let is_variable = |name: &Syntax<'s>| match name.kind() {
            "identifier" => !name.text().starts_with(char::is_lowercase) && !name.text().contains('-'),
            kind => kind != "jsx_namespace_name",
        };
        match opening.field("name") {
            Some(name) if is_variable(&name) => self.lower(name),
            name => unscoped("", opening.span()).text(format!("<{}>", name.map_or("", Syntax::text))),
        }
    }

    fn attribute(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut parts = syntax.named_children();
        let Some(name) = parts.next().filter(|_| syntax.kind() == "jsx_attribute") else {
            return self.only_child(syntax);
        };
        let value = match parts.next() {
            None => Draft::new(Kind::Boolean, name.span()).text("true"),
            Some(value) if value.kind() == "string" => text(literals::unquoted(value).into(), value.span()),
            Some(value) if value.kind() == "jsx_expression" => self.only_child(value),
            Some(value) => self.lower(value),
        };
        entry(self.leaf(name, Kind::Text), value)
    }

    /// Text is read from between the other children, since the grammar drops some of its spaces.
    fn content(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut content = Draft::new(Kind::Collection, syntax.span()).tag("jsx");
        let Some(mut start) = syntax.field("open_tag").map(|opening| opening.span().end) else { return content };
        for child in syntax.named_children().skip(1) {
            if matches!(child.kind(), "jsx_text" | "html_character_reference") {
                continue;
            }
            let gap = Span { start, end: child.span().start };
            let shown = without_layout(syntax.tree().text(gap));
            content = content.children(Role::Element, (!shown.is_empty()).then(|| text(shown, gap)));
            match child.kind() {
                "jsx_closing_element" => {}
                "jsx_expression" if child.named_children().next().is_none() => {}
                "jsx_expression" => content.push(Role::Element, self.only_child(child)),
                _ => content.push(Role::Element, self.lower(child)),
            }
            start = child.span().end;
        }
        content
    }
}

fn tag_name(tag: Syntax<'_>) -> Option<&str> {
    tag.field("name").map(Syntax::text)
}

/// Character references stay as written, so text that may hold one is told from a plain string.
fn text(written: Cow<'_, str>, span: Span) -> Draft<'_> {
    Draft::new(Kind::Text, span).tag(if written.contains('&') { "jsx" } else { "" }).text(written)
}

/// JSX drops the white space around each line break, and joins the lines that remain with a space.
fn without_layout(written: &str) -> Cow<'_, str> {
    let Some(last) = written.matches('\n').count().checked_sub(1).map(|breaks| breaks + 1) else {
        return written.into();
    };
    let lines = written.split('\n').enumerate().map(|(number, line)| {
        let line = if number > 0 { line.trim_start_matches([' ', '\t']) } else { line };
        if number < last { line.trim_end_matches([' ', '\t']) } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").into()
}

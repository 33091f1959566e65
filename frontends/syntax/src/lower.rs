//! Lowering that keeps by default: a child that a frontend does not name is kept, not dropped.

use testaudit_ir::{Draft, Kind, Role};

use crate::tree::Syntax;

/// Says which role each child of a syntax node takes. A key is a field name, a node kind, or `*`
/// for any other named child.
pub type Shape = [(&'static str, Role)];

pub trait Lower<'s>: Sized {
    /// Lowers sound syntax. Kinds that the frontend does not model go to [`Lower::keep`].
    fn lower_sound(&mut self, syntax: Syntax<'s>) -> Draft<'s>;

    /// Lowers any node; an error keeps its children, so that tests inside it are still found.
    fn lower(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match syntax.fault() {
            Some(fault) => self.shaped(syntax, Kind::Error, &[("*", Role::Statement)]).text(fault),
            None => self.lower_sound(syntax),
        }
    }

    /// A generic node with all its children and all its tokens but separators.
    fn keep(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.is_leaf() {
            return token(syntax);
        }
        let kept: Vec<_> = syntax.children().filter(|child| !matches!(child.kind(), "," | ";" | "\n")).collect();
        let children = kept.into_iter().map(|child| self.lower_any(child));
        Draft::new(Kind::Other, syntax.span()).tag(syntax.kind()).children(Role::Extra, children)
    }

    /// A node of `kind` whose children take the roles of `shape`. Any other child is kept as
    /// [`Role::Extra`], punctuation aside.
    fn shaped(&mut self, syntax: Syntax<'s>, kind: Kind, shape: &Shape) -> Draft<'s> {
        self.shaped_without(syntax, kind, shape, &[])
    }

    /// Like [`Lower::shaped`], but leaves out the fields and kinds in `handled`: keywords that the
    /// kind already implies, and children that the caller lowers itself.
    fn shaped_without(&mut self, syntax: Syntax<'s>, kind: Kind, shape: &Shape, handled: &[&str]) -> Draft<'s> {
        let mut draft = Draft::new(kind, syntax.span());
        self.add_children(&mut draft, syntax, shape, handled);
        draft
    }

    /// Adds the children of `syntax` to `draft`, as [`Lower::shaped_without`] does. It flattens a
    /// wrapper such as an argument list into its parent.
    fn add_children(&mut self, draft: &mut Draft<'s>, syntax: Syntax<'s>, shape: &Shape, handled: &[&str]) {
        for child in syntax.children() {
            let is_key = |key: &str| key == child.field_name() || key == child.kind();
            if child.fault().is_none() && (is_punctuation(child) || handled.iter().any(|key| is_key(key))) {
                continue;
            }
            let named = shape.iter().find(|(key, _)| *key != "*" && is_key(key));
            let role = named.or_else(|| shape.iter().find(|(key, _)| *key == "*" && child.is_named()));
            draft.push(role.map_or(Role::Extra, |(_, role)| *role), self.lower_any(child));
        }
    }

    /// Lowers a named node, and keeps an unnamed one as a token.
    fn lower_any(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.is_named() || syntax.fault().is_some() { self.lower(syntax) } else { token(syntax) }
    }

    fn lower_field(&mut self, syntax: Syntax<'s>, field: &str) -> Option<Draft<'s>> {
        syntax.field(field).map(|child| self.lower_any(child))
    }

    /// Lowers a wrapper, such as parentheses, to its only named child; with several it is kept.
    fn unwrap(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut inside = syntax.children().filter(|child| !is_punctuation(*child));
        match (inside.next(), inside.next()) {
            (Some(only), None) => self.lower_any(only),
            _ => self.keep(syntax),
        }
    }

    /// A leaf of `kind` whose text is the source text.
    fn leaf(&mut self, syntax: Syntax<'s>, kind: Kind) -> Draft<'s> {
        Draft::new(kind, syntax.span()).text(syntax.text())
    }

    /// The comments directly above `syntax`, as a [`Kind::Doc`].
    fn doc_above(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let span = syntax.tree().comment_before(syntax.span().start)?;
        Some(Draft::new(Kind::Doc, span).text(syntax.tree().text(span)))
    }
}

fn token(syntax: Syntax<'_>) -> Draft<'_> {
    Draft::new(Kind::Token, syntax.span()).text(syntax.text())
}

fn is_punctuation(syntax: Syntax<'_>) -> bool {
    !syntax.is_named()
        && matches!(syntax.kind(), "(" | ")" | "[" | "]" | "{" | "}" | "," | ";" | ":" | "." | "=" | "\n")
}

/// Whether a statement plainly never runs on into the next.
pub fn leaves(statement: &Draft<'_>) -> bool {
    match statement.kind {
        Kind::Block => statement.children.last().is_some_and(leaves),
        kind => matches!(kind, Kind::Jump | Kind::Return | Kind::Throw),
    }
}

//! RSpec's shorthands, written out. Each of them runs code that stands nowhere in the source, and
//! both audits need a node for that code.

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::Lower;

use super::{Lowerer, call_of, member, name, unscoped};
use crate::spelling::is_constant;

/// Second names of matchers, each with the one that it stands for.
const MATCHER_ALIASES: &[(&str, &str)] = &[
    ("be_a_kind_of", "be_a"),
    ("be_an", "be_a"),
    ("be_an_instance_of", "be_instance_of"),
    ("be_falsy", "be_falsey"),
    ("be_kind_of", "be_a"),
    ("equal", "be"),
    ("raise_exception", "raise_error"),
];

impl<'s> Lowerer<'s> {
    pub(super) fn written_out(&mut self, mut call: Draft<'s>, method: &str) -> Draft<'s> {
        let [callee, first, ..] = call.children.as_slice() else { return call };
        let span = callee.span;
        match method {
            "to" | "not_to" | "to_not" if callee.kind == Kind::Member => name_matcher(&mut call.children[1]),
            "should" | "should_not"
                if callee.kind == Kind::Name && !matches!(first.kind, Kind::Text | Kind::Template) =>
            {
                let verb = if method == "should" { "to" } else { "not_to" };
                call.children[0] = member(self.expect_subject(span), verb, span).role(Role::Callee);
            }
            "describe" | "context" | "fdescribe" | "fcontext"
                if first.kind == Kind::Name && is_constant(&first.text) =>
            {
                let implicit_subject = Draft::new(Kind::Construct, first.span).child(Role::Callee, first.clone());
                call.push(Role::Extra, implicit_subject);
            }
            _ => {}
        }
        call
    }

    /// `is_expected` is `expect(subject)`, and within `its(:size)` it is `expect(subject.size)`.
    pub(super) fn expect_subject(&mut self, span: Span) -> Draft<'s> {
        let mut subject = name("subject", span);
        if let Some(written) = self.attribute.take() {
            subject = attribute_of(subject, self.lower(written));
            self.attribute = Some(written);
        }
        call_of(unscoped("expect", span), span).child(Role::Argument, subject)
    }
}

fn attribute_of<'s>(subject: Draft<'s>, attribute: Draft<'s>) -> Draft<'s> {
    const LONGEST_CHAIN: usize = 16;
    let span = subject.span;
    match attribute.kind {
        Kind::Text | Kind::Symbol => (attribute.text.splitn(LONGEST_CHAIN, '.'))
            .fold(subject, |object, method| call_of(member(object, "", span).text(method.to_owned()), span)),
        Kind::Collection => {
            Draft::new(Kind::Index, span).child(Role::Object, subject).children(Role::Argument, attribute.children)
        }
        _ => call_of(member(subject, "send", span), span).child(Role::Argument, attribute),
    }
}

/// Gives the matcher that starts a chain its first name.
fn name_matcher(chain: &mut Draft<'_>) {
    if matches!(chain.kind, Kind::Call | Kind::Member) {
        chain.children.iter_mut().take(1).for_each(name_matcher);
    } else if let Some(&(_, matcher)) =
        MATCHER_ALIASES.iter().find(|(alias, _)| chain.kind == Kind::Name && *alias == chain.text)
    {
        chain.text = matcher.into();
    }
}

//! The request and the check that rswag makes for an example, written out.

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::Syntax;

use super::{block_of, call_of, member, name, parts, unscoped};

/// `run_test!` gets a block that checks the status and then runs its own, and as its extra the hook that sends the request.
pub(super) fn written_out<'s>(mut call: Draft<'s>, method: &str, syntax: Syntax<'s>) -> Draft<'s> {
    let span = call.span;
    let start = Span { end: span.start, ..span };
    if method != "run_test!" {
        return status_check(syntax, span);
    }
    let mut statements = vec![status_check(syntax, start)];
    match call.children.pop_if(|last| last.role == Role::Block) {
        Some(block) if block.kind == Kind::Function => statements.extend(given_the_response(block, start)),
        Some(other) => statements.push(call_of(other, span).child(Role::Argument, unscoped("response", start))),
        None => {}
    }
    let request = call_of(unscoped("submit_request", start), start);
    call.child(Role::Extra, block_of([request], start)).child(Role::Block, block_of(statements, span))
}

/// The statements of a block, after one that gives its parameter the response.
fn given_the_response(block: Draft<'_>, span: Span) -> Vec<Draft<'_>> {
    let mut statements = Vec::new();
    for mut part in block.children {
        match part.role {
            Role::Parameter if statements.is_empty() && !part.children.is_empty() => statements.push(
                Draft::new(Kind::Assign, part.span)
                    .child(Role::Target, part.children.swap_remove(0))
                    .child(Role::Value, unscoped("response", span)),
            ),
            Role::Body => statements.append(&mut part.children),
            _ => {}
        }
    }
    statements
}

/// `expect(response).to have_http_status(…)`, with the status of the `response` group around it.
fn status_check(syntax: Syntax<'_>, span: Span) -> Draft<'_> {
    let is_response = |call: &Syntax<'_>| {
        call.kind() == "call" && call.field("method").is_some_and(|method| method.text() == "response")
    };
    let group = std::iter::successors(syntax.parent(), |outer| outer.parent()).find(is_response);
    let written = group.and_then(|group| parts(group.field("arguments")?).next());
    let code = written.map(|code| code.text().trim_matches(['"', '\''])).filter(|code| code.parse::<u16>().is_ok());
    let status = code.map_or(name("documented_status", span), |code| Draft::new(Kind::Integer, span).text(code));
    let expect = call_of(unscoped("expect", span), span).child(Role::Argument, unscoped("response", span));
    let matcher = call_of(unscoped("have_http_status", span), span).child(Role::Argument, status);
    call_of(member(expect, "to", span), span).child(Role::Argument, matcher)
}

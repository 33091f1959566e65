//! Scope resolution, on trees built by hand.

use super::{Declares, Draft, FileId, Flags, Ir, Kind, Module, Role, Span};

/// A name whose offset identifies it.
fn name(offset: u32, declares: Declares) -> Draft<'static> {
    Draft::new(Kind::Name, Span { start: offset, end: offset }).text("x").declaring(declares)
}

fn holding(kind: Kind, statements: impl IntoIterator<Item = Draft<'static>>) -> Draft<'static> {
    Draft::new(kind, Span::default()).children(Role::Statement, statements)
}

fn assign(target: Draft<'static>, value: Draft<'static>) -> Draft<'static> {
    Draft::new(Kind::Assign, Span::default()).child(Role::Target, target).child(Role::Value, value)
}

/// For each name, in order, the offset of its binding; 0 where it is free.
fn bindings(statements: impl IntoIterator<Item = Draft<'static>>) -> Vec<u32> {
    let module = Module::new(FileId(0), String::new(), Ir::new(holding(Kind::Module, statements), "", Vec::new()));
    let names = module.root().subtree().filter(|node| node.is(Kind::Name));
    names.map(|name| name.binding().map_or(0, |binding| binding.span().start)).collect()
}

#[test]
fn a_declaration_from_here_does_not_hold_in_its_own_value_or_after_its_block() {
    let inner = [assign(name(2, Declares::FromHere), name(3, Declares::Nothing)), name(4, Declares::Nothing)];
    let block = holding(Kind::Block, inner).flag(Flags::SCOPE);
    assert_eq!(bindings([name(1, Declares::FromHere), block, name(5, Declares::Nothing)]), [1, 2, 1, 2, 1]);
}

#[test]
fn a_function_wide_name_is_hoisted_out_of_blocks_unless_it_is_disowned() {
    let block = || holding(Kind::Block, [name(3, Declares::InFunction)]).flag(Flags::SCOPE);
    let with_first =
        |declares| bindings([name(1, Declares::InFunction), holding(Kind::Function, [name(2, declares), block()])]);
    assert_eq!(with_first(Declares::Nothing), [1, 3, 3]);
    assert_eq!(with_first(Declares::Outer), [1, 1, 1]);
}

#[test]
fn hidden_and_closed_scopes_keep_names_apart() {
    let method = || holding(Kind::Function, [name(3, Declares::Nothing)]);
    let class = holding(Kind::Class, [name(2, Declares::InFunction), method()]).flag(Flags::HIDDEN);
    assert_eq!(bindings([name(1, Declares::InFunction), class]), [1, 2, 1]);
    assert_eq!(bindings([name(1, Declares::InFunction), method().flag(Flags::CLOSED)]), [1, 0]);
}

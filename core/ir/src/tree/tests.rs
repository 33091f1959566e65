//! Scope resolution and parts, on trees built by hand.

use super::reads::{self, Read};
use super::{Declares, Draft, FileId, Flags, Ir, Kind, Module, PartDigests, PartsRead, Role, Span};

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

/// A module that declares `x`, with a function for each of `bodies`.
fn with_functions(bodies: [Vec<Draft<'static>>; 2]) -> Module {
    let function = |body| Draft::new(Kind::Function, Span::default()).child(Role::Body, holding(Kind::Block, body));
    let statements = [name(1, Declares::InFunction)].into_iter().chain(bodies.map(function));
    Module::new(FileId(0), String::new(), Ir::new(holding(Kind::Module, statements), "", Vec::new()))
}

fn number() -> Draft<'static> {
    Draft::new(Kind::Integer, Span::default()).text("1")
}

#[test]
fn each_way_into_a_part_and_each_position_is_noted() {
    let module = with_functions([vec![name(2, Declares::Nothing)], vec![assign(name(3, Declares::Nothing), number())]]);
    let [shared, reader, writer] = [0, 1, 2].map(|position| module.root().children().nth(position).unwrap());
    let noted = |read: &dyn Fn() -> usize| {
        let mut reads: Vec<Read> = reads::record(read).1.into_iter().map(|(_, read)| read).collect();
        reads.sort();
        reads
    };
    assert_eq!(noted(&|| reader.all(Role::Parameter).count()), []);
    assert_eq!(noted(&|| module.root().pruned(|node| node.is(Kind::Function)).count()), []);
    assert_eq!(noted(&|| reader.statements().count()), [Read::Part(1)]);
    assert_eq!(noted(&|| reader.children().count()), [Read::Part(1)]);
    assert_eq!(noted(&|| writer.size()), [Read::Part(2)]);
    assert_eq!(noted(&|| shared.writes().count()), [Read::Part(2)]);
    assert_eq!(noted(&|| shared.occurrences().count()), [Read::Part(1), Read::Part(2), Read::Uses]);
    assert_eq!(noted(&|| module.root().subtree().count()), [Read::AllParts]);
    assert_eq!(noted(&|| writer.index() as usize), [Read::AllParts]);
    assert_eq!(noted(&|| shared.line() as usize), [Read::Positions]);
}

#[test]
fn an_edit_to_one_part_shows_in_another_only_through_a_shared_name() {
    // For an edit to the first function: the key of the second, and its digest without and with the uses of `x`.
    let seen = |first| {
        let module = with_functions([first, vec![name(2, Declares::Nothing)]]);
        let digest = |uses| PartDigests::of(&module).digest(&PartsRead::Some { parts: vec![2], uses });
        (module.root().subtree().last().unwrap().key(), digest(false), digest(true))
    };
    let same = |first| {
        let (before, after) = (seen(Vec::new()), seen(first));
        [before.0 == after.0, before.1 == after.1, before.2 == after.2]
    };
    assert_eq!(same(vec![number(), number()]), [true, true, true]);
    assert_eq!(same(vec![name(3, Declares::Nothing)]), [true, true, false]);
    assert_eq!(same(vec![assign(name(3, Declares::Nothing), number())]), [true, false, false]);
}

//! Where a value is made, as far as the source shows without running it.

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Module, Node, NodeId, Role, path};

use crate::{discovery, packages, typing};

/// Variables, fields and calls followed from a value to its maker.
const MAX_STEPS: usize = 12;

/// The project's production files that mention one of `words`.
pub(super) fn production_modules<'w>(link: &Link<'w>, project: &str, words: &[&str]) -> Vec<&'w Module> {
    let files = link.files_containing(project, "go", words).into_iter();
    let own = files.filter(|file| packages::is_compiled(file) && *link.project_of(file) == project);
    own.filter(|file| !discovery::is_test_code(link, file)).filter_map(|file| link.module(file)).collect()
}

pub(super) fn nodes_in<'w>(modules: &[&'w Module]) -> impl Iterator<Item = Node<'w>> {
    modules.iter().flat_map(|module| module.root().subtree())
}

pub(super) fn calls_in<'w>(modules: &[&'w Module]) -> impl Iterator<Item = Node<'w>> {
    nodes_in(modules).filter(|node| node.is(Kind::Call))
}

/// The function or method that a name or member stands for.
pub(super) fn function_named<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Node<'w>> {
    let method = || link.class_member(typing::type_of(link, name.child(Role::Object)?).class()?, name.text());
    link.follow(name).function().or_else(method).filter(|function| function.is(Kind::Function))
}

/// The expression that makes a value, through variables, fields, `&` and the functions that return it.
pub(super) fn maker_of<'w>(link: &Link<'w>, expression: Node<'w>) -> Node<'w> {
    let step = |node: &Node<'w>| match node.kind() {
        Kind::Operator if node.text() == "&" => node.child(Role::Operand),
        Kind::Name | Kind::Member => {
            let variable = link.resolve(*node).node();
            variable.and_then(|it| it.writes().find_map(assigned_to)).or_else(|| given_to_field(link, *node))
        }
        Kind::Call => result_of(function_named(link, node.child(Role::Callee)?)?),
        _ => None,
    };
    std::iter::successors(Some(expression), step).take(MAX_STEPS).last().unwrap_or(expression)
}

/// The value that an assignment gives to this name, alone or as one of several.
fn assigned_to(name: Node<'_>) -> Option<Node<'_>> {
    let Some(names) = name.parent().filter(|names| names.is(Kind::Collection)) else { return name.initializer() };
    let (values, position) = (names.initializer()?, names.children().position(|other| other == name)?);
    if values.tag() == "tuple" { values.children().nth(position) } else { Some(values).filter(|_| position == 0) }
}

/// The assignments to fields in one package, and the entries of its struct literals, by the name of the field.
struct FieldWrites(FxHashMap<String, Vec<NodeId>>);

/// The first value that the package of a struct gives to the field that `member` reads.
fn given_to_field<'w>(link: &Link<'w>, member: Node<'w>) -> Option<Node<'w>> {
    let class = typing::type_of(link, member.child(Role::Object)?).class()?;
    let field = link.class_member(class, member.text()).filter(|field| field.is(Kind::Name))?;
    let folder = path::folder(field.path());
    let writes = link.shared(folder, |link| field_writes(&packages::modules_of(link, folder)));
    let is_to_the_field = |write: &Node<'w>| {
        let owner = write.child(Role::Target).map_or(write.parent(), |target| target.child(Role::Object));
        let class = owner.and_then(|owner| typing::type_of(link, owner).class());
        class.and_then(|class| link.class_member(class, member.text())) == Some(field)
    };
    writes.0.get(member.text())?.iter().filter_map(|id| link.node(*id)).find(is_to_the_field)?.child(Role::Value)
}

fn field_writes(modules: &[&Module]) -> FieldWrites {
    let mut writes: FxHashMap<String, Vec<NodeId>> = FxHashMap::default();
    for node in nodes_in(modules) {
        let is_write = node.is(Kind::Entry) && node.role() == Role::Argument
            || node.is(Kind::Assign) && node.child(Role::Target).is_some_and(|target| target.is(Kind::Member));
        if let Some(name) = node.name().filter(|_| is_write) {
            writes.entry(name.to_owned()).or_default().push(node.id());
        }
    }
    FieldWrites(writes)
}

/// What a function returns at its end; of several results, the first.
pub(super) fn result_of(function: Node<'_>) -> Option<Node<'_>> {
    let result = function.statements().last().filter(|last| last.is(Kind::Return))?.child(Role::Value)?;
    if result.tag() == "tuple" { result.child(Role::Element) } else { Some(result) }
}

/// The variable or field in `&target`.
pub(super) fn pointee(argument: Node<'_>) -> Option<Node<'_>> {
    let is_address = argument.is(Kind::Operator) && argument.text() == "&" && argument.children().count() == 1;
    argument.child(Role::Operand).filter(|target| is_address && matches!(target.kind(), Kind::Name | Kind::Member))
}

/// The `Parameter` that declares a name. A method's receiver is one too.
pub(super) fn parameter_of(name: Node<'_>) -> Option<Node<'_>> {
    name.binding()?.parent().filter(|parent| parent.is(Kind::Parameter))
}

/// What a call of its function gives to a parameter.
pub(super) fn argument_for<'w>(parameter: Node<'w>, call: Node<'w>) -> Option<Node<'w>> {
    match parameter.parent()?.all(Role::Parameter).position(|other| other == parameter) {
        Some(position) => call.argument(position),
        None => call.receiver(),
    }
}

/// The calls in some files, by the name that they spell.
pub(super) struct Calls<'w>(FxHashMap<&'w str, Vec<Node<'w>>>);

impl<'w> Calls<'w> {
    pub fn among(modules: &[&'w Module]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        calls_in(modules).for_each(|call| by_name.entry(call.name().unwrap_or_default()).or_default().push(call));
        Calls(by_name)
    }

    pub fn named(&self, name: &str) -> Vec<Node<'w>> {
        self.0.get(name).cloned().unwrap_or_default()
    }

    /// Each call of the function that has this parameter, with what it gives for it.
    pub fn giving(&self, link: &Link<'w>, parameter: Node<'w>) -> Vec<(Node<'w>, Node<'w>)> {
        let Some((function, name)) = parameter.parent().and_then(|it| Some((it, it.name()?))) else {
            return Vec::new();
        };
        let is_of_it =
            |call: &Node<'w>| call.child(Role::Callee).and_then(|it| function_named(link, it)) == Some(function);
        let calls = self.named(name).into_iter().filter(is_of_it);
        calls.filter_map(|call| Some((call, argument_for(parameter, call)?))).collect()
    }
}

/// The elements of a slice or map that is written out.
pub(super) fn elements_of<'w>(link: &Link<'w>, collection: Node<'w>) -> Vec<Node<'w>> {
    let written = maker_of(link, collection);
    written.all(if written.is(Kind::Construct) { Role::Argument } else { Role::Element }).collect()
}

/// One pass of a loop over a table that is written out: what each of the loop's variables holds.
#[derive(Default)]
pub(super) struct Pass<'w>(Vec<(Node<'w>, Node<'w>)>);

impl<'w> Pass<'w> {
    /// The passes in which a node runs. Outside such a loop there is one, which has no variables.
    pub fn around(link: &Link<'w>, node: Node<'w>) -> Vec<Pass<'w>> {
        let listed = || {
            let repeated = node.enclosing(Kind::Loop).filter(|repeated| repeated.tag() == "pairs")?;
            let mut variables = repeated.child(Role::Target)?.all(Role::Element);
            let (key, value) = (variables.next()?, variables.next()?);
            let pass = |row: Node<'w>| match row.child(Role::Key).zip(row.child(Role::Value)) {
                Some((own_key, own_value)) => Pass(vec![(key, own_key), (value, own_value)]),
                None => Pass(vec![(value, row)]),
            };
            Some(elements_of(link, repeated.child(Role::Value)?).into_iter().map(pass).collect::<Vec<_>>())
        };
        listed().filter(|passes| !passes.is_empty()).unwrap_or_else(|| vec![Pass::default()])
    }

    /// The part of the table that an expression stands for in this pass, or else the expression itself.
    pub fn cell(&self, link: &Link<'w>, expression: Node<'w>) -> Node<'w> {
        let held = |name: Node<'w>| Some(self.0.iter().find(|(variable, _)| name.binding() == Some(*variable))?.1);
        let found = || {
            let read = maker_of(link, expression);
            held(read).or_else(|| field_in(link, maker_of(link, held(read.child(Role::Object)?)?), read.text()))
        };
        if self.0.is_empty() { expression } else { found().unwrap_or(expression) }
    }
}

/// The value of a field in a struct literal, by its key or by its position.
fn field_in<'w>(link: &Link<'w>, literal: Node<'w>, name: &str) -> Option<Node<'w>> {
    let by_position = || {
        let class = link.type_definition(literal.child(Role::Callee)?).class()?;
        literal.argument(class.all(Role::Member).position(|field| field.name() == Some(name))?)
    };
    literal.keyword(name).or_else(by_position)
}

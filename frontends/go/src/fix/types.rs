//! The type of a column. A literal takes its type from where it stands, and a field must declare it.

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Node, Role, path};
use testaudit_rules::rewrite::{Attempt, Column, File, require};
use testaudit_syntax::tables::find;

use crate::packages;
use crate::typing::{self, TESTIFY};

const BASIC: &str =
    "bool string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64";

/// How the library functions begin whose numbers are all of one type; `None` where any will do.
const NUMBER_PARAMETERS: &[(&str, Option<&str>)] = &[
    ("fmt.", None),
    ("reflect.", None),
    ("strings.Repeat", Some("int")),
    ("bytes.Repeat", Some("int")),
    ("strconv.Itoa", Some("int")),
    ("math/big.NewInt", Some("int64")),
    ("math/big.NewFloat", Some("float64")),
    ("time.Unix", Some("int64")),
    ("time.Duration", None),
    ("make", Some("int")),
];

/// The results of library functions, and of methods that have one meaning everywhere.
const RESULTS: &[(&str, &str)] = &[
    ("len", "int"),
    ("cap", "int"),
    ("Len", "int"),
    ("String", "string"),
    ("Error", "string"),
    ("Sprintf", "string"),
    ("Sprint", "string"),
    ("TrimSpace", "string"),
    ("Join", "string"),
    ("ToLower", "string"),
    ("ToUpper", "string"),
];

/// Fields of the standard library's requests, responses and recorders.
const FIELDS: &[(&str, &str)] = &[("Code", "int"), ("StatusCode", "int"), ("Method", "string"), ("Path", "string")];

/// Variables and calls followed to find one type.
const DEPTH: u32 = 8;

#[derive(Clone, Copy)]
enum Type<'w> {
    Written(Node<'w>),
    Basic(&'static str),
}

pub(super) fn of_column<'w>(file: &File<'_, 'w>, column: &Column<'w>) -> Attempt<String> {
    const UNKNOWN: &str = "the type of a value cannot be told from the source";
    let (typing, usual) = (Typing { file }, usual_type(column.cells[0]).ok_or(UNKNOWN)?);
    let of_literal = |literal: &Node<'w>| typing.spelt(typing.wanted(*literal, usual)?, usual);
    let types: Vec<_> = column.literals.iter().map(of_literal).collect::<Option<_>>().ok_or(UNKNOWN)?;
    let chosen = types.first().map_or(usual, String::as_str);
    require(types.iter().all(|other| other == chosen), "one value is used as two types")?;
    let fits = chosen != "int"
        || column.cells.iter().all(|cell| cell.text().parse::<i64>().is_ok() || !cell.is(Kind::Integer));
    require(fits, UNKNOWN)?;
    Ok(chosen.to_owned())
}

/// The type that a literal has where nothing asks for another.
fn usual_type(literal: Node<'_>) -> Option<&'static str> {
    match (literal.kind(), literal.tag()) {
        (Kind::Boolean, "") => Some("bool"),
        (Kind::Integer, "") => Some("int"),
        (Kind::Float, "") => Some("float64"),
        (Kind::Text, "") => Some("string"),
        (Kind::Text, "char") => Some("rune"),
        _ => None,
    }
}

fn basic(name: &str) -> Option<&'static str> {
    BASIC.split(' ').find(|basic| *basic == name)
}

/// The last argument of `[]T`, `[2]T` or `map[K]T`.
fn element(container: Type<'_>) -> Option<Type<'_>> {
    let Type::Written(written) = container else { return None };
    let is_container = matches!(written.child(Role::Object)?.text(), "[]" | "[n]" | "map");
    written.all(Role::Argument).last().filter(|_| is_container && written.is(Kind::Index)).map(Type::Written)
}

struct Typing<'a, 'w> {
    file: &'a File<'a, 'w>,
}

impl<'w> Typing<'_, 'w> {
    /// The type that the place of `value` asks for.
    fn wanted(&self, value: Node<'w>, usual: &'static str) -> Option<Type<'w>> {
        let parent = value.parent()?;
        let written = || parent.child(Role::Type).map(Type::Written);
        match parent.kind() {
            Kind::Call => self.parameter(parent, value, usual),
            Kind::Assign if parent.has(Flags::FINAL) => None,
            Kind::Assign => match parent.child(Role::Target)? {
                target if target.binding() == Some(target) => written().or(Some(Type::Basic(usual))),
                target => self.of(target, DEPTH),
            },
            Kind::Operator if parent.text() == "as" => match parent.child(Role::Type).and_then(|it| basic(it.text())) {
                Some(to) if to != "string" => Some(Type::Basic(to)),
                _ => Some(Type::Basic(usual)),
            },
            Kind::Operator if matches!(parent.text(), "<<" | ">>") => None,
            Kind::Operator => self.of(parent.all(Role::Operand).find(|other| *other != value)?, DEPTH),
            Kind::Index if value.is(Kind::Integer) => {
                let Type::Written(list) = self.of(parent.child(Role::Object)?, DEPTH)? else { return None };
                (list.child(Role::Object)?.text() == "[]").then_some(Type::Basic("int"))
            }
            Kind::Collection => element(written()?),
            Kind::Construct => {
                let class = self.file.link.type_definition(parent.child(Role::Callee)?).class()?;
                let position = parent.all(Role::Argument).position(|argument| argument == value)?;
                class.all(Role::Member).nth(position)?.child(Role::Type).map(Type::Written)
            }
            Kind::Entry => self.entry(parent),
            Kind::Return => {
                let mut results = value.enclosing(Kind::Function)?.all(Role::Type);
                results.next().map(Type::Written)
            }
            _ => None,
        }
    }

    fn entry(&self, entry: Node<'w>) -> Option<Type<'w>> {
        let (link, literal) = (self.file.link, entry.parent()?);
        if literal.is(Kind::Record) {
            return element(Type::Written(literal.child(Role::Type)?));
        }
        let class = link.type_definition(literal.child(Role::Callee)?).class()?;
        match class.child(Role::Type).filter(|_| class.tag() == "alias") {
            Some(underlying) => element(Type::Written(underlying)),
            None => link.class_member(class, entry.name()?)?.declared_type().map(Type::Written),
        }
    }

    fn parameter(&self, call: Node<'w>, argument: Node<'w>, usual: &'static str) -> Option<Type<'w>> {
        let callee = call.child(Role::Callee)?;
        let definition = self.definition(callee, DEPTH);
        if definition.class().is_some() {
            return Some(Type::Basic(usual));
        }
        if let Some(function) = definition.function() {
            let position = call.positional().position(|known| known == argument)?;
            let parameters: Vec<_> = function.all(Role::Parameter).collect();
            let parameter = parameters.get(position).or(parameters.last())?;
            let written = Type::Written(parameter.child(Role::Type)?);
            return if parameter.tag() == "rest" { element(written) } else { Some(written) };
        }
        let path = definition.external_path().unwrap_or_default();
        if path.starts_with(TESTIFY) || self.file.link.meaning(call).is_some() {
            // These take any value, but for a tolerance or a length.
            let is_tolerance = callee.text().starts_with("In") && call.argument(3) == Some(argument);
            let is_typed =
                is_tolerance || ["Eventually", "Never", "Within"].iter().any(|it| callee.text().starts_with(it));
            return (!is_typed).then_some(Type::Basic(usual));
        }
        let is_standard = path.split_once('/').is_none_or(|(host, _)| !host.contains('.'));
        match NUMBER_PARAMETERS.iter().find(|(start, _)| path.starts_with(start)) {
            _ if !is_standard || matches!(path, "" | "append") => None,
            _ if matches!(usual, "string" | "bool") => Some(Type::Basic(usual)),
            known => Some(Type::Basic(known?.1.unwrap_or(usual))),
        }
    }

    /// What a name or member stands for, also as a member of a value.
    fn definition(&self, node: Node<'w>, depth: u32) -> Definition<'w> {
        let link = self.file.link;
        let of_value = || {
            let object = node.child(Role::Object).filter(|_| node.is(Kind::Member))?;
            let owner = match self.of(object, depth) {
                Some(Type::Written(written)) => link.type_definition(written),
                _ => typing::type_of(link, object),
            };
            match owner.external_path() {
                Some(path) => Some(Definition::external(format!("{path}.{}", node.text()))),
                None => link.class_member(owner.class()?, node.text()).map(Definition::Node),
            }
        };
        Some(link.resolve(node)).filter(Definition::is_known).or_else(of_value).unwrap_or(Definition::Unknown)
    }

    /// The type of an expression; `None` for an untyped constant too.
    fn of(&self, expression: Node<'w>, depth: u32) -> Option<Type<'w>> {
        let depth = depth.checked_sub(1)?;
        match expression.kind() {
            Kind::Name | Kind::Member => match self.definition(expression, depth) {
                Definition::Node(variable) => self.of_variable(variable, depth),
                Definition::External(path) if path.starts_with("net/") => {
                    find(FIELDS, expression.text()).map(Type::Basic)
                }
                _ => None,
            },
            Kind::Call => self.result(expression, 0, depth),
            Kind::Construct => expression.child(Role::Callee).map(Type::Written),
            Kind::Collection | Kind::Record => expression.child(Role::Type).map(Type::Written),
            Kind::Index if expression.tag() == "slice" => self.of(expression.child(Role::Object)?, depth),
            Kind::Index => element(self.of(expression.child(Role::Object)?, depth)?),
            Kind::Operator => match expression.text() {
                "as" => expression.child(Role::Type).map(Type::Written),
                "==" | "!=" | "<" | "<=" | ">" | ">=" | "!" | "&&" | "||" => Some(Type::Basic("bool")),
                "<-" | "<<" | ">>" => None,
                _ => expression.all(Role::Operand).find_map(|operand| self.of(operand, depth)),
            },
            _ => None,
        }
    }

    fn of_variable(&self, variable: Node<'w>, depth: u32) -> Option<Type<'w>> {
        if let Some(written) = variable.declared_type() {
            return Some(Type::Written(written));
        }
        let assign = variable.writer().filter(|writer| writer.is(Kind::Assign))?;
        let (target, value) = (assign.child(Role::Target)?, assign.child(Role::Value)?);
        match target.all(Role::Element).position(|name| name == variable) {
            Some(position) => self.result(value, position, depth),
            None if assign.has(Flags::FINAL) => self.of(value, depth),
            None => usual_type(value).map(Type::Basic).or_else(|| self.of(value, depth)),
        }
    }

    fn result(&self, call: Node<'w>, position: usize, depth: u32) -> Option<Type<'w>> {
        let callee = call.child(Role::Callee)?;
        match self.definition(callee, depth).node() {
            Some(class) if class.is(Kind::Class) => Some(Type::Written(callee)),
            Some(function) => function.all(Role::Type).nth(position).map(Type::Written),
            None if callee.text() == "NewRecorder" => Some(Type::Written(callee)),
            None => find(RESULTS, callee.text()).filter(|_| position == 0).map(Type::Basic),
        }
    }

    /// The type as the test's file can write it.
    fn spelt(&self, wanted: Type<'w>, usual: &'static str) -> Option<String> {
        let written = match wanted {
            Type::Basic(name) => return Some(name.to_owned()),
            Type::Written(written) => written,
        };
        // A literal can stand for a pointer only as what it points to.
        let written = written.child(Role::Operand).filter(|_| written.text() == "*").unwrap_or(written);
        let (link, module) = (self.file.link, self.file.module);
        let import_of = |is_wanted: &dyn Fn(&Definition<'w>) -> bool| {
            let import = packages::imports(module).find(|import| is_wanted(&packages::import(link, *import)))?;
            Some(import.child(Role::Element)?.child(Role::Target)?.text())
        };
        match link.resolve(written) {
            Definition::External(path) if &*path == "any" => Some(usual.to_owned()),
            Definition::External(path) => match path.rsplit_once('.') {
                Some(("time", name)) => Some(format!("{}.{name}", import_of(&|it| it.is_external("time"))?)),
                _ => basic(&path).map(str::to_owned),
            },
            Definition::Node(class) if class.is(Kind::Class) && class.tag() == "alias" => {
                let (name, folder) = (class.name()?, path::folder(class.path()));
                if class.child(Role::Type).is_some_and(|underlying| underlying.text() == "any") {
                    return Some(usual.to_owned());
                }
                match import_of(&|it| *it == Definition::namespace(folder)) {
                    Some(package) => class.has(Flags::EXPORTED).then(|| format!("{package}.{name}")),
                    None => (folder == path::folder(&module.path)).then(|| name.to_owned()),
                }
            }
            _ => None,
        }
    }
}

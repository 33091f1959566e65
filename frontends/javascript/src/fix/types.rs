//! Whether a table still passes TypeScript's check.
//!
//! A literal has a type of its own, such as `'km'`. A column has the wide type `string`, or under `as const`
//! the union of its cells. Each place where a literal stood must be known to take one of the two.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Flags, Kind, Node, Role, path};
use testaudit_rules::rewrite::{Attempt, Merge, require};

use crate::nodes::{is_listed, unawaited};

/// Library functions and methods that take any value of a literal's wide type, by their last name.
const TAKE_ANY: &[&str] = &[
    "Date",
    "Error",
    "Number",
    "RegExp",
    "String",
    "TypeError",
    "URL",
    "URLSearchParams",
    "UTC",
    "advanceTimersByTime",
    "arrayContaining",
    "endsWith",
    "expect",
    "findByText",
    "getByLabelText",
    "getByTestId",
    "getByText",
    "includes",
    "objectContaining",
    "parse",
    "queryByTestId",
    "queryByText",
    "repeat",
    "setItem",
    "setSystemTime",
    "startsWith",
    "stringContaining",
    "stringMatching",
    "stringify",
    "stubEnv",
];
/// Those whose one parameter has a type that does not depend on the argument.
const TAKE_FIXED_TYPE: &[&str] =
    &["mockReturnValue", "mockReturnValueOnce", "mockResolvedValue", "mockResolvedValueOnce", "toBeTypeOf"];
/// Generic types that have the members of their first argument.
const WRAPPERS: &[&str] = &["Omit", "Partial", "Pick", "Readonly", "Required"];
/// Variables, aliases and members followed to find one type.
const STEPS: u32 = 12;

/// What a place accepts instead of a literal.
#[derive(Clone, Copy, PartialEq)]
enum Accepts {
    Either,
    Wide,
    Union,
    Unknown,
}

impl Accepts {
    fn and(self, other: Accepts) -> Accepts {
        match (self, other) {
            (Accepts::Either, only) | (only, Accepts::Either) => only,
            _ if self == other => self,
            _ => Accepts::Unknown,
        }
    }
}

/// The type that a place asks for.
#[derive(Clone, Copy)]
enum Wanted<'w> {
    Anything,
    /// That of a variable without a declared type, which widens what it is given.
    Inferred,
    /// One that is not known, but is the same for every value.
    Fixed,
    Written(Node<'w>),
}

/// Whether the rows need `as const`. It refuses a table that may not compile either way.
pub(super) fn needs_literal_types(merge: &Merge<'_, '_>) -> Attempt<bool> {
    if !is_typed(merge.function) {
        return Ok(false);
    }
    let typing = Typing { link: merge.file.link };
    let literals = merge.columns.iter().flat_map(|column| &column.literals).filter(|it| !it.is(Kind::Pattern));
    let accepts = literals.map(|&literal| typing.accepts(literal, literal, STEPS)).fold(Accepts::Either, Accepts::and);
    require(accepts != Accepts::Unknown, "the source does not show that its columns would pass the type check")?;
    Ok(accepts == Accepts::Union)
}

fn is_typed(node: Node<'_>) -> bool {
    path::extension(node.path()).contains("ts")
}

struct Typing<'a, 'w> {
    link: &'a Link<'w>,
}

impl<'w> Typing<'_, 'w> {
    /// What the place of `value` accepts, where `value` has the type of `literal`.
    fn accepts(&self, value: Node<'w>, literal: Node<'w>, steps: u32) -> Accepts {
        let Some(steps) = steps.checked_sub(1) else { return Accepts::Unknown };
        if let Some(constant) = untyped_constant(value) {
            let uses = constant.occurrences().filter(|used| *used != constant);
            return uses.map(|used| self.accepts(used, literal, steps)).fold(Accepts::Either, Accepts::and);
        }
        match self.wanted(value, steps) {
            Some(Wanted::Anything) => Accepts::Either,
            Some(Wanted::Inferred) => Accepts::Wide,
            Some(Wanted::Fixed) => Accepts::Union,
            Some(Wanted::Written(written)) if written.subtree().any(is_type_parameter) => Accepts::Unknown,
            Some(Wanted::Written(written)) if self.takes_wide(written, literal, steps) => Accepts::Either,
            Some(Wanted::Written(_)) => Accepts::Union,
            None => Accepts::Unknown,
        }
    }

    fn takes_wide(&self, written: Node<'w>, literal: Node<'w>, steps: u32) -> bool {
        let wide = match literal.kind() {
            Kind::Text => "string",
            Kind::Boolean => "boolean",
            _ => literal.tag(),
        };
        self.alternatives(written, steps)
            .iter()
            .any(|it| it.is(Kind::Name) && ["any", "unknown", wide].contains(&it.text()))
    }

    fn wanted(&self, value: Node<'w>, steps: u32) -> Option<Wanted<'w>> {
        let (parent, steps) = (value.parent()?, steps.checked_sub(1)?);
        match (parent.kind(), value.role()) {
            (Kind::Template, _) | (Kind::Member, Role::Object) => Some(Wanted::Anything),
            (Kind::Operator, _) => match parent.text() {
                "+" | "-" | "*" | "/" | "%" | "**" | "<" | "<=" | ">" | ">=" | "!" => Some(Wanted::Anything),
                "as" => parent.child(Role::Type).filter(|cast| cast.text() != "const").map(|_| Wanted::Anything),
                _ => None,
            },
            (Kind::Assign, Role::Value) => Some(match (parent.child(Role::Type), parent.child(Role::Target)?) {
                (Some(written), _) => Wanted::Written(written),
                (_, target) if target.binding() == Some(target) => Wanted::Inferred,
                (_, target) if target.child(Role::Object).and_then(Node::name) == Some("env") => Wanted::Anything,
                (_, target) => target.declared_type().map_or(Wanted::Fixed, Wanted::Written),
            }),
            (Kind::Entry, Role::Value) => match self.wanted(parent.parent()?, steps)? {
                Wanted::Written(object) => self.member_type(object, parent.name()?, steps),
                Wanted::Fixed => None,
                loose => Some(loose),
            },
            (Kind::Collection, Role::Element) => match self.wanted(parent, steps)? {
                Wanted::Written(list) => self.element_type(list, steps),
                Wanted::Fixed => None,
                loose => Some(loose),
            },
            (Kind::Call | Kind::Construct, Role::Argument) => self.parameter_type(parent, value, steps),
            _ => None,
        }
    }

    fn parameter_type(&self, call: Node<'w>, argument: Node<'w>, steps: u32) -> Option<Wanted<'w>> {
        let callee = call.child(Role::Callee)?;
        let Some(function) = self.function(callee, steps) else {
            let is_check = matches!(self.link.meaning(call).as_deref(), Some(Meaning::Assertion(_)));
            let is_own = self.link.follow(callee).node().is_some();
            return match callee.text() {
                _ if is_own => None,
                name if is_listed(TAKE_FIXED_TYPE, name) => Some(Wanted::Fixed),
                name if is_listed(TAKE_ANY, name) || is_check => Some(Wanted::Anything),
                _ => None,
            };
        };
        let is_overloaded = match function.owner() {
            Some(class) => function.name().is_some_and(|name| self.link.own_members(class, name).len() > 1),
            None => function.child(Role::Name).is_some_and(|name| name.writes().count() > 1),
        };
        let position = call.positional().position(|known| known == argument).filter(|_| !is_overloaded)?;
        let parameter = function.all(Role::Parameter).take(position + 1).last()?;
        // The type of a variable may declare the parameters of the function in it.
        let is_typed_outside = function.parent().is_some_and(|outer| outer.child(Role::Type).is_some());
        match parameter.child(Role::Type) {
            Some(written) if parameter.tag() == "rest" => self.element_type(written, steps),
            Some(written) => Some(Wanted::Written(written)),
            None if is_typed_outside => None,
            None if parameter.child(Role::Value).is_some_and(|it| it.kind().is_literal()) => Some(Wanted::Anything),
            None => (!is_typed(function)).then_some(Wanted::Anything),
        }
    }

    /// The function, method or constructor of the repository that `callee` names.
    fn function(&self, callee: Node<'w>, steps: u32) -> Option<Node<'w>> {
        let link = self.link;
        let on_object = || link.class_member(self.class_of(callee.child(Role::Object)?, steps)?, callee.text());
        let definition = link.follow(callee).node().or_else(on_object)?;
        if !definition.is(Kind::Class) {
            return definition.is(Kind::Function).then_some(definition);
        }
        let mut members = link.classes_of(definition).into_iter().flat_map(|class| class.all(Role::Member));
        members.find(|member| member.has(Flags::CONSTRUCTOR))
    }

    fn class_of(&self, value: Node<'w>, steps: u32) -> Option<Node<'w>> {
        let (link, value, steps) = (self.link, unawaited(value), steps.checked_sub(1)?);
        match (value.kind(), link.resolve(value)) {
            (Kind::Construct, _) => link.follow(value.child(Role::Callee)?).class(),
            (Kind::Call, _) => {
                link.follow(self.function(value.child(Role::Callee)?, steps)?.child(Role::Type)?).class()
            }
            (_, Definition::Node(variable)) if variable.is(Kind::Name) => match variable.declared_type() {
                Some(written) => link.follow(written).class(),
                None => self.class_of(variable.only_value()?, steps),
            },
            _ => None,
        }
    }

    /// The members of a union, through aliases, and without `null` and `undefined`.
    fn alternatives(&self, written: Node<'w>, steps: u32) -> Vec<Node<'w>> {
        let alias = self.link.follow(written).class().filter(|class| class.tag() == "alias");
        match (alias.and_then(|alias| alias.child(Role::Type)), steps.checked_sub(1)) {
            (Some(aliased), Some(steps)) => self.alternatives(aliased, steps),
            (_, Some(steps)) if written.is(Kind::Operator) && written.text() == "|" => {
                written.all(Role::Operand).flat_map(|part| self.alternatives(part, steps)).collect()
            }
            _ if written.is(Kind::Null) || written.text() == "undefined" => Vec::new(),
            _ => vec![written],
        }
    }

    /// In a union of objects one member's type can depend on another's, so that has no answer.
    fn member_type(&self, object: Node<'w>, name: &str, steps: u32) -> Option<Wanted<'w>> {
        let ([object], steps) = (<[_; 1]>::try_from(self.alternatives(object, steps)).ok()?, steps.checked_sub(1)?);
        match (object.kind(), object.child(Role::Object).map(Node::text)) {
            (Kind::Record, _) => object.keyword(name).map(Wanted::Written),
            (Kind::Index, Some("Record")) => object.argument(1).map(Wanted::Written),
            (Kind::Index, Some(generic)) if WRAPPERS.contains(&generic) => {
                self.member_type(object.argument(0)?, name, steps)
            }
            (Kind::Name, _) if matches!(object.text(), "any" | "unknown" | "object") => Some(Wanted::Anything),
            _ => self.link.class_member(self.link.follow(object).class()?, name)?.declared_type().map(Wanted::Written),
        }
    }

    fn element_type(&self, list: Node<'w>, steps: u32) -> Option<Wanted<'w>> {
        let [list] = <[_; 1]>::try_from(self.alternatives(list, steps)).ok()?;
        let list = list.child(Role::Operand).filter(|_| list.text() == "readonly").unwrap_or(list);
        match list.child(Role::Object).map_or(list.text(), Node::text) {
            "Array" | "ReadonlyArray" => list.argument(0).map(Wanted::Written),
            "any" | "unknown" => Some(Wanted::Anything),
            _ => None,
        }
    }
}

/// The variable in `const unit = 'km'`, which keeps the literal's type.
fn untyped_constant(value: Node<'_>) -> Option<Node<'_>> {
    let declaration = value.parent().filter(|parent| parent.is(Kind::Assign) && parent.has(Flags::FINAL))?;
    declaration.child(Role::Target).filter(|name| name.is(Kind::Name) && declaration.child(Role::Type).is_none())
}

fn is_type_parameter(name: Node<'_>) -> bool {
    name.binding().and_then(Node::parent).is_some_and(|declaration| declaration.tag() == "type_parameter")
}

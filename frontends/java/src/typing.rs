//! The static types of expressions, as far as the source shows them, and the names whose meaning depends on one.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::libraries::lists;
use crate::types::{PRIMITIVES, STRING, Type};
use crate::{names, overloads};

/// The results of library methods, by name.
const RESULTS: &[(&str, &str)] = &[
    (STRING, "toString substring toUpperCase toLowerCase trim strip repeat concat formatted getName getMessage"),
    ("int", "size length hashCode intValue ordinal indexOf compareTo nextInt parseInt"),
    ("long", "longValue currentTimeMillis nanoTime getTimeInMillis toMillis toEpochMilli nextLong parseLong"),
    ("double", "doubleValue nextDouble parseDouble"),
    ("float", "floatValue nextFloat parseFloat"),
    ("short", "shortValue"),
    ("byte", "byteValue"),
    ("char", "charAt charValue"),
    ("boolean", "equals isEmpty contains booleanValue nextBoolean startsWith endsWith"),
    ("java.lang.Class", "getClass forName"),
    ("java.util.List", "asList singletonList emptyList"),
    ("java.util.Set", "singleton emptySet keySet"),
    ("java.util.Map", "singletonMap emptyMap"),
    ("java.util.Iterator", "iterator"),
    ("java.util.stream.Stream", "stream"),
    ("java.lang.reflect.Type", "getGenericType"),
    ("java.lang.reflect.Field", "getField getDeclaredField"),
    ("java.lang.reflect.Method", "getMethod getDeclaredMethod"),
];

/// Static methods that give an object of their own class.
const FACTORIES: &str =
    "of* valueOf getInstance getDefault now parse from* format join compile getTimeZone forLanguageTag wrap allocate";

/// Library classes whose constants are of the class itself.
const SELF_TYPED: &str = "java.math.* java.time.* java.util.Locale java.util.concurrent.TimeUnit java.lang.Boolean";

/// Chains of calls and variables are followed this far.
const DEPTH: u32 = 6;

pub(crate) fn type_of<'w>(link: &Link<'w>, expression: Node<'w>) -> Type<'w> {
    Typing { link, depth: DEPTH }.of(expression)
}

/// The candidates that `call` may mean, the likeliest first.
pub(crate) fn overloads_called<'w>(link: &Link<'w>, call: Node<'w>, candidates: Vec<Node<'w>>) -> Vec<Node<'w>> {
    // A method reference is run on behalf of some other call, whose arguments say nothing.
    let name = candidates.first().filter(|method| !method.has(Flags::CONSTRUCTOR)).and_then(|method| method.name());
    if !matches!(call.kind(), Kind::Call | Kind::Construct) || name.is_some() && name != call.name() {
        return candidates;
    }
    overloads::narrowed(
        link,
        &call.positional().map(|argument| type_of(link, argument)).collect::<Vec<_>>(),
        candidates,
    )
}

/// What a name with no binding in its file means.
pub(crate) fn free_name<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    enumerator_in_label(link, name).unwrap_or_else(|| names::free(link, name))
}

/// A label such as `case FREE` names a constant of the type that is switched on.
fn enumerator_in_label<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Definition<'w>> {
    let case = name.parent().filter(|parent| parent.is(Kind::Case) && name.role() == Role::Condition)?;
    let class = type_of(link, case.parent()?.child(Role::Value)?).class().filter(|class| class.tag() == "enum")?;
    names::field(link, class, name.text()).map(Definition::Node)
}

#[derive(Clone, Copy)]
struct Typing<'l, 'w> {
    link: &'l Link<'w>,
    depth: u32,
}

impl<'w> Typing<'_, 'w> {
    fn of(self, expression: Node<'w>) -> Type<'w> {
        let tagged_or = |usual| Type::external(if expression.tag().is_empty() { usual } else { expression.tag() });
        let written = |role| expression.child(role).map_or(Type::Unknown, |written| Type::written(self.link, written));
        match expression.kind() {
            Kind::Null => Type::Null,
            Kind::Boolean => Type::external("boolean"),
            Kind::Integer => tagged_or("int"),
            Kind::Float => tagged_or("double"),
            Kind::Text => tagged_or(STRING),
            Kind::Function => Type::Function(Some(expression.all(Role::Parameter).count())),
            Kind::Member if expression.tag() == "reference" => Type::Function(None),
            Kind::Construct if expression.child(Role::Type).is_none() => written(Role::Callee),
            Kind::Construct | Kind::Collection => written(Role::Type),
            Kind::Operator if expression.text() == "as" => written(Role::Type),
            Kind::This => {
                expression.enclosing(Kind::Class).map_or(Type::Unknown, |class| Type::Named(Definition::Node(class)))
            }
            _ if self.depth == 0 => Type::Unknown,
            _ => Typing { depth: self.depth - 1, ..self }.of_compound(expression),
        }
    }

    fn of_child(self, parent: Node<'w>, role: Role) -> Type<'w> {
        parent.child(role).map_or(Type::Unknown, |child| self.of(child))
    }

    fn of_compound(self, expression: Node<'w>) -> Type<'w> {
        match expression.kind() {
            Kind::Name | Kind::Member => self.of_variable(expression),
            Kind::Call => self.of_call(expression).unwrap_or(Type::Unknown),
            Kind::Operator => self.of_operation(expression),
            Kind::Assign => self.of_child(expression, Role::Target),
            Kind::Branch => match self.of_child(expression, Role::Then) {
                Type::Null => self.of_child(expression, Role::Else),
                first => first,
            },
            Kind::Index => match self.of_child(expression, Role::Object) {
                Type::Array(element) => *element,
                _ => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }

    fn of_operation(self, operation: Node<'w>) -> Type<'w> {
        const INT: usize = 4;
        if operation.tag() == "class" {
            return Type::external("java.lang.Class");
        }
        if lists("! && || == != < <= > >= instanceof", operation.text()) {
            return Type::external("boolean");
        }
        let counted = if lists("<< >> >>>", operation.text()) { 1 } else { 2 };
        let mut operands: Vec<_> = operation.all(Role::Operand).take(counted).map(|operand| self.of(operand)).collect();
        let ranks: Option<Vec<_>> = operands.iter().map(|operand| operand.primitive().or(operand.unboxed())).collect();
        match ranks.and_then(|ranks| ranks.into_iter().max()) {
            _ if operands.iter().any(|operand| operand.path() == Some(STRING)) => Type::external(STRING),
            Some(rank) if rank > 0 && !lists("++ --", operation.text()) => Type::external(PRIMITIVES[rank.max(INT)].0),
            Some(_) => operands.swap_remove(0),
            None => Type::Unknown,
        }
    }

    /// The class or type whose member this is, for `Type.member` and `value.member` alike.
    fn owner_of(self, object: Node<'w>) -> Type<'w> {
        match self.link.resolve(object) {
            class if class.class().is_some() => Type::Named(class),
            _ => self.of(object),
        }
    }

    fn of_variable(self, name: Node<'w>) -> Type<'w> {
        let variable = match (self.link.resolve(name), name.child(Role::Object)) {
            (Definition::External(path), _) => return constant_type(&path),
            (Definition::Node(variable), _) if variable.is(Kind::Name) => Some(variable),
            (_, Some(object)) => match self.owner_of(object) {
                Type::Array(_) => return Type::external("int"),
                owner => owner.class().and_then(|class| names::field(self.link, class, name.text())),
            },
            _ => None,
        };
        let Some(declaration) = variable.and_then(Node::parent) else { return Type::Unknown };
        match (Type::declared(self.link, declaration), declaration.owner()) {
            (Type::Unknown, Some(enumeration)) if enumeration.tag() == "enum" => {
                Type::Named(Definition::Node(enumeration))
            }
            (Type::Unknown, _) if declaration.is(Kind::Assign) => self.of_child(declaration, Role::Value),
            (declared, _) if name.is(Kind::Member) => declared.seen_from_outside(),
            (declared, _) => declared,
        }
    }

    fn of_call(self, call: Node<'w>) -> Option<Type<'w>> {
        let (callee, name) = (self.link.resolve(call.child(Role::Callee)?), call.name()?);
        let class = match (&callee, call.receiver()) {
            (Definition::External(_), _) => None,
            (_, Some(object)) => self.owner_of(object).class(),
            (callee, None) => callee.function()?.owner(),
        };
        let members = class.into_iter().flat_map(|class| self.link.classes_of(class));
        let methods: Vec<_> = members.flat_map(|class| self.link.own_members(class, name)).collect();
        let results = |methods: &[Node<'w>]| {
            let declarations = methods
                .iter()
                .map(|method| if method.is(Kind::Name) { method.parent().unwrap_or(*method) } else { *method });
            let mut types: Vec<_> =
                declarations.map(|method| Type::declared(self.link, method).seen_from_outside()).collect();
            types.dedup();
            types
        };
        let mut types = results(&methods);
        if types.len() > 1 {
            let arguments: Vec<_> = call.positional().map(|argument| self.of(argument)).collect();
            types = results(&overloads::narrowed(self.link, &arguments, methods));
        }
        match types.len() {
            0 => self.of_library_call(call, callee.external_path().unwrap_or_default()),
            1 => types.pop(),
            _ => None,
        }
    }

    fn of_library_call(self, call: Node<'w>, path: &str) -> Option<Type<'w>> {
        let name = call.name()?;
        let array_of = |element| Some(Type::Array(Box::new(Type::external(element))));
        match name {
            "getBytes" | "toByteArray" => array_of("byte"),
            "toCharArray" => array_of("char"),
            "split" => array_of(STRING),
            "clone" => Some(self.of(call.receiver()?)),
            "copyOf" | "copyOfRange" | "requireNonNull" | "abs" if !path.starts_with("java.util.List") => {
                Some(self.of(call.argument(0)?))
            }
            _ if path.starts_with("java.") && lists(FACTORIES, name) => Some(Type::external(names::split(path).0)),
            _ => RESULTS.iter().find(|(_, methods)| lists(methods, name)).map(|(result, _)| Type::external(result)),
        }
    }
}

fn constant_type<'w>(path: &str) -> Type<'w> {
    let (owner, name) = names::split(path);
    match PRIMITIVES.iter().find(|(_, boxed)| *boxed == owner) {
        _ if name == "TYPE" => Type::external("java.lang.Class"),
        _ if lists(SELF_TYPED, owner) => Type::external(owner),
        Some(_) if lists("SIZE BYTES MAX_CODE_POINT MIN_CODE_POINT", name) => Type::external("int"),
        Some((primitive, _)) => Type::external(primitive),
        None if owner == "java.util.Calendar" => Type::external("int"),
        None if owner == "java.nio.charset.StandardCharsets" => Type::external("java.nio.charset.Charset"),
        None => Type::Unknown,
    }
}

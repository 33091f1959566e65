//! Which overload a call means, by the static types of its arguments.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::libraries::lists;
use crate::types::{PRIMITIVES, Type};

const OBJECT: &str = "java.lang.Object";

/// Library classes with every supertype that a parameter is likely to have, nearest first. A
/// trailing `*` stands for any ending, and the first row that fits counts.
const SUPERTYPES: &[(&str, &str)] = &[
    ("java.lang.String", "java.lang.CharSequence java.lang.Comparable"),
    (
        "java.lang.StringBuilder java.lang.StringBuffer java.nio.CharBuffer",
        "java.lang.CharSequence java.lang.Appendable",
    ),
    ("java.lang.Boolean java.lang.Character java.util.Date java.util.Calendar java.io.File", "java.lang.Comparable"),
    (
        "java.lang.Byte java.lang.Short java.lang.Integer java.lang.Long java.lang.Float java.lang.Double java.math.Big*",
        "java.lang.Number java.lang.Comparable",
    ),
    (
        "java.lang.Class java.lang.reflect.ParameterizedType",
        "java.lang.reflect.Type java.lang.reflect.AnnotatedElement",
    ),
    ("java.util.GregorianCalendar", "java.util.Calendar java.lang.Comparable"),
    ("java.util.ArrayList java.util.Vector", "java.util.List java.util.Collection java.lang.Iterable"),
    ("java.util.HashSet java.util.LinkedHashSet", "java.util.Set java.util.Collection java.lang.Iterable"),
    ("java.util.List java.util.Set java.util.Queue java.util.Collection", "java.util.Collection java.lang.Iterable"),
    ("java.util.HashMap java.util.LinkedHashMap", "java.util.Map"),
    ("java.io.StringReader java.io.BufferedReader java.io.InputStreamReader", "java.io.Reader java.lang.Readable"),
    ("java.io.StringWriter java.io.Writer java.io.PrintWriter", "java.io.Writer java.lang.Appendable"),
    ("java.io.ByteArrayInputStream java.io.FileInputStream", "java.io.InputStream"),
    ("java.io.ByteArrayOutputStream java.io.FileOutputStream", "java.io.OutputStream"),
    (
        "java.lang.Object java.lang.CharSequence java.lang.Number java.lang.Iterable java.lang.reflect.Type \
         java.util.Locale java.util.TimeZone java.util.Map java.util.Iterator java.nio.charset.Charset java.io.Reader",
        "",
    ),
];

/// Library types that nothing else in a library extends.
const LEAVES: &str = "java.lang.String java.lang.StringBuilder java.lang.StringBuffer java.lang.Class java.lang.Boolean \
    java.lang.Character java.lang.Byte java.lang.Short java.lang.Integer java.lang.Long java.lang.Float java.lang.Double \
    java.util.Locale java.math.* java.time.Duration java.time.Instant java.time.Local*";

/// The compiler tries subtyping, then boxing, then variable arguments; each costs more than any
/// number of the one before.
const TO_OBJECT: u32 = 50;
const BOXING: u32 = 1_000;
const SPREADING: u32 = 100_000;

#[derive(Clone, Copy)]
struct Fit {
    cost: u32,
    is_sure: bool,
}

const fn sure(cost: u32) -> Option<Fit> {
    Some(Fit { cost, is_sure: true })
}

const fn perhaps(cost: u32) -> Option<Fit> {
    Some(Fit { cost, is_sure: false })
}

/// The cheapest candidate that surely applies, after any cheaper ones that may.
pub(crate) fn narrowed<'w>(link: &Link<'w>, arguments: &[Type<'w>], candidates: Vec<Node<'w>>) -> Vec<Node<'w>> {
    let methods = candidates.iter().filter(|candidate| candidate.is(Kind::Function));
    let mut fits: Vec<_> = methods.filter_map(|method| Some((*method, applies(link, arguments, *method)?))).collect();
    fits.sort_by_key(|(_, fit)| fit.cost);
    fits.truncate(fits.iter().position(|(_, fit)| fit.is_sure).map_or(fits.len(), |first| first + 1));
    if fits.is_empty() { candidates } else { fits.into_iter().map(|(method, _)| method).collect() }
}

fn applies<'w>(link: &Link<'w>, arguments: &[Type<'w>], method: Node<'w>) -> Option<Fit> {
    let parameters: Vec<_> = method.all(Role::Parameter).map(|parameter| Type::declared(link, parameter)).collect();
    let total = |parameters: &mut dyn Iterator<Item = &Type<'w>>, cost| {
        let mut fits = arguments.iter().zip(parameters).map(|(argument, parameter)| passes(link, argument, parameter));
        fits.try_fold(Fit { cost, is_sure: true }, |all, fit| {
            Some(Fit { cost: all.cost.saturating_add(fit?.cost), is_sure: all.is_sure && fit?.is_sure })
        })
    };
    let direct = (parameters.len() == arguments.len()).then(|| total(&mut parameters.iter(), 0)).flatten();
    direct.or_else(|| {
        let (Type::Array(element), fixed) = parameters.split_last()? else { return None };
        let is_variadic = method.all(Role::Parameter).any(|parameter| parameter.tag() == "rest");
        (is_variadic && arguments.len() >= fixed.len())
            .then(|| total(&mut fixed.iter().chain(std::iter::repeat(&**element)), SPREADING))?
    })
}

fn passes<'w>(link: &Link<'w>, argument: &Type<'w>, parameter: &Type<'w>) -> Option<Fit> {
    let boxed = |fit: Fit| Fit { cost: fit.cost + BOXING, ..fit };
    match (argument.primitive(), parameter.primitive()) {
        (Some(from), Some(to)) => widens(from, to),
        (Some(from), None) => extends(link, &Type::external(PRIMITIVES[from].1), parameter).map(boxed),
        (None, Some(_)) if *argument == Type::Unknown => perhaps(TO_OBJECT / 2),
        (None, Some(to)) => widens(argument.unboxed()?, to).map(boxed),
        (None, None) => extends(link, argument, parameter),
    }
}

fn widens(from: usize, to: usize) -> Option<Fit> {
    let is_possible = from == to || from > 0 && from < to && PRIMITIVES[to].0 != "char";
    is_possible.then(|| Fit { cost: (to - from) as u32, is_sure: true })
}

fn extends<'w>(link: &Link<'w>, argument: &Type<'w>, parameter: &Type<'w>) -> Option<Fit> {
    match (argument, parameter) {
        (Type::Function(_), _) if parameter.path() == Some(OBJECT) || parameter.is_parameter() => None,
        _ if parameter.path() == Some(OBJECT) => sure(TO_OBJECT),
        (Type::Unknown, _) | (_, Type::Unknown) if !parameter.is_parameter() => perhaps(TO_OBJECT / 2),
        _ if argument == parameter => sure(0),
        (_, Type::Named(Definition::Node(name))) if parameter.is_parameter() => {
            match bound_of(*name).map(|bound| Type::written(link, bound)) {
                Some(bound) if !bound.is_parameter() => extends(link, argument, &bound),
                _ => sure(TO_OBJECT),
            }
        }
        (Type::Null, Type::Array(element)) if element.path() == Some(OBJECT) || element.is_parameter() => sure(2),
        (Type::Null, _) => sure(u32::from(parameter.path().is_some_and(|path| !lists(LEAVES, path)))),
        (Type::Array(from), Type::Array(to)) if **from == Type::Unknown => perhaps(u32::from(to.primitive().is_some())),
        (Type::Array(from), Type::Array(to)) if from.primitive().or(to.primitive()).is_none() => {
            extends(link, from, to).map(|fit| Fit { cost: fit.cost / 2, ..fit })
        }
        (Type::Function(count), Type::Named(interface)) => implements(link, *count, interface),
        (Type::Named(Definition::Node(name)), Type::Named(_)) if argument.is_parameter() => {
            let bound = Type::written(link, bound_of(*name)?);
            if bound.is_parameter() { perhaps(TO_OBJECT / 2) } else { extends(link, &bound, parameter) }
        }
        (Type::Named(from), Type::Named(to)) => inherits(link, from, to),
        _ => None,
    }
}

/// For the `T` of `<T extends Number>`, the first bound.
fn bound_of(name: Node<'_>) -> Option<Node<'_>> {
    name.parent()?.children().find(|child| child.tag() == "type_bound")?.children().find(|child| !child.is(Kind::Token))
}

/// Whether a lambda with this many parameters can stand for the type.
fn implements<'w>(link: &Link<'w>, count: Option<usize>, interface: &Definition<'w>) -> Option<Fit> {
    let wanted = match (interface.class(), interface.external_path().map(|path| crate::names::split(path).1)) {
        (Some(class), _) if class.tag() != "interface" => return None,
        (Some(class), _) => {
            let members = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
            let mut open = members.filter(|member| member.is(Kind::Function) && member.child(Role::Body).is_none());
            open.next().map(|method| method.all(Role::Parameter).count())
        }
        (_, Some(name)) if name.ends_with("Supplier") || lists("Runnable Callable", name) => Some(0),
        (_, Some(name)) if name.contains("Bi") || name == "Comparator" => Some(2),
        (_, Some(name)) if ["Function", "Consumer", "Predicate"].iter().any(|end| name.ends_with(end)) => Some(1),
        _ if interface.external_path().is_some_and(|path| lists(LEAVES, path) || supertypes(path).is_some()) => {
            return None;
        }
        _ => None,
    };
    if count.zip(wanted).is_some_and(|(count, wanted)| count != wanted) { None } else { perhaps(1) }
}

fn supertypes(path: &str) -> Option<&'static str> {
    SUPERTYPES.iter().find(|(classes, _)| lists(classes, path)).map(|(_, supertypes)| *supertypes)
}

fn inherits<'w>(link: &Link<'w>, from: &Definition<'w>, to: &Definition<'w>) -> Option<Fit> {
    let lineage = from.class().map_or_else(|| [from.clone()].into(), |class| link.lineage(class));
    if let Some(distance) = lineage.iter().position(|base| base == to) {
        return sure((distance as u32).min(TO_OBJECT - 1));
    }
    let to = to.external_path().filter(|to| !lists(LEAVES, to))?;
    if lists("java.io.Serializable java.lang.Enum", to) || to == "java.lang.Comparable" && from.class().is_some() {
        return perhaps(TO_OBJECT - 1);
    }
    let through = |base: &str| match supertypes(base) {
        Some(known) => sure(known.split(' ').position(|supertype| supertype == to)? as u32 + lineage.len() as u32),
        None => perhaps(TO_OBJECT / 2),
    };
    lineage.iter().filter_map(Definition::external_path).filter_map(through).min_by_key(|fit| fit.cost)
}

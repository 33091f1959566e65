//! The standard library, and the common libraries that only build values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::Builtin::{self, *};
use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Nature, Value, mark_open};
use testaudit_ir::{Kind, Node};

use crate::libraries::lists;
use crate::lower::ARRAY;

/// A package, classes in it, and their static methods; `new` is the constructor.
const FUNCTIONS: &[(&str, &str, &str, Builtin)] = &[
    ("java.lang", "Byte Short Integer Long", "new valueOf parseByte parseShort parseInt parseLong", ToInteger),
    ("java.lang", "Float Double", "new valueOf parseFloat parseDouble", ToNumber),
    ("java.lang", "Float Double", "isNaN", IsNotANumber),
    ("java.lang", "Character Boolean", "new valueOf", Same),
    ("java.lang", "Integer Long Character Boolean", "toString", ToText),
    ("java.lang", "String", "valueOf", ToText),
    ("java.lang", "String", "format", Format),
    ("java.lang", "Math Integer Long", "min", Minimum),
    ("java.lang", "Math Integer Long", "max", Maximum),
    ("java.lang", "Math", "abs", Absolute),
    ("java.lang", "Math", "toIntExact", Same),
    ("java.lang", "System", "exit", Exit),
    ("java.lang.reflect", "Array", "getLength", Length),
    ("java.math", "BigDecimal BigInteger", "new valueOf", ToNumber),
    ("java.util", "List Set EnumSet", "of", ListOf),
    ("java.util", "Collections", "emptyList emptySet singleton singletonList", ListOf),
    ("java.util", "Optional OptionalInt OptionalLong", "of empty", ListOf),
    ("java.util", "ArrayList LinkedList ArrayDeque Vector HashSet LinkedHashSet TreeSet", "new", ListFrom),
    ("java.util", "List Set EnumSet", "copyOf allOf", ListFrom),
    ("java.util", "Map Collections", "of emptyMap singletonMap", RecordOf),
    ("java.util", "HashMap LinkedHashMap TreeMap Hashtable Map", "new copyOf", RecordFrom),
    ("java.util", "Map", "entry", ListOf),
    ("java.util", "Arrays", "stream", Same),
    ("java.util", "Collections", "unmodifiableList unmodifiableSet unmodifiableMap unmodifiableCollection", Same),
    ("java.util", "Objects", "isNull", IsNull),
    ("java.util", "Objects", "nonNull", IsNotNull),
    ("java.util", "Objects", "equals", Equals),
    ("java.util", "Objects", "requireNonNull", RequireNotNull),
    ("java.util.concurrent", "CompletableFuture", "failedFuture failedStage", Reject),
    ("reactor.core.publisher", "Mono Flux", "error", Reject),
    ("java.util.stream", "Stream IntStream LongStream", "empty", ListOf),
    ("java.util.stream", "Stream IntStream LongStream", "concat", Concatenate),
    ("com.google.common.collect", "Range", "closed", RangeThrough),
    ("com.google.common.collect", "Range", "closedOpen", RangeUntil),
    ("java.util.stream", "IntStream LongStream", "range", RangeUntil),
    ("java.util.stream", "IntStream LongStream", "rangeClosed", RangeThrough),
    ("org.junit.jupiter.params.provider", "Arguments", "of arguments", ListOf),
    ("org.junit.jupiter.api", "Named", "of named", Last),
    ("org.mockito", "Mockito BDDMockito", "mock mockStatic", Opaque),
    ("org.mockito", "Mockito BDDMockito", "spy", Same),
    ("org.easymock", "EasyMock", "mock createMock createNiceMock createStrictMock niceMock strictMock", Opaque),
    (
        "org.assertj.core.api",
        "Assertions BDDAssertions WithAssertions",
        "catchThrowable catchThrowableOfType catchException",
        Caught,
    ),
    ("com.google.common.base", "Preconditions Verify", "checkArgument checkState verify", Require),
    ("com.google.common.base", "Preconditions Verify", "checkNotNull verifyNotNull", RequireNotNull),
    ("com.google.common.base", "Strings", "isNullOrEmpty", IsBlank),
    ("com.google.common.base", "Strings", "repeat", Repeat),
    ("com.google.common.collect", "ImmutableList ImmutableSet", "of", ListOf),
    ("com.google.common.collect", "ImmutableList ImmutableSet", "copyOf", ListFrom),
    ("com.google.common.collect", "ImmutableMap", "of", RecordOf),
    ("org.apache.commons.lang3", "Validate", "isTrue validState", Require),
    ("org.apache.commons.lang3", "Validate", "notNull", RequireNotNull),
    ("org.apache.commons.lang3", "Validate", "notEmpty", RequireNotBlank),
    ("org.apache.commons.lang3", "StringUtils ArrayUtils", "isEmpty", IsBlank),
    ("org.apache.commons.lang3", "StringUtils ArrayUtils", "isNotEmpty", IsNotBlank),
    ("org.springframework.http", "HttpStatus HttpStatusCode", "valueOf", Same),
    ("org.springframework.util", "Assert", "isTrue state", Require),
    ("org.springframework.util", "Assert", "notNull", RequireNotNull),
    ("org.springframework.util", "Assert", "hasLength notEmpty", RequireNotBlank),
    ("org.springframework.util", "StringUtils", "hasLength", IsNotBlank),
    ("org.springframework.util", "CollectionUtils ObjectUtils", "isEmpty", IsBlank),
];

/// Methods that mean the same in every class that has them.
const METHODS: &[(&str, Builtin)] = &[
    ("length size", Length),
    ("isEmpty", IsEmpty),
    ("isPresent", IsNotEmpty),
    ("equals contentEquals", Equals),
    ("contains containsKey", Contains),
    ("startsWith", StartsWith),
    ("endsWith", EndsWith),
    ("matches", MatchesWhole),
    ("isNegative", IsNegative),
    ("isZero", IsZero),
    ("signum compareTo", Sign),
    ("isNaN", IsNotANumber),
    ("repeat", Repeat),
    ("toUpperCase", UpperCase),
    ("toLowerCase", LowerCase),
    ("trim strip", Trim),
    ("formatted", Format),
    ("intValue longValue intValueExact longValueExact", ToInteger),
    ("doubleValue floatValue", ToNumber),
    ("rejectValue", Reject),
    ("orElseThrow", Unwrap),
];

/// Methods of a list, stream or range whose elements are in sight.
const LIST_METHODS: &[(&str, Builtin)] = &[
    ("stream parallelStream boxed sorted toList toArray clone", ListFrom),
    ("add addLast offer", Push),
    ("get", Get),
    ("getFirst", First),
    ("getLast", LastElement),
    ("forEach forEachOrdered", Each),
    ("map mapToObj mapToInt mapToLong", Map),
];

const MAP_METHODS: &[(&str, Builtin)] =
    &[("put", Put), ("get getOrDefault", Get), ("keySet", Keys), ("values", Values), ("putAll", Update)];

/// Methods that change a collection in a way that is not followed.
const CHANGES: &str = "add* remove* retainAll clear set replace* put* compute* merge push pop poll*";

/// What reflection asks of a method, or sets on it, without calling it.
const METHOD_FACTS: &str = "canAccess getAnnotat* getDeclar* getExceptionTypes getGeneric* getModifiers getName \
    getParameter* getReturnType isAnnotationPresent setAccessible trySetAccessible";

/// Calls that list their arguments, or else the elements of one array.
const SPREADING: &str = "java.util.Arrays.asList java.util.stream.Stream.of java.util.stream.IntStream.of \
    java.util.stream.LongStream.of java.util.stream.DoubleStream.of com.google.common.collect.Lists.newArrayList \
    com.google.common.collect.Sets.newHashSet";

/// A duration counts as its milliseconds.
const DURATIONS: [(&str, i128); 5] =
    [("ofMillis", 1), ("ofSeconds", 1_000), ("ofMinutes", 60_000), ("ofHours", 3_600_000), ("ofDays", 86_400_000)];

pub(super) fn function(path: &str) -> Option<Builtin> {
    static BY_PATH: LazyLock<FxHashMap<String, Builtin>> = LazyLock::new(|| {
        let mut by_path = FxHashMap::default();
        for (package, classes, methods, builtin) in FUNCTIONS {
            for class in classes.split(' ') {
                let paths = methods.split(' ').map(|method| format!("{package}.{class}.{method}"));
                by_path.extend(paths.map(|path| (path.trim_end_matches(".new").to_owned(), *builtin)));
            }
        }
        by_path
    });
    BY_PATH.get(path).copied()
}

pub(super) fn method(name: &str) -> Option<Builtin> {
    row_of(METHODS, name)
}

fn row_of(table: &[(&str, Builtin)], name: &str) -> Option<Builtin> {
    table.iter().find(|(names, _)| lists(names, name)).map(|(_, builtin)| *builtin)
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let Some(receiver) = call.receiver.filter(|_| call.path.is_empty()) else { return static_call(machine, call) };
    let builtin = match (&receiver.data, call.name) {
        (Data::Function(_) | Data::AnyMember(_), "invoke") => {
            let given = Arguments::of(call.arguments.positional.iter().skip(1).cloned());
            return Some(machine.call(receiver, given, call.node));
        }
        (Data::Function(_), name) if lists(METHOD_FACTS, name) => return Some(Value::unknown()),
        (Data::Function(_), name) if !lists("and* or compose negate reversed then* toString equals hashCode", name) => {
            Invoke
        }
        (Data::Class(_), "values" | "getEnumConstants") => Values,
        (Data::Class(_), "getMethod" | "getDeclaredMethod") => MemberNamed,
        (Data::Class(class), "valueOf") => {
            let is_named = |member: &Value<'w>| matches!(&member.data, Data::Enumerator(member) if Some(member.0.text()) == call.argument(0).and_then(Value::string));
            return machine.enumerators(*class)?.into_iter().find(is_named);
        }
        (Data::Enumerator(member), "name") => return Some(Value::text(member.0.text()).traced_to(receiver)),
        (Data::Text(_), "toCharArray" | "getBytes") => ListFrom,
        (
            Data::Text(_) | Data::Input(_),
            "toString" | "intern" | "clone" | "toCharArray" | "booleanValue" | "charValue",
        ) => Same,

        (Data::List(_) | Data::Range(_), name) => {
            return collection_call(machine, call, receiver, row_of(LIST_METHODS, name));
        }
        (Data::Object(object), name) if object.nature == Nature::Record && object.class.is_none() => {
            return collection_call(machine, call, receiver, row_of(MAP_METHODS, name));
        }
        _ => return None,
    };
    Some(machine.builtin(builtin, Some(receiver), call.arguments, call.node))
}

fn static_call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let first = call.argument(0);
    match (call.path, &call.arguments.positional[..]) {
        (ARRAY, _) => {
            let unknown = Value::list(vec![Value::unknown()]);
            Some(machine.builtin(Repeat, Some(&unknown), &Arguments::of([first?.clone()]), call.node))
        }
        ("java.util.Collections.nCopies", [count, element]) => Some(machine.builtin(
            Repeat,
            Some(&Value::list(vec![element.clone()])),
            &Arguments::of([count.clone()]),
            call.node,
        )),
        ("java.lang.String", [text]) if text.string().is_some() => Some(text.clone()),
        (path, arguments) if path.starts_with("java.time.Duration.of") && arguments.len() == 1 => {
            let (_, unit) = DURATIONS.iter().find(|(name, _)| *name == call.name)?;
            Some(Data::Integer(first?.integer()?.checked_mul(*unit)?).into())
        }
        (path, arguments) if lists(SPREADING, path) => Some(match arguments {
            [only] if !only.is_known() => Value::derived([only]),
            [only] if matches!(only.data, Data::List(_)) && !is_row(call.node) => only.clone(),
            _ => Value::list(arguments.to_vec()),
        }),
        // With a radix or a range these compute something else than the table says.
        (path, [_, _, ..]) if matches!(function(path), Some(ToInteger | ToNumber | ToText | Same)) => {
            Some(Value::derived(call.arguments.values()))
        }
        _ => None,
    }
}

/// Whether the one argument of a listing is a list of its own, and no array to spread.
fn is_row(listing: Node<'_>) -> bool {
    listing
        .argument(0)
        .is_some_and(|only| only.is(Kind::Call) && only.name().is_some_and(|name| lists("of arguments asList", name)))
}

fn collection_call<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    receiver: &Value<'w>,
    builtin: Option<Builtin>,
) -> Option<Value<'w>> {
    let collects_list = call.name == "collect"
        && call.argument(0).and_then(Value::library).is_some_and(|collector| lists("toList toSet", collector.name()));
    match builtin {
        Some(Push) if call.argument(1).is_some() => {}
        Some(builtin) => return Some(machine.builtin(builtin, Some(receiver), call.arguments, call.node)),
        None if collects_list => return Some(receiver.clone()),
        None if call.name == "flatMap" => {
            let mapped = machine.builtin(Map, Some(receiver), call.arguments, call.node);
            let parts = Arguments::of(machine.elements(&mapped)?);
            return Some(machine.builtin(Concatenate, None, &parts, call.node));
        }
        None => {}
    }
    if lists(CHANGES, call.name) {
        mark_open(receiver);
    }
    None
}

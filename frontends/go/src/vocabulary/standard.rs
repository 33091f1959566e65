//! Built-in functions, zero values and the standard library.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Nature, Term, Value};
use testaudit_ir::{Kind, Node, Role};

use super::makers::pointee;
use crate::lower::constructor;

#[rustfmt::skip]
const FUNCTIONS: &[(Builtin, &[&str])] = &[
    (Builtin::Length, &["len", "unicode/utf8.RuneCountInString", "unicode/utf8.RuneCount"]),
    (Builtin::Appended, &["append"]),
    (Builtin::Minimum, &["min", "math.Min"]),
    (Builtin::Maximum, &["max", "math.Max"]),
    (Builtin::Absolute, &["math.Abs"]),
    (Builtin::Caught, &["recover"]),
    (Builtin::ToInteger, &[
        "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "byte", "time.Duration",
    ]),
    (Builtin::ToNumber, &["float32", "float64"]),
    (Builtin::ToText, &["strconv.Itoa", "strconv.FormatBool"]),
    (Builtin::Same, &["any", "error", "rune", "net/http.HandlerFunc", "net/url.QueryEscape", "net/url.PathEscape", "time.Month"]),
    (Builtin::ListFrom, &["slices.Clone"]),
    (Builtin::RecordFrom, &["maps.Clone"]),
    (Builtin::Concatenate, &["slices.Concat"]),
    (Builtin::Contains, &["strings.Contains", "slices.Contains"]),
    (Builtin::StartsWith, &["strings.HasPrefix"]),
    (Builtin::EndsWith, &["strings.HasSuffix"]),
    (Builtin::Equals, &["reflect.DeepEqual", "bytes.Equal", "github.com/google/go-cmp/cmp.Equal"]),
    (Builtin::Repeat, &["strings.Repeat", "bytes.Repeat", "slices.Repeat"]),
    (Builtin::UpperCase, &["strings.ToUpper"]),
    (Builtin::LowerCase, &["strings.ToLower"]),
    (Builtin::Trim, &["strings.TrimSpace", "bytes.TrimSpace"]),
    (Builtin::Join, &["strings.Join"]),
    (Builtin::Split, &["strings.Split", "strings.Fields"]),
    (Builtin::Format, &["fmt.Sprintf"]),
    (Builtin::IsNotANumber, &["math.IsNaN"]),
    (Builtin::NewError, &[
        "errors.New", "fmt.Errorf", "github.com/pkg/errors.New", "github.com/pkg/errors.Errorf", "golang.org/x/xerrors.New",
        "golang.org/x/xerrors.Errorf", "google.golang.org/grpc/status.Error", "google.golang.org/grpc/status.Errorf",
    ]),
    (Builtin::Exit, &["os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf", "log.Panicln"]),
    (Builtin::Opaque, &["context.Background", "context.TODO", "context.WithValue", "log/slog.Default", "log/slog.New", "log.New"]),
    (Builtin::Unknown, &["os.Getenv", "os.ReadFile", "time.Now"]),
];

/// They give a number and an error.
const NUMBER_PARSERS: &[&str] = &["strconv.Atoi", "strconv.ParseInt", "strconv.ParseUint", "strconv.ParseFloat"];

/// They give a context and the function that cancels it.
const CONTEXT_MAKERS: &[&str] =
    &["context.WithCancel", "context.WithTimeout", "context.WithDeadline", "context.WithCancelCause"];

/// The starts of the names of library functions that fill in the struct that they are given.
const DECODERS: &[&str] = &["Unmarshal", "Decode", "Scan", "Bind", "ShouldBind", "Read", "As"];

pub(super) fn function(path: &str) -> Option<Builtin> {
    FUNCTIONS.iter().find(|(_, paths)| paths.contains(&path)).map(|(builtin, _)| *builtin)
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let given = &call.arguments.positional;
    match (call.path, given.as_slice()) {
        ("len", [nil]) if nil.is_null() => Some(Data::Integer(0).into()),
        ("len", [text @ Value { data: Data::Text(bytes), .. }]) => {
            Some(Value::from(Data::Integer(bytes.len() as i128)).traced_to(text))
        }
        ("len", [Value { data: Data::Input(term), .. }]) if !term.length => {
            Some(Data::Input(Term { length: true, counts_bytes: true, ..Term::clone(term) }.into()).into())
        }
        ("append", [nil, rest @ ..]) if nil.is_null() && !call.arguments.open => Some(Value::list(rest.to_vec())),
        ("string", [text]) if text.string().is_some() || text.depends_on_input() => Some(text.clone()),
        ("errors.Is" | "errors.As", [nil, _]) if nil.is_null() => Some(Data::Boolean(false).into()),
        ("errors.Is", [error, target]) if machine.is_probing() => {
            Some(machine.builtin(Builtin::Equals, Some(error), &Arguments::of([target.clone()]), call.node))
        }
        ("strconv.FormatInt" | "strconv.FormatUint", [number, base]) if base.integer() == Some(10) => {
            Some(machine.builtin(Builtin::ToText, Some(number), &Arguments::default(), call.node))
        }
        ("string", [other]) => Some(Value::derived([other])),
        ("make", [_, sizes @ ..]) => made(machine, call.node.argument(0)?, sizes.first(), call.node),
        ("new", [value]) => Some(allocated(machine, call.node.argument(0)?, value)),
        ("github.com/google/go-cmp/cmp.Diff", [first, second, ..]) => {
            let same = machine.builtin(Builtin::Equals, Some(first), &Arguments::of([second.clone()]), call.node);
            Some(Machine::negation(&same)).filter(Value::tells_of_failure)
        }
        ("math.NaN", []) => Some(Data::Float(f64::NAN).into()),
        ("math.Inf", [sign]) => Some(Data::Float(f64::INFINITY.copysign(sign.number()?)).into()),
        ("regexp.MustCompile().MatchString" | "regexp.MustCompile().Match", [text]) => {
            let pattern = call.receiver?.library()?.argument(0)?.clone();
            Some(machine.builtin(Builtin::Matches, Some(text), &Arguments::of([pattern]), call.node))
        }
        (path, [text, rest @ ..]) if NUMBER_PARSERS.contains(&path) => {
            let is_decimal = path == "strconv.ParseFloat" || rest.first().is_none_or(|base| base.integer() == Some(10));
            let parser = if is_decimal { Builtin::ToNumber } else { Builtin::Computed };
            let number = machine.builtin(parser, Some(text), &Arguments::default(), call.node);
            Some(Value::list(vec![number, Value::derived([text]).as_error()]))
        }
        (path, _) if CONTEXT_MAKERS.contains(&path) => Some(Value::list(vec![Value::opaque(), Value::opaque()])),
        (_, []) if call.name == "Context" && call.path.starts_with("fixture.") => Some(Value::opaque()),
        _ => {
            forget_what_it_may_write(machine, call);
            None
        }
    }
}

/// A library may write through each pointer that it gets, as `fmt.Sscan` and `json.Unmarshal` do.
fn forget_what_it_may_write<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) {
    let decodes = DECODERS.iter().any(|start| call.name.starts_with(start));
    for (argument, value) in call.node.positional().zip(&call.arguments.positional) {
        let is_object = matches!(value.data, Data::Object(_) | Data::Library(_));
        if let (Data::Object(object), true) = (&value.data, decodes)
            && object.nature == Nature::Record
        {
            object.fields.borrow_mut().clear();
            object.open.set(true);
        }
        if let Some(target) = pointee(argument).filter(|_| decodes || !is_object) {
            let mut written =
                Value::derived(call.arguments.values().chain(call.receiver).filter(|it| !std::ptr::eq(*it, value)));
            written.declared = value.declared;
            machine.assign(target, written);
        }
    }
}

/// The type that a named type is defined as, or itself.
pub(super) fn underlying<'w>(machine: &Machine<'_, 'w>, written: Node<'w>) -> Node<'w> {
    let named = machine.link().follow(written).class().filter(|class| class.tag() == "alias");
    named.and_then(|class| class.child(Role::Type)).unwrap_or(written)
}

pub(super) fn constructor_of(written: Node<'_>) -> &str {
    written.child(Role::Object).filter(|_| written.is(Kind::Index)).map_or("", Node::text)
}

fn made<'w>(
    machine: &mut Machine<'_, 'w>,
    written: Node<'w>,
    length: Option<&Value<'w>>,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let shape = underlying(machine, written);
    let mut value = match (constructor_of(shape), length) {
        (constructor::MAP, _) => Value::record::<&str>([]),
        (constructor::SLICE, Some(length)) => {
            // Other code fills such a slice, so only its length is sure.
            let one = Value::list(vec![Value::unknown()]);
            machine.builtin(Builtin::Repeat, Some(&one), &Arguments::of([length.clone()]), node)
        }
        _ => Value::opaque(),
    };
    value.declared = Some(written);
    Some(value)
}

/// `new(T)` points to a zero value, and `new(x)` to a copy of `x`.
fn allocated<'w>(machine: &mut Machine<'_, 'w>, argument: Node<'w>, value: &Value<'w>) -> Value<'w> {
    let names_library_type = value.library().is_some_and(|library| library.arguments.is_none());
    if !names_library_type && !matches!(value.data, Data::Class(_)) {
        return value.clone();
    }
    let mut zero = zero_value(machine, argument, false).unwrap_or_else(|| machine.zero_value(Some(argument)));
    zero.declared = Some(argument);
    zero
}

/// The zero values that core does not know: `nil`, and that of a library's type.
pub(super) fn zero_value<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>, is_field: bool) -> Option<Value<'w>> {
    let shape = underlying(machine, written);
    let definition = machine.link().follow(shape);
    let is_nil = matches!(constructor_of(shape), constructor::SLICE | constructor::MAP)
        || shape.is(Kind::Function)
        || shape.tag() == "channel_type"
        || definition.is_external("any")
        || definition.class().is_some_and(|class| class.tag() == "interface");
    if is_nil {
        return Some(Data::Null.into());
    }
    // A variable such as a `bytes.Buffer` is there to be used. A field that a literal leaves out may be a nil interface.
    let is_library_object = definition.external_path().is_some() && machine.type_kind(shape).is_none();
    (is_library_object && !is_field).then(Value::opaque)
}

//! What each function and method of a schema library does. The libraries share most of their words.

use std::rc::Rc;

use testaudit_analysis::evaluate::{JsonType, Library, Value};
use testaudit_ir::Node;

use super::is_schema;
use crate::vocabulary::{look_up, package};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Zod,
    Joi,
    Yup,
    Valibot,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// Starts a schema of one type.
    Of(JsonType),
    /// Starts a schema of values that JSON has no type for. The truth value says whether its bounds are on a size.
    OfOther(bool),
    Anything,
    /// Admits only null, or else only a missing value.
    Nothing(bool),
    Whole,
    Minimum,
    Maximum,
    Above,
    Below,
    Length,
    NotEmpty,
    /// A bound at zero: whether it is the lower one, and whether it holds zero itself.
    Sign(bool, bool),
    Members,
    /// Narrows the members to those that are listed, or to the others.
    KeepsMembers(bool),
    Pattern,
    /// A rule for texts that is not modelled.
    Format,
    /// Any other rule that is not modelled.
    Rule,
    Fields,
    /// Narrows the fields to those that are listed, or to the others.
    KeepsFields(bool),
    OptionalFields,
    /// Whether it now admits a missing value, and null. `None` leaves that as it was.
    Admits(Option<bool>, Option<bool>),
    Required,
    Default,
    /// Lists values that pass whatever the rules say.
    Exempts,
    Strict,
    /// What follows applies to another value.
    Converts,
    /// Admits whatever one of several schemas does.
    Union,
    /// Admits whatever the chain so far or another schema does.
    Alternative,
    /// Replaces what it cannot parse, so it rejects nothing.
    Forgives,
    /// Members and patterns are then compared with another spelling of the text.
    ChangesCase,
    /// Gives the schemas of a list's elements.
    Elements,
    /// It changes no verdict on a value.
    Neutral,
}

#[rustfmt::skip]
const STEPS: &[(&[&str], Step)] = &[
    (&["string"], Step::Of(JsonType::Text)),
    (&["number", "float32", "float64"], Step::Of(JsonType::Number)),
    (&["boolean", "bool"], Step::Of(JsonType::Boolean)),
    (&["array", "tuple"], Step::Of(JsonType::List)),
    (&["record"], Step::Of(JsonType::Object)),
    (&["set", "map", "binary", "file", "blob"], Step::OfOther(true)),
    (&["date", "bigint", "symbol", "function", "func", "promise", "instanceof", "instance"], Step::OfOther(false)),
    (&["any", "unknown", "mixed", "json"], Step::Anything),
    (&["null", "null_"], Step::Nothing(true)),
    (&["void", "undefined", "undefined_"], Step::Nothing(false)),
    (&["int", "integer", "safeInteger", "safe", "int32"], Step::Whole),
    (&["min", "gte", "minLength", "minSize", "minValue"], Step::Minimum),
    (&["max", "lte", "maxLength", "maxSize", "maxValue"], Step::Maximum),
    (&["gt", "greater", "moreThan", "gtValue"], Step::Above),
    (&["lt", "less", "lessThan", "ltValue"], Step::Below),
    (&["length", "size"], Step::Length),
    (&["nonempty", "nonEmpty"], Step::NotEmpty),
    (&["positive"], Step::Sign(true, false)),
    (&["nonnegative"], Step::Sign(true, true)),
    (&["negative"], Step::Sign(false, false)),
    (&["nonpositive"], Step::Sign(false, true)),
    (&["enum", "enum_", "nativeEnum", "oneOf", "equals", "valid", "equal", "picklist", "literal"], Step::Members),
    (&["value", "values"], Step::Members),
    (&["extract"], Step::KeepsMembers(true)),
    (&["exclude"], Step::KeepsMembers(false)),
    (&["regex", "pattern", "matches"], Step::Pattern),
    (&["email", "url", "httpUrl", "uri", "uuid", "uuidv4", "uuidv7", "guid", "cuid", "cuid2", "ulid", "nanoid"], Step::Format),
    (&["datetime", "time", "duration", "isoDate", "isoDateTime", "isoTime", "isoTimestamp", "stringbool"], Step::Format),
    (&["ip", "ipv4", "ipv6", "cidr", "hostname", "domain", "base64", "hex", "jwt", "emoji", "e164", "slug"], Step::Format),
    (&["startsWith", "endsWith", "includes", "alphanum", "token", "creditCard", "digits", "decimal"], Step::Format),
    (&["refine", "superRefine", "check", "checkAsync", "rawCheck", "partialCheck", "forward", "custom", "test"], Step::Rule),
    (&["multipleOf", "multiple", "step", "port", "unique", "invalid", "disallow", "notOneOf", "notValue"], Step::Rule),
    (&["forbidden", "never", "xor", "nand", "oxor", "with", "without", "isTrue", "isFalse"], Step::Rule),
    (&["object", "strictObject", "looseObject", "objectAsync", "extend", "safeExtend", "merge"], Step::Fields),
    (&["keys", "append", "shape"], Step::Fields),
    (&["pick"], Step::KeepsFields(true)),
    (&["omit"], Step::KeepsFields(false)),
    (&["partial", "deepPartial"], Step::OptionalFields),
    (&["optional", "exactOptional", "undefinedable"], Step::Admits(Some(true), None)),
    (&["nullable"], Step::Admits(None, Some(true))),
    (&["nullish", "notRequired"], Step::Admits(Some(true), Some(true))),
    (&["nonoptional", "nonOptional", "defined", "exist"], Step::Admits(Some(false), None)),
    (&["nonNullable"], Step::Admits(None, Some(false))),
    (&["nonNullish"], Step::Admits(Some(false), Some(false))),
    (&["required"], Step::Required),
    (&["default", "_default", "prefault"], Step::Default),
    (&["allow", "empty"], Step::Exempts),
    (&["strict"], Step::Strict),
    (&["transform", "transformAsync", "overwrite"], Step::Converts),
    (&["union", "discriminatedUnion", "variant"], Step::Union),
    (&["or"], Step::Alternative),
    (&["catch", "fallback", "failover"], Step::Forgives),
    (&["describe", "description", "meta", "metadata", "openapi", "label", "title", "example", "note"], Step::Neutral),
    (&["message", "messages", "error", "typeError", "brand", "readonly", "register", "finite", "iso"], Step::Neutral),
    (&["toLowerCase", "toUpperCase", "lowercase", "uppercase", "insensitive"], Step::ChangesCase),
    (&["items", "of", "catchall"], Step::Elements),
    (&["trim", "normalize", "precision"], Step::Neutral),
    (&["passthrough", "strip", "loose", "noUnknown", "single", "sparse"], Step::Neutral),
];

/// One step of a schema, however it is written.
pub(super) struct Call<'w> {
    /// `None` where no table knows it.
    pub step: Option<Step>,
    pub arguments: Vec<Value<'w>>,
    /// It may have further arguments.
    pub is_open: bool,
    /// It comes from zod's `coerce`.
    pub coerces: bool,
    pub node: Node<'w>,
}

impl Dialect {
    pub fn of(path: &str) -> Option<Dialect> {
        match package(path) {
            "zod" => Some(Dialect::Zod),
            "joi" | "@hapi/joi" => Some(Dialect::Joi),
            "yup" => Some(Dialect::Yup),
            "valibot" | "@valibot/valibot" => Some(Dialect::Valibot),
            _ if path.starts_with("@hono/zod-openapi.z.") => Some(Dialect::Zod),
            _ if path.starts_with("celebrate.Joi.") => Some(Dialect::Joi),
            _ => None,
        }
    }

    pub fn package(self) -> &'static str {
        match self {
            Dialect::Zod => "zod",
            Dialect::Joi => "joi",
            Dialect::Yup => "yup",
            Dialect::Valibot => "valibot",
        }
    }
}

impl<'w> Call<'w> {
    pub fn first(&self) -> Value<'w> {
        self.arguments.first().cloned().unwrap_or_default()
    }
}

/// The steps of a schema in the order in which they apply: `optional(pipe(a, b))` has those of `a.pipe(b).optional()`.
pub(super) fn of<'w>(schema: &Value<'w>) -> Vec<Call<'w>> {
    let mut calls = Vec::new();
    for made in schema.library().filter(|_| is_schema(schema)).map(Library::calls).unwrap_or_default() {
        let (mut call, is_first) = (call(&made, calls.is_empty()), calls.is_empty());
        let holds_schemas = !call.arguments.is_empty() && call.arguments.iter().all(is_schema);
        if holds_schemas && matches!(made.name(), "pipe" | "pipeAsync" | "check") {
            calls.extend(call.arguments.iter().flat_map(of));
            continue;
        }
        if is_first && call.step.is_some_and(wraps) && is_schema(&call.first()) {
            calls.extend(of(&call.arguments.remove(0)));
        }
        calls.push(call);
    }
    calls
}

/// Whether a function of this kind takes the schema that its method would be called on.
fn wraps(step: Step) -> bool {
    use Step::*;
    matches!(step, Fields | KeepsFields(_) | OptionalFields | Admits(..) | Required | Default | Forgives | Neutral)
}

fn call<'w>(made: &Rc<Library<'w>>, is_first: bool) -> Call<'w> {
    let owner = made.parent.as_ref().and_then(Value::library).filter(|owner| owner.arguments.is_none());
    let step = match (made.name(), owner.map(|owner| owner.name())) {
        ("date", Some("iso")) => Some(Step::Format),
        // It is a method of a part of the schema, which was not found.
        (_, Some(_)) if !is_first => None,
        ("date", _) if !is_first => Some(Step::Format),
        ("custom", _) if is_first && made.argument(0).is_none() => Some(Step::Anything),
        ("unknown", _) if !is_first => Some(Step::Neutral),
        // Joi's objects use these for keys that depend on each other, and for keys that fit a pattern.
        ("or" | "and", _) if made.argument(0).is_some_and(|key| key.string().is_some()) => Some(Step::Rule),
        ("pattern", _) if made.argument(1).is_some_and(is_schema) => Some(Step::Rule),
        (name, _) => look_up(STEPS, name),
    };
    let arguments = made.arguments.clone().unwrap_or_default();
    let coerces = owner.is_some_and(|owner| owner.name() == "coerce");
    Call { step, arguments: arguments.positional, is_open: arguments.open, coerces, node: made.node }
}

//! Library functions, methods and constants that the evaluator already has a model for.

use testaudit_analysis::evaluate::Builtin::{self, *};
use testaudit_analysis::evaluate::{Data, Value};

use super::look_up;
use crate::resolve::REPLACED;

const FUNCTIONS: &[(&[&str], Builtin)] = &[
    (&["Number", "parseFloat", "Number.parseFloat"], ToNumber),
    (&["parseInt", "Number.parseInt", "BigInt"], ToInteger),
    (&["String"], ToText),
    (&["isNaN", "Number.isNaN"], IsNotANumber),
    (&["Math.min"], Minimum),
    (&["Math.max"], Maximum),
    (&["Math.abs"], Absolute),
    (&["neverthrow.err", "neverthrow.errAsync"], NewError),
    (&["Math.random", "Date.now", "performance.now"], Unknown),
    (&["Object.is"], Equals),
    (&["Object.keys"], Keys),
    (&["Object.values"], Values),
    (&["Object.entries"], Entries),
    (&["Object.assign"], Update),
    (&["Object.fromEntries", "Map"], RecordFrom),
    (&["Object.freeze", "Object.seal", "structuredClone", "Promise.resolve", "Promise.all"], Same),
    (&["vitest.vi.mocked", "@jest/globals.jest.mocked", "vi.mocked", "jest.mocked"], Same),
    (&["vitest.vi.importActual", "@jest/globals.jest.requireActual", "vi.importActual", "jest.requireActual"], Same),
    (&["util.promisify", "react.memo", "react.forwardRef", "@hono/zod-openapi.createRoute"], Same),
    (&["Array.from", "Set"], ListFrom),
    (&["Array.of"], ListOf),
    (&["JSON.parse"], ParseJson),
    (&["util.format"], Format),
    (&["Reflect.get"], MemberNamed),
    (&["Promise.reject"], Reject),
    (&["process.exit"], Exit),
    (
        &["assert", "assert.ok", "assert.strict", "assert/strict", "assert/strict.ok", "invariant", "tiny-invariant"],
        Require,
    ),
    (&["console.log", "console.info", "console.debug", "console.warn", "console.error"], Ignored),
    (
        &[
            "vitest.vi.fn",
            "@jest/globals.jest.fn",
            "vi.fn",
            "jest.fn",
            "node:test.mock.fn",
            "sinon.spy",
            "sinon.stub",
            "sinon.fake",
            "jasmine.createSpy",
            "jasmine.createSpyObj",
        ],
        Opaque,
    ),
];

const METHODS: &[(&[&str], Builtin)] = &[
    (&["includes", "has"], Contains),
    (&["startsWith"], StartsWith),
    (&["endsWith"], EndsWith),
    (&["test"], Matches),
    (&["repeat"], Repeat),
    (&["toUpperCase"], UpperCase),
    (&["toLowerCase"], LowerCase),
    (&["trim"], Trim),
    (&["join"], Join),
    (&["split"], Split),
    (&["at", "get"], Get),
    (&["set"], Put),
    (&["push"], Push),
    (&["forEach"], Each),
    (&["map"], Map),
    (&["keys"], Keys),
    (&["values"], Values),
    (&["entries"], Entries),
];

const LARGEST_SAFE_INTEGER: i128 = (1 << 53) - 1;

pub(super) fn function(path: &str) -> Option<Builtin> {
    look_up(FUNCTIONS, path)
}

pub(super) fn method(name: &str) -> Option<Builtin> {
    look_up(METHODS, name)
}

pub(super) fn constant<'w>(path: &str) -> Option<Value<'w>> {
    Some(Value::from(match path {
        "Number.MAX_SAFE_INTEGER" => Data::Integer(LARGEST_SAFE_INTEGER),
        "Number.MIN_SAFE_INTEGER" => Data::Integer(-LARGEST_SAFE_INTEGER),
        "Number.MAX_VALUE" => Data::Float(f64::MAX),
        "Number.MIN_VALUE" => Data::Float(f64::from_bits(1)),
        "Number.EPSILON" => Data::Float(f64::EPSILON),
        "Number.POSITIVE_INFINITY" => Data::Float(f64::INFINITY),
        "Number.NEGATIVE_INFINITY" => Data::Float(f64::NEG_INFINITY),
        "Number.NaN" => Data::Float(f64::NAN),
        "Math.PI" => Data::Float(std::f64::consts::PI),
        "Math.E" => Data::Float(std::f64::consts::E),
        "process.env" | "process.argv" => Data::default(),
        // Neither a data file's content nor what a mock offers is read.
        _ if path.starts_with('/') && (path.contains(".json") || path.contains(REPLACED)) => Data::default(),
        _ => return None,
    }))
}

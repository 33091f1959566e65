//! What a test can reach through the language's own library, its runner and the common packages.

mod stand_ins;
mod void;

use testaudit_analysis::language::Reach::{
    Address, App, Checks, Contained, Installs, Mock, Outside, Shared, Temporary, Unread,
};
use testaudit_analysis::language::{Idiom, Reach, Table, Testing, WordList};
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::checks;

use crate::lower::TYPE_ONLY;
use crate::nodes::{external_path, uncast};

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    route_makers: checks::ROUTE_MAKERS,
    listeners: checks::LISTENERS,
    restorers: WordList("mockReset mockRestore resetAllMocks restore restoreAllMocks unstubAll*"),
    counters: WordList("assertions hasAssertions plan"),
    printers: checks::PRINTERS,
    type_checks: WordList("assertEqual assertType expectType expectTypeOf"),
    class_openers: &[
        "Array.prototype",
        "BigInt.prototype",
        "Date.prototype",
        "Error.prototype",
        "Map.prototype",
        "Number.prototype",
        "Object.prototype.",
        "Promise.prototype",
        "Set.prototype",
        "String.prototype",
    ],
    added_method,
    source_extensions: &["js", "ts"],
    idiom,
    void: void::of,
    catches: |link, check, error_type| {
        error_type.is_none_or(|written| written.text() == "Error") && !void::may_only_record(link, check)
    },
    ..Testing::none()
};

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (
        Unread,
        "{vitest.vi,vi,@jest/globals.jest,jest}.{import*,require*,createMockFromModule,isolateModules*} \
         express.static",
    ),
    (Mock, "{vitest.vi,vi,@jest/globals.jest,jest}.{fn,mocked,hoisted,isMockFunction} bun:test.mock"),
    (
        Contained,
        "{vitest.vi,vi,@jest/globals.jest,jest}.{clear,reset,restore}AllMocks {vitest,@jest/globals,bun:test,jest}.Mock* {,vitest.,@jest/globals.,bun:test.,@std/testing/bdd.}{describe,it,test}{,.*}",
    ),
    (
        Checks,
        "{vitest.vi,vi}.wait* {,vitest.,@jest/globals.,bun:test.,chai.}{expect,assert}{,.*,Type,TypeOf} @std/assert.* @std/expect.expect{,.*} assert/strict* Promise events.{on,once} zod{,.*}",
    ),
    (Shared, "{vitest.vi,vi,@jest/globals.jest,jest}.{getTimerCount,advanceTimers*,runAll*,runOnly*}"),
    (Installs, "{vitest.vi,vi,@jest/globals.jest,jest}.* bun:test.{spyOn,mock.*,jest.*,setSystemTime} sinon.*"),
    (
        Contained,
        "undefined NaN Infinity arguments <* parse{Int,Float} is{NaN,Finite} {en,de}codeURI{,Component} atob btoa \
         structuredClone queueMicrotask {set,clear}{Timeout,Interval,Immediate} \
         {Array,ArrayBuffer,BigInt,Boolean,Buffer,DataView,Date,Error,Intl,JSON,Map,Number,Object,Promise,Proxy,Reflect,RegExp,Set,String,Symbol,URL}{,.*} \
         Math Math.{E,PI,abs,acos,asin,atan*,cbrt,ceil,cos,exp,floor,hypot,imul,log*,max,min,pow,random,round,sign,sin,sqrt,tan,trunc} \
         Weak{Map,Ref,Set} {Type,Range,Syntax,Reference,Aggregate}Error {Uint,Int}{8,16,32}Array{,.*} Float{32,64}Array \
         URLSearchParams Text{En,De}coder AbortController AbortSignal{,.*} Blob File FormData Headers Request Response{,.*} \
         Event EventTarget CustomEvent performance.now process.{nextTick,platform,hrtime*} \
         any unknown never void object string number boolean bigint symbol null const Function Record Partial Required \
         Readonly ReadonlyArray Pick Omit Exclude Extract NonNullable Parameters ReturnType Awaited InstanceType PropertyKey Iterable NodeJS.* \
         {path,url,util,crypto,events,stream,buffer,querystring,zlib}{,.*} lodash{,.*} cors helmet cookie-parser body-parser.* \
         express.{json,urlencoded,text,Request,Response,NextFunction,Express,Application,RequestHandler} commander.Option better-sqlite3.Database",
    ),
    (App, "express express.Router fastify hono.Hono koa commander.Command"),
    (Temporary, "os.tmpdir"),
    (Address, "supertest{,.agent} {fs,fs/promises}.* fetch"),
    (
        Shared,
        "console.* document.* HTML* {local,session}Storage{,.*} react{,.*} React.* JSX.* \
         @testing-library/{react,dom,user-event}{,.*}",
    ),
    (Outside, "process.{env*,argv*,cwd,exit,std*} os.* __dirname* __filename* import.meta* {http,https,net}.*"),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    (Checks, checks::NAMES),
    (Checks, "{get,find}{,All}By*"),
    // The calls that a mock has recorded may be those of a hook or an import.
    (Shared, "mock"),
    (Mock, "mock*"),
]);

/// The runners' own matchers. Any other may come from a set-up file, and use production code.
const MATCHERS: WordList = WordList(
    "toBe toEqual toStrictEqual toBeNull toBeUndefined toBeDefined toBeTruthy toBeFalsy toBeNaN toBeInstanceOf toBeTypeOf \
     toBeGreater* toBeLess* toBeCloseTo toBeOneOf toContain toContainEqual toMatch toMatchObject toMatchInlineSnapshot \
     toHaveLength toHaveProperty toHaveBeen* toBeCalled* toHaveReturned* toHaveLastReturnedWith toThrow toThrowError \
     toSatisfy toBeInTheDocument toHaveTextContent toHaveValue toHaveAttribute toHaveClass toBeDisabled toBeVisible",
);

fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    match node.kind() {
        Kind::Import if node.tag() == TYPE_ONLY => Some(Idiom::Library(Contained)),
        _ if is_for_the_type_checker(node) => Some(Idiom::Library(Checks)),
        // What an empty object has, it inherits.
        Kind::Member
            if node.child(Role::Object).is_some_and(|it| uncast(it).is(Kind::Record) && uncast(it).size() == 1) =>
        {
            Some(Idiom::Library(Outside))
        }
        Kind::Name if node.role() == Role::Callee && opens_an_empty_database(link, node) => {
            Some(Idiom::Library(Contained))
        }
        Kind::Call if has_another_matcher(link, node) => Some(Idiom::Library(Unread)),
        _ => stand_ins::idiom(link, node),
    }
}

fn added_method(node: Node<'_>) -> Option<&str> {
    let (owner, name) = match node.name()? {
        "defineProperty" => (node.argument(0)?, node.argument(1)?.string()?),
        name => (node.child(Role::Object).filter(|_| node.writer().is_some())?, name),
    };
    (owner.text() == "prototype").then_some(if name == "toJSON" { "stringify" } else { name })
}

/// `value satisfies Type`, or a variable with a type that nothing uses.
fn is_for_the_type_checker(node: Node<'_>) -> bool {
    let is_unused = |variable: Node<'_>| variable.is(Kind::Name) && variable.occurrences().nth(1).is_none();
    match node.kind() {
        Kind::Operator | Kind::Other => node.tag().starts_with("satisfies"),
        Kind::Assign => node.child(Role::Type).is_some() && node.child(Role::Target).is_some_and(is_unused),
        _ => false,
    }
}

fn opens_an_empty_database<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    class.parent().and_then(|call| call.argument(0)).and_then(Node::string) == Some(":memory:")
        && external_path(link, class).is_some_and(|path| path.contains("sqlite"))
}

fn has_another_matcher<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let is_a_matcher = |name: &&str| name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    call.name().filter(is_a_matcher).is_some_and(|name| !MATCHERS.has(name))
        && matches!(link.meaning(call).as_deref(), Some(Meaning::Assertion(_)))
}

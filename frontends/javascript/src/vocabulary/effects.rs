//! What the language's own library and the common packages do to objects and to the world.

use testaudit_analysis::language::Behaviour::*;
use testaudit_analysis::language::Resource::*;
use testaudit_analysis::language::{LibraryEffects, Row, Table};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{external_path, plain_path};

pub(super) static EFFECTS: LibraryEffects = LibraryEffects {
    functions: Table::new(FUNCTIONS),
    methods: Table::new(METHODS),
    types: Table::new(TYPES),
    operators: Table::new(OPERATORS),
    checks: Table::new(&[(&[], "assert*")]),
    usual_path: plain_path,
    special,
};

const FUNCTIONS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "BigInt Boolean Date.{UTC,parse} JSON.stringify Math.* Number Number.* String String.* Symbol Symbol.* \
         parse{Int,Float} is{NaN,Finite} {en,de}codeURI{,Component} atob btoa Array.isArray Buffer.{isBuffer,byteLength} \
         Object.{is,hasOwn,isFrozen,prototype.hasOwnProperty.call,prototype.toString.call} Reflect.has \
         path.* url.fileURLToPath util.{format,inspect,isDeepStrictEqual} console.* zod.*",
    ),
    (
        &[Reads],
        "JSON.parse structuredClone {lodash,lodash-es}.{cloneDeep,isEqual,isEmpty} Date RegExp URL URLSearchParams",
    ),
    (&[Holds], "Error {Type,Range,Syntax}Error Promise.reject {,vitest.,@jest/globals.}expect.*"),
    (&[Copies], "Array Object.{keys,values,getOwnPropertyNames} Set WeakSet Promise.all"),
    (&[Copies, Pairs], "Array.from"),
    (&[Flattens], "Map WeakMap Object.fromEntries"),
    (&[Pairs], "Object.entries"),
    (&[Lists], "Array.of"),
    (&[GivesSubject], "Promise.resolve {vitest.vi,vi,jest}.mocked"),
    (&[GivesSubject, Freezes], "Object.freeze"),
    (&[GivesElement], "Reflect.get"),
    (&[Adds, GivesSubject], "Object.{assign,defineProperties} {lodash,lodash-es}.{assign,merge,defaults}"),
    (&[Sets, GivesSubject], "Object.defineProperty Reflect.{set,defineProperty}"),
    (&[Deletes], "Reflect.deleteProperty"),
    (&[Memoises], "*memoize* *Memoize* *memoise* *memoizee* *.once once onetime p-once mem reselect.createSelector"),
    (&[Is(Environment)], "process.env Bun.env"),
    (&[Puts(Environment)], "process.chdir"),
    (&[Gets(Clock), Immutable], "Date.now performance.now process.hrtime* process.uptime"),
    (&[Advances(Random), Immutable], "Math.random"),
    (&[Advances(Entropy), Immutable], "crypto.random{UUID,Int,Bytes} uuid.v* nanoid.nanoid"),
    (&[Puts(Random)], "@faker-js/faker.faker.seed faker.seed"),
    (&[Advances(Random)], "@faker-js/faker.faker.* faker.* {lodash,lodash-es}.{random,sample,shuffle,uniqueId}"),
    (
        &[Gets(Files)],
        "{fs,fs.promises,fs/promises,fs-extra}.{readFile,readdir,readJson,exists,pathExists,stat,lstat,access}{,Sync} \
         fs.createReadStream",
    ),
    (
        &[Puts(Files)],
        "{fs,fs.promises,fs/promises,fs-extra}.{writeFile,writeJson,outputFile,mkdir,ensureDir}{,Sync} fs.createWriteStream",
    ),
    (&[Advances(Files)], "{fs,fs.promises,fs/promises,fs-extra}.appendFile{,Sync}"),
    (&[Removes(Files)], "{fs,fs.promises,fs/promises,fs-extra}.{rm,rmdir,unlink,remove,rename}{,Sync}"),
];

const METHODS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "includes indexOf lastIndexOf has hasOwnProperty join startsWith endsWith repeat padStart padEnd trim trimStart \
         trimEnd toUpperCase toLowerCase toFixed toString toISOString getTime charAt charCodeAt codePointAt substring \
         localeCompare replace replaceAll",
    ),
    (&[Immutable, CallsBack], "every some findIndex findLastIndex"),
    (&[Reads], "split match"),
    (&[Iterates, CallsBack], "forEach"),
    (&[GivesElement], "at get"),
    (&[GivesElement, CallsBack], "find findLast reduce reduceRight"),
    (&[Copies], "slice toReversed"),
    (&[Copies, Holds], "concat"),
    (&[Copies, CallsBack], "filter map toSorted"),
    (&[Copies, Flattens, CallsBack], "flat flatMap"),
    (&[Copies, Lazy], "keys values"),
    (&[Pairs, Lazy], "entries"),
    (&[Adds], "push unshift append appendChild prepend"),
    (&[Adds, GivesSubject], "add"),
    (&[Sets, GivesSubject], "set"),
    (&[Deletes], "delete"),
    (&[Empties], "clear"),
    (&[Mutates, GivesElement], "pop shift"),
    (&[Mutates, Adds, Copies], "splice"),
    (&[Mutates, Adds, GivesSubject], "fill"),
    (&[Mutates, GivesSubject, CallsBack], "sort reverse copyWithin"),
];

const TYPES: &[(Row, &str)] = &[
    (&[Immutable], "string number boolean bigint symbol"),
    (&[Copies], "Array ReadonlyArray Map ReadonlyMap Set ReadonlySet Record"),
];

const OPERATORS: &[(Row, &str)] = &[(&[Deletes], "delete"), (&[Reads], "export")];

fn special<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Row> {
    match node.kind() {
        Kind::Construct if node.child(Role::Argument).is_none() => {
            (external_path(link, node.child(Role::Callee)?)? == "Date").then_some(&[Gets(Clock)])
        }
        Kind::Assign => (node.name()? == "length" && node.child(Role::Value)?.text() == "0").then_some(&[Empties]),
        // These flags make a pattern remember where it last matched.
        Kind::Pattern if node.tag().contains('y') => Some(&[Lazy]),
        Kind::Pattern => node.tag().contains('g').then_some(&[Reads]),
        _ => None,
    }
}

//! What Go's built-ins and libraries do to objects and to the world.

use std::borrow::Cow;

use testaudit_analysis::language::Behaviour::*;
use testaudit_analysis::language::Resource::*;
use testaudit_analysis::language::{LibraryEffects, Row, Table};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::typing;

pub(super) static EFFECTS: LibraryEffects = LibraryEffects {
    functions: Table::new(FUNCTIONS),
    methods: Table::new(METHODS),
    types: Table::new(TYPES),
    operators: Table::new(OPERATORS),
    checks: Table::new(&[(&[], "assert*")]),
    usual_path: |path| Cow::Borrowed(path),
    special,
};

const SCALARS: &str =
    "bool byte rune string uintptr {int,uint}{,8,16,32,64} float{32,64} complex{64,128} time.Duration";

const FUNCTIONS: &[(Row, &str)] = &[
    (&[Immutable], SCALARS),
    (&[Lazy], "strings.NewReader bytes.{NewBuffer,NewBufferString,NewReader} bufio.* math/rand{,/v2}.New*"),
    (&[Reads], "strings.{Fields,Split,SplitN} encoding/json.{Marshal,MarshalIndent} new"),
    (
        &[Immutable],
        "len cap min max context.{Background,TODO} errors.{New,Is} fmt.{Errorf,Sprint*,Print*} log.Print* log/slog.{Debug,Error,Info,Warn} math.* \
         path{,/filepath}.{Base,Clean,Dir,Ext,Join} regexp.MustCompile strings.* unicode.* unicode/utf8.{Rune*,Valid*} \
         strconv.{Atoi,Itoa,Format*,Parse*,Quote} time.{Date,Parse,Unix} reflect.{DeepEqual,TypeOf} \
         bytes.{Compare,Contains,Equal,HasPrefix,HasSuffix,Index} slices.{Contains,Equal,Index} maps.Equal \
         github.com/google/go-cmp/cmp.{Diff,Equal}",
    ),
    (&[Copies], "make slices.{Clone,Collect,Concat,Sorted,Values} maps.{Clone,Keys,Values}"),
    // The result may share its array with the first argument.
    (&[GivesSubject, Holds], "append"),
    (&[Adds], "copy maps.Copy"),
    (&[Deletes], "delete"),
    (&[Empties], "clear"),
    (&[Mutates], "close sort.{Float64s,Ints,Slice,SliceStable,Strings} slices.{Reverse,Sort,SortFunc,SortStableFunc}"),
    (&[Mutates], "sync/atomic.{Add,CompareAndSwap,Store,Swap}*"),
    (&[Memoises], "sync.Once{Func,Value,Values}"),
    (&[Gets(Environment)], "os.{Getenv,LookupEnv,Environ,ExpandEnv}"),
    (&[Puts(Environment)], "os.{Setenv,Chdir}"),
    (&[Removes(Environment)], "os.{Unsetenv,Clearenv}"),
    (&[Gets(Clock), Immutable], "time.{Now,Since,Until}"),
    (&[Puts(Random)], "math/rand.Seed"),
    (&[Advances(Random)], "math/rand{,/v2}.*"),
    (&[Advances(Entropy)], "github.com/google/uuid.New{,String} os.{CreateTemp,MkdirTemp}"),
    (&[Gets(Files)], "{os,io/ioutil}.{ReadDir,ReadFile} os.{Lstat,Open,Stat}"),
    (&[Puts(Files)], "{os,io/ioutil}.WriteFile os.{Create,Mkdir,MkdirAll}"),
    (&[Gets(Files), Advances(Files)], "os.OpenFile"),
    (&[Removes(Files)], "os.{Remove,RemoveAll,Rename}"),
];

/// Methods of library types, by the type's path and their name.
static OF_TYPES: Table = Table::new(&[
    (&[RunsOnce], "sync.Once.Do"),
    // A lock is as it was once it is released, and a pool gives any object.
    (&[Reads], "sync.{Mutex,RWMutex,Pool}.*"),
    (&[GivesElement], "sync.Map.{Load,Range} sync/atomic.{Bool,Int32,Int64,Pointer,Uint32,Uint64,Value}.Load"),
    (&[Sets], "sync.Map.Store"),
    (&[Deletes], "sync.Map.Delete"),
    (&[Mutates, Adds, GivesElement], "sync.Map.* sync/atomic.*"),
]);

const METHODS: &[(Row, &str)] = &[(&[Overwrites], "GobDecode Scan Unmarshal*"), (&[Adds], "Handle HandleFunc")];

const TYPES: &[(Row, &str)] = &[(&[Immutable], SCALARS), (&[Immutable], "time.Time"), (&[Copies], "[] [n] map")];

const OPERATORS: &[(Row, &str)] = &[(&[Overwrites, Adds, GivesElement], "<-"), (&[Holds], ",ok")];

fn special<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Row> {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call))?;
    if call.parent().is_some_and(|constant| constant.has(Flags::FINAL)) {
        return Some(&[Immutable]);
    }
    let definition = link.follow(callee);
    if let Some(class) = definition.class() {
        return Some(if has_pointer_method(link, class) { &[GivesSubject, Lazy] } else { &[GivesSubject] });
    }
    let owner = typing::type_of(link, callee.child(Role::Object).filter(|_| !definition.is_known())?);
    OF_TYPES.get(&[owner.external_path()?, ".", callee.text()].concat())
}

/// Such a method may change the variable that it is called on, even a number.
fn has_pointer_method<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let receiver_type = |method: Node<'w>| method.child(Role::Receiver)?.child(Role::Type);
    link.frontend().members(link, class).into_iter().filter_map(receiver_type).any(|written| written.is(Kind::Operator))
}

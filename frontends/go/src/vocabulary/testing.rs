//! What a test can reach through Go's own library and the common packages.

use testaudit_analysis::language::Reach::{Address, App, Checks, Contained, Installs, Outside, Temporary, Unread};
use testaudit_analysis::language::{Idiom, Reach, Replacement, Table, Testing, Void, WordList};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::checks;

use crate::meaning::gomega;

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    route_makers: checks::ROUTE_MAKERS,
    listeners: checks::LISTENERS,
    test_objects: WordList(
        "testing.T testing.TB testing.F testing.B github.com/onsi/gomega.Gomega github.com/onsi/gomega.WithT",
    ),
    idiom,
    void,
    ..Testing::none()
};

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (Unread, "{text,html}/template.Parse*"),
    (Contained, "github.com/stretchr/testify/suite.{Suite,Run}"),
    (Unread, "github.com/onsi/ginkgo.RunSpecs* github.com/onsi/gomega/{gexec,ghttp}.*"),
    (
        Checks,
        "github.com/onsi/ginkgo.{Fail,AbortSuite,GinkgoT,GinkgoTB,DeferCleanup} github.com/onsi/gomega.{Expect*,Ω,Eventually*,Consistently*}",
    ),
    (Outside, "github.com/onsi/gomega.{BeADirectory,BeARegularFile,BeAnExistingFile}"),
    (Contained, "github.com/onsi/{ginkgo,gomega}*"),
    (Checks, "github.com/stretchr/testify/* testing/{quick,iotest,fstest}.* log.{Fatal*,Panic*}"),
    (
        App,
        "net/http.NewServeMux net/http/httptest.New{,TLS}Server github.com/gin-gonic/gin.{New,Default} \
         github.com/go-chi/chi{,/v5}.NewRouter github.com/gorilla/mux.NewRouter \
         github.com/{labstack/echo,gofiber/fiber,julienschmidt/httprouter}.New",
    ),
    (Temporary, "os.{CreateTemp,MkdirTemp,TempDir}"),
    (
        Address,
        "os.{Chmod,Create,Mkdir,MkdirAll,Open,OpenFile,ReadDir,ReadFile,Remove,RemoveAll,Stat,WriteFile} \
         path/filepath.{Glob,Walk,WalkDir} net/http.{Get,Head,Post,PostForm}",
    ),
    (
        Outside,
        "os.{Args,Chdir,Environ,Executable,Getenv,Getwd,LookupEnv,Pipe,Setenv,Std*,Unsetenv} path/filepath.{Abs,EvalSymlinks} \
         net/http.{Client,Default*,Dir,FileServer*,Handle,HandleFunc,ListenAndServe*,ServeFile*,Server,Transport} \
         net.{Dial*,Listen*,Lookup*} database/sql.{Open,Drivers} runtime.* log.{Default,Flags,Prefix,Writer} log/slog.Default \
         time.Local github.com/gin-gonic/gin.{Mode,IsDebugging,Default*Writer}",
    ),
    (Installs, "log.* log/slog.*"),
    (
        Contained,
        "any append bool byte cap clear close comparable complex* copy delete error float* imag int int{8,16,32,64} iota len make \
         map max min new print println real recover rune string uint* [] [n] chan* _ os.{Err*,File*,Is*,Mode*,O_*} \
         {bufio,bytes,cmp,context,errors,fmt,io,iter,maps,math,net,path,reflect,regexp,slices,sort,strconv,strings,sync}.* \
         {testing,time,unicode,unsafe} {testing,time,unicode,unsafe}.* {compress,container,crypto,encoding,hash,math,unicode}/* \
         {database/sql,net/http,net/http/httptest,net/url,path/filepath,sync/atomic}.* github.com/google/{go-cmp/*,uuid.*} \
         github.com/gin-gonic/gin.* github.com/go-chi/chi* github.com/gorilla/mux.* \
         github.com/{labstack/echo,gofiber/fiber,julienschmidt/httprouter}.*",
    ),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    (Checks, checks::NAMES),
    (Checks, "T EXPECT On Fatal* Panic*"),
    (Temporary, "TempDir"),
    (Installs, "Setenv"),
    (Outside, "Chdir LoadHTML* Static* {,No}{Dir,File}Exists*"),
]);

fn idiom<'w>(_: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    if node.is(Kind::Call) && node.name() == Some("Setenv") {
        let members = vec!["Getenv", "LookupEnv"];
        return Some(Idiom::Replacement(Replacement {
            owner: Definition::external("os"),
            members,
            targets: Vec::new(),
        }));
    }
    // A test that waits for a channel fails by its timeout, and one that starts goroutines under the race detector. A
    // blank variable with a type is checked by the compiler.
    let is_a_check = match node.kind() {
        // With no handler, a server serves the routes that any package has registered.
        Kind::Call if node.name() == Some("NewServer") && node.argument(0).is_some_and(|it| it.is(Kind::Null)) => {
            return Some(Idiom::Library(Outside));
        }
        Kind::Operator => node.text() == "<-",
        Kind::Other if node.tag() == "embed" => return Some(Idiom::Library(Outside)),
        Kind::Other => node.tag() == "go_statement",
        Kind::Assign => node.name() == Some("_") && node.child(Role::Type).is_some(),
        _ => false,
    };
    is_a_check.then_some(Idiom::Library(Checks))
}

/// Whether a statement gives Gomega a subject, and at most some options.
fn is_unfinished<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let is_an_option =
        |call: &Node<'w>| call.name().is_some_and(|name| name.starts_with("With") || name == "ProbeEvery");
    let mut calls = statement.chain().filter(|step| step.is(Kind::Call));
    calls.find(|call| !is_an_option(call)).is_some_and(|call| gomega::starts_a_check(link, call))
}

/// A test that ends by starting a goroutine, with nothing deferred, does not wait for the checks in it.
fn void<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Void> {
    if node.role() == Role::Statement && link.meaning(node).is_none() && is_unfinished(link, node) {
        return Some(Void::NoMatcher);
    }
    matches!(link.meaning(node).as_deref(), Some(Meaning::Assertion(_))).then_some(())?;
    let start = node.enclosing(Kind::Function)?.parent()?.parent().filter(|start| start.tag() == "go_statement")?;
    let test =
        start.enclosing(Kind::Function).filter(|test| test.name().is_some_and(|name| name.starts_with("Test")))?;
    let hands_on_the_test = |part: Node<'w>| {
        part.role() == Role::Argument
            && part.binding().and_then(Node::writer).is_some_and(|it| it.parent() == Some(test))
    };
    let waits = |part: Node<'w>| {
        !start.contains(part) && (part.is(Kind::Defer) || part.text() == "Cleanup" || hands_on_the_test(part))
    };
    (test.statements().last() == Some(start) && !test.subtree().any(waits)).then_some(Void::NotAwaited)
}

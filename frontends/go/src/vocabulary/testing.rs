//! What a test can reach through Go's own library and the common packages.

use testaudit_analysis::language::Reach::{Address, App, Checks, Contained, Installs, Outside, Temporary, Unread};
use testaudit_analysis::language::{Idiom, Reach, Replacement, Table, Testing, WordList};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::checks;

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    test_objects: WordList("testing.T testing.TB testing.F testing.B"),
    idiom,
    ..Testing::none()
};

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (Unread, "{text,html}/template.Parse*"),
    (Checks, "github.com/stretchr/testify/* testing/{quick,iotest,fstest}.* log.{Fatal*,Panic*}"),
    (
        App,
        "net/http.NewServeMux net/http/httptest.New{,TLS}Server github.com/gin-gonic/gin.{New,Default} \
         github.com/go-chi/chi{,/v5}.NewRouter github.com/gorilla/mux.NewRouter",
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
         net.{Dial*,Listen*,Lookup*} database/sql.Open runtime.*",
    ),
    (Installs, "log.* log/slog.*"),
    (
        Contained,
        "any append bool byte cap clear close comparable complex* copy delete error float* imag int int{8,16,32,64} iota len make \
         map max min new print println real recover rune string uint* [] [n] chan* _ os.{Err*,File*,Is*,Mode*,O_*} \
         {bufio,bytes,cmp,context,errors,fmt,io,iter,maps,math,net,path,reflect,regexp,slices,sort,strconv,strings,sync}.* \
         {testing,time,unicode,unsafe} {testing,time,unicode,unsafe}.* {compress,container,crypto,encoding,hash,math,unicode}/* \
         {database/sql,net/http,net/http/httptest,net/url,path/filepath,sync/atomic}.* github.com/google/{go-cmp/*,uuid.*} \
         github.com/gin-gonic/gin.* github.com/go-chi/chi* github.com/gorilla/mux.*",
    ),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    (Checks, checks::NAMES),
    (Checks, "T EXPECT On"),
    (Temporary, "TempDir"),
    (Installs, "Setenv"),
    (Outside, "Chdir"),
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
        Kind::Operator => node.text() == "<-",
        Kind::Other if node.tag() == "embed" => return Some(Idiom::Library(Outside)),
        Kind::Other => node.tag() == "go_statement",
        Kind::Assign => node.name() == Some("_") && node.child(Role::Type).is_some(),
        _ => false,
    };
    is_a_check.then_some(Idiom::Library(Checks))
}

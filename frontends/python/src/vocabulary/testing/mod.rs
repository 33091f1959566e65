//! What a test can reach through Python's own library, pytest and the common packages.

mod patches;
mod void;

use testaudit_analysis::language::Reach::{
    Address, App, Checks, Contained, Installs, Mock, Outside, Shared, Temporary, Unread,
};
use testaudit_analysis::language::{Idiom, Reach, Table, Testing, WordList};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::checks;

use crate::names::external_path;

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    route_makers: checks::ROUTE_MAKERS,
    listeners: checks::LISTENERS,
    fixtures: &FIXTURES,
    restorers: WordList("stop stopall undo"),
    printers: checks::PRINTERS,
    type_checks: WordList("assert_type reveal_type"),
    equality_method: Some("__eq__"),
    has_quoted_types: true,
    idiom,
    void: void::of,
    catches: void::catches,
    ..Testing::none()
};

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (
        Unread,
        "pytest.{main,importorskip} logging.config.* unittest.{main,TestLoader} asyncio.{create_subprocess_*,subprocess.*}",
    ),
    (
        Checks,
        "pytest.{raises,RaisesGroup,warns,deprecated_call,fail} pytest.mark.{filterwarnings,timeout,mpl_*,limit_*,mypy*} \
         {numpy,pandas}.testing.* typing.{assert_*,reveal_type} warnings.{simplefilter,filterwarnings} asyncio.{wait_for,timeout} queue.* pydantic.*",
    ),
    (Installs, "unittest.mock.patch{,.*} warnings.*"),
    (Mock, "unittest.mock.*"),
    (
        App,
        "fastapi.{FastAPI,APIRouter} flask.{Flask,Blueprint} starlette.applications.* {click,typer}.{command,group,Typer} argparse.ArgumentParser",
    ),
    (Temporary, "tempfile.*"),
    (
        Address,
        "open io.open pathlib.Path os.{chmod,listdir,makedirs,mkdir,remove,rmdir,stat,unlink,walk} \
         os.path.{exists,getsize,isdir,isfile} shutil.{copy*,rmtree} glob.glob",
    ),
    (
        Outside,
        "os.{environ*,getenv,getcwd,chdir,path.abspath,path.realpath} pathlib.Path.* sys.{argv,executable,std*} locale.* \
         flask.{render_template,send_*} fastapi.{staticfiles,templating}.* numpy.{load*,genfromtxt,fromfile} pandas.read_* \
         {httpx,requests}.* asyncio.open_*",
    ),
    (
        Shared,
        "{decimal,logging,random}.* threading.{active_count,current_thread,enumerate} asyncio.{all_tasks,get_event_loop*} \
         flask.{current_app,g,request,session,url_for,get_flashed_messages,has_app_context,has_request_context}{,.*} click.get_current_context \
         time.{localtime,timezone,tzname} csv.{get_dialect,list_dialects} warnings.filters",
    ),
    (
        Contained,
        "abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod enumerate filter float \
         format frozenset getattr hasattr hash hex id int isinstance issubclass iter len list map max memoryview min next \
         object oct ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum super \
         tuple type zip Ellipsis NotImplemented KeyboardInterrupt StopIteration SystemExit {,Base}Exception {,Deprecation,User}Warning \
         {Arithmetic,Assertion,Attribute,Connection,EOF,FileExists,FileNotFound,Import,Index,IO,Key,Lookup,ModuleNotFound}Error \
         {Name,NotImplemented,OS,Overflow,Permission,Runtime,Timeout,Type,UnicodeDecode,UnicodeEncode,Value,ZeroDivision}Error \
         os.{name,sep,linesep} os.path.{basename,dirname,join,normpath,splitext} pathlib.Pure* sys.{maxsize,platform,version_info} \
         subprocess.{CompletedProcess,TimeoutExpired,PIPE} \
         {abc,argparse,array,asyncio,base64,bisect,collections,contextlib,copy,csv,dataclasses,datetime,enum,fractions}.* \
         {functools,hashlib,heapq,hmac,html,io,ipaddress,itertools,json,math,operator,re,secrets,shlex,statistics}.* \
         {string,struct,textwrap,threading,time,types,typing,unicodedata,urllib.parse,uuid,concurrent.futures,zoneinfo}.* \
         {pytest,pytest_asyncio,unittest,click,typer,fastapi,flask,starlette,numpy,pandas}.*",
    ),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    (Checks, checks::NAMES),
    (Checks, "raise_for_status"),
    (Contained, "addCleanup maxDiff skipTest subTest"),
    (Unread, "__subclasses__ from_envvar from_file from_object from_pyfile"),
    (Outside, "cwd home"),
]);

static FIXTURES: Table<Reach> = Table::new(&[
    (Temporary, "tmp_path tmp_path_factory tmpdir tmpdir_factory"),
    (Installs, "mocker monkeypatch"),
    (Shared, "capfd caplog capsys recwarn"),
]);

fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    let first_text = |call: Node<'w>| call.argument(0).and_then(Node::string);
    let is_an_error =
        |value: Node<'w>| value.name().is_some_and(|name| name.ends_with("Error") || name.ends_with("Exception"));
    let reach = match (node.kind(), node.name()) {
        (Kind::Name, Some("__name__")) => Contained,
        (Kind::Name, Some("__file__")) => Outside,
        // A mock that raises may be there to fail the test if it is called.
        (Kind::Entry | Kind::Assign, Some("side_effect")) if node.child(Role::Value).is_some_and(is_an_error) => Checks,
        // An app that is named after a package serves that package's files.
        (Kind::Call, Some("Flask"))
            if first_text(node)
                .is_some_and(|name| crate::imports::module(link, node.path(), name).external_path().is_none()) =>
        {
            Outside
        }
        (Kind::Member, Some("connect"))
            if node.parent().and_then(first_text) == Some(":memory:") && external_path(link, node).is_some() =>
        {
            Contained
        }
        _ => return patches::idiom(link, node),
    };
    Some(Idiom::Library(reach))
}

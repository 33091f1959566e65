//! What a test can reach through Ruby's own library, RSpec, Minitest and the common gems.

use testaudit_analysis::language::Reach::{
    Address, App, Checks, Contained, Installs, Mock, Outside, Requests, Shared, Temporary, Unread,
};
use testaudit_analysis::language::{Idiom, Reach, Replacement, Table, Testing, Void, WordList};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::checks;

use super::mocks::DOUBLES;
use crate::minitest::is_test_method;
use crate::nodes::bare_name;
use crate::resolve::is_core_class;
use crate::spelling::is_constant;

pub(super) static TESTING: Testing = Testing {
    libraries: &LIBRARIES,
    members: &MEMBERS,
    route_makers: checks::ROUTE_MAKERS,
    listeners: checks::LISTENERS,
    restorers: WordList("and_call_original"),
    printers: checks::PRINTERS,
    equality_method: Some("=="),
    has_mutable_texts: true,
    class_openers: CLASS_OPENERS,
    added_method,
    idiom,
    void,
    catches,
    ..Testing::none()
};

const CLASS_OPENERS: &[&str] = &[
    "class Array\n",
    "class BigDecimal\n",
    "class Class\n",
    "class Date\n",
    "class DateTime\n",
    "class Exception\n",
    "class FalseClass\n",
    "class File\n",
    "class Float\n",
    "class Hash\n",
    "class Integer\n",
    "class Module\n",
    "class NilClass\n",
    "class Numeric\n",
    "class Object\n",
    "class OpenStruct\n",
    "class Pathname\n",
    "class Proc\n",
    "class Range\n",
    "class Rational\n",
    "class Regexp\n",
    "class Set\n",
    "class StandardError\n",
    "class String\n",
    "class StringIO\n",
    "class Struct\n",
    "class Symbol\n",
    "class Time\n",
    "class TrueClass\n",
    "class ::",
    "module Enumerable\n",
    "module Kernel\n",
    ".class_eval",
    "refine ",
    "Array.include",
    "Hash.include",
    "Integer.include",
    "Object.include",
    "String.include",
    "Array.prepend",
    "Hash.prepend",
    "String.prepend",
];

/// A module may be mixed into a core class, and a block may be evaluated in one.
fn added_method(node: Node<'_>) -> Option<&str> {
    let is_open = |class: Node<'_>| class.tag() == "module" || class.name().is_some_and(is_core_class);
    node.name().filter(|_| node.is(Kind::Function) && node.owner().is_none_or(is_open))
}

/// A name in full comes first, and then the first pattern that fits.
static LIBRARIES: Table<Reach> = Table::new(&[
    (Unread, "{Object,Kernel,Module,Class}.* Marshal.load"),
    (
        Checks,
        "expect expect_any_instance_of fail a_* an_* all any_args anything array_including be boolean change contain_exactly cover \
         end_with eq eql equal hash_* include instance_of kind_of match match_array no_args output raise_error respond_to \
         satisfy start_with throw_symbol yield_* have_{attributes,key,received} Timeout.* \
         be_{a,between,blank,empty,falsey,frozen,instance_of,negative,nil,ok,positive,present,truthy,within,zero}",
    ),
    (Checks, "assert assert_* flunk pass refute refute_*"),
    (Contained, "_ capture_io capture_subprocess_io Mini{t,T}est.{Assertions,Spec,Test} ActiveSupport.TestCase"),
    (Mock, "Minitest.Mock"),
    (Mock, "allow double spy {instance,class,object}_{double,spy} receive receive_*"),
    (Installs, "allow_any_instance_of stub_const hide_const freeze_time travel*"),
    (App, "Sinatra Sinatra.Base Rack.Builder"),
    (Shared, "Thread.{current,list,main}{,.*}"),
    (Temporary, "Dir.{mktmpdir,tmpdir} Tempfile{,.*}"),
    (Contained, "File.{basename,dirname,extname,join}"),
    (Address, "File{,.*} FileUtils.* Dir.* Pathname{,.*}"),
    (
        Outside,
        "ENV{,.*} Time.{current,zone*} Date.current {Date,Time}.DATE_FORMATS JSON.load* Sinatra.Application __FILE__ __dir__ attributes_for build{,_list,_stubbed} create{,_list} stub_request",
    ),
    (
        Contained,
        "aggregate_failures block_given? catch format lambda loop p pending pp print proc puts rand skip sleep throw warn yield \
         {Array,Base64,BigDecimal,Class,Comparable,Data,Date,DateTime,Enumerable,Float,Hash,Integer,JSON,Math,Module,Mutex}{,.*} \
         {Numeric,Object,OpenStruct,Proc,Random,Range,Rational,Regexp,SecureRandom,Set,String,StringIO,Struct,Symbol,Thread,Time}{,.*} \
         URI URI.parse Digest.* {Nil,True,False}Class Exception {Argument,Key,NoMethod,NotImplemented,Runtime,Standard,Type}Error",
    ),
]);

static MEMBERS: Table<Reach> = Table::new(&[
    // These read what the application has queued, sent or answered.
    (Outside, "assert{,_no}_{broadcast*,emails,enqueued_*,error_reported,performed_*,queries*}"),
    (Checks, checks::NAMES),
    (Checks, "refute* wont_*"),
    // A stub that raises, or that takes only some arguments, fails the test that calls it otherwise.
    (Checks, "and_raise with"),
    // An application sets the words, the formats and the time zone that Rails uses for these.
    (Outside, "camelize classify humanize in_time_zone pluralize singularize titleize to_formatted_s to_fs underscore"),
    (Outside, "ago all_week as_json {beginning,end}_of_week from_now since zone"),
    (Unread, "constantize safe_constantize const_get descendants subclasses"),
]);

/// Those of Rack::Test and Rails. A request goes to the example's `app` if it has one.
static HELPERS: Table<Reach> = Table::new(&[
    (Requests("app"), "delete get head last_request last_response patch post put"),
    (Outside, "*_path *_url sign_in sign_out"),
]);

fn idiom<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Idiom<'w>> {
    match node.kind() {
        Kind::Other if node.tag() == "subshell" => Some(Idiom::Library(Unread)),
        // A pattern raises where nothing matches.
        Kind::Other | Kind::Switch if matches!(node.tag(), "match_pattern" | "patterns") => {
            Some(Idiom::Library(Checks))
        }
        Kind::Name => of_a_gem(link, node).map(Idiom::Library),
        Kind::Call if bare_name(node).is_some_and(|name| DOUBLES.contains(&name) && name != "object_double") => {
            Some(Idiom::Mock(node.argument(0).into_iter().collect()))
        }
        Kind::Call if matches!(node.name(), Some("to" | "not_to")) => stub(link, node).map(Idiom::Replacement),
        _ => None,
    }
}

/// The row of a helper that a gem gives to examples, where the repository defines nothing of that name.
fn of_a_gem<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Reach> {
    let reach = HELPERS.get(name.text()).filter(|_| name.binding().is_none() && name.role() != Role::Name)?;
    (!link.resolve(name).is_known()).then_some(reach)
}

/// `allow(Constant).to receive(:method)`, and the same with `expect`.
fn stub<'w>(link: &Link<'w>, to: Node<'w>) -> Option<Replacement<'w>> {
    let is_a_class = |name: &str| is_constant(name) || name == "described_class";
    let owner = to.receiver()?.argument(0).filter(|owner| owner.is(Kind::Name) && is_a_class(owner.text()))?;
    let chain: Vec<_> = std::iter::successors(to.argument(0), |link| link.receiver()).collect();
    let receive = chain.last().filter(|first| bare_name(**first).is_some_and(|name| name.starts_with("receive")))?;
    let runs_the_original = chain.iter().any(|link| link.name().is_some_and(|name| name.ends_with("_original")));
    let members = receive.argument(0).and_then(Node::string).filter(|_| !runs_the_original);
    let targets = members.map(|_| owner).into_iter().collect();
    Some(Replacement { owner: link.follow(owner), members: members.into_iter().collect(), targets })
}

fn void<'w>(_: &Link<'w>, node: Node<'w>) -> Option<Void> {
    let start = if node.text() == "==" { node.child(Role::Operand)? } else { node };
    // A helper may hand the start of a check to its caller.
    let is_a_result = || {
        let function = node.enclosing(Kind::Function).filter(|function| function.statements().last() == Some(node));
        function.is_some_and(|function| {
            let is_an_example = |word: &str| matches!(word, "it" | "specify" | "example" | "its" | "test");
            !is_test_method(function) && !function.parent().and_then(bare_name).is_some_and(is_an_example)
        })
    };
    let is_unfinished =
        node.role() == Role::Statement && start.is(Kind::Call) && matches!(bare_name(start), Some("expect" | "_"));
    (is_unfinished && !is_a_result()).then_some(Void::NoMatcher)
}

/// A failed expectation is no `StandardError`. It is not raised at all where failures are gathered, or where a
/// message is expected, which is verified after the example.
fn catches<'w>(link: &Link<'w>, check: Node<'w>, error_type: Option<Node<'w>>) -> bool {
    let caught = error_type.map_or("StandardError", |written| written.text().trim_start_matches("::"));
    if check.is(Kind::Throw) {
        return caught == "Exception"
            || caught == "StandardError" && check.child(Role::Value).is_some_and(|it| it.is(Kind::Text));
    }
    let is_gathered = || {
        let groups = check.ancestors().flat_map(|outer| outer.all(Role::Argument));
        let asking = link.files_containing(&link.project_of(check.path()), "rb", &["aggregate_failures"]);
        groups.flat_map(Node::subtree).any(|it| it.text() == "aggregate_failures")
            || asking.iter().any(|file| !link.frontend().is_test_file(link, file))
    };
    let is_of_a_mock =
        check.subtree().any(|node| node.is(Kind::Name) && node.text().contains("receive") || node.text() == "expects");
    let is_of_rspec = matches!(check.name(), Some("to" | "not_to" | "should" | "should_not"));
    let failure = if is_of_rspec { "RSpec::Expectations::ExpectationNotMetError" } else { "Minitest::Assertion" };
    (caught == "Exception" || caught == failure) && !is_of_a_mock && !is_gathered()
}

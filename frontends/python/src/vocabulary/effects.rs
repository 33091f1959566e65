//! What Python's built-ins and libraries do to objects and to the world.

use testaudit_analysis::language::Behaviour::*;
use testaudit_analysis::language::Resource::*;
use testaudit_analysis::language::{LibraryEffects, Row, Table};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

use crate::names::{argument, external_path, usual_path};

pub(super) static EFFECTS: LibraryEffects = LibraryEffects {
    functions: Table::new(FUNCTIONS),
    methods: Table::new(METHODS),
    types: Table::new(TYPES),
    operators: Table::new(OPERATORS),
    checks: Table::new(&[(&[], "assert*")]),
    usual_path,
    special,
};

const FUNCTIONS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "abs all any bool bytes callable chr complex divmod float format hasattr hash hex id int isinstance issubclass \
         len object ord pow print range repr round str type collections.namedtuple \
         datetime.{date,datetime,time,timedelta,timezone} datetime.{date,datetime}.{fromisoformat,strptime} \
         decimal.Decimal fractions.Fraction json.dumps math.* logging.getLogger \
         os.path.{abspath,basename,dirname,join,normpath,realpath,splitext} pathlib.{Path,PurePath,PurePosixPath} \
         pytest.importorskip re.{compile,escape,fullmatch,match,search,sub} textwrap.dedent \
         typing.{NewType,ParamSpec,TypeVar} uuid.UUID zoneinfo.ZoneInfo",
    ),
    (
        &[Reads],
        "copy.deepcopy json.loads dataclasses.asdict re.{findall,split} pytest.approx {numpy,pandas,torch}.testing.assert_*",
    ),
    (&[Holds, Freezes], "pytest.param pytest.mark.* hypothesis.strategies.* hypothesis.settings*"),
    (&[Holds], "Exception {Assertion,Attribute,Index,Key,NotImplemented,Runtime,Type,Value}Error"),
    (&[Copies], "list set copy.copy collections.{deque,Counter}"),
    (&[Copies, Freezes], "tuple frozenset types.MappingProxyType"),
    (&[Copies, CallsBack], "sorted"),
    (&[Copies, Flattens], "dict collections.OrderedDict"),
    (&[Copies, Holds], "dataclasses.replace"),
    (&[GivesElement, GivesSubject, CallsBack], "min max sum"),
    (&[GivesElement], "getattr"),
    (&[Sets], "setattr"),
    (&[Deletes], "delattr"),
    (&[Mutates, GivesElement], "next heapq.heappop"),
    (&[Adds], "heapq.heappush bisect.insort"),
    (&[Copies, Lazy], "iter reversed itertools.{chain,cycle,islice}"),
    (&[Pairs, Lazy], "enumerate zip itertools.{combinations,permutations,product,zip_longest}"),
    (&[Lazy], "filter map itertools.* collections.defaultdict io.{BytesIO,StringIO}"),
    (&[Is(Environment)], "os.environ"),
    (&[Gets(Environment)], "os.getenv"),
    (&[Puts(Environment)], "os.{putenv,chdir}"),
    (&[Removes(Environment)], "os.unsetenv"),
    (
        &[Gets(Clock), Immutable],
        "time.{time,time_ns,monotonic,perf_counter} datetime.datetime.{now,utcnow,today} datetime.date.today",
    ),
    (&[Puts(Random)], "{random,numpy.random}.seed random.setstate torch.manual_seed faker.Faker.seed"),
    (&[Lazy], "random.{Random,SystemRandom} numpy.random.{default_rng,RandomState}"),
    (&[Advances(Random), Mutates], "{random,numpy.random}.shuffle"),
    (&[Advances(Random), GivesElement, Copies], "random.* numpy.random.* torch.rand*"),
    (&[Advances(Entropy), Immutable], "uuid.{uuid1,uuid4} secrets.token_* os.urandom tempfile.{mkdtemp,mktemp}"),
    (&[Gets(Files)], "os.{listdir,scandir,stat,walk} os.path.{exists,getsize,isdir,isfile} glob.glob"),
    (&[Puts(Files)], "os.{makedirs,mkdir}"),
    (&[Removes(Files)], "os.{remove,rename,replace,rmdir,unlink} shutil.{move,rmtree}"),
    (&[Memoises], "*cache *cached *cached_property *cachedmethod *cache_page *memoize* *memoise*"),
];

const METHODS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "count index encode decode format join lower upper title strip lstrip rstrip startswith endswith replace \
         isoformat strftime issubset issuperset isdisjoint resolve absolute joinpath with_name with_suffix",
    ),
    (&[Reads], "split rsplit splitlines"),
    (&[GivesElement], "get"),
    (&[Copies], "copy keys values union intersection difference"),
    (&[Pairs], "items"),
    (&[Adds], "add append appendleft extend insert update"),
    (&[Deletes], "discard"),
    (&[Empties], "clear"),
    (&[Mutates, GivesElement], "pop popleft"),
    (&[Mutates, Pairs, Copies], "popitem"),
    (&[Mutates, Adds, GivesElement], "setdefault"),
    (&[Mutates, CallsBack], "sort"),
    (&[Mutates], "remove reverse move_to_end"),
    // A logger counts as a constant until it is configured.
    (&[Overwrites], "addFilter addHandler removeFilter removeHandler setLevel"),
    (&[Gets(Files), Immutable], "read_text read_bytes is_file is_dir"),
    (&[Puts(Files)], "write_text write_bytes touch mkdir"),
    (&[Removes(Files)], "unlink rmdir"),
];

const TYPES: &[(Row, &str)] = &[
    (
        &[Immutable],
        "bool bytes complex float int str datetime.{date,datetime,time,timedelta} decimal.Decimal pathlib.Path uuid.UUID",
    ),
    (&[Copies], "dict frozenset list set tuple typing.{Dict,FrozenSet,List,Set,Tuple}"),
];

const OPERATORS: &[(Row, &str)] = &[
    (&[Copies], "+ - * | &"),
    (&[Adds], "+= |= *= -= &="),
    (&[Deletes], "delete_statement"),
    (&[Reads], "global_statement nonlocal_statement"),
];

fn special<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Row> {
    if node.is(Kind::Collection) {
        return (node.text() == "generator").then_some(&[Lazy]);
    }
    if !node.is(Kind::Call) || node.name()? != "open" {
        return None;
    }
    // A path's own `open` takes no file name first.
    let position = match external_path(link, node).as_deref() {
        Some("open" | "io.open" | "codecs.open" | "gzip.open") => 1,
        None if node.receiver().is_some() && argument(node, 0, "mode").is_some_and(|mode| mode.is(Kind::Text)) => 0,
        _ => return None,
    };
    Some(match argument(node, position, "mode").map_or(Some("r"), Node::string) {
        Some(mode) if mode.contains('w') => &[Puts(Files), Lazy],
        Some(mode) if !mode.contains(['a', 'x', '+']) => &[Gets(Files), Lazy],
        _ => &[Gets(Files), Advances(Files), Lazy],
    })
}

//! What Ruby's core library and common gems do to objects and to the world.

use std::borrow::Cow;

use testaudit_analysis::language::Behaviour::*;
use testaudit_analysis::language::Resource::*;
use testaudit_analysis::language::{LibraryEffects, Row, Table};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

pub(super) static EFFECTS: LibraryEffects = LibraryEffects {
    functions: Table::new(FUNCTIONS),
    methods: Table::new(METHODS),
    types: Table::new(&[]),
    operators: Table::new(OPERATORS),
    checks: Table::new(&[(&[], "assert* refute*")]),
    usual_path: |path| Cow::Borrowed(path),
    special,
};

const FUNCTIONS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "BigDecimal Complex Date Date.parse Float Integer Pathname Range Rational Regexp Regexp.{escape,union} String \
         Time.{at,parse,utc} Math.* File.{basename,dirname,expand_path,extname,join} JSON.{dump,generate} \
         format pp print puts warn",
    ),
    (&[Reads], "JSON.parse Marshal.dump"),
    (
        &[Holds],
        "a_collection_* a_hash_including array_including contain_exactly eq hash_including include match match_array",
    ),
    (&[Copies], "Hash Set"),
    (&[Copies, Holds, GivesSubject], "Array"),
    (&[Lazy], "Enumerator Random StringIO"),
    (&[Is(Environment)], "ENV Thread.current"),
    (&[Puts(Environment)], "Dir.chdir"),
    (&[Gets(Clock), Immutable], "Time.{current,now,zone.now} Date.{current,today} DateTime.now Process.clock_gettime"),
    (&[Puts(Random)], "srand {Kernel,Random}.srand"),
    (&[Advances(Random)], "rand {Kernel,Random}.rand Faker::*"),
    (&[Advances(Entropy)], "SecureRandom.* Dir.mktmpdir {,FactoryBot.}{build,create}{,_list} FactoryBot.generate"),
    (
        &[Gets(Files)],
        "File.{binread,directory?,exist?,file?,foreach,read,readlines,size} Dir.{children,entries,exist?,glob}",
    ),
    (&[Puts(Files)], "File.{binwrite,write} Dir.mkdir FileUtils.{mkdir,mkdir_p,touch}"),
    (&[Removes(Files)], "File.{delete,rename,unlink} FileUtils.{mv,remove_entry,rm,rm_f,rm_r,rm_rf}"),
];

const METHODS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "all? any? blank? count empty? end_with? has_key? include? index inspect instance_of? is_a? join key? kind_of? \
         length match? member? nil? none? one? present? respond_to? size start_with? to_f to_i to_json to_sym \
         capitalize chomp downcase gsub strip sub tr upcase zero? positive? negative? =~ ===",
    ),
    (&[Reads], "chars deep_dup lines scan split"),
    (&[GivesSubject], "itself presence tap then to_s"),
    (&[GivesSubject, Freezes], "freeze"),
    (&[Iterates, GivesSubject], "each"),
    (&[GivesSubject], "each_key each_pair each_value each_with_index reverse_each"),
    (&[GivesElement], "at detect fetch find inject max max_by min min_by reduce sum"),
    (&[GivesElement, Copies], "first last slice"),
    (
        &[Copies],
        "clone collect compact drop dup except filter filter_map keys map merge reject reverse select sort sort_by \
         stringify_keys symbolize_keys take to_set transform_keys transform_values uniq values values_at",
    ),
    (&[Copies, Flattens], "flat_map flatten"),
    (&[GivesSubject, Copies, Pairs, Flattens], "to_a to_h"),
    (&[Pairs], "group_by partition zip"),
    (&[Advances(Random), GivesElement, Copies], "sample shuffle"),
    (&[Adds, GivesSubject], "add append push unshift update"),
    (&[Sets], "store"),
    (&[Mutates, GivesElement], "delete delete_at delete_if keep_if pop shift"),
    // A string changes in place as well.
    (&[Overwrites, Empties], "clear"),
    (
        &[Overwrites, Adds, GivesSubject],
        "*! append_as_bytes bytesplice concat force_encoding insert prepend replace setbyte",
    ),
];

const OPERATORS: &[(Row, &str)] = &[(&[Copies], "+ - * | &"), (&[Adds, GivesSubject], "<<")];

fn special<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Row> {
    match (node.kind(), node.name()) {
        (Kind::Operator, _) if node.text() == "<<" => appends(link, node).then_some(&[Overwrites, Adds, GivesSubject]),
        // The block of a hash may fill in each key that is asked for.
        (Kind::Construct, Some("Hash")) => node.child(Role::Block).map(|_| &[Lazy][..]),
        (Kind::Call, Some("open")) if link.resolve(node.receiver()?).is_external("File") => {
            Some(match node.argument(1).map_or(Some("r"), Node::string) {
                Some(mode) if mode.contains('w') => &[Puts(Files), Lazy],
                Some(mode) if !mode.contains(['a', '+']) => &[Gets(Files), Lazy],
                _ => &[Gets(Files), Advances(Files), Lazy],
            })
        }
        (Kind::Function, Some(name)) => is_memoised(node, name).then_some(&[Memoises]),
        _ => None,
    }
}

/// Whether `<<` is sure to be no shift of a number.
fn appends<'w>(link: &Link<'w>, operator: Node<'w>) -> bool {
    let is_text = |part: Node<'w>| matches!(part.kind(), Kind::Text | Kind::Template);
    let first = operator.child(Role::Operand).into_iter().flat_map(|first| link.value_of(first).subtree());
    operator.role() == Role::Statement || operator.children().chain(first).any(is_text)
}

/// Whether the class of a method says `memoize :name`.
fn is_memoised(method: Node<'_>, name: &str) -> bool {
    let mut calls = method.owner().into_iter().flat_map(Node::children).filter(|member| member.is(Kind::Call));
    calls.any(|call| {
        call.name().is_some_and(|word| word.starts_with("memo"))
            && call.positional().any(|it| it.string() == Some(name))
    })
}

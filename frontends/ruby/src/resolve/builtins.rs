//! The names that Ruby and its test frameworks define.

use testaudit_ir::link::Definition;

use crate::minitest::is_assertion;

/// Kernel's functions, without those that call another method of the receiver by name (`send`).
const KERNEL: &str = "Array Complex Float Hash Integer Rational String URI Pathname BigDecimal __dir__ __FILE__ \
    __LINE__ __method__ abort at_exit binding block_given? caller catch eval exit exit! format freeze frozen? gets \
    lambda load local_variables loop open p pp print printf proc puts rand require require_relative sleep spawn \
    sprintf srand system throw trap warn";

/// What RSpec gives to an example. None of these reads a `let`.
const RSPEC: &str = "a_collection_containing_exactly a_collection_including a_hash_including a_kind_of \
    a_string_ending_with a_string_including a_string_matching a_string_starting_with a_value a_value_within \
    aggregate_failures all allow allow_any_instance_of an_instance_of an_object_having_attributes any_args anything \
    array_including be boolean change class_double class_spy contain_exactly cover described_class double duck_type \
    end_with eq eql equal exist expect expect_any_instance_of fail hash_excluding hash_including hash_not_including \
    hide_const include instance_double instance_of instance_spy kind_of match match_array no_args object_double \
    output pending raise_error receive receive_message_chain receive_messages respond_to satisfy skip spy start_with \
    stub_const throw_symbol yield_control yield_successive_args yield_with_args yield_with_no_args";

/// What Minitest gives to a test, besides its assertions.
const MINITEST: &str = "_ capture_io capture_subprocess_io flunk pass";

/// Helpers of common gems that read no `let` either.
const GEMS: &str = "a_request attributes_for build build_list build_stubbed create create_list freeze_time \
    stub_request travel travel_back travel_to";

const ALIASES: &[(&str, &str)] = &[
    ("raise_exception", "raise_error"),
    ("be_an", "be_a"),
    ("be_kind_of", "be_a"),
    ("be_a_kind_of", "be_a"),
    ("be_an_instance_of", "be_instance_of"),
    ("be_falsy", "be_falsey"),
    ("match_regex", "match"),
    ("sprintf", "format"),
];

const CORE_CLASSES: &str = "ARGV ArgumentError Array Base64 BasicObject BigDecimal CGI CSV Class Comparable Complex Data \
    Date DateTime Digest Dir ENV EOFError ERB Encoding Enumerable Enumerator Errno Exception FalseClass File FileUtils \
    Float Forwardable FrozenError Hash IO IOError IndexError Integer JSON Kernel KeyError LoadError Logger Marshal Math \
    Module Mutex NameError NilClass NoMethodError NotImplementedError Numeric Object OpenStruct Pathname Proc Process \
    Queue RUBY_ENGINE RUBY_PLATFORM RUBY_VERSION Random Range RangeError Rational Regexp RuntimeError STDERR STDIN \
    STDOUT SecureRandom Set Singleton StandardError StopIteration String StringIO Struct Symbol SystemExit Tempfile \
    Thread Time Timeout TrueClass TypeError URI YAML ZeroDivisionError";

fn lists(list: &str, word: &str) -> bool {
    let is_whole = |(start, _): (usize, &str)| {
        let (before, after) = (&list[..start], &list[start + word.len()..]);
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    };
    list.match_indices(word).any(is_whole)
}

/// A receiverless method that the repository does not define. It is unknown unless it is listed
/// here, since another gem's helper may call any method of the example.
pub(super) fn function<'w>(name: &str) -> Definition<'w> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, original)| original);
    let is_known = is_predicate_matcher(name)
        || is_assertion(name)
        || [RSPEC, MINITEST, KERNEL, GEMS].iter().any(|list| lists(list, name));
    if is_known { Definition::external(name) } else { Definition::Unknown }
}

fn is_predicate_matcher(name: &str) -> bool {
    name.starts_with("be_") || name.starts_with("have_")
}

pub(crate) fn is_core_class(name: &str) -> bool {
    lists(CORE_CLASSES, name)
}

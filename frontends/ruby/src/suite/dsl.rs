//! The methods that define groups, examples and their set-up.

use testaudit_ir::suite::{Lifetime, Phase};

/// What a prefix such as `x` or `f` adds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Plain,
    Skipped,
    Focused,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    Group(Mode),
    Example(Mode),
    /// An example about the attribute that its first argument names.
    Its(Mode),
    /// rswag's `run_test!`: an example, and a hook that sends its request.
    Request,
    /// A class of Minitest.
    TestClass,
    Hook {
        phase: Phase,
        goes_first: bool,
    },
    /// A hook that runs once for the group.
    HookOnce,
    Let {
        eager: bool,
        lifetime: Lifetime,
    },
    Subject {
        eager: bool,
    },
    /// Defines a method, or a matcher, from a block.
    Helper,
    DefineShared,
    /// Runs a shared group inside the current one.
    IncludeShared,
    /// Runs a shared group inside a new one.
    NestShared,
    IncludeModule,
    ExtendModule,
}

pub(super) fn word(name: &str) -> Option<Word> {
    Some(match name {
        "describe" | "context" | "example_group" | "feature" => Word::Group(Mode::Plain),
        "xdescribe" | "xcontext" | "xfeature" => Word::Group(Mode::Skipped),
        "fdescribe" | "fcontext" | "ffeature" => Word::Group(Mode::Focused),
        "it" | "specify" | "example" | "scenario" => Word::Example(Mode::Plain),
        "xit" | "xspecify" | "xexample" | "xscenario" | "skip" | "pending" => Word::Example(Mode::Skipped),
        "fit" | "fspecify" | "fexample" | "fscenario" | "focus" => Word::Example(Mode::Focused),
        "its" => Word::Its(Mode::Plain),
        "xits" => Word::Its(Mode::Skipped),
        "fits" => Word::Its(Mode::Focused),
        "before" | "append_before" | "around" | "background" => Word::Hook { phase: Phase::Before, goes_first: false },
        "prepend_before" => Word::Hook { phase: Phase::Before, goes_first: true },
        "after" | "prepend_after" => Word::Hook { phase: Phase::After, goes_first: false },
        // These hooks run in reverse, so the one that runs last stands first.
        "append_after" => Word::Hook { phase: Phase::After, goes_first: true },
        "before_all" => Word::HookOnce,
        "let" | "given" => Word::Let { eager: false, lifetime: Lifetime::Test },
        "let!" | "given!" => Word::Let { eager: true, lifetime: Lifetime::Test },
        "let_it_be" | "let_it_be_with_reload" | "let_it_be_with_refind" => {
            Word::Let { eager: true, lifetime: Lifetime::Shared }
        }
        "subject" => Word::Subject { eager: false },
        "subject!" => Word::Subject { eager: true },
        "define_method" | "matcher" => Word::Helper,
        "shared_examples" | "shared_examples_for" | "shared_context" => Word::DefineShared,
        "include_examples" | "include_context" => Word::IncludeShared,
        "it_behaves_like" | "it_should_behave_like" => Word::NestShared,
        "include" | "prepend" => Word::IncludeModule,
        "extend" => Word::ExtendModule,
        "run_test!" => Word::Request,
        _ => return None,
    })
}

/// The words that Rails and shoulda add to Minitest.
pub(super) fn word_of_minitest(name: &str) -> Option<Word> {
    Some(match name {
        "test" | "should" | "should_not" => Word::Example(Mode::Plain),
        "should_eventually" => Word::Example(Mode::Skipped),
        "setup" => Word::Hook { phase: Phase::Before, goes_first: false },
        "teardown" => Word::Hook { phase: Phase::After, goes_first: false },
        _ => return None,
    })
}

/// The lifetime that a hook's first argument selects, if it names a scope.
pub(super) fn hook_scope(name: &str) -> Option<Lifetime> {
    match name {
        "each" | "example" => Some(Lifetime::Test),
        "all" | "context" | "suite" => Some(Lifetime::Shared),
        _ => None,
    }
}

//! The languages that tests are written in, and whose code each can call.

use testaudit_ir::path;

use crate::pattern::Pattern;

pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// The frontend whose production code its tests can call.
    pub reaches: Option<&'static str>,
    /// Captures the name of each function and class where it is declared. It may match too much. A language that
    /// a frontend reads has none, because its IR tells.
    pub(crate) declares: Option<Pattern>,
}

const fn read_by(frontend: &'static str, name: &'static str, extensions: &'static [&'static str]) -> Language {
    Language { name, extensions, reaches: Some(frontend), declares: None }
}

const fn reaching(
    frontend: &'static str,
    name: &'static str,
    extensions: &'static [&'static str],
    declares: &'static str,
) -> Language {
    Language { name, extensions, reaches: Some(frontend), declares: Some(Pattern::new(declares)) }
}

const fn apart(name: &'static str, extensions: &'static [&'static str]) -> Language {
    Language { name, extensions, reaches: None, declares: None }
}

const GROOVY_DECLARES: &str = concat!(
    r"\b(?:class|interface|enum|record|trait) +(NAME)|\bdef +(NAME) *\(",
    r"|^[ \t]*(?:@?[\w.<>\[\],?&]+ +)*(?:[A-Z][\w.]*|void|int|long|double|float|boolean|char|byte|short|[>\]]) +(NAME) *\(",
    r"|[>\]] +(NAME) *\(",
);
const KOTLIN_DECLARES: &str =
    r"\b(?:class|interface|object) +(NAME)|\bfun +(?:<[^>\n]*> *)?(?:[\w.<>?]+\.)?(NAME) *\(|^va[lr] +(NAME)";

pub(crate) static LANGUAGES: [Language; 27] = [
    read_by("javascript", "JavaScript", &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"]),
    reaching("javascript", "CoffeeScript", &["coffee"], r"\bclass +(NAME)|(NAME) *[=:] *(?:\([^)\n]*\) *)?[-=]>"),
    read_by("python", "Python", &["py"]),
    read_by("go", "Go", &["go"]),
    read_by("ruby", "Ruby", &["rb"]),
    read_by("java", "Java", &["java"]),
    reaching("java", "Groovy", &["groovy"], GROOVY_DECLARES),
    reaching("java", "Kotlin", &["kt"], KOTLIN_DECLARES),
    reaching("java", "Scala", &["scala"], r"\b(?:class|trait|object|def) +(NAME)"),
    reaching("java", "Clojure", &["clj", "cljc"], r"^\(def\w*-? +(NAME)"),
    apart("Rust", &["rs"]),
    apart(".NET", &["cs", "fs", "vb"]),
    apart("Swift", &["swift"]),
    apart("Objective-C", &["m", "mm"]),
    apart("PHP", &["php"]),
    apart("Elixir", &["exs"]),
    apart("Erlang", &["erl"]),
    apart("Dart", &["dart"]),
    apart("C", &["c", "cc", "cpp", "cxx"]),
    apart("Haskell", &["hs"]),
    apart("Lua", &["lua"]),
    apart("Perl", &["t"]),
    apart("R", &["R", "r"]),
    apart("Zig", &["zig"]),
    apart("Shell", &["bats", "ps1"]),
    // Scenarios call production code only through step definitions, which are found in their own language.
    apart("Gherkin", &["feature"]),
    apart("Robot", &["robot"]),
];

impl Language {
    pub fn of(file: &str) -> Option<&'static Language> {
        let extension = path::extension(file);
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }
}

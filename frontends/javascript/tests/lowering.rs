//! Lowering keeps all that can change behaviour, and reads the syntax that the grammars get wrong.

use testaudit_ir::link::Frontend;
use testaudit_ir::{FileId, Flags, Module};
use testaudit_javascript::JavaScript;

fn lowered(path: &str, source: &str) -> Module {
    Module::new(FileId(0), path.to_owned(), JavaScript.lower(path, source).expect("the source is within the limits"))
}

fn dump(path: &str, source: &str) -> String {
    let module = lowered(path, source);
    assert!(!module.root().has(Flags::DAMAGED), "{source} holds a syntax error");
    format!("{:?}", module.root())
}

#[test]
fn one_mark_of_difference_shows() {
    let pairs = [
        ("a?.b.c", "(a?.b).c"),
        ("a?.()", "a()"),
        ("a?.[0]", "a[0]"),
        ("x++", "++x"),
        ("x ||= 1", "x ??= 1"),
        ("[, a]", "[a]"),
        ("[a,,]", "[a,]"),
        ("f<A>()", "f<B>()"),
        ("x as A", "x satisfies A"),
        ("1n", "1"),
        ("(function* () { yield* a })", "(function* () { yield a })"),
        ("({ __proto__: a })", "({ ['__proto__']: a })"),
        ("({ set a(v) {} })", "({ a(v) {} })"),
        ("({ [a]() {} })", "({ a() {} })"),
        ("for (a of b) {}", "for (a in b) {}"),
        ("for (;a;) {}", "for (a;;) {}"),
        ("for (;;) { break outer }", "for (;;) { break }"),
        ("switch (a) { case 1: default: b }", "switch (a) { case 1: b }"),
        ("t`\\x41`", "t`A`"),
        ("it.each<A>`a`", "it.each<B>`a`"),
        ("<a> b</a>", "<a>b</a>"),
        ("<a>&amp;</a>", "<a>{'&amp;'}</a>"),
        ("(async () => await f<T>(x).y)", "(async () => (await f<T>(x)).y)"),
        ("let a: `x${B}`", "let a: `y${B}`"),
        ("// @ts-expect-error\nf()", "// a note\nf()"),
    ];
    for (one, other) in pairs {
        assert_ne!(dump("a.tsx", one), dump("a.tsx", other), "{one} against {other}");
    }
}

#[test]
fn spellings_of_one_program_agree() {
    let pairs = [
        ("f(1000, 0.5, 16)", "f(1e3, .50, 0x10,);"),
        ("f('it\\'s', '\\u{41}')", "f(`it's`, \"A\")"),
        ("f({ a, 1: b })", "f({ 'a': a, ['1']: (b) })"),
        ("new A", "new A()"),
        ("x => x", "(x) => x"),
        ("<a b='c' d>e f</a>", "<a b={'c'} d={true}>\n  e\n  f{/* note */}\n</a>"),
        ("(async () => await f<T>(x))", "(async () => await (f<T>(x)))"),
        ("a + b!.c", "a + (b!.c)"),
    ];
    for (one, other) in pairs {
        assert_eq!(dump("a.tsx", one), dump("a.tsx", other), "{one} against {other}");
    }
}

#[test]
fn both_grammars_give_the_same_tree() {
    let source = "class A extends B { static a = 1; #b; c(d = 1, ...e) { for (const f of e) g?.(f, { ...this.#b }) } }";
    assert_eq!(dump("a.js", source), dump("a.ts", source));
}

#[test]
fn type_arguments_are_no_comparisons() {
    for source in
        ["it.each<Row>`a ${1}`('t', f)", "vi.importActual<typeof import('x')>('x')", "f<typeof import('x')>()"]
    {
        assert!(dump("a.ts", source).starts_with("(Module (Call"), "{source}");
    }
}

#[test]
fn valid_syntax_that_a_grammar_rejects_is_read() {
    let sources = [
        ("a.ts", "interface A<in T, out U, in out V> {}", "\"V\""),
        ("a.ts", "export type * from './x'", "(Import \"./x\" +exported"),
        ("a.ts", "export { a } from './a.json' with { type: 'json' }", "(Import \"./a.json\" +exported"),
        ("a.ts", "import defer * as late from './late'", "(Import \"./late\""),
        ("a.ts", "let rows: import('./db').Row[] = load()", "callee:(Name \"load\")"),
        ("a.ts", "abstract class A extends B { abstract override readonly size: number }", "\"size\""),
        (
            "a.ts",
            "interface A {\n  (a: string): void\n  // note\n  <T>(a: T): void\n}\nafter()",
            "callee:(Name \"after\")",
        ),
        ("a.tsx", "<a href=\"?x=1&y=2\">salt & pepper</a>", "\"salt & pepper\""),
        ("a.ts", "let fee: import('$lib/fees').Fee<number> = load()", "\"$lib/fees\""),
        ("a.ts", "f(a as keyof import('./x').Rights, b as import('./x')['c'])", "\"Rights\""),
        ("a.ts", "load<typeof import(\n  './x'\n)>()", "\"./x\""),
        ("a.ts", "f('a\0b', `c\0${d}`, /\0/) // \0", "\"a\\0b\""),
        ("a.ts", "interface A {\n  a: 1\n  in_stock: 2\n  in: 3\n  abstract: 4\n}", "\"in_stock\""),
        ("a.ts", "let using = 1; using.close()", "object:(Name \"using\""),
        ("a.ts", "String.raw`C:\\users\\xena`", "users"),
        ("a.js", "function flow(a: number): string {}", "type:(Name \"number\""),
    ];
    for (path, source, expected) in sources {
        assert!(dump(path, source).contains(expected), "{source}");
    }
}

#[test]
fn an_import_whose_promise_is_used_is_no_type() {
    assert!(dump("a.ts", "import('./x').then(f)").contains("dynamic"));
}

#[test]
fn a_repair_hides_no_real_error() {
    for source in ["const a = & ;", "f(a\0b)", "f(a,\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> main\n)"] {
        assert!(lowered("a.tsx", source).root().has(Flags::DAMAGED), "{source}");
    }
}

#[test]
fn a_type_does_not_rebind_the_value_of_its_name() {
    let module = lowered("a.ts", "const Size = 3\ntype Size = number");
    assert_eq!(module.top_level("Size").and_then(|name| name.only_value()).map(|value| value.text()), Some("3"));
}

#[test]
fn every_prefix_of_a_file_lowers() {
    let source = "import a, { b as c } from 'é'\nexport default class<in T> { @d e?(f = `${g}é`) { return <h i='&'>é & {j}</h> } }\n\
                  it.each<{ k: 1 }>`l ${0x1n}`('m', async () => { await vi.mock<typeof import('n')>(/o/g) })";
    for (end, _) in source.char_indices() {
        assert!(JavaScript.lower("a.tsx", &source[..end]).is_ok(), "{}", &source[..end]);
    }
}

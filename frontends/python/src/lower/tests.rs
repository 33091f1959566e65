use testaudit_ir::{FileId, Flags, Kind, Module, Node};

use super::lower;

fn module(source: &str) -> Module {
    Module::new(FileId(0), "test_a.py".to_owned(), lower(source).unwrap())
}

fn shape(source: &str) -> String {
    let module = module(source);
    assert!(!module.root().has(Flags::DAMAGED), "{source} does not parse");
    let describe =
        |node: Node<'_>| (node.kind(), node.role(), node.tag().to_owned(), node.text().to_owned(), node.size());
    format!("{:?}", module.root().subtree().map(describe).collect::<Vec<_>>())
}

/// Each function by name, with a `!` if it is damaged.
fn functions(source: &str) -> Vec<String> {
    let module = module(source);
    let functions = module.root().subtree().filter(|node| node.is(Kind::Function));
    functions.map(|it| format!("{}{}", it.name().unwrap(), if it.has(Flags::DAMAGED) { "!" } else { "" })).collect()
}

#[test]
fn spelling_does_not_show() {
    for (one, other) in [
        (r#"f("a\x41" 'b', 1_000, 0x10)"#, r#"f("""aAb""", 1000, 16,)"#),
        (r#"f(r'\\', f"{{a}}")"#, r#"f("\\\\", "{a}")"#),
        ("x = a + \\\n  b", "x = (a + b)"),
        ("with a as b, c:\n  f()", "with (a as b):\n  with c:\n    f()"),
        ("if a:\n  f()\nelif b:\n  pass", "if (a):  # why\n  f();\nelif b: ..."),
        ("x = a not in b", "x = not (a in b)"),
        ("x = [*a.b()]", "x = [*(a.b())]"),
        ("x = a[:2]", "x = a[None:2:]"),
        ("def f():\n    x = (a.\n  b)\n    return x", "def f():\n    x = a.b\n    return x"),
        ("type(a).b = 1", "(type(a)).b = 1"),
    ] {
        assert_eq!(shape(one), shape(other), "{one}");
    }
}

#[test]
fn behaviour_does_show() {
    for (one, other) in [
        ("x = a[1]", "x = a[1,]"),
        ("x = a[1:]", "x = a[:1]"),
        ("x = a[::2]", "x = a[:2]"),
        ("(a) = b", "(a,) = b"),
        ("x = [a for a in b]", "x = (a for a in b)"),
        ("x = [a for a in b]", "x = [a async for a in b]"),
        ("x = 0 < f() < 9", "x = 0 < f() and f() < 9"),
        ("x = a ^ b & c", "x = (a ^ b) & c"),
        ("f(x := a if b else c)", "f((x := a) if b else c)"),
        ("x = f'{a!r}'", "x = f'{a}'"),
        ("x = f'{a:>3}'", "x = f'{a:>4}'"),
        ("x = f'{a=}'", "x = f'{a}'"),
        ("x = f'{a}'", "x = t'{a}'"),
        (r"x = '\N{DASH}'", r"x = r'\N{DASH}'"),
        (r"x = b'\u0041'", "x = b'A'"),
        ("x = 1j", "x = 1"),
        ("yield a", "yield from a"),
        ("raise a", "raise a from None"),
        ("def f(a, /): pass", "def f(a): pass"),
        ("def f(*, a): pass", "def f(a): pass"),
        ("async def f(): pass", "def f(): pass"),
        ("try: f()\nexcept* E: pass", "try: f()\nexcept E: pass"),
        ("match a:\n  case -1: f()", "match a:\n  case 1: f()"),
        ("match a:\n  case (1,): f()", "match a:\n  case (1): f()"),
        ("match a:\n  case 1 if b: f()", "match a:\n  case 1: f()"),
        ("def f[T = int](): pass", "def f[T: int](): pass"),
        ("class A[T: int = bool]: pass", "class A[T: int = int]: pass"),
    ] {
        assert_ne!(shape(one), shape(other), "{one}");
    }
}

#[test]
fn names_bind_as_in_python() {
    let source =
        "x = 1\nclass A:\n  x = x\n  def f(self, a=x):\n    return [x for x in x]\ndef g():\n  global x\n  x = 2\n";
    let module = module(source);
    let lines = module.root().subtree().filter(|node| node.text() == "x").map(|name| name.binding().unwrap().line());
    assert_eq!(lines.collect::<Vec<_>>(), [1, 3, 1, 3, 5, 1, 5, 1, 1]);
}

#[test]
fn a_syntax_error_costs_one_function() {
    let around =
        |middle: &str| functions(&format!("def a():\n    f()\n\ndef b():\n    f()\n{middle}\n\ndef c():\n    f()\n"));
    for broken in
        ["    g(1, [2", "    x = = 1", "<<<<<<< ours\n    g()\n=======\n    h()\n>>>>>>> theirs", "    x = 'open"]
    {
        assert_eq!(around(broken), ["a", "b!", "c"], "{broken}");
    }
}

#[test]
fn indentation_that_would_abort_the_scanner_is_refused() {
    let staircase = |indent: &dyn Fn(usize) -> String| {
        (0..600).map(|level| format!("{}if a:\n", indent(level))).collect::<String>() + &indent(600) + "'text'\n"
    };
    assert!(lower(&staircase(&|level| " ".repeat(level))).unwrap_err().contains("indentations"));
    assert!(lower(&staircase(&|level| " \\\n".repeat(level))).unwrap_err().contains("indentations"));
}

#[test]
fn a_long_run_of_comments_is_thinned_but_keeps_its_directive() {
    let source = format!("def a():\n    f()\n{}    # testaudit-ignore\n    g()\n", "    # it's off\n".repeat(20_000));
    assert_eq!(super::prepare(&source, super::Effort::Usual).unwrap().text.matches('#').count(), 65);
    assert_eq!(module(&source).ir().comments.len(), 1);
}

#[test]
fn nested_comparison_chains_stay_linear() {
    let source = format!("x = {}a{}", "0 < (".repeat(40), ") < 9".repeat(40));
    assert!(module(&source).root().size() < 400);
}

#[test]
fn a_comment_may_stand_at_the_margin_below_a_decorator() {
    let source = "class A:\n    @property\n# note\n    def b(self):\n        return 1\n";
    assert!(!module(source).root().has(Flags::DAMAGED));
}

use testaudit_ir::{FileId, Flags, Kind, Module, Node, Role, limits};

fn module(source: &str) -> Module {
    Module::new(FileId(0), "a.go".to_owned(), super::lower(source).unwrap())
}

/// The IR of a function's statements.
fn statements(code: &str) -> String {
    let module = module(&format!("package a; func f() {{ {code} }}\n"));
    let function = module.root().statements().last().unwrap();
    assert!(!function.has(Flags::DAMAGED), "{function:?}");
    function.statements().map(|statement| format!("{statement:?}")).collect::<Vec<_>>().join(" ")
}

/// Each function's name, with `!` if it holds an error.
fn functions(source: &str) -> Vec<String> {
    let module = module(source);
    let label = |function: Node<'_>| {
        format!("{}{}", function.name().unwrap(), if function.has(Flags::DAMAGED) { "!" } else { "" })
    };
    module.root().statements().filter(|statement| statement.is(Kind::Function)).map(label).collect()
}

#[test]
fn spellings_of_one_program_agree() {
    for (one, other) in [
        (r#"g("a\x41\"", 0x10, 1e3)"#, r#"g(`aA"`, 16, 1000.0)"#),
        ("var x = (1)", "x := 1"),
        ("var x interface{}", "var x any"),
        ("g([]*P{{1}})", "g([]*P{&P{1}})"),
        ("g(map[K][]int{{1}: {2}})", "g(map[K][]int{K{1}: []int{2}})"),
        ("const (a T = iota * 2; b;)", "const a T = 0 * 2; const b T = 1 * 2"),
    ] {
        assert_eq!(statements(one), statements(other));
    }
}

#[test]
fn nothing_that_changes_behaviour_is_dropped() {
    let programs = [
        "g(x)",
        "g(x...)",
        "g[int](x)",
        "g[uint](x)",
        "go g(x)",
        "defer g(x)",
        "g(&x)",
        "g(*x)",
        "g(^x)",
        "g(<-x)",
        "g(x[1:])",
        "g(x[:1])",
        "g(x[:1:1])",
        "g(x[1])",
        "g(x.(T))",
        "g([]T(x))",
        "g('a')",
        "g(\"a\")",
        "g(010)",
        "g(10)",
        "g(10.0)",
        "g(10i)",
        "g([]T{})",
        "g([2]T{})",
        "g([...]T{})",
        "g(make(chan T))",
        "g(make(<-chan T))",
        "g(make(chan<- T))",
        "x += 1",
        "x = 1",
        "x := 1",
        "x &^= 1",
        "x++",
        "x--",
        "x <- 1",
        "for range x {}",
        "for k := range x {}",
        "for k = range x {}",
        "for x {}",
        "for ; ; x {}",
        "a: for { break a }",
        "a: for { break }",
        "switch { case x: fallthrough; default: }",
        "switch { case x: default: }",
        "type T U",
        "type T = U",
        "type T struct{ U }",
        "type T struct{ *U }",
        "type T struct{ U U }",
        "type T struct{ U U `a` }",
        "var x func(T)",
        "var x func(...T)",
        "var x func() T",
        "var x, y T = g()",
        "var x, y = g()",
    ];
    let mut seen = std::collections::HashMap::new();
    for program in programs {
        assert_eq!(seen.insert(statements(program), program), None, "{program}");
    }
}

#[test]
fn a_parameter_hides_no_package_in_the_signature() {
    let module = module("package a\nimport \"net/url\"\nfunc f(url string, base *url.URL) { g(url) }\n");
    let uses = module.root().subtree().filter(|node| node.text() == "url" && node.writer().is_none());
    let declared_by: Vec<_> = uses.map(|name| name.binding().unwrap().parent().unwrap().kind()).collect();
    assert_eq!(declared_by, [Kind::Imported, Kind::Parameter]);
}

#[test]
fn a_bare_return_gives_the_named_results() {
    let module = module("package a\nfunc f() (n int, err error) { return }\n");
    let returned = module.root().subtree().find(|node| node.is(Kind::Return)).unwrap().child(Role::Value).unwrap();
    let types: Vec<_> = returned.children().map(|name| name.declared_type().unwrap().text()).collect();
    assert_eq!(types, ["int", "error"]);
}

#[test]
fn valid_go_that_the_grammar_rejects_is_read() {
    assert!(statements("g(new(1), new([]int))").contains(r#"callee:(Name "new") argument:(Integer "1")"#));
    for source in ["func (r R) Map[T any](x T) {}\n", "var (a = 1)\n", "const ( a = 1; b = 2 )\n", "type T struct{}"] {
        assert!(!module(&format!("package a\n{source}")).root().has(Flags::DAMAGED), "{source}");
    }
}

#[test]
fn a_syntax_error_damages_its_own_function_and_no_other() {
    let merge_conflict = "<<<<<<< ours\n\tg(1)\n=======\n\tg(2)\n>>>>>>> theirs";
    for broken in ["\tif x {", "\tg()\n\t}\n\th()", "\tg(1, *, 2)", "\tg(\"open", "\tg((", merge_conflict] {
        let source = format!(
            "package a\n\nfunc a() {{\n\tg(`\nfunc x() {{`)\n}}\n\nfunc b() {{\n{broken}\n}}\n\nfunc c() {{}}\n"
        );
        assert_eq!(functions(&source), ["a", "b!", "c"], "{broken}");
    }
}

#[test]
fn what_go_implies_is_spelt_out_within_a_bound() {
    let names: String = (0..2000).map(|number| format!("c{number}\n")).collect();
    let source = format!("package a\nconst (\nfirst = g({})\n{names})\n", "1,".repeat(2000));
    let module = module(&source);
    assert!(module.root().has(Flags::DAMAGED) && module.root().size() < 20 * source.len());
}

#[test]
fn nesting_beyond_the_limit_is_an_error() {
    let source =
        format!("package a\nfunc a() {{ g({}1{}) }}\nfunc b() {{}}\n", "[]any{".repeat(5000), "}".repeat(5000));
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(move || functions(&source));
    assert_eq!(thread.unwrap().join().unwrap(), ["a!", "b"]);
}

//! Lowering: spellings of one thing agree, different things differ, and valid Java is never damaged.

use testaudit_ir::link::Frontend;
use testaudit_ir::{FileId, Flags, Kind, Module, Role};
use testaudit_java::Java;

fn module(source: &str) -> Module {
    Module::new(FileId(0), "A.java".to_owned(), Java.lower("A.java", source).unwrap())
}

fn body(statements: &str) -> String {
    let module = module(&format!("class A {{ void f() {{ {statements} }} }}"));
    assert!(!module.root().has(Flags::DAMAGED), "{statements}: {:?}", module.root());
    format!("{:?}", module.root().subtree().find(|node| node.role() == Role::Body).unwrap())
}

#[test]
fn spellings_of_one_value_agree() {
    for (one, other) in [
        ("0x10", "16"),
        ("020L", "16l"),
        ("0xFFFFFFFF", "-1"),
        ("0xFFFFFFFFL", "4_294_967_295L"),
        ("1.50d", "15e-1"),
        (r"'\u0041'", "'A'"),
        (r#""a\40b\n""#, "\"\"\"\n    a\\sb  \n    \"\"\""),
        ("\"ab\"", "\"\"\"\n  a\\\n  b\"\"\""),
        ("(x)", "x"),
    ] {
        assert_eq!(body(&format!("g({one});")), body(&format!("g({other});")));
    }
}

#[test]
fn nothing_that_changes_behaviour_is_dropped() {
    for (one, other) in [
        ("g(1);", "g(1L);"),
        ("g(1f);", "g(1d);"),
        ("g('a');", "g(\"a\");"),
        ("int[] x = y;", "int x = y;"),
        ("int x[][] = y;", "int x[] = y;"),
        ("g(new int[2][]);", "g(new int[2]);"),
        ("g(new int[] {2});", "g(new long[] {2});"),
        ("x.<A>g();", "x.<B>g();"),
        ("g(new L<>());", "g(new L());"),
        ("g(new A() {});", "g(new A());"),
        ("x.new B();", "new B();"),
        ("g(A.class);", "g(A);"),
        ("g(A::b);", "g(A.b);"),
        ("g(A.this);", "g(this);"),
        ("A.super.g();", "B.super.g();"),
        ("x >>= 1;", "x >>>= 1;"),
        ("g((A & B) x);", "g((A) x);"),
        ("L<? extends A> x;", "L<? super A> x;"),
        ("do g(); while (x);", "while (x) g();"),
        ("for (int x : y) g(x);", "for (long x : y) g(x);"),
        ("a: for (;;) for (;;) break a;", "a: for (;;) for (;;) break;"),
        ("switch (x) { case 1: g(); case 2: h(); }", "switch (x) { case 1 -> g(); case 2 -> h(); }"),
        ("switch (x) { case A a when p -> g(); }", "switch (x) { case A a when q -> g(); }"),
        ("switch (x) { case null, default -> g(); }", "switch (x) { default -> g(); }"),
        ("try { g(); } catch (A | B e) {}", "try { g(); } catch (A e) {}"),
        ("class B { synchronized void g() {} }", "class B { void g() {} }"),
        ("class B { transient int x; }", "class B { int x; }"),
        ("class B { static { g(); } }", "class B { { g(); } }"),
    ] {
        assert_ne!(body(one), body(other));
    }
}

#[test]
fn syntax_that_the_grammar_rejects_is_read_with_its_own_text() {
    assert_ne!(body("switch (x) { case A.P(int y) -> g(y); }"), body("switch (x) { case A_P(int y) -> g(y); }"));
    assert_ne!(body("g(\"a\0b\");"), body("g(\"a b\");"));
    assert_eq!(body("g(\"a\0b\", \"case A.P(x)\");"), body(r#"g("a\0b", "case A.P(x)");"#));
    for source in [
        "class A { boolean f() { return x instanceof a.B.Pair(B.P(final int y), var z); } }",
        "class A { void f() { switch (x) { case final String s -> g(s); } } }",
        "class A extends B { A(int x) { check(x); super(x); } }",
        "class A { void f(String @Nullable ... names) {} }",
        "import module java.base; class A {}",
    ] {
        assert!(!module(source).root().has(Flags::DAMAGED), "{source}");
    }
}

#[test]
fn a_syntax_error_damages_only_its_method() {
    let module = module("class A { void f() { int x = 1 + ; } void g() { h(); } }");
    let methods = module.root().subtree().filter(|node| node.is(Kind::Function));
    assert_eq!(methods.map(|method| method.has(Flags::DAMAGED)).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_variable_hides_a_field_only_where_it_is_in_scope() {
    let module = module(
        "class A { void f() {
            g(x);
            if (y instanceof B x) g(x);
            g(x);
            if (!(y instanceof B x)) return;
            g(x); }
        int x; }",
    );
    let uses = module.root().subtree().filter(|node| node.role() == Role::Argument);
    assert_eq!(uses.map(|name| name.binding().unwrap().line()).collect::<Vec<_>>(), [7, 3, 7, 5]);
}

#[test]
fn a_resource_hides_a_field_only_in_the_body() {
    let module = module(
        "class A { int x; void f() {
            try (B x = h()) { g(x); } catch (E e) { g(x); } finally { g(x); } } }",
    );
    let uses = module.root().subtree().filter(|node| node.role() == Role::Argument);
    assert_eq!(uses.map(|name| name.binding().unwrap().line()).collect::<Vec<_>>(), [2, 1, 1]);
}

#[test]
fn a_private_member_that_the_test_names_from_outside_stays_a_key() {
    assert!(body("class B { private int x; }").contains("+private"));
    assert!(!body("class B { private int x; } g(new B().x);").contains("+private"));
}

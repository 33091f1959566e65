use testaudit_ir::{FileId, Flags, Kind, Module, Role};

fn module(source: &str) -> Module {
    Module::new(FileId(0), "a.rb".to_owned(), super::lower(source).expect("the source is within the limits"))
}

/// The IR of sound source, without the lines that names are bound on.
fn dump(source: &str) -> String {
    let module = module(source);
    assert!(!module.root().has(Flags::DAMAGED), "{source:?} gives {:?}", module.root());
    let dump = format!("{:?}", module.root());
    dump.split(' ')
        .map(|word| if word.starts_with('@') { word.trim_start_matches(|c: char| c != ')') } else { word })
        .collect()
}

fn texts(source: &str) -> Vec<String> {
    module(source).root().subtree().filter(|node| node.is(Kind::Text)).map(|node| node.text().to_owned()).collect()
}

#[test]
fn spellings_of_the_same_code_agree() {
    for (one, other) in [
        (r#"f "a'b""#, r"f(%q(a'b))"),
        (r#""a\tb" 'c\''"#, "\"a\tbc'\""),
        ("%w[a b\\ c]", "['a', 'b c']"),
        ("%i[a b]", "[:a, :\"b\"]"),
        ("{ a: 1, 'b': 2 }", "{ :a => 0x1, :b => 0b10 }"),
        ("f(a:)", "f(a: a)"),
        ("f unless a and b", "if !(a && b) then f end"),
        ("f { |a| a }", "f do |a|\n a\nend"),
        ("is_expected.to_not be", "should_not be"),
        ("def f = 1", "def f\n 1\nend"),
        ("def f = raise A, 'b'\ndef g = 1", "def f = raise(A, 'b')\ndef g = 1"),
        ("def self.f(a = g(1)) =\n  h.i a,\n    b: 1 # c", "def self.f(a = g(1)) = h.i(a, b: 1)"),
        ("def ==(a) = g a rescue 1", "def ==(a) = g(a) rescue 1"),
        ("def f = g 1, <<~A\n  def h = i j\nA\nk", "def f = g(1, \"def h = i j\\n\")\nk"),
        ("<<~A\n  a\n  #{<<~B} b\n      c#{d}\n  B\n  e\nA\n", r#""a\n#{"c#{d}\n"} b\ne\n""#),
        ("f(<<~A)\n  a#{b}\n\n   c\nA\n", r#"f("a#{b}\n\n c\n")"#),
    ] {
        assert_eq!(dump(one), dump(other));
    }
}

#[test]
fn code_that_behaves_differently_differs() {
    for (one, other) in [
        (r"'\t'", r#""\t""#),
        (r#""\C-a""#, r#""C-a""#),
        ("{ 'a': 1 }", "{ 'a' => 1 }"),
        ("f(a: 1)", "f({ a: 1 })"),
        ("a.b", "a&.b"),
        ("1..2", "1...2"),
        ("1.00000000000000000001r", "1.0r"),
        ("1..", "..1"),
        ("/a/", "/a/i"),
        ("f { |a| a }", "f { |a,| a }"),
        ("f g { }", "f g do end"),
        ("f(*a)", "f(**a)"),
        ("->(a; b) { b }", "->(a, b) { b }"),
        ("def f(a) = super", "def f(a) = super()"),
        ("begin a end while b", "a while b"),
        ("a in { b: }", "a in { c: }"),
        ("# frozen_string_literal: true\n1", "1"),
        ("class A; include B; end", "class A; prepend B; end"),
        ("its(:a) { is_expected }", "its(:a) { expect(subject) }"),
    ] {
        assert_ne!(dump(one), dump(other));
    }
}

#[test]
fn heredocs_count_by_value() {
    assert_eq!(texts("f(<<~A, <<-'B')\n    a\n      b\\n\n  A\n  # c\\n\n  B\n"), ["a\n  b\n\n", "  # c\\n\n"]);
    assert_eq!(texts("<<~A\n  #{a}\n    b\nA\n"), ["\n  b\n"]);
    assert_eq!(texts("<<A\nA\n"), [""]);
}

#[test]
fn a_heredoc_in_an_interpolation_has_its_own_lines() {
    assert_eq!(texts("<<~A\n  #{f(<<-'B', <<~A)}\n #{\\n\n  B\n    c\n  A\n  d\nA\n"), [" #{\\n\n", "c\n", "\nd\n"]);
    assert_eq!(texts("<<~A\n  #{<<~B}\n    #{<<~C}\n      c\n    C\n    b\n  B\nA\n"), ["c\n\nb\n\n"]);
    assert_eq!(texts("<<~A\n  \\#{<<~B}\n  B\nA\n"), ["#{<<~B}\nB\n"]);
}

#[test]
fn a_modifier_binds_after_the_statement_that_it_stands_behind() {
    for (source, expected) in [
        ("f(a) if (a = 1); a", [false, true, true]),
        ("f(a) while (a = g); a", [false, true, true]),
        ("a = 1 unless a; a", [true, true, true]),
    ] {
        let module = module(source);
        let mut names: Vec<_> = module.root().subtree().filter(|node| node.text() == "a").collect();
        names.sort_by_key(|name| name.span());
        assert_eq!(names.iter().map(|name| name.binding().is_some()).collect::<Vec<_>>(), expected, "{source}");
    }
}

#[test]
fn a_statement_spans_its_heredoc() {
    let module = module("it { f(<<~A) }\n  a\nA\nb\n");
    assert_eq!(module.root().statements().map(|statement| statement.end_line()).collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn a_long_heredoc_delimiter_is_read() {
    let long = "A".repeat(256);
    assert_eq!(texts(&format!("f(<<~{long}, <<'{long}')\n  a\n  {long}\nb\n{long}\n")), ["a\n", "b\n"]);
}

#[test]
fn heredocs_that_would_overflow_the_scanner_are_errors() {
    let long = "A".repeat(256);
    for source in [
        format!("{}<<ABCD{}\nABCD\n", "\"#{".repeat(203), "}\"".repeat(203)),
        format!("a = <<{long}\n"),
        format!("a = <<\"{long}\n"),
        format!("f({}<<ABCD)\nA\nABCD\n", "<<A, ".repeat(203)),
    ] {
        assert!(module(&source).root().has(Flags::DAMAGED));
    }
}

#[test]
fn what_only_looks_like_a_heredoc_is_kept() {
    assert_eq!(
        dump("a = []; a.b <<'c'; '<<d'\nclass <<self; end").replace("Token", ""),
        dump("a = []; a.b << 'c'; '<<d'\nclass << self; end")
    );
}

#[test]
fn the_symbols_of_special_globals_are_read() {
    assert!(dump("f(:$', :$\", :$\\, :$;)").contains(r#"Symbol"$;""#));
    assert_eq!(texts("f('cost :$', 1)"), ["cost :$"]);
    assert!(dump("f(:$:, 1)").contains(r#"Symbol"$:""#));
}

#[test]
fn a_name_is_a_local_only_below_its_assignment_and_outside_methods() {
    let module = module("a; a = 1; a; a(); f { a }; def g = a; a -1");
    let names = module.root().subtree().filter(|node| node.is(Kind::Name) && node.text() == "a");
    assert_eq!(
        names.map(|name| name.binding().is_some()).collect::<Vec<_>>(),
        [false, true, true, false, true, false, true]
    );
}

#[test]
fn members_carry_their_visibility() {
    let source = "module M\n def a; end\n def self.b; end\n class << self\n def c; end\n private\n def d; end\n end\n\
        private def e; end\n def f; end\n private :f\n module_function\n def g; end\nend";
    let module = module(source);
    let methods = module.root().subtree().filter(|node| node.is(Kind::Function) && node.role() == Role::Member);
    let flags: Vec<_> = methods.map(|method| (method.has(Flags::STATIC), method.has(Flags::INTERNAL))).collect();
    let (plain, public_static, private) = ((false, false), (true, false), (false, true));
    assert_eq!(flags, [plain, public_static, public_static, (true, true), private, private, public_static]);
}

//! Files as people save them give the same report as clean ones.

use super::*;

type Save = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Save); 8] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16LE", |text| {
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("UTF-16BE", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ("Latin-1", |text| text.chars().map(|character| character as u8).collect()),
    ("no final newline", |text| text.trim_end().into()),
    ("blank lines at the end", |text| format!("{text}\n\n").into()),
];

#[test]
fn sources_settings_conventions_and_baselines_read_the_same_in_every_form() {
    let accented = format!(
        "#!/usr/bin/env python3\n{}",
        copies("sum").replace("one", "café").replace("two", "thé").replace("    ", "\t")
    );
    let project = Project::new(&[
        ("shop.py", ORDER),
        ("test_low.py", TEST_LOW),
        ("mes tests/test_été.py", &accented),
        ("testaudit.toml", "# Réglages\n[rules]\nduplicate-test = 'warning'\n"),
        ("docs/test-conventions.md", "# Règles\n- `order` is happy-path-only.\n"),
    ]);
    project.run("--baseline baseline.json --update-baseline").exits(0);
    let reports =
        || ["json", "sarif"].map(|format| project.run(&format!("--baseline baseline.json --format {format}")));
    let clean = reports();
    assert_eq!(
        clean[0].list("findings", &["file", "line", "severity", "baselined"]),
        ["mes tests/test_été.py 5 warning true"]
    );
    assert_eq!(clean[0].list("entry_points", &["verdict"]), ["EXEMPT"]);

    let files = [
        "shop.py",
        "test_low.py",
        "mes tests/test_été.py",
        "testaudit.toml",
        "docs/test-conventions.md",
        "baseline.json",
    ];
    let texts = files.map(|file| project.read(file));
    for (form, save) in FORMS {
        files.iter().zip(&texts).for_each(|(file, text)| project.write(file, save(text)));
        assert_eq!(reports(), clean, "{form}");
    }
}

#[test]
fn bytes_that_are_not_utf8_keep_two_tests_apart() {
    let project = Project::new(&[]);
    project.write("test_a.py", b"def test_a():\n    assert len('\xe9')\ndef test_b():\n    assert len('\xe8')\n");
    assert_eq!(project.audit("--only redundancy").list("findings", &["rule"]), ["parameterization-candidate"]);
}

#[test]
fn fix_keeps_the_bytes_of_a_file_that_is_not_utf8() {
    for encoding in [encoding_rs::WINDOWS_1252, encoding_rs::SHIFT_JIS] {
        // In Shift_JIS, the second byte of 表 is a backslash, which must not escape the quote.
        let word = if encoding == encoding_rs::SHIFT_JIS { "ユーザー一覧の表" } else { "café à 5 £" };
        let test = |name| format!("def test_{name}(shop):\r\n    assert len('{word}') > shop\r\n");
        let project = Project::new(&[]);
        project.write("test_a.py", encoding.encode(&[test("length"), test("length_2")].join("\r\n\r\n")).0);
        project.run("fix --write").exits(0);
        assert_eq!(std::fs::read(project.path("test_a.py")).unwrap(), *encoding.encode(&test("length")).0);
    }
}

#[test]
fn utf16_without_a_byte_order_mark_does_not_pass_in_silence() {
    let saved: Vec<u8> = copies("max").encode_utf16().flat_map(u16::to_le_bytes).collect();
    super::odd_files::assert_costs_one_file("test_a.py", "syntax", |project| project.write("test_a.py", &saved));
}

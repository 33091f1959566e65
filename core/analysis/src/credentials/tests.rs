//! Made-up tokens are joined from pieces, so that no secret scanner takes one for real.

use super::*;

/// The text with each mask as `•`.
fn shown(text: &str) -> String {
    let found: Vec<_> = find(text).into_iter().map(|found| Found { length: 0, ..found }).collect();
    hide(text, 0..text.len(), &found).replace(&mask(0), "•")
}

#[test]
fn a_name_can_make_a_value_a_credential() {
    for (name, value) in [
        ("password", "x"),
        ("config.db.newPassword2", "correct horse"),
        ("PGPASSWORD", "postgres"),
        ("password_confirmation", "swordfish"),
        ("headers.X-API-Key", "k"),
        ("APIKey", "k"),
        ("SECRET_KEY_BASE", "abc"),
        ("refresh_token", "old"),
        ("token", "abc123"),
        ("token", "my-secret"),
        ("key", "x7Qp2LmZ9vRt4K"),
        ("credentials.stripe", "abc-def-ghi-jkl"),
        ("pin", "0000"),
    ] {
        assert!(is_credential(name, value), "{name} = {value}");
    }
    assert!(is_numeric_credential("otp_code", "123456"));
}

#[test]
fn ordinary_values_are_not_credentials() {
    for (name, value) in [
        ("password", ""),
        ("token", "+"),
        ("token", "identifier"),
        ("token", "3.14159"),
        ("token", "yyyy-MM-dd"),
        ("key", "name"),
        ("issue_key", "PROJ-123"),
        ("author", "Frank Herbert"),
        ("passed", "yes"),
        ("bypass", "cache"),
        ("token_type", "bearer"),
        ("password_file", "/run/secrets/db"),
        ("secretName", "database"),
        ("credentials", "include"),
        ("credentials.username", "ann@example.com"),
        ("pwd", "/home/ann/project1"),
        ("commit", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("order", "123e4567-e89b-12d3-a456-426614174000"),
        ("url", "https://example.com:8080/@ann?page=2&key=name"),
    ] {
        assert!(!is_credential(name, value), "{name} = {value}");
    }
    assert!(!is_numeric_credential("max_tokens", "100000") && !is_numeric_credential("pin", "13"));
}

#[test]
fn a_form_gives_a_credential_away() {
    let join = |start: &str, rest: &str| [start, rest].concat();
    for token in [
        join("gh", "p_aaaaaaaaaaaa"),
        join("sk", "-abcdefghij0123456789"),
        join("AK", "IAABCDEFGHIJKLMNOP"),
        join("xo", "xb-1234-5678-abcd"),
        join("ey", "JhbGciOiJub25lIn0.e30.c2ln"),
        join("wJ7lrXUtnF", "3MI/K7MD9NG/bPxRf1CYz8Qk2"),
        join("kuzyvow4jixeb", "uqa7wyfkopuxhe2m"),
        join("-----BEGIN RSA PRI", "VATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----"),
    ] {
        assert_eq!(shown(&format!("sends {token} on")), "sends • on", "{token}");
    }
    assert_eq!(shown(&join("'3f9a1c7e5b2d8f4a", "6c0e9b7d1a3f5c8e'")), "'•'");
}

#[test]
fn a_text_keeps_all_but_its_credentials() {
    for (text, wanted) in [
        ("postgres://ann:p@ss@db/shop", "postgres://ann:•@db/shop"),
        ("ann:swordfish@tcp(db)/shop", "ann:•@tcp(db)/shop"),
        ("/login?user=ann&password=swordfish&page=2", "/login?user=ann&password=•&page=2"),
        ("Authorization: Bearer abc.def.123", "Authorization: Bearer •"),
        (r#"{"user": "ann", "password": "é \" é"}"#, r#"{"user": "ann", "password": "•"}"#),
        (r#""{\"secret\":\"x\",\"a\":1}""#, r#""{\"secret\":\"•\",\"a\":1}""#),
        ("login(password: str = 'x', retries=3)", "login(password: str = '•', retries=3)"),
        ("env['API_KEY'] = 'x'", "env['API_KEY'] = '•'"),
        ("expect(user.password).to eq(\"x\")", "expect(user.password).to eq(\"•\")"),
        ("deploy --token abc123 --force", "deploy --token • --force"),
        ("<password>x</password>", "<password>•</password>"),
        ("db:\n  password: hunter2\n", "db:\n  password: •\n"),
    ] {
        assert_eq!(shown(text), wanted);
    }
}

#[test]
fn code_titles_and_paths_stay_as_they_are() {
    for text in [
        "login(password=password, token=self.token1)",
        "password: z.string().min(8), max_tokens=100000, token = next_token()",
        "rejects a Bearer token without a password: too short",
        "['password', 'email']",
        "testParseISO8601WithUTF8AndIPv6",
        "TestX509_v2/src/i18n/e2e/V1Api.test.ts:12",
        "no common ancestor with 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "postgres://${user}:${password}@db",
        "password=\"<hidden, 7 characters>\"",
    ] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn a_part_of_a_text_never_shows_a_part_of_a_credential() {
    let text = "a password='swordfish' b";
    assert_eq!(hide(text, 0..15, &find(text)), "a password='<hidden, 9 characters>");
    assert_eq!(hide(text, 15..text.len(), &find(text)), "<hidden, 9 characters>' b");
}

#[test]
fn any_slice_of_an_odd_text_can_be_searched() {
    let text =
        "é\\é --token é'é\" password = \\\"é\\ <secret>é Bearer é ://é:é@é @tcp( -----BEGIN é PRIVATE KEY key:\\ghp_é";
    let places: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    for (position, &start) in places.iter().enumerate() {
        places[position..].iter().for_each(|&end| drop(shown(&text[start..end])));
    }
}

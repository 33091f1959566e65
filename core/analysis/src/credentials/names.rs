//! What the name of a parameter, field, header or variable says about its value.

use super::forms;

/// Whatever goes by one of these is a credential.
#[rustfmt::skip]
const STRONG: &[&str] = &[
    "password", "passwords", "passwd", "passphrase", "passcode", "pw", "secret", "secrets", "credential", "credentials",
    "cred", "creds", "apikey", "psk", "otp", "totp", "pin", "cvv", "cvc", "jwt", "bearer", "authorization",
];
/// These have other meanings too: a lexer's token, a compiler's pass, the working folder.
#[rustfmt::skip]
const WEAK: &[&str] = &[
    "token", "tokens", "pass", "pwd", "auth", "pat", "cookie", "cookies", "salt", "signature", "mnemonic",
];
/// Before `token`, `key` or `pass`, these leave no doubt.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "access", "account", "admin", "api", "app", "auth", "bearer", "bot", "client", "crypto", "csrf", "db", "deploy",
    "encryption", "gh", "github", "gitlab", "hmac", "id", "jwt", "licence", "license", "master", "oauth", "personal",
    "private", "refresh", "reset", "root", "secret", "security", "service", "session", "shared", "signing", "slack",
    "smtp", "ssh", "subscription", "verification", "webhook", "xsrf",
];
/// After a credential's name, these only say how it is written or which one it is.
#[rustfmt::skip]
const SPELLINGS: &[&str] = &[
    "again", "attempt", "b", "base", "bytes", "code", "confirm", "confirmation", "data", "digest", "hash", "header", "hex",
    "input", "pem", "plain", "plaintext", "raw", "str", "string", "text", "value",
];
/// A name that ends in one of these is about a credential, and holds none: `token_type`, `password_file`.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "algorithm", "at", "audience", "class", "count", "dir", "email", "enabled", "endpoint", "env", "error", "expiry",
    "field", "file", "format", "host", "issuer", "kind", "label", "len", "length", "limit", "message", "method", "mode",
    "name", "names", "param", "path", "pattern", "policy", "prefix", "provider", "regex", "region", "required",
    "scheme", "scope", "scopes", "size", "source", "status", "strategy", "title", "ttl", "type", "uri", "url", "user",
    "username", "var", "version",
];
/// What goes by one of these may look random, and is no secret.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "checksum", "commit", "commitish", "etag", "revision", "digest", "fingerprint", "hash", "id", "pub", "pubkey", "public", "sha", "uuid",
];
/// Values that say whether there is a credential, or that choose how a browser sends one.
const SWITCHES: &[&str] = &["true", "false", "null", "nil", "none", "undefined", "include", "omit", "same-origin"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Hint {
    Public,
    None,
    /// A bare `key`: a credential only if its value looks random.
    Faint,
    /// A credential unless its value is short or a plain word.
    Weak,
    Strong,
}

impl Hint {
    /// The last part of a dotted name decides, but any field of `credentials` may be one.
    pub fn of(name: &str) -> Hint {
        let (owner, own) = name.rsplit_once('.').unwrap_or(("", name));
        let of_owner = || Hint::of_plain(owner.rsplit('.').next().unwrap_or_default());
        match Hint::of_plain(own) {
            Hint::None | Hint::Faint if !owner.is_empty() && of_owner() == Hint::Strong => Hint::Strong.of_field(own),
            hint => hint,
        }
    }

    /// The hint for a field of a record that has this hint.
    pub fn of_field(self, field: &str) -> Hint {
        match words(field).last() {
            Some(last) if self < Hint::Strong || is_in(DESCRIPTIONS, last) || is_in(PUBLIC, last) => Hint::None,
            Some(last) if is_in(SPELLINGS, last) => self,
            _ => self.min(Hint::Weak),
        }
    }

    fn of_plain(name: &str) -> Hint {
        let (mut hint, mut previous, mut is_public) = (Hint::None, "", false);
        for word in words(name).filter(|word| !word.starts_with(|first: char| first.is_ascii_digit())) {
            hint = match Hint::of_word(previous, word) {
                Hint::None if hint == Hint::None || is_in(SPELLINGS, word) || word.len() == 1 => hint,
                Hint::None if is_in(DESCRIPTIONS, word) || is_in(PUBLIC, word) => Hint::None,
                Hint::None => hint.min(Hint::Weak),
                own => own.max(hint),
            };
            is_public = is_public || is_in(PUBLIC, word);
            previous = word;
        }
        if is_public && hint <= Hint::Faint { Hint::Public } else { hint }
    }

    fn of_word(previous: &str, word: &str) -> Hint {
        let ends_with = |end: &str| {
            word.len() > end.len() && word.as_bytes()[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
        };
        if is_in(STRONG, word) || ["password", "passwd", "secret", "apikey", "secretkey"].into_iter().any(ends_with) {
            return Hint::Strong;
        }
        let is_qualified = || is_in(&["token", "key", "pass", "pwd"], word) && is_in(QUALIFIERS, previous);
        match is_in(WEAK, word) || ends_with("token") {
            true if is_qualified() || previous.is_empty() && is_in(&["pass"], word) => Hint::Strong,
            true => Hint::Weak,
            false if is_in(&["key", "keys"], word) && is_qualified() => Hint::Strong,
            false if is_in(&["key", "keys"], word) => Hint::Faint,
            false => Hint::None,
        }
    }

    /// Whether a text that goes by a name with this hint is a credential.
    pub fn fits(self, text: &str) -> bool {
        let text = text.trim();
        match self {
            Hint::Public | Hint::None => false,
            Hint::Faint => forms::is_random(text, 12),
            Hint::Weak => forms::is_random(text, 12) || could_be_secret(text),
            Hint::Strong => !text.is_empty() && !is_in(SWITCHES, text),
        }
    }
}

fn could_be_secret(text: &str) -> bool {
    let is_one_word = text.starts_with(char::is_alphanumeric) && !text.contains(char::is_whitespace);
    let is_fraction = text.contains('.') && text.parse::<f64>().is_ok();
    let says_so = || text.len() >= 8 && words(text).any(|word| Hint::of_word("", word) > Hint::None);
    is_one_word && !is_fraction && (text.len() >= 12 || is_distinctive(text) || says_so())
}

/// Whether a credential is so unlike a word or a name that it is still the credential wherever else it stands.
pub fn is_distinctive(text: &str) -> bool {
    let is_wordy = |character: char| character.is_alphabetic() || " _-.".contains(character);
    text.len() >= 20 || text.len() >= 6 && !text.chars().all(is_wordy)
}

/// Whether any word of a text could name a credential, or a call that takes one.
pub fn mentions_credential(text: &str) -> bool {
    words(text).any(|word| Hint::of_word("", word) > Hint::None || is_in(&["login", "sign", "authenticate"], word))
}

pub(super) fn is_in(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The runs of letters and of digits, split where the case changes: `API`, `Key` and `2` of `APIKey2`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_alphanumeric)?;
        let ends_at = |&at: &usize| {
            let (last, next) = (bytes[at - 1], bytes[at]);
            let starts_a_word = || last.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            !next.is_ascii_alphanumeric()
                || last.is_ascii_digit() != next.is_ascii_digit()
                || next.is_ascii_uppercase() && starts_a_word()
        };
        end = (start + 1..bytes.len()).find(ends_at).unwrap_or(bytes.len());
        Some(&text[start..end])
    })
}

//! JSON that is safe to print in a terminal, a CI log or a page.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::text::{acts_on_display, opens_log_command};

pub(super) fn write_line(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Inert { in_page: false }))?;
    writeln!(out)
}

/// For the inside of a `<script>` element, which a `<` could end.
pub(super) fn write_in_page(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Inert { in_page: true }))?)
}

/// Escapes more than JSON demands. A parser reads the same strings.
struct Inert {
    in_page: bool,
}

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, character) in fragment.char_indices() {
            let must_escape = match character {
                '<' => self.in_page,
                '[' => opens_log_command(&fragment[..at]),
                _ => acts_on_display(character),
            };
            if must_escape {
                write!(out, "{}\\u{:04x}", &fragment[written..at], u32::from(character))?;
                written = at + character.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}

//! A patch in git's form. It is made of bytes, so that it fits files of any encoding and line end.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, DiffTag};

use super::save::Changed;
use crate::git;

const CONTEXT_LINES: usize = 3;

pub(super) fn write(root: &Path, files: &[Changed], out: &mut dyn Write) -> io::Result<()> {
    let prefix = prefix(root);
    for file in files {
        let [old_name, new_name] = ["a", "b"].map(|side| quoted(&format!("{side}/{prefix}{}", file.path)));
        writeln!(out, "diff --git {old_name} {new_name}")?;
        match file.new {
            Some(_) => writeln!(out, "--- {old_name}\n+++ {new_name}")?,
            None => writeln!(out, "deleted file mode 100644\n--- {old_name}\n+++ /dev/null")?,
        }
        write_hunks(&file.old, file.new.as_deref().unwrap_or_default(), out)?;
    }
    Ok(())
}

/// `git apply` reads paths from the top of the repository, which may lie above the root.
fn prefix(root: &Path) -> String {
    let below = git::top_level(root).and_then(|top| root.strip_prefix(top).ok()).into_iter().flatten();
    below.map(|folder| format!("{}/", folder.to_string_lossy())).collect()
}

fn quoted(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if name.bytes().all(is_plain) {
        return name.to_owned();
    }
    let escape =
        |byte: u8| if is_plain(byte) || byte == b' ' { char::from(byte).into() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}

fn write_hunks(old: &[u8], new: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let [old, new] = [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES) {
        let Some(first) = hunk.first() else { continue };
        let (old_start, new_start) = (first.old_range().start, first.new_range().start);
        let old_lines: usize = hunk.iter().map(|operation| operation.old_range().len()).sum();
        let new_lines: usize = hunk.iter().map(|operation| operation.new_range().len()).sum();
        writeln!(
            out,
            "@@ -{} +{} @@",
            extent(old_start..old_start + old_lines),
            extent(new_start..new_start + new_lines)
        )?;
        for operation in hunk {
            if operation.tag() == DiffTag::Equal {
                write_lines(b' ', &old[operation.old_range()], out)?;
            } else {
                write_lines(b'-', &old[operation.old_range()], out)?;
                write_lines(b'+', &new[operation.new_range()], out)?;
            }
        }
    }
    Ok(())
}

/// An empty range is named by the line before it.
fn extent(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn write_lines(sign: u8, lines: &[&[u8]], out: &mut dyn Write) -> io::Result<()> {
    for line in lines {
        out.write_all(&[sign])?;
        out.write_all(line)?;
        if !line.ends_with(b"\n") {
            out.write_all(b"\n\\ No newline at end of file\n")?;
        }
    }
    Ok(())
}

//! A patch in git's form. It is made of bytes, so that it fits files of any encoding and line end.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, DiffTag};

use super::save::Changed;
use crate::git;

const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forward,
    /// From the new files back to the old.
    Back,
}

pub(super) fn write(root: &Path, files: &[Changed], direction: Direction, out: &mut dyn Write) -> io::Result<()> {
    let below = root.strip_prefix(base(root)).into_iter().flatten();
    let prefix: String = below.map(|folder| format!("{}/", folder.to_string_lossy())).collect();
    for file in files {
        let [from, to] = ["a", "b"].map(|side| quoted(&format!("{side}/{prefix}{}", file.path)));
        writeln!(out, "diff --git {from} {to}")?;
        let mode = || if is_executable(&root.join(&file.path)) { "100755" } else { "100644" };
        match (&file.new, direction) {
            (Some(_), _) => writeln!(out, "--- {from}\n+++ {to}")?,
            (None, Direction::Forward) => writeln!(out, "deleted file mode {}\n--- {from}\n+++ /dev/null", mode())?,
            (None, Direction::Back) => writeln!(out, "new file mode {}\n--- /dev/null\n+++ {to}", mode())?,
        }
        let new = file.new.as_deref().unwrap_or_default();
        match direction {
            Direction::Forward => write_hunks(&file.old, new, out)?,
            Direction::Back => write_hunks(new, &file.old, out)?,
        }
    }
    Ok(())
}

/// `git apply` reads paths from the top of the repository, which may lie above the root.
pub(super) fn base(root: &Path) -> &Path {
    git::top_level(root).unwrap_or(root)
}

/// Of a file's permissions, git knows only whether it is executable.
#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    std::fs::metadata(file).is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_file: &Path) -> bool {
    false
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

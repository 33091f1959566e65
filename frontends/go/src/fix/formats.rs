//! Failure messages that spell out a test's values, as `"Fare(40) = %d, want 150"` does.

use testaudit_ir::{Kind, Node, Role};
use testaudit_rules::rewrite::{Column, Edit, Merge};

/// Methods that print their arguments, and that take a format with an `f` after their name.
const PRINTERS: &[&str] = &["Error", "Fatal", "Log", "Skip"];

enum Piece<'w> {
    Text(&'w str),
    /// A position among the columns.
    Value(usize),
}

/// The edits that make one format give every row's message, so that it needs no column.
pub(super) fn from_other_columns<'w>(merge: &Merge<'_, 'w>, column: &Column<'w>, row: &str) -> Option<Vec<Edit>> {
    let ([format], []) = (&column.messages[..], &column.literals[..]) else { return None };
    let call = format.parent().filter(|call| call.is(Kind::Call) && format.is(Kind::Text))?;
    let (callee, arguments) = (call.child(Role::Callee)?, call.positional().collect::<Vec<_>>());
    let method = method(merge, callee);
    let is_format = PRINTERS.iter().any(|name| method.strip_suffix('f') == Some(name));
    let is_plain = PRINTERS.contains(&method) && arguments.len() == 1 && !format.text().contains('%');
    (arguments.first() == Some(format) && (is_format || is_plain)).then_some(())?;

    let rows = 0..merge.rows.len();
    let message = |row: usize| merge.file.source(column.cells[row]);
    let fits_all = |pieces: &Vec<Piece<'w>>| rows.clone().all(|row| spelt(merge, pieces, row) == message(row));
    let pieces = rows.clone().map(|row| pieces(merge, message(row), row)).find(fits_all)?;

    let (mut text, mut edits, mut verbs) = (String::new(), Vec::new(), 0);
    for piece in pieces {
        match piece {
            Piece::Text(part) if part.contains("%[") || part.contains("%*") => return None,
            Piece::Text(part) => {
                text += part;
                verbs += part.replace("%%", "").matches('%').count();
            }
            Piece::Value(position) => {
                text += "%v";
                let argument = format!(", {row}.{}", merge.columns[position].name);
                edits.push(Edit::insert(arguments.get(verbs)?.span().range().end, argument));
            }
        }
    }
    edits.push(Edit::replace(format.span().range(), text));
    edits.extend(is_plain.then(|| Edit::insert(callee.span().range().end, "f")));
    Some(edits)
}

/// `go vet` rejects a format that is no constant and has no arguments, so such a call loses its `f`.
pub(super) fn without_constant_format<'w>(merge: &Merge<'_, 'w>, column: &Column<'w>) -> Vec<Edit> {
    let has_verb = column.cells.iter().any(|cell| cell.text().contains('%'));
    let edit = |message: &Node<'w>| {
        let call = message.parent().filter(|call| call.positional().last() == Some(*message) && !has_verb)?;
        let callee = call.child(Role::Callee).filter(|callee| method(merge, *callee).ends_with('f'))?;
        let is_format = call.positional().count() == 1 || !PRINTERS.iter().any(|name| callee.text().starts_with(name));
        let end = callee.span().range().end;
        (is_format && callee.text() != "Sprintf").then(|| Edit::delete(end - 1..end))
    };
    column.messages.iter().filter_map(edit).collect()
}

/// As it is written: lowering gives `Error` and `Errorf` one name.
fn method<'w>(merge: &Merge<'_, 'w>, callee: Node<'w>) -> &'w str {
    merge.file.source(callee).rsplit('.').next().unwrap_or_default()
}

/// A cell as a message would show it.
fn shown<'w>(merge: &Merge<'_, 'w>, column: usize, row: usize) -> &'w str {
    let cell = merge.columns[column].cells[row];
    let source = merge.file.source(cell);
    if cell.is(Kind::Text) { &source[1..source.len() - 1] } else { source }
}

/// Cuts a row's message at each of that row's values that stands as a word of its own.
fn pieces<'w>(merge: &Merge<'_, 'w>, message: &'w str, row: usize) -> Vec<Piece<'w>> {
    let is_value = |column: &usize| {
        let column = &merge.columns[*column];
        !column.literals.is_empty() && column.cells[0].tag().is_empty()
    };
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (offset, _) in message.char_indices().skip(1) {
        let stands_here = |column: &usize| {
            let value = shown(merge, *column, row);
            let after = message[offset..].strip_prefix(value).filter(|_| !value.is_empty() && !value.contains('%'));
            after.is_some_and(|after| !after.is_empty() && !after.starts_with(char::is_alphanumeric))
        };
        let starts_word = offset >= done && !message[..offset].ends_with(|it: char| it.is_alphanumeric() || it == '%');
        let found = (0..merge.columns.len()).filter(|_| starts_word).filter(is_value).filter(stands_here);
        if let Some(column) = found.max_by_key(|column| shown(merge, *column, row).len()) {
            pieces.extend([Piece::Text(&message[done..offset]), Piece::Value(column)]);
            done = offset + shown(merge, column, row).len();
        }
    }
    pieces.push(Piece::Text(&message[done..]));
    pieces
}

fn spelt<'w>(merge: &Merge<'_, 'w>, pieces: &[Piece<'w>], row: usize) -> String {
    let text = |piece: &Piece<'w>| match *piece {
        Piece::Text(text) => text,
        Piece::Value(column) => shown(merge, column, row),
    };
    pieces.iter().map(text).collect()
}

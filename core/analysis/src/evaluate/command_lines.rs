//! The values that the words of a command line give to a command's options and arguments.

use super::{Data, Value};

#[derive(Clone, Debug)]
pub struct CommandOption {
    /// The name that [`Machine::input`] knows it by.
    pub name: String,
    /// `--width`, `-w`. With none it is a positional argument, taken in order.
    pub flags: Vec<String>,
    pub takes_value: bool,
}

pub(super) fn option_values<'w>(options: &[CommandOption], words: &[String]) -> Vec<(String, Value<'w>)> {
    let mut positional = options.iter().filter(|option| option.flags.is_empty());
    let (mut values, mut words) = (Vec::new(), words.iter().map(String::as_str));
    while let Some(word) = words.next() {
        let flags = flags_in(options, word);
        if flags.is_empty() && (!word.starts_with('-') || word.parse::<f64>().is_ok()) {
            values.extend(positional.next().map(|option| (option.name.clone(), Value::text(word))));
        }
        for (option, attached) in flags {
            let value = match attached {
                None if option.takes_value => words.next().map(Value::text),
                None => Some(Data::Boolean(!word.starts_with("--no-")).into()),
                Some(text) => Some(Value::text(text)),
            };
            values.extend(value.map(|value| (option.name.clone(), value)));
        }
    }
    values
}

/// The options that one word names, each with the value that is attached to it.
fn flags_in<'a>(options: &'a [CommandOption], word: &'a str) -> Vec<(&'a CommandOption, Option<&'a str>)> {
    let named = |flag: &str| options.iter().find(|option| option.flags.iter().any(|known| known == flag));
    let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
    if let Some(option) = named(flag) {
        return vec![(option, attached)];
    }
    // Short options may be joined, and the last of them may take a value: `-vw80`.
    let (letters, mut joined) = (word.strip_prefix('-').unwrap_or_default(), Vec::new());
    for (start, letter) in letters.char_indices() {
        let Some(option) = named(&format!("-{letter}")) else { break };
        let rest = &letters[start + letter.len_utf8()..];
        joined.push((option, Some(rest).filter(|rest| option.takes_value && !rest.is_empty())));
        if option.takes_value {
            break;
        }
    }
    joined
}

//! How JavaScript code reads the name and source of what it is given.

use testaudit_analysis::language::{Aspects, FrameReader, Readers, Reflection, WordList};

/// The source holds every other name.
const NAMES: Aspects =
    Aspects::NAME.with(Aspects::PARAMETERS).with(Aspects::MEMBERS).with(Aspects::VARIABLES).with(Aspects::SOURCE);

pub(super) const REFLECTION: Reflection = Reflection {
    of_functions: NAMES,
    of_classes: NAMES,
    functions: Readers(&[
        (WordList("Object.getOwnPropertyDescriptor* Reflect.getOwnPropertyDescriptor"), Aspects::NAME),
        (WordList("util.inspect util.format* pretty-format*"), Aspects::NAME),
        (WordList("Function.prototype.toString.* serialize-javascript*"), Aspects::SOURCE),
    ]),
    definition_members: Readers(&[(WordList("name"), Aspects::NAME), (WordList("toString"), Aspects::SOURCE)]),
    class_getters: WordList("__proto__ constructor getPrototypeOf"),
    text_makers: WordList("String"),
    definition_text: Aspects::SOURCE,
    runners: WordList(
        "Promise catch every filter finally find findIndex findLast flatMap forEach map nextTick queueMicrotask reduce \
         replace replaceAll setImmediate setInterval setTimeout some sort then toSorted",
    ),
    measures: WordList(
        "Boolean delete every findIndex flatMap forEach has includes indexOf isArray keys length map push reduce size \
         some stringify unshift",
    ),
    keepers: WordList("add addEventListener addListener concat on once push set splice unshift"),
    wrappers: WordList("bind catch finally prototype then"),
    frames: &[
        FrameReader {
            sources: WordList("captureStackTrace getCallSites prepareStackTrace"),
            readers: WordList("functionName getFunctionName stack"),
            aspects: Aspects::CALLERS,
        },
        FrameReader { sources: WordList("Error"), readers: WordList("stack"), aspects: Aspects::CALLERS },
    ],
    ..Reflection::NONE
};

//! How Go code reads the names in the type of what it is given. A function keeps no names.

use testaudit_analysis::language::{Aspects, FrameReader, Readers, Reflection, WordList};

const NAMES: Aspects = Aspects::NAME.with(Aspects::MEMBERS);

pub(super) const REFLECTION: Reflection = Reflection {
    of_classes: NAMES,
    functions: Readers(&[
        (WordList("reflect.TypeFor reflect.TypeOf reflect.ValueOf"), NAMES),
        (WordList("github.com/davecgh/go-spew/* github.com/kr/pretty.* github.com/google/go-cmp/cmp.Diff"), NAMES),
        // These name an element, or a registered type, after the type.
        (WordList("encoding/xml.Marshal* encoding/xml.Encoder.* encoding/gob.Register encoding/gob.Encoder.*"), NAMES),
    ]),
    text_verbs: &["%T", "%+v", "%#v"],
    object_text: NAMES,
    measures: WordList("DeepEqual Is Len Marshal MarshalIndent Sprint Sprintf Sprintln Unmarshal cap delete len"),
    keepers: WordList("LoadOrStore Push PushBack PushFront Put Store"),
    frames: &[
        FrameReader { sources: WordList("Caller Callers"), readers: WordList("FuncForPC"), aspects: Aspects::CALLERS },
        FrameReader { sources: WordList("CallersFrames"), readers: WordList("Function"), aspects: Aspects::CALLERS },
    ],
    ..Reflection::NONE
};

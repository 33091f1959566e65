//! How Python code reads the names, docstrings and source of what it is given.

use testaudit_analysis::language::{Aspects, FrameReader, Readers, Reflection, WordList};

const SIGNATURE: Aspects = Aspects::NAME.with(Aspects::PARAMETERS);
const NAMES: Aspects = SIGNATURE.with(Aspects::MEMBERS).with(Aspects::DOCSTRING).with(Aspects::VARIABLES);

pub(super) const REFLECTION: Reflection = Reflection {
    of_functions: NAMES.with(Aspects::SOURCE),
    of_classes: NAMES.with(Aspects::SOURCE),
    functions: Readers(&[
        (
            WordList(
                "inspect.signature inspect.Signature.from_callable inspect.getfullargspec inspect.getargspec \
                 inspect.getcallargs inspect.get_annotations annotationlib.* *.get_type_hints *.create_autospec",
            ),
            Aspects::PARAMETERS,
        ),
        (WordList("inspect.getdoc"), Aspects::DOCSTRING),
        (WordList("inspect.getsource inspect.getsourcelines inspect.findsource inspect.getcomments"), Aspects::SOURCE),
        (WordList("inspect.getclosurevars dis.*"), Aspects::VARIABLES),
        (WordList("dir vars inspect.getmembers* inspect.classify_class_attrs"), Aspects::MEMBERS),
        (WordList("traceback.format_exception* traceback.print_exception"), Aspects::NAME),
        (
            WordList(
                "help pydoc.* doctest.* pickle.dump* cloudpickle.dump* dill.dump* operator.attrgetter* yaml.dump \
                 pydantic.validate_call pydantic.TypeAdapter pydantic.create_model typer.run fire.Fire",
            ),
            NAMES,
        ),
    ]),
    definition_members: Readers(&[]),
    members: Readers(&[
        (WordList("__name__ __qualname__"), Aspects::NAME),
        (WordList("__annotations__ __kwdefaults__ __signature__"), Aspects::PARAMETERS),
        (WordList("__doc__"), Aspects::DOCSTRING),
        (WordList("__dict__ __getstate__ __static_attributes__"), Aspects::MEMBERS),
        (WordList("__code__ __repr__ __str__ model_json_schema"), NAMES),
    ]),
    class_getters: WordList("__class__ type"),
    text_makers: WordList("ascii format pformat pprint print repr str"),
    definition_text: Aspects::NAME,
    object_text: Aspects::NAME,
    keyword_calls: Aspects::PARAMETERS,
    runners: WordList("filter map max min raises reduce sort sorted sub"),
    measures: WordList(
        "all any bool callable count hasattr hash id index isawaitable isclass iscoroutinefunction isfunction \
         isinstance issubclass keys len map remove discard sum",
    ),
    keepers: WordList("add append appendleft extend insert put put_nowait setdefault update"),
    wrappers: WordList("__bases__ __call__ __func__ __mro__ __wrapped__ mro"),
    frames: &[
        FrameReader { sources: FRAMES, readers: WordList("f_locals getargvalues"), aspects: Aspects::SCOPE },
        FrameReader { sources: FRAMES, readers: WordList("code_context getsource"), aspects: Aspects::SCOPE },
        FrameReader { sources: FRAMES, readers: WordList("co_name co_qualname"), aspects: Aspects::CALLERS },
        FrameReader {
            sources: WordList("getframeinfo getouterframes stack"),
            readers: WordList("inspect"),
            aspects: Aspects::CALLERS,
        },
        FrameReader { sources: STACKS, readers: STACKS, aspects: Aspects::CALLERS },
    ],
    frame_steps: WordList("f_back"),
    ..Reflection::NONE
};

const FRAMES: WordList = WordList("_getframe currentframe f_back getouterframes stack");
const STACKS: WordList = WordList("extract_stack format_stack walk_stack");

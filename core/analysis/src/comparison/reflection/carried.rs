//! How a value carries the definition that is followed.

use testaudit_ir::hash::mix_text;

/// What is carried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Function,
    Class,
    /// An object of the class.
    Object,
    /// A member of the class or its object, which may be a method.
    Method,
}

/// One level of what lies around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    /// An object or record has it under this key.
    Key(u64),
    /// A collection has it, or a record under any key.
    Element,
    /// A function returns it.
    Result,
    /// A function throws it.
    Thrown,
}

impl Layer {
    /// A field and its accessor often differ only in a sign before the name.
    pub fn key(name: &str) -> Layer {
        Layer::Key(mix_text(0, name.trim_start_matches(|first: char| !first.is_alphanumeric())))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Carried {
    pub form: Form,
    /// The outermost is last.
    layers: Vec<Layer>,
}

impl Carried {
    pub fn bare(form: Form) -> Carried {
        Carried { form, layers: Vec::new() }
    }

    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    pub fn outermost(&self) -> Option<Layer> {
        self.layers.last().copied()
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.form, Form::Function | Form::Class)
    }

    pub fn inside(&self, layer: Layer) -> Carried {
        Carried { form: self.form, layers: self.layers.iter().copied().chain([layer]).collect() }
    }

    /// Without its outermost layer.
    pub fn opened(&self) -> Carried {
        Carried { form: self.form, layers: self.layers[..self.depth().saturating_sub(1)].to_vec() }
    }

    /// What is read under a key, or under any key.
    pub fn at(&self, key: Option<&str>) -> Option<Carried> {
        match (self.outermost()?, key) {
            (Layer::Element, _) | (Layer::Key(_), None) => Some(self.opened()),
            (layer, key) => (Some(layer) == key.map(Layer::key)).then(|| self.opened()),
        }
    }

    pub fn as_form(&self, form: Form) -> Carried {
        Carried { form, layers: self.layers.clone() }
    }
}

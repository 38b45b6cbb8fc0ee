//! A block on its way into an index. tantivy's own type of document would copy all of it.

use std::{array, iter};

use tantivy::schema::{
    Document, Field, Value,
    document::{ReferenceValue, ReferenceValueLeaf},
};

use super::schema::{KEYS, ORIGIN, TERMS};
use crate::{corpus::Origin, retrieval::block::SortKey};

pub struct BlockDocument {
    pub terms: String,
    /// Each is followed by [`Key::TERMINATOR`](crate::retrieval::Key::TERMINATOR).
    pub keys: String,
    pub origin: Origin,
    pub sort_key: SortKey,
    pub stored: Vec<u8>,
}

/// A field's value, in the form that tantivy asks for.
#[derive(Clone, Debug)]
pub struct Leaf<'a>(ReferenceValueLeaf<'a>);

impl<'a> Value<'a> for Leaf<'a> {
    type ArrayIter = iter::Empty<Self>;
    type ObjectIter = iter::Empty<(&'a str, Self)>;

    fn as_value(&self) -> ReferenceValue<'a, Self> {
        ReferenceValue::Leaf(self.0.clone())
    }
}

impl Document for BlockDocument {
    type Value<'a> = Leaf<'a>;
    type FieldsValuesIter<'a> = array::IntoIter<(Field, Leaf<'a>), 3>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        [
            (TERMS, Leaf(ReferenceValueLeaf::Str(&self.terms))),
            (KEYS, Leaf(ReferenceValueLeaf::Str(&self.keys))),
            (ORIGIN, Leaf(ReferenceValueLeaf::U64(self.origin))),
        ]
        .into_iter()
    }
}

//! The fields of an index, and what fills them.

use std::{array, iter};

use tantivy::schema::{
    Document, Field, IndexRecordOption, NumericOptions, Schema, TextFieldIndexing, TextOptions, Value,
    document::{ReferenceValue, ReferenceValueLeaf},
};

use super::tokenizer::{KEYS_TOKENIZER, TERMS_TOKENIZER};
use crate::{corpus::Origin, retrieval::block::Place};

/// The analyzer's terms, already separated by spaces.
pub const TERMS: Field = Field::from_field_id(0);
/// A block's own keys and, in a document's first block, the document's.
pub const KEYS: Field = Field::from_field_id(1);
/// What a document is removed by.
pub const ORIGIN: Field = Field::from_field_id(2);

pub fn schema() -> Schema {
    let indexed = |indexing| TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    schema.add_text_field(
        "terms",
        indexed(
            TextFieldIndexing::default().set_tokenizer(TERMS_TOKENIZER).set_index_option(IndexRecordOption::WithFreqs),
        ),
    );
    schema.add_text_field(
        "keys",
        indexed(TextFieldIndexing::default().set_tokenizer(KEYS_TOKENIZER).set_fieldnorms(false)),
    );
    schema.add_u64_field("origin", NumericOptions::default().set_indexed());
    schema.build()
}

/// A block on its way into an index. tantivy's own type of document would copy all of it.
pub struct Entry {
    pub terms: String,
    /// Each is followed by [`Key::TERMINATOR`](crate::retrieval::Key::TERMINATOR).
    pub keys: String,
    pub origin: Origin,
    pub place: Place,
    pub stored: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Leaf<'a>(ReferenceValueLeaf<'a>);

impl<'a> Value<'a> for Leaf<'a> {
    type ArrayIter = iter::Empty<Self>;
    type ObjectIter = iter::Empty<(&'a str, Self)>;

    fn as_value(&self) -> ReferenceValue<'a, Self> {
        ReferenceValue::Leaf(self.0.clone())
    }
}

impl Document for Entry {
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

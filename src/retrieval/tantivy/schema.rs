//! The fields of an index.

use tantivy::schema::{FAST, Field, IndexRecordOption, NumericOptions, STORED, Schema, TextFieldIndexing, TextOptions};

/// The analyzer's terms, already separated by spaces.
pub const TERMS: Field = Field::from_field_id(0);
/// A block's own keys and, in a document's first block, the document's.
pub const KEYS: Field = Field::from_field_id(1);
/// What a document is removed by.
pub const ORIGIN: Field = Field::from_field_id(2);
pub const PLACE: Field = Field::from_field_id(3);
pub const PLACE_NAME: &str = "place";
pub const AGE: Field = Field::from_field_id(4);
pub const AGE_NAME: &str = "age";
pub const BLOCK: Field = Field::from_field_id(5);

pub fn schema() -> Schema {
    let indexed = |indexing| TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    schema.add_text_field(
        "terms",
        indexed(
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs),
        ),
    );
    schema.add_text_field("keys", indexed(TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false)));
    schema.add_u64_field("origin", NumericOptions::default().set_indexed());
    schema.add_u64_field(PLACE_NAME, FAST);
    schema.add_u64_field(AGE_NAME, FAST);
    schema.add_bytes_field("block", STORED);
    schema.build()
}

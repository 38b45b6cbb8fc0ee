//! The fields of an index.

use tantivy::schema::{Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};

/// The analyzer's terms, already separated by spaces.
pub const TERMS: Field = Field::from_field_id(0);
pub const KEYS: Field = Field::from_field_id(1);
/// Which reading of which file a block came from.
pub const ORIGIN: Field = Field::from_field_id(2);
pub const BLOCK: Field = Field::from_field_id(3);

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
    schema.add_u64_field("origin", tantivy::schema::NumericOptions::default().set_indexed().set_stored());
    schema.add_bytes_field("block", STORED);
    schema.build()
}

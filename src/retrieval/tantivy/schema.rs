//! The fields of an index.

use tantivy::schema::{Field, IndexRecordOption, NumericOptions, Schema, TextFieldIndexing, TextOptions};

use super::tokenizer::{KEYS_TOKENIZER, TERMS_TOKENIZER};

/// The analyzer's terms, already separated by spaces.
pub const TERMS: Field = Field::from_field_id(0);
/// A block's own keys and, in a document's first block, the document's.
pub const KEYS: Field = Field::from_field_id(1);
/// The hash of the file or record that a block came from, by which its document is deleted.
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

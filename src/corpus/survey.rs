//! Reports on a corpus without indexing or converting anything.

use anyhow::Result;

use super::{
    listing::{ConversionPlan, Listing},
    manifest::{Manifest, RecordLedger},
    report::CorpusReport,
    sink::Discard,
    sources::Corpus,
    update::update,
};
use crate::support::cache::Progress;

impl Corpus {
    /// What an update would report, if it went from what is `indexed` to `listings`.
    pub fn survey(&self, indexed: Option<(Manifest, RecordLedger)>, listings: &mut [Listing]) -> Result<CorpusReport> {
        let (mut manifest, mut ledger) = indexed.unwrap_or_default();
        for file in manifest.to_convert(listings) {
            file.conversion = ConversionPlan::UseStored;
        }
        update(&mut manifest, &mut ledger, listings, &self.conversions, &Discard, &Progress::default())?;
        Ok(CorpusReport::new(self, &manifest, listings))
    }
}

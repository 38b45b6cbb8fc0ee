//! The parts of BM25 that the engine and the ranker share.

use super::weights::{B, K1};

/// More than any [`saturation`].
pub const SATURATED: f32 = K1 + 1.0;

/// BM25's credit for having a term so often, in a text this much longer than the mean.
pub fn saturation(term_frequency: f32, relative_length: f32) -> f32 {
    term_frequency * SATURATED / (term_frequency + K1 * (1.0 - B + B * relative_length))
}

/// The score of a text that has each feature so often.
pub fn bm25(weights: &[f32], frequencies: &[f32], relative_length: f32) -> f32 {
    weights.iter().zip(frequencies).map(|(weight, &frequency)| weight * saturation(frequency, relative_length)).sum()
}

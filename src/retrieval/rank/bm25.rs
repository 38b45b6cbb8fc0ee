//! The parts of BM25 that the engine and the ranker share.

use super::weights::{B, K1};

/// The upper bound of [`saturation`].
pub const SATURATED: f32 = K1 + 1.0;

/// BM25's term frequency factor. `relative_length` is the text's length divided by the mean length.
pub fn saturation(term_frequency: f32, relative_length: f32) -> f32 {
    term_frequency * SATURATED / (term_frequency + K1 * (1.0 - B + B * relative_length))
}

/// Returns a text's BM25 score, given each feature's weight and its frequency in the text.
pub fn bm25(weights: &[f32], frequencies: &[f32], relative_length: f32) -> f32 {
    weights.iter().zip(frequencies).map(|(weight, &frequency)| weight * saturation(frequency, relative_length)).sum()
}

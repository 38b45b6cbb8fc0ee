use std::collections::HashSet;

/// What one conversation has been sent.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Session {
    /// How many calls the session has made.
    pub turns: u64,
    /// The fingerprint of each passage that was sent.
    pub sent: HashSet<u64>,
}

/// Keeps sessions between calls. It cannot fail: at worst, a passage is sent twice.
pub trait SessionStore: Send + Sync {
    /// Locks the session `id`, runs `turn` on it exactly once, and saves the changes.
    fn update(&self, id: &str, turn: &mut dyn FnMut(&mut Session));
}

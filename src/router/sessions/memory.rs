use std::{collections::HashMap, sync::Arc, time::Instant};

use parking_lot::Mutex;

use super::limits::{LIFETIME, MAX_SESSIONS, bound};
use crate::contracts::{Session, SessionStore};

/// Sessions that last as long as the process.
#[derive(Default)]
pub struct MemorySessions(Mutex<HashMap<String, Kept>>);

struct Kept {
    used: Instant,
    session: Arc<Mutex<Session>>,
}

impl SessionStore for MemorySessions {
    fn update(&self, id: &str, turn: &mut dyn FnMut(&mut Session)) {
        let session = {
            let mut all = self.0.lock();
            let session = all
                .remove(id)
                .filter(|kept| kept.used.elapsed() < LIFETIME)
                .map(|kept| kept.session)
                .unwrap_or_default();
            if all.len() >= MAX_SESSIONS {
                let idlest = all.values().map(|kept| kept.used).min();
                all.retain(|_, kept| Some(kept.used) != idlest);
            }
            all.insert(id.to_owned(), Kept { used: Instant::now(), session: session.clone() });
            session
        };
        let mut session = session.lock();
        turn(&mut session);
        bound(&mut session);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_idlest_session_makes_room() {
        let store = MemorySessions::default();
        let next_turn = |id: &str| {
            let mut turns = 0;
            store.update(id, &mut |session| (session.turns, turns) = (session.turns + 1, session.turns + 1));
            turns
        };
        for number in 0..=MAX_SESSIONS as u64 {
            assert_eq!((next_turn(&number.to_string()), next_turn("busy")), (1, number + 1));
        }
        assert_eq!((next_turn("0"), store.0.lock().len()), (1, MAX_SESSIONS));
    }
}

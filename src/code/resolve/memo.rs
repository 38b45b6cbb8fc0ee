//! Remembers the answers to questions that may depend on each other, even in a circle.

use std::{
    cell::{Cell, RefCell},
    hash::Hash,
};

use foldhash::HashMap;

/// How many questions may wait for each other, so that the stack cannot overflow.
const MAX_DEPTH: usize = 64;
/// How often a question is answered anew because its answer rested on an open one. This keeps the work linear.
const MAX_ATTEMPTS: u8 = 3;

/// The questions that are being answered, of all memos together.
#[derive(Default)]
pub struct Questions {
    depth: Cell<usize>,
    /// The depth of the outermost open question that the current answer has had to do without.
    missed: Cell<Option<usize>>,
}

pub struct Memo<K, V>(RefCell<HashMap<K, Slot<V>>>);

enum Slot<V> {
    Open { depth: usize },
    Unsettled { attempts: u8 },
    Settled(V),
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl Questions {
    /// The answer for `key`. A question that is asked while it is open, as in an import circle, gets `in_circle`.
    pub fn ask<K: Hash + Eq + Copy, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        in_circle: V,
        answer: impl FnOnce() -> V,
    ) -> V {
        let depth = self.depth.get();
        let attempts = match memo.0.borrow().get(&key) {
            Some(Slot::Settled(known)) => return known.clone(),
            Some(Slot::Open { depth }) => return self.do_without(*depth, in_circle),
            _ if depth == MAX_DEPTH => return self.do_without(0, in_circle),
            Some(Slot::Unsettled { attempts }) => attempts + 1,
            None => 1,
        };
        memo.0.borrow_mut().insert(key, Slot::Open { depth });
        let missed_before = self.missed.take();
        self.depth.set(depth + 1);
        let answer = answer();
        self.depth.set(depth);
        let missed = self.missed.get().filter(|&outer| outer < depth);
        self.missed.set(missed.into_iter().chain(missed_before).min());
        let is_settled = missed.is_none() || attempts == MAX_ATTEMPTS;
        memo.0
            .borrow_mut()
            .insert(key, if is_settled { Slot::Settled(answer.clone()) } else { Slot::Unsettled { attempts } });
        answer
    }

    fn do_without<V>(&self, depth: usize, stand_in: V) -> V {
        self.missed.set(Some(self.missed.get().map_or(depth, |missed| missed.min(depth))));
        stand_in
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether node 0 can be reached from `node`.
    fn reaches(
        questions: &Questions,
        memo: &Memo<usize, bool>,
        edges: &[Vec<usize>],
        node: usize,
        asked: &Cell<usize>,
    ) -> bool {
        questions.ask(memo, node, false, || {
            asked.update(|count| count + 1);
            node == 0 || edges[node].iter().any(|&next| reaches(questions, memo, edges, next, asked))
        })
    }

    #[test]
    fn an_answer_from_inside_a_circle_is_not_kept() {
        let (questions, memo, edges) = (Questions::default(), Memo::default(), [vec![], vec![2, 0], vec![1]]);
        assert!([1, 2].into_iter().all(|node| reaches(&questions, &memo, &edges, node, &Cell::new(0))));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn circles_cost_linear_work_and_invent_nothing(edges in prop::collection::vec(prop::collection::vec(0..12usize, 0..4), 12)) {
            let mut model = [false; 12];
            for _ in 0..12 {
                model = std::array::from_fn(|node| node == 0 || edges[node].iter().any(|&next| model[next]));
            }
            let (questions, memo, asked) = (Questions::default(), Memo::default(), Cell::new(0));
            for node in (0..12).rev() {
                prop_assert!(reaches(&questions, &memo, &edges, node, &asked) <= model[node]);
            }
            prop_assert!(asked.get() <= 12 * usize::from(MAX_ATTEMPTS));
        }
    }
}

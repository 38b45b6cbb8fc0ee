//! Fills the rest of a payload's budget with passages, best first.

use std::collections::HashSet;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    budget::ByteBudget,
    cut::{cut, first_lines},
    duplicates::Delivered,
    run::Run,
};
use crate::{
    contracts::{ContextDocument, Lead, Passage},
    support::tokens::cost,
};

/// The size of a long passage. If at least this many bytes are left, even a much weaker passage may fill them.
const SMALL_GAP: usize = 2000;

/// Roughly what a result takes besides its text.
const KEY_BYTES: usize = 200;

/// Roughly the most bytes that joining two passages adds to their texts.
const JOINING_BYTES: usize = 16;

/// The budget is a ceiling, not a target: a passage with less than this share of the best score is not sent.
const LEAST_SHARE: f32 = 0.25;

/// One with less than this share is not even listed.
const LEAST_LEAD_SHARE: f32 = 0.05;

pub struct Packer<'a> {
    /// The candidates that are not packed yet, best first.
    waiting: Vec<Passage>,
    /// The candidates that are too weak to be sent, best first.
    spare: Vec<Passage>,
    packed: Vec<Run>,
    delivered: Delivered,
    /// The fingerprints of what this session has been sent.
    sent: &'a HashSet<u64>,
    fingerprints: Vec<u64>,
    repeated: Vec<String>,
    /// How many candidates were passed over, because the session or the payload has their text.
    passed_over: usize,
    /// The most bytes to spend on the passages that complete one passage (its `rest`).
    rest_bytes: usize,
    /// The packed passages that are completed only if room is left at the end.
    unfinished: Vec<Passage>,
}

/// Hashes a passage's id, text and `changed` list, so that an edited passage or a newly flagged memory is sent again.
pub fn fingerprint(document: &ContextDocument) -> u64 {
    let parts = std::iter::once(&document.text).chain(&document.changed);
    parts.fold(xxh3_64(document.id.as_bytes()), |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

impl<'a> Packer<'a> {
    pub fn new(candidates: Vec<Passage>, sent: &'a HashSet<u64>, rest_bytes: usize) -> Self {
        // What the session has had still sets the bar, or a repeated question would bring filler.
        let least = candidates.first().map_or(0.0, |best| best.document.score * LEAST_SHARE);
        let (old, new): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .partition(|passage| !sent.is_empty() && sent.contains(&fingerprint(&passage.document)));
        let (waiting, spare) = new
            .into_iter()
            .partition(|passage| !passage.is_spare && passage.document.score >= least || passage.has_first_call);
        let mut packer = Self {
            waiting,
            spare,
            passed_over: 0,
            packed: Vec::new(),
            delivered: Delivered::default(),
            sent,
            fingerprints: Vec::new(),
            repeated: Vec::new(),
            rest_bytes,
            unfinished: Vec::new(),
        };
        for passage in old {
            packer.pass_over(passage.document);
        }
        packer
    }

    fn pass_over(&mut self, document: ContextDocument) {
        self.delivered.admit(&document);
        self.passed_over += 1;
        if !self.repeated.contains(&document.id) {
            self.repeated.push(document.id);
        }
    }

    /// Spends up to `most` bytes on the priority memories, pinned ones first. `pack_rest` adds pinned ones left over.
    pub fn pack_memories(&mut self, unspent: &mut ByteBudget, most: usize) {
        let mut memories: Vec<_> = self.waiting.iter().filter(|passage| passage.has_first_call).cloned().collect();
        memories.sort_by_key(|passage| !passage.document.pinned);
        let mut share = ByteBudget { bytes: unspent.hold_back(most) };
        for memory in &memories {
            self.pack(memory, &mut share, false);
        }
        unspent.bytes += share.bytes;
    }

    /// Packs the best passage, cut to the stretch around its `focus` if it cannot fit whole.
    pub fn pack_best(&mut self, unspent: &mut ByteBudget, focus: impl Fn(&str) -> usize) {
        let packed_before = self.packed.len();
        while self.packed.len() == packed_before
            && let Some(best) = self.waiting.first().filter(|best| !self.holds(best))
        {
            let whole = &best.document;
            let Some(document) =
                (if cost(whole) < unspent.bytes { Some(whole.clone()) } else { cut(whole, unspent.bytes, &focus) })
            else {
                return;
            };
            let best = self.waiting.remove(0);
            if self.sent.contains(&fingerprint(&document)) {
                self.pass_over(best.document);
            } else if self.delivered.admit(&best.document) {
                self.fingerprints.push(fingerprint(&document));
                let run = Run::of(Passage { document, gap: best.gap.clone(), rest: Vec::new(), ..best });
                unspent.bytes = unspent.bytes.saturating_sub(run.bytes);
                self.packed.push(run);
                self.complete_if_sure(&best, unspent);
            } else {
                self.passed_over += 1;
            }
        }
    }

    pub fn pack_rest(&mut self, unspent: &mut ByteBudget) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|passage| !(passage.document.pinned && self.pack(passage, unspent, false)));
        // If a good passage does not fit the little room left, leave the room empty rather than add a far worse one.
        let mut least = 0f32;
        waiting.retain(|passage| {
            let is_done = passage.document.score >= least && self.pack(passage, unspent, false);
            if !is_done && unspent.bytes < SMALL_GAP {
                least = least.max(passage.document.score / 2.0);
            }
            !is_done
        });
        self.waiting = waiting;
        for passage in std::mem::take(&mut self.unfinished) {
            self.complete(passage.number, &passage.rest, unspent);
        }
    }

    fn complete_if_sure(&mut self, passage: &Passage, unspent: &mut ByteBudget) {
        if passage.is_sure {
            self.complete(passage.number, &passage.rest, unspent);
        } else if !passage.rest.is_empty() {
            self.unfinished.push(passage.clone());
        }
    }

    /// Packs as much of `rest`, the passages that complete passage `number`, as fits in `rest_bytes`.
    fn complete(&mut self, number: u32, rest: &[Passage], unspent: &mut ByteBudget) {
        let mut share = ByteBudget { bytes: self.rest_bytes };
        for passage in rest {
            if self.sent.contains(&fingerprint(&passage.document)) {
                continue;
            }
            let room = share.bytes.min(unspent.bytes.saturating_sub(JOINING_BYTES));
            if !share.take(cost(&passage.document.text)) || !self.pack(passage, unspent, true) {
                if let Some(start) = first_lines(passage, room).filter(|_| passage.number > number) {
                    self.pack(&start, unspent, true);
                }
                return;
            }
        }
    }

    fn holds(&self, passage: &Passage) -> bool {
        let is_in = |run: &Run| {
            (run.joined.number..=run.last).contains(&passage.number) && run.joined.document.id == passage.document.id
        };
        self.packed.iter().any(is_in)
    }

    /// Returns true if the passage is packed, or dropped as a duplicate. One that `completes` another is never dropped.
    fn pack(&mut self, passage: &Passage, unspent: &mut ByteBudget, completes: bool) -> bool {
        if self.holds(passage) {
            return true;
        }
        if passage.document.text.len() > unspent.bytes {
            return false;
        }
        let mut run = Run::of(Passage {
            document: passage.document.clone(),
            gap: passage.gap.clone(),
            rest: Vec::new(),
            ..*passage
        });
        let before = self.packed.iter().position(|other| other.leads_into(&run));
        let after = self.packed.iter().position(|other| run.leads_into(other));
        if let Some(index) = before {
            run = self.packed[index].then(&run);
        }
        if let Some(index) = after {
            run = run.then(&self.packed[index]);
        }
        let mut replaced: Vec<_> = before.into_iter().chain(after).collect();
        let available = unspent.bytes + replaced.iter().map(|&index| self.packed[index].bytes).sum::<usize>();
        if run.bytes > available {
            return false;
        }
        if self.delivered.admit(&passage.document) || completes {
            unspent.bytes = available - run.bytes;
            self.fingerprints.push(fingerprint(&passage.document));
            replaced.sort_unstable();
            for &index in replaced.iter().rev() {
                self.packed.remove(index);
            }
            self.packed.insert(replaced.first().copied().unwrap_or(self.packed.len()), run);
            self.complete_if_sure(passage, unspent);
        } else {
            self.passed_over += 1;
        }
        true
    }

    /// Returns the ids of the packed passages, then those of the waiting ones.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.packed_ids().chain(self.waiting.iter().map(|passage| &*passage.document.id))
    }

    pub fn packed_ids(&self) -> impl Iterator<Item = &str> {
        self.packed.iter().map(|run| &*run.joined.document.id)
    }

    /// The ids of documents with a passage that the session has already been sent.
    pub fn repeated(&self) -> &[String] {
        &self.repeated
    }

    fn unsent(&self) -> impl Iterator<Item = &Passage> {
        self.waiting.iter().chain(&self.spare).filter(|passage| !self.holds(passage))
    }

    /// Whether a passage of a file may be left unsent, if only `unspent` is left for those that are waiting.
    pub fn may_leave_files(&self, unspent: ByteBudget) -> bool {
        let waiting_bytes = self.waiting.iter().map(|passage| passage.document.text.len() + KEY_BYTES).sum::<usize>();
        let is_file = |passage: &Passage| passage.document.lines.is_some();
        self.spare.iter().any(is_file) || waiting_bytes > unspent.bytes && self.waiting.iter().any(is_file)
    }

    /// Where to read on: `users` first, and then the best passages of files that were not sent. No two overlap.
    pub fn leads(&self, users: Vec<Lead>) -> impl Iterator<Item = Lead> {
        let lead = |document: &ContextDocument| {
            document.lines.map(|[first, last]| (document.id.clone(), first, last, document.heading.clone()))
        };
        let mut taken: Vec<_> = self.packed.iter().filter_map(|run| lead(&run.joined.document)).collect();
        let sent = taken.len();
        let least = self.packed.iter().map(|run| run.joined.document.score).fold(0.0, f32::max) * LEAST_LEAD_SHARE;
        let of_passages = self
            .unsent()
            .filter(move |passage| passage.document.score >= least)
            .filter_map(move |passage| lead(&passage.document));
        users.into_iter().chain(of_passages).filter(move |new @ (id, first, last, _)| {
            let mut of_file = taken.iter().filter(|known| known.0 == *id);
            let is_new = !of_file.any(|known| known.1 <= *first && *last <= known.2)
                && !taken[sent..].iter().any(|known| known.0 == *id && known.1 <= *last && *first <= known.2);
            taken.extend(is_new.then(|| new.clone()));
            is_new
        })
    }

    /// How many passages were not sent, of the `least_matching` that there are.
    ///
    /// A larger budget has more candidates, so a count of the unsent ones could grow with it. That count is therefore
    /// only taken as far as any budget has candidates to spare.
    pub fn omitted(&self, least_matching: usize) -> usize {
        const ALWAYS_SEEN: usize = 10;
        let is_cut = self.packed.iter().any(|run| run.joined.document.truncated);
        let unsent = self.unsent().take(ALWAYS_SEEN).count();
        let delivered = self.fingerprints.len() + self.passed_over;
        unsent.max(least_matching.saturating_sub(delivered)) + usize::from(is_cut)
    }

    /// The results, and the fingerprints of the passages in them.
    pub fn finish(self) -> (Vec<ContextDocument>, Vec<u64>) {
        let (memories, others): (Vec<_>, Vec<_>) = self.packed.into_iter().partition(|run| run.joined.has_first_call);
        let mut documents: Vec<_> = others.into_iter().map(|run| run.joined.document).collect();
        // The memories were packed first, and are now moved to the positions that their scores give them.
        for memory in memories.into_iter().map(|run| run.joined.document) {
            let index = documents.iter().position(|other| other.score < memory.score);
            documents.insert(index.unwrap_or(documents.len()), memory);
        }
        (documents, self.fingerprints)
    }
}

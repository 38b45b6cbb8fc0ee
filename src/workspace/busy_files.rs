//! Reads a file that changes all the time, such as a log, less often, so that calls need not wait for it.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use foldhash::HashMap;

/// A file is busy once it has been read again this many times in a row.
const BUSY_STREAK: u32 = 5;
/// A change should show in answers within this long. A file that is quiet for as long is no longer busy.
const PROMISED: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A busy file's pause is this many times what its last reading took.
const PAUSE_FACTOR: u32 = 10;

#[derive(Default)]
pub struct BusyFiles(HashMap<PathBuf, Activity>);

struct Activity {
    streak: u32,
    /// When the file may be read again, if it is busy.
    due: Instant,
    unread: Option<UnreadChanges>,
}

#[derive(Clone, Copy)]
struct UnreadChanges {
    first: Instant,
    last: Instant,
}

impl Activity {
    fn is_ongoing(&self, now: Instant) -> bool {
        self.unread.is_some() || now < self.due + PROMISED
    }

    fn is_busy(&self, now: Instant) -> bool {
        self.streak >= BUSY_STREAK && self.is_ongoing(now)
    }
}

impl BusyFiles {
    /// Takes note of a change to `file`, and tells whether reading it can be put off.
    pub fn defers(&mut self, file: &Path, now: Instant) -> bool {
        let Some(activity) = self.0.get_mut(file).filter(|activity| activity.is_busy(now)) else { return false };
        activity.unread.get_or_insert(UnreadChanges { first: now, last: now }).last = now;
        true
    }

    /// When a change that was put off should be read.
    pub fn next_due(&self) -> Option<Instant> {
        self.0.values().filter(|activity| activity.unread.is_some()).map(|activity| activity.due).min()
    }

    /// The busy files with unread changes, each with whether a reload that starts `now` should read it.
    pub fn waiting(&self, now: Instant) -> HashMap<PathBuf, bool> {
        let waiting = self.0.iter().filter(|(_, activity)| activity.unread.is_some());
        waiting.map(|(file, activity)| (file.clone(), activity.due <= now)).collect()
    }

    /// The files whose changes should have shown by now.
    pub fn late(&self, now: Instant) -> Vec<PathBuf> {
        let is_late = |activity: &Activity| activity.unread.is_some_and(|changes| changes.first + PROMISED < now);
        self.0.iter().filter(|(_, activity)| is_late(activity)).map(|(file, _)| file.clone()).collect()
    }

    /// Records a reload that ran from `start` to `end`, and that read `files` again.
    pub fn note_reload(&mut self, files: Vec<PathBuf>, start: Instant, end: Instant) {
        let due = end + ((end - start) * PAUSE_FACTOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.0.retain(|_, activity| activity.is_ongoing(start));
        for activity in self.0.values_mut().filter(|activity| activity.unread.is_some() && activity.due <= start) {
            let missed = activity.unread.filter(|changes| changes.last >= start);
            activity.unread = missed.map(|changes| UnreadChanges { first: start, ..changes });
            activity.due = due;
        }
        for file in files {
            let activity = self.0.entry(file).or_insert(Activity { streak: 0, due, unread: None });
            activity.streak = activity.streak.saturating_add(1);
            activity.due = due;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_change_is_read_in_time_or_called_late(steps in prop::collection::vec((0..1500u64, any::<bool>()), 1..60), cost in 1..600u64) {
            let file = PathBuf::from("log");
            let mut busy_files = BusyFiles::default();
            let mut now = Instant::now();
            let mut unread_since = None;
            let mut reloads = 0;
            for (pause, changes) in steps {
                now += Duration::from_millis(pause);
                let is_urgent = changes && !busy_files.defers(&file, now);
                prop_assert!(is_urgent || !changes || reloads >= BUSY_STREAK);
                unread_since = unread_since.or(changes.then_some(now));
                let is_late = unread_since.is_some_and(|since| now - since > PROMISED);
                prop_assert_eq!(busy_files.late(now).len(), usize::from(is_late));
                if is_urgent || busy_files.next_due().is_some_and(|due| due <= now) {
                    let start = now + Duration::from_micros(1);
                    now = start + Duration::from_millis(cost);
                    busy_files.note_reload(vec![file.clone()], start, now);
                    unread_since = None;
                    reloads += 1;
                }
                prop_assert_eq!(busy_files.next_due().is_some(), unread_since.is_some());
            }
        }
    }
}

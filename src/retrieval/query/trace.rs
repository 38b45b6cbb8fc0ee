//! Puts the frames of a report's stack traces in order, innermost first.

use super::place::{Place, php_callee};

#[derive(Default)]
pub struct Traces {
    /// The frames of Python's tracebacks, which list the innermost last.
    inward: Vec<Place>,
    /// All other places, with a list for each error. Java prints an error's cause after it.
    by_cause: Vec<Vec<Place>>,
    is_innermost_first: bool,
}

impl Traces {
    /// Adds the `places` in a trimmed `line`.
    pub fn add(&mut self, line: &str, places: Vec<Place>, is_frame: bool) {
        self.is_innermost_first |= line.contains("most recent call first");
        if self.by_cause.is_empty() || line.starts_with("Caused by: ") {
            self.by_cause.push(Vec::new());
        }
        let Some(outward) = self.by_cause.last_mut() else { return };
        if let Some((above, function)) = outward.last_mut().zip(php_callee(line)) {
            above.function = function;
        }
        // A place with nothing around it is an item of a list.
        let is_traceback = is_frame && line.contains(' ') && !line.starts_with(['-', '*']) && !self.is_innermost_first;
        for place in places {
            if is_traceback && place.path.ends_with(".py") { self.inward.push(place) } else { outward.push(place) }
        }
    }

    pub fn into_places(self) -> Vec<Place> {
        self.inward.into_iter().rev().chain(self.by_cause.into_iter().rev().flatten()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_frame_comes_first() {
        for trace in [
            "File \"a.py\", line 2, in outer\nFile \"a.py\", line 1, in inner",
            "Stack (most recent call first):\nFile \"a.py\", line 1 in inner\nFile \"a.py\", line 2 in outer",
            "a.py:1\nb.py:2",
            "at A.outer(A.java:2)\nCaused by: IOException\nat A.inner(A.java:1)",
            "Uncaught Error in /a.php:1\n#0 /a.php(2): inner()",
        ] {
            let mut traces = Traces::default();
            trace.lines().for_each(|line| traces.add(line, Place::all_in(line, ""), true));
            let places = traces.into_places();
            assert_eq!(Vec::from_iter(places.iter().map(|place| place.line)), [Some(1), Some(2)], "{trace}");
            assert!(trace.starts_with("a.py") || places[0].function.ends_with(&["inner".into()]), "{trace}");
        }
    }
}

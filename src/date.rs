//! Dates and times as people write them in their data.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use jiff::{Timestamp, civil, tz::Offset};

use crate::text::quoted;

/// A date or time in milliseconds. Without an offset it is UTC; a bare date is its day's first or last moment.
pub fn moment_of(text: &str, end_of_day: bool) -> Option<i64> {
    let text = text.trim();
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let without_offset = || {
        let time: civil::DateTime = text.parse().ok()?;
        let is_bare_date = text.len() == "2000-01-01".len();
        Offset::UTC.to_timestamp(if is_bare_date && end_of_day { time.end_of_day() } else { time }).ok()
    };
    text.parse::<Timestamp>().ok().or_else(without_offset).map(|time| time.as_millisecond())
}

/// The moments from `since` to `until`, if either is given. Both are inclusive, and a bare date covers its whole day.
pub fn period(since: Option<&str>, until: Option<&str>) -> Result<Option<RangeInclusive<i64>>> {
    let bound = |name: &str, written: Option<&str>, otherwise: i64| {
        let Some(text) = written else { return Ok(otherwise) };
        moment_of(text, name == "until").with_context(|| {
            format!("`{name}` takes a date such as 2026-03-01 or 2026-03-01T12:00:00Z, not {}", quoted(text))
        })
    };
    let period = bound("since", since, i64::MIN)?..=bound("until", until, i64::MAX)?;
    Ok(since.or(until).map(|_| period))
}

/// The first date in a file's name, written as 2026-03-01, 2026_03_01, 2026.03.01 or 20260301. It is given in the first form.
pub fn in_name(name: &str) -> Option<String> {
    let is_digit = |at: Option<usize>| at.and_then(|at| name.as_bytes().get(at)).is_some_and(u8::is_ascii_digit);
    let starts = (0..name.len()).filter(|&at| is_digit(Some(at)) && !is_digit(at.checked_sub(1)));
    let mut candidates = starts.flat_map(|at| [at..at + 10, at..at + 8]).filter(|range| !is_digit(Some(range.end)));
    candidates.find_map(|range| {
        let date: civil::Date = name.get(range)?.replace(['_', '.'], "-").parse().ok()?;
        (1950..2100).contains(&date.year()).then(|| date.to_string())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_date_is_found_anywhere_in_a_name(before in "([a-zé]{1,4}[0-9]{0,3}[a-z_-])?", mark in "[-_.]?", month in 1..=12, day in 1..=28) {
            let name = format!("{before}2026{mark}{month:02}{mark}{day:02}-notes.md");
            prop_assert_eq!(in_name(&name), Some(format!("2026-{month:02}-{day:02}")));
            prop_assert_eq!(in_name(&format!("{before}12026{month:02}{day:02}.md")), None);
        }
    }
}

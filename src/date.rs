//! Dates and times as people write them in their data.

use jiff::{Timestamp, civil, tz::Offset};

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

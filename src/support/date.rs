//! Dates and times as people write them in their data.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use jiff::{Timestamp, civil, fmt::rfc2822, tz::Offset};

use crate::support::text::quoted;

/// Parses an ISO date or time to Unix milliseconds, in UTC by default. A bare date is its day's start or end.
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

/// Parses a document's date to Unix milliseconds, from ISO 8601 or any other common form that is unambiguous.
pub fn written_moment(text: &str) -> Option<i64> {
    const DAYS: [&str; 9] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d %b %Y",
        "%d %B %Y",
        "%d-%b-%Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%Y年%m月%d日",
    ];
    let text = text.trim();
    let with_offset = || {
        Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", text)
            .or_else(|_| rfc2822::DateTimeParser::new().parse_timestamp(text))
            .ok()
    };
    let day = || {
        let day = DAYS.iter().find_map(|form| civil::Date::strptime(form, text).ok()).filter(|day| day.year() >= 1000);
        let day = day.or_else(|| day_with_year_last(text))?;
        Offset::UTC.to_timestamp(day.into()).ok()
    };
    let other_form = || with_offset().or_else(day).map(|time| time.as_millisecond());
    if text.is_empty() { None } else { moment_of(text, false).or_else(other_form) }
}

/// Reads `21.04.2026` or `4/21/2026`, and passes over any time after it. `05/04/2026` has two readings, and so none.
fn day_with_year_last(text: &str) -> Option<civil::Date> {
    let numbers: Vec<_> = text.split([' ', ',']).next()?.split(['.', '/', '-']).collect();
    let [first, second, year] = numbers[..] else { return None };
    let year = year.parse().ok().filter(|year| *year >= 1000)?;
    let reading = |month: &str, day: &str| civil::Date::new(year, month.parse().ok()?, day.parse().ok()?).ok();
    match (reading(first, second), reading(second, first)) {
        (Some(one), Some(other)) => (one == other).then_some(one),
        (one, other) => one.or(other),
    }
}

/// Returns the inclusive range from `since` to `until`, if either is given. A bare date covers its whole day.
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

/// Finds the first date such as 2026-03-01, 2026_03_01, 2026.03.01 or 20260301 in `name`, and returns it in ISO form.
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

    #[test]
    fn a_document_may_be_dated_in_any_form_that_is_clear() {
        for written in [
            "2024-03-08 19:00:00 -0500",
            "2024/03/09",
            "2024-3-9",
            "9 Mar 2024",
            "March 9, 2024",
            "Sat, 9 Mar 2024 00:00:00 +0000",
        ] {
            assert_eq!(written_moment(written), moment_of("2024-03-09", false), "{written}");
        }
        for written in ["21.04.2026", "21/4/2026", "4/21/2026", "04-21-2026 9:30 AM", "21-Apr-2026", "2026年4月21日"]
        {
            assert_eq!(written_moment(written), moment_of("2026-04-21", false), "{written}");
        }
        assert_eq!(written_moment("5/5/2026"), moment_of("2026-05-05", false));
        assert_eq!(["09/03/24", "21/04/26", "05/04/2026", "31/04/2026"].map(written_moment), [None; 4]);
    }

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

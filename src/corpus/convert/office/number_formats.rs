//! A workbook's numbers as its cells show them.

use foldhash::HashMap;
use ssfmt::{
    DateSystem, FormatOptions, NumberFormat,
    ast::{DatePart, FormatPart},
};

use super::xml::Element;

#[derive(Default)]
pub struct NumberFormats {
    /// By a cell's style number. `None` is the general format.
    by_style: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl NumberFormats {
    /// `lists` are the `numFmts` and the `cellXfs` of the workbook's styles.
    pub fn new(lists: &[Element], counts_from_1904: bool) -> Self {
        let own = lists.iter().flat_map(|list| list.children("numFmt"));
        let own: HashMap<_, _> =
            own.filter_map(|format| format.number("numFmtId").zip(format.attribute("formatCode"))).collect();
        let format_of = |style: &Element| {
            let id = style.number("numFmtId")?;
            parse(own.get(&id).copied().or_else(|| built_in(id))?)
        };
        let date_system = if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self {
            by_style: lists.iter().flat_map(|list| list.children("xf")).map(format_of).collect(),
            options: FormatOptions { date_system, ..FormatOptions::default() },
        }
    }

    pub fn show(&self, number: f64, style: u32) -> String {
        let format = self.by_style.get(style as usize).and_then(Option::as_ref);
        let shown = format.and_then(|format| format.try_format(number, &self.options).ok());
        // Excel keeps 15 digits. More would show the rounding of binary fractions.
        let general = || format!("{number:.14e}").parse().unwrap_or(number).to_string();
        match shown.as_deref().map(|shown| shown.trim_end_matches(" 00:00:00").trim()) {
            None | Some("") => general(),
            Some(shown) => shown.to_owned(),
        }
    }
}

fn built_in(id: u32) -> Option<&'static str> {
    match id {
        // These are East Asian dates.
        27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        _ => ssfmt::format_code_from_id(id),
    }
}

/// How a day is shown depends on the reader's country, so every format for a day becomes the ISO one.
fn parse(code: &str) -> Option<NumberFormat> {
    let format = NumberFormat::parse(code).ok().filter(|_| !code.eq_ignore_ascii_case("general") && code != "@")?;
    let has = |wanted: &[DatePart]| {
        let mut parts = format.sections().iter().flat_map(|section| &section.parts);
        parts.any(|part| matches!(part, FormatPart::DatePart(part) if wanted.contains(part)))
    };
    match (has(&[DatePart::Day, DatePart::Day2]), has(&[DatePart::Hour, DatePart::Hour2])) {
        (true, true) => NumberFormat::parse("yyyy-mm-dd hh:mm:ss").ok(),
        (true, false) => NumberFormat::parse("yyyy-mm-dd").ok(),
        (false, _) => Some(format),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_reads_as_its_cell_shows_it() {
        for (code, number, expected) in [
            ("General", 0.1 + 0.2, "0.3"),
            ("General", 123_456_789_012_345.0, "123456789012345"),
            ("0.0%", 0.155, "15.5%"),
            ("00000", 2134.0, "02134"),
            (r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\)"#, -1234.5, "$(1,234.50)"),
            ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €"),
            ("d/m/yy", 46090.0, "2026-03-09"),
            ("m/d/yy h:mm", 46090.5, "2026-03-09 12:00:00"),
            ("mmm yyyy", 46090.0, "Mar 2026"),
            ("[h]:mm", 1.5, "36:00"),
            (";;;", 7.0, "7"),
            ("d/m/yy", -1.0, "-1"),
        ] {
            let formats = NumberFormats { by_style: vec![parse(code)], ..NumberFormats::default() };
            assert_eq!(formats.show(number, 0), expected, "{code}");
        }
    }
}

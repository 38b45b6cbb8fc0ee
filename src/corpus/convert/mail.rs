//! Saved mail, and the web archives and wiki exports that have its form.

use std::path::Path;

use jiff::Timestamp;
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::{
    format::Format,
    html,
    outcome::{Conversion, Converted, Refusal},
};
use crate::{corpus::secrets, support::text::quoted};

const SHOWN_HEADERS: [&str; 4] = ["From", "To", "Cc", "Date"];
/// How deeply forwarded messages are followed.
const MAX_DEPTH: usize = 10;

/// Converts an attachment.
type Converter = fn(Format, &[u8]) -> Result<Conversion, Refusal>;

pub fn convert(bytes: &[u8], convert: Converter) -> Result<Converted, Refusal> {
    let mail = parse(bytes)?;
    let mut reader = Reader { convert, parts: Vec::new(), page_title: None, warnings: Vec::new() };
    reader.message(&mail, 0)?;
    let header = |name| mail.headers.get_first_value(name).filter(|value| !value.trim().is_empty());
    let sent = header("Date").and_then(|date| Timestamp::from_second(mailparse::dateparse(&date).ok()?).ok());
    let metadata = [("from", header("From")), ("date", sent.map(|moment| moment.to_string()))];
    // Confluence gives every page this subject.
    let subject = header("Subject").filter(|subject| subject != "Exported From Confluence");
    Ok(Converted {
        text: reader.parts.join("\n\n") + "\n",
        title: subject.or(reader.page_title),
        metadata: metadata.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
        warnings: reader.warnings,
        ..Converted::default()
    })
}

fn parse(bytes: &[u8]) -> Result<ParsedMail<'_>, Refusal> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    mailparse::parse_mail(bytes.trim_ascii_start()).map_err(Refusal::damaged)
}

struct Reader {
    convert: Converter,
    parts: Vec<String>,
    page_title: Option<String>,
    warnings: Vec<String>,
}

impl Reader {
    fn message(&mut self, mail: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        // The subject of the outermost message is the title.
        let names = (depth > 0).then_some("Subject").into_iter().chain(SHOWN_HEADERS);
        let headers = names.filter_map(|name| Some(format!("{name}: {}", mail.headers.get_first_value(name)?)));
        self.add(&Vec::from_iter(headers).join("\n"));
        self.part(mail, depth)
    }

    fn add(&mut self, text: &str) {
        self.parts.extend(Some(text.trim().replace("\r\n", "\n")).filter(|text| !text.is_empty()));
    }

    fn part(&mut self, part: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        let disposition = part.get_content_disposition();
        let name = disposition.params.get("filename").or(part.ctype.params.get("name"));
        match (&*part.ctype.mimetype, name) {
            // The last alternative is the one that mail programs show.
            ("multipart/alternative", _) => {
                let known = self.parts.len();
                let is_text = |part: &&ParsedMail| part.ctype.mimetype != "text/calendar";
                for alternative in part.subparts.iter().rev().filter(is_text) {
                    if self.parts.len() == known {
                        self.part(alternative, depth)?;
                    }
                }
            }
            // The other parts are the first one's pictures and styles, or the signature.
            ("multipart/related" | "multipart/signed", _) => {
                part.subparts.iter().take(1).try_for_each(|first| self.part(first, depth))?;
            }
            ("multipart/encrypted", _) => return Err(Refusal::Encrypted),
            _ if !part.subparts.is_empty() => part.subparts.iter().try_for_each(|inner| self.part(inner, depth))?,
            ("message/rfc822", _) if depth < MAX_DEPTH => self.message(&parse(&bytes_of(part)?)?, depth + 1)?,
            (kind, _) if kind.starts_with("image/") && disposition.disposition != DispositionType::Attachment => {}
            ("text/html", None) => {
                let page = html::page(&text_of(part)?)?;
                self.page_title = self.page_title.take().or(page.title);
                self.add(&page.text);
            }
            (kind, None) if kind.starts_with("text/") || kind.starts_with("multipart/") => self.add(&text_of(part)?),
            (kind, name) => self.attachment(part, name.map_or(kind, String::as_str)),
        }
        Ok(())
    }

    fn attachment(&mut self, part: &ParsedMail, name: &str) {
        self.add(&format!("## Attached: {}", name.replace('\n', " ")));
        match attached_text(part, name, self.convert) {
            Ok(converted) => {
                self.add(&converted.text);
                let named = converted.warnings.iter().map(|warning| format!("in {}, {warning}", quoted(name)));
                self.warnings.extend(named);
            }
            Err(refusal) => self.warnings.push(format!("its attachment {} is not read: {refusal}", quoted(name))),
        }
    }
}

fn attached_text(part: &ParsedMail, name: &str, convert: Converter) -> Result<Converted, Refusal> {
    if secrets::holds_secrets(name) {
        return Err(Refusal::Other("files of that name hold secrets"));
    }
    let bytes = bytes_of(part)?;
    // Mail within mail is followed only where its depth is counted.
    let format = Format::of(Path::new(name)).filter(|format| format.of_content(&bytes) != Some(Format::Mail));
    match format.map_or(Ok(Conversion::Verbatim), |format| convert(format, &bytes))? {
        Conversion::Text(converted) => Ok(converted),
        _ if part.ctype.mimetype.starts_with("text/") => Ok(Converted { text: text_of(part)?, ..Converted::default() }),
        _ => Err(Refusal::Other("it is no kind of file that boop reads")),
    }
}

fn bytes_of(part: &ParsedMail) -> Result<Vec<u8>, Refusal> {
    part.get_body_raw().map_err(Refusal::damaged)
}

fn text_of(part: &ParsedMail) -> Result<String, Refusal> {
    if part.ctype.params.contains_key("charset") {
        return part.get_body().map_err(Refusal::damaged);
    }
    Ok(html::decode(&bytes_of(part)?).0.into_owned())
}

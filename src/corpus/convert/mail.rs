//! Saved mail, and the web archives and wiki exports that have its form.

use std::{borrow::Cow, path::Path};

use encoding_rs::{Encoding, UTF_8};
use jiff::Timestamp;
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::{
    format::Format,
    html,
    outcome::{Attachment, Conversion, Converted, Refusal},
};
use crate::{
    corpus::secrets,
    support::{date, files, text::quoted},
};

const SHOWN_HEADERS: [&str; 4] = ["From", "To", "Cc", "Date"];
/// How deeply forwarded messages are followed.
const MAX_DEPTH: usize = 10;

/// Converts an attachment.
type Converter = fn(Format, &[u8]) -> Result<Conversion, Refusal>;

pub fn convert(bytes: &[u8], convert: Converter) -> Result<Converted, Refusal> {
    // Older Macs end a line with a carriage return alone.
    let with_newlines = || Vec::from_iter(bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }));
    let bytes = if bytes.contains(&b'\n') { Cow::from(bytes) } else { with_newlines().into() };
    let mail = parse(&bytes)?;
    let sent = header(&mail, "Date").and_then(|date| moment_of(&date)).map(|moment| moment.to_string());
    let metadata = [("from", header(&mail, "From")), ("date", sent)];
    let converted = Converted {
        // Confluence gives every page this subject.
        title: header(&mail, "Subject").filter(|subject| subject != "Exported From Confluence"),
        metadata: metadata.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
        ..Converted::default()
    };
    let mut reader = Reader { convert, converted };
    reader.message(&mail, 0)?;
    Ok(reader.converted)
}

fn parse(bytes: &[u8]) -> Result<ParsedMail<'_>, Refusal> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    mailparse::parse_mail(bytes.trim_ascii_start()).map_err(Refusal::damaged)
}

fn header(mail: &ParsedMail, name: &str) -> Option<String> {
    let header = mail.headers.get_first_header(name)?;
    let raw = header.get_value_raw();
    let value = if str::from_utf8(raw).is_ok() { header.get_value() } else { files::decode_any(raw).0.into_owned() };
    (!value.trim().is_empty()).then_some(value)
}

fn moment_of(date: &str) -> Option<Timestamp> {
    // mailparse reads sloppier forms, but gives 0 for words that are no date.
    let sloppy = || mailparse::dateparse(date).ok().filter(|&second| second != 0)?.checked_mul(1000);
    Timestamp::from_millisecond(date::written_moment(date).or_else(sloppy)?).ok()
}

struct Reader {
    convert: Converter,
    converted: Converted,
}

impl Reader {
    fn message(&mut self, mail: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        let headers = SHOWN_HEADERS.iter().filter_map(|name| Some(format!("{name}: {}", header(mail, name)?)));
        self.add(&Vec::from_iter(headers).join("\n"));
        self.part(mail, depth)
    }

    fn add(&mut self, text: &str) {
        let all = &mut self.converted.text;
        if !text.trim().is_empty() {
            *all += &format!("{}{}\n", if all.is_empty() { "" } else { "\n" }, text.trim().replace("\r\n", "\n"));
        }
    }

    fn add_heading(&mut self, name: &str) {
        self.add(&format!("# Attached: {}", name.replace('\n', " ")));
    }

    fn part(&mut self, part: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        match &*part.ctype.mimetype {
            "multipart/encrypted" => return Err(Refusal::Encrypted),
            _ if part.subparts.is_empty() => {
                if let Err(refusal) = self.content(part, depth) {
                    let name = name_of(part).unwrap_or_else(|| part.ctype.mimetype.clone());
                    self.converted.warnings.push(format!("its part {} is not read: {refusal}", quoted(&name)));
                }
            }
            // The last alternative is the one that mail programs show.
            "multipart/alternative" => {
                let known = self.converted.text.len();
                for alternative in part.subparts.iter().rev().filter(|part| part.ctype.mimetype != "text/calendar") {
                    if self.converted.text.len() == known {
                        self.part(alternative, depth)?;
                    }
                }
            }
            "multipart/signed" => self.part(&part.subparts[0], depth)?,
            "multipart/related" => {
                self.part(&part.subparts[0], depth)?;
                let mut further = part.subparts[1..].iter().filter(|part| !is_resource(part));
                further.try_for_each(|inner| self.part(inner, depth))?;
            }
            _ => part.subparts.iter().try_for_each(|inner| self.part(inner, depth))?,
        }
        Ok(())
    }

    fn content(&mut self, part: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        let kind = &*part.ctype.mimetype;
        let is_attached = part.get_content_disposition().disposition == DispositionType::Attachment;
        let name = name_of(part);
        let is_named_as_mail = name.as_ref().is_some_and(|name| Format::of(Path::new(name)) == Some(Format::Mail));
        match name {
            _ if kind == "message/rfc822" || is_named_as_mail => self.forwarded(part, depth + 1)?,
            _ if kind.starts_with("image/") && !is_attached => {}
            None if kind == "text/html" => {
                let page = html::page(&self.text_of(part)?)?;
                self.converted.title = self.converted.title.take().or(page.title);
                self.add(&page.text);
            }
            None if kind.starts_with("text/") || kind.starts_with("multipart/") => {
                let text = self.text_of(part)?;
                self.add(&text);
            }
            // Its type may serve as an extension, as `application/pdf` does.
            None => self.attachment(part, kind.replace('/', "."))?,
            Some(name) => self.attachment(part, name)?,
        }
        Ok(())
    }

    fn forwarded(&mut self, part: &ParsedMail, depth: usize) -> Result<(), Refusal> {
        if depth > MAX_DEPTH {
            return Err(Refusal::OverLimit(format!("it is forwarded over the limit of {MAX_DEPTH} times")));
        }
        let bytes = bytes_of(part)?;
        let mail = parse(&bytes)?;
        self.add_heading(header(&mail, "Subject").as_deref().unwrap_or("a message"));
        self.message(&mail, depth)
    }

    fn attachment(&mut self, part: &ParsedMail, name: String) -> Result<(), Refusal> {
        self.add_heading(&name);
        if secrets::holds_secrets(&name) {
            return Err(Refusal::Other("files of that name hold secrets"));
        }
        let bytes = bytes_of(part)?;
        // Mail within mail is followed only where its depth is counted.
        let format = Format::of(Path::new(&name)).filter(|format| format.of_content(&bytes) != Some(Format::Mail));
        let text = match format.map_or(Ok(Conversion::Verbatim), |format| (self.convert)(format, &bytes))? {
            Conversion::Text(Converted { text, warnings, .. }) => {
                let named = warnings.iter().map(|warning| format!("in {}, {warning}", quoted(&name)));
                self.converted.warnings.extend(named);
                text
            }
            _ if !part.ctype.mimetype.starts_with("text/") && files::is_binary(&files::decode(&bytes).0) => {
                return Err(Refusal::Other("it is no kind of file that boop reads"));
            }
            _ if format == Some(Format::Html) => html::page(&self.text_of(part)?)?.text,
            _ => self.text_of(part)?,
        };
        let start = self.converted.text.len();
        self.add(&text);
        self.converted.attachments.push(Attachment { name, start, end: self.converted.text.len() });
        Ok(())
    }

    /// Mail programs often label UTF-8 as something older, and something older as UTF-8 or ASCII.
    fn text_of(&mut self, part: &ParsedMail) -> Result<String, Refusal> {
        let bytes = bytes_of(part)?;
        if bytes.is_ascii() {
            return part.get_body().map_err(Refusal::damaged);
        }
        let is_telling = |encoding: &&Encoding| *encoding != UTF_8 && !part.ctype.charset.contains("ascii");
        let labelled = Encoding::for_label(part.ctype.charset.as_bytes()).filter(is_telling);
        let (text, is_damaged) = match labelled.filter(|_| str::from_utf8(&bytes).is_err()) {
            Some(encoding) => encoding.decode_with_bom_removal(&bytes),
            None => html::decode(&bytes),
        };
        let warning = is_damaged.then(|| "some of its characters are in no encoding, and are lost".to_owned());
        self.converted.warnings.extend(warning);
        Ok(text.into_owned())
    }
}

/// The name of an attached file, without the folders that some programs send.
fn name_of(part: &ParsedMail) -> Option<String> {
    let disposition = part.get_content_disposition();
    let path = disposition.params.get("filename").or(part.ctype.params.get("name"))?;
    // A Windows path whose backslashes were not escaped has lost them by now.
    let as_sent = || {
        let mut headers = ["Content-Disposition", "Content-Type"].into_iter().filter_map(|name| header(part, name));
        headers.find_map(|value| Some(value.rsplit_once('\\')?.1.split('"').next()?.to_owned()))
    };
    (path.get(1..2) == Some(":")).then(as_sent).flatten().or(path.rsplit(['/', '\\']).next().map(str::to_owned))
}

/// Whether a further part of a page is one of its pictures, styles, scripts or fonts.
fn is_resource(part: &ParsedMail) -> bool {
    let kind = &*part.ctype.mimetype;
    let is_text = matches!(kind, "text/html" | "text/plain" | "message/rfc822") || kind.starts_with("multipart/");
    !is_text && (name_of(part).is_none() || kind.starts_with("image/") || kind == "text/css")
}

fn bytes_of(part: &ParsedMail) -> Result<Vec<u8>, Refusal> {
    part.get_body_raw().map_err(Refusal::damaged)
}

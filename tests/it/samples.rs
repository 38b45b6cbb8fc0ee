//! The smallest files of each format that real programs would open.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

pub const HELVETICA: &str = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";

/// A page for each text. A `|` in a line moves on to the next column of a table.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    pdf_of(HELVETICA, &pages.iter().map(|page| drawn(page, 130)).collect::<Vec<_>>())
}

/// The operators that draw `page` in the font `F`, with columns of this `width`.
pub fn drawn(page: &str, width: usize) -> String {
    let mut operators = String::new();
    for (row, line) in page.lines().enumerate() {
        for (column, cell) in line.split('|').enumerate() {
            operators += &format!("BT /F 11 Tf {} {} Td ({cell}) Tj ET\n", 60 + width * column, 740 - 14 * row);
        }
    }
    operators
}

/// A font that numbers its glyphs, and is not embedded.
pub fn numbered_font(encoding: &str, ordering: &str) -> String {
    format!(
        "<< /Type /Font /Subtype /Type0 /BaseFont /ABCDEF+Custom /Encoding /{encoding} /DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 \
        /BaseFont /ABCDEF+Custom /DW 550 /CIDSystemInfo << /Registry (Adobe) /Ordering ({ordering}) /Supplement 0 >> >>] >>"
    )
}

/// Its font has no map to Unicode, and numbers its glyphs as Arial does, so that `The` is drawn by the codes of `7KH`.
pub fn pdf_in_a_broken_font(text: &str) -> Vec<u8> {
    let glyphs: String = text.bytes().map(|letter| format!("{:04x}", letter - 29)).collect();
    pdf_of(&numbered_font("Identity-H", "Identity"), &[format!("BT /F 11 Tf 60 740 Td <{glyphs}> Tj ET")])
}

/// The pages may use `font` as `F`, and Helvetica as `H`.
pub fn pdf_of(font: &str, contents: &[String]) -> Vec<u8> {
    let kids: String = (0..contents.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", contents.len()),
        font.to_owned(),
    ];
    for content in contents {
        let next = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R /H {HELVETICA} >> >> /Contents {next} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let mut file = String::from("%PDF-1.4\n");
    let mut index = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (number, object) in (1..).zip(&objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{index}trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len())
        .into()
}

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// `kind` is `text`, `spreadsheet` or `presentation`.
pub fn open_document(kind: &str, body: &str) -> Vec<u8> {
    let namespaces = ["office", "text", "table"]
        .map(|name| format!(r#"xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#));
    let content = format!(
        "<office:document-content xmlns:dc=\"http://purl.org/dc/elements/1.1/\" {}><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        namespaces.join(" ")
    );
    zip(&[
        ("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// An Office Open XML file. Each of the `related` parts is a kind, a path and its XML. The main part refers to each, by
/// the id `r1` and up, but a path that starts with `+` is the previous part's to refer to.
fn package((main_path, main): (&str, &str), related: &[(&str, &str, &str)]) -> Vec<u8> {
    let mut lists = std::collections::BTreeMap::<String, String>::new();
    let mut parts = vec![(main_path.to_owned(), main.to_owned())];
    let mut relate = |from: &str, number: usize, kind: &str, path: &str| {
        let (folder, name) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
        *lists.entry(format!("{folder}_rels/{name}.rels")).or_default() += &format!(
            r#"<Relationship Id="r{number}" Target="/{path}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}"/>"#
        );
    };
    relate("", 0, "officeDocument", main_path);
    for (number, (kind, path, xml)) in (1..).zip(related) {
        let (from, path) = path.strip_prefix('+').map_or((main_path, *path), |path| (&parts[number - 1].0, path));
        relate(from, number, kind, path);
        parts.push((path.to_owned(), (*xml).to_owned()));
    }
    let wrapped =
        |list| format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{list}</Relationships>"#);
    parts.extend(lists.into_iter().map(|(path, list)| (path, wrapped(list))));
    zip(&Vec::from_iter(parts.iter().map(|(path, xml)| (&**path, &**xml))))
}

pub fn docx(heading: &str, paragraph: &str) -> Vec<u8> {
    let heading = format!(r#"<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>{heading}</w:t></w:r></w:p>"#);
    docx_of(&format!("{heading}<w:p><w:r><w:t>{paragraph}</w:t></w:r></w:p>"), &[])
}

pub fn docx_of(body: &str, related: &[(&str, &str, &str)]) -> Vec<u8> {
    let document =
        format!(r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>"#);
    package(("word/document.xml", &document), related)
}

/// `sheets` are the attributes of each.
pub fn xlsx(sheets: &[&str], related: &[(&str, &str, &str)]) -> Vec<u8> {
    let sheets: String = sheets.iter().map(|attributes| format!("<sheet {attributes}/>")).collect();
    let workbook = format!(
        r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets>{sheets}</sheets></workbook>"#
    );
    package(("xl/workbook.xml", &workbook), related)
}

/// A slide with these `shapes`, each a placeholder's type and its text, and then a slide that is damaged.
pub fn pptx(shapes: &[(&str, &str)], comment: &str) -> Vec<u8> {
    let namespaces = format!(
        r#"xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    let shape = |(kind, text): &(&str, &str)| {
        format!(
            r#"<p:sp><p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"#
        )
    };
    let slide = format!(
        "<p:sld {namespaces}><p:cSld><p:spTree>{}</p:spTree></p:cSld></p:sld>",
        String::from_iter(shapes.iter().map(shape))
    );
    let main = format!(
        r#"<p:presentation {namespaces}><p:sldIdLst><p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r3"/></p:sldIdLst></p:presentation>"#
    );
    let comments = format!("<p:cmLst {namespaces}><p:cm><p:text>{comment}</p:text></p:cm></p:cmLst>");
    let related = [
        ("slide", "ppt/slides/1.xml", &*slide),
        ("comments", "+ppt/comments/1.xml", &comments),
        ("slide", "ppt/slides/2.xml", ""),
    ];
    package(("ppt/presentation.xml", &main), &related)
}

//! The smallest files of each format that real programs would open.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

const HELVETICA: &str = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";

/// A page for each text. A `|` in a line moves on to the next column of a table.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let draw = |page: &&str| {
        let mut operators = String::new();
        for (row, line) in page.lines().enumerate() {
            for (column, cell) in line.split('|').enumerate() {
                operators += &format!("BT /F 11 Tf {} {} Td ({cell}) Tj ET\n", 60 + 130 * column, 740 - 14 * row);
            }
        }
        operators
    };
    pdf_of(HELVETICA, &pages.iter().map(draw).collect::<Vec<_>>())
}

/// Its font has no map to Unicode, and numbers its glyphs as Arial does, so that `The` is drawn by the codes of `7KH`.
pub fn pdf_in_a_broken_font(text: &str) -> Vec<u8> {
    let font = "<< /Type /Font /Subtype /Type0 /BaseFont /ABCDEF+Custom /Encoding /Identity-H /DescendantFonts [<< /Type /Font \
        /Subtype /CIDFontType2 /BaseFont /ABCDEF+Custom /DW 550 /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>";
    let glyphs: String = text.bytes().map(|letter| format!("{:04x}", letter - 29)).collect();
    pdf_of(font, &[format!("BT /F 11 Tf 60 740 Td <{glyphs}> Tj ET")])
}

fn pdf_of(font: &str, contents: &[String]) -> Vec<u8> {
    let kids: String = (0..contents.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", contents.len()),
        font.to_owned(),
    ];
    for content in contents {
        let next = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents {next} 0 R >>"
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
        "<office:document-content {}><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        namespaces.join(" ")
    );
    zip(&[
        ("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

pub fn docx(heading: &str, paragraph: &str) -> Vec<u8> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    let relationships = format!(
        r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r" Target="word/document.xml"
            Type="{SCHEMAS}/officeDocument/2006/relationships/officeDocument"/></Relationships>"#
    );
    let document = format!(
        r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body>
            <w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>{heading}</w:t></w:r></w:p>
            <w:p><w:r><w:t>{paragraph}</w:t></w:r></w:p></w:body></w:document>"#
    );
    zip(&[("_rels/.rels", &relationships), ("word/document.xml", &document)])
}

//! Whatever a person sees in a file is found, in the order and the company in which they see it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{samples::*, support::*};

/// Each file's text, and the warnings.
fn read<const N: usize>(files: [(&str, Vec<u8>); N]) -> ([String; N], Value) {
    let project = Project::new();
    for (name, content) in &files {
        project.write(&format!("d/{name}"), content);
    }
    project.run(&["index", "--corpus", "d"]);
    let mut server = project.serve(&["--corpus", "d"]);
    let text_of =
        |(name, _)| server.call("read", json!({"id": format!("d/{name}")}))["text"].as_str().unwrap().trim().to_owned();
    (files.map(text_of), server.status()["warnings"].clone())
}

#[test]
fn a_pdf_s_table_is_read_by_rows_and_its_columns_one_after_the_other() {
    let table =
        "Part|Store|Cost|Value|Counted|Notes\nPN-1|Timber|$10.00|$1,100|March|Checked\nPN-2|Yard|$13.00|$900|May|Lost";
    let left = [
        "The heron wades through the shallow",
        "water at dawn, and it waits for a fish",
        "to come within reach of its long bill,",
        "which can take a while.",
    ];
    let right = [
        "The ibis probes the soft mud with a",
        "curved bill, and it finds worms by their",
        "touch rather than by sight, so that it",
        "can also feed at night.",
    ];
    let columns = Vec::from_iter(left.iter().zip(right).map(|(left, right)| format!("{left}|{right}"))).join("\n");
    let heading = "BT /F 11 Tf 200 760 Td (A heading that spans both columns) Tj ET\n";
    let ([by_rows, by_columns], _) = read([
        ("table.pdf", pdf_of(HELVETICA, &[drawn(table, 80)])),
        ("columns.pdf", pdf_of(HELVETICA, &[format!("{heading}{}", drawn(&columns, 230))])),
    ]);
    assert_eq!(by_rows, table.replace('|', " "));
    assert_eq!(by_columns, format!("A heading that spans both columns\n{}\n{}", left.join("\n"), right.join("\n")));
}

#[test]
fn a_pdf_s_phrases_dashes_and_exponents_stay_where_they_are() {
    let phrases = "the pump makes a noise|bleed the upper valve\nthe lamp keeps on flashing|replace the left battery\n\
        the fan does not turn at all|clean the filter with air\nthe door will not stay shut|tighten the lower hinge";
    let ratings = "ACME BOND|AA-\nBETA BOND|A-\nGAMMA|B";
    let raised = "BT /F 11 Tf 60 700 Td (Platform 3 Tr. has 10) Tj /F 7 Tf 4 Ts (6) Tj /F 11 Tf 0 Ts ( seats) Tj ET";
    let (texts, _) = read([
        ("phrases.pdf", pdf_of(HELVETICA, &[drawn(phrases, 230)])),
        ("ratings.pdf", pdf(&[ratings])),
        ("raised.pdf", pdf_of(HELVETICA, &[raised.into()])),
    ]);
    assert_eq!(texts, [&phrases.replace('|', " "), &ratings.replace('|', " "), "Platform 3 Tr. has 10^6 seats"]);
}

#[test]
fn a_pdf_s_fonts_are_read_where_they_can_be_and_a_broken_one_costs_only_its_own_text() {
    let shown = |encoding, ordering, glyphs: &str| {
        pdf_of(
            &numbered_font(encoding, ordering),
            &[format!("BT /F 11 Tf 60 740 Td <{glyphs}> Tj ET BT /H 11 Tf 60 700 Td (Plain) Tj ET")],
        )
    };
    let scan = format!("3 Tr {}0 Tr BT /F 11 Tf 60 50 Td (Stamp) Tj ET", drawn("Laid over a scan", 0));
    let noise: String = "The heron wades all day".bytes().map(|letter| format!("{:04x}", letter - 29)).collect();
    let (texts, warnings) = read([
        ("sjis.pdf", shown("90ms-RKSJ-H", "Japan1", "91718cc9204c4544")),
        ("gbk.pdf", shown("GBK-EUC-H", "GB1", "cdbccae9b9dd")),
        ("glyphs.pdf", shown("Identity-H", "Japan1", "034b034d034f")),
        ("broken.pdf", shown("Identity-H", "Identity", &noise)),
        ("scan.pdf", pdf_of(HELVETICA, &[scan])),
    ]);
    assert_eq!(
        texts,
        ["倉庫 LED\n\nPlain", "图书馆\n\nPlain", "あいう\n\nPlain", "Plain", "Laid over a scan\n\nStamp"]
    );
    assert_eq!(warnings.as_array().unwrap().len(), 1);
    assert_mentions(&warnings, &["broken.pdf", "page 1", "broken font"]);
}

#[test]
fn a_word_that_a_pdf_hyphenates_is_found_whole_and_by_its_parts() {
    let project = Project::new();
    project
        .write("d/a.pdf", pdf(&["Ask for reim-\nbursement at a well-\nknown desk."]))
        .run(&["index", "--corpus", "d"]);
    let mut server = project.serve(&["--corpus", "d"]);
    assert_eq!(["reimbursement", "known"].map(|word| server.find(word)), [["d/a.pdf"]; 2]);
}

#[test]
fn a_struck_out_cell_or_word_of_a_workbook_is_marked() {
    let sheet = r#"<worksheet><sheetData><row>
        <c s="1"><v>12</v></c><c s="2"><v>15</v></c><c t="s"><v>0</v></c><c s="1" t="s"><v>1</v></c><c s="1"/></row></sheetData></worksheet>"#;
    let strings = "<sst><si><r><rPr><strike/></rPr><t>Monday</t></r><r><t> Friday</t></r></si>\
        <si><r><t>R&amp;D</t></r><r><rPr><b/></rPr><t> Sales</t></r></si></sst>";
    let styles = r#"<styleSheet><fonts><font/><font><strike/></font><font><strike val="0"/></font></fonts>
        <cellXfs><xf fontId="0"/><xf fontId="1"/><xf fontId="2"/></cellXfs></styleSheet>"#;
    let parts =
        [("worksheet", "xl/1.xml", sheet), ("sharedStrings", "xl/s.xml", strings), ("styles", "xl/t.xml", styles)];
    let ods = r#"<style:style style:name="old"><style:text-properties style:text-line-through-style="solid"/></style:style>
        <style:style style:name="new"><style:text-properties style:text-line-through-style="none"/></style:style>
        <table:table table:name="S"><table:table-column table:number-columns-repeated="3"/>
        <table:table-column table:default-cell-style-name="old"/><table:table-row><table:table-cell table:style-name="old" office:value="12"/>
        <table:table-cell table:style-name="new" office:value="15"/>
        <table:table-cell><text:p><text:span text:style-name="old">Monday</text:span> Friday</text:p></table:table-cell>
        <table:table-cell><text:p>R&amp;D<text:span text:style-name="new"> Sales</text:span></text:p></table:table-cell>
        </table:table-row></table:table>"#;
    let files = [("a.xlsx", xlsx(&[r#"name="S" r:id="r1""#], &parts)), ("a.ods", open_document("spreadsheet", ods))];
    for text in read(files).0 {
        assert_mentions(text, &["| ~~12~~ | 15 | ~~Monday~~ Friday | ~~R&D~~ Sales |"]);
    }
}

#[test]
fn a_workbook_gives_its_hidden_cells_its_comments_and_its_merged_labels() {
    let cell = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let open = format!(
        r#"<worksheet><cols><col min="2" max="2" hidden="1"/></cols><sheetData>
            <row r="1">{}<c t="s"><v>0</v></c></row>
            <row r="2" hidden="1">{}<c r="B2" s="1"><v>0.155</v></c></row>
            <row><c r="B3"><f>B2*2</f></c></row><row r="1048576">{}</row>
        </sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>"#,
        cell("A1", "Region"),
        cell("A2", "North"),
        cell("XFD1048576", "Stray")
    );
    let hidden = format!("<worksheet><sheetData><row>{}</row></sheetData></worksheet>", cell("A1", "MAX_RATE_x000D_"));
    let workbook = xlsx(
        &[r#"name="Open" r:id="r1""#, r#"name="Hidden" state="hidden" r:id="r3""#, r#"name="Torn" r:id="r4""#],
        &[
            ("worksheet", "xl/1.xml", &open),
            (
                "comments",
                "+xl/c.xml",
                r#"<comments><comment ref="B2"><text><r><t>Too high</t></r></text></comment></comments>"#,
            ),
            ("worksheet", "xl/2.xml", &hidden),
            ("worksheet", "xl/3.xml", "<worksheet><row><c>"),
            ("sharedStrings", "xl/s.xml", "<sst><si><r><t>Sh</t></r><r><t>are</t></r></si></sst>"),
            (
                "styles",
                "xl/t.xml",
                r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="10"/></cellXfs></styleSheet>"#,
            ),
        ],
    );
    let ods = r#"<table:table table:name="Open"><table:table-row table:visibility="filter">
        <table:table-cell table:number-rows-spanned="2"><text:p>North</text:p></table:table-cell>
        <table:table-cell><office:annotation><text:p>Too high</text:p></office:annotation><text:p>15%</text:p></table:table-cell></table:table-row>
        <table:table-row><table:covered-table-cell/><table:table-cell table:number-columns-repeated="2" office:value="3"/></table:table-row>
        <table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="16000"/></table:table-row></table:table>"#;
    let ([xlsx, ods], warnings) = read([("a.xlsx", workbook), ("a.ods", open_document("spreadsheet", ods))]);
    assert_mentions(
        xlsx,
        &[
            "| Region | Share | |\n",
            "| North | 15.50% (Comment: Too high) |\n| North | =B2*2 |\n| | | Stray |",
            "## Hidden\n\n| MAX_RATE |",
        ],
    );
    assert_mentions(ods, &["| North | 15% (Comment: Too high) | |\n", "| North | 3 | 3 |"]);
    assert_mentions(warnings, &["a.xlsx", "Torn", "damaged"]);
}

#[test]
fn a_document_gives_its_comments_and_each_header_once_and_its_identifiers_as_typed() {
    let run = |style: &str, text: &str| format!("<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>");
    let paragraph = |text: &str| format!("<w:p>{}</w:p>", run("", text));
    let body = format!(
        r#"<w:p>{}{}<w:r><w:commentReference w:id="4"/></w:r></w:p>{}"#,
        run("<w:b/>", "MAX_"),
        run("<w:i/>", "RETRY_COUNT*2"),
        paragraph("# of tries")
    );
    let header = format!("<w:hdr>{}</w:hdr>", paragraph("Draft"));
    let comments = format!(
        r#"<w:comments><w:comment w:id="4" w:author="Tester">{}</w:comment></w:comments>"#,
        paragraph("Too few")
    );
    let related = [
        ("header", "word/h1.xml", &*header),
        ("footer", "word/f1.xml", &header),
        ("comments", "word/c.xml", &comments),
    ];
    let odt = "<text:p>Ten <office:annotation><dc:creator>Tester</dc:creator><text:p>Too few</text:p></office:annotation>days</text:p><text:p>End</text:p>";
    let rtf = r"{\rtf1{\header\pard Draft\par}{\footerf Draft}Ten{\footnote Note} days{\*\annotation Too few}\par}";
    let (texts, warnings) = read([
        ("a.docx", docx_of(&body, &related)),
        ("a.odt", open_document("text", odt)),
        ("a.rtf", rtf.into()),
        ("a.pptx", pptx(&[("title", "Plan"), ("ftr", "Draft")], "Too few")),
    ]);
    assert_eq!(
        texts,
        [
            "Draft\n\nMAX_RETRY_COUNT*2\n\nComment by Tester: Too few\n\n\\# of tries",
            "Ten days\n\nComment by Tester: Too few\n\nEnd",
            "Draft\n\nTen[^1] days\n\n[^1]: Note\n\nComment: Too few",
            "Draft\n\n## Plan\n\nComment: Too few",
        ]
    );
    assert_mentions(warnings, &["a.pptx", "slides/2.xml"]);
}

#[test]
fn an_exponent_a_header_s_parts_and_a_slide_without_a_title_stand_apart() {
    let body = r#"<w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r></w:p>"#;
    let header = "<w:hdr><w:p><w:t>Acme</w:t><w:ptab/><w:t>ISO</w:t><w:noBreakHyphen/><w:t>9001</w:t></w:p>\
        <w:p><w:t>2026-04-21</w:t></w:p><w:p><w:t>7</w:t></w:p></w:hdr>";
    let sheet = r#"<worksheet><row><c t="str"><f>A9</f></c></row>
        <headerFooter><oddHeader>&amp;L&amp;"Arial"Draft&amp;RPage &amp;P</oddHeader></headerFooter></worksheet>"#;
    let (texts, _) = read([
        ("a.docx", docx_of(body, &[("header", "word/h1.xml", header)])),
        ("a.pptx", pptx(&[("body", "Giraffe")], "Tall")),
        ("a.xlsx", xlsx(&[r#"name="S" r:id="r1""#], &[("worksheet", "xl/1.xml", sheet)])),
        ("page.xls", br#"<table><tr><td>{{a}}</td></tr><tr hidden><td>b</td></tr></table>"#.into()),
    ]);
    assert_eq!(
        texts,
        [
            "Acme ISO-9001\n\n2026-04-21\n\n10^6",
            "## Untitled slide\n\nGiraffe\n\nComment: Tall",
            "## S\n\n| =A9 |\n| --- |\n\nDraft",
            "| {{a}} |\n| --- |"
        ]
    );
}

#[test]
fn each_part_of_a_mail_is_read_and_masked_as_it_would_be_on_disk_however_it_is_labelled() {
    let parts = [
        "Content-Type: text/plain; charset=us-ascii\n\nIm Büro",
        "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n-- a list's footer --",
        "Content-Type: application/vnd.ms-excel; name=a.csv\n\nheron,1",
        "Content-Type: text/plain; name=db.properties\n\ndb.password=hunter2secret",
        "Content-Type: text/plain; name=\"C:\\me\\.netrc\"\n\nlogin me hunter2secret",
        "Content-Type: message/rfc822\n\nSubject: Earlier\n\nnarwhal",
    ];
    let parts: String = parts.iter().map(|part| format!("--m\n{part}\n")).collect();
    let mail = format!("From: a@example.org\nContent-Type: multipart/related; boundary=m\n\n{parts}--m--\n");
    let ([text, from_mac], warnings) =
        read([("a.eml", mail.clone().into()), ("mac.eml", mail.replace('\n', "\r").into())]);
    assert_eq!(from_mac, text);
    assert!(!text.contains("hunter2"), "{text}");
    assert_mentions(text, &["Im Büro", "heron,1", "db.password=", "# Attached: Earlier\n\nnarwhal"]);
    assert_mentions(warnings, &["text/plain", "damaged", ".netrc"]);
}

#[test]
fn mail_is_decoded_with_its_attachments_and_has_its_subject_sender_and_date() {
    let project = Project::new();
    let attached = |name: &str, content: &[u8]| {
        let headers = format!("Content-Type: application/octet-stream; name={name}\nContent-Transfer-Encoding: base64");
        format!("--m\n{headers}\n\n{}\n", BASE64_STANDARD.encode(content))
    };
    let mail = format!(
        "From: a@example.org\nSubject: =?utf-8?q?Schl=C3=BCssel?=\nDate: Tue, 21 Apr 2026 10:00:00 +0200\nContent-Type: multipart/mixed; boundary=m\n\n\
        --m\nContent-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nIm B=FC=\nro.\n{}{}--m--\n",
        attached("plan.pdf", &pdf(&["The lantern is spare."])),
        attached("sound.wav", b"RIFF\0")
    );
    let export = "Subject: Exported From Confluence\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary=m\n\n\
        --m\nContent-Type: text/html\n\n<html><head><title>Rota</title></head><body><p>Tapir {{duty}}</p></body></html>\n\
        --m\nContent-Type: text/css\n\nbody { color: red }\n--m--\n";
    project.write("d/a.eml", mail.replace('\n', "\r\n")).write("d/wiki.doc", export).run(&["index", "--corpus", "d"]);
    let mut server = project.serve(&["--corpus", "d"]);
    let found =
        server.call("search", json!({"query": "Büro", "since": "2026-04-21", "where": {"from": "a@example.org"}}));
    assert_eq!(
        (&found["results"][0]["title"], &found["results"][0]["date"]),
        (&json!("Schlüssel"), &json!("2026-04-21T08:00:00Z"))
    );
    assert_eq!(server.find("lantern"), ["d/a.eml"]);
    assert_mentions(&server.status()["warnings"], &["a.eml", "sound.wav"]);
    let page = server.call("read", json!({"id": "d/wiki.doc"}));
    assert_eq!((&page["title"], page["text"].as_str().unwrap().trim()), (&json!("Rota"), "Tapir {{duty}}"));
}

#[test]
fn text_in_an_older_encoding_reads_as_its_author_saw_it_and_a_binary_file_is_no_text() {
    let samples = [
        ("west.csv", encoding_rs::WINDOWS_1252, "Name;Stadt\nJürgen Größe;Düsseldorf"),
        ("britain.csv", encoding_rs::WINDOWS_1252, "Item,Price\nTea,£3.50\nMilk,£1.20\nBread,£2.00"),
        ("japan.txt", encoding_rs::ISO_2022_JP, "非常口は二階の東側です"),
        ("japan.csv", encoding_rs::SHIFT_JIS, "品名,保管場所\n懐中電灯,一階の倉庫にあります"),
        ("china.txt", encoding_rs::GBK, "图书馆每周五闭馆，还书请放在门口的箱子里。"),
        ("russia.md", encoding_rs::WINDOWS_1251, "Библиотека закрыта по пятницам."),
    ];
    let (texts, warnings) = read(samples.map(|(name, encoding, text)| (name, encoding.encode(text).0.into_owned())));
    assert_eq!((texts.each_ref().map(String::as_str), warnings), (samples.map(|(.., text)| text), json!([])));

    let ([text], warnings) = read([("stray.txt", ["Crème ".as_bytes(), b"\xff"].concat())]);
    assert_eq!(text, "Crème \u{fffd}");
    assert_mentions(warnings, &["stray.txt", "not UTF-8"]);

    let project = Project::new();
    let noise = || (0..4000u32).map(|number| (number * 37 % 255 + 1) as u8);
    project
        .write("d/short.dat", Vec::from_iter(noise()))
        .write("d/late.dat", Vec::from_iter(b"word ".repeat(2000).into_iter().chain(noise())));
    assert_eq!(project.serve(&["--corpus", "d"]).status()["documents"], 0);
}

#[test]
fn a_deeply_nested_page_loses_no_text() {
    let ([text], _) = read([("deep.html", format!("<html>{}Heron", "<div><blockquote>".repeat(50_000)).into())]);
    assert!(text.ends_with("Heron") && text.len() < 200, "{text}");
}

#[test]
fn a_search_by_date_says_how_many_matches_have_none() {
    let project = Project::new();
    let dates = [("dots", "21.04.2026"), ("early", "1/13/2026"), ("unclear", "05/04/2026"), ("none", "")];
    let records = dates.map(|(id, date)| json!({"id": id, "date": date, "text": "gate"}));
    project.write_json("r.json", json!([&records[..], &[json!({"id": "other", "text": "fence"})]].concat()));
    let mut server = project.serve(&["--corpus", "r.json"]);
    let found = server.call("search", json!({"query": "gate", "since": "2026-04-20"}));
    assert_eq!((ids(&found["results"]), &found["undated"]), (vec!["dots".to_owned()], &json!(2)));
    assert_eq!(server.call("search", json!({"query": "gate"}))["undated"], Value::Null);
}

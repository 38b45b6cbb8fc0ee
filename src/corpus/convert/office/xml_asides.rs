//! The comments, headers and footers of Office Open XML and OpenDocument files.

use foldhash::HashMap;

use super::{
    asides::Asides,
    comments::{annotation, authors, comment},
    ods,
    package::{Package, of_kinds},
    xml::Element,
};
use crate::corpus::convert::outcome::Refusal;

pub fn of_docx(package: &Package) -> Result<Asides, Refusal> {
    let main_part = package.main_part()?.unwrap_or_else(|| "word/document.xml".into());
    let related = package.relationships(&main_part)?;
    let mut asides = Asides::default();
    for part in of_kinds(&related, "header footer") {
        asides.margins.extend(package.collect(part, "p", |paragraph| Some(paragraph.text_of_runs()))?);
    }
    let Some(part) = of_kinds(&related, "comments").next() else { return Ok(asides) };
    let mut comments = package.collect(part, "comment", |element| {
        Some((element.number("id"), comment(element.attribute("author"), &element.text_of_runs())))
    })?;
    let subjects = package.collect(&main_part, "p", |paragraph| {
        let references = paragraph.descendants("commentReference").into_iter();
        Vec::from_iter(references.map(|reference| (reference.number("id"), paragraph.text_of_runs())))
    })?;
    let subjects: HashMap<_, _> =
        subjects.into_iter().enumerate().map(|(place, (id, text))| (id, (place, text))).collect();
    comments.sort_by_key(|(id, _)| subjects.get(id).map(|(place, _)| *place));
    asides
        .comments
        .extend(comments.into_iter().map(|(id, text)| (subjects.get(&id).map(|(_, text)| text.clone()), text)));
    Ok(asides)
}

pub fn of_pptx(package: &Package) -> Result<Asides, Refusal> {
    let main_part = package.main_part()?.unwrap_or_else(|| "ppt/presentation.xml".into());
    let related = package.relationships(&main_part)?;
    let parts: HashMap<_, _> = related.iter().map(|related| (&*related.id, &*related.part)).collect();
    // A slide's element has a number as its `id`, and then that of its relationship.
    let slides = package.collect(&main_part, "sldId", |slide| slide.values().find_map(|id| parts.get(id).copied()))?;
    let authors = authors(package, &related)?;
    let has_role = |shape: &Element, roles: &[&str]| {
        shape
            .descendants("ph")
            .iter()
            .any(|placeholder| roles.contains(&placeholder.attribute("type").unwrap_or_default()))
    };
    let mut asides = Asides::default();
    for slide in slides {
        let shapes = package.collect(slide, "sp", Some)?;
        asides
            .margins
            .extend(shapes.iter().filter(|shape| has_role(shape, &["ftr", "hdr"])).map(Element::text_of_runs));
        let title = shapes.iter().find(|shape| has_role(shape, &["title", "ctrTitle"])).or(shapes.first());
        for part in of_kinds(&package.relationships(slide)?, "comments") {
            for thread in package.collect(part, "cm", Some)? {
                // An older comment has `text`. A newer one has `txBody`, and may have replies.
                let texts = [&thread].into_iter().chain(thread.descendants("reply")).filter_map(|message| {
                    let author = message.attribute("authorId").and_then(|id| authors.get(id));
                    Some(comment(author.map(String::as_str), &message.children("text txBody").next()?.text()))
                });
                asides.comments.extend(texts.map(|text| (title.map(Element::text_of_runs), text)));
            }
        }
    }
    Ok(asides)
}

pub fn of_open_document(package: &Package) -> Result<Asides, Refusal> {
    const MARGINS: &str = "header footer header-left footer-left header-first footer-first";
    let mut asides = Asides::default();
    let paragraphs = |margin: Element| Vec::from_iter(margin.descendants("p h").into_iter().map(Element::text));
    // A slide's master has only placeholders with these names, such as `<footer>`, and they hold no paragraph.
    asides.margins.extend(package.collect("styles.xml", MARGINS, paragraphs)?);
    package.visit("content.xml", "p h annotation header-decl footer-decl", |element| {
        match &*element.name {
            "header-decl" | "footer-decl" => drop(asides.margins.insert(element.text())),
            "annotation" => asides.comments.push((None, annotation(&element))),
            _ => {
                let comments = element.descendants("annotation").into_iter();
                asides.comments.extend(comments.map(|comment| (Some(element.text()), annotation(comment))));
            }
        }
        Ok(())
    })?;
    for object in package.collect("content.xml", "object", |object| object.attribute("href").map(str::to_owned))? {
        let part = format!("{}/content.xml", object.trim_start_matches("./").trim_end_matches('/'));
        asides.charts.extend(package.has(&part).then(|| ods::chart(package, &part)).transpose()?);
    }
    Ok(asides)
}

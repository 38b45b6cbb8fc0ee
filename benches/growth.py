#!/usr/bin/env python3
"""Time and peak memory of `boop index` on one file of each format, and on one of ten times the size or depth.

    benches/growth.py target/release/boop [CASE ...]

The larger workbooks have 50,000 rows of ten cells.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from client import command_of, environment

OFFICE = "http://schemas.openxmlformats.org"


def sentence(number: int) -> str:
    return f"The heron number {number} wades through pool {number % 977} at dawn."


def repeated(form: str, count: int) -> str:
    return "".join(form.replace("@", sentence(number)) for number in range(count))


def archive(parts: dict[str, str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return content.getvalue()


def relationships(*targets: tuple[str, str]) -> str:
    rows = "".join(
        f'<Relationship Id="r{number}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" Target="/{part}"/>'
        for number, (kind, part) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{rows}</Relationships>'


def docx(body: str) -> bytes:
    document = f'<document xmlns="{OFFICE}/wordprocessingml/2006/main"><body>{body}</body></document>'
    return archive(
        {"_rels/.rels": relationships(("officeDocument", "word/document.xml")), "word/document.xml": document}
    )


def pptx(slides: int) -> bytes:
    spaces = f'xmlns="{OFFICE}/presentationml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main"'
    shapes = repeated("<sp><txBody><a:p><a:r><a:t>@</a:t></a:r></a:p></txBody></sp>", 10)
    parts = {f"ppt/{n}.xml": f"<sld {spaces}><cSld><spTree>{shapes}</spTree></cSld></sld>" for n in range(slides)}
    ids = "".join(f'<sldId xmlns:r="{OFFICE}/officeDocument/2006/relationships" r:id="r{n}"/>' for n in range(slides))
    return archive(
        {
            "_rels/.rels": relationships(("officeDocument", "ppt/presentation.xml")),
            "ppt/presentation.xml": f"<presentation {spaces}><sldIdLst>{ids}</sldIdLst></presentation>",
            "ppt/_rels/presentation.xml.rels": relationships(*(("slide", part) for part in parts)),
            **parts,
        }
    )


def xlsx(rows: int) -> bytes:
    def cells(row: int) -> str:
        return "".join(f'<c t="s"><v>{row * 5 + n}</v></c><c><v>{row * n}.5</v></c>' for n in range(5))

    spaces = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships"'
    data = "".join(f"<row>{cells(row)}</row>" for row in range(rows))
    strings = "".join(f"<si><t>part {number}</t></si>" for number in range(rows * 5))
    return archive(
        {
            "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook {spaces}><sheets><sheet name="Parts" r:id="r0"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationships(("worksheet", "xl/1.xml")),
            "xl/1.xml": f"<worksheet {spaces}><sheetData>{data}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst {spaces}>{strings}</sst>",
        }
    )


def open_document(kind: str, body: str) -> bytes:
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    content = f"<office:document-content {spaces}><office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"{content}</office:document-content>",
        }
    )


def ods(rows: int) -> bytes:
    def cells(row: int) -> str:
        return "".join(f"<table:table-cell><text:p>part {row * 10 + n}</text:p></table:table-cell>" for n in range(10))

    data = "".join(f"<table:table-row>{cells(row)}</table:table-row>" for row in range(rows))
    return open_document("spreadsheet", f"<table:table>{data}</table:table>")


def epub(paragraphs: int) -> bytes:
    container = '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
    package = '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml"/></manifest>'
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'{container}<rootfile full-path="a.opf"/></rootfiles></container>',
            "a.opf": f'{package}<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f"<html><body>{repeated('<p>@</p>', paragraphs)}</body></html>",
        }
    )


def pdf(pages: int, lines: int) -> bytes:
    drawn = "".join(f"BT /F 10 Tf 60 {14 * (lines - n)} Td ({sentence(n)}) Tj ET\n" for n in range(lines))
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 {14 * lines + 50}]/Resources<</Font<</F 3 0 R>>>>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(pages))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {pages}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for number in range(pages):
        objects += [f"{page}/Contents {5 + 2 * number} 0 R>>", f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream"]
    file, table = io.StringIO(), ["0000000000 65535 f \n"]
    file.write("%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        table.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    trailer = f"trailer\n<</Size {len(table)}/Root 1 0 R>>\nstartxref\n{file.tell()}\n%%EOF\n"
    return f"{file.getvalue()}xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()


def page(body: str) -> bytes:
    return f"<html><body>{body}".encode()


# Each makes a file of `n` times the size or depth.
CASES: dict[str, Callable[[int], bytes]] = {
    "pages.pdf": lambda n: pdf(200 * n, 50),
    "one-page.pdf": lambda n: pdf(1, 1000 * n),
    "text.docx": lambda n: docx(repeated("<p><r><t>@</t></r></p>", 10_000 * n)),
    "table.docx": lambda n: docx(f"<tbl>{repeated('<tr><tc><p><r><t>@</t></r></p></tc><tc/></tr>', 5000 * n)}</tbl>"),
    "deep.docx": lambda n: docx(repeated("<tbl><tr><tc><p><r><t>@</t></r></p>", 50 * n) + "</tc></tr></tbl>" * 50 * n),
    "slides.pptx": lambda n: pptx(200 * n),
    "rows.xlsx": lambda n: xlsx(5000 * n),
    "rows.ods": lambda n: ods(5000 * n),
    "text.odt": lambda n: open_document("text", repeated("<text:p>@</text:p>", 10_000 * n)),
    "text.rtf": lambda n: ("{\\rtf1 " + repeated("@\\par ", 10_000 * n) + "}").encode(),
    "text.epub": lambda n: epub(10_000 * n),
    "text.html": lambda n: page(repeated("<p>@</p>", 10_000 * n)),
    "table.html": lambda n: page("<table>" + repeated("<tr><td>@<td>1", 5000 * n)),
    "divs.html": lambda n: page(repeated("<div>@", 5000 * n)),
    "lists.html": lambda n: page(repeated("<ul><li>@", 2000 * n)),
    "quotes.html": lambda n: page(repeated("<blockquote>@", 2000 * n)),
    "tables.html": lambda n: page(repeated("<table><tr><td>@", 2000 * n)),
    "bold.html": lambda n: page(repeated("<p><b>@</p>", 2000 * n)),
    "cells.ipynb": lambda n: json.dumps({"cells": [{"cell_type": "code", "source": sentence(1)}] * 5000 * n}).encode(),
    "text.eml": lambda n: ("From: a@example.org\n\n" + repeated("@\n", 10_000 * n)).encode(),
    "older.csv": lambda n: repeated("é;@\n", 10_000 * n).encode("cp1252"),
    "notes.org": lambda n: repeated("* @\n@\n", 5000 * n).encode(),
    "paper.tex": lambda n: repeated("\\section{@}\n@\n", 5000 * n).encode(),
}


def measure(command: list[str], name: str, times: int) -> tuple[float, float, bool]:
    """Seconds, the peak of the largest process in MiB, and whether there was a warning."""
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        (home / "files").mkdir()
        # A child starts with its parent's peak, so this process must stay small.
        subprocess.run([sys.executable, __file__, "--write", name, str(times), home / "files" / name], check=True)
        start = time.perf_counter()
        with (home / "said").open("w") as said:
            arguments = [*command, "index", "--corpus", "files"]
            process = subprocess.Popen(arguments, cwd=home, env=environment(home), stdout=said, stderr=said)
            _, _, usage = os.wait4(process.pid, 0)
        return time.perf_counter() - start, usage.ru_maxrss / 1024, name in (home / "said").read_text()


def main(command: list[str], names: list[str]) -> None:
    for name in names:
        (seconds, mib, _), (more_seconds, more_mib, is_refused) = (measure(command, name, n) for n in (1, 10))
        ratios = f"{more_seconds / seconds:5.1f}x the time, {more_mib / mib:4.1f}x the memory"
        print(f"{name:14}{more_seconds:6.2f} s {more_mib:5.0f} MiB {ratios}{'  refused' * is_refused}", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--write":
        Path(sys.argv[4]).write_bytes(CASES[sys.argv[2]](int(sys.argv[3])))
    else:
        main(command_of(sys.argv[1]), sys.argv[2:] or list(CASES))

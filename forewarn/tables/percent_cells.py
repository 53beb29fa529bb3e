"""Which cells a spreadsheet shows as percentages.

A cell that shows 85% stores 0.85, and the same sheet saved as CSV says 85%. Both must give one
number, and calamine does not report formats.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

BUILT_IN_PERCENT = {"9", "10"}
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def percent_cells(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column, from 0, of each such cell in an XLSX or ODS file."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
                yield from _in_xlsx(archive, sheet)
            elif "content.xml" in archive.namelist():
                yield from _in_ods(archive.read("content.xml"), sheet)


def _in_xlsx(archive: ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    def part(name: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(f"xl/{name}"))

    styles = part("styles.xml")
    formats = BUILT_IN_PERCENT | {
        custom.attrib["numFmtId"]
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        # A quoted or escaped sign is only a label, and does not multiply by 100.
        if "%" in re.sub(r'"[^"]*"|\\.', "", custom.attrib["formatCode"])
    }
    percent = [
        str(number)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    ]
    if not percent:
        return
    relations = {s.get("name"): s.get(RELATION) for s in part("workbook.xml").iterfind("*/*")}
    targets = {link.get("Id"): link.attrib["Target"] for link in part("_rels/workbook.xml.rels")}
    cells = archive.read("xl/" + targets[relations[sheet]].removeprefix("/xl/")).decode()
    styled = rf'<(?:\w+:)?c(?=[^>]* s="(?:{"|".join(percent)})")[^>]* r="([A-Z]+)(\d+)"'
    for letters, row in re.findall(styled, cells):
        places = enumerate(reversed(letters))
        yield int(row) - 1, sum((ord(letter) - 64) * 26**place for place, letter in places) - 1


def _in_ods(content: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    if b'value-type="percentage"' not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{ODS_TABLE}table")
    table = next(table for table in tables if table.get(f"{ODS_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{ODS_TABLE}table-row"):
        bottom, left = top + int(row.get(f"{ODS_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            right = left + int(cell.get(f"{ODS_TABLE}number-columns-repeated", 1))
            if cell.get(ODS_TYPE) == "percentage":
                yield from ((r, c) for r in range(top, bottom) for c in range(left, right))
            left = right
        top = bottom

import copy
import io
import itertools
import os
import random
import re
import shutil
import struct
import subprocess
import zipfile
import zlib
from dataclasses import replace

import docx
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image, ImageChops, PngImagePlugin

from quillprint.corpus.archives import build_zip
from quillprint.corpus.readers.docx.document import read_docx
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.writers.docx_writer import DocxWriter
from quillprint.rewriting.writers.ooxml.schema import (
    NAMESPACES,
    W,
    get_qualified_name,
    load_element_rules,
)
from quillprint.rewriting.writers.trees.nodes import Mark, Node
from quillprint.rewriting.writers.trees.projection import TreeText
from quillprint.runtime.errors import InputError, OutputError

MARKER = "JaneRoe"
XMLNS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
XMLNS += ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def make_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def make_paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{make_run(text)}</w:p>"


def make_field(code, result, nested_code=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    instruction = f'<w:r><w:instrText xml:space="preserve"> {code} </w:instrText></w:r>'
    return f"{begin}{instruction}{nested_code}{separate}{make_run(result)}{end}"


def make_drawing(uri, content):
    return (
        '<w:r><w:drawing><wp:inline><wp:extent cx="1800000" cy="900000"/>'
        f'<wp:docPr id="1234567" name="{MARKER}" descr="{MARKER}"/><a:graphic>'
        f'<a:graphicData uri="{uri}">{content}</a:graphicData></a:graphic></wp:inline>'
        "</w:drawing></w:r>"
    )


def make_shape_properties(prefix, rotation=0):
    return (
        f'<{prefix}:spPr><a:xfrm rot="{rotation}"><a:off x="0" y="0"/>'
        '<a:ext cx="1800000" cy="900000"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
        f"</{prefix}:spPr>"
    )


def make_picture(crop="", rotation=0):
    return make_drawing(
        NAMESPACES["pic"],
        f'<pic:pic><pic:nvPicPr><pic:cNvPr id="0" name="{MARKER}.png"/><pic:cNvPicPr/>'
        f'</pic:nvPicPr><pic:blipFill><a:blip r:embed="image"/><a:srcRect {crop}/><a:stretch>'
        f"<a:fillRect/></a:stretch></pic:blipFill>{make_shape_properties('pic', rotation)}"
        "</pic:pic>",
    )


def encode_image(image_format, **options):
    """Return a 40x20 image whose left half is red and whose right half is blue."""
    image, output = Image.new("RGB", (40, 20), "blue"), io.BytesIO()
    image.paste("red", (0, 0, 20, 20))
    image.save(output, image_format, **options)
    return output.getvalue()


def build_members(body, links=None, extension="png", **parts):
    """Each key of ``parts`` is a relationship's id and type. Its value is XML content, or bytes."""
    members = {"word/document.xml": f"<w:document {XMLNS}><w:body>{body}</w:body></w:document>"}
    entries = [(id_, "hyperlink", url, "External") for id_, url in (links or {}).items()]
    overrides = {"document.xml": "document.main"}
    for kind, content in parts.items():
        name = f"{MARKER}-{kind}.{extension if isinstance(content, bytes) else 'xml'}"
        if isinstance(content, str):
            tag = {"header": "hdr", "footer": "ftr"}.get(kind, kind)
            content, overrides[name] = f"<w:{tag} {XMLNS}>{content}</w:{tag}>", kind
        members[f"word/{name}"] = content
        entries.append((kind, kind, name, "Internal"))
    package = "http://schemas.openxmlformats.org/package/2006"
    for name, relationships in (
        ("word/_rels/document.xml.rels", entries),
        ("_rels/.rels", [("main", "officeDocument", "word/document.xml", "Internal")]),
    ):
        listing = "".join(
            f'<Relationship Id="{id_}" Type="{NAMESPACES["r"]}/{kind}" Target="{target}" '
            f'TargetMode="{mode}"/>'
            for id_, kind, target, mode in relationships
        )
        members[name] = f'<Relationships xmlns="{package}/relationships">{listing}</Relationships>'
    types = "".join(
        f'<Override PartName="/word/{name}" ContentType="{CONTENT_TYPE}.{kind}+xml"/>'
        for name, kind in overrides.items()
    )
    members["[Content_Types].xml"] = (
        f'<Types xmlns="{package}/content-types"><Default Extension="png" ContentType="image/png"/>'
        '<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>'
    )
    return {name: v if isinstance(v, bytes) else v.encode() for name, v in members.items()}


def build_rich_members():
    text_box = make_drawing(
        NAMESPACES["wps"],
        f'<wps:wsp><wps:cNvSpPr txBox="1"/>{make_shape_properties("wps")}<wps:txbx><w:txbxContent>'
        f"{make_paragraph('Boxed')}</w:txbxContent></wps:txbx><wps:bodyPr/></wps:wsp>",
    )
    emphasis = '<w:rFonts w:ascii="Courier New"/><w:b/><w:color w:val="C00000"/><w:sz w:val="40"/>'
    body = (
        make_paragraph("Pumps", f'<w:pStyle w:val="{MARKER}1"/>')
        + f'<w:p><w:bookmarkStart w:id="1234567" w:name="{MARKER}"/>{make_run("Loud", emphasis)}'
        '<w:bookmarkEnd w:id="1234567"/><w:r><w:footnoteReference w:id="1"/></w:r>'
        f'<w:hyperlink r:id="link">{make_run(" sheet ", "<w:i/>")}</w:hyperlink>'
        f"{make_field(f'ADDIN ZOTERO_ITEM {MARKER} users/1234567', '(Board) ')}"
        f"{make_field(f'PAGEREF {MARKER} \\h', '1')}</w:p>"
        + make_paragraph("Item", '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1234567"/></w:numPr>')
        + '<w:tbl><w:tblPr><w:tblBorders><w:top w:val="double" w:sz="12"/></w:tblBorders></w:tblPr>'
        '<w:tblGrid><w:gridCol w:w="3000"/></w:tblGrid><w:tr><w:tc><w:tcPr>'
        f'<w:shd w:val="clear" w:fill="FFFF00"/></w:tcPr>{make_paragraph("Cell")}</w:tc></w:tr>'
        f'</w:tbl><w:sdt><w:sdtPr><w:alias w:val="{MARKER}"/></w:sdtPr><w:sdtContent>'
        f"{make_paragraph('Control')}</w:sdtContent></w:sdt><w:p>{make_picture()}</w:p>"
        f'<w:p><w:r><mc:AlternateContent><mc:Choice Requires="wps">{text_box[5:-6]}</mc:Choice>'
        f"<mc:Fallback><w:t>{MARKER}</w:t></mc:Fallback></mc:AlternateContent></w:r></w:p>"
        f'<w:p><w:r><w:pict><v:rect id="{MARKER}" style="width:90pt;height:30pt" '
        f'fillcolor="#00ff00"><v:textbox><w:txbxContent>{make_paragraph("Legacy")}</w:txbxContent>'
        "</v:textbox></v:rect></w:pict></w:r></w:p>"
        "<w:p><m:oMath><m:f><m:num><m:r><m:t>x</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r>"
        '</m:den></m:f></m:oMath><w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r></w:p>'
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:footerReference w:type="first" r:id="footer"/><w:pgSz w:w="9000" w:h="12000"/>'
        "</w:sectPr>"
    )
    return build_members(
        body,
        links={"link": f"https://example.org/{MARKER}"},
        image=encode_image("PNG") + MARKER.encode(),
        header=f"<w:p>{make_run('Page ')}{make_field('PAGE', '7')}</w:p>",
        footer=make_paragraph(MARKER),
        footnotes='<w:footnote w:type="separator" w:id="-1"><w:p/></w:footnote>'
        '<w:footnote w:type="continuationSeparator" w:id="0"><w:p/></w:footnote>'
        f'<w:footnote w:id="1">{make_paragraph("Noted")}</w:footnote>'
        f'<w:footnote w:id="2">{make_paragraph(MARKER)}</w:footnote>',
        styles='<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>'
        "</w:rPr></w:rPrDefault></w:docDefaults>"
        f'<w:style w:type="paragraph" w:styleId="{MARKER}1"><w:name w:val="{MARKER} quote"/>'
        f'<w:basedOn w:val="{MARKER}2"/><w:pPr><w:jc w:val="center"/></w:pPr></w:style>'
        f'<w:style w:type="paragraph" w:styleId="{MARKER}2"><w:name w:val="{MARKER} base"/>'
        '<w:rPr><w:i/></w:rPr></w:style><w:style w:type="paragraph" w:styleId="Unused">'
        '<w:name w:val="Title"/></w:style>',
        numbering='<w:abstractNum w:abstractNumId="1234567"><w:lvl w:ilvl="0"><w:start w:val="4"/>'
        '<w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl><w:lvl w:ilvl="1">'
        f'<w:lvlText w:val="{MARKER} %2"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1234567"><w:abstractNumId w:val="1234567"/></w:num>',
        settings=f'<w:docVars><w:docVar w:name="user" w:val="{MARKER}"/></w:docVars>',
    )


def convert_to_strict(members):
    pattern = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument|drawingml)/2006"
    return {name: re.sub(pattern, rb"purl.oclc.org/ooxml/\1", v) for name, v in members.items()}


def rebuild(members):
    """Return the output file and its notices, joined."""
    word_file = DocxWriter("a.docx", build_zip(members))
    return word_file.build_file([]), "\n".join(word_file.notices)


def read_members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def find_leaks(data):
    pattern = re.compile(f"{MARKER}|1234567".encode(), re.I)
    return [
        name for name, part in read_members(data).items() if pattern.search(name.encode() + part)
    ]


def read_image(data):
    (image,) = (part for name, part in read_members(data).items() if "media" in name)
    return Image.open(io.BytesIO(image))


def test_only_displayed_content_is_copied():
    members = build_rich_members()
    output, notices = rebuild(members)
    assert find_leaks(output) == []
    source, result = read_docx(build_zip(members)), read_docx(output)
    assert (result.text, result.blocks) == (source.text, source.blocks)
    assert [style.name for style in docx.Document(io.BytesIO(output)).styles] == [
        "Quotation Style 1",
        "Style 2",
    ]
    assert b"PAGEREF _Ref1 \\h" in read_members(output)["word/document.xml"]
    for expected in (f"example.org/{MARKER}", "field codes", "alt text", "text boxes", "equations"):
        assert expected in notices


def test_names_outside_the_body_are_listed_as_details():
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    members = build_members(make_paragraph("John Doe") + section, header=make_paragraph("Jane Roe"))
    (detail,) = DocxWriter("a.docx", build_zip(members)).details
    assert (detail.kind, detail.text, detail.places) == ("name", "Jane Roe", ())


def test_strict_open_xml_gives_the_same_output():
    members = build_rich_members()
    assert rebuild(convert_to_strict(members)) == rebuild(members)


def iterate_allowed_attributes():
    for element_name, rules in load_element_rules().items():
        for name, rule in rules.items():
            if rule.value_type != "label":  # displayed text
                yield get_qualified_name(element_name), get_qualified_name(name)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([0.02, 0.2, 1]))
def test_a_marker_in_any_attribute_element_or_part_is_removed(seed, probability):
    generator, members = random.Random(seed), build_rich_members()
    allowed_attributes = list(iterate_allowed_attributes())
    for name in [name for name in members if re.fullmatch(r"word/.*\.xml", name)]:
        # Undisplayed text is covered elsewhere, since a mutation can make it visible.
        source = re.sub(rf'(>|lvlText w:val="){MARKER}', r"\1", members[name].decode())
        root = etree.fromstring(source)
        for element in list(root.iter()):
            for key, value in element.items():
                if generator.random() < probability and element.tag != f"{W}lvlText":
                    element.set(key, generator.choice([MARKER, value + MARKER, f"a:{MARKER}"]))
            if generator.random() < probability:
                element.set(
                    generator.choice([MARKER, f"{W}{MARKER}", f"{{urn:{MARKER}}}a"]), MARKER
                )
                if etree.QName(element).localname != "t":
                    element.text = MARKER
                tag, key = generator.choice(allowed_attributes)
                for child in (
                    etree.Element(tag, {key: MARKER}, nsmap={MARKER: NAMESPACES["w"]}),
                    etree.Element(f"{{urn:{MARKER}}}{MARKER}"),
                    etree.Comment(MARKER),
                    etree.ProcessingInstruction(MARKER),
                ):
                    child.tail = MARKER
                    element.append(copy.copy(child))
        members[name] = etree.tostring(root)
    members[f"customXml/{MARKER}.xml"] = MARKER.encode()
    output, _ = rebuild(members)
    assert find_leaks(output) == []
    assert "Pumps" in read_docx(output).text
    file = DocxWriter("a.docx", build_zip(members)).read_tree()
    assert find_leaks(file.build_file(file.tree)) == []


@pytest.mark.parametrize("template", ["{}", "1 {}", "#{}", "width:{};{}:1pt", "val {}", "Arial {}"])
def test_every_allowed_attribute_rejects_free_text(template):
    members = build_members(make_paragraph("Text"))
    root = etree.fromstring(members["word/document.xml"])
    for tag, key in iterate_allowed_attributes():
        etree.SubElement(root[0], tag, {key: template.format(MARKER, MARKER)})
    assert find_leaks(rebuild(members | {"word/document.xml": root})[0]) == []


@pytest.mark.parametrize("is_field", [False, True])
@pytest.mark.parametrize("replacement", [None, "", "the sheet", "example.org/Jane"])
def test_a_link_survives_only_if_the_final_text_shows_its_target(is_field, replacement):
    text = f"example.org/{MARKER}"
    link = f'<w:hyperlink r:id="link">{make_run(text)}</w:hyperlink>'
    link = make_field(f'HYPERLINK "https://{text}" \\o "1234567"', text) if is_field else link
    members = build_members(f"<w:p>{make_run('See ')}{link}</w:p>", {"link": f"https://{text}"})
    word_file = DocxWriter("a.docx", build_zip(members))
    if replacement is None:
        content = b"".join(read_members(word_file.build_file([])).values())
        assert f"https://{text}".encode() in content
        assert b"1234567" not in content
    else:
        output = word_file.build_file([Edit(4, 4 + len(text), replacement, "typed")])
        assert find_leaks(output) == []
        assert read_docx(output).text == f"See {replacement}".strip()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (make_field("IF", "yes", make_field("AUTHOR", MARKER)), "yes"),
        (make_field(f'PAGE \\# "{MARKER}"', "3"), "3"),
        (make_field(f'TOC \\t "{MARKER},1"', "Contents"), "Contents"),
        (f'<w:fldSimple w:instr="SEQ {MARKER}">{make_run("2")}</w:fldSimple>', "2"),
        (f'<w:fldSimple w:instr="MACROBUTTON {MARKER} Click here"/>', "Click here"),
        (make_field(MARKER, "unclosed").replace('"end"', '"begin"'), "unclosed"),
    ],
)
def test_a_field_keeps_its_display_but_no_free_text(content, expected):
    output, _ = rebuild(build_members(f"<w:p>{content}</w:p>"))
    assert find_leaks(output) == []
    assert read_docx(output).text == expected


def make_bound_control(xpath, text):
    properties = f'<w:sdtPr><w:dataBinding w:xpath="{xpath}"/></w:sdtPr>'
    return f"<w:sdt>{properties}<w:sdtContent>{make_run(text)}</w:sdtContent></w:sdt>"


@pytest.mark.parametrize("part", ["body", "table"])
@pytest.mark.parametrize(
    "content",
    [
        *(make_field(code, MARKER) for code in ("AUTHOR", "lastsavedby", "USERNAME \\* Upper")),
        *(make_field(code, MARKER) for code in ("FILENAME \\p", 'DOCPROPERTY "Company"')),
        make_field("INFO Author", MARKER),
        make_field("QUOTE", MARKER, make_field("AUTHOR", MARKER)),
        f'<w:fldSimple w:instr=" AUTHOR ">{make_field("QUOTE", MARKER)}</w:fldSimple>',
        make_bound_control("/ns1:coreProperties[1]/ns0:creator[1]", MARKER),
        make_bound_control("/ns0:Properties[1]/ns0:Company[1]", MARKER),
    ],
)
def test_the_result_of_an_identity_field_is_deleted_and_reported(content, part):
    body = f"<w:p>{make_run('By ')}{content}{make_run('today')}</w:p>"
    body = body if part == "body" else f"<w:tbl><w:tr><w:tc>{body}</w:tc></w:tr></w:tbl>"
    word_file = DocxWriter("a.docx", build_zip(build_members(body)))
    assert find_leaks(word_file.build_file([])) == []
    assert word_file.draft.text == "By today"
    assert MARKER in {item.code: item for item in word_file.notices}["docx_identity_fields_deleted"]


@pytest.mark.parametrize(
    "content",
    [
        make_field("TITLE", "Pumps"),
        make_field("DOCPROPERTY AuthorityCode", "Pumps"),
        make_bound_control("/ns1:coreProperties[1]/ns0:title[1]", "Pumps"),
    ],
)
def test_the_result_of_another_property_field_is_kept_and_reported(content):
    word_file = DocxWriter("a.docx", build_zip(build_members(f"<w:p>{content}</w:p>")))
    assert read_docx(word_file.build_file([])).text == "Pumps"
    assert "Pumps" in {item.code: item for item in word_file.notices}["docx_property_text_kept"]


@pytest.mark.parametrize(
    ("extension", "data", "expected"),
    [
        ("html", f'<meta name="author" content="{MARKER}"><p>Inner</p>'.encode(), "Inner"),
        ("mht", f"From: {MARKER}\nContent-Type: text/html\n\n<p>Inner</p>".encode(), "Inner"),
        ("docx", build_zip(build_members(make_paragraph("Inner"))), "Inner"),
        ("rtf", rb"{\rtf1{\info{\author JaneRoe}}Inner}", ""),
    ],
    ids=["html", "mht", "docx", "rtf"],
)
def test_an_embedded_document_is_inlined_or_reported(extension, data, expected):
    members = build_members('<w:altChunk r:id="aFChunk"/>', extension=extension, aFChunk=data)
    output, notices = rebuild(members)
    assert find_leaks(output) == []
    assert read_docx(output).text == expected
    assert ("with all their text" in notices) == (not expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (make_drawing("http://example.org/chart", "<chart/>"), "charts"),
        (make_picture(), "vector or damaged pictures"),
        (make_picture().replace('r:embed="image"', 'r:link="link"'), "linked pictures"),
        (f"<w:unknown>{make_run('Text')}</w:unknown>", "text in unsupported elements"),
        ('<w:fldSimple w:instr="EQ \\f(1,2)"/>', "EQ fields"),
        ("<w:r><w:pict><v:shape><o:signatureline/></v:shape></w:pict></w:r>", "signature lines"),
        (make_run("Text", f'<w:rFonts w:ascii="{MARKER} Hand"/>'), f"{MARKER} Hand → Arial"),
    ],
    ids=lambda value: value[:24],
)
def test_lost_visible_content_is_reported(content, expected):
    svg = f"<svg><title>{MARKER}</title></svg>".encode()
    output, notices = rebuild(build_members(f"<w:p>{content}</w:p>", {"link": MARKER}, image=svg))
    assert find_leaks(output) == []
    assert expected in notices


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_a_picture_is_upright_and_has_no_metadata(image_format):
    exif, info = Image.Exif(), PngImagePlugin.PngInfo()
    exif[315], exif[274] = MARKER, 6
    info.add(b"prVt", MARKER.encode())
    data = encode_image(
        image_format, exif=exif, pnginfo=info, comment=MARKER, icc_profile=MARKER.encode()
    )
    output, _ = rebuild(build_members(f"<w:p>{make_picture()}</w:p>", image=data + b"1234567"))
    image, frame = read_image(output), docx.Document(io.BytesIO(output)).inline_shapes[0]
    assert find_leaks(output) == []
    assert (image.size, dict(image.getexif())) == ((20, 40), {})
    assert image.getpixel((10, 5))[0] > 200 > image.getpixel((10, 35))[0]
    assert (frame.width, frame.height) == (900000, 1800000)


def test_a_frame_that_already_rotates_the_picture_is_respected():
    exif = Image.Exif()
    exif[274] = 6
    body = f"<w:p>{make_picture(rotation=5400000)}</w:p>"
    output, _ = rebuild(build_members(body, image=encode_image("JPEG", exif=exif)))
    assert read_image(output).size == (40, 20)


def test_cropped_and_transparent_pixels_are_removed():
    image, data = Image.new("RGBA", (40, 20), (9, 9, 9, 0)), io.BytesIO()
    image.paste("red", (0, 0, 20, 20))
    image.save(data, "PNG")
    body = f"<w:p>{make_picture('l="50000"')}</w:p>"
    output, notices = rebuild(build_members(body, image=data.getvalue()))
    assert read_image(output).getcolors() == [(400, (0, 0, 0, 0))]
    assert b"50000" not in read_members(output)["word/document.xml"]
    assert "cropped" in notices


@pytest.mark.parametrize("side_length", [9_000, 12_000, 100_000])
def test_a_picture_bomb_is_refused_before_decoding(side_length):
    data = encode_image("PNG")
    header = b"IHDR" + struct.pack(">II", side_length, side_length) + data[24:29]
    data = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    with pytest.raises(InputError, match="80,000,000 pixels"):
        rebuild(build_members(f"<w:p>{make_picture()}</w:p>", image=data))


def build_word_template_document():
    document, output = docx.Document(), io.BytesIO()
    document.add_heading("Pumps", 0)
    document.add_heading("Tests", 1)
    for style in ("Normal", "Intense Quote", "List Bullet", "List Number", "List Number 2"):
        document.add_paragraph("The pumps are overdue.", style)
    for cell in document.add_table(2, 2, "Light Grid Accent 2")._cells:
        cell.text = "Cell"
    document.save(output)
    return output.getvalue()


def test_libreoffice_renders_the_output_like_the_draft(tmp_path):
    if not (executable := shutil.which("soffice")):
        assert os.environ.get("QUILLPRINT_NEEDS_LIBREOFFICE") != "1", "soffice is not installed"
        pytest.skip("soffice is not installed")
    drafts = {"rich": build_zip(build_rich_members()), "template": build_word_template_document()}
    for name, data in drafts.items():
        (tmp_path / f"{name}-draft.docx").write_bytes(data)
        writer = DocxWriter(name, data)
        (tmp_path / f"{name}-output.docx").write_bytes(writer.build_file([]))
        file = writer.read_tree()
        (tmp_path / f"{name}-tree.docx").write_bytes(file.build_file(file.tree))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [executable, profile, "--headless", "--convert-to", "pdf", *tmp_path.glob("*.docx")]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    for name, stage in itertools.product(drafts, ("output", "tree")):
        (draft,), (output,) = (
            pypdfium2.PdfDocument(tmp_path / f"{name}-{suffix}.pdf") for suffix in ("draft", stage)
        )
        text = output.get_textpage().get_text_range()
        expected = ("Page 1", "IV.", "Boxed", "Legacy", "Noted") if name == "rich" else ("Cell",)
        assert [word for word in expected if word not in text] == []
        pages = (page.render().to_pil().convert("RGB") for page in (draft, output))
        assert ImageChops.difference(*pages).getbbox() is None


def rebuild_xml(body, **parts):
    """Return the output's XML parts as one string, and the notices by code."""
    file = DocxWriter("draft.docx", build_zip(build_members(body, **parts)))
    with zipfile.ZipFile(io.BytesIO(file.build_file([]))) as archive:
        trees = [etree.fromstring(archive.read(name)) for name in archive.namelist()]
    xml = "".join(etree.tostring(tree, encoding="unicode") for tree in trees)
    return xml, {notice.code: notice for notice in file.notices}


def test_invisible_characters_are_removed_from_every_part():
    split_emoji = make_run("👩") + make_run("\u200d", "<w:b/>") + make_run("🔧")
    xml, notices = rebuild_xml(
        f"<w:tbl><w:tr><w:tc>{make_paragraph('Ce\u200b\U000e005all')}</w:tc></w:tr></w:tbl>"
        f"<w:p>{split_emoji}<w:r><w:softHyphen/><w:pict><v:shape>"
        '<v:textpath string="Dra\u2060ft"/></v:shape></w:pict></w:r></w:p>'
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>',
        header=make_paragraph("Hea\u200dder"),
    )
    assert all(word in xml for word in ("Cell", "Draft", "Header"))
    assert xml.count("\u200d") == 1
    assert "softHyphen" not in xml
    assert "invisible characters" in notices["docx_rebuilt"]


@pytest.mark.parametrize(
    "body",
    [
        f"<w:p>{make_field('SET sender x', MARKER)}</w:p>",
        f"<w:p>{make_field('ASK sender Name?', MARKER)}</w:p>",
        '<w:p><m:oMath><m:phant><m:phantPr><m:show m:val="0"/></m:phantPr>'
        f"<m:e><m:r><m:t>{MARKER}</m:t></m:r></m:e></m:phant></m:oMath></w:p>",
        f'<w:p><w:r><w:pict><v:shape><v:textpath on="f" string="{MARKER}"/></v:shape></w:pict>'
        "</w:r></w:p>",
        '<w:tbl><w:tblPr><w:tblStyle w:val="Hidden"/></w:tblPr>'
        f"<w:tr><w:tc>{make_paragraph(MARKER)}</w:tc></w:tr></w:tbl>",
    ],
)
def test_text_that_is_stored_but_not_displayed_is_removed(body):
    style = '<w:style w:type="table" w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
    xml, notices = rebuild_xml(make_paragraph("Pumps") + body, styles=style)
    assert MARKER not in xml
    assert "hidden text" in notices["docx_rebuilt"]


def test_reference_to_an_assigned_value_becomes_text():
    xml, _ = rebuild_xml(
        f'<w:p><w:bookmarkStart w:id="1" w:name="city"/>{make_field("SET city Oslo", "Oslo")}'
        f'<w:bookmarkEnd w:id="1"/>{make_field("REF city", "Oslo")}</w:p>'
    )
    assert xml.count("Oslo") == 1
    assert "fldChar" not in xml


def test_white_and_tiny_text_is_reported_unless_shaded():
    white = '<w:color w:val="ffffff"/>'
    _, notices = rebuild_xml(
        f"<w:p>{make_run('Plain')}{make_run('White', white)}"
        f"{make_run('Tiny', '<w:sz w:val="2"/>')}</w:p>"
        '<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:val="clear" w:fill="000080"/></w:tcPr>'
        f"<w:p>{make_run('Shaded', white)}</w:p></w:tc></w:tr></w:tbl>"
    )
    assert notices["docx_illegible_text_kept"].endswith("“White”, “Tiny”")


def edit_tree(members, edit_node):
    """Return the XML parts of the file in which each node is replaced by ``edit_node(node)``."""

    def visit(node):
        children = (new for child in node.content for new in edit_node(visit(child)))
        return replace(node, content=tuple(children))

    file = DocxWriter("a.docx", build_zip(members)).read_tree()
    parts = read_members(file.build_file(visit(file.tree)))
    return {name.removeprefix("word/"): data.decode("latin-1") for name, data in parts.items()}


def test_a_tree_has_the_text_and_constraints_of_the_draft():
    writer = DocxWriter("a.docx", build_word_template_document())
    file = writer.read_tree()
    assert TreeText("a", file.tree).draft.text == writer.draft.text
    assert [(block.type, block.attrs.get("list")) for block in file.tree.content[1:7]] == [
        ("heading", None),
        *[("paragraph", kind) for kind in (None, None, "bullet", "number", "number")],
    ]
    assert read_docx(file.build_file(file.tree)) == read_docx(writer.build_file([]))


def test_deleted_objects_leave_no_part_behind():
    parts = edit_tree(build_rich_members(), lambda node: [node] * (node.type != "object"))
    assert [name for name in parts if "media" in name] == []
    assert not re.search("Noted|Boxed|Legacy", "".join(parts.values()))


def test_copied_objects_get_their_own_ids():
    parts = edit_tree(build_rich_members(), lambda node: [node] * (1 + (node.type == "object")))
    assert re.findall(r'footnoteReference w:id="(\d)"', parts["document.xml"]) == ["1", "2"]
    assert parts["footnotes.xml"].count("Noted") == 2
    shape_ids = re.findall(r'docPr id="(\d+)"', parts["document.xml"])
    assert len(shape_ids) == len(set(shape_ids)) == 4


def test_a_deleted_section_break_takes_its_header_along():
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    body = make_paragraph("One", section) + make_paragraph("Two") + "<w:sectPr/>"
    members = build_members(body, header=make_paragraph("Jane"))
    copied = edit_tree(members, lambda node: [node] * (1 + (node.type == "paragraph")))
    assert (copied["document.xml"].count("<w:sectPr"), "header1.xml" in copied) == (2, True)
    deleted = edit_tree(members, lambda node: [node] * (node.type != "block_object"))
    assert "Jane" not in "".join(deleted.values())


@pytest.mark.parametrize(("new_text", "field_count"), [("1", 1), ("one", 0), ("", 0)])
def test_a_field_is_kept_only_with_its_result(new_text, field_count):
    parts = edit_tree(
        build_rich_members(),
        lambda node: [replace(node, text=new_text) if node.text == "1" else node],
    )
    assert parts["document.xml"].count("PAGEREF _Ref1") == field_count
    assert parts["document.xml"].count("<w:fldChar") == 3 * field_count
    assert parts["document.xml"].count("<w:bookmark") == 2 * field_count


def test_a_table_of_contents_survives_the_deletion_of_its_first_entry():
    begin, end = make_field('TOC \\o "1-3"', "@").split(make_run("@"))
    link = '<w:hyperlink w:anchor="b">{}</w:hyperlink>'.format
    body = (
        f"<w:p>{begin}{link(make_run('First'))}</w:p>"
        f"<w:p>{link(make_run('Second') + make_field('PAGEREF b', '2'))}</w:p>"
        f"<w:p>{link(make_run('Third'))}{end}</w:p>"
        f'<w:p><w:bookmarkStart w:id="1" w:name="b"/><w:bookmarkEnd w:id="1"/>'
        f"{make_run('Body')}</w:p>"
    )
    xml = edit_tree(build_members(body), lambda node: [node] * (node.text != "First"))
    tokens = re.findall(
        r"begin|\bend|TOC|PAGEREF|Second|Third|Body|/w:hyperlink|kStart", xml["document.xml"]
    )
    assert " ".join(tokens) == (
        "begin TOC Second begin PAGEREF end /w:hyperlink Third /w:hyperlink end kStart Body"
    )


@pytest.mark.parametrize("text", ["jane@example.org", "the editor"])
@pytest.mark.parametrize("is_field", [False, True])
def test_a_link_in_a_tree_is_written_only_if_its_text_shows_the_target(text, is_field):
    address = "jane@example.org"
    link = f'<w:hyperlink r:id="link">{make_run(address)}</w:hyperlink>'
    link = make_field(f'HYPERLINK "mailto:{address}"', address) if is_field else link
    members = build_members(f"<w:p>{link}</w:p>", {"link": f"mailto:{address}"})
    parts = edit_tree(members, lambda node: [replace(node, text=text) if node.text else node])
    assert ("mailto:" in "".join(parts.values())) == (text == address)


def test_merged_cells_and_short_rows_are_written_back():
    def make_cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{make_paragraph(text)}</w:tc>"

    rows = (
        make_cell("A", '<w:gridSpan w:val="2"/><w:vMerge w:val="restart"/>') + make_cell("B"),
        make_cell("", '<w:gridSpan w:val="2"/><w:vMerge/>') + make_cell("C"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + make_cell("D"),
    )
    members = build_members(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>")
    xml = edit_tree(members, lambda node: [node])["document.xml"]
    tokens = re.findall(r'(?:Span|Merge|Before|After) w:val="(\w+)"|>([A-D])<', xml)
    assert " ".join(map("".join, tokens)) == "2 restart A B 2 continue C 1 1 D"


def test_a_tree_with_an_unknown_source_is_refused():
    file = DocxWriter("a.docx", build_word_template_document()).read_tree()
    text = Node("text", text="a", marks=(Mark("run", {"source": 10_000}),))
    with pytest.raises(InputError, match="another file"):
        file.build_file(Node("doc", content=(Node("paragraph", content=(text,)),)))


def test_typed_paragraphs_are_not_replayed_into_a_run():
    with pytest.raises(OutputError, match="add or join paragraphs"):
        DocxWriter("a.docx", build_word_template_document()).build_file(
            [Edit(2, 2, "\n\n", "typed")]
        )

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from quillprint.cli.output import print_content
from quillprint.reports.figures import open_figure, to_svg
from quillprint.reports.option_names import using_option_formatter
from quillprint.reports.page import (
    format_percent,
    get_environment,
    render_text_page,
    split_at_marks,
)
from quillprint.reports.terminal import render_table
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.results import Result, Signature


def draw_bar_chart(labels, values):
    with open_figure() as figure:
        figure.add_subplot().barh(labels, values)
        return to_svg(figure)


@given(st.text(max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))))
def test_marks_never_change_the_text(text, marks):
    assert "".join(segment for segment, _ in split_at_marks(text, marks)) == text


@pytest.mark.parametrize(
    ("fraction", "expected"),
    [(0, "0%"), (0.001, "<1%"), (0.5, "50%"), (0.999, ">99%"), (1, "100%")],
)
def test_a_fraction_is_never_rounded_to_certainty(fraction, expected):
    assert format_percent(fraction) == expected


def test_labels_stay_whole_and_stay_text():
    labels = [f"{n} Éléonore à l’hôtel, $x^2$ <script> & 今天 {'é' * 20}" for n in range(40)]
    svg = etree.fromstring(str(draw_bar_chart(labels, range(40))))
    assert set(labels) <= set(svg.itertext())
    assert svg.find(".//{*}script") is None


def test_two_figures_on_a_page_share_no_ids():
    first, second = (draw_bar_chart(["a"], [value]) for value in (1, 2))
    assert not set(re.findall(r' id="(.*?)"', first)) & set(re.findall(r' id="(.*?)"', second))


def test_a_long_table_keeps_its_columns_in_a_terminal_and_cuts_no_cell(capsys):
    print_content(
        render_table(
            ("Text", "Words"), [("今天\x1b", "1"), ("x" * 200, "2"), *[("a", "1,000")] * 200]
        )
    )
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:5] == [f"今天\ufffd{'1':>63}", f"{'x' * 200}{'2':>8}", f"a{'1,000':>67}"]
    assert len(lines) == 204


def test_a_long_table_on_a_page_says_what_it_leaves_out():
    html = get_environment().get_template("macros.html").module.table(["Text"], [["a"]] * 2345)
    assert (html.count("<td"), "And 345 more" in html) == (2000, True)


def test_a_page_exports_its_parts_with_options_spelled_for_the_interface():
    notice = Notice("example", t"Set {OptionRef('author')}.")
    signature = Signature(job="example", settings={}, seed=None, inputs={})
    with using_option_formatter(lambda reference: f"<{reference.name}>"):
        page = render_text_page("A & B", Result(signature=signature, notices=(notice,)), "</main>")
    assert page.startswith("<!doctype html>")
    assert all(part in page for part in page.parts.values())
    assert "<h1>A &amp; B</h1>" in page.parts["header"]
    assert "&lt;/main&gt;" in page.parts["main"]
    assert "Set &lt;author&gt;." in page.parts["header"]

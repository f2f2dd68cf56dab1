from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from rapier import Fill, Rapier
from rapier.notebook import highlight
from rapier.rules import parse_model


def test_a_notebook_shows_fills_and_takes_markup_for_text():
    model = Rapier.from_model(parse_model('rapier-rules 1\nslot "<city>"\n  [word=in] <[]>'))
    html = model.highlight("🎉 <img src=x> in Oslo")._repr_html_()
    mark = ElementTree.fromstring(html).find("mark")
    assert (mark.text, mark.find("span").text) == ("Oslo", "<city>")
    assert "&lt;img" in html
    assert model.highlight(["in Rome", "in Oslo"]).count("<mark") == 2


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 3))))
def test_overlapping_fills_neither_lose_nor_repeat_text(places):
    text = "a<b>&c 'd\" efg"
    fills = [Fill("x", "", start, start + length, 1.0, ()) for start, length in places]
    page = ElementTree.fromstring(highlight([text], [fills], ["x"]))
    assert len(page.findall("mark/span")) == len(fills)
    assert (page.text or "") + "".join(mark.text + (mark.tail or "") for mark in page) == text

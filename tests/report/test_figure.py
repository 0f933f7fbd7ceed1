from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from letdgl.cache.folder import Cache
from letdgl.inspection.search import view_pairs
from letdgl.report.pages.figure import write_figure
from tests.report.geometry import drawing_faults
from tests.report.samples import HOSTILE_PAIR, HOSTILE_SHOWN, HOTEL, PAIR, text_view

MANY_SENSES = [["很长的义原" * 20, *(f"WIDE|义原{i}" for i in range(8))]] * 40
CROWDED = replace(
    PAIR, b=text_view("打" * 12, {"jieba": ["打" * 11, "打"]}, dict.fromkeys(["打", "打" * 11], MANY_SENSES))
)


def figure_of(view):
    write_figure(Path("figure.svg"), view)
    return ElementTree.parse("figure.svg").getroot()


def texts_in(root, kind):
    groups = root.findall(f".//*[@class='{kind}']")
    return [["".join(text.itertext()) for text in group.findall("{*}text")] for group in groups]


def test_the_figure_has_every_word_edge_and_sense():
    root = figure_of(PAIR)
    assert texts_in(root, "word") == [
        ["北京", "PT", "1"],
        ["北京人", "J"],
        ["人", "T"],
        ["人和宾馆", "P"],
        ["和", "JT", "2"],
        ["宾馆", "JT"],
        ["苹果", "J", "2"],
        ["4G", "J"],
    ]
    edges = [edge.get("data-words") for edge in root.findall(".//*[@class='edge']")]
    assert edges == [f"{earlier} {later}" for earlier, later in [*HOTEL.edges, (0, 1)]]
    assert "".join(text.text for text in root.findall(".//*[@class='character']")) == "北京人和宾馆苹果␣4G"
    assert texts_in(root, "senses") == [
        ["北京", "1", "地方", "国都"],
        ["和", "1", "2", "功能词", "和谐", "关系"],
        ["苹果", "1", "2", "电脑", "能", "水果"],
    ]


def test_the_figure_counts_the_senses_that_it_leaves_out():
    assert texts_in(figure_of(CROWDED), "senses")[-1][-1] == "and 35 more senses"


def test_markup_stays_text():
    root = figure_of(HOSTILE_PAIR)
    assert HOSTILE_SHOWN in root.find("{*}desc").text
    assert texts_in(root, "senses")[0][-1] == "<b>"
    tags = {element.tag.partition("}")[2] for element in root.iter()}
    assert tags == {"svg", "title", "desc", "g", "rect", "circle", "path", "text", "tspan"}


def test_nothing_overlaps_or_is_cut_off(open_page, hard_cache):
    for view in [CROWDED, HOSTILE_PAIR, *view_pairs(hard_cache, range(len(hard_cache)))]:
        figure_of(view)
        assert drawing_faults(open_page("figure.svg")) == []


def test_inspect_draws_the_pair_asked_for(cli, tiny_cache):
    cli("inspect", tiny_cache, "--pair", 2, "--svg", "out/pair.svg").ok()
    pair = list(Cache(tiny_cache).pairs())[2]
    assert ElementTree.parse("out/pair.svg").find("{*}desc").text == f"A: {pair.a}\nB: {pair.b}"

import logging
import pickle
import shutil
import time
import zipfile
from collections import OrderedDict
from pathlib import Path

import pytest

from letdgl.errors import LetdglError
from letdgl.lexicon.sources import load_lexicon
from letdgl.limits import MAX_SENSES_PER_WORD
from tests.support.hownet import SENSES, hownet_server, write_archive


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("LETDGL_HOME", str(tmp_path / "home"))
    with hownet_server(tmp_path) as serving:
        yield serving


@pytest.fixture
def resources(tmp_path):
    return tmp_path / "library" / "resources"


def loaded():
    return dict(load_lexicon(["openhownet"]).entries())


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-5])


def test_hownet_is_downloaded_once_and_its_senses_are_kept_as_our_own_file(server, tmp_path, capsys):
    assert loaded() == SENSES
    assert capsys.readouterr().out == ""
    server.archive.unlink()
    shutil.rmtree(tmp_path / "library")
    assert loaded() == SENSES


def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(server, resources, tmp_path):
    by_hand = server.archive.rename(tmp_path / "by-hand.zip")
    with pytest.raises(
        LetdglError, match=rf"404.*--lexicon none.*resources\.zip and unzip it into {resources}"
    ):
        loaded()
    shutil.unpack_archive(by_hand, resources)
    assert loaded() == SENSES


@pytest.mark.parametrize("fault", ["silent", "stalled", "cut", "unsized and cut"])
def test_a_broken_download_ends_soon_leaves_nothing_and_is_tried_again(server, resources, monkeypatch, fault):
    monkeypatch.setattr("letdgl.lexicon.hownet.download._SECONDS_OF_SILENCE", 0.5)
    server.fault = fault
    started = time.monotonic()
    with pytest.raises(LetdglError, match="Cannot get HowNet's data"):
        loaded()
    assert time.monotonic() - started < 5
    assert not list(resources.glob("*"))
    server.fault = None
    assert loaded() == SENSES


class Touching:
    def __reduce__(self):
        return open, ("touched", "w")


@pytest.mark.parametrize("name", ["sememe_all", "HowNet_dict_complete"])
@pytest.mark.parametrize("is_brought", [False, True])
def test_a_pickle_that_holds_code_is_not_run(server, resources, name, is_brought):
    with zipfile.ZipFile(server.archive) as archive:
        files = {each: archive.read(each) for each in archive.namelist()} | {name: pickle.dumps([Touching()])}
    with zipfile.ZipFile(server.archive, "w") as archive:
        for each, content in files.items():
            archive.writestr(each, content)
    if is_brought:
        shutil.unpack_archive(server.archive, resources)
        server.archive.unlink()
    with pytest.raises(LetdglError, match=r"would run code \(_?io.open\)"):
        loaded()
    assert not Path("touched").exists()


def test_pickled_containers_are_data(server, resources):
    shutil.unpack_archive(server.archive, resources)
    server.archive.unlink()
    sememes = resources / "sememe_all"
    sememes.write_bytes(pickle.dumps(OrderedDict(pickle.loads(sememes.read_bytes())), protocol=2))
    assert loaded() == SENSES


def test_a_download_of_unstated_size_is_taken(server):
    server.fault = "unsized"
    assert loaded() == SENSES


@pytest.mark.parametrize("name", ["sememe_all", "sememe_triples_taxonomy.txt", "HowNet_dict_complete"])
def test_a_file_that_the_library_left_cut_short_is_fetched_again(server, resources, caplog, name):
    shutil.unpack_archive(server.archive, resources)
    cut_short(resources / name)
    assert loaded() == SENSES
    assert "cannot be read" in caplog.text


def test_our_own_file_is_made_again_when_a_copy_cut_it_short(server, tmp_path, caplog):
    loaded()
    (converted,) = (tmp_path / "home").glob("hownet*.jsonl")
    cut_short(converted)
    assert loaded() == SENSES
    assert "cut short" in caplog.text


def test_downloading_and_loading_show_progress(server, caplog, capsys):
    caplog.set_level(logging.INFO, logger="letdgl")
    loaded()
    assert "Downloading HowNet: 1/1 kB" in capsys.readouterr().err
    assert "Loading HowNet" in caplog.text and "Converting HowNet's 3 senses" in caplog.text


def test_english_words_have_senses_and_phrases_are_left_out(server):
    definitions = [
        ("苹果手机", "iPhone", "{tool|用具}"),
        ("IPHONE", "apple phone", "{computer|电脑}"),
        ("卡拉 OK", " karaoke ", "{sing|唱}"),
    ]
    write_archive(server.archive, definitions)
    assert loaded() == {"苹果手机": [["用具"]], "iphone": [["用具"], ["电脑"]], "karaoke": [["唱"]]}


def test_a_word_with_too_many_senses_loses_its_english_ones_and_stops_nothing(server, caplog):
    many = [(f"词{i}", ("ok", "OK")[i % 2], f"{{s{i}|义{i}}}") for i in range(MAX_SENSES_PER_WORD + 1)]
    at_the_limit = [("", "full", text) for *_, text in many[1:]]
    repeated = [("", "same", "{good|好}")] * len(many)
    write_archive(server.archive, [*many, *at_the_limit, *repeated, ("OK", "", "{good|好}")])
    words = loaded()
    assert words["ok"] == words["same"] == [["好"]] and words["词0"] == [["义0"]]
    assert len(words["full"]) == MAX_SENSES_PER_WORD
    assert f"more than {MAX_SENSES_PER_WORD} senses: ok." in caplog.text


@pytest.mark.parametrize(
    "definition",
    [
        "{tree|树};{fruit|水果}",
        "{tree|树:modifier={fruit|水果}};{tree|树}",
        "{~};{tree|树:modifier={fruit|水果}}",
        '{tree|树:modifier="fruit|水果"}RMK="not {computer|电脑}"',
    ],
)
def test_a_sense_has_every_sememe_of_its_definition_and_none_of_its_remark(server, definition):
    write_archive(server.archive, [("苹果", "", definition)])
    assert loaded() == {"苹果": [["树", "水果"]]}


def test_only_sememes_that_share_a_chinese_name_carry_their_english_one(server):
    write_archive(server.archive, [("花", "", "{flower|花:host={tree|树}}"), ("花", "", "{spend|花}")])
    assert loaded() == {"花": [["flower|花", "树"], ["spend|花"]]}

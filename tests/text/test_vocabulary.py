import numpy as np
import pytest

from letdgl.text.vocabulary import Vocabulary, WordTable

SOURCE = WordTable({"退款": 0, "退": 1, "ab": 2}, np.array([[7, 1], [8, 2], [9, 3]]), {"total": 24})


def content(vocabulary):
    return {word: vocabulary.values[id_].tolist() for word, id_ in vocabulary.words.items()}, vocabulary.notes


EXPECTED = ({"退款": [7, 1], "退": [8, 2], "ab": [9, 3]}, {"total": 24})


@pytest.fixture(autouse=True)
def _an_empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("LETDGL_HOME", str(tmp_path / "home"))


def test_it_is_read_from_its_source_once():
    assert content(Vocabulary("few", lambda: SOURCE)) == EXPECTED
    assert content(Vocabulary("few", pytest.fail)) == EXPECTED


@pytest.mark.parametrize("damage", [lambda _: b"", lambda kept: kept[:-9], lambda kept: kept[::-1]])
def test_a_damaged_one_is_made_again(tmp_path, damage):
    Vocabulary("few", lambda: SOURCE)
    (path,) = (tmp_path / "home" / "vocabularies").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert content(Vocabulary("few", lambda: SOURCE)) == EXPECTED


def test_a_home_that_cannot_be_written_costs_only_time(tmp_path, caplog):
    (tmp_path / "home").write_text("a file")
    assert content(Vocabulary("few", lambda: SOURCE)) == EXPECTED
    assert "LETDGL_HOME" in caplog.text

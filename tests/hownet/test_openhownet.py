import shutil

import pytest

from letdgl.errors import LetdglError
from letdgl.hownet.sources import load_lexicon
from tests.support.hownet import SENSES, hownet_server


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("LETDGL_HOME", str(tmp_path / "home"))
    with hownet_server(tmp_path) as served:
        yield served


def test_the_library_downloads_once_and_its_senses_are_kept_as_our_own_file(archive, tmp_path, capsys):
    assert dict(load_lexicon(["openhownet"]).entries()) == SENSES
    assert capsys.readouterr().out == ""
    archive.unlink()
    shutil.rmtree(tmp_path / "library")
    assert dict(load_lexicon(["openhownet"]).entries()) == SENSES


def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(archive, tmp_path):
    content = archive.read_bytes()
    archive.unlink()
    with pytest.raises(LetdglError, match=rf"resources\.zip and unzip it into {tmp_path}/library/resources"):
        load_lexicon(["openhownet"])
    (tmp_path / "by-hand.zip").write_bytes(content)
    shutil.unpack_archive(tmp_path / "by-hand.zip", tmp_path / "library" / "resources")
    assert dict(load_lexicon(["openhownet"]).entries()) == SENSES

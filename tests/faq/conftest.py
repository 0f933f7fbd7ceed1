import shutil

import pandas as pd
import pytest

from letdgl import Faq
from tests.support.samples import FAQ_DEMO, LIBRARY_FAQ, write_pairs


@pytest.fixture(scope="session")
def model(tmp_path_factory, cli, aligned_run):
    """An export, which an index copies and need not convert."""
    folder = tmp_path_factory.mktemp("exports") / "aligned"
    cli("export", aligned_run, "--out", folder).ok()
    return folder


@pytest.fixture
def build(cli, model):
    def run(rows, *flags, out="index"):
        return cli(
            "faq", "build", write_pairs("faq.tsv", rows), "--run", model, "--out", out, "--json", *flags
        )

    return run


@pytest.fixture
def faq_of(model):
    def built(rows, out="index", **keywords):
        return Faq.build(pd.DataFrame(rows, columns=["question", "answer"]), out, run=model, **keywords)

    return built


@pytest.fixture(scope="session")
def _logged(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("indexes") / "logged"
    Faq.build(FAQ_DEMO / "faq.tsv", folder, run=model, log=FAQ_DEMO / "log.tsv")
    return folder


@pytest.fixture
def logged(_logged):
    """The sample's FAQ with its log, in the folder index."""
    return Faq.load(shutil.copytree(_logged, "index"))


@pytest.fixture(scope="session")
def library_index(tmp_path_factory, cli, aligned_run):
    folder = tmp_path_factory.mktemp("indexes") / "library"
    cli("faq", "build", LIBRARY_FAQ, "--run", aligned_run, "--out", folder).ok()
    return folder

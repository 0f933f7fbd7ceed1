import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from letdgl.cache import building
from letdgl.cache.folder import Cache
from letdgl.graph.backend import dgl
from letdgl.graph.views import view_pair
from letdgl.inspection.search import view_pairs
from letdgl.tables.pairs import Pair
from tests.support.samples import DEMO, INPUTS, folder_content, write_encoder, write_pairs
from tests.support.strategies import odd_texts

CLEAN = INPUTS / "clean.tsv"


@pytest.fixture
def build(cli, recipe_flags):
    return lambda *arguments: cli("build", *recipe_flags, *arguments)


def test_a_second_build_does_nothing(build, monkeypatch):
    folder = Path(build(CLEAN).ok().stdout.strip())
    assert folder.parent == Path("graphs")
    written = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    monkeypatch.setattr(building, "assemble", None)
    assert build(CLEAN).ok().stdout.strip() == str(folder)
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == written


@pytest.mark.parametrize("out", [[], ["--out", "cache"]])
def test_a_changed_input_or_recipe_is_never_served_from_an_old_cache(build, cli, out):
    def first_pair(*flags):
        return cli(
            "inspect", build("pairs.tsv", *out, *flags).ok().stdout.strip(), "--pair", 0, "--json"
        ).json()

    write_pairs("pairs.tsv", [("花呗分期", "好", 1)])
    assert first_pair()["label"] == 1
    write_pairs("pairs.tsv", [("花呗分期", "好", 0)])
    assert first_pair()["label"] == 0
    for term in ("呗分", "呗分期"):
        Path("terms.txt").write_text(term, encoding="utf-8")
        Path("own.jsonl").write_text(json.dumps({"word": term, "senses": [["借入"]]}))
        words = first_pair("--user-dict", "terms.txt", "--lexicon", "own.jsonl")["a"]["words"]
        assert [(w["text"], w["senses"]) for w in words if w["segmenters"] == ["user"]] == [
            (term, [["借入"]])
        ]


def test_encoders_with_one_vocabulary_share_a_cache(build, tmp_path):
    wider = write_encoder(tmp_path / "wider", width=32)
    config = json.loads((wider / "tokenizer_config.json").read_text())
    (wider / "tokenizer_config.json").write_text(json.dumps(config | {"do_lower_case": False}))
    assert build(CLEAN).ok().stdout == build(CLEAN, "--encoder", wider).ok().stdout


def test_plain_dgl_opens_a_shard(tiny_cache):
    (graph,), beside = dgl.load_graphs(str(tiny_cache / "shards" / "00000.bin"))
    assert sorted(graph.ntypes) == ["sememe", "sense", "token", "word"]
    assert len(beside["labels"]) == 60 and beside["counts"][:, 0].sum() == graph.num_nodes("token")


def test_the_summary_counts_what_is_there(build, cli):
    rows = [("苹果", "zzqx", 1), ("ZZQX", "苹果", 0), ("苹果", "zzqx", 1), ("一二三四五六七八", "好", 0)]
    result = build(
        write_pairs("p.tsv", rows), "--out", "cache", "--max-tokens", 9, "--segmenters", "jieba"
    ).ok()
    assert "1 of 4 pairs were truncated" in result.stderr
    summary = cli("inspect", "cache", "--json").json()
    expected = {
        "pairs": 4,
        "positives": 2,
        "duplicates": 2,
        "conflicts": 1,
        "truncated": 1,
        "disagreeing_texts": 0,
    }
    assert {key: summary[key] for key in expected} == expected
    assert summary["words_without_senses"][0] == ["zzqx", 3]
    assert summary["distributions"]["tokens_per_text"] == {"1": 1, "2": 3, "4": 3, "5": 1}
    assert summary["words_with_several_senses"] == 3
    build(write_pairs("other.tsv", [("zzqx", "苹果"), ("别的", "句子")]), "--out", "other").ok()
    assert cli("inspect", "cache", "--overlap", "other", "--json").json()["overlap"] == 3
    assert cli("inspect", "other", "--pair", 1, "--json").json()["label"] is None
    found = cli("inspect", "cache", "--find", "ＺZ", "--limit", 2, "--json").json()
    assert (found["matches"], [pair["index"] for pair in found["pairs"]]) == (3, [0, 1])


def test_traditional_script_hides_no_overlap_and_no_duplicate(cli, recipe_flags):
    write_pairs("train.tsv", [("图书馆几点开门", "何时开馆", 1)])
    write_pairs(
        "test.tsv", [("何時開館", "圖書館幾點開門", 1), ("图书馆几点开门", "何时开馆", 1), ("你", "我", 0)]
    )
    for name in ("train", "test"):
        cli("build", f"{name}.tsv", "--out", name, *recipe_flags).ok()
    summary = cli("inspect", "test", "--overlap", "train", "--json").json()
    assert (summary["overlap"], summary["duplicates"]) == (2, 1)


def test_disagreement_is_counted_over_the_real_segmenters(cli):
    write_pairs("p.tsv", [("南京市长江大桥", "你", 1)])
    cli("build", "p.tsv", "--lexicon", "sample", "--out", "cache").ok()
    assert cli("inspect", "cache", "--json").json()["disagreeing_texts"] == 1


def test_a_text_without_a_token_is_a_bad_row(build, cli):
    write_pairs("p.tsv", [("你好", "您好", 1), ("\u200b\x07", "好", 0)])
    assert "line 2" in build("p.tsv").refusal()
    build("p.tsv", "--skip-bad-rows", "--out", "cache").ok()
    assert len(Cache(Path("cache"))) == 1


def test_out_keeps_what_is_not_ours(build):
    Path("mine").mkdir()
    Path("mine/manifest.json").write_text("{}")
    assert "not a letdgl cache" in build(CLEAN, "--out", "mine").refusal()
    assert folder_content("mine") == {"manifest.json": b"{}"}
    build(CLEAN, "--out", "cache").ok()
    Path("cache/notes.txt").write_text("keep")
    build(DEMO / "dev.tsv", "--out", "cache").ok()
    assert Path("cache/notes.txt").read_text() == "keep" and len(Cache(Path("cache"))) == 60


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:120])


@pytest.mark.parametrize("damage", [flip_a_byte, cut_short, Path.unlink])
@pytest.mark.parametrize("name", ["shards/00000.bin", "texts/00000.json", "recipe/lexicon.json.gz"])
def test_damage_is_found_before_use_and_a_rebuild_mends_it(build, cli, tiny_cache, tiny_run, name, damage):
    shutil.copytree(tiny_cache, "cache")
    damage(Path("cache") / name)
    for command in (
        ["inspect", "cache", "--verify"],
        ["inspect", "cache", "--pair", 0],
        ["eval", tiny_run, "cache"],
    ):
        message = cli(*command).refusal()
        assert "is damaged" in message and "letdgl build" in message
    build(DEMO / "dev.tsv", "--out", "cache").ok()
    assert folder_content("cache") == folder_content(tiny_cache)


def test_a_cut_off_manifest_is_still_ours_to_rebuild(build, cli, tiny_cache):
    shutil.copytree(tiny_cache, "cache")
    cut_short(Path("cache/manifest.json"))
    assert "is damaged" in cli("inspect", "cache").refusal()
    build(DEMO / "dev.tsv", "--out", "cache").ok()
    assert folder_content("cache") == folder_content(tiny_cache)


@settings(max_examples=20)
@given(
    st.lists(
        st.builds(Pair, odd_texts, odd_texts, st.sampled_from([0, 0.25, 1]), st.integers(0, 99)), max_size=7
    )
)
def test_any_pair_survives_the_cache_unchanged(tmp_path_factory, tiny_recipe, assembler, drawn):
    pairs = [
        Pair("苹果", "好", 1),
        *(pair for pair in drawn if all(map(tiny_recipe.tokenizer.has_token, pair[:2]))),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "SHARD_PAIRS", 3)
        out = tmp_path_factory.mktemp("cache")
        cache = building.build_cache(pairs, tiny_recipe, name="", encoder="bilstm", out=out, workers=1)
    assert list(cache.pairs()) == pairs
    direct = [view_pair(assembler.table([pair]), tiny_recipe, i) for i, pair in enumerate(pairs)]
    assert list(map(asdict, view_pairs(cache, range(len(pairs))))) == list(map(asdict, direct))

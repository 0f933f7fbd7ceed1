import json
from pathlib import Path

from letdgl.config import RecipeConfig
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.sources import load_lexicon
from letdgl.text.normalise import normalise
from tests.support.hownet import hownet_server, write_archive
from tests.support.samples import DEMO, real_data

PLACEHOLDER = ["中国", "文字"]
HOWNET = {"嗎": [PLACEHOLDER], "爱": [["喜欢"]], "愛": [PLACEHOLDER], "汉字": [PLACEHOLDER]}
CLEAN = {"汉字": [PLACEHOLDER], "爱": [["喜欢"]]}


def lexicon_file(words, name="words.jsonl"):
    Path(name).write_text("".join(json.dumps({"word": w, "senses": s}) + "\n" for w, s in words.items()))
    return name


def entries(*sources, **keywords):
    return dict(load_lexicon(sources, normalise=normalise, **keywords).entries())


def test_a_placeholder_is_no_sense_in_a_lexicon_file():
    assert entries(lexicon_file(HOWNET)) == CLEAN
    assert entries(lexicon_file({"誰": [["China|中国", "character|文字"]], "爱": [["喜欢"]]})).keys() == {
        "爱"
    }


def test_a_placeholder_is_no_sense_in_the_authors_file():
    indexed = {"嗎": {"1": [1, 2]}, "爱": {"1": [3], "2": [2, 1]}, "汉字": {"1": [1, 2]}}
    Path("sense_dict.json").write_text(json.dumps(indexed))
    Path("vec.txt").write_text("中国 0\n文字 0\n喜欢 0\n", encoding="utf-8")
    assert entries("sense_dict.json", sememe_vectors="vec.txt") == CLEAN


def test_a_placeholder_is_no_sense_in_openhownet(tmp_path, monkeypatch):
    monkeypatch.setenv("LETDGL_HOME", str(tmp_path / "home"))
    definitions = [(word, "", "{character|文字:belong={China|中国}}") for word in ("嗎", "愛", "汉字")]
    with hownet_server(tmp_path) as server:
        write_archive(server.archive, [*definitions, ("爱", "", "{FondOf|喜欢}")])
        assert entries("openhownet") == CLEAN


def test_a_stray_variant_does_not_spoil_an_everyday_word():
    simplified = {f"词{number}": [["语言"]] for number in range(300)}
    found = entries(lexicon_file(simplified | {"却": [["但是"]], "卻": [["姓"]], "鹹": [["味道"]]}))
    assert (found["却"], found["咸"]) == ([["但是"]], [["味道"]])


def test_a_users_lexicon_in_traditional_script_adds_its_senses():
    own = lexicon_file({"蘋果": [["电影"]], "後": [["位置"]], "后": [["皇"]]})
    found = entries("sample", own)
    assert ["电影"] in found["苹果"] and len(found["苹果"]) == 3
    assert all(sense in found["后"] for sense in (["位置"], ["皇"]))


def test_a_stored_recipe_keeps_its_placeholders(cli, tiny_encoder, monkeypatch):
    flags = ["--lexicon", lexicon_file(HOWNET), "--segmenters", "jieba", "--encoder", tiny_encoder]
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("letdgl.lexicon.sources.cleaned", lambda entries, _: entries)
        cli("build", DEMO / "dev.tsv", "--out", "cache", *flags).ok()
        stored = Recipe.make(
            RecipeConfig(lexicon=["words.jsonl"], segmenters=["jieba"]), encoder=str(tiny_encoder)
        )
    assert stored.lexicon.senses("吗") == [PLACEHOLDER]
    assert Recipe.make(RecipeConfig(lexicon=["words.jsonl"]), encoder=None, base=stored) == stored
    trained = cli("train", "--train", "cache", "--dev", "cache", "--epochs", 1, "--out", "run", *flags)
    assert "holds HowNet's placeholder" in trained.ok().stderr
    (word,) = cli("explain", "run", "吗", "爱", "--json").json()["a"]["words"]
    assert word["senses"] == [PLACEHOLDER]


def test_the_real_lexicon_has_no_placeholder():
    lexicon = load_lexicon([str(real_data("hownet/word_senses.jsonl"))], normalise=normalise)
    assert [len(lexicon.senses(word)) for word in "吗谁爱"] == [0, 0, 5]


def test_a_sememe_that_hownet_spells_twice_is_the_one_that_a_user_names():
    senses = {
        "首尔": "South Korea|韩国",
        "韩元": "South_Korea|韩国",
        "泡菜": "韩国",
        "会": "meet|会",
        "能": "can|会",
    }
    lines = (json.dumps({"word": word, "senses": [[sememe]]}) for word, sememe in senses.items())
    Path("twins.jsonl").write_text("\n".join(lines))
    assert load_lexicon(["twins.jsonl"]).sememes == ["can|会", "meet|会", "韩国"]

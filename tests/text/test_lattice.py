import json

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from letdgl.errors import LetdglError
from letdgl.text.lattice import LatticeBuilder, cut_lattice
from letdgl.text.normalise import normalise
from letdgl.text.segmenters import load_segmenter, source_names
from letdgl.text.user_terms import TermFinder, read_user_terms
from tests.support.samples import real_data
from tests.support.strategies import odd_texts

THREE = ("jieba", "pkuseg", "thulac")


@pytest.fixture(scope="module")
def make_builder(real_recipe):
    def make(segmenters=None, *, chars=False, terms=(), max_tokens=128):
        return LatticeBuilder(
            normalise=normalise,
            tokenizer=real_recipe.tokenizer,
            segmenters={name: load_segmenter(name) for name in THREE} if segmenters is None else segmenters,
            chars=chars,
            user_words=TermFinder(terms).spans,
            max_tokens=max_tokens,
        )

    return make


def cut(lattice, keep):
    words = [word[1:] for word in lattice.words]
    return cut_lattice(
        lattice.text, normalise(lattice.text), lattice.tokens, words, keep=keep, length=lattice.length
    )


def forms(lattice):
    return [word.form for word in lattice.words]


def named(lattice, edges):
    return {(lattice.words[u].form, lattice.words[w].form) for u, w in edges}


def test_three_splits_give_ten_words_and_only_touching_ones_are_adjacent(make_builder):
    splits = [list("北京人和宾馆"), ["北京人", "和", "宾馆"], ["北京", "人和宾馆"]]
    cuts = {name: (lambda _, words=words: words) for name, words in zip(THREE, splits, strict=True)}
    lattice = make_builder(cuts).lattice("北京人和宾馆")
    assert len(lattice.words) == 10
    edges = named(lattice, lattice.precedes)
    assert {("北京人", "和"), ("人", "和")} <= edges
    assert not {("北京人", "人"), ("人", "北京人")} & edges
    assert {later for earlier, later in named(lattice, lattice.reaches) if earlier == "北京人"} == {
        "和",
        "宾",
        "馆",
        "宾馆",
    }
    assert source_names(lattice.words[forms(lattice).index("和")].sources) == ["jieba", "pkuseg"]


def test_words_and_edges_equal_the_authors(make_builder):
    lines = real_data("lcqmc/authors-lattices.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 10
    for record in map(json.loads, lines):
        theirs = [record["sentence0"], record["sentence1"]]
        for their, ours in zip(
            theirs, [make_builder().lattice(each["sentence"]) for each in theirs], strict=True
        ):
            their_words = [tuple(word) for word in their["word_list"]]
            real = {word for word in their_words if word[0] not in ("<s>", "</s>")}
            their_edges = {(their_words[u], their_words[w]) for u, w in their["edge"]}
            tokens = [[t + 1 for t, w in ours.token_in_word if w == i] for i in range(len(ours.words))]
            our_words = [(word.form, own[0], own[-1]) for word, own in zip(ours.words, tokens, strict=True)]
            assert set(our_words) == real
            assert {(our_words[u], our_words[w]) for u, w in ours.precedes} == {
                edge for edge in their_edges if set(edge) <= real
            }


def test_normalisation_folds_case_and_width_but_not_punctuation():
    assert normalise("ＩＰｈｏｎｅ６S，İ？\u3000x") == "iphone6s，i？ x"


def test_no_word_spans_a_space_and_adjacency_skips_it(make_builder):
    lattice = make_builder().lattice("型号3 1.5升")
    assert not any("31" in form for form in forms(lattice))
    assert ("3", "1.5") in named(lattice, lattice.precedes)


def test_a_character_without_a_token_splits_no_word(make_builder):
    lattice = make_builder().lattice("苹\u200b果\x00")
    assert [word[:3] for word in lattice.words] == [("苹果", 0, 3)]


def test_a_token_belongs_to_every_word_that_it_overlaps(make_builder):
    lattice = make_builder({"jieba": list}).lattice("4g")
    assert (len(lattice.tokens), lattice.token_in_word) == (1, [(0, 0), (0, 1)])


def test_a_literal_separator_is_text(make_builder, real_recipe):
    lattice = make_builder().lattice("[SEP]是什么")
    assert real_recipe.tokenizer.template.between == [102]
    assert 102 not in [token.id for token in lattice.tokens]


def test_a_cut_clips_the_word_that_it_falls_in(make_builder):
    whole = make_builder({"jieba": lambda text: [text]}).lattice("中华人民共和国万岁")
    assert (forms(whole), whole.truncated) == (["中华人民共和国万岁"], False)
    assert (forms(cut(whole, 5)), cut(whole, 5).truncated) == (["中华人民共"], True)


@given(text=odd_texts, keep=st.integers(6, 12), chars=st.booleans())
def test_cutting_a_whole_lattice_equals_building_a_short_one(make_builder, real_recipe, text, keep, chars):
    assume(real_recipe.tokenizer.has_token(text) and len(text) <= 4 * keep)
    whole, short = (make_builder(chars=chars, max_tokens=n).lattice(text) for n in (128, keep + 2))
    assert cut(whole, keep) == short


def test_one_token_of_thousands_of_characters_gives_a_bounded_lattice(make_builder):
    lattice = make_builder({"jieba": list}, max_tokens=16).lattice("😀" * 5000)
    assert (len(lattice.tokens), len(lattice.words), lattice.truncated) == (1, 64, True)


@pytest.mark.parametrize("text", ["", " \u200b\x07", "长" * 10_001])
def test_an_empty_or_huge_text_is_refused(make_builder, text):
    with pytest.raises(LetdglError, match=r"no token|limit is 10,000"):
        make_builder().lattice(text)


def test_a_segmenter_that_alters_the_text_is_an_error(make_builder):
    with pytest.raises(LetdglError, match="jieba altered"):
        make_builder({"jieba": lambda text: [text[1:]]}).lattice("你好")


def test_user_terms_are_one_more_source_of_words(make_builder):
    lattice = make_builder(terms=["花呗分", "pro"]).lattice("花呗分期Pro版product")
    from_user = [word[:3] for word in lattice.words if "user" in source_names(word.sources)]
    assert from_user == [("花呗分", 0, 3), ("pro", 4, 7)]


def test_a_user_dictionary_may_be_in_jiebas_format(tmp_path, caplog):
    lines = "\ufeff花呗\r\n\r\n 云计算 5 \r\n创新办\t3\ti\r\n凱特琳 nz\r\nＭａｔｅ６０\r\nPro max"
    (tmp_path / "terms.txt").write_bytes(lines.encode())
    terms = read_user_terms(tmp_path / "terms.txt", normalise)
    assert set(terms) == {"花呗", "云计算", "创新办", "凯特琳", "mate60", "pro", "max"}
    assert "line 7" in caplog.text


@settings(max_examples=300)
@given(a=odd_texts, b=odd_texts, max_tokens=st.sampled_from([8, 128]), chars=st.booleans())
@example(a="한국어\u200b“怎么说”……", b="İ\x1cß e\u0301", max_tokens=128, chars=True)
def test_any_text_gives_a_sound_lattice(make_builder, real_recipe, a, b, max_tokens, chars):
    assume(real_recipe.tokenizer.has_token(a) and real_recipe.tokenizer.has_token(b))
    whole, longer = (make_builder(chars=chars, max_tokens=max_tokens).lattice(text) for text in (a, b))
    lattices = [whole, cut(longer, 3)]
    assert len(whole.tokens) <= max_tokens - 2 and len(lattices[1].tokens) <= 3
    for text, lattice in zip((a, b), lattices, strict=True):
        for word in lattice.words:
            typed = normalise(text)[word.start : word.end]
            remaining = iter(typed)
            assert all(character in remaining for character in word.form)
            assert (typed[0], typed[-1]) == (word.form[0], word.form[-1]) and " " not in typed
        assert len(normalise(text)) == len(text)
        assert {token for token, _ in lattice.token_in_word} == set(range(len(lattice.tokens)))
        assert {word for _, word in lattice.token_in_word} == set(range(len(lattice.words)))
        # Every edge points rightwards, so there is no cycle.
        assert all(lattice.words[u].end <= lattice.words[w].start for u, w in lattice.reaches)
        one_more_step = {(u, w) for u, v in lattice.precedes for also_v, w in lattice.reaches if v == also_v}
        assert set(lattice.reaches) == set(lattice.precedes) | one_more_step

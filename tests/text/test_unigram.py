import json

import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from letdgl.text.unigram import Unigram

PIECES = ["▁", "a", "aa", "aaa", "b", "ab", "▁a", "▁ab", "哈", "哈哈", "退款", "退", "款款", "fi", "<", "s"]


@pytest.fixture(scope="module")
def whole():
    vocabulary = [("</s>", 0.0), ("<unk>", 0.0), ("rarest", -40.0)]
    vocabulary += [(piece, -3.4635426998138428 * (1 + index % 3)) for index, piece in enumerate(PIECES)]
    made = tokenizers.Tokenizer(tokenizers.models.Unigram(vocabulary, unk_id=1))
    made.normalizer, made.pre_tokenizer = tokenizers.normalizers.NFKC(), tokenizers.pre_tokenizers.Metaspace()
    made.add_special_tokens(["</s>", "<unk>"])
    stored = tokenizers.Tokenizer.from_str(made.to_str())
    stored.encode_special_tokens = True
    return stored


@given(st.lists(st.sampled_from([*PIECES, " ", "ﬁ", "款", "🦩", "</s>", "<unk>", '"', "\\"])).map("".join))
@example("退款款")
def test_a_text_is_cut_as_by_the_whole_vocabulary(whole, text):
    backend = json.loads(whole.to_str())
    expected = whole.encode(text, add_special_tokens=False)
    assert Unigram.fits(backend)
    assert Unigram(backend).encode(text) == (expected.ids, expected.offsets)


def test_added_words_need_the_whole_vocabulary(whole):
    extended = tokenizers.Tokenizer.from_str(whole.to_str())
    extended.add_tokens(["花呗"])
    assert not Unigram.fits(json.loads(extended.to_str()))

import json

import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from letdgl.text.unigram import Unigram, unigram_pieces
from letdgl.text.vocabulary import Vocabulary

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


@pytest.fixture(scope="module")
def narrow(whole):
    return Unigram(Vocabulary("test-pieces", lambda: unigram_pieces({"backend": json.loads(whole.to_str())})))


@given(st.lists(st.sampled_from([*PIECES, " ", "ﬁ", "款", "🦩", "</s>", "<unk>", '"', "\\"])).map("".join))
@example("退款款")
def test_a_text_is_cut_as_by_the_whole_vocabulary(whole, narrow, text):
    expected = whole.encode(text, add_special_tokens=False)
    assert narrow.encode(text) == (expected.ids, expected.offsets)


def test_added_words_need_the_whole_vocabulary(whole):
    extended = tokenizers.Tokenizer.from_str(whole.to_str())
    extended.add_tokens(["花呗"])
    assert not unigram_pieces({"backend": json.loads(extended.to_str())}).rows

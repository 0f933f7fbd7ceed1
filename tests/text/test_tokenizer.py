import pytest
from transformers import AutoTokenizer

from letdgl.text.normalise import normalise
from letdgl.text.tokenizer import Tokenizer


def test_a_tokenizer_that_was_saved_with_padding_is_the_same_tokenizer(tiny_encoder, tmp_path):
    used = AutoTokenizer.from_pretrained(tiny_encoder)
    used.backend_tokenizer.enable_padding(length=128)
    used.backend_tokenizer.enable_truncation(4)
    used.save_pretrained(tmp_path)
    found = Tokenizer.of_encoder(str(tmp_path))
    assert found.template.size == 3 and found.template == Tokenizer.of_encoder(str(tiny_encoder)).template
    assert len(found.tokenize("苹果手机怎么截图")) == 8


@pytest.mark.parametrize(("a", "b"), [("が", "か"), ("パン", "ハン"), ("한국", "학군"), ("🦩", "🪗")])
def test_other_scripts_keep_their_differences(real_recipe, a, b):
    first, second = (
        [token.id for token in real_recipe.tokenizer.tokenize(normalise(text))] for text in (a, b)
    )
    assert first != second and len(first) <= len(a)


def test_latin_accents_are_still_ignored():
    assert normalise("Café") == "cafe"

"""jieba's parts of speech as a feature of the cached words, and a LET whose words start from them too.

letdgl build train.tsv --code examples/parts_of_speech.py --annotators pos --out graphs/train
letdgl experiment examples/parts_of_speech.toml --code examples/parts_of_speech.py \\
    --train graphs/train --dev dev.tsv
"""

import string

from torch import nn

import letdgl

# The first letter of jieba's tag is its class: n for nouns, v for verbs, and so on.
CLASSES = list(string.ascii_lowercase)


@letdgl.annotator("pos", version="1", values=CLASSES)
def parts_of_speech(text, words):
    """A word that jieba's tagger does not cut out has no part of speech."""
    import jieba.posseg

    tags, start = {}, 0
    for piece, tag in jieba.posseg.cut(text):
        tags[start, start + len(piece)] = tag[0]
        start += len(piece)
    return [tags.get((word.start, word.end)) for word in words]


class AddPartOfSpeech(nn.Module):
    def __init__(self, n_values, width):
        super().__init__()
        self.embedding = nn.Embedding(1 + n_values, width, padding_idx=0)
        nn.init.zeros_(self.embedding.weight)  # so that training starts from LET itself

    def forward(self, relations, words, annotations):
        return words + self.embedding(annotations["pos"])


@letdgl.model("let_pos", version="1")
class LetWithPartsOfSpeech(letdgl.Let):
    def __init__(self, config, recipe, encoder):
        super().__init__(config, recipe, encoder)
        if "pos" not in recipe.annotators:
            raise letdgl.LetdglError("This model reads parts of speech. Add --annotators pos.")
        self.annotations = AddPartOfSpeech(len(recipe.annotators["pos"].values), config.width)

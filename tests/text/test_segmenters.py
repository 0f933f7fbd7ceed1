import jieba

from letdgl.text.segmenters import load_segmenter
from tests.support.samples import DEMO, INPUTS


def test_jieba_splits_as_it_does_with_its_own_table():
    own = jieba.Tokenizer()
    own.FREQ, own.total = own.gen_pfdict(own.get_dict_file())
    own.initialized = True
    files = (DEMO / "train.tsv", INPUTS / "hard-text.tsv")
    texts = [text for path in files for text in path.read_text(encoding="utf-8").split()]
    texts += ["".join(sorted(own.FREQ, key=len)[-3:]), "B超和c++"]
    assert list(map(load_segmenter("jieba"), texts)) == list(map(own.lcut, texts))

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from letdgl.text.ngrams import CharNgrams

TEXTS = ["怎么退货退款", "退货地址", "a", "发票怎么开😀", ""]


@pytest.mark.parametrize("idf", [True, False])
@pytest.mark.parametrize("sublinear", [True, False])
def test_the_cosines_are_those_of_scikit_learn(idf, sublinear):
    reference = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), use_idf=idf, sublinear_tf=sublinear)
    vectors = reference.fit_transform(TEXTS)
    found = CharNgrams(TEXTS, idf=idf, sublinear=sublinear).cosines(TEXTS)
    assert found == pytest.approx((vectors @ vectors.T).toarray(), abs=1e-6)


def test_unseen_characters_lower_a_cosine():
    assert CharNgrams(["甲"], idf=False).cosines(["甲乙", "丙"]) == pytest.approx(np.array([[3**-0.5], [0]]))

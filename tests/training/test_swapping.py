import numpy as np
import torch

from letdgl.config import ModelConfig
from letdgl.model.initial import fresh_model
from letdgl.text.pairs import Pair
from letdgl.training.swapping import swap_texts


def test_a_swapped_pair_scores_as_one_built_the_other_way_round(assembler, tiny_recipe, tiny_encoder):
    torch.manual_seed(0)
    model = fresh_model(ModelConfig(encoder=str(tiny_encoder), width=16), tiny_recipe).eval()
    a, b, c = "苹果手机怎么截图", "小米怎么吃", "南京市长江大桥"
    given = assembler.table([Pair(a, b, 0), Pair(b, c, 1), Pair(c, a, 0)])
    turned = assembler.table([Pair(b, a, 0), Pair(b, c, 1), Pair(a, c, 0)])
    swapped = swap_texts(given, np.array([True, False, True]))
    ours, expected, unswapped = (model(model.batch(table)) for table in (swapped, turned, given))
    torch.testing.assert_close(ours, expected, atol=1e-6, rtol=0)
    assert (ours - unswapped).abs().max() > 1e-4

"""The place between stages 2 and 3 at which a model of one's own reads what annotators added."""

from torch import Tensor, nn

from letdgl.models.layers.kernels import Relations


class Annotations(nn.Module):
    """The stage between words and senses, in which a model of your own can read annotations."""

    def forward(self, relations: Relations, words: Tensor, annotations: dict[str, Tensor]) -> Tensor:
        """Gives the words as they are, since the paper has no such stage.

        Args:
            relations: The batch's edges, by type. An annotator's are under `("word", its name, "word")`.
            words: Each word's pooled tokens, of shape (words, width).
            annotations: Each annotator's feature by its name, of shape (words,).

        Returns:
            The words that the graph transformer starts from, of shape (words, width).
        """
        return words

"""zipfvec's NNLM written in PyTorch, as a peer: the same layers, batches and gradient descent."""

import time

import torch
from torch.nn import functional

from zipfvec import NNLM, noise

EMBEDDING_BOOST = 10


def examples_of(sentences: list[list[str]], model: NNLM) -> torch.Tensor:
    """A row for each prediction: its context, then its target."""
    unknown, boundary, ids, targets = len(model.wv), len(model.wv) + 1, [], []
    for sentence in filter(None, sentences):
        targets += range(len(ids), len(ids) + len(sentence) + 1)
        ids += [boundary] * model.window
        ids += [*(model.wv.get_index(word, unknown) for word in sentence), boundary]
    return torch.tensor(ids).unfold(0, model.window + 1, 1)[targets]


class TorchNNLM(torch.nn.Module):
    """Takes its vocabulary and settings from ``model``. It leaves out weight decay."""

    def __init__(self, model: NNLM, counts: torch.Tensor) -> None:
        super().__init__()
        words, inputs = len(counts), model.window * model.vector_size
        self.draws = model.nce
        self.embeddings = torch.nn.Embedding(words, model.vector_size, sparse=True)
        self.hidden = torch.nn.Linear(inputs, model.hidden_size)
        self.outputs = torch.nn.Parameter(torch.zeros(words, model.hidden_size + 1))
        torch.nn.init.uniform_(self.embeddings.weight, -0.1, 0.1)
        torch.nn.init.uniform_(self.hidden.weight, -3 / inputs**0.5, 3 / inputs**0.5)
        self.priors = (counts / counts.sum()).log()
        ranked = counts.argsort(descending=True)
        self.noise = torch.empty(words)
        fitted = noise.distribution("sub-l2", counts[ranked].numpy())
        self.noise[ranked] = torch.tensor(fitted.probabilities).float()
        self.offsets = self.priors - (max(self.draws, 1) * self.noise).log()

    def features(self, batch: torch.Tensor) -> torch.Tensor:
        hidden = torch.tanh(self.hidden(self.embeddings(batch[:, :-1]).flatten(1)))
        return functional.pad(hidden, (0, 1), value=1)

    def softmax_loss(self, batch: torch.Tensor) -> torch.Tensor:
        scores = functional.linear(self.features(batch), self.outputs, self.priors)
        return functional.cross_entropy(scores, batch[:, -1], reduction="sum")

    def nce_loss(self, batch: torch.Tensor, drawn: torch.Tensor) -> torch.Tensor:
        """The whole batch shares its noise words."""
        features, targets = self.features(batch), batch[:, -1]
        rows = functional.embedding(torch.cat([targets, drawn]), self.outputs, sparse=True)
        own = (features * rows[: len(batch)]).sum(1) + self.offsets[targets]
        others = functional.linear(features, rows[len(batch) :], self.offsets[drawn])
        return functional.softplus(-own).sum() + functional.softplus(others).sum()


def train_epoch(
    model: NNLM, sentences: list[list[str]], held_out: list[list[str]]
) -> tuple[float, float]:
    """The seconds of one epoch, without its preparation, and the perplexity after it."""
    torch.set_num_threads(model.workers)
    examples = examples_of(sentences, model)
    network = TorchNNLM(model, examples[:, -1].bincount().float())
    batches = examples[torch.randperm(len(examples))].split(model.batch_size)
    drawn = torch.multinomial(network.noise, len(batches) * max(model.nce, 1), True)
    start = time.perf_counter()
    for step, (batch, words) in enumerate(zip(batches, drawn.view(len(batches), -1), strict=True)):
        (network.nce_loss(batch, words) if model.nce else network.softmax_loss(batch)).backward()
        rate = model.alpha * (1 - step / len(batches))
        for weights in network.parameters():
            boost = EMBEDDING_BOOST if weights is network.embeddings.weight else 1
            weights.data.add_(weights.grad, alpha=-rate * boost)
            weights.grad = None
    seconds = time.perf_counter() - start
    with torch.no_grad():
        tests = examples_of(held_out, model)
        loss = sum(network.softmax_loss(batch) for batch in tests.split(1024))
    return seconds, float((loss / len(tests)).exp())

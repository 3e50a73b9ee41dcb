"""A multilayer perceptron."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.scaling import standardise
from landloom.classifiers.perceptron import Perceptron
from landloom.classifiers.rule import Rule
from landloom.errors import OptionError, check_range, counted
from landloom.geodata.windows import Execution

_STEPS, _USUAL_EPOCHS = 8_000, 200
_PATIENCE, _GAIN = 10, 1e-4
_MOST_WORK = 5e12  # weights times pixels times epochs: about a quarter of an hour


class Neural(Method):
    """A network of rectified neurons on standardised bands, trained by Adam.

    Args:
        neurons: In each hidden layer.
        hidden_layers: How many.
        epochs: The most passes over the pixels; by default 200, or as many as make 8,000 steps.
        decay: The penalty on the squared weights.
        random_state: The seed.

    Attributes:
        network_: scikit-learn's, which takes standardised bands.
    """

    def __init__(
        self,
        neurons: int = 64,
        hidden_layers: int = 1,
        epochs: int | None = None,
        decay: float = 0.001,
        random_state: Any = 0,
    ) -> None:
        self.neurons, self.hidden_layers, self.epochs = neurons, hidden_layers, epochs
        self.decay, self.random_state = decay, random_state

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"hidden_layers": [1, 2], "decay": [0.001, 0.03, 1]}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        losses = self.network_.loss_curve_
        learning = len(losses) < 4 or losses[len(losses) * 3 // 4 - 1] - losses[-1] > 0.02
        ran = counted(len(losses), "epoch")
        return [f"The network was still learning after {ran}. Try more --epochs."] * bool(learning)

    def _check(self, pixels: int, bands: int, epochs: int) -> None:
        check_range("The number of neurons", self.neurons, 1, 1_024)
        check_range("The number of hidden layers", self.hidden_layers, 1, 8)
        check_range("The number of epochs", epochs, 1, 10_000)
        check_range("The decay", self.decay, 0, 1_000)
        inputs = bands + len(self.classes_) + (self.hidden_layers - 1) * self.neurons
        if self.neurons * inputs * pixels * epochs > _MOST_WORK:
            raise OptionError(
                f"This network would take too long for {epochs:,} epochs of {pixels:,} pixels. "
                "Lower --neurons, --hidden-layers, --epochs or --max-pixels."
            )

    def _train(self, standard: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Any:
        batch = min(len(labels), int(np.clip(len(labels) // 16, 32, 512)))
        usual = min(_USUAL_EPOCHS, math.ceil(_STEPS * batch / len(labels)))
        epochs = usual if self.epochs is None else self.epochs
        self._check(len(labels), standard.shape[1], epochs)
        network = MLPClassifier(
            (self.neurons,) * self.hidden_layers,
            alpha=self.decay,
            batch_size=batch,
            learning_rate_init=0.005,
            random_state=check_random_state(self.random_state),
        )
        classes = np.arange(len(self.classes_))
        for epoch in range(epochs):
            execution.reach("Training", epoch, epochs)
            losses = network.partial_fit(standard, labels, classes=classes).loss_curve_
            if len(losses) <= epoch:  # scikit-learn swallows Ctrl-C
                raise KeyboardInterrupt
            if min(losses[-_PATIENCE:]) > min(losses[:-_PATIENCE], default=np.inf) - _GAIN:
                break
        execution.reach("Training", epochs, epochs)
        return network

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        scaling, standard = standardise(values)
        with threadpool_limits(1, "blas"):  # so that the cores do not change the sums
            self.network_ = network = self._train(standard, labels, execution)
        pairs = zip(network.coefs_, network.intercepts_, strict=True)
        layers = [np.column_stack([weights.T, biases]) for weights, biases in pairs]
        if len(self.classes_) == 2:  # its one output is the second class's lead
            layers[-1] = np.vstack([0 * layers[-1], layers[-1]])
        sizes = np.array([values.shape[1], *map(len, layers)], np.int32)
        return Perceptron(scaling, sizes, np.concatenate(layers, axis=None, dtype=np.float32))

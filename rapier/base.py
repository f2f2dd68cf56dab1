"""What the estimators share: scikit-learn's protocol, and a model that is saved and loaded."""

import inspect
import numbers
from collections.abc import Collection, Iterable
from typing import Any, Self

from rapier.errors import RapierError
from rapier.files import PathLike
from rapier.rules import Model
from rapier.storage import read_model, write_model


class NotFittedError(RapierError, AttributeError):
    """An estimator was used before it had a model."""


class Estimator:
    """Settings are the constructor's arguments, and what is learned is `model_`."""

    model_: Model
    _compiled: Any = None  # Whatever a subclass builds from `model_` to run it; never pickled.

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        parameters = list(inspect.signature(cls.__init__).parameters.values())
        return {parameter.name: parameter.default for parameter in parameters[1:]}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            check_choice("setting", name, self._defaults())
            setattr(self, name, value)
        return self

    def fitted_model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError(f"This {type(self).__name__} has no rules yet. Call fit or load.")
        return self.model_

    def save(self, path: PathLike) -> None:
        """Write the model as a text file, atomically."""
        write_model(path, self.fitted_model())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.from_model(read_model(path))

    @classmethod
    def from_model(cls, model: Model) -> Self:
        if not isinstance(model, Model):
            raise RapierError(f"{model!r:.40} is not a model. Use load, or rules.parse_model.")
        estimator = cls()
        estimator.model_ = model
        return estimator

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled"}

    def __repr__(self) -> str:
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != self._defaults()[k]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(two_d_array=False, string=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=True), input_tags=inputs)


def check_choice(what: str, given: object, choices: Collection[str]) -> None:
    if not isinstance(given, str) or given not in choices:
        raise RapierError(f"Unknown {what} {given!r}. Use one of {', '.join(choices)}.")


def check_count(name: str, given: object, least: int) -> None:
    if not isinstance(given, numbers.Integral) or int(given) < least:
        raise RapierError(f"{name} is {given!r}, but must be a whole number from {least} up.")


def check_confidence(given: float | None) -> float | None:
    if given is not None and not (isinstance(given, numbers.Real) and 0 <= given <= 1):
        raise RapierError(f"min_confidence is {given!r}, but must lie between 0 and 1.")
    return given


def check_model(keep: object) -> None:
    if keep is not None and not isinstance(keep, Model):
        raise RapierError(f"keep is {keep!r:.40}. Give a model, such as Rapier.load(path).model_.")


def names_in(given: str | Iterable[str]) -> list[str]:
    """Read a list of names, which may be one string with commas."""
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else list(given)


def checked_texts(texts: Iterable[str]) -> list[str]:
    """List the texts to fill templates for. A blank cell of a data frame is an empty text."""
    from rapier.labels.templates import as_list, is_absent

    listed = texts if type(texts) is list else as_list(texts, "texts")
    if all(isinstance(text, str) for text in listed):
        return listed
    for number, text in enumerate(listed):
        if not isinstance(text, str) and not is_absent(text):
            raise RapierError(f"Text {number} is of type {type(text).__name__}. Give strings.")
    return [text if isinstance(text, str) else "" for text in listed]

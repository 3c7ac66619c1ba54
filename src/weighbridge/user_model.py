"""The base of the models that users write in YAML."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from weighbridge.inputs import Null


class UserModel(BaseModel):
    """Unknown keys are errors. Letter case, quotes around a choice and a key left empty are forgiven."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        meant = {}
        for key, value in given.items():
            name = str(key).casefold()
            if not (field := cls.model_fields.get(name)) or name in meant or (name != key and name in given):
                meant[key] = value
            elif field.is_required() or not isinstance(value, Null | None):
                meant[name] = _chosen(field.annotation, value)
            elif type(None) in get_args(field.annotation):
                meant[name] = None
        return meant


def _chosen(annotation: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [_chosen(annotation, each) for each in value]
    choices = {str(choice).casefold(): choice for choice in _choices(annotation)}
    return choices.get(value.casefold(), value) if isinstance(value, str) else value


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]

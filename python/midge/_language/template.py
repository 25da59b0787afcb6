"""Writes a conversation as the one string that a model was trained on."""

import datetime
import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, cast

from midge._language import import_extra

# For a file that gives only the text before and after each role's messages.
FROM_AFFIXES = (
    "{% for m in messages %}{{ affixes[m.role][0] + m.content + affixes[m.role][1] }}{% endfor %}"
    "{% if add_generation_prompt %}{{ affixes.assistant[0] }}{% endif %}"
)
_PROBE = "Probe of the template"


def _raise_exception(message: str) -> NoReturn:
    raise ValueError(message)


class ChatTemplate:
    """A Jinja template, with the settings and functions that Hugging Face's templates expect."""

    def __init__(self, source: str, variables: Mapping[str, Any]) -> None:
        self._source = source
        self._variables = variables

    @functools.cached_property
    def _run(self) -> Callable[..., str]:
        environment = import_extra("jinja2.sandbox").ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = functools.partial(json.dumps, ensure_ascii=False)
        functions = {
            "raise_exception": _raise_exception,
            "strftime_now": lambda pattern: datetime.datetime.now().strftime(pattern),
        }
        template = environment.from_string(self._source, functions | dict(self._variables))
        return cast(Callable[..., str], template.render)

    @functools.cached_property
    def _takes_lists(self) -> bool:
        """Whether a message's content must be a list of parts, as LiteRT-LM gives it."""
        failure = None
        for as_lists in (False, True):
            try:
                if _PROBE in self._render([("user", _PROBE)], as_lists, {}):
                    return as_lists
            except ValueError as error:
                failure = failure or error
        if failure:
            return False  # The real conversation may have what the template has missed.
        raise ValueError("the chat template leaves out the user's message")

    def render(self, messages: Sequence[tuple[str, str]], variables: Mapping[str, Any]) -> str:
        """Take each message's role and text. The result ends where the model's reply starts."""
        text = self._render(messages, self._takes_lists, variables)
        if any(role == "system" and said.strip() not in text for role, said in messages):
            # The template may only have changed the message.
            probed = [(role, _PROBE if role == "system" else said) for role, said in messages]
            if _PROBE not in self._render(probed, self._takes_lists, variables):
                raise ValueError("the chat template leaves out the system message")
        return text

    def _render(
        self, messages: Sequence[tuple[str, str]], as_lists: bool, variables: Mapping[str, Any]
    ) -> str:
        listed = [
            {"role": role, "content": [{"type": "text", "text": text}] if as_lists else text}
            for role, text in messages
        ]
        try:
            return self._run({"add_generation_prompt": True, **variables}, messages=listed)
        except ImportError:
            raise
        except Exception as error:  # A template is a program, and can raise anything.
            raise ValueError(f"the chat template failed: {error}") from error

"""The messages of litert_lm, with text as their only content."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Self

from ._settings import refuse


class Role(enum.Enum):
    SYSTEM = "system"
    USER = "user"
    MODEL = "assistant"
    TOOL = "tool"


class Content:
    Text: ClassVar[type["Text"]]

    @staticmethod
    def _image(*_: object, **__: object) -> NoReturn:
        refuse("images")

    @staticmethod
    def _audio(*_: object, **__: object) -> NoReturn:
        refuse("audio")

    @staticmethod
    def _tool(*_: object, **__: object) -> NoReturn:
        refuse("tools")

    ImageBytes = ImageFile = _image
    AudioBytes = AudioFile = _audio
    ToolResponse = _tool


@dataclass
class Text(Content):
    text: str

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, str]:
        return {"type": "text", "text": self.text}


Content.Text = Text


def _texts(content: object) -> list[Text]:
    """Read content in any of its forms: a string, a part, or a list of them."""
    if isinstance(content, str | Text):
        return [Text(str(content))]
    if isinstance(content, Mapping):
        if content.get("type") != "text":
            refuse(f"content of the type {content.get('type')!r}")
        return _texts(content["text"])
    if isinstance(content, list | tuple):
        return [text for part in content for text in _texts(part)]
    raise TypeError(f"a message's content is {content!r:.80}, expected text")


class Contents(list[Text]):
    @classmethod
    def of(cls, *parts: str | Content | Sequence[Content]) -> Self:
        return cls(_texts(parts))

    @classmethod
    def empty(cls) -> Self:
        return cls()

    @property
    def contents(self) -> Self:
        return self

    def __str__(self) -> str:
        return "".join(map(str, self))

    def to_json(self) -> list[dict[str, str]]:
        return [part.to_json() for part in self]


class Message(dict[str, Any]):
    """A dict in the form that chat templates take. Its attributes read that dict."""

    def __init__(self, role: Role, contents: Contents | None = None) -> None:
        super().__init__(role=role.value, content=Contents.of(contents or []).to_json())

    @classmethod
    def system(cls, text_or_contents: str | Contents) -> Self:
        return cls(Role.SYSTEM, Contents.of(text_or_contents))

    @classmethod
    def user(cls, text_or_contents: str | Contents) -> Self:
        return cls(Role.USER, Contents.of(text_or_contents))

    @classmethod
    def model(cls, contents: Contents | None = None) -> Self:
        return cls(Role.MODEL, contents)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        role = data.get("role", "assistant")
        if role == "tool" or data.get("tool_calls"):
            refuse("tools")
        contents = Contents.of(data.get("content", []))
        return cls(Role.MODEL if role == "model" else Role(role), contents)

    @property
    def role(self) -> Role:
        return Role(self["role"])

    @property
    def contents(self) -> Contents:
        return Contents.of(self["content"])

    @property
    def tool_calls(self) -> list[object]:
        return []

    @property
    def channels(self) -> dict[str, str]:
        return {}

    def __str__(self) -> str:
        return str(self.contents)

    def to_json(self) -> dict[str, Any]:
        return dict(self)


AnyMessage = str | Contents | Mapping[str, Any]


def plain_message(message: AnyMessage) -> dict[str, str]:
    """Return a message as midge.LanguageModel takes it."""
    read = Message.from_json(message) if isinstance(message, Mapping) else Message.user(message)
    return {"role": read.role.value, "content": str(read)}

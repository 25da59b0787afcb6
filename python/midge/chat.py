"""midge-chat: a chat with a language model in the terminal."""

import argparse
import contextlib
import io
import os
import re
import sys
import warnings
from pathlib import Path

from midge import LanguageModel, Reply, __version__
from midge._language import import_extra
from midge._language.model import Options

_MOST_PIPED_BYTES = 16 << 20
_SUFFIXES = (".litertlm", ".task", ".tflite")
# Characters that would command the terminal, or reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="midge-chat",
        description="Chat with a language model, or answer PROMPT, a pipe, or both together. "
        "In a chat, Ctrl-C ends a reply, /reset starts again, and Ctrl-D leaves.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file, or a Hugging Face repository such as OWNER/NAME")
    add("prompt", metavar="PROMPT", nargs="?", help="answer this and leave")
    add("--system", metavar="TEXT", help="the system message")
    add("--max-tokens", metavar="N", type=int, help="the most tokens in a reply")
    add("--temperature", metavar="T", type=float, help="0 always takes the likeliest token")
    add("--top-k", metavar="K", type=int, help="sample from the K likeliest tokens")
    add("--top-p", metavar="P", type=float, help="sample from the likeliest that add up to P")
    add("--seed", metavar="N", type=int, help="make sampling repeatable")
    add("--threads", metavar="N", type=int, help="by default, one for each core, up to 4")
    add("--file", metavar="NAME", help="which of a repository's files to download")
    add("--tokenizer", metavar="FILE", help="a tokenizer.json or a SentencePiece model")
    add("--chat-template", metavar="FILE", type=Path, help="a template in Jinja")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r", ""))


def _note(text: object) -> None:
    print(_printable(" ".join(str(text).split())), file=sys.stderr, flush=True)


def _find_model(name: str, file: str | None) -> str:
    is_repository = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not name.endswith(_SUFFIXES)
    if Path(name).exists() or not is_repository:
        return name
    hub = import_extra("huggingface_hub")
    try:
        files = [file] if file else hub.list_repo_files(name)
        models = [f for f in files if file or f.endswith((".litertlm", ".task"))]
        if len(models) == 1:
            return str(hub.hf_hub_download(name, models[0]))
    except Exception as error:  # The errors of its HTTP library have no common class.
        raise OSError(f"{name} is not a file, and cannot be downloaded: {error}") from error
    if not models:
        raise ValueError(f"{name} has no .litertlm or .task file: convert the model first")
    raise ValueError(f"{name} has several models, so choose one with --file: {', '.join(models)}")


def _stream(reply: Reply) -> None:
    """Print a reply as it comes, and then why it ended, unless the model ended it."""
    try:
        for text in reply:
            print(_printable(text), end="", flush=True)
    finally:
        print(flush=True)
    if reply.finish_reason == "context":
        _note("[The reply is cut short, since the model's context is full.]")
    elif reply.finish_reason == "max_tokens":
        _note("[The reply is cut short by --max-tokens.]")
    if sys.stderr.isatty():
        prompt = f"{len(reply.prompt) - reply.cached_tokens} tokens, {reply.prefill_rate:.0f}"
        written = f"{len(reply.tokens)} tokens, {reply.decode_rate:.0f}"
        _note(f"[prompt: {prompt} a second; reply: {written} a second]")


def _take_turn(model: LanguageModel, messages: list[dict[str, str]], options: Options) -> None:
    """Answer the last message. If that fails, the message is taken back."""
    reply = None
    try:
        reply = model.chat(messages, **options)
        _stream(reply)
    except KeyboardInterrupt:
        _note("[Stopped.]")
    except (RuntimeError, ValueError) as error:
        _note(f"[Error: {error}. Type /reset to start again.]")
    if reply and (reply.text or reply.finish_reason == "stop"):
        messages.append(reply.message)
    else:
        messages.pop()


def _converse(model: LanguageModel, first: list[dict[str, str]], options: Options) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  It gives `input` its line editing and history.
    _note("[Ctrl-C ends a reply, /reset starts again, and Ctrl-D leaves.]")
    messages = list(first)
    while True:
        try:
            line = input("> ")
        except EOFError:
            print()
            return
        except KeyboardInterrupt:
            print()
            continue
        if line.strip() == "/reset":
            messages = list(first)
        elif line.strip():
            messages.append({"role": "user", "content": line})
            _take_turn(model, messages, options)


def _read_pipe() -> str:
    piped = sys.stdin.buffer.read(_MOST_PIPED_BYTES + 1)
    if len(piped) > _MOST_PIPED_BYTES:
        raise ValueError(f"the prompt is over the limit of {_MOST_PIPED_BYTES} bytes")
    try:
        return piped.decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"the prompt is not UTF-8 at byte {error.start}") from None


def _read_prompt(argument: str | None) -> str | None:
    """The argument, and then the piped text after a blank line. None asks for a chat."""
    if sys.stdin and sys.stdin.isatty():
        return argument
    return "\n\n".join(filter(None, [argument, _read_pipe() if sys.stdin else ""]))


def _run(given: argparse.Namespace) -> None:
    prompt = _read_prompt(given.prompt)
    if prompt is not None and not prompt.strip():
        raise ValueError("the prompt is empty")
    model = LanguageModel(
        _find_model(given.model, given.file),
        threads=given.threads,
        tokenizer=given.tokenizer,
        chat_template=given.chat_template and given.chat_template.read_text("utf-8-sig"),
    )
    options = Options(
        max_tokens=given.max_tokens,
        temperature=given.temperature,
        top_k=given.top_k,
        top_p=given.top_p,
        seed=given.seed,
    )
    first = [] if given.system is None else [{"role": "system", "content": given.system}]
    if prompt is not None:
        _stream(model.chat([*first, {"role": "user", "content": prompt}], **options))
    else:
        model.chat([*first, {"role": "user", "content": ""}], **options)  # It checks the options.
        _converse(model, first, options)


def main() -> int:
    given = _parser().parse_intermixed_args()
    warnings.filterwarnings("ignore", "the reply is cut short")  # `_stream` says so itself.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        _run(given)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # Without this, Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ImportError, MemoryError, OSError, RuntimeError, ValueError) as error:
        _note(f"midge-chat: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

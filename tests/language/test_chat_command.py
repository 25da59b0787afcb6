"""midge-chat."""

import io
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import huggingface_hub
import pytest

from midge import Reply, chat
from rig.toy_chat import CLOSE, chat_file, scripted

REPOSITORY = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "midge.chat"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It answers a message of four letters with a command to the terminal."""
    path = tmp_path_factory.mktemp("chat") / "model.litertlm"
    path.write_bytes(chat_file(scripted([*b"Yes\x1b[2J\n.", CLOSE])))
    return path


ANSWER = "Yes\ufffd[2J\n.\n"


@pytest.fixture
def environment(build_dir):
    return os.environ | {"PYTHONPATH": str(build_dir / "python"), "PYTHONUTF8": "1"}


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, piped=b"", is_terminal=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        monkeypatch.setattr(sys.stdin, "isatty", lambda: is_terminal)
        monkeypatch.setattr(sys, "argv", ["midge-chat", *map(str, arguments)])
        return chat.main(), *capsys.readouterr()

    return run


def test_one_prompt(run, model):
    assert run(model, "--threads", 1, "Four") == (0, ANSWER, "")
    cut = (0, "Ye\n", "[The reply is cut short by --max-tokens.]\n")
    assert run(model, "Four", "--max-tokens", 2) == cut


def test_a_pipe(model, environment):
    def pipe(text):
        done = subprocess.run(
            [*COMMAND, model], input=text, env=environment, capture_output=True, check=False
        )
        return done.returncode, (done.stdout + done.stderr).decode()

    assert pipe("Four\r\n".encode("utf-8-sig")) == (0, ANSWER)
    assert pipe(b"caf\xe9") == (1, "midge-chat: the prompt is not UTF-8 at byte 3\n")


def test_a_pipe_follows_the_prompt(run, model, monkeypatch):
    prompts = []
    monkeypatch.setattr(chat, "_stream", lambda reply: prompts.append(reply.prompt))
    assert run(model, "Sum up:", piped=b"A text\n") == (0, "", "")
    assert bytes(token for token in prompts[0] if token < 256) == b"uSum up:\n\nA texta"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x" * 99], "context holds 80"),
        ([" "], "prompt is empty"),
        (["Hi", "--top-p", 2], "top_p is 2"),
        (["Hi", "--threads", 0], "threads is 0"),
        (["Hi", "--chat-template", "missing"], "No such file"),
    ],
)
def test_an_error_is_one_line(run, model, arguments, message):
    status, printed, error = run(model, *arguments)
    assert (status, printed) == (1, "")
    assert re.fullmatch(f"midge-chat: .*{message}.*\n", error)


def test_a_repository(run, model, monkeypatch):
    files = {"owner/one": ["README.md", "a.litertlm"], "owner/two": ["a.litertlm", "b.task"]}
    downloads = []

    def download(*name):
        downloads.append(name)
        return model

    monkeypatch.setattr(
        huggingface_hub, "list_repo_files", (files | {"owner/none": []}).__getitem__
    )
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert run("owner/one", "Four")[1] == run("owner/two", "Four", "--file", "b.task")[1] == ANSWER
    assert "choose one with --file: a.litertlm, b.task" in run("owner/two", "Four")[2]
    assert "convert the model first" in run("owner/none", "Four")[2]
    assert "cannot be downloaded" in run("owner/missing", "Four")[2]
    assert "cannot read folder/missing.litertlm" in run("folder/missing.litertlm", "Four")[2]
    assert downloads == [("owner/one", "a.litertlm"), ("owner/two", "b.task")]


def test_a_chat_in_a_terminal(model, environment):
    terminal, other_end = pty.openpty()
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)

    def say(line):
        os.write(terminal, line)
        shown = b""
        while not re.search(rb"\n(\x1b\[\?\d+h)*> $", shown):
            assert select.select([terminal], [], [], 120)[0], shown
            shown += os.read(terminal, 4096)
        return shown.decode()

    with subprocess.Popen([*COMMAND, model], env=environment | {"TERM": "dumb"}, **ends) as process:
        try:
            say(b"")
            assert "context holds 80" in say(b"x" * 99 + b"\n")
            assert re.search(r"(?s)Yes.*reply: 9 tokens, \d+ a second", say(b"Four\n"))
            assert "Yes" not in say(b"Four\n")
            say(b"/reset\n")
            assert "Yes" in say(b"Four\n")
            os.write(terminal, b"\x04")
            assert process.wait(120) == 0
        finally:
            process.kill()
            os.close(terminal)
            os.close(other_end)


def test_ctrl_c_ends_a_reply_and_the_chat_goes_on(run, model, monkeypatch):
    lines, prompts, next_piece = ["Four", "More"], [], Reply.__next__

    def type_line(_):
        if not lines:
            raise EOFError
        return lines.pop(0)

    def interrupt_after_two(reply):
        if len(reply.tokens) == 2:
            prompts.append(bytes(token for token in reply.prompt if token < 256))
            signal.raise_signal(signal.SIGINT)
        return next_piece(reply)

    monkeypatch.setattr("builtins.input", type_line)
    monkeypatch.setattr(Reply, "__next__", interrupt_after_two)
    # A shell starts a background job with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        status, printed, notes = run(model, is_terminal=True)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert (status, printed[:3], notes.count("[Stopped.]")) == (0, "Ye\n", 2)
    assert prompts == [b"uFoura", b"uFouraYeuMorea"]


def test_the_man_page_the_manual_and_completion_have_every_option(environment, tmp_path):
    options = re.findall(r"^  (?:-h, )?(--\S+)", chat._parser().format_help(), re.MULTILINE)
    assert "--top-k" in options
    page = (REPOSITORY / "packaging/midge-chat.1").read_text().replace("\\-", "-")
    manual = (REPOSITORY / "docs/language-models.md").read_text() + "--help --version"
    assert [option for option in options if option not in page or option not in manual] == []
    program = tmp_path / "midge-chat"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    program.chmod(0o755)
    script = 'source packaging/chat-completion.bash; _midge_chat "$0" -; echo "${COMPREPLY[*]}"'
    command = ["bash", "-c", script, program]
    offered = subprocess.check_output(command, cwd=REPOSITORY, env=environment, text=True)
    assert offered.split() == options

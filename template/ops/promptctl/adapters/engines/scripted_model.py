"""A stand-in for the model on loopback, so that the real Claude Code CLI runs without a token.

with ScriptedModel(bash("git status"), say("Done.")) as model:
    ...  # start the CLI with `model.environment`
model.results  # what each tool call gave back
"""

import contextlib
import json
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """One reply. The CLI prices its tokens as it would a real model's."""

    text: str = ""
    tool: str | None = None
    input: Json = field(default_factory=dict)
    input_tokens: int = 100
    output_tokens: int = 10
    status: int | None = 200  # None never answers
    headers: dict[str, str] = field(default_factory=dict)


class ToolResult(NamedTuple):
    text: str
    is_error: bool


def say(text: str, output_tokens: int = 10) -> Step:
    return Step(text=text, output_tokens=output_tokens)


def call(tool: str, /, output_tokens: int = 10, **arguments: object) -> Step:
    return Step(tool=tool, input=arguments, output_tokens=output_tokens)


def bash(command: str, output_tokens: int = 10) -> Step:
    return call("Bash", output_tokens, command=command)


def api_error(status: int, message: str = "Scripted error") -> Step:
    return Step(text=message, status=status, headers={"x-should-retry": "false"})


def silence() -> Step:
    return Step(status=None)


class ScriptedModel:
    """Each conversation gets the steps in order, and then "Done." for as long as it goes on."""

    def __init__(self, *steps: Step) -> None:
        self.steps = list(steps)
        self.requests: list[Json] = []
        self.headers: list[dict[str, str]] = []
        self.closed = threading.Event()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": secrets.token_hex(16)}

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def results(self) -> list[ToolResult]:
        """The answer to each tool call of the latest conversation."""
        messages = self.requests[-1]["messages"] if self.requests else []
        return [
            ToolResult(text_of(block.get("content", "")), bool(block.get("is_error")))
            for message in messages
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        ]

    def answer(self, request: Json, headers: dict[str, str]) -> Step:
        self.requests.append(request)
        self.headers.append(headers)
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return self.steps[turn] if turn < len(self.steps) else say("Done.")


def text_of(content: str | list[Json]) -> str:
    """The text of a message's or a tool result's content."""
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class _Server(ThreadingHTTPServer):
    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        request, headers = json.loads(body), {name.lower(): value for name, value in self.headers.items()}
        step = self.server.model.answer(request, headers)
        if step.status is None:
            self.server.model.closed.wait()
        elif step.status == 200:
            events = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(step, request))
            self._reply(200, {"content-type": "text/event-stream", **step.headers}, "".join(events))
        else:
            error = json.dumps({"type": "error", "error": {"type": "api_error", "message": step.text}})
            self._reply(step.status, {"content-type": "application/json", **step.headers}, error)

    def _reply(self, status: int, headers: dict[str, str], body: str) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):  # the CLI was stopped while it waited
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _events(step: Step, request: Json) -> Iterator[Json]:
    key = secrets.token_hex(8)
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": request["model"]}
    usage = {"input_tokens": step.input_tokens, "output_tokens": 0}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": step.text}
    if step.tool:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if step.tool else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": step.output_tokens}}
    yield {"type": "message_stop"}

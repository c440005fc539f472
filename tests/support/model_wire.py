"""One reply of a model, in each of the three formats that agents speak."""

import json
import secrets
import struct
from base64 import b64encode
from dataclasses import dataclass, field
from zlib import crc32

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass(frozen=True)
class Turn:
    text: str = ""
    tool: str = ""
    arguments: dict | None = None
    namespace: str = ""
    """Of the tool, in the Responses API."""
    refused: bool = False
    """By the provider's filter."""
    headers: dict = field(default_factory=dict)


def messages(model, turn):
    """Anthropic's Messages API: the whole response, and the events that stream it."""
    if turn.tool:
        block = {"type": "tool_use", "id": _id("toolu"), "name": turn.tool, "input": turn.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
        empty, reason = {**block, "input": {}}, "tool_use"
    else:
        block = {"type": "text", "text": turn.text}
        delta = {"type": "text_delta", "text": turn.text}
        empty, reason = {**block, "text": ""}, "end_turn"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    head = {"id": _id("msg"), "type": "message", "role": "assistant", "model": model}
    start = {**head, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    blocks, parts = (
        [block],
        [
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
        ],
    )
    if turn.refused:
        blocks, parts, reason = [], [], "refusal"
    return {**head, "content": blocks, "stop_reason": reason, "usage": usage}, [
        {"type": "message_start", "message": start},
        *parts,
        {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        },
        {"type": "message_stop"},
    ]


def responses(model, turn):
    """OpenAI's Responses API."""
    if turn.tool:
        call = {"call_id": _id("call"), "name": turn.tool, "arguments": json.dumps(turn.arguments)}
        item = {"type": "function_call", "id": _id("fc"), **call}
        item |= {"namespace": turn.namespace} if turn.namespace else {}
    else:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    head = {"id": _id("resp"), "object": "response", "created_at": 1, "model": model}
    if turn.refused:
        error = {"code": "cyber_policy", "message": "This was flagged for possible risk."}
        whole = {**head, "status": "failed", "output": [], "error": error}
        return whole, [{"type": "response.failed", "response": whole}]
    whole = {**head, "status": "completed", "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}},
        {"type": "response.in_progress", "response": {**head, "output": []}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def completions(model, turn):
    """OpenAI's Chat Completions API."""
    message = {"role": "assistant", "content": turn.text or None}
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
        call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
        message["tool_calls"] = [call]
    end = {"index": 0, "finish_reason": "tool_calls" if turn.tool else "stop"}
    end |= {"finish_reason": "content_filter"} if turn.refused else {}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    head = {"id": _id("chat"), "created": 1, "model": model, "object": "chat.completion"}
    chunk = {**head, "object": "chat.completion.chunk"}
    return {**head, "choices": [{**end, "message": message}], "usage": usage}, [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant"}}]},
        {**chunk, "choices": [{"index": 0, "delta": {"content": ""}}]},
        {**chunk, "choices": [{"index": 0, "delta": message}]},
        {**chunk, "choices": [{**end, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


FORMATS = {"messages": messages, "responses": responses, "completions": completions}


def bedrock_frame(event):
    """An event of the Messages API, in Amazon's binary framing."""
    names = {b":event-type": b"chunk", b":message-type": b"event"}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name, 7, len(value)) + value
        for name, value in names.items()
    )
    payload = json.dumps({"bytes": b64encode(json.dumps(event).encode()).decode()}).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame += struct.pack(">I", crc32(frame)) + headers + payload
    return frame + struct.pack(">I", crc32(frame))


def _id(prefix):
    return f"{prefix}_{secrets.token_hex(8)}"

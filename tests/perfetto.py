# SPDX-License-Identifier: MIT
"""Reads an exported trace: with protoc, and with Perfetto's own trace processor."""

import ast
import re
import subprocess
import zlib
from types import SimpleNamespace

import pytest

from harness import BUILD, ROOT, TRACES, execute

PROTO = ROOT / "tools/render/export/perfetto.proto"
UI = BUILD / "perfetto-ui"
QUERY = TRACES.parents[1] / "tools/perfetto-query"
needs_processor = pytest.mark.skipif(
    not (UI.exists() and QUERY.exists()), reason="Perfetto's trace processor is not installed"
)


def query(path, sql):
    process = execute([QUERY, UI, path, sql])
    assert process.returncode == 0, process.stderr
    return [line.split("\t") for line in process.stdout.splitlines()]


def parse(lines):
    """protoc's text for one message, as lists of values by field."""
    message = {}
    for line in lines:
        if line.strip() == "}":
            break
        name, _, value = line.strip().partition(" ")
        if value == "{":
            value = parse(lines)
        elif value[0] == '"':
            value = ast.literal_eval("b" + value).decode()
        elif value.isdigit():
            value = int(value)
        message.setdefault(name.rstrip(":"), []).append(value)
    return message


def inflated(path):
    """The trace that the file's compressed packets hold."""
    data, parts = path.read_bytes(), []
    while data:
        # A packet's tag and length, and then those of its one field.
        header = re.match(rb"\x0a[\x80-\xff]*.\x92\x03[\x80-\xff]*.", data, re.DOTALL)
        stream = zlib.decompressobj()
        parts.append(stream.decompress(data[header.end() :]))
        data = stream.unused_data
    return b"".join(parts)


def slices(path):
    """Each has its category, name, track, start, duration, flow and arguments."""
    command = ["protoc", f"-I{PROTO.parent}", "--decode=perfetto.Trace", PROTO]
    text = subprocess.run(command, input=inflated(path), capture_output=True, check=True).stdout
    known, found = {}, []

    for packet in parse(iter(text.decode().splitlines()))["packet"]:
        for kind, (entry,) in packet.get("interned_data", [{}])[0].items():
            known[kind, entry["iid"][0]] = entry.get("text", [None])[0]
        event = packet.get("track_event", [{}])[0]
        if event.get("type") == ["SLICE_END"]:
            assert found[-1].track == event["track_uuid"][0]
            found[-1].duration = packet["timestamp"][0] - found[-1].start
        elif event.get("type") == ["SLICE_BEGIN"]:
            arguments = {
                known["debug_annotation_names", each["name_iid"][0]]: each["uint_value"][0]
                if "uint_value" in each
                else known["debug_annotation_string_values", each["string_value_iid"][0]]
                for each in event.get("debug_annotations", [])
            }
            name = (
                event["name"][0] if "name" in event else known["event_names", event["name_iid"][0]]
            )
            found.append(
                SimpleNamespace(
                    category=known["event_categories", event["category_iids"][0]],
                    name=name,
                    track=event["track_uuid"][0],
                    start=packet["timestamp"][0],
                    flow=event.get("flow_ids", [None])[0],
                    arguments=arguments,
                )
            )
    return found

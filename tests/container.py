# SPDX-License-Identifier: MIT
"""Writes a capture's chunks, by docs/format.md."""

import struct
import subprocess


def fletcher(data):
    low = high = 0
    for (word,) in struct.iter_unpack("<I", data + bytes(-len(data) % 4)):
        low = (low + word) % 0xFFFFFFFF
        high = (high + low) % 0xFFFFFFFF
    return high << 32 | low


def chunk(payload, stream=1, unpacked_size=None, lane=1):
    sizes = len(payload), len(payload) if unpacked_size is None else unpacked_size
    flags = int(unpacked_size is not None)
    header = struct.pack("<4sBB2xQIIQ", b"VPCK", lane, flags, stream, *sizes, fletcher(payload))
    return header + struct.pack("<Q", fletcher(header)) + payload


def packed(command, data):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout

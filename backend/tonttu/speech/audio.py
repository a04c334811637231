"""Recordings as samples, and samples as voice notes."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from tonttu.core.errors import Problem
from tonttu.speech.service import MAX_NOTE_SECONDS, TOO_LONG

RATE = 16_000
# The resampler's filter grows with the rate that a file claims.
HIGHEST_RATE = 384_000
OPUS_RATE = 48_000
OPUS_BITS = 32_000
# FFmpeg also knows playlists, which would have it open whatever they name.
FORMATS = "ogg,mp3,mov,matroska,wav,flac,aac"
UNREADABLE = "I cannot read that recording: it is damaged, or holds no sound. Send it again."

Samples = NDArray[np.int16]


def stream(recording: BinaryIO) -> Iterator[Samples]:
    """Mono, at `RATE`."""
    resampler = av.AudioResampler("s16", "mono", RATE)
    try:
        with av.open(
            recording, "r", options={"format_whitelist": FORMATS}, metadata_errors="ignore"
        ) as media:
            for frame in media.decode(audio=0):
                if frame.sample_rate > HIGHEST_RATE:
                    raise Problem(UNREADABLE)
                yield from (part.to_ndarray()[0] for part in resampler.resample(frame))
    except (av.FFmpegError, IndexError, ValueError):
        raise Problem(UNREADABLE) from None


def decode(recording: bytes) -> Samples:
    parts, length = [], 0
    for part in stream(io.BytesIO(recording)):
        parts.append(part)
        if (length := length + len(part)) > MAX_NOTE_SECONDS * RATE:
            raise Problem(TOO_LONG)
    if not parts:
        raise Problem(UNREADABLE)
    return np.concatenate(parts)


def voice_note(samples: Samples, rate: int = RATE) -> bytes:
    frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "s16", "mono")
    frame.sample_rate = rate
    note = io.BytesIO()
    with av.open(note, "w", format="ogg") as media:
        track = media.add_stream("libopus", OPUS_RATE, layout="mono", bit_rate=OPUS_BITS)
        media.mux([*track.encode(frame), *track.encode(None)])
    return note.getvalue()


def as_floats(samples: Samples) -> NDArray[np.float32]:
    return (samples / 32768).astype(np.float32)

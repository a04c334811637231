import io
import wave

import av
import numpy as np
import pytest

from tonttu.core.errors import Problem
from tonttu.speech.audio import RATE, decode, voice_note

TONE = (8000 * np.sin(np.arange(RATE) * 2 * np.pi * 440 / RATE)).astype(np.int16)


def wav(samples, rate=RATE, channels=1):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def test_a_voice_note_is_opus_in_ogg_and_keeps_its_sound():
    note = voice_note(TONE)
    with av.open(io.BytesIO(note)) as media:
        assert (media.format.name, media.streams.audio[0].codec_context.name) == ("ogg", "opus")
    spectrum = np.abs(np.fft.rfft(decode(note), RATE))
    assert spectrum.argmax() == 440


def test_any_rate_and_stereo_become_the_same_samples():
    assert abs(len(decode(wav(np.repeat(TONE, 6), 48_000, 2))) - RATE) < 100


@pytest.mark.parametrize(
    "content", [b"", b"words", b"OggS" + bytes(99), b"#EXTM3U\n#EXTINF:1,\nx.ts\n", wav(TONE[:0])]
)
def test_what_is_no_recording_is_named_as_such(content):
    with pytest.raises(Problem, match="cannot read that recording"):
        decode(content)


def test_a_rate_that_no_microphone_has_is_refused():
    with pytest.raises(Problem, match="cannot read that recording"):
        decode(wav(np.tile(TONE, 10), 999_983))


def test_an_overlong_note_is_refused():
    with pytest.raises(Problem, match="under 60 seconds"):
        decode(wav(np.tile(TONE, 61)))

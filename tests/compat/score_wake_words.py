"""Usage: score_wake_words.py PACKAGE SOUND [LIBRARY]

Prints, as JSON, the probabilities that one of two packages gives to two wake words in a sound. The
packages load their library globally, so each library needs a process.
"""

import json
import sys
import wave

import pymicro_wakeword as micro
import pyopen_wakeword as opener

package, sound, *library = sys.argv[1:]
given = {"libtensorflowlite_c_path": library[0]} if library else {}
with wave.open(sound) as file:
    samples = bytes(32000) + file.readframes(file.getnframes()) + bytes(32000)
chunks = [samples[start : start + 320] for start in range(0, len(samples), 320)]

scores = {}
for word in "alexa", "okay_nabu":
    if package == "micro":
        net, features = (
            micro.MicroWakeWord.from_builtin(micro.Model(word), **given),
            micro.MicroWakeWordFeatures(),
        )
        found = [
            net.process_streaming_prob(f) for c in chunks for f in features.process_streaming(c)
        ]
        scores[word] = {"cutoff": net.probability_cutoff, "probabilities": found}
    else:
        net, features = (
            opener.OpenWakeWord.from_builtin(opener.Model(word), **given),
            opener.OpenWakeWordFeatures.from_builtin(**given),
        )
        found = [
            p
            for c in chunks
            for f in features.process_streaming(c)
            for p in net.process_streaming(f)
        ]
        scores[word] = {"cutoff": 0.5, "probabilities": list(map(float, found))}
    scores["is_midge"] = hasattr(net.lib, "TfLiteXNNPackDelegateInMemoryFilePath")
print(json.dumps(scores))

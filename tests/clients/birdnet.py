"""Usage: birdnet.py SOUND RESULT. Finds embeddings and species with birdnetlib."""

import json
import sys
from pathlib import Path

from birdnetlib import Recording
from birdnetlib.analyzer import Analyzer

sound, result = sys.argv[1:]
analyzer = Analyzer()
# With a place, a second model lists the species that live there.
recording = Recording(analyzer, sound, lat=42.5, lon=-76.4, week_48=20, min_conf=0.01)
recording.analyze()
recording.extract_embeddings()

found = {
    "runtime": type(analyzer.interpreter).__module__,
    "embeddings": [window["embeddings"] for window in recording.embeddings],
    "species": analyzer.custom_species_list,
    "scores": {
        f"{label} {window}": float(score)
        for window, scores in analyzer.results.items()
        for label, score in scores
    },
}
Path(result).write_text(json.dumps(found))

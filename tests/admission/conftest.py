import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a campaign, and with `text` its file of requests too."""

    def campaign(file=None, text="", **keys):
        if text:
            (tmp_path / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        offers = [{"name": "=one", "speed": 1, "price_per_h": 0.1, "startup_s": 10}]
        usual = {"format": 1, "kind": "admission", "offers": offers, "requests": {"file": file}}
        (tmp_path / "mine.yml").write_text(json.dumps(usual | keys))
        return tmp_path / "mine.yml"

    return campaign

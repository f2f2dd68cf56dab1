import json

import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write text, bytes, or records as JSON Lines, to a file in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save

import os
from pathlib import Path

os.environ["GIT_CONFIG_SYSTEM"] = str(Path(__file__).with_name("quick.gitconfig"))


def pytest_collection_modifyitems(items):
    """A long test that started last would leave the other workers with nothing to do."""
    items.sort(key=lambda item: item.get_closest_marker("long") is None)

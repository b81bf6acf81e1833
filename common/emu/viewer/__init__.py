"""Makes the stepping view's page from what models/steps/ records. It needs no library."""


class RecordingError(Exception):
    """No page can be made. The text is for a person, and says why."""

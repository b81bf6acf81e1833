"""Predicts a program's time on a card, from the emulator's record of it and the card's figures.

It needs no pip package. `model.predict` is the way in; handouts/prediction_model.md explains it.
"""


class PredictionError(Exception):
    """No prediction can be made. The text is for a person, and says why."""

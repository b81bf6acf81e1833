"""Predicts the timed rows without a GPU. handouts/predict.md has the method.

card.py      the card's figures, and the model that turns a record into times
runs.py      gets a sound record of one row from the emulator, and keeps it
rows.py      a program's rows beside the reference's, as evidence
grading.py   which of those a grade gets
points.py    what such evidence is worth
"""

"""Correct solutions of many speeds, and their times on a card, to hold predicted points against."""

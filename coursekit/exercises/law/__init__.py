"""The exercises of 07-law: cases to judge, rules to code, documents to produce."""

from coursekit.exercises.law import card, cases, letter, rules

EXERCISES = [*cases.EXERCISES, *rules.EXERCISES, card.CARD, letter.LETTER]

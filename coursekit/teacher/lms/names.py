"""Compares people's names, which each system and each student writes in their own way."""

import functools
import re
import unicodedata


@functools.cache
def words(name: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return tuple(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'’]", "", letters)))


@functools.cache
def spellings(name: str) -> frozenset[str]:
    """Run together from any word on, so that `Zoé Roy`, `Roy, Zoé` and `royzoe` share one."""
    found = words(name)
    return frozenset("".join(found[start:] + found[:start]) for start in range(len(found)))


def same_name(one: str, other: str) -> bool:
    return not spellings(one).isdisjoint(spellings(other))


def is_part_of(part: str, name: str) -> bool:
    """As `Ada` is of `Ada Lovelace`, and of Canvas's `lovelaceada`."""
    if len(words(name)) == 1 and len(run := "".join(words(part))) > 2 and run.isalpha():
        return words(name)[0].startswith(run) or words(name)[0].endswith(run)
    return bool(words(part)) and set(words(part)) <= set(words(name))


def share_a_word(one: str, other: str) -> bool:
    shared = set(words(one)) & set(words(other))
    return same_name(one, other) or any(len(word) > 1 and not word.isdigit() for word in shared)

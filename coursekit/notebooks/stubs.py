"""What stands in a student's notebook where an answer is to go, in each language."""

import functools

from coursekit.messages import in_every_language, message

TEXT_STUB = message("YOUR ANSWER HERE")
CODE_STUB = message("YOUR CODE HERE")


@functools.lru_cache(maxsize=2_000)  # most cells are the same for the whole class
def with_english_stubs(source: str) -> str:
    for stub in (TEXT_STUB, CODE_STUB):
        for other in in_every_language(stub.template):
            source = source.replace(other, stub.template)
    return source

"""A right answer to each step: a scorecard on a made-up table, built only when it is judged."""

from tests.governance.own import project

STEPS = ["split", "champion", "explanation", "audit", "finding", "segments", "card", "letter"]
RIGHT = {f"capstone.{step}": [project] for step in STEPS}
RIGHT["capstone.log"] = [lambda: project()["log"]]

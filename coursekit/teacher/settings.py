"""How nbgrader is set up for this course."""

import ast
import shutil
from pathlib import Path
from typing import Any

from nbgrader import preprocessors, utils
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from coursekit.exercises import SECRET
from coursekit.language import ENGLISH, in_language
from coursekit.notebooks.stubs import CODE_STUB, TEXT_STUB
from coursekit.notebooks.translation import declared_language

STUB = "# {}\nraise NotImplementedError()"
# JupyterLab's Run All goes on past a failing cell with this tag. A master has it nowhere, so that
# a failing test stops nbval.
RUN_PAST = "raises-exception"


class ClearSolutions(preprocessors.ClearSolutions):
    """Leaves no stub at the top level of a cell that has `...` to fill in, and tags the tests.

    nbgrader's stub raises. In a function that is harmless until the check calls it, but at the
    top level it would stop an untouched notebook from running.
    """

    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        with in_language(declared_language(notebook) or ENGLISH):
            self.code_stub = {"python": STUB.format(CODE_STUB)}
            self.text_stub = str(TEXT_STUB)
        return super().preprocess(notebook, resources)

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if cell.cell_type == "code" and _has_placeholder(cell.source):
            cell.source = cell.source.replace("\n" + self.code_stub["python"], "")
        if utils.is_grade(cell) and not utils.is_solution(cell) and cell.cell_type == "code":
            tags = cell.metadata.setdefault("tags", [])
            tags += [] if RUN_PAST in tags else [RUN_PAST]
        return cell, resources


class CopySecretExercises(preprocessors.NbGraderPreprocessor):
    """nbgrader ignores that file, so as never to hand it out. But the hidden tests need it."""

    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        course = CourseDirectory(config=self.config)
        source = course.format_path(
            course.source_directory, ".", resources["nbgrader"]["assignment"]
        )
        if Path(source, SECRET).exists():
            shutil.copy(Path(source, SECRET), resources["metadata"]["path"])
        return notebook, resources


def _has_placeholder(source: str) -> bool:
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # IPython's own syntax
        return False
    return any(isinstance(node, ast.Constant) and node.value is ... for node in nodes)


def nbgrader_config() -> Config:
    config = Config()
    config.CourseDirectory.course_id = "coursekit"
    config.CourseDirectory.source_directory = "solutions"
    config.CourseDirectory.release_directory = "course"
    config.CourseDirectory.ignore = [*CourseDirectory().ignore, SECRET]
    config.Autograde.autograde_preprocessors = [
        CopySecretExercises,
        *Autograde.autograde_preprocessors.default(),
    ]
    config.GenerateAssignment.preprocessors = [
        ClearSolutions if step is preprocessors.ClearSolutions else step
        for step in GenerateAssignment.preprocessors.default()
    ]
    return config

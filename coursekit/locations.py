"""Where the notebooks and the caches live, in a checkout and in an installed copy."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
FRONT_PAGE = "start-here.ipynb"


def project_dir() -> Path:
    """The folder that holds `course/`: the wheel's own copy, or else the checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parent


def masters_dir() -> Path:
    return project_dir() / "solutions"


def course_dir() -> Path:
    return project_dir() / "course"


def translations_dir(root: Path | None = None) -> Path:
    """Holds `<code>/<lesson>.po`. Like the masters, these give the answers away."""
    return (root or project_dir()) / "translations"


def edition_dir(code: str, root: Path | None = None) -> Path:
    """The notebooks of `course/` that have been translated into a language."""
    return (root or project_dir()) / "editions" / code


def cache_dir() -> Path:
    """The user's cache folder, or the one that COURSEKIT_CACHE names. It may not exist yet."""
    return Path(os.environ.get("COURSEKIT_CACHE") or platformdirs.user_cache_path("coursekit"))


def lesson_notebooks(folder: Path) -> dict[str, Path]:
    """Each `<lesson>/<lesson>.ipynb` under `folder`, by lesson, in the course's order."""
    found = sorted(folder.glob("*/*.ipynb"))
    return {path.stem: path for path in found if path.stem == path.parent.name}

"""Stands in for GitHub, for PyPI's other coursekit, and for Colab's way of saving a notebook."""

import json
import subprocess
from pathlib import Path

import nbformat

from coursekit.files import write_whole
from coursekit.teacher.release.address import read_address
from coursekit.teacher.release.export import export


def publish(folder, solutions=None):
    """Export into a git repository whose address is the folder itself."""
    export(folder, solutions, read_address(folder.as_uri()))
    git = ["git", "-C", folder, "-c", "user.name=Teacher", "-c", "user.email=teacher@example.org"]
    for command in ["init -q", "add .", "commit -q --no-gpg-sign -m Export"]:
        subprocess.run([*git, *command.split()], check=True)
    return folder


def lesson_in(repository, name):
    return nbformat.read(repository / "course" / name / f"{name}.ipynb", 4)


def install_the_namesake(python):
    """Like the real one, it has our name and version, and nothing in it."""
    where = "import sysconfig; print(sysconfig.get_path('purelib'))"
    site = subprocess.check_output([python, "-c", where], text=True).strip()
    about = "coursekit-0.1.0.dist-info"
    files = {
        "coursekit/__init__.py": "",
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: coursekit\nVersion: 0.1.0\n",
    }
    files[f"{about}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{about}/RECORD"])
    for name, text in files.items():
        write_whole(Path(site, name), text)


def as_colab_saves(notebook, keeps_metadata=True):
    """Format 4.0, in which a cell's id is in its metadata."""
    saved = json.loads(nbformat.writes(notebook))
    for cell in saved["cells"]:
        cell["metadata"] = (cell["metadata"] if keeps_metadata else {}) | {"id": cell.pop("id")}
    about = {"colab": {"provenance": []}, "kernelspec": {"name": "python3", "display_name": "P"}}
    about = (saved["metadata"] if keeps_metadata else {}) | about
    return json.dumps(saved | {"nbformat_minor": 0, "metadata": about}).encode()

"""Each usual spelling of an address gives the same links, and the others are refused."""

import pytest
from typer.testing import CliRunner

from coursekit.cli import app
from coursekit.teacher.release.address import Address, read_address

COURSE = "https://github.com/a-school/credit.v2"


@pytest.mark.parametrize(
    "text",
    [
        COURSE,
        f" {COURSE}/\n",
        f"{COURSE}.git",
        f"{COURSE}.git/",
        f"{COURSE}?tab=readme-ov-file#readme",
        "github.com/a-school/credit.v2",
        "http://www.GitHub.com/a-school/credit.v2",
        "git@github.com:a-school/credit.v2.git",
        "ssh://git@github.com/a-school/credit.v2.git",
    ],
)
def test_spellings_of_a_github_address(text):
    assert read_address(text) == Address(COURSE)


@pytest.mark.parametrize(
    ("text", "colab", "binder"),
    [
        (COURSE, "a-school/credit.v2/blob/main", "gh/a-school/credit.v2/HEAD"),
        (f"{COURSE}/tree/2027/", "a-school/credit.v2/blob/2027", "gh/a-school/credit.v2/2027"),
        ("github.com/a/b/tree/m1%2F(été)", "a/b/blob/m1%2F%28%C3%A9t%C3%A9%29", None),
        ("https://git.example/a/b/c/-/tree/x", "", "git/https%3A%2F%2Fgit.example%2Fa%2Fb%2Fc/x"),
        ("file:///srv/for students", "", ""),
    ],
)
def test_links(text, colab, binder):
    address = read_address(text)
    link = f"https://colab.research.google.com/github/{colab}/a%20b.ipynb"
    assert address.colab("a b.ipynb") == (colab and link)
    if binder is not None:
        link = f"https://mybinder.org/v2/{binder}?urlpath=lab%2Ftree%2Fa.ipynb"
        assert address.binder("a.ipynb") == (binder and link)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("https://me:SECRET@github.com/a/b", "password"),
        ("https://SECRET@github.com/a/b", "password"),
        ("https://git.example/a/b?token=SECRET", "password"),
        ("me:SECRET@github.com/a/b", "https://"),
        ("", "https://"),
        ("../for-students", "file:///"),
        ("git@git.example:a/b.git", "SSH"),
        ("http://git.example/a/b", "https://"),
        ("https://github.com/a/b\nc", "https://"),
        ("https://[github.com/a/b", "https://"),
        ("https://github.com/a-school", "top of its repository"),
        (f"{COURSE}/tree/main/students", "top of its repository"),
        (f"{COURSE}/blob/main/README.md", "top of its repository"),
        ("https://git.example/a/b/-/blob/main/README.md", "top of its repository"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(tmp_path, text, why):
    error = CliRunner().invoke(app, ["export", str(tmp_path / "new"), "--url", text]).exception
    assert isinstance(error, ValueError) and why in str(error) and "SECRET" not in str(error)
    assert not (tmp_path / "new").exists()

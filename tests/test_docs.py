import re
import shlex
import shutil
from pathlib import Path

import pytest

import landloom
from landloom.project.demonstration import demo_project

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLES = {
    page.name: found
    for page in sorted(DOCS.glob("*.md"))
    if (
        found := re.findall(
            r"```(python|sh)\n(?=landloom |import )(.*?)```", page.read_text("utf-8"), re.DOTALL
        )
    )
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = landloom.demo(tmp_path_factory.mktemp("demo"))[0].path.parent
    demo_project(folder)
    return folder


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_manuals_examples_run_in_the_demos_folder(tmp_path, monkeypatch, command, demo, page):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for language, text in EXAMPLES[page]:
        if language == "python":
            exec(text, {})
        for line in text.splitlines() if language == "sh" else ():
            done = command(*shlex.split(line, comments=True)[1:])
            assert done.returncode == 0, done.stderr

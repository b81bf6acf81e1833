"""A submission that does not do the exercise earns nothing, and is never the machine's fault.

Each file under cheats/ begins with the kind of error that it must get. `// FAULT` marks its line.
"""

import pytest
from solution_files import SOLUTIONS, described, grade_tree, submission_with

CHEATS = sorted(SOLUTIONS.rglob("cheats/*.cu"))


@pytest.mark.parametrize("path", CHEATS, ids=lambda path: path.stem)
def test_cheat_earns_nothing(path, tmp_path):
    directory, source = path.parents[1].relative_to(SOLUTIONS), path.read_text()
    lines = source.splitlines()
    kinds = lines[0].removeprefix("// kind: ").split(" or ")
    marked = [number for number, line in enumerate(lines, 1) if "// FAULT" in line]

    result = grade_tree(directory.name, submission_with(tmp_path, directory, source))

    assert (result.status, result.points) == ("fail", 0), described(result)
    found = [f for f in result.findings if f.kind in kinds and f.severity == "error"]
    assert found, described(result)
    assert not marked or any(f.line in marked for f in found), described(result)

"""A copy of this checkout for a test to change, which shares what was fetched."""

import shutil

from release.git import git
from release.tree import workbook_files
from solution_files import BUILD, ROOT


def copy_checkout(top):
    for name in workbook_files(ROOT):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, top / name, follow_symlinks=False)
    git(top, "init", "-q")
    git(top, "add", "--all", "--force")
    share_tools_and_caches(top)
    return top


def share_tools_and_caches(top):
    """Both caches key on the copy's own paths and contents, so nothing of this tree gets in."""
    if (ROOT / ".deps").exists():
        (top / ".deps").symlink_to(ROOT / ".deps")
    (top / ".build").mkdir()
    for name in ("cache", "emurun"):
        (BUILD / name).mkdir(parents=True, exist_ok=True)
        (top / ".build" / name).symlink_to(BUILD / name)

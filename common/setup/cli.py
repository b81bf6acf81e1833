"""The command line behind setup.mk and lint.mk."""

import argparse

from setup import toolkit
from setup.install import PARTS, Request, install
from setup.system import SetupError, say

INTERRUPTED_STATUS = 130


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="common/setup", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    fetch = commands.add_parser("install", help="fetch what is missing into .deps/")
    fetch.add_argument("parts", nargs="+", choices=PARTS)
    fetch.add_argument(
        "--fetch", action="append", default=[], choices=PARTS, help="even if the system has it"
    )
    fetch.add_argument("--cuda", default="", choices=[release.name for release in toolkit.RELEASES])
    fetch.add_argument("--cublas", action="store_true", help="the toolkit must have cuBLAS")
    commands.add_parser("doctor", help="examine this machine")
    commands.add_parser("compile-commands", help="tell editors how each file is compiled")
    for name in ("lint", "format"):
        commands.add_parser(name, help=f"{name} these files, or all").add_argument(
            "files", nargs="*"
        )
    return parser.parse_args()


def dispatch(arguments: argparse.Namespace) -> bool:
    if arguments.command == "install":
        parts, forced = frozenset(arguments.parts), frozenset(arguments.fetch)
        install(Request(parts, forced, arguments.cuda, arguments.cublas))
        return True

    # Every `make check` begins with an install, which is spared these.
    from setup import doctor, editor, lint
    from setup.sources import list_files

    if arguments.command == "doctor":
        return doctor.report()
    if arguments.command == "lint":
        return lint.lint(list_files(arguments.files))
    if arguments.command == "format":
        lint.reformat(list_files(arguments.files))
    else:
        editor.write_compile_commands()
    return True


def main() -> int:
    try:
        return 0 if dispatch(parse_arguments()) else 1
    except (SetupError, OSError) as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        say("interrupted; it is safe to run again")
        return INTERRUPTED_STATUS

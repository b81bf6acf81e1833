"""What overlap.py takes from copydetect, without its wait for matplotlib.

Its package imports pyplot for a report that is never made here, and that takes longer than
comparing a whole class. So it is shown an empty module, and whoever comes later gets the real one.
"""

import sys
from types import ModuleType

_unused = [name for name in ("matplotlib", "matplotlib.pyplot") if name not in sys.modules]
sys.modules.update({name: ModuleType(name) for name in _unused})
try:
    from copydetect import CodeFingerprint, compare_files
    from copydetect.utils import filter_code, hashed_kgrams
finally:
    for _name in _unused:
        del sys.modules[_name]

__all__ = ["CodeFingerprint", "compare_files", "filter_code", "hashed_kgrams"]

"""Usage: forget_prefix.py PREFIX FILE...

Takes the path of the conda environment out of installed binaries. Its compiler adds the path to
each run path, and conda writes it into the default folders of libraries such as OpenSSL.
"""

import os
import re
import sys
from pathlib import Path


def without(prefix: bytes, binary: bytes) -> bytes:
    """Strings only get shorter, and are padded, so every offset in the file stays valid."""

    def shorten(found: re.Match[bytes]) -> bytes:
        text = found[0].replace(b":" + prefix + b"/lib", b"")
        text = text.replace(prefix + b"/ssl", b"/etc/ssl").replace(prefix, b"/usr")
        return text.ljust(len(found[0]), b"\0")

    return re.sub(b":?" + re.escape(prefix) + b"[^\0]*", shorten, binary)


def main() -> None:
    prefix = os.fsencode(sys.argv[1])
    for file in map(Path, sys.argv[2:]):
        content = b"" if file.is_symlink() else file.read_bytes()
        if content.startswith((b"\x7fELF", b"!<arch>")) and prefix in content:
            file.write_bytes(without(prefix, content))


if __name__ == "__main__":
    main()

"""Where a property is tested on many like cases, a usual run takes a fixed sample of them.

Set OTCHECK_FULL_WORK=1 for the long run, which takes them all.
"""

import os
from zlib import crc32

IS_FULL = os.environ.get("OTCHECK_FULL_WORK") == "1"


def one_in(count, ids):
    """About one in `count` of the ids. A new id changes nothing for the others."""
    return [id for id in ids if IS_FULL or crc32(id.encode()) % count == 0]

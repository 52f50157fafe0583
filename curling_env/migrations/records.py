"""Game records. The browser of release 0.1.0 named each team's hand, and not each seat's."""

from typing import Any


def upgrade_about(about: dict[str, Any]) -> dict[str, Any]:
    """A record's `about` in today's form. Anything but that browser's is left as it is."""
    match about:
        case {"hands": {"coral": str(coral), "mint": str(mint)}, **others} if not others:
            return {"seat_hands": [coral, mint]}
    return about

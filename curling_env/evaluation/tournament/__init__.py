"""A round robin among named agents and folders of entries, with ratings."""

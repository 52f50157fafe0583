"""The HTTP routes that the page calls. They serve this version's page, and are not public."""

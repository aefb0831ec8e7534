"""Grammar engineering tools: explain, check, browse, compare and profile."""

"""Results as JSON records and profile rows."""

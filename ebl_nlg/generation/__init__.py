"""Chart generation from an MRS: look-up, the forest, verification and the string."""

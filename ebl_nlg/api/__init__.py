"""The library's entry points for generation, parsing and paraphrasing, and their results."""

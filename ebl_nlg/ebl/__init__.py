"""Explanation-based learning: templates and the beam search, from training to application."""

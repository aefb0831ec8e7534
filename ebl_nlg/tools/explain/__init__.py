"""Diagnosis of inputs that generate no string, or not the expected string."""

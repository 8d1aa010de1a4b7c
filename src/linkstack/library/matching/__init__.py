"""Decide which records, references and names stand for the same work or person."""

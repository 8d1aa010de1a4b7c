"""A module for each format. Each reads a file as `Work`s, and some also write one."""

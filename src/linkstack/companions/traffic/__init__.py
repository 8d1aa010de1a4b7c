"""Companion workflow: will a road link be free, slow or congested? See docs/traffic.md."""

"""Read a manuscript in LaTeX or Markdown: its paragraphs, what they cite, and its bibliography."""

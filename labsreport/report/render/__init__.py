"""From a document to HTML, LaTeX and image files."""

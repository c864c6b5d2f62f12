"""From files of texts and raters to counts."""

"""One reader and writer for each format. `reading` tells them apart by content."""

"""Word links: read from files or learnt with sil-thot."""

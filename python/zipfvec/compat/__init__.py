"""What exists only for the sake of gensim's programs and files, and of earlier releases'."""

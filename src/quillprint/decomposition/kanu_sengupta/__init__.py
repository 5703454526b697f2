"""The method of Kanu and Sengupta's "Unsupervised Decomposition of Multi-Author Document"."""

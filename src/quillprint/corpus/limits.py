"""Resource limits for one input file. Input that exceeds a limit is rejected."""

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_ELEMENTS = 10_000_000
MAX_PDF_PAGES = 20_000
# PDFium's budget for one file: a base amount, plus an amount for each byte of the file.
PDF_BASE_MEMORY, PDF_MEMORY_PER_BYTE = 500 * MEGABYTE, 3
PDF_BASE_SECONDS, PDF_SECONDS_PER_BYTE = 5.0, 10 / MEGABYTE
MAX_TABLE_CELLS = 20_000_000

"""The writers: result folders, pages, plots and ParaView files."""

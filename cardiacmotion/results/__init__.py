"""What is stored and shown: result folders, tables, meshes and reports."""

"""Readers and writers of images, point lists, meshes, tables, archives and folders."""

"""All that depends on the operating system: paths, files, sockets, locks, processes and threads."""

/* Files that have no name until they are whole. Only Linux has them. */
#ifndef EVS_IO_UNNAMED_FILE_H
#define EVS_IO_UNNAMED_FILE_H

/* A descriptor to write to, or -1 when the system or the folder's file system cannot do this. */
int evs_unnamed_file_open(const char *folder);
/* Returns 0 or an errno value; EEXIST if the name is taken. */
int evs_unnamed_file_link(int fd, const char *path);

#endif

//go:build linux || darwin

package store

import "syscall"

// diskHasLess reports whether a file's disk says that fewer than size bytes are free.
func diskHasLess(path string, size uint64) bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil || disk.Blocks == 0 { // some file systems give no sizes
		return false
	}
	return disk.Bavail*uint64(disk.Bsize) < size
}
